"""The engine that carries out a Plan, with a compiled kernel or the table kernel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from magicenum._native.runner import Run, Table, Values
from magicenum.compiler.holding import Style, fits_mask, root_square
from magicenum.compiler.plan import Plan
from magicenum.control import Stop
from magicenum.search.engine import Piece

if TYPE_CHECKING:
    from magicenum.search.engine import Deliver

# Measured on magic order 5 on one Zen 3 core. They only have to be right to within a small factor.
SECONDS_PER_NODE = {"lanes": 1.2e-9, "scalar": 1e-8, "table": 2.5e-8}


class LoopEngine:
    def __init__(self, plan: Plan, kernel: int | None = None, style: Style = Style()) -> None:  # noqa: B008
        """Without the address of a compiled `kernel`, the table kernel runs the plan."""
        self.plan, self.kernel = plan, kernel
        self.values = Values(plan.size, *plan.pool[:2], plan.allowed, style.masks and fits_mask(plan.pool))
        self.seconds = predicted_seconds(plan, None if kernel is None else style)
        self.in_lanes = kernel is not None and _may_use_lanes(plan, style)
        self._halves = {mirrored: bounds for bounds, mirrored in plan.halves()}
        self._loops = plan.loops

    def pieces(self) -> Sequence[Piece]:
        return self.cut(self.plan.cut)

    def cut(self, depth: int) -> list[Piece]:
        """The pieces that the first `depth` loops make."""
        return [piece for mirrored in self._halves for piece in self.subdivide(Piece((), mirrored), depth)]

    def subdivide(self, piece: Piece, depth: int) -> list[Piece]:
        """The parts of a piece whose prefixes have length `depth`, in ascending order."""
        if depth == len(piece.prefix):
            return [piece]
        parts: list[bytearray] = []
        self._interpret(self._start(piece, Stop(), parts.append), Table(self.plan.levels[:depth]))
        cells = memoryview(b"".join(parts)).cast("b" if self.values.masks else "q")
        columns = (cells[cell :: self.values.size] for cell in self._loops[:depth])
        return [Piece(prefix, piece.mirrored) for prefix in zip(*columns, strict=True)]

    def count_top_nodes(self) -> tuple[list[int], list[int]]:
        """The nodes entered, and the survivors, at each level above the cut."""
        counts = []
        for mirrored in self._halves:
            run = self._start(Piece((), mirrored), Stop(), None)
            self._interpret(run, Table(self.plan.levels[: self.plan.cut]))
            counts.append(run.counters(self.plan.cut))
        entered, survived = ([sum(level) for level in zip(*kind, strict=True)] for kind in zip(*counts, strict=True))
        return entered, survived

    def search(self, piece: Piece, stop: Stop, deliver: Deliver | None = None) -> int:
        return self.run(piece, stop, deliver).found

    def run(self, piece: Piece, stop: Stop, deliver: Deliver | None = None) -> Run:
        run = self._start(piece, stop, None if deliver is None else self._as_arrays(deliver))
        if self.kernel is None:
            self._interpret(run, self._table)
        else:
            run.compiled(self.kernel, self.plan.fixed)
        return run

    @cached_property
    def _table(self) -> Table:
        return Table(self.plan.levels)

    def _start(self, piece: Piece, stop: Stop, deliver: Callable[[bytearray], object] | None) -> Run:
        prefix = zip(self._loops, piece.prefix, piece.prefix, strict=False)
        return Run(self.values, (*self._halves[piece.mirrored], *prefix), stop, deliver)

    def _interpret(self, run: Run, table: Table) -> None:
        fixed = self.plan.fixed
        run.interpreted(table, [cell for cell, _ in fixed], root_square(self.values.size, fixed, self.values.masks))

    def _as_arrays(self, deliver: Deliver) -> Callable[[bytearray], object]:
        import numpy as np

        dtype = np.int8 if self.values.masks else np.int64
        return lambda rows: deliver(np.frombuffer(rows, dtype).reshape(-1, self.values.size))


def predicted_seconds(plan: Plan, style: Style | None) -> float:
    """CPU time with a compiled kernel of this style, or with the table kernel."""
    kind = "table" if style is None else "lanes" if _may_use_lanes(plan, style) else "scalar"
    return plan.forecast.nodes * SECONDS_PER_NODE[kind] * (2 if kind == "lanes" and plan.pool.highest > 32 else 1)


def _may_use_lanes(plan: Plan, style: Style) -> bool:
    return style.lanes and style.masks and fits_mask(plan.pool)
