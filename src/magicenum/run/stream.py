"""Streams a problem's squares, or one shard's, in the order of the pieces or sorted."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.pool import pool_of
from magicenum.algebra.standard_form import is_least
from magicenum.control import Stop
from magicenum.engines.base import Listing, Name, Request
from magicenum.engines.choose import ENGINES, refusal
from magicenum.engines.images import Expander, widened
from magicenum.model.errors import Impossible, TooLargeError
from magicenum.model.problem import Problem, highest_power
from magicenum.run.job import open_listing
from magicenum.run.memory import memory_budget
from magicenum.run.outcomes import outcomes_in_order
from magicenum.run.pieces import Outcome, Span, Traversal
from magicenum.run.settings import Settings
from magicenum.run.sorting import Sorter, sorted_squares

if TYPE_CHECKING:
    from magicenum.run.store.checkpoint import Checkpoint

Batches = Generator[NDArray[Any], None, None]

BYTES_SORTED_AT_ONCE = 1 << 27
PIECE_BYTES = 1 << 24
"""Under a checkpoint or on an executor, a piece whose representatives take more than this is cut finer."""
SECONDS_PER_CELL_WRITTEN = 1e-9
_BATCH_BYTES = 1 << 21
"""Larger arrays of int64 can be three times as slow to make, as each takes fresh pages."""
_SHORT_SECONDS, _FORECAST_ERROR = 60, 20
"""A forecast of squares can be this many times too high, so a short search gets the benefit of the doubt."""


class Stream:
    """An engine is chosen at once, but nothing is searched until the squares are asked for."""

    def __init__(self, request: Request, sort: bool, settings: Settings, checkpoint: Checkpoint | None = None) -> None:
        self.request, self.sort, self.settings = request, sort, settings
        self.asks_finders = highest_power(request.problem) > 1  # Other listings start soon enough, and go faster alone.
        if checkpoint and checkpoint.cut and checkpoint.cut.get("goal", "any") != "any":
            request = request._replace(verb="sort")
        self.search = open_listing(request, settings.control, checkpoint)
        everything = self._unlimited_squares * request.shard[1] * request.problem.size
        if sort and everything > BYTES_SORTED_AT_ONCE and not (checkpoint and checkpoint.cut):
            if self._has_blocks:
                self._sort_in_blocks()
            elif self._is_bound_to_exceed(self._unlimited_squares * request.problem.size, self._room_to_sort):
                raise TooLargeError(
                    f"About {self._unlimited_squares:.2g} squares are too many to sort in memory, and this engine "
                    "cannot sort them in blocks; leave out --sort, use more shards, or add --force to try."
                )

    @property
    def predicted_squares(self) -> int:
        limit = self.request.limit
        return self._unlimited_squares if limit is None else min(self._unlimited_squares, limit)

    def refuse_if_endless(self, resumable: bool = False) -> None:
        if isinstance(self.search, Listing) and self.request.limit is None:
            writing = self.predicted_squares * self.request.problem.size * SECONDS_PER_CELL_WRITTEN
            way_forward = "set a --limit, spread it over machines with --shard" if resumable else "set a --limit"
            self.settings.refuse_if_endless(self.search.seconds + writing, way_forward, resumable)

    def batches(self, dtype: np.dtype[Any]) -> Batches:
        """(k, *shape) arrays of the user's values."""
        problem, limit, listed = self.request.problem, self.request.limit, self._listed(dtype)
        is_plain = self.request == Request(problem, "stream", limit=limit) and not self.sort
        if self.asks_finders and is_plain and isinstance(self.search, Listing):
            from magicenum.run.first_squares import found_first, may_be_silent

            if may_be_silent(self.search):
                return found_first(problem, listed, math.inf if limit is None else limit, dtype, self.settings)
        return listed

    def _listed(self, dtype: np.dtype[Any]) -> Batches:
        left, convert = self.request.limit, converter(self.request.problem, dtype)
        if isinstance(self.search, Impossible) or left == 0:
            return
        step = max(1, _BATCH_BYTES // (self.request.problem.size * dtype.itemsize))
        with closing(self._sorted() if self.sort else self._unsorted()) as source:
            for batch in (rows[start : start + step] for rows in source for start in range(0, len(rows), step)):
                batch = batch[:left]
                left = None if left is None else left - len(batch)
                if left == 0:
                    source.close()  # The workers need not wait for the caller to ask again.
                yield convert(batch)
                if left != 0:
                    self.settings.control.check()

    def array(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        """All the squares, if they fit in memory."""
        problem, compact = self.request.problem, least_dtype(self.request.problem)
        most = memory_budget() // (problem.size * (compact.itemsize + dtype.itemsize))

        def no_room(count: str) -> TooLargeError:
            return TooLargeError(
                f"{count} squares would not fit in memory, where there is room for {most:.2g}; "
                "go through them with batches(), or set a limit."
            )

        if self._is_bound_to_exceed(self.predicted_squares, most):
            raise no_room(f"About {self.predicted_squares:.2g}")
        self.refuse_if_endless()
        parts, count = [np.empty((0, *problem.shape), compact)], 0
        with closing(self.batches(compact)) as found:
            for batch in found:
                if (count := count + len(batch)) > most:
                    raise no_room("These")
                parts.append(batch)
        return np.concatenate(parts, dtype=dtype, casting="unsafe")

    def outcomes(self, finished: Sequence[Span] = ()) -> Generator[Outcome, None, None]:
        """The pieces that are left, in order, with arrays of their representatives."""
        search, settings, control = self._listing, self.settings, self.settings.control
        is_bounded = settings.checkpoint is not None or settings.executor is not None
        traversal, name = Traversal(search, finished), finished[-1][1] if finished else ()
        work = _Gathering(is_bounded) if is_bounded or search.block_length else None
        settings.load(search)
        with control.phase("searching"), closing(outcomes_in_order(traversal, work, settings)) as ticks:
            for outcome in ticks:
                if outcome is None:
                    control.report(traversal.fraction(name) if control.progress else 0)
                else:
                    name = outcome.piece.name
                    yield outcome
            control.report(1.0)

    def images(self, outcome: Outcome, skipped: int = 0) -> Iterator[NDArray[Any]]:
        """The squares that an outcome stands for, but for the first few arrays of them."""
        if outcome.result is None:
            return iter(())
        return self._expander.expand(outcome.result, self._listing.is_mirrored(outcome.piece.name), skipped)

    def gather(self, outcome: Outcome, sorter: Sorter) -> bool:
        """Give the sorter an outcome's squares. True if no later square comes before any that it now has."""
        if length := self._listing.block_length:
            if outcome.result is not None:
                sorter.add(outcome.result, in_order=True)
            return len(outcome.piece.name) == length
        for squares in self.images(outcome):
            sorter.add(squares)
            if sorter.bytes > self._room_to_sort or (sorter.bytes > 2 * BYTES_SORTED_AT_ONCE and self._may_start_again):
                raise _TooManyToSort(
                    "These squares are too many to sort in memory; leave out --sort, or use more shards."
                )
        return False

    def new_sorter(self) -> Sorter:
        return Sorter(pool_of(self.request.problem).highest, self.settings.control)

    def _unsorted(self) -> Batches:
        with closing(self.outcomes()) as found:
            for outcome in found:
                yield from filter(len, self.images(outcome))

    def _sorted(self) -> Batches:
        sorter = self.new_sorter()
        try:
            with closing(self.outcomes()) as found:
                for outcome in found:
                    if self.gather(outcome, sorter):
                        yield from sorter.drain()
        except _TooManyToSort:
            if not self._may_start_again:
                raise
            self._sort_in_blocks()
            sorter.parts.clear()
            yield from self._sorted()
        yield from sorter.drain()

    def _sort_in_blocks(self) -> None:
        self.search = open_listing(self.request._replace(verb="sort"), self.settings.control)

    def _is_bound_to_exceed(self, forecast: int, room: int) -> bool:
        """Whether to refuse at once. Otherwise the search starts, and stops if it does run out of room."""
        is_short = isinstance(self.search, Impossible) or self.search.seconds < _SHORT_SECONDS
        return forecast > room * (_FORECAST_ERROR if is_short else 1) and not self.settings.force

    @cached_property
    def _has_blocks(self) -> bool:
        """Whether an engine that may be used can sort block by block."""
        request = self._listing.request._replace(verb="sort")
        return not all(refusal(name, request) for name in ENGINES if request.engine in ("auto", name))

    @property
    def _may_start_again(self) -> bool:
        """In blocks, which are other pieces. Another shard, or a checkpoint, relies on the present ones."""
        return self.request.shard[1] == 1 and self.settings.checkpoint is None and self._has_blocks

    @cached_property
    def _room_to_sort(self) -> int:
        return memory_budget() // 4

    @property
    def _unlimited_squares(self) -> int:
        if isinstance(self.search, Impossible):
            return 0
        return self.search.squares // (len(self.search.group.isometries) if self.search.request.unique else 1)

    @property
    def _listing(self) -> Listing:
        assert isinstance(self.search, Listing)
        return self.search

    @cached_property
    def _expander(self) -> Expander:
        return Expander(self._listing.group, pool_of(self.request.problem), self._listing.request.unique)


class _TooManyToSort(TooLargeError):
    pass


@dataclass
class _Gathering:
    """The work of finding a piece's representatives as one array. In a sort by blocks, it sorts them too."""

    is_bounded: bool

    def __call__(self, search: Listing) -> Callable[[Name, Stop], NDArray[Any] | None]:
        group = search.group
        untested = group.isometries if search.request.unique and not group.includes_isometries else ()

        def gather(name: Name, stop: Stop) -> NDArray[Any] | None:
            parts: list[NDArray[Any]] = []
            room = PIECE_BYTES

            def keep(block: NDArray[Any]) -> None:
                nonlocal room
                parts.append(block)
                if (room := room - block.nbytes) < 0 and self.is_bounded and search.can_split(name):
                    stop.set()

            search.find(name, stop, keep)
            if not parts or stop.is_set():
                return None
            squares = np.concatenate(parts) if parts[1:] else parts[0]
            if not search.block_length or search.finds_in_order:
                return squares
            return sorted_squares(squares[is_least(squares, untested, squares.shape[1])] if untested else squares)

        return gather


def converter(problem: Problem, dtype: np.dtype[Any]) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """A function from rows of the pool's own values to squares of the user's."""
    pool = pool_of(problem)
    is_moved = (pool.offset, pool.stride) != (0, 1)

    def convert(rows: NDArray[Any]) -> NDArray[Any]:
        if is_moved or dtype == np.int64:
            rows = widened(rows, pool.stride, pool.offset)
        return rows.astype(dtype, copy=False).reshape(-1, *problem.shape)

    return convert


def least_dtype(problem: Problem) -> np.dtype[Any]:
    """The smallest signed dtype that holds the problem's values."""
    assert problem.values
    return np.min_scalar_type(-max(problem.values[-1], -problem.values[0] - 1) - 1)
