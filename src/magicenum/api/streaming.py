"""stream, batches and squares."""

import math
from collections.abc import Generator
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from magicenum.api.counting import open_job
from magicenum.compiler.obstacles import Impossible
from magicenum.formats.progress import Report
from magicenum.model.errors import InputError, TooLargeError, quoted
from magicenum.model.numbers import whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.search.job import Job
from magicenum.search.memory import memory_budget
from magicenum.search.settings import Settings, make_settings
from magicenum.search.streaming import Batches, predicted_seconds, predicted_squares, stream_sorted, stream_squares


def batches(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    unique: bool = False,
    sort: bool = False,
    limit: int | None = None,
    dtype: DTypeLike | None = None,
    threads: int | None = None,
    engine: str = "auto",
    progress: bool | Report = False,
    timeout: float | None = None,
) -> Batches:
    """A lazy iterator of (k, n, n) arrays: the fast way through many squares.

    The arrays have the smallest signed dtype that holds the values, unless you give `dtype`. That is int8
    up to order 11, and **int8 arithmetic overflows without warning**: `batch ** 2` and `batch @ batch`
    are wrong unless you convert first.

    unique: only standard forms, the least of each class under rotation and reflection.
    sort:   lexicographic order. Without it the order is the same for any number of threads, but may
            differ between engines, CPUs and releases.
    limit:  stop after this many squares.

    The other arguments are those of `count`. Closing or dropping the iterator stops the search.
    """
    settings = make_settings(threads, progress, timeout)
    return Stream(as_problem(problem, family), unique, sort, limit, engine, settings).batches(dtype)


def stream(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    unique: bool = False,
    sort: bool = False,
    limit: int | None = None,
    threads: int | None = None,
    engine: str = "auto",
    progress: bool | Report = False,
    timeout: float | None = None,
) -> Generator[NDArray[np.int64], None, None]:
    """A lazy iterator of (n, n) int64 arrays. The arguments are those of `batches`."""
    settings = make_settings(threads, progress, timeout)
    return _one_by_one(Stream(as_problem(problem, family), unique, sort, limit, engine, settings).batches(None))


def squares(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    unique: bool = False,
    sort: bool = False,
    limit: int | None = None,
    dtype: DTypeLike = np.int64,
    threads: int | None = None,
    engine: str = "auto",
    progress: bool | Report = False,
    timeout: float | None = None,
    force: bool = False,
) -> NDArray[Any]:
    """All the squares as one (k, n, n) array; TooLargeError if it would take over half of the memory.

    The arguments are those of `batches`, and `force` that of `count`.
    """
    settings = make_settings(threads, progress, timeout, force)
    return Stream(as_problem(problem, family), unique, sort, limit, engine, settings).array(dtype)


class Stream:
    """A stream whose arguments have been checked. Nothing is searched until its batches are asked for."""

    def __init__(
        self, problem: Problem, unique: bool, sort: bool, limit: int | None, engine: str, settings: Settings
    ) -> None:
        self.problem, self.unique, self.sort, self.engine, self.settings = problem, unique, sort, engine, settings
        self.limit = None if limit is None else whole_number(limit, "The limit", least=0)
        self.job = open_job(problem, engine, unique, self.limit)

    def batches(self, dtype: DTypeLike | None) -> Batches:
        return self._batches(value_dtype(self.problem, dtype))

    def refuse_if_endless(self) -> None:
        if isinstance(self.job, Job) and self.limit is None:
            self.settings.refuse_if_endless(predicted_seconds(self.job, self.unique), "set a --limit")

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        compact, wanted = value_dtype(self.problem, None), value_dtype(self.problem, dtype)
        most = memory_budget() // (self.problem.size * (compact.itemsize + wanted.itemsize))

        def require_room(count: float) -> None:
            if count > most:
                raise TooLargeError(
                    f"About {count:.2g} squares would not fit in memory, where there is room for {most:.2g}; "
                    "go through them with batches(), or set a limit."
                )

        if isinstance(self.job, Job):
            require_room(min(predicted_squares(self.job, self.unique), math.inf if self.limit is None else self.limit))
        self.refuse_if_endless()
        parts, count = [np.empty((0, *self.problem.shape), compact)], 0
        with closing(self._batches(compact)) as found:
            for batch in found:
                require_room(count := count + len(batch))
                parts.append(batch)
        return np.concatenate(parts, dtype=wanted, casting="unsafe")

    def _batches(self, dtype: np.dtype[Any]) -> Batches:
        job, left = self.job, self.limit
        if isinstance(job, Impossible) or left == 0:
            return
        if self.sort:
            source = stream_sorted(job, self.settings, self.unique, self.engine, left)
        else:
            source = stream_squares(job, self.settings, self.unique)
        with closing(source):
            for batch in source:
                batch = batch[:left]
                if (job.pool.offset, job.pool.stride) != (0, 1):
                    batch = batch.astype(np.int64) * job.pool.stride + job.pool.offset
                left = None if left is None else left - len(batch)
                if left == 0:
                    source.close()  # The workers need not wait for the caller to ask again.
                yield batch.astype(dtype, copy=False).reshape(-1, *self.problem.shape)


def value_dtype(problem: Problem, asked: DTypeLike | None) -> np.dtype[Any]:
    """The dtype that was asked for, if it holds every value exactly; by default the smallest signed one that does."""
    assert problem.values
    largest = max(problem.values[-1], -problem.values[0] - 1)
    if asked is None:
        return np.min_scalar_type(-largest - 1)
    try:
        dtype: np.dtype[Any] = np.dtype(asked)
    except TypeError:
        raise InputError(f"{quoted(asked)} is not a NumPy dtype.") from None
    if dtype.kind in "iu":
        fits = np.iinfo(dtype).min <= problem.values[0] and problem.values[-1] <= np.iinfo(dtype).max
    else:
        fits = dtype.kind == "O" or (dtype.kind == "f" and largest < 2 ** (np.finfo(dtype).nmant + 1))
    if not fits:
        raise InputError(f"The dtype {dtype} cannot hold the values {problem.values[0]} to {problem.values[-1]}.")
    return dtype


def _one_by_one(source: Batches) -> Generator[NDArray[np.int64], None, None]:
    with closing(source):
        for batch in source:
            # A square that the caller keeps holds on to its whole array, so the arrays are small.
            for start in range(0, len(batch), 64):
                yield from batch[start : start + 64].astype(np.int64)
