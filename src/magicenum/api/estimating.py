"""estimate."""

import secrets
from dataclasses import dataclass

from magicenum.algebra.system import LinearSystem, prepare
from magicenum.compiler.pipeline import Compiler
from magicenum.engines.loops.descents import DESCENTS, Estimator, mean_of
from magicenum.formats.figures import with_error
from magicenum.model.errors import Impossible, InputError, TimeLimitError, warn
from magicenum.model.numbers import time_limit, whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem, highest_power
from magicenum.progress_bar import Report, reporting
from magicenum.search.settings import make_settings

DEFAULT_SECONDS = 10.0
_FEWEST_HITS = 10


@dataclass(frozen=True, repr=False)
class Estimate:
    """An unbiased estimate of a count. The truth lies within two standard errors about 95% of the time."""

    estimate: float
    stderr: float
    """0 only when the search was small enough to be walked whole."""
    samples: int
    seed: int

    def __repr__(self) -> str:
        return with_error(self.estimate, self.stderr)


def estimate(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    unique: bool = False,
    seconds: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | Report = False,
) -> Estimate:
    """Estimate how many squares there are, by random descents through the search tree.

    seconds: how long to sample for; 10 unless `samples` is given.
    samples: follow this many partial squares instead. With a `seed`, the result is then the same
             every time, for any number of threads.

    TimeLimitError is raised if no sample reaches a square.
    """
    settings = make_settings(threads, progress)
    if seconds is not None and samples is not None:
        raise InputError("Give either a time or a number of samples, not both.")
    budget = time_limit(seconds) or DEFAULT_SECONDS
    samples = None if samples is None else whole_number(samples, "The number of samples", least=DESCENTS)
    seed = secrets.randbits(31) if seed is None else whole_number(seed, "The seed", least=0)
    system = linear_system(as_problem(problem, family), unique, "An estimate")
    if isinstance(system, Impossible):
        return Estimate(0.0, 0.0, 0, seed)

    # Orderings would only kill samples late, on a condition that early levels know nothing of.
    compiler = Compiler(system, symmetry=False)
    estimator = Estimator(compiler.best_plan(most_nodes=10**8), compiler.masks, seed, settings.threads)
    with reporting(progress, "sampling") as report:
        descents, width = estimator.with_samples(samples, report) if samples else estimator.for_seconds(budget, report)
    exact = all(descent.exact for descent in descents)
    hits = sum(descent.squares > 0 for descent in descents)
    taken = width * len(descents)
    if not hits and not exact:
        raise TimeLimitError(
            f"None of {taken:,} samples reached a square, so there is no estimate; allow more, or count."
        )
    if hits < _FEWEST_HITS and not exact:
        warn(f"Only {hits} of {len(descents)} descents reached a square, so the error is uncertain.")
    mean = mean_of([descent.squares for descent in descents])
    classes = len(compiler.symmetry.isometries) if unique else 1
    return Estimate(mean.value / classes, mean.error / classes, taken, seed)


def linear_system(problem: Problem, unique: bool, subject: str) -> LinearSystem | Impossible:
    """The system behind a command that works on the loops themselves."""
    if highest_power(problem) > 1:
        raise InputError(f"{subject} works on linear equations only, and a multimagic family has others.")
    system = prepare(problem)
    if unique and (problem.order is None or (isinstance(system, LinearSystem) and not system.pool.distinct)):
        raise InputError(f"{subject} can give unique counts only for squares of distinct values.")
    return system
