"""A Plan as a Search, with the kernels that carry it out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from magicenum import _native
from magicenum.compiler.builtin import find_builtin
from magicenum.compiler.holding import Style, fastest_style
from magicenum.compiler.plan import Plan
from magicenum.control import Control, Stop
from magicenum.engines.base import Cut, Listing, Name
from magicenum.engines.loops.cut import Depths, describe
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.engines.loops.plans import goal_of
from magicenum.engines.shards import dealt
from magicenum.model.errors import EnvironmentFailure, warn

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver

COMPILE_SECONDS = 2.0


@dataclass(eq=False, repr=False)  # Every start would wait for them to be generated.
class LoopSearch(Listing):
    plan: Plan
    depths: Depths
    compiled: bool
    built_in: bool

    @property
    def setup_seconds(self) -> float:
        return COMPILE_SECONDS if self.compiled and not self.built_in else 0.0

    @property
    def is_brief(self) -> bool:
        return self.built_in and self.seconds < 1e-3

    @property
    def block_length(self) -> int:
        return 1 + self.depths.finest if self.request.verb == "sort" else 0

    @cached_property
    def cut(self) -> Cut:
        return describe(self.plan, goal_of(self.request), self.depths)

    def style_for(self, instruction_set: str) -> Style:
        """The fastest, with only the half of the code that does most of the request's work."""
        counts = self.request.verb in ("count", "sample") and not self.looks_at_squares
        return fastest_style(self.plan.pool, instruction_set)._replace(counts=counts, streams=not counts)

    def parts(self, name: Name) -> Sequence[Name]:
        return dealt(self._table.parts(name), self.request.shard, self.depths.rings)

    def is_piece(self, name: Name) -> bool:
        return len(name) > self.depths.usual

    def can_split(self, name: Name) -> bool:
        return len(name) <= len(self.plan.levels)

    def is_mirrored(self, name: Name) -> bool:
        return name[0] == 0

    def load(self, control: Control) -> None:
        if self.setup_seconds:
            control.during("compiling", lambda: self._fastest)

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        return self._fastest.run(name, stop, deliver).found

    @cached_property
    def _fastest(self) -> LoopKernel:
        if not self.compiled:
            return self._table
        style, plan = self._table.style, self.plan
        if self.built_in and (built_in := find_builtin(self.request.problem, goal_of(self.request))):
            return LoopKernel(plan, built_in.kernel, style)
        from magicenum.compiler.build import c_compiler, load_kernel

        plan = plan if self.depths.finest <= plan.scalar_depth else plan._replace(cut=self.depths.finest)
        try:
            return LoopKernel(plan, load_kernel(plan, style), style)
        except EnvironmentFailure as error:
            if self.request.engine != "auto":
                raise
            if c_compiler():  # To have none is the user's choice, but one that fails may show a fault of ours.
                warn(f"{error} The search goes on with the table kernel, which is slower.")
            return self._table

    @cached_property
    def _table(self) -> LoopKernel:
        return LoopKernel(self.plan, None, self.style_for(_native.instruction_set()))
