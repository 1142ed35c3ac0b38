"""Runs one Plan on one kernel, compiled or the table's.

A piece's name is 0 if its squares also stand for their complements and otherwise 1, then the values of some loops.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from magicenum._native import instruction_set
from magicenum._native.targets import TARGETS
from magicenum.compiler.holding import MASK_BITS, Compiled, Style, first_level_in_lanes, lane_bits
from magicenum.compiler.plan import Level, Plan
from magicenum.control import Stop
from magicenum.engines.base import Name

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from magicenum._native.runner import Run, Table
    from magicenum.engines.base import Deliver

# Measured on magic order 5 with AVX2. They only have to be right to within a small factor.
SECONDS_PER_NODE = {"lanes": 1.2e-9, "scalar": 1e-8}
TABLE_SLOWNESS = {"lanes": 1.75, "scalar": 2.5}


class LoopKernel:
    def __init__(self, plan: Plan, compiled: Compiled | None = None, style: Style = Style()) -> None:  # noqa: B008
        """The table kernel runs whatever the compiled searches cannot, and everything if there are none."""
        self.plan, self.compiled, self.style = plan, compiled, style
        masks = style.has_masks_for(plan.pool)
        self._runner = import_module(f"magicenum._native.{'wide_' * (masks and plan.pool.highest > MASK_BITS)}runner")
        self.values = self._runner.Values(plan.size, plan.pool, plan.allowed, plan.fixed, masks)
        self._first_in_lanes = _first_in_lanes(plan, style)
        self._halves = {int(not mirrored): bounds for bounds, mirrored in plan.halves()}
        self._loops = plan.loops
        self._tables: dict[object, Table] = {}

    @property
    def seconds(self) -> float:
        """The predicted CPU time of a count."""
        return predicted_seconds(self.plan, self.style, self.compiled is not None, instruction_set())

    def parts(self, name: Name) -> list[Name]:
        """The names that are one number longer, in ascending order."""
        if not name:
            return [(half,) for half in self._halves]
        values, column = list[int](), slice(self._loops[len(name) - 1], None, self.values.size)

        def take(rows: bytearray) -> None:  # With very many values, whole rows would fill hundreds of MB.
            values.extend(memoryview(rows).cast("b" if self.values.cell_bytes == 1 else "q")[column])

        self.start(name, Stop(), take).interpreted(self.top_table(len(name)))
        return [(*name, value) for value in values]

    def pieces(self) -> list[Name]:
        """All the names at the plan's own cut."""
        names = self.parts(())
        for _ in range(self.plan.cut):
            names = [part for name in names for part in self.parts(name)]
        return names

    def run(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> Run:
        run = self.start(name, stop, None if deliver is None else lambda rows: deliver(self.as_array(rows)))
        key = depth, streams = max(len(name) - 1, self._first_in_lanes), deliver is not None
        # Lanes cannot be held to the values of a name, and compiled ones cannot start any deeper.
        if self.compiled and self.compiled[streams] and depth == self._first_in_lanes:
            run.compiled(self.compiled[streams])
        else:
            run.interpreted(self._tables.get(key) or self._tables.setdefault(key, self._whole_table(*key)))
        return run

    def start(self, name: Name, stop: Stop, deliver: Callable[[bytearray], object] | None = None, seed: int = 0) -> Run:
        """A Run that keeps to the piece, and has not begun."""
        prefix = zip(self._loops, name[1:], name[1:], strict=False)
        run: Run = self._runner.Run(self.values, (*self._halves[name[0]], *prefix), stop, deliver, seed)
        return run

    def weight(self, name: Name) -> int:
        """How many squares each of the piece's stands for."""
        return self.plan.group.order * (2 - name[0])

    def top_table(self, depth: int) -> Table:
        """Of so many outer loops, all scalar."""
        return self._tables.get(depth) or self._tables.setdefault(depth, self._runner.Table(self.plan.levels[:depth]))

    def as_array(self, rows: bytes | bytearray) -> NDArray[Any]:
        import numpy as np

        return np.frombuffer(rows, f"i{self.values.cell_bytes}").reshape(-1, self.values.size)

    def _whole_table(self, scalar_depth: int, streams: bool) -> Table:
        plan, lanes = self.plan, None
        if scalar_depth < len(plan.levels):
            from magicenum.compiler.lane_table import lane_table

            lanes = lane_table(plan._replace(cut=scalar_depth), streams, self.style.counters)
        table: Table = self._runner.Table(plan.levels, plan.collisions is not None, lanes)
        return table


def predicted_seconds(plan: Plan, style: Style, compiled: bool, target: str) -> float:
    """CPU time with a compiled kernel of this style, or with the table kernel. It is of a count if the style counts."""
    nodes, first = list(plan.forecast.entered), _first_in_lanes(plan, style)
    adds_up = style.counts and style.has_masks_for(plan.pool) and plan.collisions is not None
    if adds_up and not (first < len(nodes) and plan.levels[-1].conditions):  # Lanes test those on each node.
        nodes[-1] = nodes[-2] // 2
    in_lanes = sum(size * _lane_cost(level) for size, level in zip(nodes[first:], plan.levels[first:], strict=True))
    work = {"scalar": sum(nodes[:first]), "lanes": in_lanes * TARGETS[target].slowness * lane_bits(plan.pool) / 32}
    return sum(size * SECONDS_PER_NODE[kind] * (1 if compiled else TABLE_SLOWNESS[kind]) for kind, size in work.items())


def _lane_cost(level: Level) -> float:
    """A lane goes through every test of its level, where a scalar loop leaves at the first that fails."""
    return max(1, (len(level.forced) + sum(len(ahead.partners) for ahead in level.lookaheads)) / 4)


def _first_in_lanes(plan: Plan, style: Style) -> int:
    return first_level_in_lanes(plan) if style.lanes and style.has_masks_for(plan.pool) else len(plan.levels)
