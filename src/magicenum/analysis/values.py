"""What kind of values a square holds."""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SIEVE_BITS = 27
_CELLS_AT_ONCE = 1 << 18


def magnitude(squares: NDArray[Any]) -> int:
    """The greatest absolute value; abs() would overflow at the end of a type's range."""
    return max(-int(squares.min(initial=0)), int(squares.max(initial=0)))


def chosen(squares: NDArray[Any], indices: NDArray[np.intp], axis: int = 0) -> NDArray[Any]:
    """Those at the ascending indices; all of them are not copied, as one square may fill much of the memory."""
    return squares if len(indices) == squares.shape[axis] else squares.take(indices, axis)


def value_kinds(squares: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """An array for each of the kinds that a Report names, and the least values."""
    count, order, _ = squares.shape
    # NumPy sorts 32 and 64 bits with vector instructions, and narrower types slowly.
    is_narrow = squares.dtype != object and magnitude(squares) < 2**31
    ranked = squares.astype(np.int64 if is_narrow else np.promote_types(squares.dtype, np.int32), order="C")
    ranked = ranked.reshape(count, order * order)
    ranked.sort(axis=1)
    least, greatest = ranked[:, 0], ranked[:, -1]
    whole = np.asarray((ranked % 1 == 0).all(axis=1), bool) if squares.dtype == object else True
    repeats = (ranked[:, 1:] == ranked[:, :-1]).any(axis=1)
    consecutive = whole & ~repeats & (greatest - least == order * order - 1)  # A difference that overflows is negative.
    prime = whole & (least >= 2)
    for start in range(0, order * order, _CELLS_AT_ONCE):
        prime[prime] = _all_prime(ranked[prime, start : start + _CELLS_AT_ONCE] // 1)
    kinds = {"consecutive": consecutive, "normal": consecutive & (least == 1), "prime": prime, "repeats": repeats}
    return kinds | {"least": least.astype(np.promote_types(squares.dtype, np.int32))}


def _all_prime(values: NDArray[Any]) -> NDArray[np.bool_]:
    possible: NDArray[np.bool_] = np.asarray(((values & 1 == 1) | (values == 2)).all(axis=1))
    if possible.any():
        values = values[possible]
        bits = int(values.max()).bit_length()
        if bits <= _SIEVE_BITS:
            possible[possible] = _sieve(bits)[values.astype(np.intp)].all(axis=1)
        else:
            possible[possible] = [all(map(_is_prime, square)) for square in values.tolist()]
    return possible


@cache
def _sieve(bits: int) -> NDArray[np.bool_]:
    prime = np.ones(1 << bits, bool)
    for factor in range(2, math.isqrt(len(prime)) + 1):
        if prime[factor]:
            prime[factor * factor :: factor] = False
    return prime


@lru_cache(1 << 17)
def _is_prime(value: int) -> bool:
    from sympy import isprime

    return bool(isprime(value))
