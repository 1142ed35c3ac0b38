"""Grids as puzzles: their exact numbers, which cells are blank, and the sum that goes with each."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from magicenum.formats.numerals import Notation, notation_of
from magicenum.formats.read.arrays import has_equal_sums
from magicenum.formats.read.grids import Batch
from magicenum.formats.read.rows import Heading, Number
from magicenum.model.errors import InputError


class PrintedPuzzle(NamedTuple):
    cells: tuple[tuple[Fraction | None, ...], ...]
    """The rows, with None for each blank."""
    sum: Fraction | None
    """The magic sum, if a title or the margin gives it."""
    notation: Notation

    def whole_cells(self) -> list[list[int | None]]:
        """For a puzzle that was read without fractions."""
        return [[None if cell is None else int(cell) for cell in row] for row in self.cells]

    def whole_sum(self) -> int | None:
        if self.sum is not None and self.sum.denominator > 1:
            raise InputError(
                f"The puzzle's sum {self.notation.write(self.sum)} is not a whole number; `solve` takes it."
            )
        return None if self.sum is None else int(self.sum)


def printed_puzzle(rows: list[list[Number | None]], total: Number | None, zero_may_be_blank: bool) -> PrintedPuzzle:
    """0 marks a blank only where nothing else does, and the grid is not finished as it stands."""
    cells = [cell for row in rows for cell in row]
    if zero_may_be_blank and None not in cells and not (cells.count(0) == 1 and has_equal_sums(rows)):
        rows = [[cell or None for cell in row] for row in rows]
    exact = tuple(tuple(None if cell is None else Fraction(cell) for cell in row) for row in rows)
    notation = notation_of(cells if any(cell and cell.denominator > 1 for cell in cells) else [*cells, total])
    return PrintedPuzzle(exact, None if total is None else Fraction(total), notation)


def with_sums(found: Iterable[Batch | Heading]) -> Iterator[tuple[Any, Number | None]]:
    """Each grid, and its sum. That is stated above it, unless only the last grid has one after it, or in its margin.

    A sum holds up to the next heading. If it stands above several headings, it holds up to the next sum.
    """
    groups: list[Any] = [list(group) for _, group in groupby(found, type)]
    headings = [group for group in groups if isinstance(group[0], Heading)]
    if groups and isinstance(groups[0][0], Batch):
        headings.insert(0, [])
    batches = [group for group in groups if isinstance(group[0], Batch)]
    is_below = len(headings) > len(batches) and _sums_in(headings[-1]) and not _sums_in(headings[0])
    general: Sequence[Number] = ()
    for titles, group in zip(headings[bool(is_below) :], batches, strict=False):
        sums = _sums_in(titles) or general
        if _sums_in(titles) and not is_below:
            general = () if titles[-1].sums else sums
        grids = [(grid, batch.totals) for batch in group for grid in batch.grids]
        for index, (grid, totals) in enumerate(grids):
            stated = {*totals, *([sums[index]] if len(sums) == len(grids) else sums)}
            if len(stated) > 1:
                raise InputError("a puzzle is given the different sums {} and {}.".format(*sorted(stated)))
            yield grid, stated.pop() if stated else None


def _sums_in(headings: list[Heading]) -> Sequence[Number]:
    return next((heading.sums for heading in reversed(headings) if heading.sums), ())
