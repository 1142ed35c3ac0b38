"""Squares that callers pass in, as arrays of exact integers."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.numerals import numeral_of_float, parse_numeral
from magicenum.formats.read import Blank, PrintedPuzzle, read_puzzles, source_name
from magicenum.formats.read.puzzles import printed_puzzle
from magicenum.formats.read.source import typed_or_named
from magicenum.model.errors import InputError, quoted


def given_grids(given: Any) -> NDArray[Any]:
    """An array of a signed type or of Python ints; masked if it has blanks, which come as None, NaN or masked."""
    if isinstance(given, str | bytes | Iterator) or hasattr(given, "__fspath__"):
        advice = "collect it with list()" if isinstance(given, Iterator) else "read() gets squares from a file"
        raise InputError(f"A square must be an array or a list of rows, not {quoted(given)}; {advice}.")
    try:
        has_masks = isinstance(given, list | tuple) and any(map(np.ma.isMaskedArray, given))
        array = np.ma.stack(given) if has_masks else given if np.ma.isMaskedArray(given) else np.asarray(given)
        if array.dtype.kind == "f" and isinstance(given, list | tuple) and not has_masks:
            array = np.array(given, object)  # NumPy makes floats of integers that no one type holds.
    except ValueError:
        raise InputError("The rows, or the squares, are not all of one size.") from None
    if array.dtype.kind == "i" and not np.ma.is_masked(array):
        return np.asarray(array)
    if array.dtype.kind == "u" and array.itemsize < 8 and not np.ma.is_masked(array):
        return np.asarray(array, f"i{2 * array.itemsize}")
    exact_below = 2 ** (np.finfo(array.dtype if array.dtype.kind == "f" else float).nmant + 1)
    cells = [_integer(cell, exact_below) for cell in array.ravel().tolist()]
    values = np.array([cell or 0 for cell in cells], object).reshape(array.shape)
    if values.min(initial=0) >= -(2**63) and values.max(initial=0) < 2**63:
        values = values.astype(np.int64)
    return np.ma.MaskedArray(values, [cell is None for cell in cells]) if None in cells else values


def given_squares(given: Any, *, blanks: bool = False) -> tuple[NDArray[Any], bool]:
    """The squares as a (k, n, n) array, and whether they came as one square."""
    array = given_grids(given)
    if array.ndim not in (2, 3) or not array.shape[-1] == array.shape[-2] > 0:
        raise InputError(f"A square has the shape (n, n), and several have (k, n, n), but this has {array.shape}.")
    if np.ma.is_masked(array) and not blanks:
        raise InputError("A square has blanks; complete() fills them in.")
    return (array[None], True) if array.ndim == 2 else (array, False)


def given_puzzles(given: Any, *, blank: Blank = None) -> list[PrintedPuzzle]:
    """The puzzles, of which there is at least one, in a typed grid, a file, nested lists or an array."""
    if isinstance(given, str) or hasattr(given, "__fspath__") or hasattr(given, "read"):
        source = typed_or_named(given) if isinstance(given, str) else given
        if not (puzzles := list(read_puzzles(source, blank=blank))):
            raise InputError(f"There is no grid in {source_name(source)}.")
        return puzzles
    array = np.array(given.tolist() if hasattr(given, "tolist") else given, object)
    if array.ndim not in (2, 3) or not array.shape[-1] == array.shape[-2] > 0 or not array.size:
        raise InputError(f"A square has the shape (n, n), and several have (k, n, n), but this has {array.shape}.")
    grids = array.reshape(-1, *array.shape[-2:]).tolist()
    return [printed_puzzle([[_exact(c, blank) for c in row] for row in rows], None, blank is None) for rows in grids]


def _exact(cell: Any, blank: Blank) -> int | Fraction | None:
    if cell is None or cell != cell or str(cell).strip() in ("", "_", ".", "?", "*", str(blank)):
        return None
    if isinstance(cell, Rational) and not isinstance(cell, bool):
        return Fraction(int(cell.numerator), int(cell.denominator))
    if isinstance(cell, float) and math.isfinite(cell):
        return numeral_of_float(cell)
    if isinstance(cell, str | Decimal) and (numeral := parse_numeral(str(cell).strip())) is not None:
        return numeral
    raise InputError(f"A cell must be a number, not {quoted(cell)}.")


def _integer(cell: Any, exact_below: int) -> int | None:
    if type(cell) is int or cell is None:
        return cell
    if isinstance(cell, float | np.floating):
        if math.isnan(cell):
            return None
        if exact_below < abs(float(cell)) < math.inf:
            raise InputError(f"The float {quoted(cell)} may have been rounded; pass integers.")
    if isinstance(cell, Real) and not isinstance(cell, bool) and cell % 1 == 0:
        return int(cell)  # type: ignore[call-overload, no-any-return]
    raise InputError(f"A cell must be a whole number, not {quoted(cell)}.")
