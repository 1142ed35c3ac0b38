"""The series search at any order, cut by the row or column that ranks last among the series."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.series.listing import complement, ranked_series
from magicenum.search.engine import Piece

SECONDS_PER_WORK = 0.65e-9
SAMPLED_SERIES = 50_000_000
"""The effort of a prediction. Each random path reads every series a few times."""


class Tally(NamedTuple):
    squares: float
    work: float


class LineSearch:
    """The last-ranked line is taken to be a row, which settles transposition; a prefix is the ranks of some rows."""

    def __init__(self, order: int, power: int, diagonals: bool, variant: str | None = None) -> None:
        self._order = order
        self._power = power
        self._diagonals = diagonals
        self.series = ranked_series(order, power)
        self._kernel = _native.load("series_lines", variant)

    def seconds(self) -> float:
        paths = min(2000, SAMPLED_SERIES // (len(self.series) + 1))
        return self.estimate(paths).work * SECONDS_PER_WORK

    def pieces(self) -> Iterator[Piece]:
        """Later ranks have more squares, and more work. Multimagic ones are so rare that cheap pieces go first."""
        ranks = range(len(self.series))
        return map(self.piece, ranks if self._power > 1 else reversed(ranks))

    def piece(self, rank: int) -> Piece:
        mask = self.series[rank]
        twin = complement(mask, self._order)
        if twin == mask or (mask & twin).bit_count() == 1:  # The twins could be a row and a column: search both.
            return Piece((rank,))
        # The first twin stands for the squares that have either one, and the second for those that have both.
        return Piece((rank,), mirrored=True) if mask < twin else Piece((rank - 1, rank))

    def search(self, prefix: tuple[int, ...], stop: Stop, deliver: Callable[[bytearray], object] | None) -> int:
        return int(self.tally(prefix, stop, deliver).squares)

    def tally(self, prefix: tuple[int, ...], stop: Stop, deliver: Callable[[bytearray], object] | None = None) -> Tally:
        return Tally(*self._kernel.search(self._order, self._diagonals, self.series, prefix, stop, deliver))

    def estimate(self, paths: int) -> Tally:
        """Knuth's estimate of the representatives (complements included) and of the work, from random paths."""
        generator = random.Random(0)
        count = len(self.series)
        squares = work = 0.0
        for path in range(paths if count else 0):
            piece = self.piece(int((path + generator.random()) * count / paths))
            seed = generator.getrandbits(64) | 1
            seen = self._kernel.search(self._order, self._diagonals, self.series, piece.prefix, Stop(), None, seed)
            squares += seen[0] * (1 + piece.mirrored)
            work += seen[1]
        return Tally(squares * count / paths, work * count / paths)
