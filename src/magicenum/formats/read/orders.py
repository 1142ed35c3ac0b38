"""The order of the squares that some rows of one length make: each line may be a row, or a whole square."""

import math
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read.arrays import distinct, given_numbers, has_equal_sums, is_varied
from magicenum.formats.read.rows import MAX_ORDER, Cells, LineError, Row, Table, counted, is_flat, is_number
from magicenum.model.cells import Shape
from magicenum.model.rules.base import commonest


def shape_of(rows: Table, shape: Shape | None, single: bool, layout: tuple[int, int] | None, last: Shape) -> Shape:
    """That of their grids, which may have been stated. `layout` and `last` are those of the grid before."""
    line, width = rows[0].line, len(rows[0].cells)
    if shape:
        if width not in (math.prod(shape), shape[-1], 1) or len(rows) * width % math.prod(shape):
            raise LineError(line, f"{size_of(rows)} not make a {'×'.join(map(str, shape))} grid")
        return shape
    if (order := _order_of(rows, single)) > MAX_ORDER:
        raise LineError(line, f"squares may have up to order {MAX_ORDER:,}")
    # They may only happen to make squares, being the start of another one with the last layout.
    is_other = layout and last != (order, order) and width != max(order, 2) and (order < 3 or width <= layout[1])
    if is_other and (order < 3 or not has_equal_sums([rows[0].cells])):
        raise LineError(line, f"{size_of(rows)} not make a square like the one before")
    return (order, order)


def _order_of(rows: Table, single: bool) -> int:
    """`single` says that one large grid is likelier than many small ones."""
    height, width = len(rows), len(rows[0].cells)
    if width == 1:
        if height == 1 or has_equal_sums([row.cells for row in rows]):
            return math.isqrt(height)
        if math.isqrt(height) ** 2 == height:
            raise _ambiguous(rows, math.isqrt(height), 1)
    elif (height, width) == (1, 4) or (is_flat(width) and _lines_are_squares(rows, single)):
        return math.isqrt(width)
    elif height % width == 0 and (width > 2 or height == 2):
        return width
    advice = ""
    if width % height == 0 and width > height > 2:
        advice = f"; if they are squares side by side, add --order {height}"
    elif math.isqrt(width) ** 2 == width:
        advice = f"; if each line is a square, add --order {math.isqrt(width)}"
    raise LineError(rows[0].line, f"{size_of(rows)} not make a square{advice}")


def order_of_array(cells: NDArray[Any], single: bool) -> int:
    lines = cells.tolist() if np.ma.isMaskedArray(cells) or cells.dtype == object else cells
    return _order_of([Row(number, line) for number, line in enumerate(lines, 1)], single)


def size_of(rows: Table) -> str:
    return f"{counted(len(rows), 'row')} of {counted(len(rows[0].cells), 'cell')} {'do' if rows[1:] else 'does'}"


def _lines_are_squares(rows: Table, single: bool) -> bool:
    """Lines of 9, 16, 25... cells may be squares or rows. Their sums settle it, or else their values."""
    height, width = len(rows), len(rows[0].cells)
    if height == 1 or width > MAX_ORDER:
        return True
    first = [row.cells for row in rows[:width]]
    as_lines = 2 * sum(has_equal_sums([cells]) for cells in first) >= len(first)
    as_rows, varied = height >= width and has_equal_sums(first), is_varied(first)
    if as_lines:
        # The images of one square can have equal sums down the columns too, so those count only with varied values.
        if not (as_rows and varied and height % width == 0):
            return True
    elif sum((height == width, as_rows, varied)) >= 2:
        return False
    else:
        values = distinct(given := given_numbers(first))
        if height != width and not as_rows and not (varied and values > width and 2 * height > width):
            return True
        # Puzzles: each line draws on one small set of values, and the columns keep no such rule.
        has_blanks = len(given) < len(first) * width or int((given == 0).sum()) > len(first)
        has_few_values = values - (0 in given) <= width
        if has_blanks and has_few_values and _has_repeats([*zip(*first, strict=True)]) and not _has_repeats(first):
            return True
    if single and height == width:
        return False
    raise _ambiguous(rows, width, math.isqrt(width))


def _has_repeats(lines: list[Cells]) -> bool:
    return any(len(set(given := [*filter(is_number, filter(None, line))])) < len(given) for line in lines)


def _ambiguous(rows: Table, large: int, small: int) -> LineError:
    return LineError(
        rows[0].line,
        f"{counted(len(rows), 'line')} of {counted(len(rows[0].cells), 'cell')} may be read as order {large} "
        f"or as squares of order {small}, one a line; add --order {large} or --order {small}",
    )


def even_runs(rows: Table) -> list[Table]:
    """The runs of lines of one length. Several are a fault, unless each makes squares of its own."""
    runs = [list(run) for _, run in groupby(rows, key=lambda row: len(row.cells))]
    for run in runs if runs[1:] else ():
        if (width := len(run[0].cells)) < 3 or (len(run) % width and not is_flat(width)):
            usual = commonest(len(row.cells) for row in rows)
            odd = next(row for row in rows if len(row.cells) != usual)
            raise LineError(odd.line, f"a row has {counted(len(odd.cells), 'cell')} where others have {usual:,}")
    return runs
