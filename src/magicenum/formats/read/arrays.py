"""From the cells of rows to exact arrays, and the evidence that cells give of being a square."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.numerals import Numeral, noise_among, numeral_of_float, without_noise
from magicenum.formats.read.cells import formula_of, is_blank_mark
from magicenum.formats.read.rows import Cells, LineError, Row, is_number, listed
from magicenum.model.errors import InputError, quoted

_GROUPED = re.compile(r"[-−–+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Accepted(NamedTuple):
    """What a cell may be besides a whole number."""

    fractions: bool = False
    letters: Literal["slips", "blanks", "unknowns"] = "blanks"
    """`#` and dashes are slips or blanks likewise. Unknowns, and formulas in them, stay as their text."""


def array_of(rows: Sequence[Row], accepted: Accepted) -> NDArray[Any]:
    """Integers that fit a NumPy type, or else Python's objects; masked if there are blanks."""
    if not any(isinstance(row.cells, list) for row in rows):
        return np.array([row.cells for row in rows]) if rows[1:] else rows[0].cells[None]
    cells = [cell for row in rows for cell in listed(row.cells)]
    are_plain = set(map(type, cells)) <= {int, type(None)}
    values = np.array(cells if are_plain else _exact_cells(rows, accepted), object).reshape(len(rows), -1)
    values[blanks := np.equal(values, np.array(None))] = 0
    if are_plain or set(map(type, values.flat)) <= {int}:
        with suppress(OverflowError):
            values = values.astype(np.int64)
    return np.ma.MaskedArray(values, blanks) if blanks.any() else values


def exact_numbers(values: NDArray[Any], fractions: bool) -> NDArray[Any]:
    """The same from NumPy's integers or floats, with NaN for a blank. Errors are clauses."""
    if values.dtype.kind != "f":
        size = values.itemsize * (1 if values.dtype.kind == "i" else 2)
        return values.astype(f"i{min(size, 8)}" if size <= 8 or values.max(initial=0) < 2**63 else object, copy=False)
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
        exact.flat[:] = without_noise(exact.ravel().tolist())
    return np.ma.MaskedArray(exact, blanks) if blanks.any() else exact


def _exact_cells(rows: Sequence[Row], accepted: Accepted) -> list[Any]:
    """Numerals stay only if one is not a plain integer. Only a puzzle needs to know its unit."""
    placed = [(row.line, cell) for row in rows for cell in listed(row.cells)]
    placed = _in_one_unit(_with_one_decimal_mark(placed, any(row.separator == ";" for row in rows)))
    cells = without_noise([_exact_text(cell, at, accepted) if isinstance(cell, str) else cell for at, cell in placed])
    for (line, _), cell in zip(placed, cells, strict=True):
        if isinstance(cell, Numeral):
            has_unit = cell.notation.unit and accepted.letters == "unknowns"
            if accepted.fractions and (cell.denominator > 1 or cell.notation.minus != "-" or has_unit):
                return cells
            if cell.denominator > 1:
                raise LineError(
                    line, f"{quoted(str(cell))} is not a whole number; `check` and `solve` take such numbers"
                )
    return [int(cell) if isinstance(cell, Numeral) else cell for cell in cells]


def _with_one_decimal_mark(placed: list[tuple[int, Any]], has_semicolons: bool) -> list[tuple[int, Any]]:
    """1,250 and 1.250 are read by the marks of the other numbers. Semicolons part cells where a comma is the point."""
    numerals = {at: cell for at, (_, cell) in enumerate(placed) if isinstance(cell, Numeral)}
    doubtful = {at: cell for at, cell in numerals.items() if _GROUPED.fullmatch(cell.text)}
    points = {cell.notation.point for at, cell in numerals.items() if at not in doubtful}
    may_be_points = has_semicolons and "." not in points and all(n.text.count(",") < 2 for n in numerals.values())
    has_integers = any(type(cell) is int for _, cell in placed)
    for at, cell in doubtful.items():
        if "," in cell.text and ("," in points or may_be_points):
            notation = cell.notation._replace(point="," if "," in points else ".", places=3)
            placed[at] = (placed[at][0], Numeral.of(cell / 1000, notation))
        elif "." in cell.text and "." not in points and (has_integers or "," in points):
            small, large = cell.text.rstrip("0").rstrip("."), cell.text.replace(".", "")
            raise LineError(
                placed[at][0], f"{quoted(cell.text)} may be {small} or {large}; write {cell.text}0 or {large}"
            )
    return placed


def _in_one_unit(placed: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """A unit must be on every number but 0. Otherwise 2p is a formula, and $2 is a fault."""
    units = {cell.notation.unit if isinstance(cell, Numeral) else "" for _, cell in placed if is_number(cell) and cell}
    letters = {letter for _, cell in placed if isinstance(cell, str) for letter in formula_of(cell) or ()}
    if len(units) < 2 and not (units & letters) - {""}:
        return placed
    for index, (line, cell) in enumerate(placed):
        if isinstance(cell, Numeral) and (unit := cell.notation.unit):
            if not formula_of(unit):
                raise LineError(line, f"{cell} has the unit {unit}, which not all the other numbers have")
            placed[index] = (line, f"{cell}{unit}")
    return placed


def _exact_text(text: str, line: int, accepted: Accepted) -> str | None:
    if accepted.letters == "unknowns" and formula_of(text):
        return text
    if not text or (accepted.letters != "slips" and (is_blank_mark(text) or (len(text) == 1 and formula_of(text)))):
        return None
    raise not_a_number(text, line, accepted)


def not_a_number(text: str, line: int, accepted: Accepted) -> LineError:
    if text in ("...", "…"):
        return LineError(line, "'...' stands for cells that were left out; save the whole array")
    advice = "; save the file as UTF-8" if "\ufffd" in text else ""
    if accepted.letters != "slips" and re.fullmatch("[A-Za-z]{2}", text):
        advice = f"; if it marks a blank, add --blank {text}"
    return LineError(line, f"{quoted(text)} is not a number{advice}")


def line_sums(grid: NDArray[Any]) -> list[Any]:
    """Of a square's rows, its columns and its two diagonals."""
    fits = grid.dtype != object and max(-int(grid.min()), int(grid.max())) * len(grid) < 2**63
    kind = np.int64 if fits else object
    diagonals = np.array([grid.diagonal(), grid[::-1].diagonal()])
    return [total for lines in (grid, grid.T, diagonals) for total in lines.sum(axis=1, dtype=kind).tolist()]


def require_sure_sums(squares: NDArray[Any]) -> None:
    """Whether sums are equal cannot be told from floats that stand for no simple numbers."""
    for grid in squares if squares.dtype == object else ():
        if rounded := next((cell for cell in grid.flat if getattr(cell, "float_digits", 0) >= 15), None):
            sums = line_sums(grid)[:-2]
            if 0 < max(sums) - min(sums) < noise_among(grid.flat):
                raise InputError(f"The sums differ only as {rounded} and its like were rounded; give exact numbers.")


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
