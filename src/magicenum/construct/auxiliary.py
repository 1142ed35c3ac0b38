"""A square as two auxiliary squares, n·Q + R + 1, and the checks on those that users give."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from magicenum.construct.grids import RowArray, SquareArray, counting
from magicenum.model.cells import cell_label
from magicenum.model.errors import InputError


class Split(NamedTuple):
    """The square is order * quotient + remainder + 1."""

    quotient: SquareArray
    remainder: SquareArray


def split(square: SquareArray) -> Split:
    n = square.shape[-1]
    quotient, remainder = np.divmod(square, n)  # Not of square − 1, which could overflow.
    return Split(quotient - (remainder == 0), (remainder - 1) % n)


def combine(
    n: int,
    expand: Callable[[SquareArray | None, str], SquareArray],
    multiples: SquareArray | None,
    units: SquareArray | None,
) -> SquareArray:
    """The sum of two auxiliary squares. `expand` makes each from its name and the digits that the user gave, if any."""
    square = expand(_digits(multiples, n, "multiples"), "multiples")
    remainder = expand(_digits(units, n, "units"), "units")
    square *= n
    square += remainder
    square += 1
    if multiples is not None or units is not None:
        _require_magic(square, remainder)
    return square


def _digits(given: SquareArray | None, n: int, name: str) -> SquareArray | None:
    """A user's auxiliary row or square, written in any of the usual ways, as digits from 0 to n − 1."""
    if given is None:
        return None
    if given.shape not in ((n,), (n, n)):
        size = "×".join(map(str, given.shape))
        raise InputError(f"The {name} must be a row of {n} numbers or a {n}×{n} square, not {size}.")
    values, counts = np.unique(given, return_counts=True)
    if not any(np.array_equal(values, usual) for usual in (counting(n), counting(n) + 1, n * counting(n))):
        raise InputError(
            f"The {name} must use all of 1 to {n}, or of 0 to {n - 1}, or of the multiples of {n} "
            f"from 0 to {n * (n - 1)}, and nothing else."
        )
    if (uneven := np.flatnonzero(counts != given.size // n)).size:
        value, count = values[uneven[0]], counts[uneven[0]]
        raise InputError(f"The {name} must use each value {n} times, but {value} appears {count} times.")
    return np.searchsorted(values, given).astype(np.int64, copy=False)


def relabelled(pattern: SquareArray, top: RowArray) -> SquareArray:
    """A Latin square with its symbols renamed so that it has this top row."""
    return top[np.argsort(pattern[0])][pattern]


def require_latin(square: SquareArray, name: str) -> None:
    for kind, lines in (("row", square), ("column", square.T)):
        repeats = np.flatnonzero((np.sort(lines) != counting(len(square))).any(axis=1))
        if repeats.size:
            raise InputError(
                f"The {name} are not a Latin square, as {kind} {repeats[0] + 1} repeats a value; "
                "the la-hire method allows that."
            )


def _require_magic(square: SquareArray, remainder: SquareArray) -> None:
    n = len(square)
    if (repeated := np.flatnonzero(np.bincount(square.ravel()) > 1)).size:
        first, second = (cell_label(int(cell), (n, n)) for cell in np.flatnonzero(square == repeated[0])[:2])
        raise InputError(
            f"The multiples and the units make the same pair at {first} and {second}, "
            f"so {repeated[0]} would appear twice."
        )
    magic_sum = n * (n * n + 1) // 2
    for label, sums in _line_sums(square).items():
        if (wrong := np.flatnonzero(sums != magic_sum)).size:
            line = int(wrong[0])
            culprit = "units" if _line_sums(remainder)[label][line] != n * (n - 1) // 2 else "multiples"
            raise InputError(
                f"The {culprit} have the wrong sum along {label.format(line + 1)}, "
                f"which would come to {sums[line]} in the square, not {magic_sum}."
            )


def _line_sums(square: SquareArray) -> dict[str, RowArray]:
    return {
        "row {}": square.sum(axis=1),
        "column {}": square.sum(axis=0),
        "the main diagonal": np.array([square.trace()]),
        "the antidiagonal": np.array([square[::-1].trace()]),
    }
