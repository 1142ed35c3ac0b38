"""The quick way through a long file: text that differs from the last square's only in its numbers means the same."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum._native import scan
from magicenum.formats.read.rows import Batch, Found, Number
from magicenum.formats.read.source import TextLines

PLACE = b"\x01"  # Of a number, in the kernel's templates.
_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0\b)?")
_UNFIT = re.compile(r"[^\x02-\xff]|[0-9]{19}")
_NUMBERS_AT_ONCE = 1 << 16
_MOST_BATCHES = 2  # A grid with totals beside it seems a row short, so it is read with the next.


class Repeats:
    """What has been found since the last line that ended a grid."""

    def __init__(self, lines: TextLines) -> None:
        self.lines, self.start = lines, 0
        self.batches: list[NDArray[Any]] = []
        self.claimed: set[Number] = set()  # The stated sums and orders.

    def noted(self, found: Found) -> Found:
        if isinstance(found, Batch) and len(self.batches) <= _MOST_BATCHES:
            self.batches.append(found.grids)
        for remark in filter(None, found.sums if isinstance(found, Batch) else [found]):
            self.claimed |= {*remark.sums, remark.order or 0} - {0}
        return found

    def read_copies(self, layout: tuple[int, int] | None, unbroken: bool) -> Iterator[NDArray[Any]]:
        """The grids of the text that repeats it. In an unbroken run, only its last grid is to be repeated."""
        batches, claimed, height = self.batches, self.claimed, self.lines.number - self.start
        self.batches, self.claimed = [], set()
        is_even = len(batches) <= _MOST_BATCHES and len({batch.shape[1:] for batch in batches}) == 1
        if layout and is_even and not any(np.ma.isMaskedArray(batch) or batch.dtype == object for batch in batches):
            grids, height = ([batches[-1][-1:]], layout[0]) if unbroken else (batches, height)
            if sum(each.size for each in grids) <= _NUMBERS_AT_ONCE:
                yield from _copies(self.lines, self.lines.last(height), np.concatenate(grids), claimed)
        self.start = self.lines.number


def _copies(lines: TextLines, text: str, grids: NDArray[Any], claimed: set[Number]) -> Iterator[NDArray[Any]]:
    """A copy must make the same claims as the text, and then its first row must have the same sum."""
    parts = [] if _UNFIT.search(text) else _NUMBER.split(text)
    numbers, width = list(map(int, parts[1::2])), grids.shape[-1]
    if not (places := _places(grids.ravel().tolist(), numbers, width, bool(claimed))):
        return
    claims = [at for at in sorted({*range(len(numbers))} - {*places}) if numbers[at] in claimed]
    cells = slice(places[0], places[-1] + 1) if places[-1] - places[0] < len(places) else places
    template = PLACE.join(part.replace(" ", "").encode("latin-1") for part in parts[::2])
    while lines.has_more():
        out = np.empty((max(1, _NUMBERS_AT_ONCE // len(numbers)), len(numbers)), np.int64)
        count, end = scan.copies(lines.chunk, lines.position, template, out)
        if count and claims:
            agree = (out[:count, claims] == [numbers[at] for at in claims]).all(axis=1)
            agree &= out[:count, places[:width]].sum(axis=1) == grids.reshape(-1, width)[0].sum()
            if not agree.all():
                count, end = scan.copies(lines.chunk, lines.position, template, out[: agree.argmin()])
        if not count:
            return
        lines.skip_to(end)
        yield out[:count, cells].reshape(-1, *grids.shape[1:]).copy()


def _places(cells: list[int], numbers: list[int], width: int, may_have_totals: bool) -> list[int]:
    """Where the cells are among the numbers, if just one run of those is the cells."""
    found = []
    for step in (width, width + 1) if may_have_totals else (width,):
        for start in (at for at, number in enumerate(numbers) if number == cells[0]):
            places = [start + cell // width * step + cell % width for cell in range(len(cells))]
            if places[-1] < len(numbers) and [numbers[at] for at in places] == cells:
                found.append(places)
    return found[0] if len(found) == 1 else []
