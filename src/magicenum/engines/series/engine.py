"""The engine that places whole lines at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from magicenum.algebra.formula import Formula
from magicenum.algebra.group import Group
from magicenum.compiler.builtin import find_builtin
from magicenum.control import Control, Stop
from magicenum.engines.base import LISTING, Cut, Engine, Listing, Name, Request
from magicenum.engines.series import cross
from magicenum.engines.series.listing import ranked_series
from magicenum.model.digest import digest
from magicenum.model.errors import Impossible, InputError
from magicenum.model.problem import Problem, highest_power

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver
    from magicenum.engines.series.lines import LineKernel

MAX_ORDER = 8
"""A series is a mask of 64 bits."""
_MOST_SHARDS = 16
"""With more, the 1,300 pieces of order 5 make shards that can be a fifth off the mean."""


@dataclass
class SeriesSearch(Listing):
    """Finds one square for each choice of rows, columns and diagonals as sets, up to transposition.

    A name is a place in the kernel's list of pieces, and then the numbers by which the kernel cuts that piece finer.
    """

    @cached_property
    def cut(self) -> Cut:
        """A piece names series by their ranks, so the ranking is part of its meaning."""
        meaning = [list(self.kernel.series), self.kernel.pieces, self.group.order]
        return {"algorithm": "series", "digest": digest(meaning)}

    @cached_property
    def kernel(self) -> cross.CrossKernel | LineKernel:
        return kernel_for(self.request.problem)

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


@lru_cache(maxsize=2)
def kernel_for(problem: Problem, variant: str | None = None) -> cross.CrossKernel | LineKernel:
    assert problem.order
    power, diagonals = highest_power(problem), problem.families != ("semimagic",)
    if (problem.order, power) == (cross.ORDER, 1):
        return cross.CrossKernel(diagonals, variant)
    from magicenum.engines.series.lines import LineKernel

    return LineKernel(ranked_series(problem.order, power), problem.order, power, diagonals, variant)


def prepare(request: Request, control: Control) -> SeriesSearch | Impossible:
    problem, shards = request.problem, request.shard[1]
    if built_in := find_builtin(problem):
        if isinstance(plan := built_in.plan, Impossible):
            return plan
        seconds, _ = kernel_for(problem).forecast(request.instruction_set)
        return SeriesSearch(request, plan.group, seconds / shards, plan.magic_sum, plan.predicted_squares // shards)

    algebra = control.during("planning", _group_and_sum, problem)
    if isinstance(algebra, Impossible):
        return algebra
    group, magic_sum = algebra
    seconds, orbits = control.during("planning", lambda: kernel_for(problem).forecast(request.instruction_set))
    return SeriesSearch(request, group, seconds / shards, magic_sum, int(orbits) * group.order // shards)


def _group_and_sum(problem: Problem) -> tuple[Group, Formula | None] | Impossible:
    from magicenum.algebra.symmetry import Symmetry
    from magicenum.algebra.system import prepare

    system = prepare(problem)
    return system if isinstance(system, Impossible) else (Symmetry(system).group(()), system.magic_sum)


def _refusal(request: Request) -> InputError | None:
    problem = request.problem
    # Order 8 has 35 million magic series, which is too many to keep a list of at each step.
    if (order := problem.order or 0) > (limit := MAX_ORDER if highest_power(problem) > 1 else MAX_ORDER - 1):
        return InputError(
            f"The series engine searches {problem.families[-1]} squares up to order {limit}, not {order}."
        )
    return None


def _drawback(request: Request) -> str | None:
    if request.shard[1] > _MOST_SHARDS:
        return f"its pieces are too uneven for more than {_MOST_SHARDS} shards"
    if request.verb != "count" and (request.problem.order or 0) > cross.ORDER:
        return "it has to list every series before its first square"
    return None


ENGINE = Engine(
    "series",
    LISTING | {"power"},
    "takes semi-magic, magic and multimagic squares of the values 1..n², without clues or extra equations",
    prepare,
    _refusal,
    _drawback,
)
