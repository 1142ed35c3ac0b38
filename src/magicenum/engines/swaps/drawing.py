"""Nearly uniform random squares, from annealed runs of swaps.

A run offers one square and a weight, whose mean is the same for every square. Keeping each offer in proportion to its
weight would be exact; but a weight has no known bound, and the few above a ceiling count for less than they should.
"""

import math
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.group import Group
from magicenum.algebra.obstacles import find_obstacle
from magicenum.algebra.symmetry import Symmetry
from magicenum.algebra.system import linear_system
from magicenum.control import Control
from magicenum.engines.drawing import Drawer, Wanted
from magicenum.engines.images import randomly_moved
from magicenum.engines.swaps.annealing import Annealer
from magicenum.engines.swaps.chain import Tables, tables_of
from magicenum.engines.swaps.layout import Layout, layout_of, unhonoured
from magicenum.model.cells import Permutation
from magicenum.model.errors import Impossible, TimeLimitError
from magicenum.model.problem import MAX_CELLS, Problem

_CEILING = 5
"""In mean weights."""
_FEWEST_TRIALS, _MOST_TRIALS = 12, 200
_MOST_LOST = 0.1
"""The share of all the weight that may lie above the ceiling, once there are enough runs to tell."""
_NO_MIXING = "The swaps do not mix on this problem, so they cannot give nearly uniform squares; try `complete --seed`."


def prepare(wanted: Wanted, control: Control) -> Drawer | Impossible | str:
    problem, unique, _, threads, _ = wanted
    if isinstance(planned := control.during("planning", _plan, problem, unique), Impossible | str):
        return planned
    layout, tables, isometries = planned

    def draw(size: int, random: np.random.Generator) -> NDArray[np.int64]:
        if size and len(tables.targets):
            annealer = Annealer(tables, int(random.integers(2**63)), threads, control.without_progress())
            slots = _by_rejection(annealer, size, random, control)
        else:
            slots = _shuffled(tables, size, random)
        return randomly_moved(layout.squares(slots), Group((), isometries), unique, random, control)

    return Drawer(draw, "a chain of swaps")


def _plan(problem: Problem, unique: bool) -> tuple[Layout, Tables, tuple[Permutation, ...]] | Impossible | str:
    if phrase := unhonoured(problem):
        return phrase
    if unique and len(set(problem.values or ())) < len(problem.values or ()):
        return "--unique with a value that is listed twice, as classes then differ in size"
    if isinstance(
        system := linear_system(problem) if problem.size <= MAX_CELLS else find_obstacle(problem), Impossible
    ):
        return system
    if isinstance(layout := layout_of(problem), Impossible | str):
        return layout
    if isinstance(tables := tables_of(layout), str):
        return tables
    if not unique:
        return layout, tables, ()
    return layout, tables, tuple(Symmetry(system).isometries if system else layout.isometries(problem))


def _by_rejection(annealer: Annealer, size: int, random: np.random.Generator, control: Control) -> NDArray[np.int32]:
    if not annealer.tune():
        raise TimeLimitError(_NO_MIXING)
    trials = annealer.with_runs(min(_FEWEST_TRIALS + 2 * size, _MOST_TRIALS))
    if not np.isfinite(trials).any():
        raise TimeLimitError(_NO_MIXING)
    ceiling = float(np.logaddexp.reduce(trials)) + math.log(_CEILING / len(trials))
    kept, count, total, lost = [], 0, 0.0, 0.0
    with closing(annealer.with_picks("draw")) as batches:
        while count < size:
            batch = next(batches)
            chances = np.exp(np.minimum(batch.weights - ceiling, 50))
            kept.append(batch.picks[random.random(len(chances)) < chances])
            count += len(kept[-1])
            total, lost = total + chances.sum(), lost + np.maximum(chances - 1, 0).sum()
            control.report(min(count / size, 0.999))
    if size >= _MOST_TRIALS and lost > _MOST_LOST * total:
        raise TimeLimitError(_NO_MIXING)
    return np.concatenate(kept)[:size]


def _shuffled(tables: Tables, size: int, random: np.random.Generator) -> NDArray[np.int32]:
    """Where no equation is left, but for any that pair the cells."""
    items = len(tables.slots)
    slots = random.permuted(np.tile(np.arange(items >> tables.paired), (size, 1)), axis=1)
    if tables.paired:
        slots = 2 * slots + random.integers(2, size=slots.shape)
        slots = np.hstack([slots, slots[:, ::-1] ^ 1])
    return tables.slots[slots]  # type: ignore[no-any-return]
