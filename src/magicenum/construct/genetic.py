"""Drives the evolutionary search in slices, between which it can report, time out or be interrupted."""

import numpy as np

from magicenum._native.genetic import Population
from magicenum.construct.grids import Random, Square
from magicenum.control import Control

LARGEST_ORDER = 500  # One generation must stay short enough for Ctrl-C.
_CELLS_PER_SLICE = 10_000


def genetic(n: int, random: Random = None, *, control: Control) -> Square:
    """Its progress is the largest share of the lines that have yet been right in one square."""
    control.overdue = f"No magic square of order {n} evolved within the time limit of {{:g}} seconds."
    population = Population(n, int((random or np.random.default_rng()).integers(2**63)))
    fewest = lines = 2 * n + 2
    with control.phase("evolving"):
        while fewest:
            fewest = min(fewest, population.evolve(max(1, _CELLS_PER_SLICE // (n * n))))
            control.report(1 - fewest / lines)
    square = np.empty((n, n), np.int64)
    population.copy_fittest(square)
    return square
