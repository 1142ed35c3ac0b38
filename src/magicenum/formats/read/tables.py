"""From a table to the grids in it: labels, totals and margins come off, and grids side by side are parted."""

import math
import re
from itertools import pairwise

from magicenum.formats.read.arrays import has_equal_sums, is_varied
from magicenum.formats.read.labels import without_labels
from magicenum.formats.read.rows import LEAST_ORDER, LineError, Table, extent, is_flat, is_square, listed, sum_of
from magicenum.formats.read.totals import without_totals
from magicenum.model.cells import Shape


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


def separate_grids(rows: Table, shape: Shape | None, has_labels: bool) -> list[Table]:
    """The grids of a table that has labels, totals or several in a row; nothing if it has none of those."""
    cells = [row.cells for row in rows]
    is_small = len(rows) < 2 * LEAST_ORDER and is_square(rows)
    sums = (
        {sum_of(line) for line in (*map(listed, cells), *zip(*map(listed, cells), strict=True))} if is_small else set()
    )
    if len(sums) == 1 and None not in sums:  # Most are such squares, and have nothing round them.
        return []
    starts = [at for at, row in enumerate(rows) if at and (row.after_gap or bool(row.span) != bool(rows[at - 1].span))]
    bands = [band for top, end in pairwise([0, *starts, None]) if (band := rows[top:end])[0].span]
    found = [
        _grids_of_band(band, shape, has_labels) or [*filter(_is_solid_square, [cropped(band) or band])]
        for band in (bands if bands[1:] and min(map(len, bands)) >= LEAST_ORDER else ())
    ]
    if not found or not all(found):
        return _grids_of_band(rows, shape, has_labels)
    if not shape and is_square(rows) and is_varied(cells):  # It may be one square, printed in blocks.
        if has_equal_sums(cells) or "|" in rows[0].text:
            return []
        if not has_equal_sums([row.cells for row in found[0][0]]):
            advice = f"add --order {len(rows)} or --order {len(bands[0])}"
            raise LineError(rows[0].line, f"these blocks may be one square or several; {advice}")
    return [grid for grids in found for grid in grids]


def _is_solid_square(rows: Table) -> bool:
    return is_square(rows) and not any(row.has_empty for row in rows)


def _grids_of_band(rows: Table, shape: Shape | None, has_labels: bool) -> list[Table]:
    for table in filter(None, (rows, cropped(rows))):
        blocks = side_by_side(table, shape) or [without_labels(table, shape) if has_labels else table]
        grids = list(map(without_totals, blocks))
        first, width = grids[0], len(grids[0][0].cells)
        suits = not shape or width == math.prod(shape) or (shape == (width, width) and len(first) % width == 0)
        # Among empty cells that make a square as they stand, a label may well be a clue.
        is_sure = table is rows or len(rows) != len(rows[0].cells) or first[0].total is not None
        if first is not table and suits and (is_sure or grids[1:] or _is_solid_square(first)):
            return grids
    return []


def cropped(rows: Table) -> Table:
    """Without the empty rows and columns at its edges; nothing if it has none."""
    filled = [at for at, row in enumerate(rows) if row.span]
    left, right = extent(rows).start, extent(rows).stop
    if not filled or (len(filled) == len(rows) and not left and right == max(len(row.cells) for row in rows)):
        return []
    return [row.cut(left, right) for row in rows[filled[0] : filled[-1] + 1]]
