"""Methods for even orders that rearrange the running order, or enlarge a square of half the order."""

import numpy as np
from numpy.typing import NDArray

from magicenum.construct.grids import SquareArray, counting, cyclic, running_order
from magicenum.construct.odd import siamese

_L, _U, _X = [[4, 1], [2, 3]], [[1, 4], [2, 3]], [[1, 4], [3, 2]]


def diagonals(n: int) -> SquareArray:
    """Keep the diagonals of each 4×4 block of the running order, and complement the rest."""
    square = running_order(n)
    outer = np.isin(counting(n) % 4, (0, 3))
    np.subtract(n * n + 1, square, out=square, where=outer[:, None] != outer)
    return square


def serpentine(n: int) -> SquareArray:
    """Cells of the running order trade places with their mirror images, along paths that wind down a quarter.

    Path p crosses the rows of the top left quarter at columns p, p+1, p−1, p+2, p−2, …, wrapping. Each path
    meets each row and column of the quarter once, so trading along half of them balances every line.
    """
    half = n // 2
    rows = counting(half)
    swing = np.where(rows % 2, (rows + 1) // 2, -(rows // 2))
    path = cyclic(rows, 1)[swing]  # The path through each cell of the quarter.

    square = running_order(n)
    top_left, top_right = square[:half, :half], square[:half, ::-1][:, :half]
    bottom_left, bottom_right = square[::-1][:half, :half], square[::-1, ::-1][:half, :half]
    unused = rows
    if half % 2:
        # Half a path cannot be traded through the centre. One path crosses each midline instead, which
        # would spoil a diagonal that it touched; at least two never do.
        first, second = np.setdiff1d(rows, path.diagonal())[:2]
        _trade(top_left, bottom_left, path == first)
        _trade(top_left, top_right, path == second)
        unused = np.setdiff1d(rows, (first, second))
    through_centre = np.isin(rows, unused[-(half // 2) :])[path]
    _trade(top_left, bottom_right, through_centre)
    _trade(top_right, bottom_left, through_centre)
    return square


def strachey(n: int) -> SquareArray:
    """Four raised copies of a Siamese square, whose upper and lower halves trade some columns."""
    half, width = n // 2, n // 4
    square = np.tile(siamese(half), (2, 2))
    square.reshape(2, half, 2, half)[:] += half * half * np.array([[0, 2], [3, 1]]).reshape(2, 1, 2, 1)
    traded = np.zeros((half, n), bool)
    traded[:, :width] = traded[:, n - width + 1 :] = True
    traded[width, [0, width]] = False, True  # The middle row's run moves one cell inward, onto the diagonal.
    _trade(square[:half], square[half:], traded)
    return square


def lux(n: int) -> SquareArray:
    """Conway's method: each cell of a Siamese square becomes four values in the shape of an L, a U or an X."""
    half, middle = n // 2, n // 4
    shapes = np.array([_L] * (middle + 1) + [_U] + [_X] * (middle - 1), np.int64)
    before = 4 * (siamese(half) - 1)
    blocks = np.empty((half, 2, half, 2), np.int64)
    for row, column in np.ndindex(2, 2):
        np.add(before, shapes[:, row, column, None], out=blocks[:, row, :, column])
    blocks[middle, :, middle] = before[middle, middle] + _U  # The middle L and the U below it trade places.
    blocks[middle + 1, :, middle] = before[middle + 1, middle] + _L
    return blocks.reshape(n, n)


def matlab(n: int) -> SquareArray:
    if n % 2:
        return siamese(n)
    if n % 4:
        return strachey(n)
    square = diagonals(n)
    np.subtract(n * n + 1, square, out=square)
    return square


def _trade(first: SquareArray, second: SquareArray, where: NDArray[np.bool_]) -> None:
    first[where], second[where] = second[where], first[where]
