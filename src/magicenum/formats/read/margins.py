"""Taking off what spreadsheets and data frames put round a grid: labels, totals and empty cells."""

import math

from magicenum.formats.read.rows import LineError, Row
from magicenum.model.cells import Shape

_LEAST_ORDER = 3  # Nothing smaller is taken for a grid with something round it.


def without_labels(rows: list[Row], shape: Shape | None) -> list[Row]:
    """Drop a line that gives the order, numbered or empty column headings, and numbered rows."""
    head, body = rows[0].cells, rows[1:]
    order = len(body)
    if order < _LEAST_ORDER or len(head) > order + 1 or len({len(row.cells) for row in body}) > 1:
        return rows
    head, width = list(head), len(body[0].cells)
    numberings = [list(range(order)), list(range(1, order + 1))]
    # Above lines that may be whole squares, a numbering may be a square too.
    headings = [] if _is_flat(width) and not shape else [[None] * order, *numberings]
    if width == order and head in ([order], [order, order], *headings):
        return rows if rows[0].lead else body
    numbered = width == order + 1 and [row.cells[0] for row in body] in numberings
    if numbered and head[-order:] in numberings and head[:-order] in ([], [None]):
        return [Row(row.line, row.cells[1:]) for row in body]
    return rows


def without_totals(rows: list[Row]) -> list[Row]:
    """Drop a last column and a last row that hold the sums of the others."""
    order = len(rows) - 1
    if order < _LEAST_ORDER or any(len(row.cells) not in (order, order + 1) for row in rows):
        return rows
    for row in rows[:-1]:
        if len(row.cells) == order or None in row.cells or not 0 != row.cells[-1] == sum(map(int, row.cells[:-1])):
            return rows
    inner = [Row(row.line, row.cells[:-1]) for row in rows[:-1]]
    totals = [sum(map(int, column)) for column in zip(*(row.cells for row in inner), strict=True)]
    return inner if totals == list(rows[-1].cells[:order]) else rows


def without_margins(rows: list[Row], shape: Shape | None) -> list[Row]:
    """Empty cells at the edges are blanks if the grid needs them to be whole, and margins if it does not."""
    if not any(row.lead or row.trail for row in rows):
        return rows
    filled = [row for row in rows if row.used]
    width = min(len(row.cells) for row in filled or rows)
    whole = all(len(row.cells) == width for row in rows) and (len(rows), width) == (shape or (width, width))
    if not filled:
        return rows if whole else []
    left = min(row.lead for row in filled)
    right = max(len(row.cells) - row.trail for row in filled)
    inner = [Row(row.line, row.cells[left:right]) for row in filled]
    solid = not any(None in row.cells for row in inner)
    if whole:
        if not (shape is None and solid and len(inner) == right - left >= _LEAST_ORDER):
            return rows
        if len({sum(row.cells) for row in inner}) > 1:
            raise LineError(
                rows[0].line,
                f"the empty cells may be blanks or a margin; add --order {width} or --order {len(inner)}",
            )
    if right > width or (solid and _holds_grids(len(inner), right - left, shape)):
        return inner
    return _with_blanks(rows, width, left, right, shape)


def _holds_grids(height: int, width: int, shape: Shape | None) -> bool:
    if shape:
        return width == math.prod(shape) or (width == shape[-1] and height * width % math.prod(shape) == 0)
    return width >= _LEAST_ORDER and (height % width == 0 or _is_flat(width))


def _is_flat(width: int) -> bool:
    return math.isqrt(width) ** 2 == width >= _LEAST_ORDER**2


def _with_blanks(rows: list[Row], width: int, left: int, right: int, shape: Shape | None) -> list[Row]:
    """The grids among empty cells, when there is just one place where they can lie."""
    for size in (width, width - 1):  # The second allows for a separator at the end of each line.
        if right <= size and (size == math.prod(shape) if shape else _is_flat(size) and len(rows) != size):
            return [Row(row.line, row.cells[:size]) for row in rows if row.used]
    used = [index for index, row in enumerate(rows) if row.used]
    top, bottom = used[0], used[-1] + 1
    height, span = (shape[0], shape[-1]) if shape else (min(len(rows), width),) * 2
    if bottom - top > height:
        starts = _stacked_starts(rows, height)
    else:
        first, last = max(0, bottom - height), min(top, len(rows) - height)
        starts = [first] if first == last else []
    column = 0 if right <= span else left
    fits = span <= width and (right <= span or right - left == span)
    if not (starts and fits and (shape or span >= _LEAST_ORDER)):
        raise LineError(rows[0].line, "the empty cells do not show where the grid's edges are; write its blanks as _")
    chosen = (row for start in starts for row in rows[start : start + height])
    return [Row(row.line, (list(row.cells) + [None] * width)[column : column + span]) for row in chosen]


def _stacked_starts(rows: list[Row], height: int) -> list[int]:
    """Where grids begin that lie one below another, with one empty row between them or none."""
    parted = len(rows) % (height + 1) in (0, height) and not any(row.used for row in rows[height :: height + 1])
    if parted == (len(rows) % height == 0):
        return []
    return list(range(0, len(rows), height + parted))
