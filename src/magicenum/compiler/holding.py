"""How a kernel holds its values: as a bit mask, or as a sorted list with a count of copies."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

from magicenum._native.targets import TARGETS
from magicenum.algebra.pool import Pool
from magicenum.compiler.plan import Level
from magicenum.model.errors import InputError

MASK_BITS = 64
MAX_SUM = 2**62


class Style(NamedTuple):
    """How to carry a Plan out. Masks and lanes are used only where the values allow."""

    masks: bool = True
    lanes: bool = False
    counters: bool = False
    counts: bool = True
    """Whether the lanes have functions of their own for counting, which are faster but double the code."""


def fits_mask(pool: Pool) -> bool:
    return pool.distinct and pool.highest <= MASK_BITS


def fits_lanes(pool: Pool, instruction_set: str) -> bool:
    return pool.distinct and pool.highest <= TARGETS[instruction_set].widest_lane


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


def root_square(size: int, fixed: Iterable[tuple[int, int]], masks: bool) -> bytes:
    """The square that every search starts from, as a kernel's row."""
    values = dict(fixed)
    return array("b" if masks else "q", [values.get(cell, 0) for cell in range(size)]).tobytes()
