"""Factors with whole coefficients: for each set of classes of values, how many ways it can fill a block of slots."""

import math
from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np

from magicenum.engines.coefficient.listing import MOST_CLASSES, NODE_SECONDS, Lister
from magicenum.engines.coefficient.parts import Part, most_fillings, orderings
from magicenum.engines.coefficient.tables import (
    PACKING,
    FactorTable,
    Monomials,
    SignLayout,
    Size,
    bit_counts,
    classes_of,
    in_order,
    interleaved,
)

_EXACT = 2**53 - 2**47
_MOST_HUB_FILLINGS = 300_000
_MONOMIAL_SECONDS = 1.5e-7

Expansion = dict[tuple[int, ...], int]
"""The hubs' classes and the polynomials that go with them, and in how many ways."""


class Block(NamedTuple):
    """Slots that share no equation with any others, and take `degree` classes between them.

    Without `hubs` it is listed whole. Hubs are the slots that are in several equations: once they have values, each
    equation is by itself, so the factor is a sum of products of far smaller polynomials.
    """

    part: Part
    degree: int
    hubs: tuple[int, ...] = ()
    power: int = 1

    def size(self, bits: dict[int, int]) -> Size | None:
        """None if doubles could not hold its values exactly, or it has too many terms."""
        if math.prod(len(self.part.slots[hub].values) for hub in self.hubs) > _MOST_HUB_FILLINGS:
            return None
        pieces, terms = self._expanded(bits)
        bounds = [most_fillings(piece) // orderings(piece) for piece in pieces]
        degree = max(map(self._degree_of, pieces), default=0)
        largest = sum(ways * math.prod(bounds[leaf] for leaf in term[1:]) for term, ways in terms.items())
        most = max(bounds, default=0)
        if largest >= _EXACT or (most * (PACKING + 1) if self.hubs else most) << degree >= _EXACT:
            return None
        if self.hubs and 2 * most >= PACKING:
            return None
        nodes = monomials = 0.0
        # Pieces that differ only in their targets cost much the same.
        for shape, count in Counter(piece._replace(targets=()) for piece in pieces).items():
            piece = next(piece for piece in pieces if piece._replace(targets=()) == shape)
            if not (lister := Lister(piece, bits, self._degree_of(piece))).fits:
                return None
            nodes += count * lister.nodes
            monomials += count * min(lister.fillings, math.comb(_classes(bits), self._degree_of(piece)))
        leaves = sum(len(term) - 1 for term in terms) if self.hubs else 0
        return Size(
            degree, monomials, nodes * NODE_SECONDS + monomials * _MONOMIAL_SECONDS, -(-len(pieces) // 2), leaves
        )

    def table(self, bits: dict[int, int], layout: SignLayout) -> FactorTable | None:
        """None if the block cannot be filled."""
        pieces, terms = self._expanded(bits)
        degree = min(max(map(self._degree_of, pieces), default=0), layout.running)
        polynomials = [self._polynomial(piece, bits, layout, degree) for piece in pieces]
        terms = {term: ways for term, ways in terms.items() if all(len(polynomials[leaf].places) for leaf in term[1:])}
        if not terms:
            return None
        scale = math.prod(orderings(pieces[leaf]) for leaf in next(iter(terms))[1:])
        table = FactorTable(degree, -(-len(pieces) // 2), interleaved(polynomials, layout.rows(degree)), scale)
        if not self.hubs:
            return table
        runs: dict[tuple[int, ...], list[tuple[int, ...]]] = {}
        for term in sorted(terms):
            runs.setdefault((term[0] % 16, *term[1:-1]), []).append(term)
        order = [term for run in runs.values() for term in run]
        leaves = np.array([(len(run), *term) for run in runs.values() for term in run], np.uint32)
        signs = layout.fixed_signs(leaves[:, 1])
        leaves[:, 1] &= (1 << layout.running) - 1
        weights = np.array([terms[term] for term in order], np.float64)
        return table._replace(leaves=leaves.astype(np.int32), term_signs=signs, term_weights=weights)

    def _degree_of(self, piece: Part) -> int:
        return len(piece.slots) if self.hubs else self.degree

    def _expanded(self, bits: dict[int, int]) -> tuple[list[Part], Expansion]:
        """The pieces that are listed, and the terms that are made of them."""
        part, hubs = self.part, self.hubs
        if not hubs:
            return [part], {(0, 0): 1}
        lines = [_line(part, equation, hubs) for equation in range(len(part.rows))]
        mirrored = [all(slot.is_reversible for slot in line.slots) for line in lines]
        numbers: dict[tuple[int, int], int] = {}
        shapes, terms = [lines.index(line) for line in lines], Counter[tuple[int, ...]]()
        for values in product(*(part.slots[hub].values for hub in hubs)):
            classes = {bits[value] % MOST_CLASSES for value in values}
            rests = [
                target - sum(row[hub] * value for hub, value in zip(hubs, values, strict=True))
                for row, target in zip(part.rows, part.targets, strict=True)
            ]
            wanted = [(shapes[index], abs(rest) if mirrored[index] else rest) for index, rest in enumerate(rests)]
            if len(classes) == len(hubs) and not any(rest for shape, rest in wanted if not lines[shape].slots):
                leaves = (numbers.setdefault(each, len(numbers)) for each in wanted if lines[each[0]].slots)
                terms[sum(1 << each for each in classes), *sorted(leaves)] += 1
        return [lines[shape]._replace(targets=(rest,)) for shape, rest in numbers], terms

    def _polynomial(self, piece: Part, bits: dict[int, int], layout: SignLayout, degree: int) -> Monomials:
        lister = Lister(piece, bits, self._degree_of(piece))
        masks, counts = np.zeros(0, np.uint32), np.zeros(0)
        waiting, number = [masks], 0
        for branch, sets in enumerate(lister.all_sets(), 1):
            found = classes_of(sets)
            waiting.append(found[bit_counts(found) == self._degree_of(piece)])
            if (number := number + len(found)) > 2_000_000 or branch == math.prod(lister.branches):
                new, times = np.unique(np.concatenate(waiting), return_counts=True)
                masks, places = np.unique(np.concatenate([masks, new]), return_inverse=True)
                counts = np.bincount(places, np.concatenate([counts, times])).astype(np.float64)
                waiting, number = [masks[:0]], 0
        weights = counts * (lister.symmetry // orderings(piece))
        return in_order(Monomials(layout.places(masks, degree), layout.fixed_signs(masks), weights))


def _line(part: Part, equation: int, hubs: tuple[int, ...]) -> Part:
    """An equation's other slots, in a standard order and without a target."""
    row = part.rows[equation]
    terms = sorted(
        (part.slots[slot], abs(row[slot]) if part.slots[slot].is_reversible else row[slot])
        for slot in part.support(equation)
        if slot not in hubs
    )
    return part._replace(slots=tuple(slot for slot, _ in terms), rows=(tuple(size for _, size in terms),), targets=())


def _classes(bits: dict[int, int]) -> int:
    return len({bit % MOST_CLASSES for bit in bits.values()})
