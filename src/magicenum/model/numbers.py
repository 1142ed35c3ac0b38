"""Checks on the numbers that users pass as arguments."""

import operator
from numbers import Real
from typing import Any

from magicenum.model.errors import InputError, quoted


def whole_number(value: Any, what: str, least: int | None = None) -> int:
    """`value` as a Python int. `what` begins the sentence of an error: "The order"."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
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
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) > 0:
        raise InputError(f"The timeout must be a positive number of seconds, not {quoted(value)}.")
    return float(value)
