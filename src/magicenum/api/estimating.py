"""estimate."""

import secrets
from dataclasses import dataclass
from threading import Event

from magicenum.api.options import Settings, make_settings
from magicenum.control import ProgressFunction
from magicenum.engines.loops.descents import DESCENTS
from magicenum.formats.figures import with_error
from magicenum.model.errors import InputError
from magicenum.model.numbers import time_limit, whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.search import estimate as verb

DEFAULT_SECONDS = 10.0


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
    progress: bool | ProgressFunction = False,
    timeout: float | None = None,
    cancel: Event | None = None,
) -> Estimate:
    """Estimate how many squares there are, by random descents through the search tree.

    seconds: how long to sample for; 10 unless `samples` is given.
    samples: follow this many partial squares instead. With a `seed`, the result is then the same
             every time, for any number of threads.

    TimeLimitError is raised if no sample reaches a square. The other arguments are those of `count`.
    """
    settings = make_settings(threads, progress, timeout, cancel)
    return run_estimate(as_problem(problem, family), unique, seconds, samples, seed, settings)


def run_estimate(
    problem: Problem, unique: bool, seconds: float | None, samples: int | None, seed: int | None, settings: Settings
) -> Estimate:
    if seconds is not None and samples is not None:
        raise InputError("Give either a time or a number of samples, not both.")
    budget = time_limit(seconds) or DEFAULT_SECONDS
    samples = None if samples is None else min(whole_number(samples, "The number of samples", least=DESCENTS), 10**18)
    seed = secrets.randbits(31) if seed is None else whole_number(seed, "The seed", least=0)
    return Estimate(*verb.estimate(problem, unique, budget, samples, seed, settings), seed)
