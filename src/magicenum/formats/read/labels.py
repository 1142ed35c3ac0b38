"""Taking the labels off a table, as data frames and spreadsheets save them."""

import math
import re
from itertools import groupby
from typing import Any

from magicenum.formats.read.arrays import is_varied
from magicenum.formats.read.cells import is_word
from magicenum.formats.read.rows import (
    LEAST_ORDER,
    SUM_NAME,
    Cells,
    LineError,
    Row,
    Table,
    extent,
    is_flat,
    is_number,
    listed,
    sum_of,
)
from magicenum.model.cells import Shape
from magicenum.model.errors import quoted


def under_headings(head: Row, rows: Table, shape: Shape | None) -> Table:
    """The columns that have names of one kind, such as c1 to c9, if those can hold grids; otherwise nothing.

    A column of sums is kept as the rows' totals. The others are the user's own.
    """
    names = ["" if name is None else str(name) for name in listed(head.cells)]
    if any(len(row.cells) != len(names) for row in rows):
        return []
    totals = [at for at, name in enumerate(names) if re.fullmatch(rf"(?:row )?{SUM_NAME}s?", name, re.IGNORECASE)]
    filled, used = [row for row in rows if row.span], extent(rows)
    for kind in (_kind_of_name, bool):
        runs = [list(run) for key, run in groupby(range(len(names)), [*map(kind, names)].__getitem__) if key]
        core = [at for at in max(runs, key=len, default=[]) if at not in totals]
        side = len(core)
        unnamed = [[row.cells[at] for row in filled] for at in used if not names[at]]
        fits = is_flat(side) or side in (len(filled), len(filled) - 1, len(rows)) or not len(filled) % max(side, 1)
        fits = side in (shape[-1], math.prod(shape)) if shape else fits or len(filled) < side <= len(rows)
        is_all = side == len(names) and kind is _kind_of_name
        if side >= LEAST_ORDER and (fits or is_all) and all(map(_are_names, unnamed)):
            columns = _in_order({names[at]: at for at in core}) if len({names[at] for at in core}) == side else core
            rows = _without_total_row(rows, core) if is_flat(side) else rows
            return [_with_total(row, totals[:1])._replace(cells=_taken(row.cells, columns)) for row in rows]
    return []


def _in_order(columns: dict[str, int]) -> list[int]:
    """By their names if those count, as c1, c10, c2 and c, b, a do."""
    keys = {name: [*map(int, re.findall("[0-9]{1,9}", name))] or [ord(name[0].lower())] for name in columns}
    firsts = {key[0] for key in keys.values()}
    counts = len(set(map(_kind_of_name, columns))) == 1 and max(firsts) - min(firsts) < len(firsts)
    return [columns[name] for name in (sorted(columns, key=keys.__getitem__) if counts else columns)]


def _taken(cells: Cells, columns: list[int]) -> Cells:
    return [cells[at] for at in columns] if isinstance(cells, list) else cells[columns]


def _without_total_row(rows: Table, columns: list[int]) -> Table:
    """Below a list of squares, a row that is named Total is no square."""
    if not re.fullmatch(f"{SUM_NAME}s?", str(rows[-1].cells[0]), re.IGNORECASE):
        return rows
    for at in columns:
        if rows[-1].cells[at] != sum_of([row.cells[at] for row in rows[:-1]]):
            raise LineError(rows[-1].line, f"{quoted(rows[-1].cells[at])} is not the total of its column")
    return rows[:-1]


def _kind_of_name(name: str) -> str:
    return "a" if len(name) == 1 and name.isalpha() else re.sub("[0-9]+", "0", name)


def _are_names(column: list[Any]) -> bool:
    return "" not in column[:-1] and None not in column and (len(set(column)) == len(column) or len(column) > 2)


def _with_total(row: Row, columns: list[int]) -> Row:
    for total in (listed(row.cells)[at] for at in columns):
        if total and not is_number(total):
            raise LineError(row.line, f"the sum {quoted(total)} is not a number")
        row = row._replace(total=total if is_number(total) else None)
    return row


def numbered_headings(rows: Table, shape: Shape | None, on_sheet: bool) -> Row | None:
    """The first row, if it counts the columns from 0 or 1 as pandas does, and the grids below do not need it."""
    head, body = rows[0], rows[1:]
    width = len(rows[-1].cells)
    has_corner = len(head.cells) == width - 1 or head.cells[0] in ("", None)
    side = width - has_corner
    if not body or side < LEAST_ORDER or not _counts_up(listed(head.cells)[-side:], side):
        return None
    if has_corner:
        is_head = len(body) != side or _counts_up([row.cells[0] for row in body], side) or is_word(body[0].cells[0])
        return head._replace(cells=["", *listed(head.cells)[-side:]]) if is_head and _fits(body, side) else None
    if not is_flat(width) and not (shape and width == math.prod(shape)):
        if len(rows) == width and head.cells[0] == 0 and any(row.has_empty for row in body):
            raise LineError(head.line, "this may be a row or column headings; write the blanks as _")
        return head if len(body) % width == 0 else None
    if len(body) == width and is_varied([row.cells for row in body]):
        return head
    is_spaced = not (head.separator or on_sheet)  # No data frame is saved so.
    if head.cells[0] == 1 or is_spaced or (len(rows) == width and is_varied([row.cells for row in rows])):
        return None
    is_like_next = set(listed(body[0].cells)) == set(listed(head.cells))
    if is_like_next and not shape:
        raise LineError(head.line, "this may be a square or column headings; add --order, or begin the line with #")
    return None if is_like_next else head


def without_labels(rows: Table, shape: Shape | None) -> Table:
    """For a table with no headings: drop a line that gives the order, row names and a last column of words."""
    head, body = rows[0], rows[1:]
    width = len(rows[-1].cells)
    if any(len(row.cells) != width for row in body) or not head.span:
        return rows
    top = listed(head.cells)
    is_whole = is_flat(width) or (shape and width == math.prod(shape))
    is_no_row = top[: head.span.stop] in ([width], [width] * 2, [None] * width)
    if len(body) == width >= LEAST_ORDER and is_no_row and not is_whole:
        return body
    if len(top) != width:
        return rows
    if (_fits(rows, width - 1) or _fits(rows, width - 2)) and all(is_word(row.cells[-1]) for row in rows):
        return without_labels([row.cut(0, -1) for row in rows], shape)
    names = [row.cells[0] for row in rows]
    are_words = all(isinstance(name, str) and name for name in names) and len(set(names)) == len(names)
    is_index = is_flat(width - 1) and type(names[0]) is int and names == [*range(names[0], names[0] + len(names))]
    is_named = are_words or (len(rows) > 1 and (is_index or _counts_up(names, len(names))))
    if is_named and _fits(rows, width - 1) and (len(rows) != width or is_index):
        return [row.cut(1) for row in rows]
    return rows


def _fits(rows: Table, width: int) -> bool:
    return width >= LEAST_ORDER and (len(rows) % width == 0 or len(rows) == width + 1 or is_flat(width))


def _counts_up(cells: list[Any], count: int) -> bool:
    return cells in ([*range(count)], [*range(1, count + 1)])
