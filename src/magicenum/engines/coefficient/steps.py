"""The orders in which a sweep can go through a Part, as steps. The first totals of each are the part's equations."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from magicenum.engines.coefficient.diagram import Numbers, Options
from magicenum.engines.coefficient.parts import PAIR, SINGLE, Coefficients, Part, Slot, closing_order

_MOST_KINDS, _MOST_STOCK = 20, 36
_MOST_VALUES_OF_LINES, _MOST_TRIED, _MOST_ARRANGEMENTS = 48, 2_000_000, 40_000


def orders_for(part: Part) -> Iterator[str]:
    """The sweeps that can count the part, a slot or a value at a time."""
    if part.is_distinct and len({slot.cells for slot in part.slots}) == 1 and len(_kinds(part)) <= _MOST_KINDS:
        yield "values"
    if len(part.stock) <= _MOST_STOCK:
        yield from ("slots", "equations")


def steps_of(part: Part, order: str) -> tuple[Options, int]:
    """The steps, and how many fillings a path stands for."""
    if order == "values":
        return _by_values(part)
    return _by_slots(part, closing_order(part) if order == "equations" else range(len(part.slots))), 1


def by_lines(part: Part, lines: Sequence[int]) -> tuple[Options, int] | None:
    """The same, for equations that have each slot once between them. None if they can be filled in too many ways.

    The step of a value fills a whole line that has it as its least, or none. So like lines are filled in one order.
    The other totals say which values are used, and how many lines of each kind are filled.
    """
    values = np.array([value for value, _ in part.stock])
    if not part.is_distinct or any(slot.cells != SINGLE for slot in part.slots) or len(values) > _MOST_VALUES_OF_LINES:
        return None
    kinds = Counter(_line(part, line, lines) for line in lines)
    blocks, room = [], _MOST_ARRANGEMENTS
    for index, (target, members) in enumerate(kinds):
        slots, sizes, columns = zip(*members, strict=True)
        if (found := _arrangements(slots, sizes, target)) is None or (room := room - len(found)) < 0:
            return None
        used = (found[:, :, None] == values).sum(axis=1)
        blocks.append(np.hstack([found @ columns, used, np.eye(len(kinds), dtype=np.int64)[[index] * len(found)]]))
    options = np.concatenate(blocks)
    firsts, nothing = options[:, len(part.rows) :].argmax(axis=1), np.zeros((1, options.shape[1]), np.int64)
    steps = [np.concatenate([nothing, options[firsts == first]]) for first in sorted({0, *firsts.tolist()})]
    targets = tuple(0 if equation in lines else target for equation, target in enumerate(part.targets))
    counts, least = list(kinds.values()), [int(len(values) == len(part.slots))] * len(values)
    fillings = math.prod(map(math.factorial, counts))
    return _steps(part._replace(targets=targets), steps, least + counts, [1] * len(values) + counts), fillings


def _line(part: Part, line: int, lines: Sequence[int]) -> tuple[int, tuple[tuple[Slot, int, Coefficients], ...]]:
    """Its target; and for each of its slots, the coefficient in it and those in the equations that are not lines."""
    crossing = [(0,) * len(row) if equation in lines else row for equation, row in enumerate(part.rows)]
    members = ((part.slots[at], part.rows[line][at], tuple(row[at] for row in crossing)) for at in part.support(line))
    return part.targets[line], tuple(sorted(members))


def _arrangements(slots: Sequence[Slot], sizes: Coefficients, target: int) -> Numbers | None:
    """The rows of different values that obey one equation."""
    if math.prod(len(slot.values) for slot in slots[:-1]) > _MOST_TRIED:
        return None
    found = np.zeros((1, 0), np.int64)
    for slot in slots[:-1]:
        rows, places = np.nonzero((found[:, :, None] != slot.values).all(axis=1))
        found = np.column_stack([found[rows], np.take(slot.values, places)])
    last, remainder = np.divmod(target - found @ np.array(sizes[:-1], np.int64), sizes[-1])
    fits = (remainder == 0) & np.isin(last, slots[-1].values) & (found != last[:, None]).all(axis=1)
    return np.column_stack([found[fits], last[fits]])


def _by_slots(part: Part, order: Sequence[int]) -> Options:
    """The other totals say how many copies of each value are used."""
    place = {value: len(part.rows) + index for index, (value, _) in enumerate(part.stock)}
    steps = []
    for slot in order:
        values, cells = part.slots[slot]
        options = np.zeros((len(values), len(part.rows) + len(place)), np.int64)
        options[:, : len(part.rows)] = np.outer(values, part.column(slot))
        for sign, offset in cells:
            options[range(len(values)), [place[sign * value + offset] for value in values]] += 1
        steps.append(options)
    return _steps(part, steps, [0] * len(place), [copies for _, copies in part.stock])


def _by_values(part: Part) -> tuple[Options, int]:
    """The other totals say how many slots of each kind are filled."""
    kinds = _kinds(part)
    uses: dict[int, list[list[int]]] = {}
    for index, (slot, column) in enumerate(kinds):
        filled = [int(other == index) for other in range(len(kinds))]
        for value in slot.values:
            uses.setdefault(abs(value) if slot.cells == PAIR else value, []).append(
                [*(value * k for k in column), *filled]
            )
    unused = [[0] * (len(part.rows) + len(kinds))] * (len(uses) > len(part.slots))
    steps = [np.array(uses[value] + unused, np.int64) for value in sorted(uses, key=abs, reverse=True)]
    sizes = list(kinds.values())
    return _steps(part, steps, sizes, sizes), math.prod(map(math.factorial, sizes))


def _kinds(part: Part) -> Counter[tuple[Slot, Coefficients]]:
    """A pair is of the same kind whichever of its cells stands for it."""
    return Counter(
        max((slot, column), (slot.moved(-1), tuple(-size for size in column))) if slot.cells == PAIR else (slot, column)
        for slot, column in part.kinds
    )


def _steps(part: Part, steps: Sequence[Numbers], least: list[int], most: list[int]) -> Options:
    starts = np.cumsum([0, *map(len, steps[:-1])])
    ends = (np.array([*part.targets, *others], np.int64) for others in (least, most))
    return Options(np.concatenate(steps), starts, *ends)
