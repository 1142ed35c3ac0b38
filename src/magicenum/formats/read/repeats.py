"""The quick way through a long file: text that differs from the last square's only in its numbers means the same."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum._native import scan
from magicenum.formats.read.source import Lines
from magicenum.model.cells import Shape

_CELL, _OTHER_NUMBER = "\x01", "\x02"
_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0\b)?")
_UNFIT = re.compile(r"[^\x03-\xff]|[0-9]{19}")
_CELLS_AT_ONCE = 1 << 16


class Template(NamedTuple):
    text: bytes
    shape: Shape
    """Of all the grids in the text: (k, n, n)."""

    def read_copies(self, lines: Lines) -> Iterator[NDArray[np.int64]]:
        cells = math.prod(self.shape)
        while lines.has_more():
            out = np.empty((max(1, _CELLS_AT_ONCE // cells), cells), np.int64)
            count, end = scan.copies(lines.chunk, lines.position, self.text, out)
            if not count:
                return
            lines.skip_to(end)
            yield out[:count].reshape(-1, *self.shape[1:]).copy()


def learn_template(text: str, grids: NDArray[Any]) -> Template | None:
    """The template of some whole lines, if just one run of their numbers is the cells of `grids`."""
    if np.ma.isMaskedArray(grids) or grids.dtype == object or grids.size > _CELLS_AT_ONCE or _UNFIT.search(text):
        return None
    parts = _NUMBER.split(text)
    numbers, cells = list(map(int, parts[1::2])), grids.ravel().tolist()
    places = range(len(numbers) - len(cells) + 1)
    starts = [at for at in places if numbers[at] == cells[0] and numbers[at : at + len(cells)] == cells]
    if len(starts) != 1:
        return None
    parts[1::2] = (_OTHER_NUMBER * starts[0] + _CELL * len(cells)).ljust(len(numbers), _OTHER_NUMBER)
    return Template("".join(parts).replace(" ", "").encode("latin-1"), grids.shape)
