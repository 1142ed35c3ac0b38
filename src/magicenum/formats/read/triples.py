"""Lists of clues as `row column value`, counted from 1: CSPLib's, or those of a data file that states the order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read.arrays import Accepted, array_of, has_equal_sums
from magicenum.formats.read.rows import LineError, Row, counted, is_flat, is_number
from magicenum.model.cells import Shape, cell_label
from magicenum.model.errors import quoted

MAX_ORDER = 1_000  # A few bytes must not ask for a vast grid,
MAX_BLANKS = 200_000_000  # nor a few lines for many of them: these take 1.8 GB.


def has_triples(rows: list[Row]) -> bool:
    """Whether they begin as CSPLib's do, with the order and the number of clues."""
    head = rows[0].cells
    is_pair = len(head) == 2 and all(type(cell) is int for cell in head)
    return is_pair and (len(rows[1].cells) == 3 if len(rows) > 1 else head[1] == 0)


class ClueLists:
    def __init__(self, shape: Shape | None, accepted: Accepted) -> None:
        self.shape, self.accepted = shape, accepted
        self.order: int | None = None
        """The last that a heading stated."""
        self.blanks = 0

    def grid_of(self, rows: list[Row]) -> NDArray[Any] | None:
        """The (1, n, n) grid that the rows are the clues of, if they are."""
        line, headed = rows[0].line, has_triples(rows)
        order, promised = rows[0].cells if headed else (self.order or 0, len(rows))
        clues = rows[headed:]
        if not headed and len(rows) == 3 != order > 0 and not _are_clues(rows, order):  # Rows, columns and values.
            clues = [Row(line, list(cells)) for cells in zip(*(row.cells for row in rows), strict=False)]
            promised = max(len(row.cells) for row in rows)
        # Without CSPLib's heading they may be 3×3 squares, and so they may under the heading `3 3`.
        if (not headed or order == promised == 3) and not _are_clues(clues, order):
            return None
        may_be_squares = len(rows) % 3 == 0 and (len(rows[0].cells) == 3 or is_flat(len(rows[0].cells)))
        if not headed and (promised != len(clues) or (may_be_squares and not _make_sense(clues))):
            return None
        if not 1 <= order <= MAX_ORDER:
            raise LineError(line, f"the order of a list of clues must be from 1 to {MAX_ORDER:,}")
        if self.shape not in (None, (order, order)):
            raise LineError(
                line, f"the clues are for order {order}, not for a {'×'.join(map(str, self.shape or ()))} grid"
            )
        if promised != len(clues):
            raise LineError(line, f"{quoted(promised)} clues are promised, but {len(clues):,} follow")
        given = _by_cell(clues, order)
        self.blanks += order**2 - len(given)
        if self.blanks > MAX_BLANKS:
            raise LineError(line, f"a file's lists of clues may leave up to {MAX_BLANKS:,} blanks")
        values = array_of([Row(line, list(given.values()))], self.accepted)
        grid, blanks = np.zeros((1, order, order), values.dtype), np.ones((1, order, order), bool)
        grid.put(list(given), values)
        blanks.put(list(given), False)
        return np.ma.MaskedArray(grid, blanks) if len(given) < order**2 else grid


def _are_clues(rows: list[Row], order: int) -> bool:
    return all(len(row.cells) == 3 and all(at in range(1, order + 1) for at in row.cells[:2]) for row in rows)


def _make_sense(clues: list[Row]) -> bool:
    """Whether each cell has a value of its own, and the rows are no square."""
    given = {tuple(clue.cells) for clue in clues}
    is_one_to_one = len({clue[:2] for clue in given}) == len({clue[2] for clue in given} - {0, None, ""}) == len(given)
    return is_one_to_one and not has_equal_sums([clue.cells for clue in clues[:3]])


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
