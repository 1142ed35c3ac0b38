"""Streams a job's squares as (k, cells) arrays of the pool's own values."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.pool import Pool
from magicenum.control import Stop
from magicenum.engines.images import BATCH_CELLS, Expander
from magicenum.engines.loops.kernel import LoopEngine
from magicenum.model.cells import Shape
from magicenum.model.errors import Impossible, TooLargeError
from magicenum.progress_bar import reporting
from magicenum.search.engine import Engine, Piece
from magicenum.search.fertile import with_fertile_start
from magicenum.search.job import Job, make_job
from magicenum.search.memory import memory_budget
from magicenum.search.settings import Settings
from magicenum.search.sorting import BlockSorter, sorted_squares
from magicenum.threads import in_order

Batches = Generator[NDArray[Any], None, None]

BYTES_SORTED_AT_ONCE = 1 << 27
SECONDS_PER_CELL_WRITTEN = 1e-9
STREAM_WAYS_FORWARD = "set a --limit, spread it over machines with --shard"


def stream_squares(job: Job, settings: Settings, unique: bool) -> Batches:
    expander = Expander(job.group, job.pool, unique)
    with closing(_delivered(with_fertile_start(job), settings, job.is_brief)) as blocks:
        for piece, representatives in blocks:
            for squares in expander.expand(representatives, piece.mirrored):
                yield squares
                settings.check_time()


def stream_sorted(job: Job, settings: Settings, unique: bool, engine: str, limit: int | None) -> Batches:
    everything = _gather(job, settings, unique)
    if everything is not None:
        yield from in_batches(sorted_squares(np.concatenate(everything))) if everything else ()
        return
    if job.engine_name == "series" and (engine == "series" or not job.predicted_squares):
        raise too_many_to_sort()
    blocks = make_job(job.problem, engine, "sorted_unique" if unique else "sorted", limit)
    assert not isinstance(blocks, Impossible) and isinstance(blocks.engine, LoopEngine)
    with closing(_delivered(BlockSorter(blocks.engine, unique), settings, False)) as delivered:
        for _, block in delivered:
            yield from in_batches(block)


def sorted_in_memory(batches: Iterable[NDArray[Any]], pool: Pool) -> Batches:
    parts, room = [], memory_budget() // 4
    for batch in batches:
        parts.append(_compact(batch, pool))
        if (room := room - parts[-1].nbytes) < 0:
            raise TooLargeError("These squares are too many to sort in memory; leave out --sort, or use more shards.")
    if parts:
        yield from in_batches(sorted_squares(np.concatenate(parts)))


def too_many_to_sort() -> TooLargeError:
    return TooLargeError("These squares are too many to sort in memory, and only loops can sort block by block.")


def as_wanted(batch: NDArray[Any], pool: Pool, dtype: np.dtype[Any], shape: Shape) -> NDArray[Any]:
    """From rows of the pool's own values to squares of the user's."""
    if (pool.offset, pool.stride) != (0, 1):
        batch = batch.astype(np.int64) * pool.stride + pool.offset
    return batch.astype(dtype, copy=False).reshape(-1, *shape)


def predicted_squares(job: Job, unique: bool) -> int:
    return job.predicted_squares // (len(job.group.isometries) if unique else 1)


def predicted_seconds(job: Job, unique: bool) -> float:
    """The CPU time to find all the squares and write them."""
    return job.engine.seconds + predicted_squares(job, unique) * job.problem.size * SECONDS_PER_CELL_WRITTEN


def _gather(job: Job, settings: Settings, unique: bool) -> list[NDArray[Any]] | None:
    """All the squares, unless they are predicted, or turn out, to be too many."""
    if predicted_squares(job, unique) * job.problem.size > BYTES_SORTED_AT_ONCE:
        return None
    parts, size = [], 0
    with closing(stream_squares(job, settings, unique)) as batches:
        for batch in batches:
            parts.append(_compact(batch, job.pool))
            size += parts[-1].nbytes
            if size > 2 * BYTES_SORTED_AT_ONCE:
                return None
    return parts


def _compact(batch: NDArray[Any], pool: Pool) -> NDArray[Any]:
    return batch.astype(np.min_scalar_type(-pool.highest - 1), copy=False)


def in_batches(squares: NDArray[Any]) -> Batches:
    step = max(1, BATCH_CELLS // squares.shape[1])
    return (squares[start : start + step] for start in range(0, len(squares), step))


def _delivered(engine: Engine, settings: Settings, brief: bool) -> Generator[tuple[Piece, NDArray[Any]], None, None]:
    pieces = engine.pieces()
    with reporting(settings.progress, "searching") as report:
        if brief:
            for piece in pieces:
                parts: list[NDArray[Any]] = []
                engine.search(piece, Stop(), parts.append)
                yield from ((piece, part) for part in parts)
        else:
            done = 0

            def tick() -> None:
                report(done / len(pieces))
                settings.check_time()

            with closing(in_order(engine.search, pieces, settings.threads, tick)) as blocks:
                for piece, block in blocks:
                    if block is None:
                        done += 1
                    else:
                        yield piece, block
        report(1.0)
