"""Polynomials in the signs, laid out for the kernel. A monomial is a mask of classes of values."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.engines.coefficient.listing import MOST_CLASSES

MOST_FIXED_SIGNS = 16
_MONOMIALS_AT_ONCE = 1 << 18
PACKING = 2**24
"""Two polynomials share a table as the first plus this times the second."""

Pairs = NDArray[np.int32]


class Size(NamedTuple):
    """What the cost of a factor depends on."""

    degree: int
    monomials: float
    setup_seconds: float
    width: int = 1
    leaves: int = 0
    """The polynomials in all its terms."""
    splits: int = 0
    """For each monomial, the products in its permanent."""
    side_rows: int = 0
    """The permanents that those are products of."""


class SignLayout(NamedTuple):
    """The first signs run through all their patterns in the kernel, and each lane fixes the next. The rest are +."""

    running: int
    fixed: int

    @property
    def signs(self) -> int:
        return self.running + self.fixed

    def rows(self, degree: int, signs: int | None = None) -> int:
        """How many monomials there are up to this degree."""
        return sum(math.comb(self.running if signs is None else signs, size) for size in range(degree + 1))

    def scratch_rows(self, degree: int, width: int, terms: int) -> int:
        """The kernel sets three signs at a time, down to the last 4 or 7."""
        stages = ((rest, min(3, self.running - rest)) for rest in range(4, self.running, 3))
        children = sum((2**signs - 1) * (self.rows(degree - 1, rest) * width + 1) for rest, signs in stages)
        return children + 16 * (8 + 2 * width) + terms

    def places(self, masks: NDArray[np.uint32], degree: int) -> NDArray[np.uint32]:
        """The row of each monomial, once the signs that do not run are left out."""
        sizes, low, high = _ranks(self.running, degree)
        first, second = masks & len(low) - 1, masks >> 16 & high.shape[1] - 1
        places: NDArray[np.uint32] = low[first] + high[sizes[first], second]
        return places

    def fixed_signs(self, masks: NDArray[np.uint32]) -> NDArray[np.uint16]:
        return (masks >> self.running & (1 << self.fixed) - 1).astype(np.uint16)


class Monomials(NamedTuple):
    places: NDArray[np.uint32]
    fixed: NDArray[np.uint16]
    weights: NDArray[Any]
    """Their coefficients; or, for a line, the two halves of the set whose permanent is the coefficient."""

    def chosen(self, which: slice | NDArray[np.int64]) -> "Monomials":
        return Monomials(self.places[which], self.fixed[which], self.weights[which])


class FactorTable(NamedTuple):
    """A factor: one polynomial; or `width` pairs of them, and terms that each multiply several."""

    degree: int
    width: int
    monomials: list[Monomials]
    scale: int
    """The true factor is so many times this one."""
    halves: tuple[list[Pairs], ...] = ()
    """For a line, how its lower and its upper halves grow, a value at a time."""
    leaves: NDArray[np.int32] = np.zeros((0, 1), np.int32)
    """For each term: the length of its run, the running signs that it has, and its polynomials."""
    term_signs: NDArray[np.uint16] = np.zeros(0, np.uint16)
    term_weights: NDArray[np.float64] = np.zeros(0)


def classes_of(sets: NDArray[np.uint64]) -> NDArray[np.uint32]:
    return (sets | sets >> np.uint64(MOST_CLASSES)).astype(np.uint32)


def bit_counts(masks: NDArray[Any]) -> NDArray[np.uint8]:
    sizes = _ranks(16, 0)[0]
    counts: NDArray[np.uint8] = sizes[masks & 0xFFFF] + sizes[masks >> 16]
    return counts


def interleaved(polynomials: Sequence[Monomials], rows: int) -> list[Monomials]:
    """Packs sorted polynomials into one, in short runs. It is sorted too, so the kernel fills its table in order."""
    width, runs = -(-len(polynomials) // 2), sum(len(each.places) for each in polynomials) // _MONOMIALS_AT_ONCE + 1
    longest = max((each.places for each in polynomials), key=len)
    borders = [0, *longest[np.arange(1, runs) * len(longest) // runs], rows]
    cuts = [np.searchsorted(each.places, borders) for each in polynomials]
    result = []
    for run in range(runs):
        parts = (each.chosen(slice(*cut[run : run + 2])) for each, cut in zip(polynomials, cuts, strict=True))
        shares = [
            Monomials(places * width + leaf // 2, fixed, weights * PACKING ** (leaf % 2))
            for leaf, (places, fixed, weights) in enumerate(parts)
        ]
        result.append(in_order(Monomials(*map(np.concatenate, zip(*shares, strict=True)))))
    return result


def in_order(monomials: Monomials) -> Monomials:
    keys = monomials.places.astype(np.int64) << 32 | np.arange(len(monomials.places))
    order = np.sort(keys) & 2**32 - 1  # Several times faster than argsort.
    return monomials.chosen(order)


def lane_signs(patterns: NDArray[np.int64]) -> NDArray[np.float64]:
    """The product of the signs in each low byte of a mask, and then in each high byte, for a pattern in each lane."""
    masks = np.concatenate([np.arange(256), np.arange(256) << 8])
    return np.where(bit_counts(masks[:, None] & patterns) % 2, -1.0, 1.0)


@lru_cache(maxsize=8)
def _ranks(signs: int, degree: int) -> tuple[NDArray[np.uint8], NDArray[np.uint32], NDArray[np.uint32]]:
    """For the low 16 bits of a mask, their number and their share of its row; and, given that number, the rest's."""
    choose = np.array([[math.comb(n, k) for k in range(2 * MOST_CLASSES)] for n in range(MOST_CLASSES + 1)])

    def extended(sizes: NDArray[np.int64], bits: range) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        ranks = np.zeros_like(sizes)
        for bit in bits:
            ranks = np.concatenate([ranks, ranks + choose[bit, sizes + 1]], axis=-1)
            sizes = np.concatenate([sizes, sizes + 1], axis=-1)
        return sizes, ranks

    sizes, low = extended(np.zeros(1, np.int64), range(min(signs, 16)))
    degrees, high = extended(np.arange(degree + 1)[:, None], range(16, signs))
    starts = choose[signs].cumsum() - choose[signs]
    return sizes.astype(np.uint8), low.astype(np.uint32), (high + starts[degrees]).astype(np.uint32)
