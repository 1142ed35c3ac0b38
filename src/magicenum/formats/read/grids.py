"""From rows to grids: where each table ends, and the grids that it holds."""

import math
import re
from collections.abc import Iterable, Iterator

import numpy as np

from magicenum.formats.read.arrays import Accepted, array_of, has_equal_sums, not_a_number
from magicenum.formats.read.asides import Parting, is_dense, partings
from magicenum.formats.read.cells import is_word, row_of
from magicenum.formats.read.labels import numbered_headings, under_headings
from magicenum.formats.read.margins import without_margins
from magicenum.formats.read.orders import even_runs, shape_of, size_of
from magicenum.formats.read.remarks import remark_of
from magicenum.formats.read.rows import (
    LEAST_ORDER,
    MAX_ORDER,
    Batch,
    Break,
    Doubt,
    Event,
    Found,
    LineError,
    Remark,
    Row,
    Table,
    extent,
    is_flat,
    is_square,
    listed,
)
from magicenum.formats.read.tables import cropped, separate_grids
from magicenum.formats.read.totals import stated_sums
from magicenum.formats.read.triples import MAX_BLANKS, grid_of_clues, has_triples
from magicenum.model.cells import Shape
from magicenum.model.errors import quoted

_LONG_TABLE = 256  # Rows; a longer run is read in parts, to bound the memory.
_ENOUGH_SQUARES = 8


class GridReader:
    """Gathers rows into tables, which end at a break, and reads each table as a whole."""

    def __init__(self, shape: Shape | None, single: bool, accepted: Accepted) -> None:
        self.shape, self.single, self.accepted = shape, single, accepted
        self.on_sheet = False
        self.blanks = 0  # That lists of clues have left.
        self.rows: Table = []
        self.run = 0  # How many rows at the end of the table are as long as the last.
        self.filled = 0  # How many of those are not empty, and not in doubt.
        self.used = 0  # The most cells that one of those uses.
        self.in_gap = True
        self.order: int | None = None  # What a remark states for the next table.
        self.has_order_lines = self.has_titles = False
        self.layout: tuple[int, int] | None = None
        """The lines that the last grid took, and the cells on each."""
        self.last_shape: Shape = ()
        self.last_width = 0  # Of the last table, with its labels.
        self.head: Row | None = None
        self.unbroken = False
        """Whether the next row continues a run that was too long to read at once."""

    def read(self, items: Iterable[Event]) -> Iterator[Found]:
        """The grids that these items bring to an end, and the remarks between them."""
        for item in items:
            if isinstance(item, Row):
                yield from self._add(item)
                continue
            if not self.rows or self._ends_at(item):
                yield from self.finish()
            self.in_gap = True
            if isinstance(item, Remark):
                yield self._noted(item)

    def finish(self) -> Iterator[Found]:
        if self.rows:
            yield from self._read_table()
        self.unbroken = False

    def _noted(self, remark: Remark) -> Remark:
        self.order, self.has_titles = remark.order or self.order, self.has_titles or not self.layout
        return remark

    def _add(self, row: Row) -> Iterator[Found]:
        if not (width := len(row.cells)):
            return
        if self.rows and not row.doubt and self._gives_order(width):
            *before, last = self._take_rows()
            self.has_order_lines, self.in_gap = True, True
            yield from (Remark(each.line, squares=int(each.cells[0])) for each in before)
            yield self._noted(Remark(last.line, order=int(last.cells[0])))
        elif self.rows and self._ends_before(row):
            self._require_no_lost_square(row)
            self.in_gap |= not self.filled or (bool(row.doubt) and self._repeats_head(row))
            yield from self.finish()
        if self.rows and width != len(self.rows[-1].cells):
            self.run = self.filled = self.used = 0
        self.rows.append(row._replace(after_gap=True) if self.in_gap else row)
        self.run, self.in_gap = self.run + 1, False
        if not row.doubt:
            self.filled, self.used = self.filled + bool(span := row.span), max(self.used, len(span))
        if self._is_long():
            yield from self._read_table()
            self.unbroken = not row.doubt

    def _gives_order(self, width: int) -> bool:
        """Whether the table is a line with the order, and perhaps one before it with the number of squares."""
        if not len(self.rows) == self.filled <= 2 or len(self.rows[-1].cells) != 1:
            return False
        is_whole = all(row.has_number and row.cells[0] % 1 == 0 for row in self.rows)
        return is_whole and width > 1 and width in (order := self.rows[-1].cells[0], order + 1, order**2)

    def _repeats_head(self, row: Row) -> bool:
        heads = (self.head, next((each for each in self.rows if each.doubt), None))
        return bool(self.filled) and any(head and listed(head.cells) == row.cells for head in heads)

    def _ends_before(self, row: Row) -> bool:
        last, width = self.rows[-1], len(row.cells)
        if (row.doubt or last.doubt) and (width != len(last.cells) or row.separator != last.separator):
            return True
        if row.doubt is Doubt.WORDS and not is_dense(row):  # A title in a spreadsheet, or a lone clue with a slip.
            side = max(LEAST_ORDER, len(extent(self.rows)))
            return is_flat(self.used) or (self.run >= side if self.filled else not last.doubt)
        if row.doubt:
            return self._repeats_head(row) or (self.filled >= self.used > 0 and not is_flat(self.used))
        if last.doubt is Doubt.WORDS and not is_dense(last) and is_flat(width) and not self.filled:
            return True
        if len(self.rows) == 1 == len(last.cells):
            return self.in_gap
        # A lone number may give the next square's order.
        return width == 1 < self.used and not has_triples(self.rows) and (self.run >= self.used or is_flat(self.used))

    def _ends_at(self, item: Break | Remark) -> bool:
        if len(self.rows) == self.filled == 1 == len(self.rows[0].cells) and item is Break.GAP:
            return False  # The next row shows whether this is its order.
        if self.shape and len(self.shape) > 2 and self.filled:
            return self.filled * self.used % math.prod(self.shape) == 0
        if item is not Break.GAP:
            return True
        if has_triples(self.rows):
            return len(self.rows) > int(self.rows[0].cells[1])
        height = self.run - sum(bool(row.doubt) for row in self.rows[:2] if row is self.rows[0] or not self.filled)
        if self.shape:
            return self.filled > 0 and (height >= self.shape[0] or self.used == math.prod(self.shape))
        width = len(self.rows[-1].cells)
        return height >= (width if self.used in (0, width) else min(width, max(LEAST_ORDER, len(extent(self.rows)))))

    def _is_long(self) -> bool:
        if self.used > MAX_ORDER or (self.run >= _LONG_TABLE and not self.used and self.rows[-1].doubt):
            return True
        if self.run == _ENOUGH_SQUARES and self.used >= _LONG_TABLE:
            return all(has_equal_sums([row.cells]) for row in self.rows[-self.run :])
        if self.run < _LONG_TABLE or self.run <= 2 * self.used or has_triples(self.rows):
            return False
        size = math.prod(self.shape or (self.used or 1,) * 2)
        return self.filled * self.used % size == 0 or (self.shape is not None and self.used > size)

    def _require_no_lost_square(self, row: Row) -> None:
        """Words in the midst of a list of squares, one to a line, are a heading only if they look like one."""
        words = self.rows[0]
        is_inside = len(self.rows) == 1 and not (words.after_gap or self.in_gap or row.doubt or self.has_titles)
        is_list = self.layout and self.layout[0] == 1 and len(row.cells) == self.last_width > 1
        if is_inside and is_list and words.doubt is Doubt.WORDS and not re.search(r"\w\w #?[0-9]", words.text):
            advice = "if it is a remark, begin it with #"
            raise LineError(words.line, f"{quoted(words.text.strip())} stands where a square should; {advice}")

    def _take_rows(self) -> Table:
        rows, self.rows = self.rows, []
        self.run = self.filled = self.used = 0
        return rows

    def _read_table(self) -> list[Found]:
        """Not lazy, so that the rows are freed before their grids are used."""
        rows, faults = self._take_rows(), []
        before = self.layout, self.last_shape, self.head
        for parting in partings(rows, self.on_sheet):
            self.layout, self.last_shape, self.head = before
            above = [self._noted(remark_of(row.text, row.line)) for row in _remarks(parting.above)]
            try:
                found = list(self._grids_of(parting))
            except LineError as fault:
                faults.append(fault)
                continue
            width = len(rows[-1].cells) if found else self.last_width
            is_list = self.layout and self.layout[0] == 1 and self.layout[1] > 4
            if is_list and (lost := parting.lost_square(width)):
                word = next((cell for cell in lost.cells if is_word(cell)), None)
                faults.append(not_a_number(word or lost.cells[0], lost.line, self.accepted))
                continue
            self.last_width, self.order = width, None if found else self.order
            self.has_titles &= bool(before[0]) or not (found and self.head and len(above) == 1)
            return [*above, *found, *(remark_of(row.text, row.line) for row in _remarks(parting.others))]
        # A slip in a line that has numbers too says more than a grid that lacks a row.
        has_slip = any(row.doubt and (row.has_number or None in row.cells) for row in rows)
        raise next((fault for fault in faults if has_slip and "not a number" in str(fault)), faults[0])

    def _grids_of(self, parting: Parting) -> Iterator[Found]:
        rows = _without_end_comments(parting.body)
        if not rows or (self.has_order_lines and [listed(row.cells) for row in rows] in ([[0]], [[-1]])):
            return
        if (grid := grid_of_clues(rows, self.shape, self.accepted)) is not None:
            self.blanks += grid.size - np.ma.count(grid)
            if self.blanks > MAX_BLANKS:
                raise LineError(rows[0].line, f"a file's lists of clues may leave up to {MAX_BLANKS:,} blanks")
            self.layout, self.last_shape = None, grid.shape[1:]
            yield Batch(grid)
            return
        if self._holds_totals(rows):
            yield Remark(rows[0].line, listed(rows[0].cells))
            return
        shape = self.shape
        if not shape and (order := self.order) and len(rows[-1].cells) in (order, order**2):
            shape = (order, order)
        if len(rows[0].cells) == 1 and shape in (None, (3, 3)):
            rows = _as_digits(rows)
        elif len(rows) == 1 and shape in (None, (2, 2)) and re.fullmatch(r"\S+ [^\s/]+/[^\s/]+ \S+", rows[0].text):
            rows = [row_of(part.split(), rows[0].line, None) for part in rows[0].text.split("/")]  # It is no fraction.
        for table in self._tables_in(rows, parting.head, shape):
            yield from (self._batch_of(run, shape) for run in even_runs(table))

    def _tables_in(self, rows: Table, head: Row | None, shape: Shape | None) -> list[Table]:
        width = len(rows[0].cells)
        as_given = shape and shape[-1] == width and (len(shape) != 2 or shape[0] == len(rows))
        if self.unbroken:
            head = self.head
        elif not as_given:
            inner = [] if is_square(rows) else cropped(rows)
            for table in (rows, inner) if inner and not any(row.has_empty for row in inner[1:]) else (rows,):
                if numbered := numbered_headings(table, shape, self.on_sheet):
                    head, rows = numbered, table[1:]
                    break
        named = under_headings(head, rows, shape) if head and not as_given else []
        self.head = head if named else None
        if named and not shape and not is_flat(side := len(named[0].cells)):
            shape = (side, side)
        rows = named or rows
        tables = [] if as_given else separate_grids(rows, shape, has_labels=not named)
        return tables or [without_margins(rows, shape, self.on_sheet)]

    def _batch_of(self, rows: Table, shape: Shape | None) -> Batch:
        cells, width = array_of(rows, self.accepted), len(rows[0].cells)
        if not shape and self.unbroken and self.layout and self.layout[1] == width:
            shape = self.last_shape
        self.last_shape = shape_of(rows, shape, self.single, self.layout, self.last_shape)
        self.layout = (height := math.prod(self.last_shape) // width, width)
        above = max((index for index, row in enumerate(rows) if row.after_gap), default=0)
        if not self.shape and len(rows) > height and above % height:  # A gap must lie between grids.
            raise LineError(rows[0].line, f"{size_of(rows[:above])} not make a square")
        return Batch(cells.reshape(-1, *self.last_shape), stated_sums(rows, height))

    def _holds_totals(self, rows: Table) -> bool:
        """Whether this is one row of equal numbers, under a rule below a square."""
        cells, order = rows[0].cells, self.layout[0] if self.layout else 0
        return len(rows) == 1 and 2 < order <= len(cells) <= order + 2 and len(set(cells)) == 1 and rows[0].has_number


def _remarks(rows: Table) -> Table:
    return [row for row in rows if row.doubt and not (row.doubt is Doubt.MARKS and row.cells[0] != "#")]


def _without_end_comments(rows: Table) -> Table:
    """In `3 5 7 # 15`, the # is a blank only if the other rows are as long."""
    width = min((len(row.cells) for row in rows), default=0)
    return [row.cut(0, width) if listed(row.cells[width : width + 1]) == ["#"] else row for row in rows]


def _as_digits(rows: Table) -> Table:
    """Nine characters with nothing between them are a square of order 3, and no number is taken for order 1."""
    texts = [row.text.strip() for row in rows]
    form = r"[0-9_.?]{3}" if len(rows) == 3 else r"[0-9_.?x]{9}"
    if all(re.fullmatch(form, text) for text in texts) and not has_equal_sums([row.cells for row in rows]):
        return [row_of(text, row.line, None) for row, text in zip(rows, texts, strict=True)]
    if len(rows) == 1 and re.fullmatch("[0-9]{4,}", texts[0]):
        advice = "put spaces between the cells, or add --order 1"
        raise LineError(rows[0].line, f"{quoted(texts[0])} may be one number or several; {advice}")
    return rows
