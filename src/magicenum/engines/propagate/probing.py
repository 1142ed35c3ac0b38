"""Estimates a count by Knuth's random paths through the tree. It honours every rule, but its error is the largest."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import takewhile
from random import Random

import numpy as np

from magicenum._native.completion import Tree
from magicenum.engines.players import News, Player, Team
from magicenum.engines.propagate.grid import whole_grid
from magicenum.engines.propagate.solver import TURN
from magicenum.engines.weights import Estimated, Precedence, Survey, exactly, summarised
from magicenum.model.problem import MAX_CELLS
from magicenum.threads import NewStop, in_order

_FEWEST_PATHS = 2
_PATHS_REMEMBERED = 10**7
_BATCH_WORK, _MOST_PATHS_AT_ONCE = 4 * TURN, 1000


def teams(survey: Survey) -> list[Team]:
    def play(*_: int) -> Iterator[News]:
        if survey.estimate is None and survey.failure is None:
            survey.estimate = probed(survey)
            yield News(last=True)

    def form() -> list[Player] | str:
        return [Player(play, alone=True)] if survey.problem.size <= MAX_CELLS else f"more than {MAX_CELLS} cells"

    return [Team("propagate", form, Precedence.LAST_RESORT)]


def probed(survey: Survey) -> Estimated:
    grid = survey.control.during("planning", whole_grid, survey.problem)
    if (pilot := Tree(grid)).finished or not (grid and grid.blanks):
        return exactly(int(not pilot.finished))
    paths, started = min(survey.samples or _PATHS_REMEMBERED, _PATHS_REMEMBERED), time.monotonic()
    # A path that is thrown away sets the size, as a batch that ended by its own work would bias the mean.
    size = min(1 + _BATCH_WORK // (1 + pilot.probe(survey.seed % 2**64)[2]), _MOST_PATHS_AT_ONCE)

    def done(finished: int) -> float:
        return finished / paths if survey.samples else (time.monotonic() - started) / survey.seconds

    def batch(first: int, new_stop: NewStop, deliver: Callable[[list[float]], None]) -> None:
        tree, generator, stop = Tree(grid), Random(f"{survey.seed} {first}"), new_stop()
        deliver(
            [tree.probe(generator.getrandbits(64))[3] for _ in range(min(size, paths - first)) if not stop.is_set()]
        )

    logs: list[float] = []
    firsts = takewhile(lambda first: first < _FEWEST_PATHS or done(first) < 1, range(0, paths, size))
    with closing(in_order(batch, firsts, survey.threads)) as batches:
        for each in batches:
            logs += each or ()
            survey.control.report(min(done(len(logs)), 0.999))
    return summarised(np.array(logs), len(logs))
