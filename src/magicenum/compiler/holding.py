"""How a kernel holds its values: as a bit mask, or as a sorted list with a count of copies."""

from collections.abc import Iterable
from typing import NamedTuple

from magicenum._native.targets import TARGETS
from magicenum.algebra.formula import Formula
from magicenum.algebra.pool import Pool
from magicenum.compiler.plan import Level, Plan
from magicenum.model.errors import InputError

MASK_BITS = 64
WIDE_MASK_BITS = 128
"""Kernels can hold so many. Plans take no account of that, and so are the same as in the shards of earlier releases."""
MAX_SUM = 2**62

Compiled = tuple[int, int]
"""The addresses of a plan's searches: one that counts, and one that streams, or 0."""


class Style(NamedTuple):
    """How to carry a Plan out. Masks and lanes are used only where the values allow."""

    masks: bool = True
    lanes: bool = False
    counters: bool = False
    counts: bool = True
    """Whether compiled lanes have a kernel of their own for counting, which is faster than one that streams."""
    streams: bool = True
    """Whether they have one that streams."""
    wide: bool = False
    """Masks have WIDE_MASK_BITS."""

    def has_masks_for(self, pool: Pool) -> bool:
        return self.masks and fits_mask(pool, WIDE_MASK_BITS if self.wide else MASK_BITS)


def fastest_style(pool: Pool, instruction_set: str, masks: bool = True, lanes: bool = True) -> Style:
    """The best that the values and the CPU allow, of what is switched on."""
    return Style(
        masks=masks,
        lanes=masks and lanes and fits_mask(pool, TARGETS[instruction_set].widest_lane),
        wide=masks and pool.highest > MASK_BITS and fits_mask(pool, WIDE_MASK_BITS),
    )


def fits_mask(pool: Pool, bits: int = MASK_BITS) -> bool:
    return pool.distinct and pool.highest <= bits


def lane_bits(pool: Pool) -> int:
    return 32 if pool.highest <= 32 else 64


def first_level_in_lanes(plan: Plan) -> int:
    """Lanes cannot divide, and hold an inequality in a byte. It is the number of levels if fewer than two are left."""
    start = len(plan.levels)
    while start > plan.scalar_depth and all(formula.divisor == 1 for formula in plan.levels[start - 1].forced):
        start -= 1
        if not all(_fits_a_signed_byte(each, plan.pool.highest) for each in plan.levels[start].conditions):
            break  # The scalar code applies those of the first level.
    return start if start < len(plan.levels) - 1 else len(plan.levels)


def _fits_a_signed_byte(condition: Formula, highest: int) -> bool:
    return all(
        abs(condition.constant + sum(pick(size, size * highest) for _, size in condition.terms)) < 128
        for pick in (min, max)
    )


def sums_fit(level: Level, pool: Pool) -> bool:
    """Whether every partial sum of the level's formulas fits a signed 64-bit integer."""
    partners = (partner for ahead in level.lookaheads for partner in ahead.partners)
    formulas = (*level.forced, *level.gaps, *level.exclusions, *partners)
    return all(
        abs(formula.constant) + pool.highest * (formula.divisor + sum(abs(size) for _, size in formula.terms)) < MAX_SUM
        for formula in formulas
    )


def require_sums_fit(levels: Iterable[Level], pool: Pool) -> None:
    if not all(sums_fit(level, pool) for level in levels):
        raise InputError("The equations' coefficients are too large for these values: their sums overflow 64 bits.")
