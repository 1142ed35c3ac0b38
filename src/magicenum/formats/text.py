"""The text formats. Each is a choice of what stands before and after every cell."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum._native import text
from magicenum.model.cells import Shape

_CELLS_AT_ONCE = 1 << 16  # The text stays in the CPU's cache.


class TextLayout:
    def __init__(self, format: str, shape: Shape, width: int | None) -> None:
        self.format = format
        self.width = width
        self.size = math.prod(shape)
        # A cell's style is the number of axes that end with it; the first cell has a style of its own.
        self.styles = np.zeros(self.size, np.uint8)
        for axis in range(len(shape)):
            step = math.prod(shape[axis:])
            self.styles[step - 1 :: step] += 1
        self.affixes = [(b"", _after(format, ended, len(shape))) for ended in range(len(shape) + 1)]
        opening = {"jsonl": b"[" * len(shape), "grid": b"\n"}.get(format, b"")
        self.affixes.append((opening, self.affixes[self.styles[0]][1]))
        self.styles[0] = len(self.affixes) - 1

    def render(self, batch: NDArray[Any], first: bool) -> Iterator[bytes | bytearray]:
        """The text of a batch, in parts. Grids have an empty line between them, but none before the first."""
        squares = batch.reshape(len(batch), self.size)
        width = (self.width or _widest(squares)) if self.format == "grid" else 0
        step = max(1, _CELLS_AT_ONCE // self.size)
        for start, cell in product(range(0, len(squares), step), range(0, self.size, _CELLS_AT_ONCE)):
            cells = slice(cell, cell + _CELLS_AT_ONCE)
            part = self._text(squares[start : start + step, cells], self.styles[cells], width)
            yield part[1:] if self.format == "grid" and first and not (start or cell) else part

    def _text(self, squares: NDArray[Any], styles: NDArray[np.uint8], width: int) -> bytes | bytearray:
        if squares.dtype.kind == "i" and not hasattr(squares, "mask"):
            dtype = np.int8 if squares.dtype == np.int8 else np.int64
            return text.render(np.ascontiguousarray(squares, dtype), styles, self.affixes, width)
        blank = "null" if self.format == "jsonl" else "_"
        return b"".join(
            str(blank if value is None else value).rjust(width).encode().join(self.affixes[style])
            for square in squares.tolist()
            for value, style in zip(square, styles, strict=True)
        )


def _after(format: str, ended: int, axes: int) -> bytes:
    if format == "jsonl":
        return b"]" * ended + (b"\n" if ended == axes else b"," + b"[" * ended)
    if ended == axes:
        return b"\n"
    if format == "grid" and ended:
        return b"\n" if ended == 1 else b"\n-\n"
    return b"," if format == "csv" else b" "


def _widest(squares: NDArray[Any]) -> int:
    given = squares.compressed() if hasattr(squares, "compressed") else squares.ravel()
    ends = (given.min(), given.max()) if given.dtype != object and given.size else given
    return max((len(str(value)) for value in ends), default=1)
