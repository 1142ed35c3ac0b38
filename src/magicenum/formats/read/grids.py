"""From rows to grids: where each table ends, and which of its lines are rows."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from numpy.typing import NDArray

from magicenum.formats.read.arrays import Accepted, array_of, has_equal_sums
from magicenum.formats.read.cells import row_of
from magicenum.formats.read.labels import ends_in_word
from magicenum.formats.read.margins import without_margins
from magicenum.formats.read.orders import order_of, size_of
from magicenum.formats.read.rows import MAX_ORDER, Break, Heading, Item, LineError, Number, Row, counted, is_flat
from magicenum.formats.read.tables import separate_grids
from magicenum.formats.read.triples import ClueLists, has_triples
from magicenum.model.cells import Shape
from magicenum.model.errors import quoted

_LONG_TABLE = 256  # Rows; a longer run is read in parts, to bound the memory.
_ENOUGH_SQUARES = 8


class Batch(NamedTuple):
    grids: NDArray[Any]
    """(k, *shape), masked if they have blanks."""
    totals: frozenset[Number] = frozenset()
    """What their margin gives as the sums of lines."""


class Grids:
    """Gathers rows into tables, which end at a break, and reads each table as a whole."""

    def __init__(self, shape: Shape | None, single: bool, accepted: Accepted) -> None:
        self.shape, self.single, self.accepted = shape, single, accepted
        self.on_sheet = False
        self.clue_lists = ClueLists(shape, accepted)
        self.rows: list[Row] = []
        self.run = 0  # How many rows at the end of the table are as long as the last.
        self.filled = 0  # How many of those are not empty.
        self.used = 0  # The most cells that one of those uses.
        self.in_gap = False
        self.layout: tuple[int, int] | None = None
        """The lines that the last grid took, and the cells on each."""
        self.last_shape: Shape = ()
        self.unbroken = False
        """Whether the next row continues a run that was too long to read at once."""
        self.columns: tuple[int, int] | None = None  # Where the cells of that run are, if it has labels too.

    def read(self, items: Iterable[Item]) -> Iterator[Batch | Heading]:
        """The grids that these items bring to an end, and the headings between them."""
        for item in items:
            if isinstance(item, Row):
                yield from self._add(item)
            elif self.rows and not self._ends_at(item):
                self.in_gap = True
            else:
                yield from self.finish()
            if isinstance(item, Heading):
                self.clue_lists.order = item.order or self.clue_lists.order
                yield item

    def finish(self) -> Iterator[Batch | Heading]:
        while self.rows:
            yield from self._read_table()
        self.unbroken = False

    def _add(self, row: Row) -> Iterator[Batch | Heading]:
        if not (width := len(row.cells)):
            return
        used = len(row.span)
        if len(self.rows) == self.run <= 2 and self.used == 1 and self._gives_order(self.rows[-1], width):
            self._take_rows()  # A line before the order gives the number of squares.
        elif self.rows and self._ends_before(row):
            yield from self.finish()
        if self.rows and width != len(self.rows[-1].cells):
            self.run = self.filled = self.used = 0
        self.rows.append(row._replace(after_gap=True) if self.in_gap else row)
        self.run, self.filled, self.used = self.run + 1, self.filled + (used > 0), max(self.used, used)
        self.in_gap = False
        if self._is_long():
            yield from self._read_table()
            self.unbroken = True

    def _gives_order(self, row: Row, width: int) -> bool:
        return len(row.cells) == 1 < width and type(order := row.cells[0]) is int and width in (order, order**2)

    def _ends_before(self, row: Row) -> bool:
        """A lone number may give the next square's order, and `a b c` may head its columns."""
        if len(self.rows) == 1 == len(self.rows[0].cells):
            return self.in_gap
        if len(row.cells) == 1 < self.used:
            return not has_triples(self.rows) and (self.run >= self.used or is_flat(self.used))
        return (
            bool(row.otherwise) and self.used > 2 and has_equal_sums([each.cells for each in self.rows[-self.used :]])
        )

    def _ends_at(self, item: Break | Heading) -> bool:
        if len(self.rows) == 1 == len(self.rows[0].cells):
            return False  # The next row shows whether this is its order.
        if self.shape and len(self.shape) > 2:
            return self.run * self.used % math.prod(self.shape) == 0
        if item is not Break.GAP:
            return True
        if has_triples(self.rows):
            return len(self.rows) > int(self.rows[0].cells[1])
        # Column headings are no row, if a rule follows them.
        run = self.run - (self.run == len(self.rows) > 1 and self.rows[1].after_gap and bool(self.rows[0].otherwise))
        return run >= self.shape[0] or self.used == math.prod(self.shape) if self.shape else run >= self.used

    def _is_long(self) -> bool:
        if self.used > MAX_ORDER:
            return True
        if self.run == _ENOUGH_SQUARES and self.used >= _LONG_TABLE:
            return all(has_equal_sums([row.cells]) for row in self.rows[-self.run :])
        if self.run < _LONG_TABLE or self.run <= 2 * self.used or has_triples(self.rows):
            return False
        size = math.prod(self.shape or (self.used or 1,) * 2)
        return self.filled * self.used % size == 0 or (self.shape is not None and self.used == size + 1)

    def _take_rows(self) -> list[Row]:
        rows, self.rows = self.rows, []
        self.run = self.filled = self.used = 0
        self.in_gap = False
        return rows

    def _read_table(self) -> list[Batch | Heading]:
        """Not lazy, so that the rows are freed before their grids are used."""
        return list(self._grids_of(self._take_rows()))

    def _grids_of(self, rows: list[Row]) -> Iterator[Batch | Heading]:
        if any(row.otherwise for row in rows) and (items := _without_doubt(rows, self.shape)):
            yield from self.read(items)
            return
        if (grid := self.clue_lists.grid_of(rows)) is not None:
            self.layout, self.last_shape = None, grid.shape[1:]
            yield Batch(grid)
            return
        if self._holds_totals(rows):
            yield Heading(rows[0].cells[:1])
            return
        if len(rows[0].cells) == 1 and self.shape in (None, (3, 3)):
            rows = _as_digits(rows)
        if self.unbroken:
            tables = [[row.cut(*self.columns) for row in rows]] if self.columns else []
        else:
            as_given = self.shape in ((len(rows), len(rows[0].cells)), (len(rows[0].cells),))
            as_given |= len(self.shape or ()) > 2 and len(rows[0].cells) == (self.shape or (0,))[-1]
            tables = [] if as_given else separate_grids(rows, self.shape)
            end = len(rows[-1].cells) - ends_in_word(rows[-1])
            self.columns = (end - len(tables[0][0].cells), end) if len(tables) == 1 else None
        for table in tables or [without_margins(rows, self.shape, self.on_sheet)]:
            runs = [list(run) for _, run in groupby(table, key=lambda row: len(row.cells))]
            _require_separate_grids(runs)
            for run in runs:
                cells, width = array_of(run, self.accepted), len(run[0].cells)
                shape = self.last_shape = self._shape_of(run)
                self.layout = (math.prod(shape) // width, width)
                if not self.shape:
                    _require_gaps_between_grids(run, self.layout[0])
                yield Batch(cells.reshape(-1, *shape), frozenset(row.total for row in run if row.total is not None))

    def _holds_totals(self, rows: list[Row]) -> bool:
        """Whether this is one row of equal numbers, under a rule below a square."""
        cells, order = rows[0].cells, self.layout[0] if self.layout else 0
        return len(rows) == 1 and 2 < order <= len(cells) <= order + 1 and len(set(cells)) == 1 and rows[0].has_number

    def _shape_of(self, rows: list[Row]) -> Shape:
        height, width = len(rows), len(rows[0].cells)
        continued = self.unbroken and self.layout and self.layout[1] == width
        if not (shape := self.shape or (self.last_shape if continued else None)):
            if (order := order_of(rows, self.single)) > MAX_ORDER:
                raise LineError(rows[0].line, f"squares may have up to order {MAX_ORDER:,}")
            if self.layout and self.last_shape != (order, order) and _is_cut_short(rows, order, self.layout):
                raise LineError(rows[0].line, f"{size_of(rows)} not make a square like the one before")
            return (order, order)
        if width not in (math.prod(shape), shape[-1], 1) or height * width % math.prod(shape):
            raise LineError(rows[0].line, f"{size_of(rows)} not make a {'×'.join(map(str, shape))} grid")
        return shape


def _without_doubt(rows: list[Row], shape: Shape | None) -> list[Item]:
    """What the table is if some of its doubtful lines are not rows; nothing if the grid has a place for them all."""
    height, width, used = len(rows), len(rows[0].cells), max(len(row.span) for row in rows)
    sure = [row for row in rows if not row.otherwise and row.span]
    is_even = all(len(row.cells) == width for row in rows[:-1]) and width - len(rows[-1].cells) in (0, height > 3)
    only_marks = not any(row.has_number or "#" in row.cells for row in rows if row.otherwise)
    fits = is_even and (not shape or width in (shape[-1], shape[-1] + 1, math.prod(shape)))
    is_needless = bool(sure) and len(sure) % used == 0 and (only_marks or height % used > 0)
    if fits and not is_needless and not (only_marks and is_flat(width) and height not in (width, width + 1)):
        if height % width == 1 < height and not rows[0].has_number and "#" not in rows[0].cells and rows[0].otherwise:
            return [*rows[0].otherwise, *rows[1:]]
        if height >= min(used, 3) or is_flat(width):
            return []
    return [item for row in rows for item in [Break.GAP] * row.after_gap + list(row.otherwise or [row])]


def _as_digits(rows: list[Row]) -> list[Row]:
    """Nine characters with nothing between them are a square of order 3, and no number is taken for order 1."""
    texts = [row.text.strip() for row in rows]
    if all(re.fullmatch(r"[0-9_.?x]{9}", text) for text in texts) and not has_equal_sums([row.cells for row in rows]):
        return [row_of(text, row.line, None) for row, text in zip(rows, texts, strict=True)]
    if len(rows) == 1 and re.fullmatch("[0-9]{4,}", texts[0]):
        advice = "put spaces between the cells, or add --order 1"
        raise LineError(rows[0].line, f"{quoted(texts[0])} may be one number or several; {advice}")
    return rows


def _is_cut_short(rows: list[Row], order: int, layout: tuple[int, int]) -> bool:
    """Whether these rows only happen to make squares, being the start of another one with the last layout."""
    width = len(rows[0].cells)
    if order < 3:
        return width != 2
    return width != order and width <= layout[1] and not has_equal_sums([rows[0].cells])


def _require_separate_grids(runs: list[list[Row]]) -> None:
    """Lines of several lengths are a fault, unless each length makes squares of its own."""
    for run in runs if runs[1:] else ():
        width = len(run[0].cells)
        if width < 3 or (len(run) % width and not is_flat(width)):
            widths = [len(row.cells) for run in runs for row in run]
            usual = max(dict.fromkeys(widths), key=widths.count)
            odd = next(row for run in runs for row in run if len(row.cells) != usual)
            raise LineError(odd.line, f"a row has {counted(len(odd.cells), 'cell')} where others have {usual:,}")


def _require_gaps_between_grids(rows: list[Row], height: int) -> None:
    above = max((index for index, row in enumerate(rows) if row.after_gap), default=0)
    if len(rows) > height and above % height:
        raise LineError(rows[0].line, f"{size_of(rows[:above])} not make a square")
