"""Puts right the last lines of an annealed grid, by a few swaps each, so that it keeps nearly all of its score."""

from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.dealing import diagonals
from magicenum.engines.swaps.layout import Layout

STEP_NANOSECONDS = 30_000
_STEPS_PER_LINE = 30
_SHARE_PASSED_ON = 0.5
"""Mostly a line trades with one that errs the other way, but passing its miss on leads out of dead ends."""


def mended(layout: Layout, slots: NDArray[np.int32], generator: Random) -> Iterator[NDArray[np.intp] | None]:
    """From the slot of each item, the same in a square if the lines soon come right. It pauses at each step."""
    lines, items, addends = layout.lines, np.argsort(slots), layout.addends
    misses, first = layout.factors @ addends[items[: layout.blanks]] - layout.targets, diagonals(lines)
    is_off_diagonals = layout.factors[first].sum(axis=0) == 0
    if layout.has_spares or is_off_diagonals.mean() < 0.5:
        return
    # Two cells face each other if they lie on the same other lines, and so have the same sum of those lines' marks.
    marks = np.array([generator.getrandbits(48) for _ in lines])
    sums = marks @ layout.factors
    parallel = [np.flatnonzero(~layout.factors[:, line].any(axis=1)) for line in lines]
    # The trades that change values least are tried first.
    for most in np.linspace(0.1, 1, _STEPS_PER_LINE * len(lines)) * np.ptp(addends):
        # The diagonals come first, as they face no line, and so mending them spoils others.
        if not (wrong := [line for line in first if misses[line]] or np.flatnonzero(misses).tolist()):
            yield np.argsort(items)
            return
        mine = lines[line := generator.choice(wrong)]
        if line in first:
            nearest = addends[:-1].searchsorted(addends[items[mine]] - misses[line])
            theirs = np.argsort(items)[nearest]
        else:
            others = parallel[line]
            opposed = others[np.sign(misses[others]) == -np.sign(misses[line])].tolist()
            other = generator.choice((generator.random() > _SHARE_PASSED_ON and opposed) or others.tolist() or [line])
            keys = sums[mine] - marks[line], sums[lines[other]] - marks[other]
            _, own, facing = np.intersect1d(*keys, return_indices=True)
            mine, theirs = mine[own], lines[other][facing]
        gains = addends[items[theirs]] - addends[items[mine]]
        is_allowed = is_off_diagonals[theirs] & ((np.abs(gains) <= most) | (line in first))
        for trade in np.flatnonzero(is_allowed)[_nearest(gains[is_allowed], -misses[line])]:
            a, b = mine[trade], theirs[trade]
            misses += (addends[items[b]] - addends[items[a]]) * (layout.factors[:, a] - layout.factors[:, b])
            items[a], items[b] = items[b], items[a]
        yield None


def _nearest(gains: NDArray[np.int64], wanted: int) -> list[int]:
    """The places of the one or two gains whose total is nearest to what is wanted, or of none if none is nearer."""
    totals = gains[:, None] + gains
    np.fill_diagonal(totals, gains)
    faults = np.abs(totals - wanted)
    return list({*divmod(int(faults.argmin()), len(gains))}) if faults.min(initial=abs(wanted)) < abs(wanted) else []
