"""The exhaustive search behind `complete`, cut into pieces by the values of its first few cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import mul
from random import Random
from typing import TYPE_CHECKING

from magicenum._native.completion import Tree
from magicenum.algebra.group import Group
from magicenum.algebra.obstacles import find_obstacle
from magicenum.algebra.pool import pool_of
from magicenum.control import Control, Stop
from magicenum.engines.base import Counts, Cut, Listing, Name, Request
from magicenum.engines.players import TURN_SECONDS
from magicenum.engines.propagate.grid import OpenGrid, branching_order, reduce, whole_grid
from magicenum.engines.propagate.rules import Allowed, Rule, no_symmetry, orderings, problem_rules
from magicenum.engines.propagate.solver import TURN
from magicenum.engines.shards import RingSizes, are_ring_sizes, dealt, ring_sizes
from magicenum.model.cells import cell_name
from magicenum.model.digest import digest
from magicenum.model.errors import Impossible, TooLargeError
from magicenum.model.problem import Problem, allowed_values

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver

TRIAL_TURNS = 40
"""About half the time that planning takes to start."""
_TRIAL_PATHS = 30
_FEWEST_PATHS, _MOST_PATHS = 10, 2000
_SEARCH_PER_FORECAST = 50
_PIECE_SECONDS = 0.05
_MOST_PIECES, _PIECES_PER_SHARD = 1000, 100
_ROWS_AT_ONCE = 2000


@dataclass
class PropagateSearch(Listing):
    """A name is 0, and then for each of the first few `cells` the place of its value among the different values.

    So a piece is the problem with more clues, and means the same however the solver goes about it.
    """

    cells: tuple[int, ...]
    rings: RingSizes
    depth: int
    is_counted: bool = False
    """It is one piece, and `squares` is no forecast."""

    @property
    def is_brief(self) -> bool:
        return self.is_counted and self.request.verb == "count"

    @property
    def cut(self) -> Cut:
        cut = {"algorithm": "propagate", "cells": [*map(cell_name, self.cells)], "seats": list(self.rings)}
        return cut | {"digest": digest(orderings(self.group))} if self.group.chain else cut

    def parts(self, name: Name) -> Sequence[Name]:
        if not name:
            return dealt([(0,)], self.request.shard, self.rings)
        if Tree(self._grid(name)).finished:
            return []
        allowed = self._allowed.get(self.cells[len(name) - 1])
        parts = [(*name, place) for place, value in enumerate(self._values) if allowed is None or value in allowed]
        return dealt(parts, self.request.shard, self.rings)

    def is_piece(self, name: Name) -> bool:
        return len(name) > self.depth

    def can_split(self, name: Name) -> bool:
        return len(name) <= len(self.cells)

    def counter(self) -> Callable[[Name, Stop], Counts]:
        count = super().counter()
        return lambda name, stop: {None: self.squares} if self.is_counted and name == (0,) else count(name, stop)

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        tree, found = Tree(grid := self._grid(name)), 0
        while grid and not (tree.finished or stop.poll()):
            found += self._deliver_some(tree, grid, deliver) if deliver else tree.run(TURN, TURN)
        return found

    def _deliver_some(self, tree: Tree, grid: OpenGrid, deliver: Deliver) -> int:
        import numpy as np

        rows = np.empty((_ROWS_AT_ONCE, len(grid.blanks)), np.int32)
        if count := tree.run(TURN, _ROWS_AT_ONCE, rows):
            pool, squares = pool_of(self.request.problem), np.empty((count, self.request.problem.size), np.int64)
            squares[:, list(grid.givens)] = list(grid.givens.values())
            squares[:, grid.blanks] = np.take(grid.values, rows[:count])
            deliver((squares - pool.offset) // pool.stride)
        return count

    def _grid(self, name: Name) -> OpenGrid | None:
        given = {cell: frozenset([self._values[place]]) for cell, place in zip(self.cells, name[1:], strict=False)}
        return reduce(self.request.problem, {**self._allowed, **given}, self._rules)

    @cached_property
    def _values(self) -> list[int]:
        return sorted(set(self.request.problem.values or ()))

    @cached_property
    def _allowed(self) -> Allowed:
        return allowed_values(self.request.problem)

    @cached_property
    def _rules(self) -> list[Rule]:
        return [*problem_rules(self.request.problem, self._allowed), *orderings(self.group)]


def prepare(request: Request, control: Control) -> Listing | Impossible | None:
    return find_obstacle(request.problem) or control.during("planning", _planned, request)


def _planned(request: Request) -> Listing | Impossible | None:
    problem, (_, shards) = request.problem, request.shard
    grid, seconds, squares = _forecast(problem)
    cells, is_long = branching_order(grid) if grid else (), seconds > TRIAL_TURNS * TURN_SECONDS
    may_break = "digest" in request.cut if request.cut else is_long  # Only a cut that breaks symmetry has a digest.
    group, magic_sum = no_symmetry(problem), None
    if request.unique or is_long or may_break:
        from magicenum.algebra.symmetry import Symmetry
        from magicenum.algebra.system import linear_system

        # The algebra also sees what a search cannot: that the equations need fractions, say.
        if isinstance(system := linear_system(problem), Impossible):
            return system
        magic_sum = system.magic_sum
        if may_break and system.pool.distinct:
            group = Symmetry(system).group(cells)
        elif request.unique:
            group = Group((), Symmetry(system).isometries)
    seconds /= group.order

    sizes = [1, *accumulate((len(grid.allowed.get(cell, grid.values)) for cell in cells if grid), mul)]
    rings = ring_sizes(sizes, shards, _PIECES_PER_SHARD)
    if stored := request.cut:
        by_name, listed = {cell_name(cell): cell for cell in cells}, stored.get("cells")
        is_same_cells = isinstance(listed, list) and sorted(map(str, listed)) == sorted(by_name)
        if not (is_same_cells and are_ring_sizes(stored.get("seats"), len(sizes))):
            return None
        cells, rings = tuple(by_name[name] for name in stored["cells"]), tuple(stored["seats"])
    wanted = min(seconds / _PIECE_SECONDS, _MOST_PIECES)
    depth = max(next((depth for depth, size in enumerate(sizes) if size >= wanted), len(cells)), len(rings) - 1)
    return PropagateSearch(request, group, seconds / shards, magic_sum, squares // shards, cells, rings, depth)


def trial(request: Request, control: Control) -> Listing | Impossible | None:
    """The whole search, if it ends before another engine could have planned."""
    if not (request.unique or request.by or request.where) and request.verb in ("count", "stream"):
        with suppress(TooLargeError):
            return find_obstacle(request.problem) or control.during("planning", _counted, request)
    return None


def _counted(request: Request) -> Listing | None:
    tree = Tree(grid := whole_grid(request.problem))
    found = tree.run(TURN, TURN)
    if not tree.finished:
        # A few random paths spare a long job most of the trial. Their mean is more often too low than too high.
        paths = Tree(grid)
        works = accumulate(paths.probe(seed)[0] / _TRIAL_PATHS for seed in range(_TRIAL_PATHS))
        if all(work <= TRIAL_TURNS * TURN / 2 for work in works):
            found += tree.run(TRIAL_TURNS * TURN, TRIAL_TURNS * TURN)
    if not tree.finished:
        return None
    cells, seconds = branching_order(grid) if grid else (), tree.work / TURN * TURN_SECONDS
    return PropagateSearch(request, no_symmetry(request.problem), seconds, None, found, cells, (1,), 0, True)


def _forecast(problem: Problem) -> tuple[OpenGrid | None, float, int]:
    """The grid; and the CPU seconds and the completions of the whole search, from random paths."""
    if (tree := Tree(grid := whole_grid(problem))).finished:
        return grid, 0.0, 0
    generator, paths, work, squares, spent = Random(0), 0, 0.0, 0.0, 0
    while paths < _MOST_PATHS and spent < TRIAL_TURNS * TURN // 2:
        if paths >= _FEWEST_PATHS and spent * _SEARCH_PER_FORECAST >= work / paths:
            break
        seen = tree.probe(generator.getrandbits(64))
        paths, work, squares, spent = paths + 1, work + seen[0], squares + seen[1], spent + seen[2]
    return grid, min(work / paths / TURN * TURN_SECONDS, 1e200), int(min(squares / paths, 1e200))
