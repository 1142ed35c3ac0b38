"""Taking the sums of its lines off the edge of a grid."""

from typing import Any

from magicenum.formats.read.arrays import has_equal_sums
from magicenum.formats.read.rows import LEAST_ORDER, Cells, LineError, Table, is_flat, is_number, listed

_LINES_TESTED = 8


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
            corner = [listed(row.cells[:_LINES_TESTED]) for row in rows]
            lines = [(listed(inner[at]), listed(rows[at].cells)[-1]) for at in some if beside]
            lines += [([cells[at] for cells in corner[:-1]], corner[-1][at]) for at in some if below]
            if _are_totals(lines, rows, inner):
                stated = {total for _, total in lines if is_number(total)}
                total = stated.pop() if len(stated) == 1 else None
                return [row._replace(cells=cells, total=total) for row, cells in zip(rows, inner, strict=False)]
    return rows


def _are_totals(lines: list[tuple[list[Any], Any]], rows: Table, inner: list[Cells]) -> bool:
    """Most are the sums of their lines; or they are all one number, which no cell of the grid has."""
    full = [(cells, total) for cells, total in lines if all(map(is_number, [*cells, total]))]
    right = sum(0 != total == sum(cells) for cells, total in full)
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
