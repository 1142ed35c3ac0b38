"""Checks on the numbers that users pass as arguments, and the factors of a small number."""

import math
import operator
from numbers import Real
from typing import Any

from magicenum.model.errors import InputError, printable, quoted


def whole_number(value: Any, what: str, least: int | None = None) -> int:
    """`value` as an int that any message can show. `what` begins the sentence of an error: "The order"."""
    try:
        number: int | None = None if isinstance(value, bool) else printable(operator.index(value))
    except TypeError:
        number = None
    if number is None:
        raise InputError(f"{what} must be a whole number, not {quoted(value)}.")
    if least is not None and number < least:
        raise InputError(f"{what} must be at least {least}, not {number}.")
    return number


def time_limit(value: Any) -> float | None:
    """A `timeout` argument in seconds; None means no limit."""
    if value is None:
        return None
    try:
        seconds = float(value) if isinstance(value, Real) and not isinstance(value, bool) else 0.0
    except OverflowError:
        seconds = math.inf if value > 0 else 0.0
    if not seconds > 0:
        raise InputError(f"The timeout must be a positive number of seconds, not {quoted(value)}.")
    return seconds


def prime_factors(number: int) -> list[int]:
    """SymPy would take longer to import than most of its callers take."""
    least = next((divisor for divisor in range(2, math.isqrt(number) + 1) if not number % divisor), None)
    return [least, *prime_factors(number // least)] if least else [number] * (number > 1)
