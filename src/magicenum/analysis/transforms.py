"""Rotations, reflections and complements."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def images(squares: NDArray[Any]) -> NDArray[Any]:
    return np.stack(list(_views(squares)), axis=1)


def standard_forms(squares: NDArray[Any]) -> NDArray[Any]:
    count, order, _ = squares.shape
    least, each = squares.reshape(count, order * order).copy(), np.arange(count)
    for view in _views(squares):
        image = view.reshape(least.shape)
        first_difference = (image != least).argmax(axis=1)
        smaller = image[each, first_difference] < least[each, first_difference]
        np.copyto(least, image, where=smaller[:, None])
    return least.reshape(squares.shape)


def complements(squares: NDArray[Any]) -> NDArray[Any]:
    # A step may wrap round, but the result lies between the least and the greatest value, and so is right.
    flipped: NDArray[Any] = squares.max(axis=(1, 2), keepdims=True) - squares + squares.min(axis=(1, 2), keepdims=True)
    return flipped


def _views(squares: NDArray[Any]) -> Iterator[NDArray[Any]]:
    for side in (squares, squares.swapaxes(1, 2)):
        for turns in range(4):
            yield np.rot90(side, -turns, axes=(1, 2))
