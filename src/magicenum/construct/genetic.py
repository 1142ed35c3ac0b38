"""A random square, by mending the lines of a random arrangement. Between slices of that it can report or stop."""

import numpy as np

from magicenum._native.swaps import Repair
from magicenum.algebra.facing import facing_lines
from magicenum.construct.grids import Random, Square
from magicenum.control import Control

_NANOSECONDS_PER_SLICE = 5_000_000


def genetic(n: int, random: Random = None, *, control: Control) -> Square:
    """Its progress is the largest share of the lines that have yet been right at once."""
    control.overdue = f"No magic square of order {n} evolved within the time limit of {{:g}} seconds."
    cells = np.arange(n * n).reshape(n, n)
    members = np.vstack([cells, cells.T, cells.diagonal(), cells[::-1].diagonal()])
    fewest = count = len(members)
    lines = facing_lines(np.repeat(range(count), n), members.ravel(), count, n * n)
    values, seed = np.arange(1, n * n + 1), int((random or np.random.default_rng()).integers(2**63))
    repair = Repair(lines, np.full(count, values.sum() // n), values, seed)
    with control.phase("evolving"):
        while fewest:
            fewest = min(fewest, repair.mend(_NANOSECONDS_PER_SLICE))
            control.report(1 - fewest / count)
    square = np.empty(n * n, np.int64)
    square[repair.slots] = values
    return square.reshape(n, n)
