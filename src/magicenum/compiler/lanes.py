"""Lowers the deep levels of a Plan to steps on vector lanes, where values are bits and partial sums are bytes.

Each quantity that a level needs is linear in the loop cells, so it can be kept as a running sum. The sums
wrap around modulo 256, which loses no square. Either `_bytes_are_exact` proves that it admits no false one, or
every square found is worked out again in full.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from magicenum.algebra.formula import NONZERO, Formula, make_formula
from magicenum.compiler.holding import first_level_in_lanes
from magicenum.compiler.lane_steps import STATEMENTS, Read, Step
from magicenum.compiler.plan import Level, Plan

PLACE = -1
"""In a window, it stands for the place of a bit, counted from 1."""
_MAX_COEFFICIENT = 16


class RunningSum(NamedTuple):
    """One running sum."""

    start: Formula
    """Its value on entering the lanes, from the cells of the scalar levels."""
    slopes: tuple[int, ...]
    """What each lane level adds to it, as a multiple of the position of its value's bit."""


class Sweep(NamedTuple):
    """One level in lanes."""

    level: Level
    twins: bool
    """The level only splits a pair with a fixed sum, so a node yields both arrangements at once."""
    updates: list[list[int]]
    """For each word of sums, passes of a sign for each byte."""
    steps: list[Step]
    windows: list[Formula]
    """Orderings against the scalar levels. Each is positive at the PLACEs left to a cell of the following level."""


class Lanes(NamedTuple):
    bits: int
    start: int
    """The depth of the first sweep."""
    paired: bool
    """Values are used up in complementary pairs, so one cell of each pair is tested and the mirror image is free."""
    exact: bool
    """Whether the bytes can be trusted. If not, even a count streams."""
    streams: bool
    """Whether a node carries a trail of its values, from which its square is worked out."""
    sweeps: list[Sweep]
    first_sums: list[list[RunningSum]]

    @property
    def drains(self) -> bool:
        """Whether the queues must be emptied before the scalar cells change, as trails and windows depend on those."""
        return self.streams or any(sweep.windows for sweep in self.sweeps)


def lower_to_lanes(plan: Plan, bits: int, streams: bool = True, counters: bool = False) -> Lanes | None:
    """The levels below the cut, or as many of the last ones as lanes can hold; None if that is too few."""
    for start in range(first_level_in_lanes(plan), len(plan.levels) - 1):
        exact = all(_bytes_are_exact(level, plan.pool.highest) for level in plan.levels[start:])
        lowering = _Lowering(plan, start, bits, streams or not exact, counters)
        sweeps = lowering.sweeps()
        if all(abs(slope) <= _MAX_COEFFICIENT for slot in lowering.slots for slope in slot.slopes):
            return Lanes(bits, start, lowering.paired, exact, lowering.streams, sweeps, lowering.words())
    return None


class _Lowering:
    """An `index` counts levels from the first in lanes."""

    def __init__(self, plan: Plan, start: int, bits: int, streams: bool, counters: bool) -> None:
        self.plan, self.start, self.bits, self.streams, self.counters = plan, start, bits, streams, counters
        self.complements = _complements(plan, start)
        self.paired = bool(self.complements)
        self.spare_bits = bits - plan.pool.highest
        self.levels = plan.levels[start:]
        self.slots: list[RunningSum] = []
        last = self.levels[-1]
        tries_last_loop = streams or self.paired or last.conditions or self._sorted_orderings(last)[2]
        self.collisions = None if tries_last_loop else plan.collisions

    def words(self) -> list[list[RunningSum]]:
        step = self.bits // 8
        return [self.slots[first : first + step] for first in range(0, len(self.slots), step)]

    def sweeps(self) -> list[Sweep]:
        # From the last level up, so that the sums that are needed longest share the first words.
        count = len(self.levels) - (self.collisions is not None)
        return [self._sweep(index) for index in reversed(range(count))][::-1]

    def _sweep(self, index: int) -> Sweep:
        if index + 1 < len(self.levels):
            windows, ending = self._sorted_orderings(self.levels[index + 1])[0], _in_turn(self._next_candidates(index))
        else:
            windows, ending = [], [Step("queue_squares" if self.streams else "count_children")]
        tests = list(self._look_ahead(index))
        tests += [Step("children_survived", number=self.start + index)] if self.counters else []
        if any("mirror" in STATEMENTS[step.name] for step in tests + ending):
            tests.insert(0, Step("reflect_pairs" if self.paired else "reflect", number=self.spare_bits))
        steps = [*self._place_cells(index), *self._compare_cells(index), *tests, *ending]
        updates = [list(_passes([slot.slopes[index] for slot in word])) for word in self.words()]
        return Sweep(self.levels[index], self._has_twins(index), updates, steps, windows)

    def _place_cells(self, index: int) -> Iterator[Step]:
        x = self.levels[index].cell
        if self.paired:
            yield Step("drop_own_complement", cell=self.complements[x], number=self.spare_bits)
        for place, formula in enumerate(() if self._has_twins(index) else self._tested(self.levels[index].forced, x)):
            falls, allowed = formula.coefficient(x) < 0, formula.cell in self.plan.restricted
            read = self._read(_affine(formula, -1, self.bits) if falls else _affine(formula, 1, -1), index)
            # The candidates were chosen to leave the first one a value. But one that rises with x could be x itself.
            is_assured = place == 0 and falls and formula.is_shift_of(x) and not (allowed or self.paired)
            name = "drop_mirrored" if is_assured else "take_mirrored" if falls else "take"
            yield Step(name, read, formula.cell, allowed)
            if self.paired:
                yield Step("drop_complement", read, self.complements[formula.cell], number=self.spare_bits)

    def _compare_cells(self, index: int) -> Iterator[Step]:
        if index == 0:
            return  # The scalar code that fills the first queue has done so.
        for low, high in self._sorted_orderings(self.levels[index])[2]:
            yield Step("not_negative", self._read(make_formula(high, -1, {high: 1, low: -1}), index), high)
        for condition in self.levels[index].conditions:
            if condition.cell == NONZERO:
                yield Step("not_zero", self._read(condition, index))
            else:
                yield Step("not_negative", self._read(_affine(condition, 1, -1), index))

    def _look_ahead(self, index: int) -> Iterator[Step]:
        for lead, partners in self.levels[index].lookaheads:
            steps = [self._narrow(partner, lead, index) for partner in self._tested(partners, lead)]
            if [step.name for step in steps] == ["narrow_apart"]:
                yield steps[0]._replace(name="need_pair")
            elif steps:
                yield from _in_turn([*steps, Step("need_any", cell=lead)])

    def _next_candidates(self, index: int) -> Iterator[Step]:
        """Those of the following level. A count may end by adding them up, less those that make two cells equal."""
        following = self.levels[index + 1]
        x, collisions = following.cell, self.collisions if following is self.levels[-1] else None
        windows, floor, _ = self._sorted_orderings(following)
        windowed = {window.cell for window in windows}
        twins = self._has_twins(index + 1) and collisions is None
        for formula in self._tested(following.forced, x):
            if formula.is_shift_of(x):
                step = self._narrow(formula, x, index)._replace(window=formula.cell in windowed)
                yield step._replace(name="narrow_mirrored") if twins else step  # A lone midpoint makes no twins.
        if floor is not None:
            yield Step("narrow_above", self._read(Formula(floor, 0, ((floor, 1),)), index), floor)
        last = Step("", Read(), x, x in self.plan.restricted, x in windowed, number=self.start + index + 1)
        if collisions is None:
            yield last._replace(name="queue_twins" if twins else "queue")
            return
        yield from [last._replace(name="candidates_entered")] * self.counters
        for gap in collisions:
            yield Step("narrow_off_midpoint" if gap.coefficient(x) else "not_zero", self._narrow(gap, x, index).read)
        yield from [last._replace(name="candidates_survived")] * self.counters
        yield last._replace(name="count_candidates")

    def _narrow(self, formula: Formula, x: int, index: int) -> Step:
        """It reads how far the unused values, or their mirror image, must move to mark the x that suit `formula`."""
        base = formula._replace(terms=formula.without(x))
        if formula.coefficient(x) < 0:
            return Step("narrow_apart", self._read(_affine(base, -1, self.bits + 1), index), formula.cell)
        return Step("narrow", self._read(base, index), formula.cell)

    def _sorted_orderings(self, level: Level) -> tuple[list[Formula], int | None, list[tuple[int, int]]]:
        """Those that limit the candidates from outside the lanes; the loop's floor inside them; and the rest."""
        inside, x = {cell for lane_level in self.levels for cell in lane_level.cells}, level.cell
        slopes = {x: 1} | {f.cell: f.coefficient(x) for f in self._tested(level.forced, x) if f.is_shift_of(x)}
        windows, floor, rest = [], None, []
        for low, high in level.orderings:
            cell = high if high in slopes else self.complements.get(high, high)
            if low not in inside and cell in slopes:
                # The values of a cell that falls as x rises are sought in the mirror image.
                value = Formula(cell, self.bits + 1 if slopes[cell] < 0 else 0, ((PLACE, slopes[cell]),))
                value = value if cell == high else _affine(value, -1, self.plan.pool.highest + 1)
                windows.append(value._replace(terms=(*value.terms, (low, -1))))
            elif high == x and low not in level.cells:
                floor = low
            else:
                rest.append((low, high))
        return windows, floor, rest

    def _tested(self, formulas: tuple[Formula, ...], x: int) -> list[Formula]:
        """Of complementary cells, the one that falls as x rises; x's own complement needs no test."""
        if not self.paired:
            return list(formulas)
        return [formula for formula in formulas if formula.coefficient(x) < 0 and formula.cell != self.complements[x]]

    def _has_twins(self, index: int) -> bool:
        level = self.levels[index]
        unused = len(self.plan.pool.values) - sum(len(above.cells) for above in self.plan.levels[: self.start + index])
        return (
            len(level.forced) == 1
            and level.forced[0].coefficient(level.cell) == -1
            and not (level.orderings or level.conditions or self.paired)
            and not self.plan.restricted.intersection(level.cells)
            # The highest bit is found through a signed float with 24 bits.
            and self.plan.pool.highest < self.bits == 32
            and unused < 24
        )

    def _read(self, quantity: Formula, index: int) -> Read:
        """`quantity`, just after level `index` has added its part, as a read of a running sum."""
        quantity = quantity.substitute_all(f for level in reversed(self.levels[: index + 1]) for f in level.forced)
        loops = [level.cell for level in self.levels[: index + 1]]
        slopes = tuple(map(quantity.coefficient, loops))
        outer = tuple(term for term in quantity.terms if term[0] not in loops)
        start = Formula(quantity.cell, quantity.constant + sum(slopes), outer)  # A value is its bit's position + 1.
        for (number, slot), sign in product(enumerate(self.slots), (1, -1)):
            signed = _affine(slot.start, sign, 0)
            if signed.terms == outer and tuple(sign * slope for slope in slot.slopes[: index + 1]) == slopes:
                return Read(*divmod(number, self.bits // 8), sign, start.constant - signed.constant)
        self.slots.append(RunningSum(start, slopes))
        return Read(*divmod(len(self.slots) - 1, self.bits // 8))


def _in_turn(steps: Iterable[Step]) -> list[Step]:
    """Once one of them has narrowed the unused values to candidates, the rest go on from those."""
    chained, before = [], "unused"
    for step in steps:
        chained.append(step._replace(before=before))
        before = "candidates" if step.name.startswith("narrow") else before
    return chained


def _bytes_are_exact(level: Level, highest: int) -> bool:
    """Whether each forced cell is congruent to a value modulo 256 only when it is that value."""
    return all(
        highest - 256 < formula.constant + sum(pick(size, size * highest) for _, size in formula.terms) <= 256
        for formula in level.forced
        for pick in (min, max)
    )


def _complements(plan: Plan, start: int) -> dict[int, int]:
    """The cell that always holds each cell's complement, if every cell that varies has one; else nothing."""
    pair = 1 + plan.pool.highest
    spare = set(plan.pool.values) - {value for _, value in plan.fixed}
    forced_in_lanes = (formula.cell for level in plan.levels[start:] for formula in level.forced)
    if spare != {pair - value for value in spare} or pair / 2 in spare or plan.restricted.intersection(forced_in_lanes):
        return {}
    formulas = [Formula(cell, 0, ((cell, 1),)) for cell in plan.loops]
    for level in plan.levels:
        formulas += [formula.substitute_all(formulas[len(plan.loops) :]) for formula in level.forced]
    opposites = {(pair * f.divisor - f.constant, _affine(f, -1, 0).terms, f.divisor): f.cell for f in formulas}
    found = {f.cell: opposites[key] for f in formulas if (key := (f.constant, f.terms, f.divisor)) in opposites}
    return found if len(found) == len(formulas) else {}


def _affine(formula: Formula, sign: int, constant: int) -> Formula:
    terms = tuple((cell, sign * coefficient) for cell, coefficient in formula.terms)
    return Formula(formula.cell, sign * formula.constant + constant, terms)


def _passes(slopes: list[int]) -> Iterator[int]:
    for done in range(max(map(abs, slopes))):
        yield sum((1 if slope > 0 else 0xFF) << 8 * place for place, slope in enumerate(slopes) if abs(slope) > done)
