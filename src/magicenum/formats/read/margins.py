"""Where a grid lies among empty cells: they are blanks if it needs them to be whole, and a margin if it does not."""

import math

from magicenum.formats.read.rows import LEAST_ORDER, LineError, Row, Table, extent, is_flat, is_number, listed
from magicenum.model.cells import Shape


def without_margins(rows: Table, shape: Shape | None, on_sheet: bool) -> Table:
    """`on_sheet` says that empty cells go on to the right and below, as a spreadsheet does not store those."""
    if not any(row.has_empty for row in rows):
        return rows
    filled = [row for row in rows if row.span]
    width = min(len(row.cells) for row in filled or rows)
    whole = all(len(row.cells) == width for row in rows) and (len(rows), width) == (shape or (width, width))
    if not filled:
        return rows if whole and not on_sheet else []
    left, right = extent(rows).start, extent(rows).stop
    inner = [row.cut(left, right) for row in filled]
    solid = not any(row.has_empty for row in inner)
    if whole and not (on_sheet and rows[0].line > 1):
        height = len(inner) if solid else filled[-1].line - filled[0].line + 1
        side = max(height, right - left)
        is_inset = (solid and height == right - left) or (on_sheet and left > 0 and not rows[0].span)
        if shape or not is_inset or not LEAST_ORDER <= side < width:
            return rows
        sums = {sum(listed(row.cells)) for row in inner if all(map(is_number, row.cells))}
        if not solid or (len(sums) > 1 and not any(None in listed(row.cells) for row in inner)):
            advice = f"add --order {width} or --order {side}"
            raise LineError(rows[0].line, f"the empty cells may be blanks or a margin; {advice}")
    if right > width or (solid and _holds_grids(len(inner), right - left, shape)):
        return inner
    for size in (width, width - 1):  # The second allows for a separator at the end of each line.
        if right <= size and (size == math.prod(shape) if shape else is_flat(size) and len(rows) != size):
            return [row.cut(0, size) for row in filled]
    return _placed(rows, width, left, right, shape, on_sheet)


def _holds_grids(height: int, width: int, shape: Shape | None) -> bool:
    if shape:
        return width == math.prod(shape) or (width == shape[-1] and height * width % math.prod(shape) == 0)
    return width >= LEAST_ORDER and (height % width == 0 or is_flat(width))


def _placed(rows: Table, width: int, left: int, right: int, shape: Shape | None, on_sheet: bool) -> Table:
    """The grids among empty cells, when there is just one place where they can lie."""
    used = [index for index, row in enumerate(rows) if row.span]
    top, bottom = used[0], used[-1] + 1
    height, span = (shape[0], shape[-1]) if shape else (min(len(rows), width),) * 2
    if len(used) == right - left < bottom - top and len(used) >= LEAST_ORDER:  # The empty rows may be spacers.
        if len(used) == span == height and (shape or not on_sheet):
            return [rows[index].cut(left, right) for index in used]
        if on_sheet and not shape:
            advice = f"add --order {bottom - top} or --order {len(used)}"
            raise LineError(rows[top].line, f"an empty row below this one may be blanks or a spacer; {advice}")
    if on_sheet and bottom - top <= (height if shape else right - left + 2):
        height, span = (height, span) if shape else (max(bottom - top, right - left),) * 2
        rows, width = rows + [Row(rows[-1].line, [])] * height, 0 if left and right - left < span else width + span
    if bottom - top > height:
        starts = _stacked_starts(rows, height)
    else:
        first, last = max(0, bottom - height), min(top, len(rows) - height)
        starts = [first] if first == last else []
    column = 0 if right <= span else left
    if not (starts and span <= width and (right <= span or right - left == span) and (shape or span >= LEAST_ORDER)):
        raise LineError(rows[0].line, "the empty cells do not show where the grid's edges are; write its blanks as _")
    chosen = (row for start in starts for row in rows[start : start + height])
    return [row._replace(cells=(listed(row.cells) + [""] * width)[column : column + span]) for row in chosen]


def _stacked_starts(rows: Table, height: int) -> list[int]:
    """Where grids begin that lie one below another, with one empty row between them or none."""
    parted = len(rows) % (height + 1) in (0, height) and not any(row.span for row in rows[height :: height + 1])
    return [] if parted == (len(rows) % height == 0) else list(range(0, len(rows), height + parted))
