"""Rules about lines that must differ, and an order of the cells, as the table that the fixed-order kernel reads."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, product
from operator import add
from typing import NamedTuple

from magicenum._native.fixed_order import Backtracker
from magicenum.algebra.pool import Pool

MAX_CELLS = MAX_VALUE = 64
MAX_SUMS = 127
_MAX_LINES = 4
_EMPTY_SUM, _EMPTY_MASK, _FIRST_TOTAL = range(3)

CellSet = frozenset[int]


class Window(NamedTuple):
    """The sums that lines may have, in the pool's own values."""

    least: int
    width: int


class Opening(NamedTuple):
    """The values of the first few cells."""

    values: tuple[int, ...]
    weight: int
    """How many squares of a count each of its completions stands for."""


class DifferingLines(NamedTuple):
    size: int
    pool: Pool
    allowed: Mapping[int, frozenset[int]]
    different_sums: Sequence[CellSet]
    different_cells: Sequence[CellSet]
    partitions: Sequence[Sequence[CellSet]]
    """Groups of `different_sums` that cover the grid, if its total is known."""
    consecutive: bool

    def groups(self, window: Window) -> list[tuple[Sequence[CellSet], int]]:
        """Lines whose sums have a known total. Once all but one are full, that one's sum is known too."""
        total = sum(self.pool.values)
        groups = [(lines, total) for lines in self.partitions]
        rest = [line for line in self.different_sums if not any(line in lines for lines in self.partitions)]
        if self.consecutive and rest:
            groups.append((rest, sum(range(window.least, window.least + window.width)) - total * len(groups)))
        return groups


class StepTable(NamedTuple):
    lines: DifferingLines
    order: tuple[int, ...]
    steps: "array[int]"

    def walk(self, window: Window, prefix: Sequence[int] = ()) -> Backtracker:
        pool, groups = self.lines.pool, self.lines.groups(window)
        registers = [-window.least, 0, *(total - window.least * len(lines) for lines, total in groups)]
        return Backtracker(self.steps, registers, _mask(pool.values), pool.distinct, window.width, prefix)

    def forecast(self, windows: Iterable[Window], openings: Sequence[Opening], paths: int) -> list[float]:
        """Estimates of the nodes at each depth, and last of the squares that the search stands for."""
        sizes = [0.0] * (self.lines.size + 1)
        for window, (prefix, weight) in product(windows, openings):
            *levels, found = self.walk(window, prefix).probe(paths)
            sizes = [*map(add, sizes, [*levels, found * weight])]
        return sizes


def tabulate(lines: DifferingLines, order: tuple[int, ...], floors: Mapping[int, int] = {}) -> StepTable:
    """`floors` has, for some cells, an earlier one that they must exceed."""
    groups = [list(group) for group, _ in lines.groups(Window(0, 0))]
    fresh = count(_FIRST_TOTAL + len(groups))
    totals = [*range(_FIRST_TOTAL, _FIRST_TOTAL + len(groups))]
    sums, masks = dict.fromkeys(lines.different_sums, _EMPTY_SUM), [_EMPTY_MASK] * len(lines.different_cells)
    dues: dict[CellSet, int] = {}
    steps, filled = array("q"), set[int]()

    def sum_use(line: CellSet) -> Iterator[int]:
        before, sums[line] = sums[line], next(fresh)
        yield from (before, sums[line], len(line - filled), dues.get(line, -1))
        group = next((number for number, members in enumerate(groups) if line in members), None)
        if group is None or line - filled or line in dues:
            yield from (-1, -1, False)
            return
        groups[group].remove(line)
        before, totals[group] = totals[group], next(fresh)
        settles = len(groups[group]) == 1 and bool(groups[group][0] - filled)
        dues.update({groups[group][0]: totals[group]} if settles else {})
        yield from (before, totals[group], settles)

    for cell in order:
        filled.add(cell)
        through = sorted((line for line in sums if cell in line), key=lambda line: len(line - filled))
        sum_uses, apart_uses = [number for line in through for number in sum_use(line)], []
        for index, line in enumerate(lines.different_cells):
            if cell in line:
                apart_uses += [masks[index], next(fresh)]
                masks[index] = apart_uses[-1]
        allowed = _mask(lines.allowed.get(cell, lines.pool.values))
        steps.extend([cell, allowed - (allowed >> 63 << 64), len(through), len(apart_uses) // 2, floors.get(cell, -1)])
        for numbers, room in ((sum_uses, 7 * _MAX_LINES), (apart_uses, 2 * _MAX_LINES)):
            assert len(numbers) <= room
            steps.extend([*numbers, *[0] * (room - len(numbers))])
    return StepTable(lines, order, steps)


def _mask(values: Sequence[int] | frozenset[int]) -> int:
    return sum(1 << value - 1 for value in values)
