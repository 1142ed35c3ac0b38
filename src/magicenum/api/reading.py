"""Reading squares from files."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read import Blank, Source, read_batches
from magicenum.model.errors import InputError, quoted
from magicenum.model.numbers import whole_number


def read(
    path: Source, *, order: int | None = None, shape: Sequence[int] | None = None, blank: Blank = None
) -> list[NDArray[Any]]:
    """Every grid in a text or .npy file, which may be open already. A grid with blanks is a masked array.

    order: the order of the squares, where the layout leaves it in doubt. For other grids give `shape`.
    blank: one more mark for a blank, such as 0 or "x".
    """
    if shape is not None and (order is not None or not isinstance(shape, Sequence) or not 1 <= len(shape) <= 8):
        raise InputError(f"Give an order, or a shape of one to eight sides such as (3, 5), not {quoted(shape)}.")
    sides = [whole_number(side, "A side of the shape", least=1) for side in shape or ()]
    if order is not None:
        sides = [whole_number(order, "The order", least=1)] * 2
    grids: list[NDArray[Any]] = []
    for batch in read_batches(path, shape=tuple(sides) or None, blank=blank):
        batch = batch if batch.dtype == object else batch.astype(np.int64, copy=False)
        grids += [grid if grid.mask.any() else grid.data for grid in batch] if np.ma.is_masked(batch) else list(batch)
    return grids
