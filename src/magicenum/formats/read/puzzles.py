"""Grids as puzzles: their exact numbers, which cells are blank, and the sum that they state."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from magicenum.formats.numerals import Notation, notation_of

Number = int | Fraction


class PrintedPuzzle(NamedTuple):
    cells: tuple[tuple[Fraction | None, ...], ...]
    """The rows, with None for each blank."""
    sum: Fraction | None
    """The magic sum, if a title or the margin gives it."""
    notation: Notation


def printed_puzzle(
    rows: Sequence[Sequence[Number | None]], total: Number | None, zero_may_be_blank: bool
) -> PrintedPuzzle:
    """0 marks a blank only where nothing else does, and the grid is not finished as it stands."""
    cells = [cell for row in rows for cell in row]
    if zero_may_be_blank and None not in cells and not _is_finished(rows):
        rows = [[cell or None for cell in row] for row in rows]
    exact = tuple(tuple(None if cell is None else Fraction(cell) for cell in row) for row in rows)
    notation = notation_of(cells if any(cell is not None and cell % 1 for cell in cells) else [*cells, total])
    return PrintedPuzzle(exact, None if total is None else Fraction(total), notation)


def _is_finished(rows: Sequence[Sequence[Number | None]]) -> bool:
    sums = {sum(filter(None, line)) for line in (*rows, *zip(*rows, strict=True))}
    return len(sums) == 1 and sum(row.count(0) for row in rows) == 1 < len(rows)
