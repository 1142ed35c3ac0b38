"""How a run that anneals an objective cools. No one way suits every objective, so each run draws its own."""

import math
from random import Random
from typing import NamedTuple

import numpy as np

from magicenum.engines.swaps.course import Course

STAGES, _SETTLING_STAGES = 100, 50
_HOTTEST = 0.7
"""The first penalty, times the variance of a miss in a random arrangement."""
_COLDEST, _SETTLED = 1.15, 1.5
"""The last penalty, over the logarithm of the number of equations; and the same when settling."""
_FIRST_PULLS, _LAST_PULLS = (3.0, 12.0), (12.0, 60.0)
"""The range of the bits that the objective has at stake in a swap."""
_LEARNING, _SETTLING_LEARNING = (0.015, 0.06), (0.03, 0.15)
_REACH = 1.9
_HOPE = 0.3
"""Evaluating is dear, so a swap is not looked at if it needs more than this share of the pull to pay for its misses."""


class CoolingStage(NamedTuple):
    penalty: float
    """Each bit halves the chance of a swap, and a squared miss costs so many."""
    pull: float
    """The bits that a unit of a swap's gain brings on average, if it changes the objective."""
    hope: float
    reach: float
    """How far apart in rank two swapped items may be."""
    learning: float
    """The share of a miss that its multiplier gains in half a sweep."""


def cooling(course: Course, generator: Random) -> tuple[list[CoolingStage], list[CoolingStage]]:
    """The stages; and those in which the pull fades, for a run that has met no square by then."""
    tables, items = course.tables, len(course.layout.values)
    gap, distance = int(np.ptp(tables.addends)) / (items - 1), max(2 * course.norms[: len(course.cells)].mean(), 1)

    def between(ends: tuple[float, float]) -> float:
        return ends[0] * math.pow(ends[1] / ends[0], generator.random())

    def reach(penalty: float) -> float:
        return min(1 + _REACH / gap / math.sqrt(penalty * distance), 0.6 * items, items - 1)

    def stages(
        count: int, penalties: tuple[float, float], pulls: tuple[float, float], learning: float
    ) -> list[CoolingStage]:
        rows = np.geomspace((penalties[0], pulls[0]), (penalties[1], pulls[1]), count).tolist()
        return [CoolingStage(penalty, pull, _HOPE * pull, reach(penalty), learning) for penalty, pull in rows]

    hot, size = _HOTTEST / max(tables.spread, float(tables.addends.var()), 10), math.log(len(tables.targets) + 2)
    cold = _COLDEST * size / max(gap, 1)
    first, last = between(_FIRST_PULLS) / (reach(hot) * gap), between(_LAST_PULLS) / max(gap, 1)
    warming = generator.choice([1, 1, 4])  # With many lines through a cell, the chains have frozen by then.
    return (
        stages(STAGES, (hot, cold), (first, last), between(_LEARNING)),
        stages(
            _SETTLING_STAGES,
            (cold / warming, _SETTLED * size),
            (last / warming**2, last / 100),
            between(_SETTLING_LEARNING),
        ),
    )
