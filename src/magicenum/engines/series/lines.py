"""The series search at any order, cut by the row or column that ranks last among the series."""

import random
from array import array
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import Any

from magicenum import _native
from magicenum._native.targets import TARGETS
from magicenum.control import Stop
from magicenum.engines.base import Name
from magicenum.engines.series.frames import WHOLE, DeliverRanks, frame_kernel
from magicenum.engines.series.listing import LineSums, SeriesPiece, complement, ranked_series

SECONDS_PER_WORK = 0.65e-9
SECONDS_PER_FRAMED_WORK = 0.033e-9
SAMPLED_SERIES = 50_000_000
"""The effort of a forecast. Each random path reads every series a few times."""


class _Pieces(Sequence[SeriesPiece]):
    """Each is made when it is wanted, as to list the million of order 7 would take seconds."""

    def __init__(self, piece: Callable[[int], SeriesPiece], ranks: range) -> None:
        self._piece, self._ranks = piece, ranks

    def __len__(self) -> int:
        return len(self._ranks)

    def __getitem__(self, place: Any) -> Any:
        return self._piece(self._ranks[place])


class LineKernel:
    """The last-ranked line is taken to be a row, which settles transposition.

    A piece's prefix is the ranks of one or two rows. It is cut finer by the ranks of the other rows, and then of
    the columns, in the order in which the search places them.
    """

    parts_per_piece = 1000

    def __init__(self, lines: LineSums, target: str | None = None) -> None:
        self.lines, self.series = lines, ranked_series(lines)
        self._order, self._diagonals, self._has_complement = lines.order, lines.diagonals, lines.has_complement
        self._kernel = _native.load("series_lines", target)
        self._rows_named = lines.order

    @property
    def pieces(self) -> Sequence[SeriesPiece]:
        """Later ranks have more squares, and more work. Multimagic ones are so rare that cheap pieces go first."""
        ranks = range(len(self.series))
        return _Pieces(self._piece, ranks if self.lines.power > 1 else ranks[::-1])

    def forecast(self, instruction_set: str) -> tuple[float, float]:
        """The CPU seconds of the whole search, and the number of orbits."""
        orbits, work = self.estimate(min(2000, SAMPLED_SERIES // (len(self.series) + 1)))
        return work * SECONDS_PER_WORK, orbits

    def can_split(self, prefix: Name, finer: Name) -> bool:
        return len(prefix) + len(finer) < 2 * self._order - 1

    def parts(self, prefix: Name, finer: Name) -> list[int]:
        """The ranks of the series that could be the next line: the one that holds the least value left."""
        lines = [self.series[rank] for rank in prefix + finer]
        crossed = lines[: self._rows_named] if len(lines) >= self._rows_named else []
        taken = reduce(or_, lines[len(crossed) :], 0)
        least = ~taken & (taken + 1)
        fitting = (rank for rank, mask in enumerate(self.series[: prefix[0] + 1]) if mask & (taken | least) == least)
        return [rank for rank in fitting if all((self.series[rank] & row).bit_count() == 1 for row in crossed)]

    def search(self, prefix: Name, finer: Name, stop: Stop, deliver: DeliverRanks | None) -> int:
        return int(self._kernel.search(self._order, self._diagonals, self.series, prefix + finer, stop, deliver)[0])

    def estimate(self, paths: int) -> tuple[float, float]:
        """Knuth's estimate of the orbits and of the work, from random paths."""
        generator = random.Random(0)
        count = len(self.series)
        orbits = work = 0.0
        for path in range(paths if count else 0):
            piece = self._piece(int((path + generator.random()) * count / paths))
            seed = generator.getrandbits(64) | 1
            seen = self._kernel.search(self._order, self._diagonals, self.series, piece.prefix, Stop(), None, seed)
            orbits += seen[0] * (1 + piece.mirrored)
            work += seen[1]
        return orbits * count / paths, work * count / paths

    def _piece(self, rank: int) -> SeriesPiece:
        mask = self.series[rank]
        twin = complement(mask, self._order)
        # Twins with one value in common could be a row and a column, so both are searched.
        if not self._has_complement or twin == mask or (mask & twin).bit_count() == 1:
            return SeriesPiece((rank,))
        # The first twin stands for the squares that have either one, and the second for those that have both.
        return SeriesPiece((rank,), mirrored=True) if mask < twin else SeriesPiece((rank - 1, rank))


class FramedLineKernel(LineKernel):
    """The same pieces at order 6, searched by the frame kernel. They are cut finer by the frame's other lines."""

    def __init__(self, lines: LineSums, target: str | None = None) -> None:
        super().__init__(lines, target)
        self._frames, self._rows_named = frame_kernel(lines, self.series, target), 2

    def forecast(self, instruction_set: str) -> tuple[float, float]:
        seconds, orbits = super().forecast(instruction_set)
        return seconds * SECONDS_PER_FRAMED_WORK / SECONDS_PER_WORK * TARGETS[instruction_set].slowness, orbits

    def can_split(self, prefix: Name, finer: Name) -> bool:
        return len(prefix) + len(finer) < 4

    def search(self, prefix: Name, finer: Name, stop: Stop, deliver: DeliverRanks | None) -> int:
        lines = [self.series[rank] for rank in prefix + finer]
        if lines[1:] and lines[0] & lines[1]:
            return 0
        if len(lines) < 3:
            parts = takewhile(lambda _: not stop.poll(), self.parts(prefix, finer))
            return sum(self.search(prefix, (*finer, part), stop, deliver) for part in parts)
        last = array("Q", lines[3:]) or None
        return int(self._frames.search(lines[:2], lines[2:3], last, prefix[0] + 1, WHOLE, stop, deliver))
