"""Data frames with a square a row, and single rows of them. pandas is never imported; Polars' frames serve too."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read.orders import order_of_array
from magicenum.formats.read.rows import LEAST_ORDER, LineError
from magicenum.model.cells import Shape, parse_cell
from magicenum.model.errors import InputError

_CELL = r"(?i)\s*(r[0-9]+)?c[0-9]+\s*"


def labels_of(given: Any) -> list[Any] | None:
    """Those of a frame's columns, or of a row's entries; None for anything else."""
    if not hasattr(given, "to_numpy"):
        return None
    labels = getattr(given, "columns", getattr(given, "index", None))
    return None if labels is None else list(labels)


def frame_cells(frame: Any, labels: list[Any], shape: Shape | None) -> tuple[NDArray[Any], bool]:
    """The frame as an array, and whether its labels show that each row is a grid.

    If they name every cell, it has just those columns, in order. Without a `shape`, the cells are a square's.
    """
    named = [label for label in labels if isinstance(label, str) and re.fullmatch(_CELL, label)]
    shape = shape or (math.isqrt(len(named)),) * 2
    # Headings such as c1 to c4, over four rows, may be those of one square's columns.
    may_be_one = frame.shape == (len(named),) * 2 and not any(label.strip()[0] in "rR" for label in named)
    if is_whole := 0 < len(named) == math.prod(shape):
        places = {parse_cell(label, shape): label for label in named}
        if len(places) < len(named):
            raise InputError("Two columns of the data frame name the same cell.")
        frame = frame[[places[cell] for cell in sorted(places)]]
    elif _are_values(labels):
        raise InputError("The data frame's headings look like its first square; read it with header=None.")
    array = np.asarray(frame)
    if hasattr(frame, "isna") and array.dtype == object:  # pandas has a blank of its own.
        array = np.where(frame.isna(), np.array(None), array)
    return array, is_whole and not may_be_one


def as_squares(cells: NDArray[Any], is_named: bool, may_be_puzzle: bool) -> NDArray[Any]:
    """A frame's exact cells, with each row folded into a square unless they make one square between them."""
    width = cells.shape[-1]
    order = math.isqrt(width)
    if order**2 != width or not (is_named or order >= LEAST_ORDER):
        return cells
    if cells.shape == (width, width) and not is_named:
        try:  # As for the lines of a file, their sums and values tell.
            if order_of_array(cells, may_be_puzzle) == width:
                return cells
        except LineError:
            raise InputError(
                f"This data frame may be one square of order {width}, or {width} of order {order}; "
                f"pass its to_numpy(), with reshape(-1, {order}, {order}) for the latter."
            ) from None
    return cells.reshape(*cells.shape[:-1], order, order)


def _are_values(labels: list[Any]) -> bool:
    """Whether they are numbers in text, other than those that count the columns."""
    if len(labels) < LEAST_ORDER**2 or not all(isinstance(label, str) and label.isdecimal() for label in labels):
        return False
    return labels not in ([str(first + place) for place in range(len(labels))] for first in (0, 1))
