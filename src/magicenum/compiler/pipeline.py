"""The compiler from end to end. Each stage is a module with a pure function:

    linear_system   Problem      -> LinearSystem  solve the equations, or say why nothing satisfies them
    Symmetry        LinearSystem -> Group         derive the permutations of cells that preserve the solutions
    Planner         LinearSystem -> loops         choose the order of the loops, by sampling
    layout.lay_out  loops        -> Plan          forced cells, orderings and lookaheads for each loop
    emit.emit       Plan         -> Cython        for build.load_kernel; or the table kernel reads the Plan as it is

For the built-in problems all of this runs when the package is built; see `builtin`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from magicenum.algebra.group import Group
from magicenum.algebra.symmetry import Symmetry, has_complement, listed_group
from magicenum.algebra.system import LinearSystem
from magicenum.compiler.holding import fits_mask, require_sums_fit
from magicenum.compiler.layout import independent_cells, lay_out, plan_cost
from magicenum.compiler.plan import Forecast, Goal, Plan

if TYPE_CHECKING:
    from magicenum.compiler.forecasting import Sampler

SQUARES_PER_BLOCK = 250_000

# (predicted nodes that make an effort worth while, (beam width, choices, samples)). Each takes a few
# per cent of the time of the search that it plans.
_EFFORTS = [(0, (1, 4, 128)), (10**7, (4, 6, 256)), (10**9, (12, 8, 512)), (3 * 10**11, (200, 25, 256))]
_FINALISTS = 6
_HOPELESS_NODES = 10**14
"""A search this long is refused unless it is forced, and the refusal must come quickly."""


class Compiler:
    """Plans for one system. The switches turn parts of the method off, to show what each is worth."""

    def __init__(self, system: LinearSystem, goal: Goal = "any", *, symmetry: bool = True, masks: bool = True) -> None:
        self.system, self.goal = system, goal
        self.masks = masks and fits_mask(system.pool)
        self.symmetry = Symmetry(system)
        self.complement = symmetry and goal == "any" and has_complement(system)
        # With repeated values an orbit's size depends on the square, so no symmetry is broken.
        self.preset_group: Group | None = Group((), self.symmetry.isometries)
        if symmetry and system.pool.distinct and goal != "sorted":
            isometries = self.symmetry.isometries
            self.preset_group = None if goal == "any" else listed_group(isometries, isometries)

    def plan(self, loops: Sequence[int], forecast: Forecast | None = None, samples: int = 2048) -> Plan:
        """The plan for a loop order. Its forecast is sampled, unless it is given."""
        group = self.preset_group or self.symmetry.group(loops)
        plan = lay_out(self.system, loops, group, complement=self.complement, look_ahead=self.masks)
        require_sums_fit(plan.levels, plan.pool)
        plan = plan._replace(forecast=forecast or self.sampler.forecast(plan, samples))
        return plan._replace(cut=plan.forecast.depth_of_pieces() if self.goal == "any" else self._cut_into_blocks(plan))

    def best_plan(self, most_nodes: int | None = None, thorough: bool = False) -> Plan:
        """Search loop orders with more and more effort, for as long as the predicted search repays it.

        `most_nodes` is how much of the search will be run at most, if not all of it.
        """
        from magicenum.compiler.planner import Effort, Planner

        first = self._block_cells() if self.goal != "any" else ()
        symmetry, floors = (None, self.preset_group.floors) if self.preset_group else (self.symmetry, {})
        planner = Planner(self.system, symmetry, self.sampler, self.complement, floors)
        best: Plan | None = None
        for least_nodes, effort in _EFFORTS:
            if best and not thorough:
                nodes = best.forecast.nodes
                if nodes >= _HOPELESS_NODES or min(nodes, most_nodes or nodes) < least_nodes:
                    break
            # Judge the finalists on fresh and larger samples: the beam favours those that were lucky.
            finalists = planner.search(Effort(*effort), first)[:_FINALISTS]
            orders = dict.fromkeys([*([best.loops] if best else []), *finalists])
            samples = 8 * max(effort[0] * 8, effort[-1])
            best = min((self.plan(loops, samples=samples) for loops in orders), key=plan_cost)
            if least_nodes == _EFFORTS[-1][0]:
                best = self._polished(best, len(first), samples)
        assert best
        return best

    def _polished(self, plan: Plan, fixed_loops: int, samples: int) -> Plan:
        """Swap neighbouring loops where that clearly helps: the beam merges orders that only look alike."""
        for depth in range(fixed_loops, len(plan.loops) - 1):
            loops = list(plan.loops)
            loops[depth : depth + 2] = loops[depth + 1], loops[depth]
            swapped = self.plan(independent_cells(self.system, loops), samples=samples)
            if 100 * plan_cost(swapped) < 95 * plan_cost(plan):
                plan = swapped
        return plan

    @cached_property
    def sampler(self) -> "Sampler":
        from magicenum.compiler.forecasting import Sampler  # It needs a kernel, which does not exist during the build.

        return Sampler(self.system, self.masks)

    def _block_cells(self) -> tuple[int, ...]:
        """Enough of the row-major free cells for the squares that share them to be sorted in memory."""
        squares = Compiler(self.system).best_plan(most_nodes=1).predicted_squares
        if self.preset_group:
            squares //= self.preset_group.order
        row_major = independent_cells(self.system, ())
        entered = self.sampler.forecast(self.plan(row_major, Forecast()), 512).entered
        depth = next(
            (depth for depth, nodes in enumerate(entered, 1) if 0 < squares <= nodes * SQUARES_PER_BLOCK), None
        )
        return row_major[:depth]

    def _cut_into_blocks(self, plan: Plan) -> int:
        depth = 0
        for cell, wanted, nodes in zip(
            plan.loops, independent_cells(self.system, ()), plan.forecast.entered, strict=False
        ):
            if cell != wanted:
                break
            depth += 1
            if 0 < plan.forecast.representatives <= nodes * SQUARES_PER_BLOCK // 2:
                break
        return depth
