"""Lowers the deep levels of a Plan to vector lanes, where values are bits and partial sums are bytes.

Each quantity that a level needs is linear in the loop cells, so it can be kept as a running sum. The sums
wrap around modulo 256; that is safe because `_fits_byte` proves that none can pass for a small one when read.
"""

from collections.abc import Iterator
from typing import NamedTuple

from magicenum.compiler.formula import Formula, make_formula
from magicenum.compiler.plan import Level, Plan
from magicenum.model.cells import cell_name

LANE_BITS = 32
_BYTE_REACH = 256 - LANE_BITS
_MAX_COEFFICIENT = 8
_FEWEST_NODES = 50_000
_NODES_PER_DRAIN = 20_000
_TRAIL_BITS = 5
_TRAIL_FIELDS = LANE_BITS // _TRAIL_BITS


class Slot(NamedTuple):
    """One running sum."""

    start: Formula
    """Its value on entering the lanes, from the cells of the scalar levels."""
    steps: tuple[int, ...]
    """What each lane level adds to it, as a multiple of the position of its value's bit."""


class Read(NamedTuple):
    """The quantity sign * slot + constant."""

    cell: int
    mirrored: bool
    """Whether it counts bits from the top of the lane."""
    slot: int
    sign: int
    constant: int


class Sweep(NamedTuple):
    """One level in lanes."""

    level: Level
    depth: int
    twins: bool
    """The level only splits a pair with a fixed sum, so a node yields both arrangements at once."""
    updates: list[list[int]]
    """For each word of sums, passes of four signs."""
    words_after: int
    trail_word: int
    trail_shift: int
    forced: list[Read]
    orderings: list[Read]
    lookaheads: list[list[Read]]
    following: Level | None
    following_twins: bool
    candidates: list[Read]
    floor: Read | None

    @property
    def queue_after(self) -> str:
        return "found" if self.following is None else cell_name(self.following.cell)

    def fields(self, trail: bool) -> list[str]:
        trails = self.trail_word + bool(self.trail_shift) if trail else 0
        return ["candidates", "unused", *_numbered("sums", len(self.updates)), *_numbered("trail", trails)]

    def child_fields(self, trail: bool) -> list[str]:
        node = [] if self.following is None else ["candidates", "unused", *_numbered("sums", self.words_after)]
        return node + _numbered("trail", self.trail_word + 1 if trail else 0)

    def child_names(self, trail: bool) -> list[str]:
        return [f"next_{field}" for field in dict.fromkeys(self.fields(False) + self.child_fields(trail))]


class Lanes(NamedTuple):
    sweeps: list[Sweep]
    first_sums: list[list[Slot]]


def lower_to_lanes(plan: Plan) -> Lanes | None:
    """The levels below the cut, or as many of the last ones as lanes can hold; None if that is too few."""
    if not plan.pool.distinct or plan.pool.highest > LANE_BITS or plan.forecast.nodes < _FEWEST_NODES:
        return None
    # A stream drains the queues for each scalar node, so the lanes start where those have some thousands below them.
    entered = plan.forecast.entered
    upper = sum(nodes * _NODES_PER_DRAIN <= plan.forecast.nodes for nodes in entered[: len(entered) // 2])
    for start in range(max(plan.cut, upper), len(plan.levels) - 1):
        if all(_suits_lanes(level, plan.pool.highest) for level in plan.levels[start:]):
            lowering = _Lowering(plan, start)
            sweeps = lowering.sweeps()
            if all(abs(step) <= _MAX_COEFFICIENT for slot in lowering.slots for step in slot.steps):
                words = [lowering.slots[first : first + 4] for first in range(0, len(lowering.slots), 4)]
                return Lanes(sweeps, words)
    return None


class _Lowering:
    def __init__(self, plan: Plan, start: int) -> None:
        self.plan, self.start = plan, start
        self.levels = plan.levels[start:]
        self.slots: list[Slot] = []

    def sweeps(self) -> list[Sweep]:
        # From the last level up, so that the sums that are needed longest share the first words.
        return [self._sweep(index) for index in reversed(range(len(self.levels)))][::-1]

    def _sweep(self, index: int) -> Sweep:
        level = self.levels[index]
        following = self.levels[index + 1] if index + 1 < len(self.levels) else None
        words_after = _words(len(self.slots))
        candidates, floor = [], None
        if following is not None:
            shifts = (formula for formula in following.forced if formula.is_shift_of(following.cell))
            candidates = [self._shift(formula, following.cell, index) for formula in shifts]
            if (low := _floor(following)) is not None:
                floor = self._read(Formula(low, 0, ((low, 1),)), False, index)
        lookaheads = [
            [self._shift(partner, lead, index) for partner in partners] for lead, partners in level.lookaheads
        ]
        twins = self._has_twins(index)
        forced = [] if twins else [self._bit(formula, level.cell, index) for formula in level.forced]
        orderings = [
            self._read(make_formula(high, -1, {high: 1, low: -1}), False, index)
            for low, high in level.orderings
            if (low, high) != (_floor(level), level.cell)
        ]
        steps = [slot.steps[index] for slot in self.slots]
        updates = [list(_passes(steps[first : first + 4])) for first in range(0, len(steps), 4)]
        trail_word, trail_field = divmod(index, _TRAIL_FIELDS)
        return Sweep(
            level=level,
            depth=self.start + index,
            twins=twins,
            updates=updates,
            words_after=words_after,
            trail_word=trail_word,
            trail_shift=trail_field * _TRAIL_BITS,
            forced=forced,
            orderings=orderings,
            lookaheads=lookaheads,
            following=following,
            following_twins=following is not None and self._has_twins(index + 1),
            candidates=candidates,
            floor=floor,
        )

    def _has_twins(self, index: int) -> bool:
        level = self.levels[index]
        unused = len(self.plan.pool.values) - sum(len(above.cells) for above in self.plan.levels[: self.start + index])
        return (
            len(level.forced) == 1
            and level.forced[0].coefficient(level.cell) == -1
            and not level.orderings
            and not self.plan.restricted.intersection(level.cells)
            # The highest bit is found through a signed float with 24 bits.
            and self.plan.pool.highest < LANE_BITS
            and unused < 24
        )

    def _bit(self, formula: Formula, x: int, index: int) -> Read:
        """The place of a forced cell's bit."""
        mirrored = formula.coefficient(x) < 0
        return self._read(_affine(formula, -1, LANE_BITS) if mirrored else _affine(formula, 1, -1), mirrored, index)

    def _shift(self, formula: Formula, x: int, index: int) -> Read:
        """How far the unused values, or their mirror image, must move to mark the x that suit `formula`."""
        base = formula._replace(terms=formula.without(x))
        mirrored = formula.coefficient(x) < 0
        return self._read(_affine(base, -1, LANE_BITS + 1) if mirrored else base, mirrored, index)

    def _read(self, quantity: Formula, mirrored: bool, index: int) -> Read:
        """`quantity`, just after level `index` has added its part, from a slot that has it or a new one."""
        quantity = quantity.substitute_all(f for level in reversed(self.levels[: index + 1]) for f in level.forced)
        loops = [level.cell for level in self.levels[: index + 1]]
        steps = tuple(map(quantity.coefficient, loops))
        outer = tuple(term for term in quantity.terms if term[0] not in loops)
        start = Formula(quantity.cell, quantity.constant + sum(steps), outer)  # A value is its bit's position + 1.
        for number, slot in enumerate(self.slots):
            for sign in (1, -1):
                same_steps = steps == tuple(sign * step for step in slot.steps[: index + 1])
                if same_steps and outer == _affine(slot.start, sign, 0).terms:
                    return Read(quantity.cell, mirrored, number, sign, start.constant - sign * slot.start.constant)
        self.slots.append(Slot(start, steps))
        return Read(quantity.cell, mirrored, len(self.slots) - 1, 1, 0)


def _floor(level: Level) -> int | None:
    """An earlier cell that the loop's values must exceed. Lanes test the other orderings after the choice."""
    return next((low for low, high in level.orderings if high == level.cell and low not in level.cells), None)


def _suits_lanes(level: Level, highest: int) -> bool:
    formulas = (*level.forced, *(partner for ahead in level.lookaheads for partner in ahead.partners))
    return all(formula.divisor == 1 and _fits_byte(formula, highest) for formula in formulas)


def _fits_byte(formula: Formula, highest: int) -> bool:
    """Whether everything that is read from the formula, all within LANE_BITS + 1 of it or its negative, is safe."""
    extremes = (
        formula.constant + sum(pick(coefficient, coefficient * highest) for _, coefficient in formula.terms)
        for pick in (min, max)
    )
    return max(map(abs, extremes)) + LANE_BITS + 1 <= _BYTE_REACH


def _affine(formula: Formula, sign: int, constant: int) -> Formula:
    terms = tuple((cell, sign * coefficient) for cell, coefficient in formula.terms)
    return Formula(formula.cell, sign * formula.constant + constant, terms)


def _passes(steps: list[int]) -> Iterator[int]:
    for done in range(max(map(abs, steps))):
        yield sum((1 if step > 0 else 0xFF) << 8 * place for place, step in enumerate(steps) if abs(step) > done)


def _words(slots: int) -> int:
    return -(-slots // 4)


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}{number}" for number in range(count)]
