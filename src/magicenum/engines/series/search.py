"""The series search of the normal squares that have no rule but their lines' sums."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from magicenum.algebra.formula import Formula
from magicenum.algebra.group import Group
from magicenum.compiler.builtin import find_builtin
from magicenum.control import Control, Stop
from magicenum.engines.base import Cut, Listing, Name, Request
from magicenum.engines.series import cross, frames
from magicenum.engines.series.listing import LineSums, normal_values
from magicenum.model.digest import digest
from magicenum.model.errors import Impossible
from magicenum.model.families import family_with
from magicenum.model.features import first_unhonoured
from magicenum.model.lines import columns, diagonals, rows
from magicenum.model.problem import Problem, highest_power, line_kinds

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver
    from magicenum.engines.series.lines import LineKernel


@dataclass
class SeriesSearch(Listing):
    """Finds one square for each choice of rows, columns and diagonals as sets, up to transposition.

    A name is a place in the kernel's list of pieces, and then the numbers by which the kernel cuts that piece finer.
    """

    @cached_property
    def cut(self) -> Cut:
        """A piece names series by their ranks, so the ranking is part of its meaning."""
        meaning = [list(self.kernel.series), list(self.kernel.pieces), self.group.order]
        return {"algorithm": "series", "digest": digest(meaning)}

    @cached_property
    def kernel(self) -> cross.CrossKernel | LineKernel:
        return kernel_for(line_sums_of(self.request.problem))

    def parts(self, name: Name) -> Sequence[Name]:
        if name:
            return [(*name, number) for number in self.kernel.parts(self.kernel.pieces[name[0]].prefix, name[1:])]
        # To and fro, since the pieces tend to get smaller along the list.
        (index, shards), places = self.request.shard, range(len(self.kernel.pieces))
        return [
            (place,) for place in sorted([*places[index :: 2 * shards], *places[2 * shards - 1 - index :: 2 * shards]])
        ]

    def is_piece(self, name: Name) -> bool:
        return bool(name)

    def can_split(self, name: Name) -> bool:
        return self.kernel.can_split(self.kernel.pieces[name[0]].prefix, name[1:])

    def is_mirrored(self, name: Name) -> bool:
        return self.kernel.pieces[name[0]].mirrored

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        prefix = self.kernel.pieces[name[0]].prefix
        if deliver is None:
            return self.kernel.search(prefix, name[1:], stop, None)
        import numpy as np

        cells = self.request.problem.size
        return self.kernel.search(
            prefix, name[1:], stop, lambda squares: deliver(np.frombuffer(squares, np.int8).reshape(-1, cells))
        )


def has_only_lines(problem: Problem) -> bool:
    """Whether every square of the problem's `line_sums_of` is a solution."""
    return not first_unhonoured(problem, ["power", "values"])


def line_sums_of(problem: Problem, values: tuple[int, ...] = ()) -> LineSums:
    assert problem.order
    values = values or normal_values(problem.order)
    return LineSums(problem.order, values, highest_power(problem), diagonals in line_kinds(problem))


def normal_problem(order: int, with_diagonals: bool) -> Problem:
    """That of the values from 1, in which just the rows, the columns and perhaps the diagonals have one sum."""
    return Problem(order, family_with(frozenset([rows, columns, diagonals] if with_diagonals else [rows, columns])))


@lru_cache(maxsize=4)
def kernel_for(lines: LineSums, target: str | None = None) -> cross.CrossKernel | LineKernel:
    is_framed = lines.order in frames.ORDERS and lines.power == 1
    if is_framed and lines.order == cross.ORDER:
        return cross.CrossKernel(lines, target)
    from magicenum.engines.series.lines import FramedLineKernel, LineKernel

    return (FramedLineKernel if is_framed else LineKernel)(lines, target)


def prepare_normal(request: Request, control: Control) -> SeriesSearch | Impossible:
    lines, shards = line_sums_of(request.problem), request.shard[1]

    def prepare() -> SeriesSearch | Impossible:
        if isinstance(algebra := group_and_sum(lines), Impossible):
            return algebra
        (group, magic_sum), (seconds, orbits) = algebra, kernel_for(lines).forecast(request.instruction_set)
        return SeriesSearch(request, group, seconds / shards, magic_sum, int(orbits) * group.order // shards)

    return prepare() if find_builtin(request.problem) else control.during("planning", prepare)


def group_and_sum(lines: LineSums) -> tuple[Group, Formula | None] | Impossible:
    """Those of the normal squares. The group is the same for any values."""
    problem = normal_problem(lines.order, lines.diagonals)
    if built_in := find_builtin(problem):
        return plan if isinstance(plan := built_in.plan, Impossible) else (plan.group, plan.magic_sum)
    from magicenum.algebra.symmetry import Symmetry
    from magicenum.algebra.system import linear_system

    system = linear_system(problem)
    return system if isinstance(system, Impossible) else (Symmetry(system).group(()), system.magic_sum)
