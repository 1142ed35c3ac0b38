"""Lexicographic order, for squares that fit in memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.control import Control
from magicenum.engines.images import BATCH_CELLS

_ROWS_SORTED_IN_A_TICK = 200_000


def sorted_squares(squares: NDArray[Any]) -> NDArray[Any]:
    """Sort (k, cells) rows of positive values."""
    if len(squares) < 2:
        return squares
    # Cells are packed into 64-bit keys. A quick sort on the first leaves only ties for the slow sort on all.
    bits = int(squares.max()).bit_length()
    varying = [cell for cell in range(squares.shape[1]) if cell > 8 or (squares[:, cell] != squares[0, cell]).any()]
    keys = []
    for first in range(0, len(varying), 63 // bits):
        key = np.zeros(len(squares), np.int64)
        for cell in varying[first : first + 63 // bits]:
            key <<= bits
            key |= squares[:, cell]
        keys.append(key)
    order = np.argsort(keys[0])
    in_order = keys[0][order]
    ties_with_next = np.append(in_order[1:] == in_order[:-1], False)
    places = np.flatnonzero(ties_with_next | np.roll(ties_with_next, 1))
    order[places] = order[places][np.lexsort([key[order[places]] for key in reversed(keys)])]
    return np.take(squares, order, axis=0)


class Sorter:
    """Gathers arrays of squares, and gives them back in order. `highest` is their highest value."""

    def __init__(self, highest: int, control: Control) -> None:
        self.dtype, self.control = np.min_scalar_type(-highest - 1), control
        self.parts: list[NDArray[Any]] = []
        self.bytes = 0
        self._in_order = True

    def add(self, squares: NDArray[Any], in_order: bool = False) -> None:
        self._in_order = in_order and not self.parts
        self.parts.append(squares.astype(self.dtype, copy=False))
        self.bytes += self.parts[-1].nbytes

    def drain(self) -> Iterator[NDArray[Any]]:
        parts, self.parts, self.bytes = self.parts, [], 0
        if not parts:
            return iter(())
        squares = parts[0] if self._in_order else np.concatenate(parts)
        if not self._in_order:
            is_long = len(squares) > _ROWS_SORTED_IN_A_TICK
            squares = self.control.during("sorting", sorted_squares, squares) if is_long else sorted_squares(squares)
        return in_batches(squares)


def in_batches(squares: NDArray[Any]) -> Iterator[NDArray[Any]]:
    step = max(1, BATCH_CELLS // squares.shape[1])
    return (squares[start : start + step] for start in range(0, len(squares), step))
