"""Streams a share's squares in the order of its pieces, from threads or an executor."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.pool import pool_of
from magicenum.control import Stop
from magicenum.engines.images import Expander
from magicenum.engines.loops.kernel import LoopEngine
from magicenum.model.errors import Impossible, warn
from magicenum.model.problem import Problem
from magicenum.progress_bar import reporting
from magicenum.search.engine import Engine
from magicenum.search.fertile import VAST_NODES
from magicenum.search.settings import Settings
from magicenum.search.sharing.cut import Name, Span
from magicenum.search.sharing.opening import new_share
from magicenum.search.sharing.remote import as_returned
from magicenum.search.sharing.share import LoopShare, Share
from magicenum.search.sorting import BlockSorter
from magicenum.search.streaming import (
    BYTES_SORTED_AT_ONCE,
    SECONDS_PER_CELL_WRITTEN,
    Batches,
    in_batches,
    sorted_in_memory,
    too_many_to_sort,
)
from magicenum.threads import in_order

Blocks = Generator[tuple[Name, NDArray[Any] | None], None, None]
"""The arrays of each piece, and then None."""

_BYTES_AHEAD = 1 << 27
"""Of an executor's results, this much may wait for a slow piece that comes before."""


class Request(NamedTuple):
    problem: Problem
    unique: bool
    sort: bool
    limit: int | None
    engine: str

    def new_share(self, shard: tuple[int, int] | None) -> Share | Impossible:
        """Squares that are too many to sort at the end come from a sorted plan, block by block."""
        share = new_share(self.problem, self.engine, shard or (0, 1), "any", True, self.limit)
        if isinstance(share, LoopShare) and share.plan.forecast.nodes > VAST_NODES and self.limit and not self.sort:
            warn("Unlike a plain stream, this one starts at the smallest values, where squares may be long in coming.")
        if not self.sort or isinstance(share, Impossible):
            return share
        if self.predicted_squares(share) * share.shard[1] * self.problem.size <= BYTES_SORTED_AT_ONCE:
            return share
        if self.engine == "series":
            raise too_many_to_sort()
        goal = "sorted_unique" if self.unique else "sorted"
        return new_share(self.problem, self.engine, share.shard, goal, True, self.limit)  # type: ignore[arg-type]

    def sorts_at_the_end(self, share: Share) -> bool:
        return self.sort and share.cut.goal == "any"

    def predicted_squares(self, share: Share) -> int:
        return share.predicted_squares // (len(share.group.isometries) if self.unique else 1)

    def predicted_seconds(self, share: Share) -> float:
        return share.seconds + self.predicted_squares(share) * self.problem.size * SECONDS_PER_CELL_WRITTEN


def stream_share(share: Share, request: Request, settings: Settings) -> Batches:
    """(k, cells) arrays of the pool's own values."""
    with closing(squares_by_piece(share, request.unique, settings)) as blocks:
        batches = (squares for _, squares in blocks if squares is not None)
        yield from sorted_in_memory(batches, pool_of(share.problem)) if request.sorts_at_the_end(share) else batches


def squares_by_piece(share: Share, unique: bool, settings: Settings, finished: Sequence[Span] = ()) -> Blocks:
    expander = Expander(share.group, pool_of(share.problem), unique) if share.cut.goal == "any" else None
    name: Name = finished[-1][1] if finished else ()
    with reporting(settings.progress, "searching") as report:

        def tick() -> None:
            if settings.progress:
                report(share.fraction(name))
            settings.check_time()

        source = _from_threads if settings.executor is None else _from_executor
        with closing(source(share, unique, settings, finished, tick)) as blocks:
            for name, block in blocks:
                if block is None:
                    yield name, None
                    continue
                for squares in expander.expand(block, share.piece(name).mirrored) if expander else in_batches(block):
                    yield name, squares
                    tick()
        report(1.0)


def _engine(share: Share, unique: bool) -> Engine:
    if share.cut.goal == "any":
        return share.job.engine
    assert isinstance(share.job.engine, LoopEngine)
    return BlockSorter(share.job.engine, unique)


def _from_threads(
    share: Share, unique: bool, settings: Settings, finished: Sequence[Span], tick: Callable[[], None]
) -> Blocks:
    engine = _engine(share, unique)

    def search(name: Name, stop: Stop, deliver: Callable[[Any], None]) -> int:
        return engine.search(share.piece(name), stop, deliver)

    return in_order(search, share.names(finished), settings.threads, tick)


@dataclass
class _Finding:
    """Only representatives travel. Their images are made where they are wanted."""

    unique: bool

    def __call__(self, share: Share) -> Callable[[Name, Stop], NDArray[Any]]:
        engine = _engine(share, self.unique)

        def find(name: Name, stop: Stop) -> NDArray[Any]:
            parts: list[NDArray[Any]] = []
            engine.search(share.piece(name), stop, parts.append)
            return np.concatenate(parts) if parts else np.empty(0)

        return find


def _from_executor(
    share: Share, unique: bool, settings: Settings, finished: Sequence[Span], tick: Callable[[], None]
) -> Blocks:
    ahead: dict[Name, tuple[Name, NDArray[Any]]] = {}
    last: Name = ()
    waiting = 0
    returned = as_returned(share, _Finding(unique), share.spans(finished), settings, lambda: waiting < _BYTES_AHEAD)
    with closing(returned):
        for results in returned:
            for (after, name), block in results:
                ahead[after] = name, block
                waiting += block.nbytes
            while last in ahead:
                last, block = ahead.pop(last)
                waiting -= block.nbytes
                if len(block):
                    yield last, block
                yield last, None
            tick()
