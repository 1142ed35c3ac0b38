"""Pandiagonal squares of order 4k in which every 2×2 block has the same sum."""

import numpy as np

from magicenum.construct.grids import Random, RowArray, SquareArray, counting, mirror_shuffle
from magicenum.model.numbers import prime_factors


def most_perfect(n: int, random: Random = None) -> SquareArray:
    """Ollerenshaw and Brée's three steps from a reversible square."""
    half, places = n // 2, counting(n)
    down, across = _reversible(n, random)
    # Reverse the bottom half of each column, and the right half of each row.
    down, across = (np.concatenate([edge[:half], edge[half:][::-1]]) for edge in (down, across))
    # Cell (i, j) then takes the value at (i + j·n/2, j + i·n/2).
    square = np.empty((n, n), np.int64)
    for row, column in np.ndindex(2, 2):
        rows, columns = (places[row::2] + column * half) % n, (places[column::2] + row * half) % n
        np.add(down[rows, None] + 1, across[columns], out=square[row::2, column::2])
    return square


def franklin(n: int) -> SquareArray:
    """Columns come in fours, a, b and their complements, which balances half rows and bent diagonals."""
    low = counting(n // 2).reshape(-1, 2)
    return _alternate(np.hstack([low, n - 1 - low]).ravel())


def alternating(n: int) -> SquareArray:
    """The top row reads the same backwards, so opposite cells, an odd number of rows apart, are complements."""
    low = counting(n // 2)
    # One of each complementary pair, with the mean value: six pairs can be balanced, and so can any four.
    six = [True, False, True, False, False, False] if n % 8 else []
    raised = np.array([True, False, False, True] * ((n // 2 - len(six)) // 4) + six)
    half = np.where(raised, n - 1 - low, low)
    return _alternate(np.concatenate([half, half[::-1]]))


def _alternate(top: RowArray) -> SquareArray:
    """The rows of remainders are `top` and its complement by turns; the quotients are their transpose."""
    n = len(top)
    turns = top, n - 1 - top
    square = np.empty((n, n), np.int64)
    for row, column in np.ndindex(2, 2):
        np.add(n * turns[column][row::2, None] + 1, turns[row][column::2], out=square[row::2, column::2])
    return square


def _reversible(n: int, random: Random) -> tuple[RowArray, RowArray]:
    """The edges of a reversible square, which is their addition table. The simplest is the running order.

    Write 0 to n² − 1 in a mixed radix: some of the digits number the rows, and the others the columns.
    """
    if random is None:
        return n * counting(n), counting(n)
    digits = [(edge, prime) for edge in (0, 1) for prime in prime_factors(n)]
    random.shuffle(digits)
    edges, weight = [counting(1), counting(1)], 1
    for edge, prime in digits:
        edges[edge] = np.add.outer(weight * counting(prime), edges[edge]).ravel()
        weight *= prime
    return edges[0][mirror_shuffle(n, random)], edges[1][mirror_shuffle(n, random)]
