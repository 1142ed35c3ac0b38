"""The water that a grid holds: each cell is a column of its value's height, and water runs off the edges."""

from itertools import chain

from magicenum.model.errors import TooLargeError
from magicenum.model.expressions.grid import SymbolicGrid
from magicenum.model.expressions.steps import Operation, Value


def water(grid: SymbolicGrid) -> Value:
    steps, rows = grid.steps, list(map(tuple, grid.rows(grid.stored)))
    turns = [rows, list(zip(*rows, strict=True))] if grid.problem.order else [rows]
    cells = min(tuple(chain(*(row[::x] for row in turn[::y]))) for turn in turns for x in (1, -1) for y in (1, -1))
    lowest, highest = steps.range_of(cells)
    most = (highest - lowest) * max(0, len(rows) - 2) * max(0, len(rows[0]) - 2)
    if max(most, highest, -lowest) >= 2**63:
        raise TooLargeError("Water is measured in 64 bits, which these values could overflow.")
    return steps.linear({steps.step(Operation("water", cells, len(rows[0])), 0, most): grid.scale.stride})
