"""The series search at order 5, cut by the cross: the row and the column that hold the middle value."""

from array import array
from collections.abc import Iterator

from magicenum._native.targets import TARGETS
from magicenum.control import Stop
from magicenum.engines.base import Name
from magicenum.engines.series.frames import LESSER, TIED, WHOLE, DeliverRanks, frame_kernel
from magicenum.engines.series.listing import LineSums, SeriesPiece, complement, ranked_series

ORDER = 5
MIDDLE = 1 << 12
COLUMNS_PER_PIECE = 24

# Rough sizes for the normal values, without diagonals and with them. Others are scaled by their number of series.
_SERIES, _SECONDS, _ORBITS = 1400, (0.2, 0.7), (1.6e8, 7e7)


class CrossKernel:
    """A piece is a row through the middle value and a run of the columns after it, which settles transposition."""

    parts_per_piece = COLUMNS_PER_PIECE

    def __init__(self, lines: LineSums, target: str | None = None) -> None:
        self.lines, self.series = lines, ranked_series(lines)
        through = [mask for mask in self.series if mask & MIDDLE]
        twins = [mask for mask in through if complement(mask, ORDER) != mask] if lines.has_complement else []
        self._twins = len(twins)
        self._through = array("Q", dict.fromkeys(twins + through))
        self._frames = frame_kernel(lines, self.series, target)
        self.pieces = list(self._pieces())

    def forecast(self, instruction_set: str) -> tuple[float, float]:
        """The CPU seconds of the whole search, and the number of orbits."""
        share, diagonals = len(self.series) / _SERIES, self.lines.diagonals
        seconds = _SECONDS[diagonals] * TARGETS[instruction_set].slowness * (2 - self.lines.has_complement)
        return seconds * share**6, _ORBITS[diagonals] * share ** (8 + 2 * diagonals)

    def can_split(self, prefix: Name, finer: Name) -> bool:
        return not finer

    def parts(self, prefix: Name, finer: Name) -> list[int]:
        """The piece's columns that cross its row."""
        row, first, end, _ = prefix
        columns = range(len(self._through))[first:end]
        return [column for column in columns if self._through[row] & self._through[column] == MIDDLE]

    def search(self, prefix: Name, finer: Name, stop: Stop, deliver: DeliverRanks | None) -> int:
        row, first, end, part = prefix
        columns = self._through[finer[0] : finer[0] + 1] if finer else self._through[first:end]
        return int(self._frames.search([self._through[row]], [], columns, len(self.series), part, stop, deliver))

    def _pieces(self) -> Iterator[SeriesPiece]:
        """Of a cross and its complement, the one whose row is the first of its twins stands for both."""
        for row in range(0, self._twins, 2):
            yield SeriesPiece((row, row + 1, row + 2, WHOLE))
            yield from self._runs(row, row + 2, WHOLE, mirrored=True)
        for row in range(self._twins, len(self._through)):  # With a complement, these crosses are their own.
            for part in (LESSER, TIED) if self.lines.has_complement else (WHOLE,):
                yield from self._runs(row, row + 1, part, mirrored=part == LESSER)

    def _runs(self, row: int, start: int, part: int, mirrored: bool) -> Iterator[SeriesPiece]:
        for first in range(start, len(self._through), COLUMNS_PER_PIECE):
            yield SeriesPiece((row, first, first + COLUMNS_PER_PIECE, part), mirrored)
