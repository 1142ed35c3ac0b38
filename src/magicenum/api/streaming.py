"""stream, batches and squares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from magicenum.algebra.pool import pool_of
from magicenum.api.counting import open_job, require_square, warn_of_fewer_isometries
from magicenum.model.errors import Impossible, InputError, TooLargeError, quoted
from magicenum.model.numbers import whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.progress_bar import Report
from magicenum.search.memory import memory_budget
from magicenum.search.settings import Settings, make_settings
from magicenum.search.streaming import (
    STREAM_WAYS_FORWARD,
    Batches,
    as_wanted,
    predicted_seconds,
    predicted_squares,
    stream_sorted,
    stream_squares,
)

if TYPE_CHECKING:
    from concurrent.futures import Executor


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
    shard: tuple[int, int] | None = None,
    executor: "Executor | None" = None,
) -> Batches:
    """A lazy iterator of (k, n, n) arrays: the fast way through many squares.

    The arrays have the smallest signed dtype that holds the values, unless you give `dtype`. That is int8
    up to order 11, and **int8 arithmetic overflows without warning**: `batch ** 2` and `batch @ batch`
    are wrong unless you convert first.

    unique: only standard forms, the least of each class under rotation and reflection.
    sort:   lexicographic order. Without it the order is the same for any number of threads, but may
            differ between engines, CPUs and releases.
    limit:  stop after this many squares.
    shard:  (i, n) gives part i, from 0, of n disjoint parts. `sort` and `limit` apply to that part alone.

    The other arguments are those of `count`. Closing or dropping the iterator stops the search.
    """
    settings = make_settings(threads, progress, timeout, shard=shard, executor=executor)
    return open_stream(as_problem(problem, family), unique, sort, limit, engine, settings).batches(dtype)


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
    shard: tuple[int, int] | None = None,
    executor: "Executor | None" = None,
) -> Generator[NDArray[np.int64], None, None]:
    """A lazy iterator of (n, n) int64 arrays. The arguments are those of `batches`."""
    settings = make_settings(threads, progress, timeout, shard=shard, executor=executor)
    return _one_by_one(open_stream(as_problem(problem, family), unique, sort, limit, engine, settings).batches(None))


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
    shard: tuple[int, int] | None = None,
    executor: "Executor | None" = None,
) -> NDArray[Any]:
    """All the squares as one (k, n, n) array; TooLargeError if it would take over half of the memory.

    The arguments are those of `batches`, and `force` that of `count`.
    """
    settings = make_settings(threads, progress, timeout, force, shard, executor=executor)
    return open_stream(as_problem(problem, family), unique, sort, limit, engine, settings).array(dtype)


def open_stream(
    problem: Problem, unique: bool, sort: bool, limit: int | None, engine: str, settings: Settings
) -> "Stream | SharedStream":
    return (SharedStream if settings.is_shared else Stream)(problem, unique, sort, limit, engine, settings)


class _Source(NamedTuple):
    predicted_squares: int
    predicted_seconds: Callable[[], float]
    start: Callable[[], Batches]


class _Stream(ABC):
    """A stream whose arguments have been checked. Nothing is searched until its batches are asked for."""

    def __init__(
        self, problem: Problem, unique: bool, sort: bool, limit: int | None, engine: str, settings: Settings
    ) -> None:
        self.problem, self.unique, self.sort, self.engine, self.settings = problem, unique, sort, engine, settings
        self.limit = checked_limit(limit)
        self.source = self._open()

    @abstractmethod
    def _open(self) -> _Source | Impossible: ...

    @property
    def predicted_squares(self) -> int:
        squares = self.source.predicted_squares if isinstance(self.source, _Source) else 0
        return squares if self.limit is None else min(squares, self.limit)

    def batches(self, dtype: DTypeLike | None) -> Batches:
        return self._batches(value_dtype(self.problem, dtype))

    def refuse_if_endless(self, resumable: bool = False) -> None:
        if isinstance(self.source, _Source) and self.limit is None:
            way_forward = STREAM_WAYS_FORWARD if resumable else "set a --limit"
            self.settings.refuse_if_endless(self.source.predicted_seconds(), way_forward, resumable)

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        compact, wanted = value_dtype(self.problem, None), value_dtype(self.problem, dtype)
        most = memory_budget() // (self.problem.size * (compact.itemsize + wanted.itemsize))

        def require_room(count: float) -> None:
            if count > most:
                raise TooLargeError(
                    f"About {count:.2g} squares would not fit in memory, where there is room for {most:.2g}; "
                    "go through them with batches(), or set a limit."
                )

        require_room(self.predicted_squares)
        self.refuse_if_endless()
        parts, count = [np.empty((0, *self.problem.shape), compact)], 0
        with closing(self._batches(compact)) as found:
            for batch in found:
                require_room(count := count + len(batch))
                parts.append(batch)
        return np.concatenate(parts, dtype=wanted, casting="unsafe")

    def _batches(self, dtype: np.dtype[Any]) -> Batches:
        left = self.limit
        if isinstance(self.source, Impossible) or left == 0:
            return
        pool = pool_of(self.problem)
        with closing(self.source.start()) as source:
            for batch in source:
                batch = batch[:left]
                left = None if left is None else left - len(batch)
                if left == 0:
                    source.close()  # The workers need not wait for the caller to ask again.
                yield as_wanted(batch, pool, dtype, self.problem.shape)


class Stream(_Stream):
    def _open(self) -> _Source | Impossible:
        self.job = job = open_job(self.problem, self.engine, self.unique, self.settings, self.limit)
        if isinstance(job, Impossible):
            return job
        start = partial(stream_sorted, engine=self.engine, limit=self.limit) if self.sort else stream_squares
        return _Source(
            predicted_squares(job, self.unique),
            partial(predicted_seconds, job, self.unique),
            partial(start, job, self.settings, self.unique),
        )


class SharedStream(_Stream):
    """Of one shard, or on an executor."""

    def _open(self) -> _Source | Impossible:
        from magicenum.search.sharing.streaming import Request, stream_share

        require_square(self.problem, self.unique)
        request = Request(self.problem, self.unique, self.sort, self.limit, self.engine)
        share = request.new_share(self.settings.shard)
        if isinstance(share, Impossible):
            return share
        if self.unique:
            warn_of_fewer_isometries(self.problem, share.group)
        return _Source(
            request.predicted_squares(share),
            partial(request.predicted_seconds, share),
            partial(stream_share, share, request, self.settings),
        )


def write_stream(
    problem: Problem,
    unique: bool,
    sort: bool,
    limit: int | None,
    engine: str,
    settings: Settings,
    output: str | None,
    format: str,
) -> Impossible | None:
    """Write the squares to a file or to standard output. Returns why there are none, if that is known."""
    from magicenum.formats.files import fills_a_disk, is_ordinary_file
    from magicenum.formats.write import SquareWriter, write_squares

    values = pool_of(problem)
    width = max(len(str(values.to_user(value))) for value in (1, values.highest))
    dtype = value_dtype(problem, None)
    writer = SquareWriter(format, problem.shape, dtype, width)
    if settings.checkpoint is None:
        stream = open_stream(problem, unique, sort, limit, engine, settings)
        if fills_a_disk(output):
            stream.refuse_if_endless(resumable=True)
        if output is not None and is_ordinary_file(output):
            settings.refuse_if_no_room(writer.least_bytes(stream.predicted_squares), output)
        with closing(stream.batches(None)) as batches:
            write_squares(batches, problem.shape, output, format, dtype=dtype, width=width)
        return stream.source if isinstance(stream.source, Impossible) else None

    from magicenum.search.sharing.streaming import Request
    from magicenum.search.sharing.writing import write_resumably

    if output is None or not is_ordinary_file(output):
        raise InputError("A stream can resume only in an ordinary file, so --checkpoint needs -o FILE.")
    require_square(problem, unique)
    request = Request(problem, unique, sort, checked_limit(limit), engine)
    share = write_resumably(request, settings, output, writer)
    if share is None or isinstance(share, Impossible):
        return share
    if unique:
        warn_of_fewer_isometries(problem, share.group)
    return None


def checked_limit(limit: int | None) -> int | None:
    return None if limit is None else whole_number(limit, "The limit", least=0)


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
