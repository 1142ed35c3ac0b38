"""Uniform random squares of problems that are too large to count, from the finds of thinned searches.

In the endless row of finds every square has exactly the same share. The first finds are dropped, as a round is sure to
begin there; of the rest, only every so many is taken, so that two hardly ever come from one round.
"""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.system import prepare
from magicenum.engines.base import Listing
from magicenum.engines.images import is_least
from magicenum.engines.loops.descents import Estimator, unordered_plan
from magicenum.engines.loops.engine import ENGINE as LOOPS
from magicenum.engines.loops.thinning import Thinning
from magicenum.model.cells import Permutation
from magicenum.model.errors import Impossible
from magicenum.model.features import first_unhonoured
from magicenum.search.settings import Settings

_MOST_CELLS = 64
"""In larger grids trials take long, and reach no square."""
_TRIAL_FINDS, _DROPPED_FINDS = 1000, 1000
_USUAL_GAP = 15


def thinning_for(search: Listing, size: int, seed: int, settings: Settings) -> Thinning | None:
    """None if the squares should be counted after all."""
    request, control = search.request, settings.control
    if request.problem.size > _MOST_CELLS or first_unhonoured(request.problem, LOOPS.features):
        return None
    if isinstance(system := control.during("planning", prepare, request.problem), Impossible):
        return None
    plan, masks = control.during("planning", unordered_plan, system)
    estimator = Estimator(plan, masks, seed, settings.threads, control.without_progress(), guided=False)
    with control.phase("planning"):
        thinning = Thinning.calibrate(estimator)
    if not thinning:
        return None
    seconds = thinning.seconds_per_square * (_TRIAL_FINDS + _DROPPED_FINDS + _USUAL_GAP * size)
    settings.refuse_if_endless(min(seconds, search.seconds), "ask for fewer, or use --approximate")
    return thinning if seconds < search.seconds else None


def draw_uncounted(
    thinning: Thinning, size: int, isometries: Sequence[Permutation], settings: Settings
) -> NDArray[Any]:
    """Rows of the pool's values, each the least of its images under any `isometries`."""
    gap, drawn, left = _largest_yield(thinning, settings), [], size
    skipped = _DROPPED_FINDS + gap
    with closing(thinning.batches("draw")) as batches:
        while left:
            if batch := next(batches):
                finds = batch.squares[is_least(batch.squares, isometries, batch.squares.shape[1])]
                drawn.append(finds[skipped::gap][:left].copy())
                skipped, left = skipped + gap * len(drawn[-1]) - len(finds), left - len(drawn[-1])
            settings.control.report(min(1 - left / size, 0.999))
    return np.concatenate(drawn)


def _largest_yield(thinning: Thinning, settings: Settings) -> int:
    """Of any one round in a trial."""
    yields: list[int] = []
    with closing(thinning.batches("trial")) as batches:
        while sum(yields) < _TRIAL_FINDS:
            yields += batch.yields if (batch := next(batches)) else []
            settings.control.report(0)
    return max(yields)
