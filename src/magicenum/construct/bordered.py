"""Nested squares: each border is a ring of complementary pairs around the square two orders smaller."""

import numpy as np

from magicenum.construct.even import diagonals
from magicenum.construct.grids import Random, RowArray, SquareArray
from magicenum.construct.la_hire import la_hire

# A border of order m holds its 2m − 2 lowest values and their complements. Below, k stands for the k-th
# lowest and −k for its complement. A border is its two top corners, the rest of its top, and the rest of its left side.
Border = tuple[tuple[int, int], RowArray, RowArray]

_EVEN_BEGINNINGS = {
    6: ([9, -3, -4, -5], [6, 10, -7, -8]),
    8: ([7, 8, -3, -4, -5, -6], [9, 12, 14, -10, -11, -13]),
}


def bordered(n: int, random: Random = None) -> SquareArray:
    square = np.empty((n, n), np.int64)
    core = 1 if n % 2 else 4
    inside = slice((n - core) // 2, (n + core) // 2)
    square[inside, inside] = 1 if n % 2 else diagonals(4) if random is None else la_hire(4, random)
    square[inside, inside] += (n * n - core * core) // 2
    pair_sum = n * n + 1
    for order in range(core + 2, n + 1, 2):
        inside = slice((n - order) // 2, (n + order) // 2)
        ring = square[inside, inside]
        corners, top, left = _odd_border(order) if order % 2 else _even_border(order)
        if random is not None:
            top, left = random.permutation(top), random.permutation(left)
            ring = np.rot90(ring.T if random.integers(2) else ring, int(random.integers(4)))
        ranks, raised = np.concatenate([corners[:1], top, corners[1:], left]), (n * n - order * order) // 2
        values = np.where(ranks > 0, raised + ranks, pair_sum - raised + ranks)
        ring[0], ring[1:-1, 0] = values[:order], values[order:]
        ring[-1, 1:-1], ring[1:-1, -1] = pair_sum - ring[0, 1:-1], pair_sum - ring[1:-1, 0]
        ring[-1, 0], ring[-1, -1] = pair_sum - ring[0, -1], pair_sum - ring[0, 0]
    return square


def _odd_border(m: int) -> Border:
    top = np.concatenate([-np.arange(1, m - 1, 2), np.arange(m + 2, 2 * m - 2, 2)])
    left = np.concatenate([np.arange(2, m - 1, 2), [-m], -np.arange(m + 3, 2 * m - 1, 2)])
    return (m - 1, m + 1), top, left


def _even_border(m: int) -> Border:
    """The border of order 6 or 8, lengthened by fours: k, −(k+1), −(k+2), k+3 leave a side balanced."""
    least = 6 if m % 4 else 8
    top, left = _EVEN_BEGINNINGS[least]
    fours = np.arange(2 * least - 1, 2 * m - 1).reshape(-1, 4) * np.array([1, -1, -1, 1])
    return (1, 2), np.append(top, fours[::2]), np.append(left, fours[1::2])
