"""Listing magic series: the sets of n values that a line can hold."""

from array import array
from typing import NamedTuple

from magicenum._native.series_list import Lister, rank


class LineSums(NamedTuple):
    """The squares that a series kernel finds: all their values are used, and every line is a series."""

    order: int
    values: tuple[int, ...]
    """Ascending. The kernels know a value by its rank r, and a series is a mask with the bits r - 1."""
    power: int = 1
    diagonals: bool = True

    @property
    def magic_sum(self) -> int:
        return sum(self.values) // self.order

    @property
    def has_complement(self) -> bool:
        return len({low + high for low, high in zip(self.values, reversed(self.values), strict=True)}) == 1


class SeriesPiece(NamedTuple):
    """An entry of a kernel's list of pieces."""

    prefix: tuple[int, ...]
    mirrored: bool = False
    """Each square found here also stands for its complement."""


def normal_values(order: int) -> tuple[int, ...]:
    return tuple(range(1, order * order + 1))


def ranked_series(lines: LineSums) -> "array[int]":
    """Every series as a mask. If they have complements, each is beside its own or is its own.

    Series with a regular binary pattern come first, since bimagic squares are far commoner among them.
    """
    ranks = b"".join(Lister(lines.order, lines.power, lines.values))
    triples = array("Q", [0, 0, 0]) * (len(ranks) // (2 * lines.order))
    rank(lines.order, ranks, triples)
    return triples[2::3]


def complement(mask: int, order: int) -> int:
    return int(f"{mask:0{order * order}b}"[::-1], 2)
