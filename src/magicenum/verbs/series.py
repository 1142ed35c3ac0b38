"""Magic series: the sets of values that one line of a normal square can hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, overload

from magicenum._native.series_list import Lister
from magicenum.engines.series.number import count_series
from magicenum.model.errors import InputError, TooLargeError
from magicenum.model.numbers import whole_number
from magicenum.model.problem import MAX_ORDER

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_POWER = 7
MAX_LISTED = 10_000_000


@overload
def series(order: int, *, power: int = 1, list: Literal[False] = False) -> int: ...
@overload
def series(order: int, *, power: int = 1, list: Literal[True]) -> NDArray[np.int64]: ...
def series(order: int, *, power: int = 1, list: bool = False) -> int | NDArray[np.int64]:
    """Count the magic series: the sets of `order` values from 1 to order² that have the magic sum.

    power: 2 for bimagic series, whose squares have the right sum too; 3 for trimagic ones; and so on.
    list:  return the series instead, as the rows of an array, in lexicographic order.
    """
    order, power = _checked(order, power)
    if not list:
        return count_series(order, power)
    if power == 1:
        series_batches(order, power)  # It refuses a large order at once, where the count would take seconds.
    if (count := count_series(order, power)) > MAX_LISTED:
        raise TooLargeError(
            f"{count:,} series are too many for one array; `magicenum series --list` writes them one by one."
        )
    import numpy as np

    return np.concatenate([np.empty((0, order), np.int64), *(series_batches(order, power) if count else ())])


def series_batches(order: int, power: int) -> Iterator[NDArray[np.int16]]:
    """The series in lexicographic order, as lazy (k, order) arrays."""
    import numpy as np

    order, power = _checked(order, power)
    if order > MAX_ORDER:
        raise TooLargeError(f"Series are listed up to order {MAX_ORDER}, not {order}.")
    blocks = filter(None, Lister(order, power, range(1, order**2 + 1)))
    return (np.frombuffer(block, np.int16).reshape(-1, order) for block in blocks)


def _checked(order: int, power: int) -> tuple[int, int]:
    order, power = whole_number(order, "The order", least=1), whole_number(power, "The power", least=1)
    if power > MAX_POWER:
        raise InputError(f"The power must be at most {MAX_POWER}, not {power}.")
    return order, power
