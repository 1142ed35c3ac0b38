"""Counting and listing all the completions of a grid, by whichever search suits it.

The planned loops are the faster for any long search. The completion search needs no planning, so it ends small jobs
sooner; it takes multimagic grids with clues; and in a large, sparse grid it is the only one that finds anything.
"""

from itertools import islice
from random import Random

from magicenum.algebra.obstacles import find_obstacle
from magicenum.api.completing import as_array
from magicenum.api.counting import open_job, tally
from magicenum.api.streaming import Stream, value_dtype
from magicenum.engines.propagate.solver import TURN_SECONDS, Counted, count_in_turns, search_problem
from magicenum.engines.series.engine import refusal
from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem, highest_power
from magicenum.progress_bar import reporting
from magicenum.search.settings import Settings
from magicenum.search.streaming import Batches

_TRIAL_TURNS = 40  # About half the time that planning takes to start.
_LARGEST_PLANNED = 36  # Up to so many cells, the loops find squares in an empty grid.
_PLANNED_PATIENCE = 3600.0  # In a larger grid, loops that need more seconds than this may be silent for as long.


class Completions:
    """`obstacle` is set if a reason for there being none has come to light."""

    def __init__(self, problem: Problem, unique: bool, engine: str, settings: Settings) -> None:
        self.problem, self.unique, self.engine, self.settings = problem, unique, engine, settings
        self.obstacle = find_obstacle(problem)
        self.may_choose = engine == "auto" and not unique
        self.needs_powers = self.may_choose and highest_power(problem) > 1 and refusal(problem) is not None
        self.turns = count_in_turns(problem)
        self.trial = Counted(0, 0, last=self.obstacle is not None)
        if self.may_choose and not self.obstacle:
            *_, self.trial = islice(self.turns, _TRIAL_TURNS)

    def count(self) -> int:
        if self.trial.last:
            return self.trial.found
        if self.needs_powers:
            self._refuse_if_endless("add clues")
            with reporting(self.settings.progress, "Counting") as report:
                while not (turn := next(self.turns)).last:
                    self.settings.check_time()
                    report(turn.done)
            return turn.found
        job = open_job(self.problem, self.engine, self.unique, self.settings)
        self.obstacle = job if isinstance(job, Impossible) else None
        return sum(tally(job, self.settings, self.unique).values())

    def batches(self, limit: int | None, to_file: bool) -> Batches:
        if self.trial.last or self.needs_powers:
            if to_file and limit is None and not self.trial.last:
                self._refuse_if_endless("set a --limit")
            return self._searched(limit)
        stream = Stream(self.problem, self.unique, False, limit, self.engine, self.settings)
        if to_file:
            stream.refuse_if_endless()
        if isinstance(stream.job, Impossible):
            self.obstacle = stream.job
        elif self.may_choose and self.problem.size > _LARGEST_PLANNED and stream.job.engine_name != "series":
            return self._searched(limit) if stream.job.engine.seconds > _PLANNED_PATIENCE else stream.batches(None)
        return stream.batches(None)

    def _searched(self, left: int | None) -> Batches:
        dtype = value_dtype(self.problem, None)
        with reporting(self.settings.progress, "Searching") as report:
            for new, done, last in () if self.obstacle else search_problem(self.problem, Random(0)):
                if new := new[:left]:
                    yield as_array(new, self.problem.shape).astype(dtype)
                left = None if left is None else left - len(new)
                if last or left == 0:
                    return
                self.settings.check_time()
                report(done)

    def _refuse_if_endless(self, way_forward: str) -> None:
        seconds = _TRIAL_TURNS * TURN_SECONDS / max(self.trial.done, 1e-300)
        self.settings._replace(threads=1).refuse_if_endless(seconds, way_forward)
