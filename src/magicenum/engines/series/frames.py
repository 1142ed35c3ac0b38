"""The native frame kernel, and its tables of the permutations that could be diagonals."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, combinations, permutations, product
from operator import itemgetter
from typing import Any

from magicenum import _native
from magicenum.engines.series.listing import LineSums

ORDERS = (5, 6)
LESSER, TIED, WHOLE = -1, 0, 1
"""Parts of a frame: the squares whose rows come before their complement's, those that tie, and all of them."""

Diagonal = tuple[int, ...]
"""Its column in each row. The frame's rows and columns come first."""
DeliverRanks = Callable[[bytearray], object]


def frame_kernel(lines: LineSums, series: "array[int]", target: str | None) -> Any:
    """The `Frames` of cython/series/series_frames.pyx, with its tables."""
    module, order, bundles = _native.load("series_frames", target), lines.order, _bundles(lines.order)
    offsets = {diagonal: module.BYTES_PER_VECTOR * place for place, diagonal in enumerate(_diagonals(order))}
    absent, size = module.BYTES_PER_VECTOR * len(offsets), len(bundles[0])
    return module.Frames(
        order,
        series,
        residues=bytes(value % 256 for value in lines.values),
        magic_sum=lines.magic_sum % 256,
        is_narrow=_widest_miss(lines) < 128,
        batches=b"".join(map(_packed, _batches(order))) if lines.diagonals else b"",
        bundles=array("H", (offsets[each[i]] if i < len(each) else absent for each in bundles for i in range(size))),
        full_bundles=sum(len(bundle) == size for bundle in bundles),
        layouts=partial(_layouts, order, lines.diagonals),
    )


def diagonals_may_be_wrong(lines: LineSums) -> bool:
    """Whether a sum that is right modulo 256, as the frame kernel takes it, can be wrong."""
    is_framed = lines.order in ORDERS and lines.power == 1
    return is_framed and lines.diagonals and _widest_miss(lines) >= 256


def _widest_miss(lines: LineSums) -> int:
    """How far the sum of a line's worth of values can be from the magic sum."""
    return max(lines.magic_sum - sum(lines.values[: lines.order]), sum(lines.values[-lines.order :]) - lines.magic_sum)


def _batches(order: int) -> Iterator[tuple[int, ...]]:
    """The columns a, b of the first two inner rows; c, d, e, of which the last two rows take two; and any other."""
    for upper in combinations(range(order), 2):
        rest = [column for column in range(order) if column not in upper]
        for lower in combinations(rest, 3):
            yield (*upper, *lower, *({*rest} - {*lower}))


def _packed(batch: tuple[int, ...]) -> bytes:
    """As the kernel's Batch."""
    return bytes([*batch[:2], batch[-1], *(len(batch) * c + d for c, d in permutations(batch[2:5], 2))])


def _diagonals(order: int) -> Iterator[Diagonal]:
    """In the order in which the kernel sums them."""
    for a, b, c, d, e, *other in _batches(order):
        for third, fourth, top in permutations((c, d, e)):
            yield from ((top, *other, *upper, third, fourth) for upper in ((a, b), (b, a)))


@cache
def _bundles(order: int) -> list[list[Diagonal]]:
    """Sets of permutations that hold each possible pair of diagonals once.

    Two diagonals differ by swapping the rows in pairs, but for a centre. At order 5 any two of a four are a pair. At
    order 6 a pair is an odd permutation and an even one, and a bundle has three odd ones and then three even, or one.
    """
    rows = range(order)
    swaps = [swap for swap in permutations(rows) if all(swap[swap[row]] == row for row in rows)]
    swaps = [swap for swap in swaps if sum(swap[row] == row for row in rows) == order % 2]
    swaps.sort(key=lambda swap: [swap[row] == row for row in rows])  # Three share each centre.
    if order % 2:
        threes = [swaps[first : first + 3] for first in range(0, len(swaps), 3)]
        # Of each four, one has the least column in the first row that is swapped.
        moved = [[row for row in rows if three[0][row] != row] for three in threes]
        return [
            [*_swapped(each, three), each]
            for three, (a, b, c, d) in zip(threes, moved, strict=True)
            for each in permutations(rows)
            if each[a] < min(each[b], each[c], each[d])
        ]
    # Three swaps that reflect one another join three permutations to three. Twelve of the 15 make four such triangles.
    triangles = [[a, b, c] for a, b, c in combinations(swaps[3:], 3) if tuple(a[b[a[row]]] for row in rows) == c]
    cover = next(four for four in combinations(triangles, 4) if len({*chain(*four)}) == 12)
    bundles = []
    for two in (cover[:2], cover[2:]):
        for evens, triangle in product(_joined_evens([*chain(*two)]), two):
            for even in evens:
                odds = _swapped(even, triangle)
                if even == min(others := _swapped(odds[0], triangle)):
                    bundles.append([*odds, *others])
    for evens in _joined_evens(swaps[:3]):  # The other three commute, and make cubes.
        neighbours = [set(_swapped(even, swaps[:3])) for even in evens]
        far = [min(set().union(*neighbours) - near) for near in neighbours]
        bundles += [[*far[:place], *far[place + 1 :], even] for place, even in enumerate(evens)]
    return bundles


def _swapped(diagonal: Diagonal, swaps: Sequence[Diagonal]) -> list[Diagonal]:
    return [itemgetter(*swap)(diagonal) for swap in swaps]


def _joined_evens(swaps: Sequence[Diagonal]) -> Iterator[list[Diagonal]]:
    """The even permutations, in the sets that these odd swaps join. The bundles of one set fit in the cache."""
    every = permutations(range(len(swaps[0])))
    left = {each for each in every if sum(a > b for a, b in combinations(each, 2)) % 2 == 0}
    while left:
        joined = [min(left)]
        left.difference_update(joined)
        for even in joined:
            reached = {each for odd in _swapped(even, swaps) for each in _swapped(odd, swaps)} & left
            joined += sorted(reached)
            left -= reached
        yield joined


@cache
def _layouts(order: int, diagonals: bool) -> bytes:
    """For each pair of each bundle, where the kernel finds the cells of the square that has those diagonals."""
    frame, listed = order - 4, iter(range(16, order * order))
    sources = [
        [next(listed) if min(i, j) < 0 else 8 * (i % 2) + 2 * j + i // 2 for j in range(-frame, 4)]
        for i in range(-frame, 4)
    ]

    def layout(rows: Sequence[int], columns: Sequence[int]) -> bytes:
        return bytes([sources[row][column] for row in rows for column in columns]).ljust(64, b"\0")

    def between(down: Diagonal, up: Diagonal) -> bytes:
        opposite = [down.index(column) for column in up]
        upper = [row for row in range(order) if row < opposite[row]]
        rows = [*upper, *(row for row in range(order) if row == opposite[row]), *(opposite[row] for row in upper[::-1])]
        return layout(rows, [down[row] for row in rows])

    if not diagonals:
        return layout(range(order), range(order))
    pairs = list(combinations(range(4), 2) if order % 2 else product(range(3), range(3, 6)))
    return b"".join(
        between(bundle[down], bundle[up]) if up < len(bundle) else bytes(64)
        for bundle in _bundles(order)
        for down, up in pairs
    )
