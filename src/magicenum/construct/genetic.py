"""Drives the evolutionary search in slices, between which it can report, time out or be interrupted."""

import math
import time
from collections.abc import Callable

import numpy as np

from magicenum._native.genetic import Population
from magicenum.construct.grids import Random, Square
from magicenum.model.errors import TimeLimitError

LARGEST_ORDER = 500  # One generation must stay short enough for Ctrl-C.
_CELLS_PER_SLICE = 10_000


def genetic(
    n: int, random: Random = None, *, timeout: float | None = None, report: Callable[[float], object] | None = None
) -> Square:
    """`report` hears the largest share of the lines that have yet been right in one square."""
    deadline = time.monotonic() + (timeout or math.inf)
    population = Population(n, int((random or np.random.default_rng()).integers(2**63)))
    fewest = lines = 2 * n + 2
    while fewest:
        if time.monotonic() > deadline:
            raise TimeLimitError(f"No magic square of order {n} evolved within the time limit of {timeout:g} seconds.")
        fewest = min(fewest, population.evolve(max(1, _CELLS_PER_SLICE // (n * n))))
        if report:
            report(1 - fewest / lines)
    square = np.empty((n, n), np.int64)
    population.copy_fittest(square)
    return square
