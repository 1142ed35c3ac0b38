"""From a table to the grids in it: labels, totals and margins come off, and grids side by side are parted."""

import math
import re
from itertools import pairwise
from typing import Any

from magicenum.formats.read.arrays import has_equal_sums, is_varied
from magicenum.formats.read.rows import LEAST_ORDER, Cells, LineError, Row, is_flat, is_number, listed
from magicenum.model.cells import Shape

Table = list[Row]

_LINES_TESTED = 8


def without_labels(rows: Table) -> Table:
    """Drop column headings, row names, a last column of words, and a line that gives the order."""
    head, body = rows[0], rows[1:]
    width = len(rows[-1].cells)
    if any(len(row.cells) != width for row in body) or not (width and 0 < len(head.cells) <= width + 1):
        return rows
    if _fits(rows, width - 1) and all(isinstance(row.cells[-1], str) and len(row.cells[-1]) > 2 for row in rows):
        return without_labels([row.cut(0, -1) for row in rows])
    headings = head.cells[1:] if head.cells[0] in ("", None) else head.cells
    if _names_columns(headings, width - 1) and _fits(body, width - 1):
        return [row.cut(1) for row in body] if _names_rows(body) or len(body) != width - 1 else rows
    if len(body) >= width >= LEAST_ORDER and len(body) % width == 0 and head.span.start == 0:
        if listed(head.cells[: len(head.span)]) in ([width], [width, width]) and len(body) == width:
            return body
        if not is_flat(width) and (_names_columns(head.cells, width) or listed(head.cells) == [None] * width):
            return body
    has_empty_cells = any(isinstance(row.cells, list) and "" in row.cells for row in body)
    if has_empty_cells and len(rows) == width >= LEAST_ORDER and listed(head.cells) == [*range(width)]:
        raise LineError(head.line, "this may be a row or column headings; write the blanks as _")
    if is_flat(width) and body and _heads_whole_squares(head, body):
        return body
    if len(head.cells) == width and _fits(rows, width - 1) and _names_rows(rows):
        # Numbers down the side are cells after all, if the lines make as good sense with them.
        is_doubtful = is_number(head.cells[0]) and (len(rows) < LEAST_ORDER or len(rows) == width)
        if has_equal_sums([head.cells[1:]]) if is_doubtful else not has_equal_sums([head.cells]):
            return [row.cut(1) for row in rows]
    return rows


def _fits(rows: Table, width: int) -> bool:
    return bool(rows) and width >= LEAST_ORDER and (len(rows) % width == 0 or len(rows) == width - 1 or is_flat(width))


def _names_columns(cells: list[Any], count: int) -> bool:
    is_lettered = len(cells) == count and all(isinstance(cell, str) and cell.isalpha() for cell in cells)
    return is_lettered or (len(cells) == count and listed(cells) in ([*range(count)], [*range(1, count + 1)]))


def _names_rows(rows: Table) -> bool:
    names = [row.cells[0] for row in rows]
    return all(isinstance(name, str) and name for name in names) or _names_columns(names, len(names))


def _heads_whole_squares(head: Row, body: Table) -> bool:
    """Pandas numbers columns from 0. A numbering from 1, or above its own permutations, is a square."""
    width, cells = len(head.cells), [row.cells for row in body]
    if not _names_columns(head.cells, len(cells[0])):
        return False
    if head.cells[0] == 1:
        return len(body) == width and has_equal_sums(cells) and is_varied(cells)
    is_saved_table = " " not in head.text and len(body) != width - 1
    return has_equal_sums(cells[:1]) or (is_saved_table and set(listed(cells[0])) != set(listed(head.cells)))


def without_totals(rows: Table) -> Table:
    """Drop a column, a row or both at the edges, if they hold the sums of the lines. The rows keep them as totals."""
    close = [row for at, row in enumerate(rows, 2) if row.span or at != len(rows)]
    if all(isinstance(row.cells, list) and row.cells[-2:-1] == [""] for row in close):
        close = [row._replace(cells=row.cells[:-2] + row.cells[-1:]) for row in close]  # They stood apart.
    for table, turn in ((rows, list), (close, list), (_turned(rows), _turned)):
        if (inner := _without_last_totals(table)) is not table:
            return turn(inner)
    return rows


def _turned(rows: Table) -> Table:
    return [row._replace(cells=row.cells[::-1]) for row in reversed(rows)]


def _without_last_totals(rows: Table) -> Table:
    if len(rows) > LEAST_ORDER + 1 and len(rows[0].span) == 1:  # The antidiagonal's, above the last column.
        inner = _without_last_totals(rows[1:])
        if inner[0].total is not None and inner[0].total == rows[0].cells[rows[0].span[0]]:
            return inner
    for below, beside in ((1, 1), (0, 1), (1, 0)):
        order = len(rows) - below
        if order < LEAST_ORDER or len(rows[-1].cells) not in (order, order + beside):
            continue
        if all(len(row.cells) == order + beside for row in rows[:order]):
            inner = [row.cells[:order] for row in rows[:order]]
            some = range(min(order, _LINES_TESTED))
            lines = [(listed(inner[at]), rows[at].cells[-1]) for at in some if beside]
            lines += [([cells[at] for cells in inner], rows[-1].cells[at]) for at in some if below]
            if _are_totals(lines, rows, inner):
                stated = {total for _, total in lines if is_number(total)}
                total = stated.pop() if len(stated) == 1 else None
                return [row._replace(cells=cells, total=total) for row, cells in zip(rows, inner, strict=False)]
    return rows


def _are_totals(lines: list[tuple[list[Any], Any]], rows: Table, inner: list[Cells]) -> bool:
    """Most are the sums of their lines; or they are all one number, which no cell of the grid has."""
    full = [(cells, total) for cells, total in lines if all(map(is_number, [*cells, total]))]
    right = sum(
        total != 0 and sum(cell.item() if hasattr(cell, "item") else cell for cell in cells) == total
        for cells, total in full
    )
    is_most = 2 * right > len(lines) and 2 * len({total for _, total in lines}) <= right
    if right == len(lines) or (is_most and not has_equal_sums([row.cells for row in rows])):
        return True
    width, stated = len(rows[0].cells), [total for _, total in lines if total != "" or len(rows) == len(rows[0].cells)]
    if len(stated) < 2 or len(set(stated)) > 1 or not is_number(stated[0]) or stated[0] == 0:
        return False
    if (is_flat(width) and len(rows) != width) or any(stated[0] in cells for cells in inner):
        return False
    if len(full) == len(lines) and not right and not has_equal_sums(inner) and all(0 not in cells for cells in inner):
        advice = f"add --order {len(inner)} or --order {width}"
        raise LineError(rows[0].line, f"the last cells, which are all {stated[0]}, may be totals; {advice}")
    return True


def side_by_side(rows: Table, shape: Shape | None) -> list[Table]:
    """The squares that stand next to each other, if empty columns, wider spaces or their sums show that they do."""
    order, width = len(rows), len(rows[0].cells)
    if order < LEAST_ORDER or width < 2 * order or any(len(row.cells) != width for row in rows):
        return []
    if is_flat(width) and has_equal_sums([rows[0].cells]):
        return []
    for gutter in (gutter for gutter in range(4) if (width + gutter) % (order + gutter) == 0):
        starts = range(0, width, order + gutter)
        between = {cell for row in rows for start in starts[1:] for cell in row.cells[start - gutter : start]}
        if not between <= ({""} if is_flat(width) else {"", None}):
            continue
        blocks = [[row.cut(start, start + order) for row in rows] for start in starts]
        if 2 * sum(has_equal_sums([row.cells for row in block]) for block in blocks) > len(blocks):
            return blocks
        if not is_flat(width):
            if gutter or shape == (order, order) or _has_wider_spaces(rows, order):
                return blocks
        elif gutter and not shape and any("" in row.cells for block in blocks for row in block):
            advice = f"add --order {order} or --order {math.isqrt(width)}"
            raise LineError(rows[0].line, f"these may be squares side by side, or a square on each line; {advice}")
        elif gutter or ("|" not in rows[0].text and _has_wider_spaces(rows, order)):
            return blocks
    return []


def _has_wider_spaces(rows: Table, order: int) -> bool:
    spaces = [re.findall(r"[\s|]+", row.text.strip(" \t|").replace("\t", "  ")) for row in rows]
    if any(len(each) != len(rows[0].cells) - 1 for each in spaces):
        return False
    least = [min(len(space) + space.count("|") for space in column) for column in zip(*spaces, strict=True)]
    return bool(min(least[order - 1 :: order]) > max(size for at, size in enumerate(least, 1) if at % order))


def separate_grids(rows: Table, shape: Shape | None) -> list[Table]:
    """The grids of a table that has labels, totals or several in a row; nothing if it has none of those."""
    starts = [at for at, row in enumerate(rows) if at and (row.after_gap or bool(row.span) != bool(rows[at - 1].span))]
    bands = [band for top, end in pairwise([0, *starts, None]) if (band := rows[top:end])[0].span]
    if len(bands) < 2 or min(map(len, bands)) < LEAST_ORDER:
        return _grids_of_band(rows, shape)
    found = [_grids_of_band(band, shape) or _solid_square(_cropped(band) or band) for band in bands]
    if not all(found):
        return _grids_of_band(rows, shape)
    cells = [row.cells for row in rows]
    if {len(rows)} == set(map(len, cells)) and is_varied(cells):  # It may be one square, printed in blocks.
        if not shape and (has_equal_sums(cells) or "|" in rows[0].text):
            return []
        if not shape and not has_equal_sums([row.cells for row in found[0][0]]):
            advice = f"add --order {len(rows)} or --order {len(bands[0])}"
            raise LineError(rows[0].line, f"these blocks may be one square or several; {advice}")
    return [grid for grids in found for grid in grids]


def _solid_square(rows: Table) -> list[Table]:
    return [rows] if all(len(row.cells) == len(rows) and "" not in listed(row.cells) for row in rows) else []


def _grids_of_band(rows: Table, shape: Shape | None) -> list[Table]:
    for table in (rows, _cropped(rows)):
        if table and (
            grids := [without_totals(each) for each in side_by_side(table, shape) or [without_labels(table)]]
        ):
            height, width = len(grids[0]), len(grids[0][0].cells)
            suits = not shape or width == math.prod(shape) or (shape == (width, width) and height % width == 0)
            # Among empty cells that make a square as they stand, a label may well be a clue.
            is_guess = table is not rows and len(rows) == len(rows[0].cells) and len(grids) == 1
            is_guess = is_guess and grids[0][0].total is None and not _solid_square(grids[0])
            if grids[0] is not table and suits and not is_guess:
                return grids
    return []


def _cropped(rows: Table) -> Table:
    """Without the empty rows and columns at its edges; nothing if it has none."""
    filled = [at for at, row in enumerate(rows) if row.span]
    left = min((rows[at].span.start for at in filled), default=0)
    right = max((rows[at].span.stop for at in filled), default=0)
    if not filled or (len(filled) == len(rows) and not left and right == max(len(row.cells) for row in rows)):
        return []
    return [row.cut(left, right) for row in rows[filled[0] : filled[-1] + 1]]
