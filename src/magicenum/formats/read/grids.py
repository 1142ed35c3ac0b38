"""From rows to grids: where each grid ends, and whether a line is a row or a whole square."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read.margins import without_labels, without_margins, without_totals
from magicenum.formats.read.rows import MAX_ORDER, Break, Cells, LineError, Row, counted
from magicenum.formats.read.triples import MAX_BLANKS, clues_of_triples, has_triples
from magicenum.model.cells import Shape

_LONG_SECTION = 256  # Rows; a longer run is read in parts, to bound the memory.
_ENOUGH_SQUARES = 8


class Grids:
    """Gathers rows into sections, which end at a break, and reads each section as a whole."""

    def __init__(self, shape: Shape | None, single: bool) -> None:
        self.shape = shape
        self.single = single
        self.rows: list[Row] = []
        self.run = 0  # How many rows at the end of the section are as long as the last.
        self.filled = 0  # How many of those are not empty.
        self.used = 0  # The most cells that one of those uses.
        self.unwritten = 0  # The blanks that lists of clues have left so far.
        self.gap_after: Row | None = None
        self.layout: tuple[int, int] | None = None
        """The lines that the last grid took, and the cells on each."""
        self.last_shape: Shape = ()
        self.unbroken = False
        """Whether the next row continues a run that was too long to read at once."""

    def add(self, item: Row | Break) -> Iterator[NDArray[Any]]:
        if isinstance(item, Row):
            if self.rows and len(item.cells) != len(self.rows[-1].cells):
                self.run = self.filled = self.used = 0
            self.rows.append(item)
            self.run += 1
            self.filled += item.used > 0
            self.used = max(self.used, item.used)
            if self._is_long():
                yield from self._read_section()
                self.unbroken = True
        elif self.rows and not self._is_whole(item):
            self.gap_after = self.rows[-1]
        else:
            yield from self.finish()

    def finish(self) -> Iterator[NDArray[Any]]:
        if self.rows:
            yield from self._read_section()
        self.unbroken = False

    def _is_whole(self, item: Break) -> bool:
        if self.shape and len(self.shape) > 2:
            return self.run * self.used % math.prod(self.shape) == 0
        if item is Break.END:
            return True
        if has_triples(self.rows):
            return len(self.rows) > int(self.rows[0].cells[1])
        if self.shape:
            return self.run >= self.shape[0] or self.used == math.prod(self.shape)
        return self.run >= self.used

    def _is_long(self) -> bool:
        if self.used > MAX_ORDER:
            return True
        if self.run == _ENOUGH_SQUARES and self.used >= _LONG_SECTION:
            return _side(self.used) is not None and all(_is_semimagic(row.cells) for row in self.rows[-self.run :])
        if self.run < _LONG_SECTION or self.run <= 2 * self.used or has_triples(self.rows):
            return False
        return self.filled * self.used % math.prod(self.shape or (self.used or 1,) * 2) == 0

    def _read_section(self) -> Iterator[NDArray[Any]]:
        rows, self.rows = self.rows, []
        gap_after, self.gap_after = self.gap_after, None
        self.run = self.filled = self.used = 0
        if has_triples(rows) and (clues := clues_of_triples(rows, self.shape)) is not None:
            yield self._grid_of(clues, int(rows[0].cells[0]), rows[0].line)
            return
        if not self.unbroken:
            bare = without_totals(without_labels(rows, self.shape))
            rows = bare if self.shape in (None, (len(bare), len(bare[0].cells))) else rows
        rows = without_margins(rows, self.shape)
        runs = [list(run) for _, run in groupby(rows, key=lambda row: len(row.cells))]
        if len(runs) > 1:
            _require_separate_grids(runs)
        for run in runs:
            width = len(run[0].cells)
            shape = self.last_shape = self._shape_of(run)
            self.layout = (math.prod(shape) // width, width)
            if gap_after and not self.shape:
                _require_gap_between_grids(run, gap_after, self.layout[0])
            yield _array([row.cells for row in run]).reshape(-1, *shape)

    def _grid_of(self, clues: dict[int, int], order: int, line: int) -> NDArray[Any]:
        self.layout, self.last_shape = None, (order, order)
        self.unwritten += order**2 - len(clues)
        if self.unwritten > MAX_BLANKS:
            raise LineError(line, f"a file's lists of clues may leave up to {MAX_BLANKS:,} blanks")
        values = _array([list(clues.values())])
        grid, blanks = np.zeros((1, order, order), values.dtype), np.ones((1, order, order), bool)
        grid.put(list(clues), values)
        blanks.put(list(clues), False)
        return np.ma.MaskedArray(grid, blanks) if len(clues) < order**2 else grid

    def _shape_of(self, rows: list[Row]) -> Shape:
        height, width = len(rows), len(rows[0].cells)
        continued = self.unbroken and self.layout and self.layout[1] == width
        if not (shape := self.shape or (self.last_shape if continued else None)):
            order = _order_of(rows, self.single)
            if order > MAX_ORDER:
                raise LineError(rows[0].line, f"squares may have up to order {MAX_ORDER:,}")
            if self.layout and self.last_shape != (order, order) and _is_cut_short(rows, order, self.layout):
                raise LineError(rows[0].line, f"{_size(rows)} not make a square like the one before")
            return (order, order)
        if width not in (math.prod(shape), shape[-1], 1) or height * width % math.prod(shape):
            raise LineError(rows[0].line, f"{_size(rows)} not make a {'×'.join(map(str, shape))} grid")
        return shape


def _is_cut_short(rows: list[Row], order: int, layout: tuple[int, int]) -> bool:
    """Whether these rows only happen to make squares, being the start of another one with the last layout."""
    width = len(rows[0].cells)
    if order < 3:
        return width != 2
    return width != order and width <= layout[1] and not _is_semimagic(rows[0].cells)


def _order_of(rows: list[Row], single: bool) -> int:
    height, width = len(rows), len(rows[0].cells)
    side = _side(width)
    if width == 1:
        return _order_of_column(rows)
    if side and side > 2:
        return side if _lines_are_squares(rows, side, single) else _order_of_stack(rows)
    return 2 if (height, width) == (1, 4) else _order_of_stack(rows)


def _order_of_stack(rows: list[Row]) -> int:
    height, width = len(rows), len(rows[0].cells)
    if height % width or (width == 2 and height > 2):
        raise _not_a_square(rows)
    return width


def _order_of_column(rows: list[Row]) -> int:
    side = _side(len(rows))
    if side == 1 or (side and _is_semimagic([row.cells[0] for row in rows])):
        return side
    raise _ambiguous(rows, side, 1) if side else _not_a_square(rows)


def _lines_are_squares(rows: list[Row], side: int, single: bool) -> bool:
    """Lines of 9, 16, 25... cells may be squares or rows. Their sums settle it, or else their values."""
    height, width = len(rows), side * side
    if height == 1 or width > MAX_ORDER:
        return True
    if single and height == width:
        return False
    first = _array([row.cells for row in rows[:width]])
    as_lines = 2 * sum(map(_is_semimagic, first)) >= len(first)
    as_rows = height >= width and _is_semimagic(first.ravel())
    # Small squares use the same few values again and again, and a large one does not.
    given = np.sort(np.ma.compressed(first))
    distinct = len(given) and 1 + int(np.count_nonzero(given[1:] != given[:-1]))
    varied = 4 * distinct >= 3 * len(given)
    if as_lines:
        # The images of one square can have equal sums down the columns too, so those count only with varied values.
        if not (as_rows and varied and height % width == 0):
            return True
    elif sum((height == width, as_rows, varied)) >= 2:
        return False
    elif height != width and not as_rows and not (varied and distinct > width and 2 * height > width):
        return True
    elif np.ma.is_masked(first) and distinct <= width and _has_repeats(first.T) and not _has_repeats(first):
        return True  # Puzzles: each line draws on one small set of values, and the columns keep no such rule.
    raise _ambiguous(rows, width, side)


def _has_repeats(lines: NDArray[Any]) -> bool:
    return any(len(set(given.tolist())) < len(given) for given in map(np.ma.compressed, lines))


def _is_semimagic(cells: Cells) -> bool:
    """Equal values do not count, since their sums are equal however they are read."""
    if np.ma.is_masked(cells) or (isinstance(cells, list) and None in cells):
        return False
    square = _array([cells]).reshape(math.isqrt(len(cells)), -1)
    sums = {*square.sum(axis=0).tolist(), *square.sum(axis=1).tolist()}
    return len(sums) == 1 and bool(square.min() < square.max())


def _require_separate_grids(runs: list[list[Row]]) -> None:
    """Lines of several lengths are a fault, unless each length makes squares of its own."""
    rows = [row for run in runs for row in run]
    widths = [len(row.cells) for row in rows]
    for run in runs:
        width = len(run[0].cells)
        if width < 3 or (len(run) % width and (width == 4 or not _side(width))):
            usual = max(dict.fromkeys(widths), key=widths.count)
            odd = next(row for row in rows if len(row.cells) != usual)
            raise LineError(odd.line, f"a row has {counted(len(odd.cells), 'cell')} where others have {usual:,}")


def _require_gap_between_grids(rows: list[Row], gap_after: Row, height: int) -> None:
    above = sum(row.line <= gap_after.line for row in rows)
    if len(rows) > height and above % height:
        raise LineError(rows[0].line, f"{_size(rows[:above])} not make a square")


def _not_a_square(rows: list[Row]) -> LineError:
    advice = f"; if each line is a square, add --order {side}" if (side := _side(len(rows[0].cells))) else ""
    return LineError(rows[0].line, f"{_size(rows)} not make a square{advice}")


def _ambiguous(rows: list[Row], large: int, small: int) -> LineError:
    return LineError(
        rows[0].line,
        f"{counted(len(rows), 'line')} of {counted(len(rows[0].cells), 'cell')} may be read as order {large} "
        f"or as squares of order {small}, one a line; add --order {large} or --order {small}",
    )


def _size(rows: list[Row]) -> str:
    return f"{counted(len(rows), 'row')} of {counted(len(rows[0].cells), 'cell')} {'do' if rows[1:] else 'does'}"


def _side(cells: int) -> int | None:
    side = math.isqrt(cells)
    return side if side * side == cells else None


def _array(rows: list[Cells]) -> NDArray[Any]:
    """int64 if the values fit and Python ints if not; masked if there are blanks."""
    try:
        return np.array(rows, np.int64)
    except (TypeError, OverflowError):
        values = np.array(rows, object)
    blanks = np.equal(values, np.array(None))
    if not blanks.any():
        return values
    values[blanks] = 0
    return np.ma.MaskedArray(_array(values.tolist()), blanks)
