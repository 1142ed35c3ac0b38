"""Reading an .npy file a batch at a time, from a file or a pipe. Pickled objects are never loaded."""

import math
import warnings
from collections.abc import Iterator
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read.arrays import exact_numbers
from magicenum.formats.read.orders import order_of_array
from magicenum.formats.read.rows import MAX_ORDER, is_flat
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError

SIGNATURE = b"\x93NUMPY"
_CELLS_AT_ONCE = 1 << 20
_BYTES_AT_ONCE = 1 << 24


def npy_batches(file: IO[bytes], shape: Shape | None, fractions: bool, single: bool) -> Iterator[NDArray[Any]]:
    stored, by_columns, dtype = _header(file)
    may_be_lines = not shape and len(stored) == 2 and stored[0] == stored[1] and is_flat(stored[0])
    shape = _grid_shape(stored, shape)
    size, total = math.prod(shape), math.prod(stored)
    step = total if by_columns else max(1, _CELLS_AT_ONCE // size) * size
    for start in range(0, total, step or 1):
        values = np.frombuffer(_exactly(file, min(step, total - start) * dtype.itemsize), dtype)
        grids = exact_numbers(values.reshape(stored, order="F") if by_columns else values, fractions).reshape(
            -1, *shape
        )
        if may_be_lines:
            shape = (order_of_array(grids[0], single),) * 2
        yield grids.reshape(-1, *shape)
    if file.read(1):
        raise InputError("it holds more data than its header describes.")


def _header(file: IO[bytes]) -> tuple[Shape, bool, np.dtype[Any]]:
    layout = np.lib.format
    try:
        with warnings.catch_warnings(action="ignore"):
            version = layout.read_magic(file)
            reader = layout.read_array_header_1_0 if version == (1, 0) else layout.read_array_header_2_0
            stored, by_columns, dtype = reader(file)
        if min(stored, default=0) < 0:
            raise ValueError(stored)
    except (ValueError, TypeError, SyntaxError, TokenError):
        raise InputError("its .npy header is damaged.") from None
    if dtype.kind not in "iuf":
        raise InputError(f"it holds values of type {dtype}, not integers.")
    return stored, by_columns, dtype


def _grid_shape(stored: Shape, shape: Shape | None) -> Shape:
    if shape:
        if stored[-len(shape) :] == shape or stored[-1:] == (math.prod(shape),):
            return shape
        raise InputError(f"an array of shape {stored} does not hold {'×'.join(map(str, shape))} grids.")
    order = stored[-1] if stored else 0
    if stored[-2:] != (order, order):
        order = math.isqrt(order) if len(stored) < 3 and math.isqrt(order) ** 2 == order else 0
    if not order:
        raise InputError(f"an array of shape {stored} does not hold squares.")
    if order > MAX_ORDER:
        raise InputError(f"squares may have up to order {MAX_ORDER:,}.")
    return (order, order)


def _exactly(file: IO[bytes], size: int) -> bytearray:
    """Memory is taken as the data arrives, whatever the header claims."""
    data = bytearray()
    while len(data) < size:
        if not (part := file.read(min(size - len(data), _BYTES_AT_ONCE))):
            raise InputError("it ends before the data that its header describes.")
        data += part
    return data
