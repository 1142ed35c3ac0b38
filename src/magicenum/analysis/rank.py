"""Exact ranks, by elimination modulo enough primes.

A rank modulo p is too low only if p divides every larger minor. So once the primes' product passes
Hadamard's bound on those minors, the highest rank that was seen is the true one.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.analysis.values import magnitude

_CELLS_AT_ONCE = 1 << 16


def ranks(squares: NDArray[Any]) -> NDArray[np.int64]:
    found = np.zeros(len(squares), np.int64)
    step = max(1, _CELLS_AT_ONCE // squares.shape[1] ** 2)
    for start in range(0, len(squares), step):
        part = squares[start : start + step]
        found[start : start + step] = _ranks(_whole(part) if part.dtype == object else part.astype(np.int64))
    return found


def _whole(squares: NDArray[Any]) -> NDArray[Any]:
    """Each row times the least number that makes it whole, which keeps the rank."""
    scales = [[math.lcm(*(cell.denominator for cell in row))] for square in squares.tolist() for row in square]
    return (squares.reshape(len(scales), -1) * np.array(scales, object) // 1).reshape(squares.shape)  # type: ignore[no-any-return]


def _ranks(squares: NDArray[Any]) -> NDArray[np.int64]:
    count, order, _ = squares.shape
    value_bits = magnitude(squares).bit_length()
    found, undecided, bits = np.zeros(count, np.int64), np.arange(count), 0
    primes = _primes_of_31_bits()
    while len(undecided):
        prime = next(primes)
        reduced = (squares[undecided] % prime).astype(np.int64)
        found[undecided] = np.maximum(found[undecided], _ranks_modulo(reduced, prime))
        bits += 30
        minor = found + 1
        undecided = np.flatnonzero((found < order) & (bits <= minor * (value_bits + np.log2(minor) / 2)))
    return found


def _ranks_modulo(matrices: NDArray[np.int64], prime: int) -> NDArray[np.int64]:
    found, each = np.zeros(len(matrices), np.int64), np.arange(len(matrices))
    while matrices.any():
        column, rest = matrices[:, :, 0], matrices[:, :, 1:]
        row = column.argmax(axis=1)
        pivot = column[each, row]
        found += pivot > 0
        # This clears the pivot's row too, so that no row has to be swapped.
        matrices = rest * np.maximum(pivot, 1)[:, None, None] - column[:, :, None] * rest[each, row][:, None, :]
        matrices -= matrices // prime * prime  # NumPy divides by a constant faster than it takes a remainder.
    return found


def _primes_of_31_bits() -> Iterator[int]:
    factors = np.arange(3, math.isqrt(2**31) + 1, 2)
    return (number for number in range(2**31 - 1, 2**30, -2) if (number % factors).all())
