"""Euler's method: two orthogonal Latin squares, as the two digits of each value in base n."""

from functools import partial

import numpy as np

from magicenum.construct.auxiliary import combine, relabelled, require_latin
from magicenum.construct.grids import Random, RowArray, SquareArray, counting, cyclic, mirror_shuffle


def euler(
    n: int, random: Random = None, *, multiples: SquareArray | None = None, units: SquareArray | None = None
) -> SquareArray:
    return combine(n, partial(_auxiliary, n, random), multiples, units)


def _auxiliary(n: int, random: Random, given: SquareArray | None, name: str) -> SquareArray:
    if given is not None and given.ndim == 2:
        require_latin(given, name)
        return given
    square = _latin(n, random, first=name == "multiples")
    return square if given is None else relabelled(square, given)


def _latin(n: int, random: Random, first: bool) -> SquareArray:
    """One of the pair: the product of a Latin square of odd order and one whose order is a power of two."""
    even = n & -n
    odd = n // even
    shift = 2 if first else -2
    # Rotated so that the middle symbol is in the centre, which makes the square associative.
    square = cyclic(np.roll(_symbols(odd, random), -shift * (odd // 2)), shift)
    if even == 1:
        return square
    binary = _binary_latin(even, random)
    return np.add(odd * (binary if first else binary.T)[:, None, :, None], square[:, None], order="C").reshape(n, n)


def _binary_latin(n: int, random: Random) -> SquareArray:
    """i + x·j for polynomials over GF(2), modulo xᵏ + x + 1.

    Both x and x + 1 are invertible there, so the diagonals are Latin too, and the transpose is orthogonal.
    """
    doubled = 2 * counting(n)
    times_x = np.where(doubled < n, doubled, doubled ^ (n + 3))
    square = counting(n)[:, None] ^ times_x
    return square if random is None else random.permutation(n)[square]


def _symbols(n: int, random: Random) -> RowArray:
    """0 to n − 1, for odd n, with complements in mirrored places and equal sums over every third place.

    Where 3 divides n, a broken diagonal sees only every third place; the equal sums keep it right.
    """
    if n % 3 or n == 3:
        return mirror_shuffle(n, random)
    triples = counting(n).reshape(-1, 3)
    # In running order, each triple leaves the first places 1 short of their share. Reversing a triple and
    # its mirror image adds 4 to them, turning it one place adds 3, and reversing the middle triple adds 2.
    pairs = len(triples) // 2
    reversed_pairs = (pairs - 1) // 2
    if pairs % 2 == 0:
        triples[pairs] = triples[pairs, ::-1].copy()
    triples[0] = triples[0, [1, 2, 0]]
    triples[1 : 1 + reversed_pairs] = triples[1 : 1 + reversed_pairs, ::-1].copy()
    triples[pairs + 1 :] = n - 1 - triples[:pairs][::-1, ::-1]
    if random is not None:
        triples[:, 0] = random.permutation(triples[:, 0])
        triples[:, 1] = triples[mirror_shuffle(len(triples), random), 1]
        triples[:, 2] = n - 1 - triples[::-1, 0]
    return triples.ravel()
