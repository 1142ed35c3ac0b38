"""Nearly uniform random squares of problems that are too large to count, from the finds of thinned searches.

A round finds every square with the same chance. It gives one draw at most, so the draws are independent: each of its
finds has a chance of 1 in a ceiling. That would be exact if no round found more. But no useful bound is known, so the
ceiling is the most that a trial has seen, and the finds of the rare rounds above it count for less than they should.
"""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import cache
from itertools import chain, count
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.standard_form import is_least
from magicenum.algebra.system import linear_system
from magicenum.control import Control
from magicenum.engines.drawing import Drawer, Wanted
from magicenum.engines.images import randomly_moved
from magicenum.engines.loops.descents import Estimator, unordered_kernel
from magicenum.engines.loops.engine import ENGINE
from magicenum.engines.loops.thinning import Thinning
from magicenum.model.cells import Permutation
from magicenum.model.errors import Impossible
from magicenum.model.features import first_unhonoured

_MOST_CELLS = 64
"""In larger grids trials take long, and reach no square."""
_FEWEST_TRIAL_FINDS = 2000
_USUAL_CEILING = 15


def prepare(wanted: Wanted, control: Control) -> Drawer | Impossible | str:
    problem, unique, seed, threads, _ = wanted
    if phrase := first_unhonoured(problem, ENGINE.features):
        return phrase
    if problem.size > _MOST_CELLS:
        return f"more than {_MOST_CELLS} cells"
    if isinstance(system := control.during("planning", linear_system, problem), Impossible):
        return system
    kernel = control.during("planning", unordered_kernel, system)
    estimator = Estimator(kernel, Random(seed).getrandbits(64), threads, control.without_progress(), guided=False)
    with control.phase("planning"):
        thinning = Thinning.calibrate(estimator)
    if not thinning:
        return "squares so rare that no trial reaches one"
    group, pool = wanted.group or kernel.plan.group, kernel.plan.pool

    purposes = chain(["draw"], (f"draw {number}" for number in count(2)))
    ceiling = cache(lambda finds: _largest_yield(thinning, finds, control))

    def draw(size: int, random: np.random.Generator) -> NDArray[Any]:
        keeps_least = unique and not group.includes_isometries  # Classes then differ in size.
        most, rounds = ceiling(_trial_finds(size)), thinning.batches(next(purposes))
        rows = _draw_rows(rounds, most, size, group.isometries if keeps_least else (), random, control)
        rows = rows if keeps_least else randomly_moved(rows, group, unique, random, control)
        return rows.astype(np.int64) * pool.stride + pool.offset

    each = thinning.seconds_per_square
    return Drawer(draw, "a thinned search", lambda size: each * (_trial_finds(size) + _USUAL_CEILING * size))


def _draw_rows(
    rounds: Generator[Any, None, None],
    ceiling: int,
    size: int,
    isometries: Sequence[Permutation],
    random: np.random.Generator,
    control: Control,
) -> NDArray[Any]:
    """Rows of the pool's values, each the least of its images under any `isometries`."""
    drawn, left = [], size
    with closing(rounds) as batches:
        while left:
            if batch := next(batches):
                yields = np.array(batch.yields, np.int64)
                places = random.integers(np.maximum(yields, ceiling))
                picks = batch.squares[(yields.cumsum() - yields + places)[places < yields]]
                drawn.append(picks[is_least(picks, isometries, picks.shape[1])][:left])
                left -= len(drawn[-1])
            control.report(min(1 - left / size, 0.999))
    return np.concatenate(drawn)


def _trial_finds(size: int) -> int:
    """The share of finds above the ceiling falls as the trial grows, so a larger sample does not show it any more."""
    return max(_FEWEST_TRIAL_FINDS, size)


def _largest_yield(thinning: Thinning, finds: int, control: Control) -> int:
    """Of any one round, in a trial with so many finds."""
    largest = 0
    with closing(thinning.batches("trial")) as batches:
        while finds > 0:
            if batch := next(batches):
                largest, finds = max([largest, *batch.yields]), finds - len(batch.squares)
            control.report(0)
    return largest
