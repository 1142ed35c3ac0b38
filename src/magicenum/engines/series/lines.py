"""The series search at any order, cut by the row or column that ranks last among the series."""

import random
from array import array
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import or_

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.base import Name
from magicenum.engines.series.listing import SeriesPiece, complement

SECONDS_PER_WORK = 0.65e-9
SAMPLED_SERIES = 50_000_000
"""The effort of a forecast. Each random path reads every series a few times."""


class LineKernel:
    """The last-ranked line is taken to be a row, which settles transposition.

    A piece's prefix is the ranks of one or two rows. It is cut finer by the ranks of the other rows, and then of
    the columns, in the order in which the search places them.
    """

    def __init__(
        self, series: "array[int]", order: int, power: int, diagonals: bool, variant: str | None = None
    ) -> None:
        self.series, self._order, self._power, self._diagonals = series, order, power, diagonals
        self._kernel = _native.load("series_lines", variant)

    @cached_property
    def pieces(self) -> Sequence[SeriesPiece]:
        """Later ranks have more squares, and more work. Multimagic ones are so rare that cheap pieces go first."""
        ranks = range(len(self.series))
        return [self._piece(rank) for rank in (ranks if self._power > 1 else reversed(ranks))]

    def forecast(self, instruction_set: str) -> tuple[float, float]:
        """The CPU seconds of the whole search, and the number of orbits."""
        orbits, work = self.estimate(min(2000, SAMPLED_SERIES // (len(self.series) + 1)))
        return work * SECONDS_PER_WORK, orbits

    def can_split(self, prefix: Name, finer: Name) -> bool:
        return len(prefix) + len(finer) < 2 * self._order - 1

    def parts(self, prefix: Name, finer: Name) -> list[int]:
        """The ranks of the series that could be the next line: the one that holds the least value left."""
        lines = [self.series[rank] for rank in prefix + finer]
        crossed = lines[: self._order] if len(lines) >= self._order else []
        taken = reduce(or_, lines[len(crossed) :], 0)
        least = ~taken & (taken + 1)
        fitting = (rank for rank, mask in enumerate(self.series[: prefix[0] + 1]) if mask & (taken | least) == least)
        return [rank for rank in fitting if all(self.series[rank] & row for row in crossed)]

    def search(self, prefix: Name, finer: Name, stop: Stop, deliver: Callable[[bytearray], object] | None) -> int:
        found: int = self._kernel.search(self._order, self._diagonals, self.series, prefix + finer, stop, deliver)[0]
        return found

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
        if twin == mask or (mask & twin).bit_count() == 1:  # The twins could be a row and a column: search both.
            return SeriesPiece((rank,))
        # The first twin stands for the squares that have either one, and the second for those that have both.
        return SeriesPiece((rank,), mirrored=True) if mask < twin else SeriesPiece((rank - 1, rank))
