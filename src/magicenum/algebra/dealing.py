"""Arranges items in slots so that each line has its sum, by dealing the lines in turn.

Slots that lie on the same earlier lines may trade their items freely, so a line has very many fillings, and one with
the right sum is found by meeting in the middle. The work grows about as the cells do, even if the values lie far apart.
"""

import math
from collections.abc import Iterator, Sequence
from operator import gt
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum._native.dealing import Dealer

Slots = NDArray[np.intp]

_TURN = 5_000_000
"""About so many nanoseconds, but counted in work, so that a seed fixes the outcome."""
_FEWEST_SUMS, _MOST_SUMS = 2**10, 2**18
_LARGEST_SUM = 2**61


class DealingPlan(NamedTuple):
    slots: Slots
    """In such an order that those which lie on the same first lines are always next to each other."""
    groups: NDArray[np.int32]
    """Line by line: where a run of such slots starts, where it leaves the line, and where it ends."""
    starts: NDArray[np.int32]
    targets: NDArray[np.int64]
    addends: NDArray[np.int64]
    most_sums: int
    """In each of the halves that meet."""


def arrangements(
    lines: Sequence[Slots], targets: Sequence[int], addends: Sequence[int], generator: Random
) -> Iterator[Slots | None]:
    """Each turn may bring the slot of each item. The addends ascend from 0. It ends if the lines do not suit."""
    reaches = [len(line) * addends[-1] for line in lines]
    if not lines or max(reaches) > _LARGEST_SUM or min(targets) < 0 or any(map(gt, targets, reaches)):
        return
    plan = planned(lines, np.array(targets, np.int64), np.array(addends, np.int64))
    while True:
        dealer = Dealer(plan, generator.getrandbits(64))
        while dealer.deal(_TURN):
            if dealer.is_stuck:
                return
            yield None
        yield plan.slots[np.argsort(dealer.items)]


def planned(lines: Sequence[Slots], targets: NDArray[np.int64], addends: NDArray[np.int64]) -> DealingPlan:
    """There is a slot for each addend, and no line is empty."""
    order, count = _line_order(lines, len(addends)), len(lines)
    turns = _crossing([lines[line] for line in order], len(addends))
    slots, is_first, found = np.lexsort(turns.T[::-1]), np.arange(len(addends) + 1) % len(addends) == 0, []
    for column in turns[slots].T:
        ends = np.flatnonzero(is_first)
        is_first[1:-1] |= column[1:] != column[:-1]
        firsts, middles = (cuts := np.flatnonzero(is_first))[:-1], cuts[1:]
        found.append(np.column_stack([column[firsts], firsts, middles, ends[ends.searchsorted(firsts, "right")]]))
    groups = np.concatenate(found)
    groups = groups[groups[:, 0].argsort(kind="stable")]
    starts = groups[:, 0].searchsorted(np.arange(count + 1)).astype(np.int32)
    most_sums = 2 * math.isqrt(int(addends[-1] - addends[0]) * math.isqrt(max(map(len, lines))))
    most_sums = min(max(most_sums, _FEWEST_SUMS), _MOST_SUMS)
    return DealingPlan(slots, groups[:, 1:].astype(np.int32), starts, targets[order], addends, most_sums)


def diagonals(lines: Sequence[Slots]) -> list[int]:
    """The lines whose every slot is on more lines than some other slots are."""
    times = np.bincount(np.concatenate(lines))
    fewest = times[times > 0].min()
    return [number for number, line in enumerate(lines) if times[line].min() > fewest]


def _crossing(lines: Sequence[Slots], slots: int) -> NDArray[np.int32]:
    """For each slot the lines through it, ascending, and padded with the number of lines."""
    crossing = np.full((slots, np.bincount(np.concatenate(lines)).max()), len(lines), np.int32)
    filled = np.zeros(slots, np.intp)
    for number, line in enumerate(lines):
        crossing[line, filled[line]] = number
        filled[line] += 1
    return crossing


def _line_order(lines: Sequence[Slots], slots: int) -> list[int]:
    """First the diagonals; then each set of parallel lines, the shortest first."""
    order, crossing, is_pinned = diagonals(lines), _crossing(lines, slots), np.zeros(slots, np.bool_)
    for line in order:
        is_pinned[lines[line]] = True

    def partners(line: int) -> list[int]:
        """A cell of a diagonal cannot trade in the last set, whose last two lines should lose the same places so."""
        return sorted({*crossing[lines[line][is_pinned[lines[line]]]].ravel().tolist()} - {line})

    waiting = sorted({*range(len(lines))} - {*order}, key=lambda line: (len(lines[line]), partners(line)))
    while waiting:
        is_covered, crossed = np.zeros(slots, np.bool_), list[int]()
        for line in waiting:
            if is_covered[lines[line]].any():
                crossed.append(line)
            else:
                is_covered[lines[line]] = True
                order.append(line)
        waiting = crossed
    return order
