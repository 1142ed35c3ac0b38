"""From the cells of rows to exact arrays, and the evidence that cells give of being a square."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.numerals import Numeral, numeral_of_float, parse_numeral
from magicenum.formats.read.rows import Cells, LineError, Row, is_number, listed
from magicenum.model.errors import InputError, quoted

_GROUPED = re.compile(r"[-−–+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Accepted(NamedTuple):
    """What a cell may be besides a whole number."""

    fractions: bool = False
    letters: bool = True
    """A letter, `#` or a dash, for a blank."""


def array_of(rows: Sequence[Row], accepted: Accepted) -> NDArray[Any]:
    """Integers that fit a NumPy type, or else Python's numbers; masked if there are blanks."""
    if not any(isinstance(row.cells, list) for row in rows):
        return np.array([row.cells for row in rows]) if rows[1:] else rows[0].cells[None]
    kinds = {type(cell) for row in rows if isinstance(row.cells, list) for cell in row.cells}
    if kinds - {int, type(None)}:
        rows = _exact_rows(rows, accepted)
    return array_of_cells([listed(row.cells) for row in rows])


def array_of_cells(cells: list[list[Any]]) -> NDArray[Any]:
    values = np.array(cells, object)
    blanks = np.equal(values, np.array(None))
    values[blanks] = 0
    if set(map(type, values.flat)) <= {int} and -(2**63) <= values.min(initial=0) <= values.max(initial=0) < 2**63:
        values = values.astype(np.int64)
    return np.ma.MaskedArray(values, blanks) if blanks.any() else values


def exact_floats(values: NDArray[Any], fractions: bool) -> NDArray[Any]:
    """The numbers that floats stand for, with NaN for a blank. Errors are clauses."""
    kind, blanks = np.finfo(values.dtype), np.isnan(values)
    given = np.where(blanks, 0, values) if blanks.any() else values
    if max(-float(given.min(initial=0)), float(given.max(initial=0))) > 2.0 ** (kind.nmant + 1):
        raise InputError(f"the float {given.flat[abs(given).argmax()]} may have been rounded; use integers.")
    exact = given.astype(np.int64)
    if (parts := exact != given).any():
        if not fractions:
            raise InputError(f"the value {given[parts][0]} is not a whole number.")
        exact = exact.astype(object)
        exact[parts] = [numeral_of_float(float(str(part)), min(kind.precision, 15)) for part in given[parts]]
    return np.ma.MaskedArray(exact, blanks) if blanks.any() else exact


def _exact_rows(rows: Sequence[Row], accepted: Accepted) -> list[Row]:
    numerals = [(row.line, cell) for row in rows for cell in row.cells if isinstance(cell, Numeral)]
    points = {cell.notation.point for _, cell in numerals if not _GROUPED.fullmatch(cell.text)}
    if "." not in points and any(type(cell) is int for row in rows for cell in listed(row.cells)):
        for line, cell in numerals:
            if "." in cell.text and _GROUPED.fullmatch(cell.text):
                small, large = cell.text.rstrip("0").rstrip("."), cell.text.replace(".", "")
                raise LineError(line, f"{quoted(cell.text)} may be {small} or {large}; write {cell.text}0 or {large}")
    is_whole = all(cell.denominator == 1 and cell.notation.minus == "-" for _, cell in numerals)

    def exact(cell: Any, line: int) -> Any:
        if isinstance(cell, str):
            return _blank(cell, line, accepted)
        if not isinstance(cell, Numeral):
            return cell
        if "," in points and "," in cell.text and _GROUPED.fullmatch(cell.text):  # 1,250 beside 0,5 is a decimal.
            cell = parse_numeral(f"{cell.text}0")
        if cell.denominator > 1 and not accepted.fractions:
            raise LineError(line, f"{quoted(str(cell))} is not a whole number; `check` and `solve` take such numbers")
        return cell if accepted.fractions and not is_whole else int(cell)

    return [row._replace(cells=[exact(cell, row.line) for cell in listed(row.cells)]) for row in rows]


def is_blank_mark(text: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d]|#+|[-−–—]|", text))


def _blank(text: str, line: int, accepted: Accepted) -> None:
    if not text or (accepted.letters and is_blank_mark(text)):
        return
    if text in ("...", "…"):
        raise LineError(line, "'...' stands for cells that were left out; save the whole array")
    advice = (
        f"; if it marks a blank, add --blank {text}" if accepted.letters and re.fullmatch("[A-Za-z]{2}", text) else ""
    )
    raise LineError(line, f"{quoted(text)} is not a number{advice}")


def has_equal_sums(rows: Sequence[Cells]) -> bool:
    """Whether the cells, as a square, are semi-magic. Equal values do not count: their sums agree however read."""
    side = math.isqrt(size := sum(map(len, rows)))
    if side * side != size or not all(all(map(is_number, row)) for row in rows if isinstance(row, list)):
        return False
    if len(rows) == side and len({sum(listed(row)) for row in rows[:2]}) > 1:
        return False
    parts = [np.array(row, object) if isinstance(row, list) else row for row in rows]
    square = (np.concatenate(parts) if rows[1:] else parts[0]).reshape(side, side)
    return len({*square.sum(axis=0).tolist(), *square.sum(axis=1).tolist()}) == 1 and bool(square.min() < square.max())


def given_numbers(rows: Sequence[Cells]) -> NDArray[Any]:
    """The numbers, in ascending order."""
    parts = [np.array([*filter(is_number, row)], object) if isinstance(row, list) else row for row in rows]
    numbers = np.concatenate(parts)
    numbers.sort()
    return numbers


def distinct(numbers: NDArray[Any]) -> int:
    return len(numbers) and 1 + int(np.count_nonzero(numbers[1:] != numbers[:-1]))


def is_varied(rows: Sequence[Cells]) -> bool:
    """Small squares use the same few values again and again, and a large one does not."""
    numbers = given_numbers(rows)
    return 4 * distinct(numbers) >= 3 * len(numbers)
