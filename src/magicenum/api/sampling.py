"""sample."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.pool import pool_of
from magicenum.api.counting import require_square, warn_of_fewer_isometries
from magicenum.model.errors import Impossible, InputError, TooLargeError
from magicenum.model.numbers import whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.progress_bar import Report
from magicenum.search.memory import memory_budget
from magicenum.search.sampling import sample_squares
from magicenum.search.settings import Settings, make_settings
from magicenum.search.sharing.opening import new_share
from magicenum.search.streaming import as_wanted

_BYTES_PER_CELL, _BYTES_PER_DRAW = 24, 64


def sample(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    size: int | None = None,
    seed: int | None = None,
    unique: bool = False,
    threads: int | None = None,
    engine: str = "auto",
    progress: bool | Report = False,
    timeout: float | None = None,
    force: bool = False,
    executor: Executor | None = None,
) -> NDArray[np.int64]:
    """An exactly uniform random square, or with `size` a (size, n, n) array of independent ones, which may repeat.

    It counts the squares first, so it is for problems that can be counted. With `unique` it draws standard forms,
    each class as likely as any other. A `seed` gives the same squares for any number of threads. The other
    arguments are those of `count`.
    """
    settings = make_settings(threads, progress, timeout, force, executor=executor)
    drawn = draw_squares(as_problem(problem, family), 1 if size is None else size, seed, unique, engine, settings)
    if isinstance(drawn, Impossible):
        raise InputError(f"There is no such square to sample, because {drawn.reason}.")
    return drawn[0] if size is None else drawn


def draw_squares(
    problem: Problem, size: int, seed: int | None, unique: bool, engine: str, settings: Settings
) -> NDArray[Any] | Impossible:
    size = whole_number(size, "The size", least=0)
    random = np.random.default_rng(None if seed is None else whole_number(seed, "The seed", least=0))
    require_square(problem, unique)
    if size > (most := memory_budget() // (problem.size * _BYTES_PER_CELL + _BYTES_PER_DRAW)):
        raise TooLargeError(f"So many squares would not fit in memory, where there is room for {most:.2g}.")
    share = new_share(problem, engine, (0, 1))
    if size == 0:
        return np.empty((0, *problem.shape), np.int64)
    if isinstance(share, Impossible):
        return share
    if unique:
        warn_of_fewer_isometries(problem, share.group)
    way_forward = "a uniform sample needs a full count, so use `make --method genetic` for a random magic square"
    settings.refuse_if_endless(share.seconds, way_forward)
    squares = sample_squares(share, settings, unique, size, random)
    if squares is None:
        return Impossible("a full search found none")
    return as_wanted(squares, pool_of(problem), np.dtype(np.int64), problem.shape)
