"""A Part: slots to fill under linear equations, with a stock of values. Every method counts the fillings of one."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from magicenum.algebra.elimination import Echelon, independent, sparse

Coefficients = tuple[int, ...]

SINGLE = ((1, 0),)
PAIR = ((-1, 0), (1, 0))


class Slot(NamedTuple):
    """One cell, or several whose values follow from one another."""

    values: tuple[int, ...]
    cells: tuple[tuple[int, int], ...]
    """With the value v, it takes sign * v + offset from the stock for each (sign, offset). Empty under repeats."""

    @property
    def is_reversible(self) -> bool:
        """Whether v and -v are the same to it."""
        return self.cells in ((), PAIR) and self.values == self.moved(-1).values

    def moved(self, scale: int, shift: int = 0) -> "Slot":
        """With scale * v + shift for each value v, its own and the stock's."""
        cells = sorted((sign, scale * offset + (1 - sign) * shift) for sign, offset in self.cells)
        return Slot(tuple(sorted(scale * value + shift for value in self.values)), tuple(cells))


class Part(NamedTuple):
    slots: tuple[Slot, ...]
    rows: tuple[Coefficients, ...]
    """The coefficients of each equation."""
    targets: tuple[int, ...]
    stock: tuple[tuple[int, int], ...]
    """(value, copies), or nothing under repeats."""
    spacing: int
    """An equation can miss only by multiples of this. It is 2 where values are measured from the pairs' middle."""

    @property
    def is_distinct(self) -> bool:
        """Whether each slot is a cell or a complementary pair, and each value may be used once."""
        return all(slot.cells in (SINGLE, PAIR) for slot in self.slots) and all(n == 1 for _, n in self.stock)

    @property
    def has_pairs(self) -> bool:
        return any(slot.cells == PAIR for slot in self.slots)

    @property
    def has_complement(self) -> bool:
        """Whether to reflect every value through the middle of them all keeps the slots, and negates every miss."""
        ends = min(slot.values[0] for slot in self.slots) + max(slot.values[-1] for slot in self.slots)
        return all(slot.cells in ((), SINGLE) for slot in self.slots) and self.moved(-1, ends) == self

    @property
    def kinds(self) -> list[tuple[Slot, Coefficients]]:
        """Each slot with its coefficients. Those of one kind can be permuted."""
        return [(slot, self.column(index)) for index, slot in enumerate(self.slots)]

    def moved(self, scale: int, shift: int) -> "Part":
        """With scale * v + shift for each value v. It has as many fillings."""
        slots = {slot: slot.moved(scale, shift) for slot in set(self.slots)}
        targets = (scale * target + shift * sum(row) for row, target in zip(self.rows, self.targets, strict=True))
        stock = tuple(sorted((scale * value + shift, copies) for value, copies in self.stock))
        return Part(
            tuple(map(slots.__getitem__, self.slots)), self.rows, tuple(targets), stock, self.spacing * abs(scale)
        )

    def column(self, slot: int, equations: Iterable[int] | None = None) -> Coefficients:
        return tuple(row[slot] for row in (self.rows if equations is None else (self.rows[i] for i in equations)))

    def support(self, equation: int) -> list[int]:
        return [slot for slot, size in enumerate(self.rows[equation]) if size]

    def restricted(self, slots: Sequence[int], equations: Sequence[int]) -> "Part":
        return self._replace(
            slots=tuple(self.slots[slot] for slot in slots),
            rows=tuple(tuple(self.rows[equation][slot] for slot in slots) for equation in equations),
            targets=tuple(self.targets[equation] for equation in equations),
        )

    def misses(self, equation: int) -> tuple[int, int]:
        """The most by which the left side can fall short of its target and exceed it, in units of `spacing`."""
        row, target = self.rows[equation], self.targets[equation]
        least, most = -self._largest(tuple(-size for size in row)), self._largest(row)
        return max(0, target - least) // self.spacing, max(0, most - target) // self.spacing

    def _largest(self, row: Coefficients) -> int:
        terms = [(size, slot) for size, slot in zip(row, self.slots, strict=True) if size]
        alone = sum(size * slot.values[-1 if size > 0 else 0] for size, slot in terms)
        if not self.is_distinct:
            return alone
        # The values differ, so at best the largest coefficients meet the largest values.
        values = sorted({value for _, slot in terms for value in slot.values})
        if all(slot.cells == PAIR for _, slot in terms):
            sizes, magnitudes = sorted(abs(size) for size, _ in terms), sorted(set(map(abs, values)))
            return min(alone, _dot(reversed(sizes), reversed(magnitudes)))
        sizes = sorted(size for size, _ in terms)
        rising, falling = (size for size in reversed(sizes) if size > 0), (size for size in sizes if size < 0)
        return min(alone, _dot(rising, reversed(values)) + _dot(falling, values))


def _dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(a * b for a, b in zip(left, right, strict=False))


def most_fillings(part: Part) -> int:
    """A bound on the count. The equations force some slots; each of the others has at most the values that are left."""
    order = sorted(range(len(part.slots)), key=lambda slot: -len(part.slots[slot].values))
    forced = {order[place] for place in independent(map(part.column, order))}
    bound, left = 1, len(part.stock) if part.is_distinct else math.inf
    for slot in (part.slots[slot] for slot in order if slot not in forced):
        bound *= int(max(1, min(len(slot.values), left)))
        left -= len(slot.cells)
    return bound


def orderings(part: Part) -> int:
    """The ways to permute like slots."""
    return math.prod(map(math.factorial, Counter(part.kinds).values()))


def balanced(part: Part) -> Part:
    """With some equations negated, if that makes them all add up to nothing, as differences round a ring do."""
    echelon, relation = Echelon(), None
    for index, row in enumerate(part.rows):
        relation = echelon.add(sparse(enumerate(row)) | {~index: 1})
    if not relation or len(relation) < len(part.rows) or set(map(abs, relation.values())) != {1}:
        return part
    rows = tuple(tuple(relation[~index] * size for size in row) for index, row in enumerate(part.rows))
    return part._replace(rows=rows, targets=tuple(relation[~index] * each for index, each in enumerate(part.targets)))


def connected(count: int, links: Iterable[Iterable[int]]) -> list[list[int]]:
    """The numbers below `count`, in the groups that the links tie together."""
    groups = [{number} for number in range(count)]
    for link in links:
        if len(linked := {id(groups[number]): groups[number] for number in link}) > 1:
            group = set().union(*linked.values())
            for number in group:
                groups[number] = group
    return [sorted(group) for number, group in enumerate(groups) if number == min(group)]


def parallel_classes(part: Part, equations: Sequence[int]) -> list[tuple[int, ...]]:
    """Some largest sets of these equations that share no slot, such as a square's rows."""
    supports = {equation: set(part.support(equation)) for equation in equations}
    classes: list[tuple[int, ...]] = []
    for first in equations:
        if not any(first in each for each in classes):
            chosen, covered = [], set[int]()
            for equation in (first, *equations):
                if covered.isdisjoint(supports[equation]):
                    chosen.append(equation)
                    covered |= supports[equation]
            classes.append(tuple(sorted(chosen)))
    return classes


def closing_order(part: Part) -> list[int]:
    """The slots, each time from the equation that has the fewest blanks."""
    blanks = [set(part.support(equation)) for equation in range(len(part.rows))]
    degrees = [sum(map(bool, part.column(slot))) for slot in range(len(part.slots))]
    left, order = set(range(len(part.slots))), []
    while left:
        fewest: set[int] = min(filter(None, blanks), key=len, default=left)
        slot = max(sorted(fewest), key=degrees.__getitem__)
        order.append(slot)
        for each in (left, *blanks):
            each.discard(slot)
    return order
