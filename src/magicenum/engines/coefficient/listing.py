"""Lists the sets of values that fill a small Part: for the tables of the method of signs, or as a count by itself."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum._native import fillings
from magicenum.algebra.solve import solve_equations
from magicenum.control import Stop
from magicenum.engines.coefficient.frequencies import Frequencies
from magicenum.engines.coefficient.method import Cost, CountingMethod, Workspace
from magicenum.engines.coefficient.modular import primes_needed
from magicenum.engines.coefficient.parts import PAIR, Part, closing_order, most_fillings, orderings
from magicenum.engines.coefficient.symmetry import symmetries
from magicenum.model.equations import Equation
from magicenum.model.errors import Impossible

MOST_CLASSES = 32
NODE_SECONDS = 8e-9
_NODES_AT_ONCE = 3e6
_MOST_NODES = 1e9
"""Other engines list better."""
_MOST_SPAN = 1 << 22
_MOST_MOVES = 600


def value_bits(part: Part, route: int = 0) -> dict[int, int] | None:
    """A bit for each value, if they fit. Where there are pairs, bits b and 32 + b are a value and its complement."""
    values = [value for value, _ in part.stock][:: -1 if route else 1]
    if not part.is_distinct or abs(values[-1] - values[0]) > _MOST_SPAN:
        return None
    if not part.has_pairs:
        return {value: bit for bit, value in enumerate(values)} if len(values) <= 2 * MOST_CLASSES else None
    magnitudes = sorted(set(map(abs, values)), reverse=bool(route))
    bits = {value: magnitudes.index(abs(value)) + MOST_CLASSES * (value < 0) for value in values}
    return bits if len(magnitudes) <= MOST_CLASSES else None


class _Level(NamedTuple):
    allowed: int
    above: int
    is_pair: bool
    divisor: int
    constant: int
    terms: tuple[tuple[int, int], ...]


class _Loops(NamedTuple):
    levels: list[_Level]
    nodes: float
    fillings: float
    """These two are rough forecasts."""


class Lister:
    """Finds one filling of each orbit of a group of order `symmetry`. None uses more than `most_classes` classes."""

    def __init__(self, part: Part, bits: dict[int, int], most_classes: int = 2 * MOST_CLASSES) -> None:
        self.part, self.bits, self.most_classes = part, bits, most_classes
        self._kinds = part.kinds
        self._group = [list(range(len(part.slots)))]
        orders = [closing_order(part)]
        if len(set(self._kinds)) == len(self._kinds) and most_fillings(part) > _NODES_AT_ONCE:
            self._group = self._permutations()
            orders.append(sorted(orders[0], key=lambda slot: part.column(slot).count(0)))
        self.symmetry = len(self._group) * orderings(part)
        self.levels, self.nodes, self.fillings = min(map(self._loops, orders), key=lambda loops: round(loops.nodes))

    @property
    def fits(self) -> bool:
        """Whether the kernel's arithmetic is safe."""
        largest = max(map(abs, self.bits))
        sums = (
            abs(each.constant) + each.divisor + largest * sum(abs(k) for _, k in each.terms) for each in self.levels
        )
        return max(sums, default=0) < 2**62

    @cached_property
    def branches(self) -> list[int]:
        """How many values each of the first levels has. A call to the kernel takes one of each, to keep it short."""
        counts: list[int] = []
        while len(counts) < len(self.levels) and self.nodes > _NODES_AT_ONCE * math.prod(counts):
            counts.append(self.levels[len(counts)].allowed.bit_count())
        return counts

    def count(self, branch: int, out: NDArray[np.uint64]) -> int:
        """The fillings of this branch. The bits that each has chosen are written to `out`, while it has room."""
        levels = list(self.levels)
        for index, count in enumerate(self.branches):
            branch, rank = divmod(branch, count)
            bit = [bit for bit in range(64) if levels[index].allowed >> bit & 1][rank]
            levels[index] = levels[index]._replace(allowed=1 << bit)
        return fillings.list_sets(levels, *self._look_ups, self.most_classes, out) if levels else 0

    def all_sets(self) -> Iterator[NDArray[np.uint64]]:
        """Each array is overwritten by the next."""
        out = np.empty(int(min(2 * self.fillings, _NODES_AT_ONCE)), np.uint64)
        for branch in range(math.prod(self.branches)):
            while (found := self.count(branch, out)) > len(out):
                out = np.empty(2 * found, np.uint64)
            yield out[:found]

    @cached_property
    def _look_ups(self) -> tuple[list[int], NDArray[np.int8], int]:
        least, value_of = min(self.bits), [0] * 64
        bit_of = np.full(max(self.bits) - least + 1, -1, np.int8)
        for value, bit in self.bits.items():
            value_of[bit], bit_of[value - least] = value, bit
        return value_of, bit_of, least

    def _permutations(self) -> list[list[int]]:
        slot_of = {kind: index for index, kind in enumerate(self._kinds)}
        return [
            [slot_of[slot, tuple(sign * column[other] for other, sign in move)] for slot, column in self._kinds]
            for move in symmetries(self.part, range(len(self.part.rows)), _MOST_MOVES, reversing=False)
        ]

    def _loops(self, preferred: list[int]) -> _Loops:
        """The first slots that can be free are, and each of the others comes as soon as it is forced."""
        part = self.part
        equations = [
            Equation(tuple((slot, size) for slot, size in enumerate(row) if size), 0, target, "")
            for row, target in zip(part.rows, part.targets, strict=True)
        ]
        if isinstance(solved := solve_equations(equations, (len(preferred),), preferred), Impossible):
            return _Loops([], 0.0, 0.0)
        formulas = {formula.cell: formula for formula in solved.forced}
        ready = {slot: preferred.index(slot) for slot in solved.free}
        ready |= {slot: max((ready[other] for other, _ in formulas[slot].terms), default=-1) for slot in formulas}
        order = sorted(preferred, key=lambda slot: (ready[slot], slot in formulas))
        levels, nodes, width, orbits = list[_Level](), 1.0, 1.0, self._orbits(order)
        for place, slot in enumerate(order):
            _, constant, terms, divisor, _ = formulas.get(slot, (slot, 0, (), 0, ""))
            allowed = sum(1 << self.bits[value] for value in part.slots[slot].values)
            bases = [base for base in range(place) if place in orbits[base]]
            # A base that is below a later base needs no test of its own.
            above = sum(1 << base for base in bases if not any(other in orbits[base][1:] for other in bases))
            terms = tuple((order.index(other), size) for other, size in terms)
            levels.append(_Level(allowed, above, part.slots[slot].cells == PAIR, divisor, constant, terms))
            width *= self._choices(levels) / math.prod(1 + 1 / orbits[base].index(place) for base in bases)
            nodes += width
        return _Loops(levels, nodes, width)

    def _orbits(self, order: list[int]) -> list[list[int]]:
        """For each place, the places that the symmetries which fix all earlier slots can take its slot to.

        The values differ, so in just one filling of each orbit does every slot have the lowest bit of its own.
        """
        group, orbits = self._group, []
        for place, base in enumerate(order):
            alike = (other for other in order[place:] if self._kinds[other] == self._kinds[base])
            orbits.append(sorted(map(order.index, {*alike, *(image[base] for image in group)})))
            group = [image for image in group if image[base] == base]
        return orbits

    def _choices(self, levels: list[_Level]) -> float:
        """Roughly how many values the last level has, on average."""
        *earlier, level = levels
        values, span = len(self.bits), (max(self.bits) - min(self.bits)) / self.part.spacing + 1
        choices = level.allowed.bit_count() * max(1, values - sum(1 + each.is_pair for each in earlier)) / values
        if level.divisor and level.terms:
            choices /= span * math.hypot(0.7, *(0.55 * size / level.divisor for _, size in level.terms))
        if (excess := len(levels) - self.most_classes) > 0:  # So many must be the complements of others.
            choices *= min(1.0, max(1, self.most_classes + 1 - excess) * len(levels) / (2 * excess * values))
        return min(choices, 1.0) if level.divisor else choices


@dataclass
class Listed(CountingMethod):
    """For a part that is small and has no structure to use, such as the core of a bordered square."""

    stored_name = "Listed"

    @cached_property
    def lister(self) -> Lister:
        return Lister(self.part, value_bits(self.part, self.route) or {})

    @property
    def units(self) -> int:
        return math.prod(self.lister.branches)

    def load(self) -> None:
        _ = self.lister

    def evaluate(self, units: range, stop: Stop, workspace: Workspace) -> int:
        branches = takewhile(lambda _: not stop.poll(), units)
        return self.lister.symmetry * sum(self.lister.count(branch, np.empty(0, np.uint64)) for branch in branches)


def listed(part: Part, route: int) -> Iterator[Listed]:
    if (
        len(part.slots) <= 25
        and (bits := value_bits(part, route))
        and (lister := Lister(part, bits)).fits
        and lister.nodes < _MOST_NODES
    ):
        bound, cost = most_fillings(part), Cost(lister.nodes * NODE_SECONDS, thread_bytes=1 << 26)
        method = Listed(part, cost, Frequencies(), bound, 1, primes_needed(bound, 1), route=route)
        method.lister = lister
        yield method
