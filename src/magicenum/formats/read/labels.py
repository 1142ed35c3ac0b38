"""Taking the labels off a table, as data frames and spreadsheets save them."""

import math
from typing import Any

from magicenum.formats.read.arrays import has_equal_sums, is_varied
from magicenum.formats.read.rows import LEAST_ORDER, LineError, Row, Table, is_flat, is_number, listed
from magicenum.model.cells import Shape


def without_labels(rows: Table, shape: Shape | None) -> Table:
    """Drop column headings, row names, a last column of words, and a line that gives the order."""
    head, body = rows[0], rows[1:]
    width = len(rows[-1].cells)
    if any(len(row.cells) != width for row in body) or not (width and 0 < len(head.cells) <= width + 1):
        return rows
    if (_fits(rows, width - 1) or _fits(rows, width - 2)) and all(map(ends_in_word, rows)):
        return without_labels([row.cut(0, -1) for row in rows], shape)
    headings = head.cells[1:] if head.cells[0] in ("", None) else head.cells
    if _names_columns(headings, width - 1) and _fits(body, width - 1):
        return [row.cut(1) for row in body] if _names_rows(body) or len(body) != width - 1 else rows
    if len(body) >= width >= LEAST_ORDER and len(body) % width == 0 and head.span.start == 0:
        if listed(head.cells[: len(head.span)]) in ([width], [width, width]) and len(body) == width:
            return body
        is_whole = is_flat(width) or (shape and width == math.prod(shape))
        if not is_whole and (_names_columns(head.cells, width) or listed(head.cells) == [None] * width):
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


def ends_in_word(row: Row) -> bool:
    return isinstance(row.cells[-1], str) and len(row.cells[-1]) > 2


def _fits(rows: Table, width: int) -> bool:
    return bool(rows) and width >= LEAST_ORDER and (len(rows) % width == 0 or len(rows) == width - 1 or is_flat(width))


def _names_columns(cells: list[Any], count: int) -> bool:
    is_lettered = len(cells) == count and all(isinstance(cell, str) and cell.isalpha() for cell in cells)
    return is_lettered or (len(cells) == count and listed(cells) in ([*range(count)], [*range(1, count + 1)]))


def _names_rows(rows: Table) -> bool:
    names = [row.cells[0] for row in rows]
    are_words = all(isinstance(name, str) and name for name in names)
    return len(set(names)) == len(names) if are_words else _names_columns(names, len(names))


def _heads_whole_squares(head: Row, body: Table) -> bool:
    """Pandas numbers columns from 0. A numbering from 1, or above its own permutations, is a square."""
    width, cells = len(head.cells), [row.cells for row in body]
    if not _names_columns(head.cells, len(cells[0])):
        return False
    if head.cells[0] == 1:
        return len(body) == width and has_equal_sums(cells) and is_varied(cells)
    is_saved_table = " " not in head.text and len(body) != width - 1
    return has_equal_sums(cells[:1]) or (is_saved_table and set(listed(cells[0])) != set(listed(head.cells)))
