"""Grids as puzzles: their exact numbers, their blanks and unknowns, and what the remarks beside each say."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from typing import Any

from magicenum.formats.numerals import Notation, notation_of, written
from magicenum.formats.read.arrays import has_equal_sums
from magicenum.formats.read.cells import formula_of
from magicenum.formats.read.rows import Found, LineError, Number, Remark
from magicenum.model.errors import InputError, quoted
from magicenum.model.values import parse_values

_LOOKALIKES = {"O": "0", "o": "0", "l": "1", "I": "1"}


@dataclass(frozen=True)
class PrintedPuzzle:
    cells: tuple[tuple[Fraction | None, ...], ...]
    """The rows, with None for each blank and each formula."""
    sum: Fraction | None
    """The magic sum, if a title or the margin gives it."""
    notation: Notation
    formulas: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """The cells such as x or 2y + 3, by row and column from 0."""
    values: str | None = None
    """The numbers that a title says to use, as for Problem."""
    product: Fraction | None = None
    """That of every line, if a title gives it."""
    unexplained: Mapping[Number, int] = field(default_factory=dict)
    """The other numbers in its remarks, any of which may be meant for the sum, with their lines."""

    def whole_cells(self) -> list[list[int | None]]:
        """For a puzzle that was read without fractions."""
        return [[None if cell is None else int(cell) for cell in row] for row in self.cells]

    def whole_sum(self) -> int | None:
        if self.sum is not None and self.sum.denominator > 1:
            raise InputError(
                f"The puzzle's sum {self.notation.write(self.sum)} is not a whole number; `solve` takes it."
            )
        return None if self.sum is None else int(self.sum)


def printed_puzzle(rows: list[list[Any]], zero_may_be_blank: bool, remarks: Sequence[Remark] = ()) -> PrintedPuzzle:
    """0 marks a blank only where nothing else does, and the grid is not finished as it stands. Errors are clauses."""
    cells = [cell for row in rows for cell in row]
    numbers = [cell for cell in cells if isinstance(cell, int | Fraction)]
    total, values = _stated_sum(remarks, numbers), _stated_values(remarks, numbers, len(cells))
    formulas = _formulas(rows, None in cells)
    is_value = cells.count(0) == 1 and (has_equal_sums(rows) or (values and 0 in parse_values(values)))
    zero = None if zero_may_be_blank and len(numbers) == len(cells) and not is_value else Fraction(0)
    exact = (tuple(None if c is None or isinstance(c, str) else Fraction(c) or zero for c in row) for row in rows)
    notation = notation_of(numbers if any(number.denominator > 1 for number in numbers) else [*numbers, total])
    unexplained = {number: remark.line for remark in remarks for number in remark.others}
    product = next((Fraction(remark.product) for remark in reversed(remarks) if remark.product), None)
    exact_total = None if total is None else Fraction(total)
    return PrintedPuzzle(tuple(exact), exact_total, notation, formulas, values, product, unexplained)


def _formulas(rows: list[list[Any]], has_blanks: bool) -> dict[tuple[int, int], str]:
    """A letter is an unknown, unless it is the grid's only mark for a blank."""
    texts = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row) if isinstance(cell, str)}
    marks = {text.lower() for text in texts.values()}
    if len(texts) > 1 and len(marks) == 1 == len(min(marks)) and not has_blanks:
        return {}
    letters = {letter for text in texts.values() for letter in formula_of(text) or () if letter}
    for (row, column), text in texts.items():
        if re.fullmatch("[0-9]*[OolI]", text) and (len(text) > 1 or letters <= _LOOKALIKES.keys()):
            meant = text[:-1] + _LOOKALIKES[text[-1]]
            raise InputError(
                f"{quoted(text)} in r{row + 1}c{column + 1} may be {meant}; write that, _ or another letter."
            )
    return texts


def _stated_sum(remarks: Sequence[Remark], numbers: list[Number]) -> Number | None:
    stated = {total: remark.line for remark in remarks for total in remark.sums}
    if len(stated) > 1:
        sums = " and ".join(map(written, sorted(stated)[:2]))
        raise LineError(max(stated.values()), f"a puzzle is given the different sums {sums}")
    for total, line in stated.items():
        if numbers and (unit := notation_of([total]).unit) and notation_of(numbers).unit not in ("", unit):
            raise LineError(line, f"the sum is in {unit}, but the cells are in {notation_of(numbers).unit}")
    return next(iter(stated), None)


def _stated_values(remarks: Sequence[Remark], numbers: list[Number], size: int) -> str | None:
    """A list may have only the numbers that are missing."""
    values = next((remark.values for remark in reversed(remarks) if remark.values), None)
    given = [number for number in numbers if number]
    if values and len(parse_values(values)) < size <= len(parse_values(values)) + len(given):
        return ",".join([values, *map(str, given)])
    return values


def printed_puzzles(found: Iterable[Found], zero_may_be_blank: bool) -> Iterator[PrintedPuzzle]:
    """A puzzle's remarks are above it, unless only the last grid has a sum after it.

    They hold up to the next remarks. A sum or values above several titles hold until others are stated.
    """
    # Runs of remarks and of grids by turns, with remarks at both ends.
    runs: list[Any] = [list(run) for _, run in groupby([Remark(), *found, Remark()], type)]
    runs[-1].pop()
    between, tables = runs[::2], runs[1::2]
    is_below = _has_sum(between[-1]) and not _has_sum(between[0])
    general: list[Remark] = []
    for number, table in enumerate(tables):
        remarks = [*between[number + is_below]]
        remarks += between[0] if is_below and not number else between[-1] if number + 1 == len(tables) else []
        kept = [each for each in general if not (each.sums and _has_sum(remarks))]
        general = kept if is_below else [*kept, *between[number][:-1]]
        grids = [(grid, batch.sums[at : at + 1]) for batch in table for at, grid in enumerate(batch.grids)]
        for index, (grid, margin) in enumerate(grids):
            own = [each._replace(sums=[each.sums[index]]) if len(each.sums) == len(grids) else each for each in remarks]
            rows = grid.reshape(-1, grid.shape[-1]).tolist()
            yield printed_puzzle(rows, zero_may_be_blank, [*kept, *own, *filter(None, margin)])


def _has_sum(remarks: list[Remark]) -> bool:
    return any(remark.sums for remark in remarks)
