"""Squares that callers pass in, as exact numbers: arrays, nested lists, data frames, text and files."""

import math
from collections.abc import Iterator
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read import Blank, PrintedPuzzle, Source, parse_blank, read_batches, read_puzzles, source_name
from magicenum.formats.read.arrays import Accepted, array_of, exact_numbers
from magicenum.formats.read.cells import parse_cell
from magicenum.formats.read.puzzles import printed_puzzle
from magicenum.formats.read.rows import Row
from magicenum.formats.read.source import typed_or_named
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError, quoted
from magicenum.model.problem import Problem
from magicenum.verbs.frames import as_squares, frame_cells, labels_of
from magicenum.verbs.numbers import exact_value


def source_in(given: Any) -> Source | None:
    """What to read, if the squares come as text or in a file."""
    if isinstance(given, str):
        return typed_or_named(given)
    return given if hasattr(given, "__fspath__") or hasattr(given, "read") else None


def given_grids(
    given: Any, *, fractions: bool = False, blank: str | None = None, formulas: bool = False
) -> NDArray[Any]:
    """An array of a signed type or of Python's numbers; masked if it has blanks, such as None, NaN or "_".

    With `formulas`, cells such as "x" and "2x + 3" stay as they are.
    """
    if (source := source_in(given)) is not None:
        given = _read_all(source, None, fractions)
    if isinstance(given, bytes | Iterator):
        advice = "collect it with list()" if isinstance(given, Iterator) else "decode it"
        raise InputError(f"A square must be an array, a list of rows or text, not {quoted(given)}; {advice}.")
    array = _as_array(given)
    try:
        if array.dtype.kind == "f" or (array.dtype.kind in "iu" and not np.ma.is_masked(array)):
            return exact_numbers(
                np.asarray(np.ma.filled(array, np.nan) if array.dtype.kind == "f" else array), fractions
            )
        accepted = Accepted(fractions, "unknowns" if formulas else "blanks")
        cells = [_exact(cell, fractions, blank) for cell in array.ravel().tolist()]
        return array_of([Row(1, cells)], accepted).reshape(array.shape) if cells else np.zeros(array.shape, np.int64)
    except InputError as clause:
        raise InputError(f"In the square, {getattr(clause, 'cause', str(clause).removesuffix('.'))}.") from None


def given_squares(given: Any, *, blanks: bool = False, **reading: Any) -> tuple[NDArray[Any], bool]:
    """The squares as a (k, n, n) array, and whether they came as one square. `reading` is for `given_grids`."""
    if (labels := labels_of(given)) is None:
        array = given_grids(given, **reading)
    else:
        cells, is_named = frame_cells(given, labels, None)
        array = as_squares(given_grids(cells, **reading), is_named, blanks)
    if array.ndim not in (2, 3) or not array.shape[-1] == array.shape[-2] > 0:
        raise InputError(f"A square has the shape (n, n), and several have (k, n, n), but this has {array.shape}.")
    if np.ma.is_masked(array) and not blanks:
        raise InputError("A square has blanks; complete() fills them in.")
    return (array[None], True) if array.ndim == 2 else (array, False)


def given_problem(figure: str | None, problem: Problem | None) -> Problem | None:
    """What the `figure` or the `problem` argument says that the grids are. A figure alone takes any values."""
    if problem is not None and (figure is not None or not isinstance(problem, Problem)):
        raise InputError(f"The problem must be a Problem, with no figure beside it, not {quoted(problem)}.")
    return problem if figure is None else Problem(figure=figure, values="any", repeats=True)


def given_of_shape(given: Any, shape: Shape, *, fractions: bool = False) -> tuple[NDArray[Any], bool]:
    """The grids as a (k, *shape) array, and whether they came as one. Each may also be a flat list of its cells."""
    if (source := source_in(given)) is not None:
        given = _read_all(source, shape, fractions)
    elif (labels := labels_of(given)) is not None:
        given, _ = frame_cells(given, labels, shape)
    array, forms = given_grids(given, fractions=fractions), (shape, (math.prod(shape),))
    if array.shape not in forms and array.shape[1:] not in forms:
        raise InputError(f"A grid of this problem has the shape {shape}, but this has {array.shape}.")
    return array.reshape(-1, *shape), array.shape in forms


def given_puzzles(
    given: Any, *, blank: Blank = None, shape: Shape | None = None, fractions: bool = True
) -> list[PrintedPuzzle]:
    """The puzzles, of which there is at least one."""
    if isinstance(given, PrintedPuzzle) and fractions:
        return [given]
    if (source := source_in(given)) is not None:
        puzzles = list(read_puzzles(source, blank=blank, shape=shape, fractions=fractions))
    else:
        mark = parse_blank(blank)
        text_mark = mark if isinstance(mark, str) else None
        squares, _ = given_squares(given, blanks=True, fractions=fractions, blank=text_mark, formulas=True)
        grids = ([[None if cell == mark else cell for cell in row] for row in rows] for rows in squares.tolist())
        try:
            puzzles = [printed_puzzle(rows, blank is None) for rows in grids]
        except InputError as clause:
            raise InputError(f"In the square, {clause}") from None
    if not puzzles:
        raise InputError(f"There is no grid in {'the array' if source is None else source_name(source)}.")
    return puzzles


def _read_all(source: Source, shape: Shape | None, fractions: bool) -> Any:
    """A list of the grids, or the only one."""
    if not (grids := [grid for batch in read_batches(source, shape=shape, fractions=fractions) for grid in batch]):
        raise InputError(f"There is no {'grid' if shape else 'square'} in {source_name(source)}.")
    return grids if grids[1:] else grids[0].astype(np.promote_types(grids[0].dtype, np.int64), copy=False)


def _as_array(given: Any) -> NDArray[Any]:
    is_list = isinstance(given, list | tuple)
    try:
        if is_list and any(map(np.ma.isMaskedArray, given)):
            return np.ma.stack(given)
        array: NDArray[Any] = given if np.ma.isMaskedArray(given) else np.asarray(given)
    except ValueError:
        raise InputError("The rows, or the squares, are not all of one size.") from None
    # NumPy makes floats of integers that no one type holds, and text of numbers that stand beside text.
    return np.array(given, object) if is_list and array.dtype.kind in "fU" else array


def _exact(cell: Any, fractions: bool, blank: str | None) -> int | Fraction | str | None:
    """The cell as the reader would have it. Errors are clauses."""
    if type(cell) is int or cell is None:
        return cell
    if isinstance(cell, str):
        return parse_cell(cell.strip(), blank)
    if isinstance(cell, Real) and not isinstance(cell, Rational):
        if math.isnan(cell):
            return None
        if abs(float(cell)) > 2**53:
            raise InputError(f"the float {quoted(cell)} may have been rounded; use integers")
    if (value := exact_value(cell)) is None or (value.denominator != 1 and not fractions):
        raise InputError(f"a cell must be a {'' if fractions else 'whole '}number, not {quoted(cell)}")
    return value if value.denominator > 1 else value.numerator
