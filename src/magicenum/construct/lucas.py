"""Lucas's formulas, which give every magic square of order 3 with distinct positive values."""

from typing import Any

import numpy as np

from magicenum.construct.grids import Square
from magicenum.model.errors import InputError, quoted
from magicenum.model.numbers import whole_number

NORMAL_ABC = (1, 3, 5)
_A = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]], np.int64)
_B = np.array([[-1, 1, 0], [1, 0, -1], [0, -1, 1]], np.int64)


def lucas(n: int, *, abc: Any = NORMAL_ABC) -> Square:
    try:
        a, b, c = (whole_number(value, "Each of a, b and c") for value in abc)
    except (TypeError, ValueError):
        raise InputError(f"Lucas's a, b and c must be three whole numbers, not {quoted(abc)}.") from None
    conditions = {
        "0 < a": a > 0,
        "a < b": a < b,
        "b < c-a": b < c - a,
        "b ≠ 2a": b != 2 * a,
        "3c < 2^63": 3 * c < 2**63,
    }
    for condition, holds in conditions.items():
        if not holds:
            raise InputError(f"Lucas's formulas need {condition}, which fails for a = {a}, b = {b}, c = {c}.")
    return c + a * _A + b * _B


def formulas() -> list[list[str]]:
    """Each cell as text, such as "c-a+b"."""
    a_terms, b_terms = ("", "+a", "-a"), ("", "+b", "-b")
    return [[f"c{a_terms[a]}{b_terms[b]}" for a, b in zip(*rows, strict=True)] for rows in zip(_A, _B, strict=True)]
