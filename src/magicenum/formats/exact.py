"""Squares whose cells may be fractions, which keep the notation that they were given in."""

import json
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.files import PathLike, whole_file
from magicenum.formats.numerals import Notation, Numeral
from magicenum.formats.text import TextLayout
from magicenum.formats.write import write_squares
from magicenum.model.errors import InputError


def exact_number(value: int | Fraction, notation: Notation) -> int | Fraction:
    """An int, or a Fraction that prints in the notation; but with the minus sign that every program reads."""
    whole = value.denominator == 1 and not notation.places
    return value.numerator if whole else Numeral.of(value, notation._replace(minus="-"))


def exact_array(values: Iterable[int | Fraction], notation: Notation) -> NDArray[Any]:
    """Of int64 if that holds them all."""
    listed = list(values)
    if all(value.denominator == 1 and -(2**63) <= value < 2**63 for value in listed):
        return np.array([value.numerator for value in listed], np.int64)
    return np.array([exact_number(value, notation) for value in listed], object)


def for_programs(value: int | Fraction) -> int | str:
    """An int, or text such as 0.8 or 5/4, since JSON's own numbers would be read as floats."""
    notation = getattr(value, "notation", Notation())
    return value.numerator if value.denominator == 1 else Notation(notation.point and ".", notation.places).write(value)


def no_square(shape: tuple[int, ...]) -> NDArray[Any]:
    """A grid of blanks, which keeps the place of a puzzle that has no answer among those that have."""
    return np.ma.MaskedArray(np.zeros(shape, np.int64), True)


def write_exact(squares: Iterable[NDArray[Any]], path: PathLike | None, format: str) -> None:
    """Write squares of any orders and numbers. If there is none, no file is touched."""
    if (first := next(squares := iter(squares), None)) is None:
        return
    if format == "npy":
        batches = (_for_npy(square, first) for square in chain([first], squares))
        write_squares(batches, first.shape, path, format)
        return
    with whole_file(path) as file:
        for number, square in enumerate(chain([first], squares)):
            cells = square[None]
            if square.dtype == object and format in ("csv", "jsonl"):
                cells = np.frompyfunc(_json_text if format == "jsonl" else for_programs, 1, 1)(cells)
            file.writelines(TextLayout(format, square.shape, None).render(cells, first=not number))
            file.flush()


def _json_text(value: int | Fraction) -> str:
    return json.dumps(for_programs(value))


def _for_npy(square: NDArray[Any], first: NDArray[Any]) -> NDArray[Any]:
    if hasattr(square, "mask"):
        raise InputError("The npy format cannot keep the place of a puzzle with no answer; choose a text format.")
    if square.dtype == object or square.shape != first.shape:
        raise InputError("The npy format holds squares of one order, in 64-bit integers; choose a text format.")
    return square[None]
