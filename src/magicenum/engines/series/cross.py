"""The series search at order 5, cut by the cross: the row and the column that hold 13."""

from array import array
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.base import Name
from magicenum.engines.series.listing import SeriesPiece, complement, ranked_series

ORDER = 5
MIDDLE = 1 << 12
COLUMNS_PER_PIECE = 24
LESSER, TIED, WHOLE = -1, 0, 1
"""Parts of a cross: the squares whose rows come before their complement's, those that tie, and all of them."""
SECONDS = {("avx2", True): 0.7, ("avx2", False): 0.2, ("portable", True): 4.5, ("portable", False): 1.4}
"""For the whole search, by instruction set and by whether there are diagonals."""

Permutation = tuple[int, ...]
"""A possible diagonal: its column in each row."""

# The kernel compares the sum over rows 1 and 2 with that over rows 3 and 4. Four permutations share a split.
SPLITS = [(*upper, *lower) for upper in combinations(range(5), 2) for lower in combinations(range(5), 2)]
SPLITS = [split for split in SPLITS if len(set(split)) == 4]
PERMUTATIONS: list[Permutation] = [
    (10 - a - b - c - d, *upper, *lower)
    for a, b, c, d in SPLITS
    for upper in ((a, b), (b, a))
    for lower in ((c, d), (d, c))
]


class CrossKernel:
    """A piece is a row through 13 and a run of the columns that come after it, which settles transposition."""

    def __init__(self, diagonals: bool, variant: str | None = None) -> None:
        self.series = series = ranked_series(ORDER, 1)
        through = [mask for mask in series if mask & MIDDLE]
        twins = [mask for mask in through if complement(mask, ORDER) != mask]
        self._twins = len(twins)
        self._lines = array("I", twins + [mask for mask in through if complement(mask, ORDER) == mask])
        self._diagonals = diagonals
        splits = bytes(5 * x + y for a, b, c, d in SPLITS for x, y in ((a, b), (b, a), (c, d), (d, c)))
        offset = {permutation: 32 * index for index, permutation in enumerate(PERMUTATIONS)}
        cliques = array("H", (offset[permutation] for clique in _cliques() for permutation in clique))
        self._kernel = _native.load("series_cross", variant).Crosses(series, diagonals, splits, cliques)
        self.pieces = list(self._pieces())

    def forecast(self, instruction_set: str) -> tuple[float, float]:
        """The CPU seconds of the whole search. The number of orbits is left to the built-in plan."""
        return SECONDS[instruction_set, self._diagonals], 0

    def can_split(self, prefix: Name, finer: Name) -> bool:
        return not finer

    def parts(self, prefix: Name, finer: Name) -> list[int]:
        """The piece's columns that cross its row."""
        row, first, end, _ = prefix
        return [
            column for column in range(len(self._lines))[first:end] if self._lines[row] & self._lines[column] == MIDDLE
        ]

    def _pieces(self) -> Iterator[SeriesPiece]:
        """Of a cross and its complement, the one whose row is the first of its twins stands for both."""
        for row in range(0, self._twins, 2):
            yield SeriesPiece((row, row + 1, row + 2, WHOLE))
            yield from self._runs(row, row + 2, WHOLE, mirrored=True)
        for row in range(self._twins, len(self._lines)):  # These crosses are their own complements.
            yield from self._runs(row, row + 1, LESSER, mirrored=True)
            yield from self._runs(row, row + 1, TIED, mirrored=False)

    def search(self, prefix: Name, finer: Name, stop: Stop, deliver: Callable[[bytearray], object] | None) -> int:
        row, first, end, part = prefix
        if finer:
            first, end = finer[0], finer[0] + 1
        layouts = _layouts(self._diagonals) if deliver else b""
        found: int = self._kernel.search(self._lines[row], self._lines[first:end], part, stop, deliver, layouts)
        return found

    def _runs(self, row: int, start: int, part: int, mirrored: bool) -> Iterator[SeriesPiece]:
        for first in range(start, len(self._lines), COLUMNS_PER_PIECE):
            yield SeriesPiece((row, first, first + COLUMNS_PER_PIECE, part), mirrored)


def _cliques() -> Iterator[list[Permutation]]:
    """Sets of four permutations, any two of which can be the diagonals. Every such pair is in exactly one.

    Two diagonals share the centre, and differ by two swaps of the other four rows.
    """
    for centre in range(ORDER):
        a, b, c, d = others = [row for row in range(ORDER) if row != centre]
        swaps = [
            [*rows[:centre], centre, *rows[centre:]] for rows in (others, [b, a, d, c], [c, d, a, b], [d, c, b, a])
        ]
        for permutation in PERMUTATIONS:
            if permutation[a] < min(permutation[b], permutation[c], permutation[d]):
                yield [tuple(permutation[row] for row in swap) for swap in swaps]


@cache
def _layouts(diagonals: bool) -> bytes:
    """For each pair of each clique, where the kernel finds the cells of the square that has those diagonals."""
    if not diagonals:
        return _layout(list(range(ORDER)), list(range(ORDER)))
    layouts = []
    for clique in _cliques():
        for down, up in combinations(clique, 2):
            opposite = [down.index(column) for column in up]
            outer, inner = (row for row in range(ORDER) if row < opposite[row])
            centre = next(row for row in range(ORDER) if row == opposite[row])
            rows = [outer, inner, centre, opposite[inner], opposite[outer]]
            layouts.append(_layout(rows, [down[row] for row in rows]))
    return b"".join(layouts)


def _source(row: int, column: int) -> int:
    """The byte that names a cell to the kernel's `write_square`."""
    if row and column:
        half, place = divmod(4 * (row - 1) + column - 1, 8)
        return 2 * place + half
    return 128 + (4 + row if row else column)


_SOURCES = [[_source(row, column) for column in range(ORDER)] for row in range(ORDER)]


def _layout(rows: list[int], columns: list[int]) -> bytes:
    return bytes([_SOURCES[row][column] for row in rows for column in columns]).ljust(32, b"\0")
