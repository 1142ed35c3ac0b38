"""Lexicographic order: all at once if the squares fit in memory, and otherwise block by block."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.control import Stop
from magicenum.engines.images import is_least
from magicenum.engines.loops.kernel import LoopEngine
from magicenum.search.engine import Piece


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
    tied = np.flatnonzero(in_order[1:] == in_order[:-1])
    places = np.union1d(tied, tied + 1)
    order[places] = order[places][np.lexsort([key[order[places]] for key in reversed(keys)])]
    return np.take(squares, order, axis=0)


class BlockSorter:
    """An engine over a sorted plan. The squares that share the values of its outer loops are sorted together."""

    def __init__(self, loops: LoopEngine, unique: bool) -> None:
        self.loops = loops
        self.seconds = loops.seconds
        group = loops.plan.group
        self.isometries_to_test = group.isometries if unique and not group.includes_isometries else ()

    def pieces(self) -> Sequence[Piece]:
        """Blocks can be too many to list, so a piece may hold a run of them."""
        return self.loops.cut(min(self.loops.plan.cut, self.loops.plan.forecast.depth_of_pieces()))

    def search(self, piece: Piece, stop: Stop, deliver: Callable[[NDArray[Any]], object] | None = None) -> int:
        assert deliver
        found = 0
        for block in self._blocks(piece, stop):
            parts: list[NDArray[Any]] = []
            if self.loops.search(block, stop, parts.append) and not stop.is_set():
                squares = np.concatenate(parts)
                if self.isometries_to_test:
                    squares = squares[is_least(squares, self.isometries_to_test, squares.shape[1])]
                found += len(squares)
                deliver(sorted_squares(squares))
        return found

    def _blocks(self, piece: Piece, stop: Stop) -> Iterator[Piece]:
        if len(piece.prefix) == self.loops.plan.cut:
            yield piece
            return
        for part in self.loops.subdivide(piece, len(piece.prefix) + 1):
            if stop.is_set():
                return
            yield from self._blocks(part, stop)
