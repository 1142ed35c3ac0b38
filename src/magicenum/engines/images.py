"""From representatives to all the squares that they stand for."""

from __future__ import annotations  # np.random takes 7 ms to load.

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.algebra.group import Group
from magicenum.algebra.pool import Pool
from magicenum.algebra.standard_form import is_least, least_images
from magicenum.control import Control

BATCH_CELLS = 1 << 20
MARKS_A_BYTE = 7
_SLACK = 32
"""The vector kernel reads and writes whole vectors, which may reach this far past an array's end."""


class Expander:
    """The group's permutations are listed if they fit one batch, and otherwise made afresh for each square."""

    def __init__(self, group: Group, pool: Pool, unique: bool, pair: int = 0) -> None:
        self.size, self.pair = len(group.isometries[0]), pair or 1 + pool.highest
        # With `unique`, the permutations that differ by an isometry make one choice, and each square picks from it.
        self.isometries = group.isometries[: None if unique and group.includes_isometries else 1]
        self.isometries_to_test = group.isometries if unique and not group.includes_isometries else ()
        self.outer = [np.array(link.transversal, np.uint8) for link in group.chain]
        self.inner = padded((1, self.size), np.uint8)
        self.inner[0] = range(self.size)
        while self.outer and len(self.outer[-1]) * self.inner.size <= BATCH_CELLS:
            self.inner = images_of(self.outer.pop(), self.inner[:, None])
        self.listed = None if self.outer else self._choices(self.inner)

    def expand(self, representatives: NDArray[Any], mirrored: bool, skipped: int = 0) -> Iterator[NDArray[Any]]:
        """New (k, cells) arrays, but for the first few; some may be empty. Batching does not change the order."""
        if mirrored and self.outer:  # A square's many batches all come before its complement's.
            both = np.stack([representatives, self.pair - representatives], axis=1)
            representatives, mirrored = both.reshape(-1, self.size), False
        step = 1 if self.listed is None else max(1, BATCH_CELLS // (len(self.listed) * self.size * (1 + mirrored)))
        work = ((start, outer) for start in range(0, len(representatives), step) for outer in product(*self.outer))
        for start, outer in islice(work, skipped, None):
            yield self._batch(representatives[start : start + step], outer, mirrored)

    def _batch(self, representatives: NDArray[Any], outer: Sequence[NDArray[np.uint8]], mirrored: bool) -> NDArray[Any]:
        choices = self.listed
        if choices is None:
            first = reduce(lambda left, right: left[right], outer)
            choices = self._choices(images_of(first[None], self.inner[:, None]))
        squares = images_of(representatives, choices, self.pair * mirrored)
        return squares[is_least(squares, self.isometries_to_test, self.size)] if self.isometries_to_test else squares

    def _choices(self, permutations: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """(choices, isometries, cells). A permutation is itself a square, so the standard ones stand for the cosets."""
        if len(self.isometries) == 1:
            return permutations[:, None]
        isometries = padded((len(self.isometries), 1, self.size), np.uint8)
        isometries[:, 0] = self.isometries
        standard = permutations[is_least(permutations, self.isometries, self.size)]
        return images_of(standard, isometries).reshape(-1, len(self.isometries), self.size)


def images_of(
    squares: NDArray[Any], choices: NDArray[np.uint8], pair: int = 0, marks: NDArray[Any] | None = None, marked: int = 0
) -> NDArray[Any]:
    """A new array with each square's least image for each choice; `images.pyx` has the details."""
    count = len(squares) * len(choices) * (2 if pair else 1) if marks is None else marked
    out = padded((count, choices.shape[-1]), squares.dtype)
    if out.size:
        _native.load("images").images(np.ascontiguousarray(squares), choices, out, pair, marks)
    return out


def widened(rows: NDArray[Any], stride: int, offset: int) -> NDArray[np.int64]:
    """stride * rows + offset, for rows of a pool's own values."""
    if rows.itemsize > 1:
        return rows.astype(np.int64, copy=False) * stride + offset
    out = np.empty(rows.shape, np.int64)
    _native.load("images").widen(np.ascontiguousarray(rows), stride, offset, out)
    return out


def randomly_moved(
    squares: NDArray[Any], group: Group, unique: bool, random: np.random.Generator, control: Control
) -> NDArray[Any]:
    """The same array, with each square under a random element of the group; with `unique`, then in standard form."""
    step = max(1, BATCH_CELLS // squares.shape[1])
    for start in range(0, len(squares), step):
        batch = squares[start : start + step]
        for link in group.chain:
            choices = random.integers(len(link.transversal), size=len(batch))
            batch = np.take_along_axis(batch, np.array(link.transversal, np.uint8)[choices], axis=1)
        if unique:
            batch = least_images(batch[:, isometry] for isometry in group.isometries)
        squares[start : start + step] = batch
        control.check()
    return squares


def elements_of(group: Group) -> NDArray[np.intp]:
    """Every permutation of a small group, in lexicographic order."""
    elements = np.array([range(len(group.isometries[0]))])
    for link in reversed(group.chain):
        elements = np.concatenate([np.take(permutation, elements) for permutation in link.transversal])
    return np.unique(elements, axis=0)


def padded(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    size = math.prod(shape)
    return np.empty(size + _SLACK, dtype)[:size].reshape(shape)
