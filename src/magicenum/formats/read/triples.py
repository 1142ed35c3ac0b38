"""CSPLib's clue files: the order and the number of clues, then `row column value` lines, counted from 1."""

from magicenum.formats.read.rows import LineError, Row, counted
from magicenum.model.cells import Shape, cell_label
from magicenum.model.errors import quoted

MAX_ORDER = 1_000  # A few bytes must not ask for a vast grid,
MAX_BLANKS = 200_000_000  # nor a few lines for many of them: these take 1.8 GB.


def has_triples(rows: list[Row]) -> bool:
    head = rows[0].cells
    return len(head) == 2 and None not in head and (len(rows[1].cells) == 3 if len(rows) > 1 else head[1] == 0)


def clues_of_triples(rows: list[Row], shape: Shape | None) -> dict[int, int] | None:
    """The value of each given cell, or None if the rows are a 3×3 square under the heading `3 3`."""
    (order, promised), clues = map(int, rows[0].cells), rows[1:]
    if order == promised == 3 and any(cell not in (1, 2, 3) for clue in clues for cell in clue.cells[:2]):
        return None
    if not 1 <= order <= MAX_ORDER:
        raise LineError(rows[0].line, f"the order of a list of clues must be from 1 to {MAX_ORDER:,}")
    if shape not in (None, (order, order)):
        raise LineError(rows[0].line, f"the clues are for order {order}, not for a {'×'.join(map(str, shape))} grid")
    if promised != len(clues):
        raise LineError(rows[0].line, f"{quoted(promised)} clues are promised, but {len(clues):,} follow")
    given: dict[int, int] = {}
    for clue in clues:
        if len(clue.cells) != 3 or None in clue.cells:
            found = counted(sum(cell is not None for cell in clue.cells), "number")
            raise LineError(clue.line, f"a clue needs a row, a column and a value, not {found}")
        row, column, value = map(int, clue.cells)
        if not (1 <= row <= order and 1 <= column <= order):
            raise LineError(clue.line, f"a clue's row and column must be from 1 to {order}")
        cell = (row - 1) * order + column - 1
        if (earlier := given.setdefault(cell, value)) != value:
            label = cell_label(cell, (order, order))
            raise LineError(clue.line, f"the clues {quoted(earlier)} and {quoted(value)} for {label} disagree")
    return given
