"""The one reader of squares and clues.

    file -source-> lines -notations-> rows and breaks -grids-> (k, n, n) arrays

Once a grid has shown how a file is laid out, a kernel reads all those after it that are laid out alike.
"""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum._native import scan
from magicenum.formats.read.grids import Grids
from magicenum.formats.read.notations import Notations
from magicenum.formats.read.npy import SIGNATURE, npy_batches
from magicenum.formats.read.source import Lines, Rewound, Source, decoded, opened, source_name
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError, quoted

__all__ = ["Blank", "Source", "read_batches", "read_clues", "source_name"]

Blank = int | str | None
"""One more mark for a blank, such as 0 or "x"; "none" for no more than the usual ones."""

_CELLS_AT_ONCE = 1 << 16


def read_batches(
    source: Source, *, shape: Shape | None = None, blank: Blank = None, single: bool = False
) -> Iterator[NDArray[Any]]:
    """Lazy (k, *shape) arrays: int64, or Python ints if those are too small; masked if they have blanks.

    Without a `shape` the grids are squares of any orders. `single` says that just one grid is expected.
    """
    mark = _parse_blank(blank)
    with opened(source) as file:
        if isinstance(file.read(0), str):
            batches = _text_batches(Lines(file), shape, mark, single)
        elif (start := file.read(64)).startswith(SIGNATURE):
            batches = npy_batches(io.BufferedReader(Rewound(start, file)), shape)
        else:
            batches = _text_batches(Lines(decoded(start, file)), shape, mark, single)
        for batch in _gathered(batches):
            yield np.ma.masked_where(batch == mark, batch) if isinstance(mark, int) and mark in batch else batch


def read_clues(
    source: Source, *, shape: Shape | None = None, blank: Blank = None, zero_is_value: bool = False
) -> np.ma.MaskedArray[Any, Any]:
    """The file's one grid, with its blanks masked. Unless `blank` says otherwise, 0 is a blank if it is no value."""
    mark = 0 if blank is None and not zero_is_value else blank
    grids = chain.from_iterable(read_batches(source, shape=shape, blank=mark, single=True))
    if (grid := next(grids, None)) is None:
        raise InputError(f"There is no grid in {source_name(source)}.")
    if next(grids, None) is not None:
        raise InputError(f"There are several grids in {source_name(source)}, where one is needed.")
    return np.ma.MaskedArray(grid, np.ma.getmaskarray(grid))


def _parse_blank(blank: Blank) -> int | str | None:
    text = str(blank).strip()
    if text.lower() == "none":
        return None
    if isinstance(blank, bool) or not isinstance(blank, int | np.integer | str) or len(text.split()) != 1:
        raise InputError(f"The blank must be a number such as 0, a mark such as x, or 'none', not {quoted(blank)}.")
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 19 else text


def _text_batches(lines: Lines, shape: Shape | None, mark: int | str | None, single: bool) -> Iterator[NDArray[Any]]:
    notations = Notations(mark if isinstance(mark, str) else None)
    grids = Grids(shape, single)
    for text in lines:
        for item in notations.feed(text, lines.number):
            yield from grids.add(item)
        if grids.layout and not grids.rows and notations.idle:
            for batch in _alike(lines, grids.layout, not grids.unbroken, notations.heading):
                yield batch.reshape(-1, *grids.last_shape)
    for item in notations.finish():
        yield from grids.add(item)
    yield from grids.finish()


def _alike(lines: Lines, layout: tuple[int, int], apart: bool, heading: str) -> Iterator[NDArray[Any]]:
    """The grids that follow with the same layout as the last."""
    if apart and layout[0] == 1:
        return  # After a break, such lines may as well be the rows of a large square.
    title = heading.encode("latin-1", "replace")
    while lines.has_more():
        out = np.empty((max(1, _CELLS_AT_ONCE // (layout[0] * layout[1])), *layout), np.int64)
        count, end = scan.grids(lines.chunk, lines.position, out, apart, title)
        if not count:
            return
        lines.skip_to(end)
        yield out if count == len(out) else out[:count].copy()


def _gathered(batches: Iterable[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    """Small batches joined, since each costs its user a fixed time."""
    held: list[NDArray[Any]] = []
    cells = 0
    for batch in batches:
        if held and batch.shape[1:] != held[0].shape[1:]:
            yield _joined(held)
            held, cells = [], 0
        held.append(batch)
        cells += batch.size
        if 2 * cells >= _CELLS_AT_ONCE:
            yield _joined(held)
            held, cells = [], 0
    if held:
        yield _joined(held)


def _joined(batches: list[NDArray[Any]]) -> NDArray[Any]:
    if len(batches) == 1:
        return batches[0]
    joined: NDArray[Any] = (np.ma if any(map(np.ma.isMaskedArray, batches)) else np).concatenate(batches)
    return joined
