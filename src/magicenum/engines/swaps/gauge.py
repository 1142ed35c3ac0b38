"""An objective as registers that a kernel fills with grids, and from which it reads their values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum._native.swaps import LANES_PER_STEP as LANES
from magicenum.evaluator.given import lowered
from magicenum.evaluator.program import store
from magicenum.evaluator.runner import Routine, Runner
from magicenum.model.expressions.grid import SymbolicGrid
from magicenum.model.expressions.lowering import Lowering
from magicenum.model.problem import Problem
from magicenum.model.trees import Tree

_BITS_OF_A_DOUBLE = 900
_STEP, _PYTHON_STEP, _PYTHON_CALL = 4, 4_000, 100_000
_FLOODING, _ELIMINATING = 1.0, 4.0
"""Nanoseconds for a block. These two are for each cell, times the side of the grid."""


def routine_of(objective: Tree, condition: Tree | None, problem: Problem) -> Routine:
    """It stores the objective's numerator and denominator, and whether the condition holds."""
    assert problem.values
    steps, ratio = lowered(objective, problem, (problem.values[0], problem.values[-1]))
    grid = SymbolicGrid(steps, problem, range(problem.size))
    holds = steps.one if condition is None else steps.truth(Lowering(grid)(condition).numerator)
    return Routine(steps, [store(ratio.numerator, 0), store(ratio.denominator, 1), store(holds, 2)])


class Gauge:
    """For one thread. `grids` has a row for each cell and a column for each lane.

    The kernel calls `entry` with `handle`; or if there is none, as 64 bits are too few, `run_in_python`.
    """

    grids: NDArray[Any]

    def __init__(self, routine: Routine, sign: int) -> None:
        self.sign, self.nanoseconds, cells = sign, _nanoseconds(routine), routine.steps.cells
        if program := routine.program:
            self._machine = machine = program.machine(LANES)
            self.entry, self.handle = machine.entry, machine.handle
            self.grids = machine.registers[: cells * LANES * program.width].view(f"i{program.width}").reshape(-1, LANES)
            columns = [program.register(machine, LANES, column) for column in range(3)]
        else:
            self._runner, self.entry, self.handle = Runner(routine), 0, 0
            self.grids = np.empty((cells, LANES), np.int64)
            columns = list(np.ones((3, LANES)))
            self._shift: int | None = None
        self.numerators, self.denominators, self.conditions = columns

    def run_in_python(self) -> None:
        """The values are scaled by a power of two and capped, so that doubles hold them."""
        numerators, denominators, self.conditions[:] = (column.tolist() for column in self._runner(self.grids.T))
        ratios = list(zip(numerators, denominators, strict=True))
        if self._shift is None:
            self._shift = max(0, max(abs(top) // low for top, low in ratios).bit_length() - 64)
        cap = 1 << _BITS_OF_A_DOUBLE + self._shift
        self.numerators[:] = [min(max(top, -cap * low), cap * low) / (low << self._shift) for top, low in ratios]


def _nanoseconds(routine: Routine) -> int:
    """Of a block. It is forecast and not timed, so that a seed fixes the outcome."""
    width, total = routine.program.width if routine.program else 8, 0.0
    for _, step in routine.order:
        if len(step.operands) > 3:
            total += len(step.operands) ** 1.5 * (_FLOODING * width if step.operation == "water" else _ELIMINATING)
            total += 0 if routine.program else _PYTHON_CALL + _PYTHON_STEP * len(step.operands)
        else:
            total += _STEP * width if routine.program else _PYTHON_STEP
    return int(total) + (0 if routine.program else _PYTHON_CALL)
