"""The one reader of squares and clues.

    file -source-> lines -notations-> rows and breaks -grids-> (k, n, n) arrays

Once a grid has shown how a file is laid out, a kernel reads those after it that are laid out alike (repeats).
"""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.read.grids import Grids
from magicenum.formats.read.notations import Notations
from magicenum.formats.read.npy import SIGNATURE, npy_batches
from magicenum.formats.read.puzzles import PrintedPuzzle, printed_puzzle
from magicenum.formats.read.repeats import learn_template
from magicenum.formats.read.source import Lines, Rewound, Source, decoded, opened, source_name
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError, quoted, text_of

__all__ = ["Blank", "PrintedPuzzle", "Source", "read_batches", "read_clues", "read_puzzles", "source_name"]

Blank = int | str | None
"""One more mark for a blank, such as 0 or "x"; "none" for no more than the usual ones."""

_CELLS_AT_ONCE = 1 << 19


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


def read_puzzles(source: Source, *, blank: Blank = None) -> Iterator[PrintedPuzzle]:
    """Every square grid in a file, with its exact numbers and the sum that it states."""
    for grid in chain.from_iterable(read_batches(source, blank=blank)):
        yield printed_puzzle(grid.tolist(), None, blank is None)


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
    text = text_of(blank).strip()
    if text.lower() == "none":
        return None
    if isinstance(blank, bool) or not isinstance(blank, int | np.integer | str) or len(text.split()) != 1:
        raise InputError(f"The blank must be a number such as 0, a mark such as x, or 'none', not {quoted(blank)}.")
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 19 else text


def _text_batches(lines: Lines, shape: Shape | None, mark: int | str | None, single: bool) -> Iterator[NDArray[Any]]:
    notations = Notations(mark if isinstance(mark, str) else None)
    grids = Grids(shape, single)
    start = 0  # The last line after which nothing was left unfinished.
    for text in lines:
        found = [batch for item in notations.feed(text, lines.number) for batch in grids.add(item)]
        yield from found
        if found and not grids.rows and notations.idle:
            if len(found) == 1 and grids.layout:
                # In an unbroken run one grid is the unit; otherwise it is everything up to the break.
                height, unit = (grids.layout[0], found[0][-1:]) if grids.unbroken else (lines.number - start, found[0])
                if template := learn_template(lines.last(height), unit):
                    yield from template.read_copies(lines)
            start = lines.number
    for item in notations.finish():
        yield from grids.add(item)
    yield from grids.finish()
    if notations.has_prose and not grids.last_shape:
        raise InputError("none of its lines is a row of numbers.")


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
        if cells >= _CELLS_AT_ONCE:
            yield _joined(held)
            held, cells = [], 0
    if held:
        yield _joined(held)


def _joined(batches: list[NDArray[Any]]) -> NDArray[Any]:
    if len(batches) == 1:
        return batches[0]
    joined: NDArray[Any] = (np.ma if any(map(np.ma.isMaskedArray, batches)) else np).concatenate(batches)
    return joined
