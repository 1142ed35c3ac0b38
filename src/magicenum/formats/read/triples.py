"""Lists of clues as CSPLib has them: the order and their number, and then `row column value`, counted from 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read.arrays import Accepted, array_of
from magicenum.formats.read.rows import LineError, Row, Table, counted, is_number
from magicenum.model.cells import Shape, cell_label
from magicenum.model.errors import quoted

MAX_ORDER = 1_000  # A few bytes must not ask for a vast grid,
MAX_BLANKS = 200_000_000  # nor a few lines for many of them: these take 1.8 GB.


def has_triples(rows: Table) -> bool:
    head = rows[0].cells
    is_pair = len(head) == 2 and all(type(cell) is int for cell in head)
    return is_pair and (len(rows[1].cells) == 3 if len(rows) > 1 else head[1] == 0)


def are_clues_of_order_3(rows: Table) -> bool:
    """Three rows of three may also be the grid."""
    if not all(len(row.cells) == 3 and set(row.cells[:2]) <= {1, 2, 3} and row.cells[2] for row in rows):
        return False
    if all(row.cells[2] in (1, 2, 3) for row in rows):
        raise LineError(rows[0].line, "these may be three clues or a grid; write the grid by itself, with _ for blanks")
    return True


def grid_of_clues(rows: Table, shape: Shape | None, accepted: Accepted) -> NDArray[Any] | None:
    """The (1, n, n) grid that the rows are the clues of, if they are."""
    if not has_triples(rows) or (rows[0].cells == [3, 3] and not are_clues_of_order_3(rows[1:])):
        return None
    line, (order, promised), clues = rows[0].line, rows[0].cells, rows[1:]
    if promised != len(clues):
        short = "the row has 2 cells where others have 3, or " * (len(rows) % 3 == 0)
        raise LineError(line, f"{short}it promises {counted(promised, 'clue')} where there are {len(clues):,}")
    if not 1 <= order <= MAX_ORDER:
        raise LineError(line, f"the order of a list of clues must be from 1 to {MAX_ORDER:,}")
    if shape and shape != (order, order):
        raise LineError(line, f"the clues are for order {order}, not for a {'×'.join(map(str, shape))} grid")
    given = _by_cell(clues, order)
    values = array_of([Row(line, list(given.values()))], accepted)
    grid = np.ma.MaskedArray(np.zeros((1, order, order), values.dtype), True)
    grid.put(list(given), values)
    return grid if len(given) < order**2 else grid.data


def _by_cell(clues: list[Row], order: int) -> dict[int, Any]:
    given: dict[int, Any] = {}
    for clue in clues:
        if (numbers := sum(map(is_number, clue.cells))) != 3 or len(clue.cells) != 3:
            raise LineError(clue.line, f"a clue needs a row, a column and a value, not {counted(numbers, 'number')}")
        row, column, value = clue.cells
        if row not in range(1, order + 1) or column not in range(1, order + 1):
            raise LineError(clue.line, f"a clue's row and column must be from 1 to {order}")
        cell = int((row - 1) * order + column - 1)
        if (earlier := given.setdefault(cell, value)) != value:
            label = cell_label(cell, (order, order))
            raise LineError(clue.line, f"the clues {quoted(earlier)} and {quoted(value)} for {label} disagree")
    return given
