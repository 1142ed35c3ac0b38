"""From a request to plain counts. Unknown sums, `--by` and `--unique` all become weighted sums of cases."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations
from typing import NamedTuple

from magicenum.algebra.elimination import plus, sparse
from magicenum.algebra.formula import make_formula
from magicenum.algebra.symmetry import has_complement
from magicenum.algebra.system import LinearSystem
from magicenum.engines.base import Request
from magicenum.engines.coefficient.parts import Part, balanced
from magicenum.engines.coefficient.reduction import Sum, independent_parts
from magicenum.model.cells import Permutation
from magicenum.model.equations import Equation
from magicenum.model.errors import InputError
from magicenum.model.problem import rule_equations
from magicenum.model.trees import SUM

CellValues = tuple[frozenset[int], ...]


class Case(NamedTuple):
    key: int | Fraction | None
    """The value that it is counted under."""
    weight: int
    """The weighted sum of a key's cases is its count times the number of isometries."""
    parts: list[Part]


class Cases:
    """`isometries` are those that `unique` merges squares by, or the identity alone. `spend` hears of each attempt.

    An unknown sum has a case for each of its values. Or it is taken `at_once`: the lines that have it are only equal.
    With `mirrors`, cases that are each other's complements are given the same parts, which are then counted once.
    """

    def __init__(
        self,
        request: Request,
        system: LinearSystem,
        isometries: Sequence[Permutation],
        spend: Callable[[int], None],
        at_once: bool = False,
        mirrors: bool = False,
    ) -> None:
        self.problem, self.system, self.pool = request.problem, system, system.pool
        self.isometries, self.spend, self.at_once = isometries, spend, at_once
        self.by_sum = request.linear_key == SUM
        self.form = None if self.by_sum else request.linear_key
        self.stock = None if self.problem.repeats else dict(zip(self.pool.values, self.pool.copies, strict=True))
        if self.by_sum and system.magic_sum is None:
            raise InputError("No equation of this problem has the sum S, so squares cannot be counted by it.")
        self.mirrors = mirrors and has_complement(system)
        known = system.allowed | {cell: frozenset([value]) for cell, value, *_ in system.fixed}
        everything = frozenset(self.pool.values)
        self.allowed = tuple(known.get(cell, everything) for cell in range(self.problem.size))

    def __iter__(self) -> Iterator[Case]:
        for magic_sum in [Fraction(0)] if self.at_once else self._sums():
            if (equations := self._equations(magic_sum)) is None:
                continue
            for key, narrowed, further in self._keys(magic_sum):
                for weight, parts in self._standard_forms(narrowed, equations + further, self.isometries, 0):
                    yield Case(key, weight, [*map(self._tidied, parts)])

    @property
    def sums(self) -> int:
        """How many values S might have."""
        first, last, _ = self._range_of_sums()
        return max(0, last - first + 1)

    def _tidied(self, part: Part) -> Part:
        if self.at_once:
            part = balanced(part)
        if not self.mirrors:
            return part
        # Pairs are measured from their middle. Lesser targets leave less to fall short by, and need fewer frequencies.
        complement = part.moved(-1, 1 + self.pool.highest if part.spacing == 1 else 0)
        return min(part, complement, key=lambda each: (each.targets, each))

    def _keys(self, magic_sum: Fraction) -> Iterator[tuple[int | Fraction | None, CellValues, list[Sum]]]:
        """Each with what the cells then may be, and any equation that they must then obey."""
        allowed = self.allowed
        if self.form is None:
            yield _plain(magic_sum) if self.by_sum else None, allowed, []
            return
        terms, _, constant, divisor = self.form

        def key(total: int) -> int | Fraction:
            shift = self.pool.offset * sum(size for _, size in terms)
            return _plain(Fraction(total * self.pool.stride + shift + constant, divisor))

        if len(terms) == 1:
            ((cell, size),) = terms
            for value in sorted(allowed[cell]):
                yield key(size * value), (*allowed[:cell], frozenset([value]), *allowed[cell + 1 :]), []
            return
        least, most = (
            sum(pick(size * value for value in allowed[cell]) for cell, size in terms) for pick in (min, max)
        )
        step = math.gcd(*(size for _, size in terms)) or 1
        self.spend((most - least) // step // 2)
        for total in range(least, most + 1, step):
            yield key(total), allowed, [(terms, total)] if terms else []

    def _sums(self) -> Iterator[Fraction]:
        formula, (first, last, step) = self.system.magic_sum, self._range_of_sums()
        self.spend(max(0, last - first) // 2)
        # The middle ones cost most, so they soonest show that a count is out of reach.
        for number in sorted(range(first, last + 1), key=lambda number: abs(2 * number - first - last)):
            yield Fraction(formula.constant + step * number, formula.divisor) if formula else Fraction(0)

    def _range_of_sums(self) -> tuple[int, int, int]:
        """The first and last multiple of a step that the terms of S's formula might add up to, and the step."""
        formula = self.system.magic_sum
        if formula is None or not formula.terms:
            return 0, 0, 0
        ends = [(self.pool.to_user(min(values)), self.pool.to_user(max(values))) for values in self.allowed]
        ranges = [
            sorted(
                Fraction(sum(pick(size * end for end in ends[cell]) for cell, size in terms) - constant, times)
                for pick in (min, max)
            )
            for terms, times, constant, _ in rule_equations(self.problem)
            if times
        ]
        step = math.gcd(*(size for _, size in formula.terms))
        first = math.ceil((max(low for low, _ in ranges) * formula.divisor - formula.constant) / step)
        last = math.floor((min(high for _, high in ranges) * formula.divisor - formula.constant) / step)
        return first, last, step

    def _equations(self, magic_sum: Fraction) -> list[Sum] | None:
        """In the pool's own values; None if one has no whole solution."""
        equations = []
        for terms, times, constant, _ in (_without_the_sum if self.at_once else iter)(rule_equations(self.problem)):
            target = (times * magic_sum + constant - self.pool.offset * sum(k for _, k in terms)) / self.pool.stride
            if target.denominator != 1:
                return None
            equations.append((tuple(term for term in terms if term[1]), int(target)))
        return equations

    def _standard_forms(
        self, allowed: CellValues, equations: list[Sum], tied: Sequence[Permutation], cell: int
    ) -> Iterator[tuple[int, list[Part]]]:
        """Counts the squares that come no later than their images under `tied`, which equal them before `cell`."""
        if (parts := self._parts(allowed, equations)) is None:
            return
        keeps_the_key = all(map(self._keeps_the_key, tied))
        if cell == len(allowed):
            yield len(self.isometries), parts
        elif keeps_the_key and (self.pool.distinct or len(tied) == 1):
            yield len(self.isometries) // len(tied), parts
        elif keeps_the_key and cell == 0:  # Burnside's lemma: the mean number of squares that an isometry keeps.
            for image in tied:
                same = [(((a, 1), (b, -1)), 0) for a, b in enumerate(image) if a != b]
                if (kept := self._parts(allowed, [*equations, *same])) is not None:
                    yield 1, kept
        else:
            for narrowed, still_tied in self._comparisons(allowed, tied, cell):
                yield from self._standard_forms(narrowed, equations, still_tied, cell + 1)

    def _keeps_the_key(self, image: Permutation) -> bool:
        """Whether every square is counted under the same value as its image. With `S = c1`, a rotation changes S."""
        if not self.by_sum:
            return self.form is None or {(image[cell], size) for cell, size in self.form.terms} == {*self.form.terms}
        formula = self.system.magic_sum
        assert formula
        moved = make_formula(formula.cell, formula.constant, {image[c]: k for c, k in formula.terms}, formula.divisor)
        return moved.substitute_all(self.system.formulas.forced) == formula

    def _comparisons(
        self, allowed: CellValues, tied: Sequence[Permutation], cell: int
    ) -> Iterator[tuple[CellValues, Sequence[Permutation]]]:
        """Each way for a cell to be no larger than its images: its value, and the images that share it."""
        others = sorted({image[cell] for image in tied} - {cell})
        if not others:
            yield allowed, tied
            return
        for value in sorted(allowed[cell]):
            able = [] if self.pool.distinct else [other for other in others if value in allowed[other]]
            for equal in chain.from_iterable(combinations(able, count) for count in range(len(able) + 1)):
                changes = {other: frozenset(each for each in allowed[other] if each > value) for other in others}
                changes |= dict.fromkeys((cell, *equal), frozenset([value]))
                if all(changes.values()):
                    narrowed = tuple(changes.get(place, values) for place, values in enumerate(allowed))
                    yield narrowed, [image for image in tied if image[cell] in (cell, *equal)]

    def _parts(self, allowed: CellValues, equations: list[Sum]) -> list[Part] | None:
        self.spend(1)
        return independent_parts(allowed, equations, self.stock)


def _plain(value: Fraction) -> int | Fraction:
    return value.numerator if value.denominator == 1 else value


def _without_the_sum(equations: Iterable[Equation]) -> Iterator[Equation]:
    """Each that has S is taken from the next, and the last from the first: a ring keeps more symmetry than a chain."""
    ring = []
    for equation in equations:
        if equation.sum_coefficient:
            ring.append(equation)
        else:
            yield equation
    for one, other in zip(ring, ring[1:] + ring[:1], strict=True):
        terms = plus(plus({}, other.sum_coefficient, sparse(one.terms)), -one.sum_coefficient, sparse(other.terms))
        constant = other.sum_coefficient * one.constant - one.sum_coefficient * other.constant
        yield Equation(tuple(sorted(terms.items())), 0, constant, "")
