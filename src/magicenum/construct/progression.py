"""Evenly spaced values in place of 1 to n², which leave a square in all its families."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.construct.grids import SquareArray
from magicenum.formats.exact import exact_array
from magicenum.formats.numerals import Notation, notation_of
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError, TooLargeError

LARGEST_ORDER_WITH_FRACTIONS = 200
MAX_DIGITS = 100


class Progression(NamedTuple):
    first: Fraction
    increment: Fraction
    notation: Notation

    @property
    def is_whole(self) -> bool:
        return self.first.denominator == self.increment.denominator == 1

    def put_into(self, normal: SquareArray) -> NDArray[Any]:
        """The square with the first value for 1, the next for 2, and so on. It may be changed in place."""
        if not self.is_whole:
            values = (self.first + (value - 1) * self.increment for value in normal.ravel().tolist())
            return exact_array(values, self.notation).reshape(normal.shape)
        normal -= 1
        normal *= int(self.increment)
        normal += int(self.first)
        return normal


class UnevenSum(NamedTuple):
    """A whole sum that no consecutive whole numbers have."""

    total: int
    below: int
    """The nearest lower sum that they do have."""
    refusal: str


def progression_for(
    shape: Shape, total: Fraction | None, first: Fraction | None, increment: Fraction | None
) -> Progression | UnevenSum:
    """Any two of the sum, the first value and the increment fix the third. Whole numbers give whole numbers."""
    order, size = shape[0], math.prod(shape)
    given = [number for number in (total, first, increment) if number is not None]
    if any(max(abs(number), number.denominator) >= 10**MAX_DIGITS for number in given):
        raise InputError(f"The sum, the first value and the increment may have up to {MAX_DIGITS} digits.")
    notation, whole = notation_of(given), all(number.denominator == 1 for number in given)
    write, steps = notation.write, order * (size - 1) // 2  # The sum is order * first + steps * increment.
    if total is None or (first is not None and (increment is not None or not steps)):
        first, increment = (Fraction(1) if number is None else number for number in (first, increment))
        if total not in (None, made := order * first + steps * increment):
            raise InputError(f"From {write(first)} in steps of {write(increment)}, the sum is {write(made)}.")
    elif first is not None:
        increment = (total - order * first) / steps
        if whole and increment % 1:
            raise InputError(_no_whole_numbers(f"from {first}", total, steps, order * first))
    else:
        if increment is None:
            increment = Fraction(1) if whole else total / (order + steps)
        first = (total - steps * increment) / order
        if whole and first % 1:
            refusal = _no_whole_numbers(f"in steps of {increment}", total, order, steps * increment)
            if len(given) == 1:
                return UnevenSum(int(total), int(total - (total - steps) % order), refusal)
            raise InputError(refusal)
    if not increment:
        raise InputError("The increment would be 0, so every cell would hold the same number.")
    return _within_limits(Progression(first, increment, notation), order, size)


def _no_whole_numbers(run: str, total: Fraction, period: int, possible: Fraction) -> str:
    below = total - (total - possible) % period
    return f"No run of whole numbers {run} has the sum {total}; the nearest sums are {below} and {below + period}."


def _within_limits(values: Progression, order: int, size: int) -> Progression:
    if not values.is_whole and size > LARGEST_ORDER_WITH_FRACTIONS**2:
        raise TooLargeError(
            f"Squares of fractions are made up to order {LARGEST_ORDER_WITH_FRACTIONS}, or as many cells."
        )
    span = values.increment * (size - 1)
    extremes = (values.first, values.increment, span, values.first + span, order * (values.first + span / 2))
    if values.is_whole and max(map(abs, extremes)) > np.iinfo(np.int64).max:
        raise InputError("The values and their sum must fit in signed 64-bit integers.")
    return values
