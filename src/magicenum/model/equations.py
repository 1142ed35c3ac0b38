"""Linear equations over cells and the magic sum S."""

from typing import NamedTuple


class Equation(NamedTuple):
    """sum(coefficient * cell for cell, coefficient in terms) == sum_coefficient * S + constant"""

    terms: tuple[tuple[int, int], ...]
    sum_coefficient: int
    constant: int
    label: str
