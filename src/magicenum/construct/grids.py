"""Array operations that several constructions share."""

from typing import TypeAlias, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Scalar = TypeVar("Scalar", bound=np.generic)
SquareArray = NDArray[np.int64]
RowArray = NDArray[np.int64]
Random: TypeAlias = "np.random.Generator | None"
"""Makes the choices that a method leaves open. With None, the method makes its standard choices."""


def counting(n: int) -> RowArray:
    """0 to n − 1."""
    return np.arange(n, dtype=np.int64)


def running_order(n: int) -> SquareArray:
    """1 to n², by rows."""
    return np.arange(1, n * n + 1, dtype=np.int64).reshape(n, n)


def cyclic(top: NDArray[Scalar], shift: int) -> NDArray[Scalar]:
    """The square in which each row is the one above, moved `shift` places to the right."""
    n = len(top)
    rotations = sliding_window_view(np.tile(top, 2), n)
    return rotations[-shift * counting(n) % n]


def mirror_shuffle(n: int, random: Random) -> RowArray:
    """An arrangement of 0 to n − 1 in which mirrored places hold complements."""
    if random is None:
        return counting(n)
    low = random.permutation(n // 2)
    half = np.where(random.integers(2, size=n // 2), n - 1 - low, low)
    return np.concatenate([half, np.full(n % 2, n // 2), n - 1 - half[::-1]])
