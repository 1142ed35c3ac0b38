"""Taking the sums of its lines off the edge of a grid, and holding each to its line."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from magicenum.formats.numerals import written
from magicenum.formats.read.arrays import has_equal_sums
from magicenum.formats.read.rows import (
    LEAST_ORDER,
    LineError,
    Number,
    Remark,
    Table,
    is_flat,
    is_number,
    listed,
    sum_of,
)
from magicenum.model.errors import quoted

_LINES_TESTED = 8  # To tell whether there are totals at all, in a grid that may be vast.


class _Total(NamedTuple):
    line: int
    value: Any
    cells: list[Any]


def _common_total(totals: list[_Total]) -> Number | None:
    """Totals are all one number, which is what every line should add up to; or else each is right."""
    stated = [total for total in totals if total.value not in ("", None)]
    if len({total.value for total in stated}) == 1 and is_number(stated[0].value):
        return stated[0].value  # type: ignore[no-any-return]
    values = [total.value for total in stated]
    for total in sorted(stated, key=lambda total: values.count(total.value)):
        if not is_number(total.value):
            raise LineError(total.line, f"the total {quoted(total.value)} is not a number")
        if (found := sum_of(total.cells)) != total.value:
            fault = "differs from the others" if found is None else f"is wrong, as its cells add up to {written(found)}"
            value = total.value if total.value % 1 else int(total.value)
            raise LineError(total.line, f"the total {written(value)} {fault}")
    return None


def stated_sums(rows: Table, height: int) -> list[Remark | None]:
    """For each grid of this height, the sum that the totals of its rows agree on; nothing if none has totals."""
    sums = []
    for top in range(0, len(rows), height) if any(row.total is not None for row in rows) else ():
        total = _common_total([_Total(row.line, row.total, listed(row.cells)) for row in rows[top : top + height]])
        sums.append(None if total is None else Remark(rows[top].line, [total]))
    return sums


def without_totals(rows: Table) -> Table:
    """Drop a column, a row or both at the edges, if they hold the sums of the lines. The rows keep a common one."""
    close = [row for at, row in enumerate(rows, 2) if row.span or at != len(rows)]
    if all(isinstance(row.cells, list) and row.cells[-2:-1] == [""] for row in close):
        close = [row._replace(cells=row.cells[:-2] + row.cells[-1:]) for row in close]  # They stood apart.
    for table, turn in ((rows, list), (close, list), (_turned(rows), _turned)):
        corner = table[0] if len(table) > LEAST_ORDER + 1 and len(table[0].span) == 1 else None
        inner = _inner(table, []) if table else []
        if not inner and corner:  # The antidiagonal's total may stand above the last column.
            inner = _inner(table[1:], [_Total(corner.line, corner.cells[corner.span[0]], [])])
        if inner:
            return turn(inner)
    return rows


def _turned(rows: Table) -> Table:
    return [row._replace(cells=row.cells[::-1]) for row in reversed(rows)]


def _inner(rows: Table, corners: list[_Total]) -> Table:
    for below, beside in ((1, 1), (0, 1), (1, 0)):
        order, foot = len(rows) - below, len(rows[-1].cells)
        if order < LEAST_ORDER or not order <= foot <= order + beside + (beside and below):
            continue
        if any(len(row.cells) != order + beside for row in rows[:order]):
            continue
        if not _are_totals(list(_totals(rows, order, min(order, _LINES_TESTED))), rows, order):
            continue
        inner = [row.cut(0, order) for row in rows[:order]]
        if below:
            last = listed(rows[-1].cells)
            ends = [*last[: foot == order + 2], *last[order + (foot == order + 2) :], rows[-1].total]
            corners = [*corners, *(_Total(rows[-1].line, cell, []) for cell in ends)]
        total = _common_total(list(_totals(rows, order, order)))
        _require_corners(corners, inner, total)
        return [row._replace(total=total) for row in inner]
    return []


def _totals(rows: Table, order: int, count: int) -> Iterator[_Total]:
    """Those of the first `count` rows and columns."""
    for row in rows[:count]:
        if len(row.cells) > order or row.total is not None:
            cells = listed(row.cells)
            yield _Total(row.line, cells[order] if len(cells) > order else row.total, cells[:order])
    if len(rows) > order:
        foot, columns = listed(rows[-1].cells), zip(*(listed(row.cells[:count]) for row in rows[:order]), strict=True)
        under = foot[len(foot) == order + 2 :]
        yield from (_Total(rows[-1].line, value, list(cells)) for value, cells in zip(under, columns, strict=False))


def _are_totals(totals: list[_Total], rows: Table, order: int) -> bool:
    """Most are the sums of their lines; or they are all one number, which no cell of the grid has."""
    width = len(rows[0].cells)
    right = sum(0 != total.value == sum_of(total.cells) for total in totals if is_number(total.value))
    stated = [total.value for total in totals if total.value != "" or len(rows) == width]
    usual = max(stated, key=stated.count, default=None)
    is_most = 2 * right > len(totals) and (right + 1 >= len(totals) or 2 * stated.count(usual) > len(totals))
    is_target = is_number(usual) and usual != 0 and stated.count(usual) >= max(2, len(stated) - (len(stated) > 4))
    if not (is_most or is_target) or has_equal_sums([row.cells for row in rows]):
        return False
    if is_most:
        return True
    if (is_flat(width) and len(rows) != width) or any(usual in row.cells[:order] for row in rows[:order]):
        return False
    if not right and all(sum_of(total.cells) is not None and 0 not in total.cells for total in totals):
        advice = f"add --order {order} or --order {width}" if len(rows) == width else "they fit none of their lines"
        raise LineError(rows[0].line, f"the last cells, which are {usual}, may be totals; {advice}")
    return True


def _require_corners(corners: list[_Total], inner: Table, common: Number | None) -> None:
    """Each is the total of a diagonal or of the whole grid."""
    cells = [listed(row.cells) for row in inner]
    lines = [[row[at] for at, row in enumerate(some)] for some in (cells, cells[::-1])]
    sums = {sum_of(line) for line in (*lines, [cell for row in cells for cell in row])}
    sums |= {common, common * len(inner)} if common else set()
    for corner in corners:
        if corner.value not in ("", None) and corner.value not in sums:
            value = written(corner.value) if is_number(corner.value) else quoted(corner.value)
            raise LineError(corner.line, f"the total {value} is that of neither a diagonal nor the whole grid")
