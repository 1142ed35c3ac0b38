"""The search for squares whose only rules are that sums or cells differ.

They gain little from propagation, so it fills the cells in a fixed order, with a mask of candidates for each.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING, NamedTuple

from magicenum._native.fixed_order import Backtracker
from magicenum.algebra.group import Group
from magicenum.algebra.pool import pool_of
from magicenum.control import Stop
from magicenum.engines.base import Counts, Cut, Listing, Name, Request
from magicenum.engines.fixed.steps import (
    MAX_CELLS,
    MAX_SUMS,
    MAX_VALUE,
    CellSet,
    DifferingLines,
    Opening,
    StepTable,
    Window,
    tabulate,
)
from magicenum.engines.propagate.grid import different_sums
from magicenum.engines.propagate.rules import no_symmetry, orderings
from magicenum.engines.shards import RingSizes, dealt, ring_sizes
from magicenum.model.cells import cell_name
from magicenum.model.digest import digest
from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem, allowed_values, other_rules, uses_every_value
from magicenum.model.rules.different_cells import DifferentCells

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver

_SECONDS_PER_NODE = 1.2e-8
_NODES_AT_ONCE, _NODES_PER_PIECE, _ROWS_AT_ONCE = 200_000, 4_000_000, 4_000
_NODES_WORTH_SYMMETRY = 10**6
_NODES_WORTH_ORDERING = 10**5
_PIECES_PER_SHARD = 200
_PATHS, _MERGED_PATHS, _MOST_PATHS, _NODES_PER_PATH = 200, 2_000, 20_000, 2_000
_NODES_WORTH_MERGING, _MOST_EXTENDED = 10**7, 16
"""For each opening that is extended, and how many may be."""
_NO_OPENING = Opening((), 1)


@dataclass
class FixedOrderSearch(Listing):
    """A name is a number for a window of sums and an opening, and then for each further cell the place of its value."""

    table: StepTable
    windows: dict[int, Window]
    mirrored: frozenset[int]
    openings: Sequence[Opening]
    rings: RingSizes
    depth: int

    @property
    def cut(self) -> Cut:
        stated = self.openings if self._opened else self.openings[0].weight
        meaning = [orderings(self.group), sorted(self.windows.items()), sorted(self.mirrored), stated]
        cells = [*map(cell_name, self.table.order)]
        cut = {"algorithm": "propagate", "order": cells, "seats": list(self.rings), "digest": digest(meaning)}
        return cut | {"openings": len(self.openings)} if self._opened else cut

    def parts(self, name: Name) -> Sequence[Name]:
        roots = range(len(self.windows) * len(self.openings))
        numbers = map(self._values[len(name) - 1].index, self._walk(name).choices()) if name else roots
        return dealt([(*name, number) for number in sorted(numbers)], self.request.shard, self.rings)

    def is_piece(self, name: Name) -> bool:
        return len(name) > self.depth

    def can_split(self, name: Name) -> bool:
        return len(name) <= len(self._values)

    def is_mirrored(self, name: Name) -> bool:
        return name[0] // len(self.openings) in self.mirrored

    def counter(self) -> Callable[[Name, Stop], Counts]:
        count = super().counter()
        return lambda name, stop: {key: times * self._opening(name).weight for key, times in count(name, stop).items()}

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        walk, found = self._walk(name), 0
        while not (walk.finished or stop.poll()):
            if deliver is None:
                found += walk.run(_NODES_AT_ONCE, _NODES_AT_ONCE)
                continue
            import numpy as np

            rows = np.empty((_ROWS_AT_ONCE, len(self.table.order)), np.int8)
            if new := walk.run(_NODES_AT_ONCE, _ROWS_AT_ONCE, rows):
                deliver(rows[:new])
            found += new
        return found

    def _walk(self, name: Name) -> Backtracker:
        prefix = [values[place] for values, place in zip(self._values, name[1:], strict=False)]
        return self.table.walk(self.windows[name[0] // len(self.openings)], [*self._opening(name).values, *prefix])

    def _opening(self, name: Name) -> Opening:
        return self.openings[name[0] % len(self.openings)]

    @property
    def _opened(self) -> int:
        return len(self.openings[0].values)

    @cached_property
    def _values(self) -> list[list[int]]:
        """For each further cell. They are shuffled, as a stream that began with all the least would find nothing."""
        values, bases = self.table.lines.pool.values, {link.base for link in self.group.chain}
        return [
            list(values) if cell in bases else sorted(values, key=lambda value: digest([cell, value]))
            for cell in self.table.order[self._opened :]
        ]


def suits(problem: Problem) -> bool:
    """Whether the kernel's masks hold the cells, the values and the sums."""
    pool, rule = pool_of(problem), different_sums(problem)
    if problem.size > MAX_CELLS or pool.highest > MAX_VALUE or not (pool.distinct or problem.repeats):
        return False
    # Values that are not 1 apart cannot give consecutive sums, as the other search sees at once.
    return rule is None or (pool.stride == 1 if rule.consecutive else _windows(problem)[0].width <= MAX_SUMS)


class _Plan(NamedTuple):
    sizes: list[float]
    """Its table's forecast."""
    table: StepTable
    openings: Sequence[Opening]

    @property
    def nodes(self) -> float:
        return sum(self.sizes[:-1])


def planned(request: Request, lines: DifferingLines) -> FixedOrderSearch | Impossible:
    problem, shards = request.problem, request.shard[1]
    windows, key = dict(enumerate(_windows(problem))), request.linear_key
    by = key.terms[0][0] if key and len(key.terms) == 1 else None
    is_count = request.verb == "count" and not (request.unique or request.where)
    plan = _plain_plan(lines, [*windows.values()], is_count and not request.by)
    may_merge = is_count and (not request.by or by is not None) and not lines.different_sums
    is_wanted = request.cut is None or "openings" in request.cut  # Earlier releases merged none.
    if may_merge and is_wanted and not lines.pool.distinct and plan.nodes > _NODES_WORTH_MERGING:
        plan = min([plan, *_merged_plans(lines, by)], key=lambda each: each.nodes)
    sizes, table, openings = plan
    group, mirrored = no_symmetry(problem), frozenset[int]()
    if request.unique or (lines.pool.distinct and sum(sizes) > _NODES_WORTH_SYMMETRY):
        from magicenum.algebra.symmetry import Symmetry, has_complement
        from magicenum.algebra.system import linear_system

        if isinstance(system := linear_system(problem), Impossible):
            return system
        symmetry = Symmetry(system)
        group = Group(symmetry.chain(table.order) if lines.pool.distinct else (), symmetry.isometries)
        table = tabulate(lines, table.order, group.floors)
        if lines.consecutive and has_complement(system):  # It turns the list of windows round.
            mirrored = frozenset(range(len(windows) // 2))
            windows = {number: windows[number] for number in range((len(windows) + 1) // 2)}
        sizes = table.forecast(windows.values(), openings, _PATHS)

    pieces = [len(windows) * len(openings), *sizes[len(openings[0].values) : -1]]
    rings, nodes = ring_sizes(map(int, pieces), shards, _PIECES_PER_SHARD), sum(pieces[1:])
    fine = (depth for depth, size in enumerate(pieces) if size * _NODES_PER_PIECE >= nodes)
    depth = max(next(fine, pieces.index(max(pieces)) - 1), len(rings) - 1)
    # Few paths end in a square, so their number needs more paths than the cut does.
    paths = math.ceil(min(_PATHS + nodes / _NODES_PER_PATH, _MOST_PATHS) / pieces[0])
    *levels, found = table.forecast(windows.values(), openings, paths)
    seconds, squares = sum(levels) * _SECONDS_PER_NODE / shards, int(found) * group.order * (1 + bool(mirrored))
    return FixedOrderSearch(
        request, group, seconds, None, squares // shards, table, windows, mirrored, openings, rings, depth
    )


def _plain_plan(lines: DifferingLines, windows: Sequence[Window], may_rename: bool) -> _Plan:
    """The best order of the cells, with one empty opening."""
    openings, plans = [_NO_OPENING], []
    if may_rename and _are_values_alike(lines):
        first = sorted(lines.different_cells[0])
        given = {cell: frozenset(lines.pool.values[place : place + 1]) for place, cell in enumerate(first)}
        lines, openings = lines._replace(allowed=given), [Opening((), math.perm(len(lines.pool.values), len(first)))]
    for order in _orders(lines):
        table = tabulate(lines, order)
        plans.append(_Plan(table.forecast(windows, [_NO_OPENING], _PATHS), table, openings))
        if sum(plans[-1].sizes) < _NODES_WORTH_ORDERING:
            break
    return min(plans, key=lambda plan: sum(plan.sizes))


def _merged_plans(lines: DifferingLines, by: int | None) -> Iterator[_Plan]:
    """Each has the openings of the one before, a line longer. A cell that is counted by has each of its values."""
    from magicenum.engines.fixed.openings import MOST_CELLS, extended

    for order in islice(_orders(lines, by), 2):
        table, openings = tabulate(lines, order), [_NO_OPENING]
        ends = sorted({max(map(order.index, line)) + 1 for line in lines.different_cells})
        if leading := _leading_cells(lines, by):
            choices = (sorted(lines.allowed.get(cell, lines.pool.values)) for cell in leading)
            openings = [Opening(values, 1) for values in product(*choices)]
        elif _are_values_alike(lines):
            openings = [Opening(tuple(lines.pool.values[: ends[0]]), math.perm(len(lines.pool.values), ends[0]))]
        for end in (end for end in ends[:-1] if end > len(openings[0].values)):
            length = min(end, len(openings[0].values) + MOST_CELLS)
            classes = [extended(lines, order, opening, length) for opening in openings]
            if None in classes or not (openings := [each for some in classes for each in some or ()]):
                break
            paths = math.ceil(_MERGED_PATHS / len(openings))
            yield (plan := _Plan(table.forecast([Window(0, 0)], openings, paths), table, openings))
            if len(openings) > min(plan.nodes / _NODES_WORTH_MERGING, _MOST_EXTENDED):
                break


def _windows(problem: Problem) -> list[Window]:
    """Each run of consecutive sums that there might be; or else one window that holds every sum."""
    if (rule := different_sums(problem)) is None:
        return [Window(0, 0)]
    pool, length = pool_of(problem), len(rule.lines[0].cells)
    window = rule.window(problem.values or (), uses_every_value(problem))
    least, most = ((end - pool.offset * length) // pool.stride for end in window)
    width = len(rule.lines) if rule.consecutive else most - least + 1
    return [Window(start, width) for start in range(least, most - width + 2)]


def lines_of(problem: Problem) -> DifferingLines:
    pool, rule = pool_of(problem), different_sums(problem)
    sums = [frozenset(line.cells) for line in rule.lines] if rule else []
    apart = [
        frozenset(line.cells)
        for each in other_rules(problem)
        if isinstance(each, DifferentCells)
        for line in each.lines
    ]
    partitions: list[list[CellSet]] = []
    for line in sums if uses_every_value(problem) else ():
        if not partitions or any(line & other for other in partitions[-1]):
            partitions.append([])
        partitions[-1].append(line)
    partitions = [lines for lines in partitions if sum(map(len, lines)) == problem.size]
    allowed = {cell: pool.from_user(values) for cell, values in allowed_values(problem).items()}
    return DifferingLines(problem.size, pool, allowed, sums, apart, partitions, bool(rule and rule.consecutive))


def _are_values_alike(lines: DifferingLines) -> bool:
    """Whether any permutation of the values turns solutions into solutions."""
    return not (lines.different_sums or lines.allowed or lines.pool.distinct)


def _leading_cells(lines: DifferingLines, by: int | None) -> list[int]:
    given = [cell for cell, values in lines.allowed.items() if len(values) <= 1]
    return given if by is None or by in given else [*given, by]


def _orders(lines: DifferingLines, by: int | None = None) -> Iterator[tuple[int, ...]]:
    """The clued cells, a few whole lines, and then always the cell whose lines are nearest to being full."""
    every = [*lines.different_sums, *lines.different_cells]
    given = _leading_cells(lines, by)
    for first in (every[:1], every[-2:], every[-1:]):
        order = list(dict.fromkeys([*given, *(cell for line in first for cell in sorted(line))]))
        while blanks := set(range(lines.size)).difference(order):
            pulls = [(line, 1 << 2 * (MAX_CELLS - len(line & blanks))) for line in every]
            order.append(max(sorted(blanks), key=lambda cell: sum(pull for line, pull in pulls if cell in line)))
        yield tuple(order)
