"""Estimates a count by random descents through the loops."""

from typing import NamedTuple

from magicenum.algebra.system import LinearSystem, prepare
from magicenum.compiler.pipeline import Compiler
from magicenum.compiler.plan import Plan
from magicenum.control import Control
from magicenum.engines.loops.descents import Estimator, mean_of
from magicenum.model.errors import Impossible, InputError, TimeLimitError, warn
from magicenum.model.features import LINEAR, first_unhonoured
from magicenum.model.problem import Problem
from magicenum.search.job import count_motions
from magicenum.search.settings import Settings

_FEWEST_HITS = 10


class Estimated(NamedTuple):
    mean: float
    error: float
    samples: int


def estimate(
    problem: Problem, unique: bool, seconds: float, samples: int | None, seed: int, settings: Settings
) -> Estimated:
    """With a number of `samples`, the `seconds` are ignored."""
    control = settings.control
    planned = control.during("planning", _plan, problem, unique)
    if isinstance(planned, Impossible):
        return Estimated(0.0, 0.0, 0)
    plan, masks = planned
    with control.phase("sampling"):
        estimator = Estimator(plan, masks, seed, settings.threads, control)
        descents, width = estimator.with_samples(samples) if samples else estimator.for_seconds(seconds)
    exact = bool(descents) and all(descent.exact for descent in descents)
    hits, taken = sum(descent.squares > 0 for descent in descents), width * len(descents)
    if not hits and not exact:
        raise TimeLimitError(
            f"None of {taken:,} samples reached a square, so there is no estimate; allow more, or count."
        )
    if hits < _FEWEST_HITS and not exact:
        warn(f"Only {hits} of {len(descents)} descents reached a square, so the error is uncertain.")
    mean = mean_of([descent.squares for descent in descents])
    classes = len(plan.group.isometries) if unique else 1
    control.report(1.0)
    return Estimated(mean.value / classes, mean.error / classes, taken)


def linear_system(problem: Problem, unique: bool, subject: str) -> LinearSystem | Impossible:
    """The system behind a verb that works on the loops themselves."""
    if phrase := first_unhonoured(problem, LINEAR):
        raise InputError(f"{subject} works on linear equations only, and {phrase} has other rules.")
    system = prepare(problem)
    if unique:
        count_motions(problem, Control())
    if unique and isinstance(system, LinearSystem) and not system.pool.distinct:
        raise InputError(f"{subject} can give unique counts only for squares of distinct values.")
    return system


def _plan(problem: Problem, unique: bool) -> tuple[Plan, bool] | Impossible:
    if isinstance(system := linear_system(problem, unique, "An estimate"), Impossible):
        return system
    # Orderings would only kill samples late, on a condition that early levels know nothing of.
    compiler = Compiler(system, symmetry=False)
    return compiler.best_plan(most_nodes=10**8), compiler.masks
