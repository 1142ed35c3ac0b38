"""Listing the magic series of an order: the sets of n values that a line can hold."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

from magicenum import _native
from magicenum._native.series_list import Lister

BLOCK_SERIES = 8192


class SeriesPiece(NamedTuple):
    """An entry of a kernel's list of pieces."""

    prefix: tuple[int, ...]
    mirrored: bool = False
    """Each square found here also stands for its complement."""


def series_blocks(order: int, power: int) -> Iterator["array[int]"]:
    """All the series in lexicographic order, as flat arrays of int16 with `order` values to a series."""
    lister = Lister(order, power)
    block = array("h", bytes(2 * order * BLOCK_SERIES))
    while not lister.finished:
        if written := lister.fill(block, BLOCK_SERIES):
            yield block[: written * order]


def ranked_series(order: int, power: int) -> "array[int]":
    """Every series as a mask whose bit v - 1 stands for v; each is beside its complement, unless it is its own.

    Series with a regular binary pattern come first, since bimagic squares are far commoner among them.
    """
    values = array("h")
    for block in series_blocks(order, power):
        values += block
    masks = array("Q", bytes(8 * (len(values) // order)))
    _native.load("series_lines").rank(order, values, masks)
    return masks


def complement(mask: int, order: int) -> int:
    return int(f"{mask:0{order * order}b}"[::-1], 2)
