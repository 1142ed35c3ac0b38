"""A random square, by swaps that put its lines right in turn. Between slices of that it can report or stop."""

import numpy as np

from magicenum._native.dealing import Dealer
from magicenum.algebra.dealing import planned
from magicenum.construct.grids import Random, SquareArray
from magicenum.control import Control

_NANOSECONDS_PER_SLICE = 500_000


def genetic(n: int, random: Random = None, *, control: Control) -> SquareArray:
    """Its progress is the largest share of the lines that have yet been right at once."""
    control.overdue = f"No magic square of order {n} evolved within the time limit of {{:g}} seconds."
    cells = np.arange(n * n).reshape(n, n)
    lines = [*cells, *cells.T, cells.diagonal(), cells[::-1].diagonal()]
    values, random = np.arange(1, n * n + 1), random or np.random.default_rng()
    plan, dealer, fewest = planned(lines, np.full(len(lines), values.sum() // n), values), None, len(lines)
    with control.phase("evolving"):
        while fewest:
            if not dealer or dealer.is_stuck:  # In the smallest grids, no swap may be left to change a line.
                dealer = Dealer(plan, int(random.integers(2**63)))
            fewest = min(fewest, dealer.deal(_NANOSECONDS_PER_SLICE))
            control.report(1 - fewest / len(lines))
    assert dealer
    square = np.empty(n * n, np.int64)
    square[plan.slots] = values[dealer.items]
    return square.reshape(n, n)
