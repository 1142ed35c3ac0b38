"""From cells and equations to independent Parts, whose counts multiply.

Cells that an equation of two terms ties together become one slot, settled cells leave, and values that only some
cells can take are kept for them. So the rings of a bordered square fall apart, though nothing here knows of rings.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from magicenum.algebra.formula import Terms
from magicenum.engines.coefficient.parts import Part, Slot, connected

Sum = tuple[Terms, int]
"""The sum of these terms is this number."""


class _Contradiction(Exception):
    pass


def independent_parts(
    allowed: Sequence[frozenset[int]], equations: Iterable[Sum], stock: Mapping[int, int] | None
) -> list[Part] | None:
    """None if there is plainly no filling. Without a `stock`, values may be repeated freely."""
    try:
        reduction = _Reduction(allowed, equations, stock)
        while reduction.use_equations() or reduction.use_stock():
            pass
    except _Contradiction:
        return None
    return reduction.parts()


class _Reduction:
    """A slot goes by the number of its first cell. Each step says whether it changed anything."""

    def __init__(
        self, allowed: Sequence[frozenset[int]], equations: Iterable[Sum], stock: Mapping[int, int] | None
    ) -> None:
        self.values = dict(enumerate(allowed))
        self.cells = {slot: [(1, 0)] for slot in self.values}
        self.equations = [(dict(terms), target) for terms, target in equations]
        self.stock = None if stock is None else Counter(stock)
        self.is_distinct = stock is not None and max(stock.values()) == 1
        self.pair_sum: int | None = None
        if not all(allowed):
            raise _Contradiction

    def use_equations(self) -> bool:
        changed = False
        for slot in [slot for slot, values in self.values.items() if len(values) == 1]:
            self._settle(slot)
            changed = True
        for index in range(len(self.equations)):
            terms, target = self.equations[index] = _in_lowest_terms(*self.equations[index])
            if sorted(map(abs, terms.values())) == [1, 1] and self._should_merge(terms, target):
                (kept, first), (merged, second) = sorted(terms.items())
                self._merge(merged, kept, -first * second, target * second)
                changed = True
        if changed:
            return True
        targets: dict[frozenset[tuple[int, int]], int] = {}
        if any(targets.setdefault(frozenset(terms.items()), target) != target for terms, target in self.equations):
            raise _Contradiction
        self.equations = [(dict(terms), target) for terms, target in targets.items() if terms]
        return sum(self._trim(*equation) for equation in self.equations) > 0

    def use_stock(self) -> bool:
        if (stock := self.stock) is None:
            return False
        changed, in_stock = False, frozenset(+stock)
        for slot, cells in self.cells.items():
            values = self.values[slot]
            fitting = values & in_stock if len(cells) == 1 else (v for v in values if self._is_in_stock(cells, v))
            changed |= self._narrow(slot, fitting)
        # Slots that need every value they can reach leave none of those for the others.
        reach = {slot: self._reach(slot) for slot in self.values}
        for values in sorted({*reach.values(), in_stock}, key=len):
            inside = {slot for slot in reach if reach[slot] <= values}
            spare = sum(stock[value] for value in values) - sum(len(self.cells[slot]) for slot in inside)
            if spare < 0:
                raise _Contradiction
            for slot in reach.keys() - inside if spare == 0 else ():
                if not reach[slot].isdisjoint(values):
                    barred = {sign * (value - offset) for sign, offset in self.cells[slot] for value in values}
                    changed |= self._narrow(slot, self.values[slot] - barred)
                    reach[slot] = self._reach(slot)
        return changed

    def parts(self) -> list[Part]:
        slots = list(self.values)
        place = {slot: index for index, slot in enumerate(slots)}
        rivals: dict[int, list[int]] = {}
        for slot in slots if self.stock is not None else ():
            for value in self._reach(slot):
                rivals.setdefault(value, []).append(place[slot])
        links = [*([place[slot] for slot in terms] for terms, _ in self.equations), *rivals.values()]
        return [self._part([slots[index] for index in group]) for group in connected(len(slots), links)]

    def _should_merge(self, terms: dict[int, int], target: int) -> bool:
        """Methods for distinct values know only cells and complementary pairs, so other ties stay as equations."""
        if not self.is_distinct:
            return True
        if min(terms.values()) < 0 or any(len(self.cells[slot]) > 1 for slot in terms):
            return False
        if self.pair_sum is None:
            equations = (_in_lowest_terms(*equation) for equation in self.equations)
            sums = Counter(target for terms, target in equations if list(terms.values()) == [1, 1])
            self.pair_sum = sums.most_common(1)[0][0]
        return target == self.pair_sum

    def _part(self, slots: list[int]) -> Part:
        own = [(terms, target) for terms, target in self.equations if min(terms) in slots]
        rows = tuple(tuple(terms.get(slot, 0) for slot in slots) for terms, _ in own)
        cells = (() if self.stock is None else tuple(sorted(self.cells[slot])) for slot in slots)
        members = tuple(map(Slot, (tuple(sorted(self.values[slot])) for slot in slots), cells))
        reach = sorted(frozenset().union(*map(self._reach, slots)))
        stock = () if self.stock is None else tuple((value, self.stock[value]) for value in reach)
        part = Part(members, rows, tuple(target for _, target in own), stock, 1)
        pair_sums = {offset for slot in slots for sign, offset in self.cells[slot] if sign < 0}
        return part.moved(2, -pair_sums.pop()) if len(pair_sums) == 1 else part

    def _reach(self, slot: int) -> frozenset[int]:
        values, cells = self.values[slot], self.cells[slot]
        return values if len(cells) == 1 else frozenset(sign * v + offset for sign, offset in cells for v in values)

    def _is_in_stock(self, cells: list[tuple[int, int]], value: int) -> bool:
        assert self.stock is not None
        taken = [sign * value + offset for sign, offset in cells]
        return all(taken.count(each) <= self.stock[each] for each in taken)

    def _narrow(self, slot: int, values: Iterable[int]) -> bool:
        before, self.values[slot] = self.values[slot], frozenset(values)
        if not self.values[slot]:
            raise _Contradiction
        return len(self.values[slot]) < len(before)

    def _trim(self, terms: dict[int, int], target: int) -> bool:
        """Drop the values that the other terms could not make up for."""
        ends = {
            slot: sorted((size * min(self.values[slot]), size * max(self.values[slot]))) for slot, size in terms.items()
        }
        rise, fall = target - sum(low for low, _ in ends.values()), sum(high for _, high in ends.values()) - target
        changed = False
        for slot, (low, high) in ends.items():
            if high - low > min(rise, fall):
                changed |= self._narrow(
                    slot, (v for v in self.values[slot] if high - fall <= terms[slot] * v <= low + rise)
                )
        return changed

    def _settle(self, slot: int) -> None:
        (value,), cells = self.values.pop(slot), self.cells.pop(slot)
        if self.stock is not None:
            if not self._is_in_stock(cells, value):
                raise _Contradiction
            self.stock.subtract(sign * value + offset for sign, offset in cells)
        self._substitute(slot, slot, 0, value)

    def _merge(self, merged: int, kept: int, sign: int, offset: int) -> None:
        """merged = sign * kept + offset"""
        values = self.values.pop(merged)
        self.cells[kept] += [(own * sign, own * offset + shift) for own, shift in self.cells.pop(merged)]
        self._narrow(kept, (value for value in self.values[kept] if sign * value + offset in values))
        self._substitute(merged, kept, sign, offset)

    def _substitute(self, gone: int, kept: int, sign: int, offset: int) -> None:
        for index, (terms, target) in enumerate(self.equations):
            if size := terms.pop(gone, 0):
                if total := terms.pop(kept, 0) + size * sign:
                    terms[kept] = total
                self.equations[index] = terms, target - size * offset


def _in_lowest_terms(terms: dict[int, int], target: int) -> tuple[dict[int, int], int]:
    """The first coefficient is made positive, so that equal equations look alike."""
    common = math.gcd(*terms.values()) * (1 if terms[min(terms)] > 0 else -1) if terms else 0
    if target % common if common else target:
        raise _Contradiction
    return (terms, target) if common in (0, 1) else ({s: size // common for s, size in terms.items()}, target // common)
