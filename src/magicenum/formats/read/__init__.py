"""The one reader of squares and puzzles.

    a file -its parser-> rows and remarks -grids-> (k, n, n) arrays and remarks -claims-> the same, checked

Nothing is dropped in silence: a line with the shape of its neighbours is a row, and what is set aside is checked.
Once a grid has shown how a text is laid out, a kernel reads those after it that are laid out alike (repeats).
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.decoding import decoded
from magicenum.formats.read import npy
from magicenum.formats.read.arrays import Accepted
from magicenum.formats.read.claims import checked
from magicenum.formats.read.grids import GridReader
from magicenum.formats.read.models import is_model, model_items
from magicenum.formats.read.puzzles import PrintedPuzzle, printed_puzzles
from magicenum.formats.read.repeats import Repeats
from magicenum.formats.read.rows import Batch, Event, Found, LineError, Remark, Row
from magicenum.formats.read.source import Rewound, Source, TextLines, opened, source_name
from magicenum.formats.read.text import Text
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError, quoted, text_of

__all__ = ["Blank", "PrintedPuzzle", "Source", "parse_blank", "read_batches", "read_puzzles", "source_name"]

Blank = int | str | None
"""One more mark for a blank, such as 0 or "xx"; "none" for no more than the usual ones."""

_CELLS_AT_ONCE = 1 << 19
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_KINDS = {
    b"\x1f\x8b": "it is compressed; unpack it, or pipe it through zcat",
    b"%PDF": "it is a PDF file, not text",
    b"\x89PNG": "it is a picture, not text",
    b"{\\rtf": "it is rich text; save it as plain text",
}


def read_batches(
    source: Source,
    *,
    shape: Shape | None = None,
    blank: Blank = None,
    single: bool = False,
    fractions: bool = False,
    letters: bool = True,
) -> Iterator[NDArray[Any]]:
    """Lazy (k, *shape) arrays of a signed type, or of Python's numbers; masked if they have blanks.

    Without a `shape` the grids are squares of any orders. `single` says that one large grid is likelier than many,
    `fractions` that numbers need not be whole, and `letters` that a letter is a blank and not a slip.
    """
    mark, grids = parse_blank(blank), GridReader(shape, single, Accepted(fractions, "blanks" if letters else "slips"))
    with opened(source) as file:
        found = checked(_found(file, grids, mark), orders=not shape, sums=True)
        yield from _gathered(each.grids for each in found if isinstance(each, Batch))


def read_puzzles(
    source: Source, *, blank: Blank = None, shape: Shape | None = None, fractions: bool = True
) -> Iterator[PrintedPuzzle]:
    """Every grid in a file, with its exact numbers and what is said of it."""
    mark, grids = parse_blank(blank), GridReader(shape, True, Accepted(fractions, "unknowns"))
    with opened(source) as file:
        found = checked(_found(file, grids, mark), orders=not shape, sums=False)
        yield from printed_puzzles(found, blank is None)


def parse_blank(blank: Blank) -> int | str | None:
    text = text_of(blank).strip()
    if text.lower() == "none":
        return None
    if isinstance(blank, bool) or not isinstance(blank, int | np.integer | str) or len(text.split()) != 1:
        raise InputError(f"The blank must be a number such as 0, a mark such as x, or 'none', not {quoted(blank)}.")
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 19 else text


def _found(file: IO[Any], grids: GridReader, mark: int | str | None) -> Iterator[Found]:
    for each in _parsed(file, grids, mark if isinstance(mark, str) else None):
        if isinstance(mark, int) and isinstance(each, Batch) and mark in each.grids:
            each = each._replace(grids=np.ma.masked_where(each.grids == mark, each.grids))
        yield each


def _parsed(file: IO[Any], grids: GridReader, blank: str | None) -> Iterator[Found]:
    if isinstance(file.read(0), str):
        yield from _text(TextLines(file), grids, blank)
        return
    start = file.read(64)
    rewound = io.BufferedReader(Rewound(start, file), 1 << 16)
    for signature, reason in _OTHER_KINDS.items():
        if start.startswith(signature):
            raise InputError(f"{reason}.")
    if start.startswith(npy.SIGNATURE):
        yield from map(Batch, npy.npy_batches(rewound, grids.shape, grids.accepted.fractions, grids.single))
    elif start.startswith(_WORKBOOKS):
        from magicenum.formats.read import workbook

        grids.on_sheet = True
        for name, items in workbook.sheets(rewound, blank):
            try:
                yield from grids.read([Remark(), *items])
                yield from grids.finish()
            except LineError as error:
                raise InputError(f"sheet {quoted(name)}, {str(error).replace('line', 'row', 1)}") from None
    else:
        yield from _text(TextLines(decoded(rewound, start)), grids, blank)


def _text(lines: TextLines, grids: GridReader, blank: str | None) -> Iterator[Found]:
    parser, repeats = _parser_for(lines, blank), Repeats(lines)
    for line, text in lines:
        for item in parser(line, text):
            if isinstance(item, Row) and not item.doubt and item.has_number:
                lines.idle = 0
            yield from map(repeats.noted, grids.read([item]))
        if repeats.batches and all(row.doubt for row in grids.rows) and grids.accepted.letters != "unknowns":
            yield from map(Batch, repeats.read_copies(grids.layout, grids.unbroken))
    yield from grids.finish()


def _parser_for(lines: TextLines, blank: str | None) -> Callable[[int, str], Iterable[Event]]:
    """What gives the items that begin on a line, and may take further lines. The start of the text tells."""
    if lines.has_more() and is_model(lines.chunk):
        return partial(model_items, lines)
    if re.search(r"<(?i:table)[\s>]", lines.chunk):
        from magicenum.formats.read.markup import html_items

        return partial(html_items, lines, blank)
    return Text(lines, blank).items


def _gathered(batches: Iterable[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    """Small batches joined, since each costs its user a fixed time."""
    for _, alike in groupby(batches, lambda batch: batch.shape[1:]):
        held, cells = [], 0
        for batch in alike:
            held.append(batch)
            if (cells := cells + batch.size) >= _CELLS_AT_ONCE:
                yield _joined(held)
                held, cells = [], 0
        if held:
            yield _joined(held)


def _joined(batches: list[NDArray[Any]]) -> NDArray[Any]:
    join = np.ma.concatenate if any(map(np.ma.isMaskedArray, batches)) else np.concatenate
    return join(batches) if batches[1:] else batches[0]
