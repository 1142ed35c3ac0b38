"""estimate: an unbiased estimate of a count, with its standard error."""

import math
import secrets
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Unpack

from magicenum.algebra.obstacles import find_obstacle
from magicenum.algebra.symmetry import Symmetry
from magicenum.algebra.system import linear_system
from magicenum.engines.base import Request
from magicenum.engines.choose import cost
from magicenum.engines.drawing import drawing_engines
from magicenum.engines.weights import FEWEST_SAMPLES, Estimated, Survey, exactly
from magicenum.formats.measurements import with_error
from magicenum.model.errors import Impossible, InputError, TimeLimitError, TooLargeError, warn
from magicenum.model.numbers import time_limit, whole_number
from magicenum.model.problem import MAX_CELLS, FamilyLike, Problem, as_problem_of_any_order
from magicenum.run.draws import open_draws
from magicenum.run.job import open_search, require_equal_classes
from magicenum.run.narrowing import narrowed
from magicenum.run.totals import count_search
from magicenum.run.turns import Turns
from magicenum.verbs.options import SearchOptions, Settings, documents, settings_of
from magicenum.verbs.requests import request_for

DEFAULT_SECONDS = 10.0
_FEWEST_PASSED = 10


@dataclass(frozen=True, repr=False)
class Estimate:
    """An unbiased estimate of a count. If it is `reliable`, the truth is within two errors about 95% of the time."""

    estimate: float
    """Infinite past 10^308, as is `stderr`; `log10` and `relative_error` always hold."""
    stderr: float
    """0 only when the search was small enough to be walked whole."""
    samples: int
    seed: int
    log10: float = math.nan
    relative_error: float = math.nan
    effective_samples: float = math.nan
    """So many independent samples of equal weight would be as precise."""
    reliable: bool = True
    """False if a few heavy samples make the estimate. The truth may then lie far above it."""

    def __repr__(self) -> str:
        if math.isinf(self.estimate):
            value = 10 ** Decimal(self.log10)
            return with_error(value, value * Decimal(self.relative_error))
        return with_error(self.estimate, self.stderr)


@documents(SearchOptions)
def estimate(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    unique: bool = False,
    where: str | None = None,
    seconds: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    engine: str = "auto",
    **options: Unpack[SearchOptions],
) -> Estimate:
    """Estimate how many squares there are, with a standard error.

    seconds: how long to sample for; 10 unless `samples` is given.
    where:   a condition. Unless it is linear, the estimate rests on nearly uniform squares, and is nearly unbiased.
    samples: follow this many partial squares, or runs of swaps, instead. With a `seed`, the result is
             then the same every time, for any number of threads.
    engine:  "loops" for random descents, "swaps" for annealing, "propagate" for random paths, or "auto" for the best.

    TimeLimitError is raised if too few samples reach a square. The other arguments are those of `count`.
    """
    settings = settings_of(options)
    request = request_for(as_problem_of_any_order(problem, family), "count", settings, unique, engine, where)
    return run_estimate(request, seconds, samples, seed, settings)


def run_estimate(
    request: Request, seconds: float | None, samples: int | None, seed: int | None, settings: Settings
) -> Estimate:
    if seconds is not None and samples is not None:
        raise InputError("Give either a time or a number of samples, not both.")
    budget = time_limit(seconds) or DEFAULT_SECONDS
    samples = (
        None if samples is None else min(whole_number(samples, "The number of samples", least=FEWEST_SAMPLES), 10**18)
    )
    seed = secrets.randbits(31) if seed is None else whole_number(seed, "The seed", least=0)
    estimator = _with_a_condition if request.where else _of_all
    mean, error, taken, effective, reliable = estimator(request, budget, samples, seed, settings)
    if not mean and error:
        raise TimeLimitError(
            f"None of {taken:,} samples reached a square, so there is no estimate; allow more, or count."
        )
    if not reliable:
        warn(
            f"The estimate is unreliable, as a few heavy samples make it (effectively {effective:.0f}), "
            "so the truth may lie far above it; allow more time or samples."
        )
    settings.control.report(1.0)
    stderr = float(mean * Decimal(error)) if math.isfinite(mean) else math.inf
    return Estimate(float(mean), stderr, taken, seed, float(mean.log10()), error, effective, reliable)


def _of_all(request: Request, seconds: float, samples: int | None, seed: int, settings: Settings) -> Estimated:
    survey = Survey("estimate", request.problem, seed, settings.control, settings.threads)
    survey.unique, survey.samples, survey.seconds = request.unique, samples, seconds
    found = _estimated(survey, request.engine)
    return found._replace(mean=found.mean / survey.classes)


def _with_a_condition(
    request: Request, seconds: float, samples: int | None, seed: int, settings: Settings
) -> Estimated:
    """A count if that is as quick; or that of the narrower problem; or all the squares times the share that pass."""
    control = settings.control
    if request.problem.size <= MAX_CELLS:
        if isinstance(narrower := control.during("planning", narrowed, request), Impossible):
            return exactly(0)
        if not narrower.request.where:
            return _of_all(narrower.request, seconds, samples, seed, settings)
        if request.engine == "auto":
            with suppress(TooLargeError):
                if cost(search := open_search(request._replace(rival_seconds=seconds), control)) < seconds:
                    return exactly(count_search(search, settings).total)
    engines = [*drawing_engines(that_list=True), *drawing_engines(that_list=False)]
    if isinstance(draws := open_draws(request, engines, 0, seed, settings), str):
        raise InputError(f"An estimate with this condition needs random squares, and those cannot take {draws}.")
    if isinstance(draws, Impossible):
        return exactly(0)
    mean, error, taken, effective, reliable = _of_all(
        request._replace(problem=draws.problem), seconds / 2, samples, seed, settings
    )
    passed, drawn = draws.share(seconds / 2, samples)
    if not passed:
        return Estimated(Decimal(0), 1.0, drawn, 0, False)
    error = math.hypot(error, math.sqrt((drawn - passed + 1) / (passed * drawn)))
    return Estimated(
        mean * passed / drawn, error, taken + drawn, min(effective, passed), reliable and passed >= _FEWEST_PASSED
    )


def _estimated(survey: Survey, engine: str) -> Estimated:
    turns = Turns(survey, engine=engine)
    if survey.control.during("planning", _solve, survey):
        return exactly(0)
    with survey.control.phase("sampling"):
        last = next((news for news in turns if news.last), None)
    if last and last.obstacle:
        return exactly(0)
    if survey.estimate:
        return survey.estimate
    if survey.failure:
        raise TimeLimitError(survey.failure)
    raise InputError(f"This estimate is left to {turns.why_none_can()}.")


def _solve(survey: Survey) -> Impossible | None:
    """Put the solved equations on the Board, with the size of a class."""
    problem = survey.problem
    if survey.unique:
        require_equal_classes(problem, "An estimate")
    system = linear_system(problem) if problem.size <= MAX_CELLS else find_obstacle(problem)
    if isinstance(system, Impossible):
        return system
    survey.system = system
    survey.classes = len(Symmetry(system).isometries) if survey.unique and system else 1
    return None
