"""Measures one loop order: exactly if it finishes in time, and otherwise by sampling."""

import random
import time
from contextlib import closing
from typing import NamedTuple

from magicenum.control import Stop
from magicenum.engines.loops.descents import Estimator, Mean, mean_of
from magicenum.engines.loops.kernel import LoopEngine
from magicenum.search.engine import Piece
from magicenum.threads import as_finished

_COLD_SECONDS = 0.02
"""A run this short is mostly page faults and cold caches, so it is repeated."""
_SLICES = 40
"""A sampled order is timed on at least this many pieces."""


class Measurement(NamedTuple):
    entered: list[float]
    survived: list[float]
    nodes: Mean
    squares: Mean | int
    seconds: float
    estimated: bool


class _Part(NamedTuple):
    entered: list[int]
    survived: list[int]
    squares: int
    seconds: float


def measure(engine: LoopEngine, seconds: float, threads: int, seed: int) -> Measurement:
    """`engine` must count its nodes. `seconds` is the CPU time that an exact run may take."""
    exact = _run_whole(engine, 2 * seconds, threads) if engine.seconds <= seconds else None
    if exact and exact.seconds < _COLD_SECONDS:
        runs = (sum(_run(engine, piece, Stop()).seconds for piece in engine.pieces()) for _ in range(5))
        exact = exact._replace(seconds=min(runs))
    return exact or _sample(engine, seconds / 8, threads, seed)


def _run_whole(engine: LoopEngine, most_seconds: float, threads: int) -> Measurement | None:
    plan, pieces = engine.plan, engine.pieces()
    parts: list[_Part] = []
    started = time.process_time()
    with closing(as_finished(lambda piece, stop: _run(engine, piece, stop), pieces, threads)) as ticks:
        for finished in ticks:
            parts += [part for _, part in finished]
            if len(parts) < len(pieces) and time.process_time() - started > most_seconds:
                return None
    # Every piece enters the levels of its prefix again, so those are counted in a walk of their own.
    top_entered, top_survived = engine.count_top_nodes()
    below = range(plan.cut, len(plan.levels))
    entered = [*top_entered, *(sum(part.entered[depth] for part in parts) for depth in below)]
    survived = [*top_survived, *(sum(part.survived[depth] for part in parts) for depth in below)]
    squares, seconds = sum(part.squares for part in parts), sum(part.seconds for part in parts)
    return Measurement([*entered], [*survived], Mean(sum(entered), 0), squares, seconds, estimated=False)


def _sample(engine: LoopEngine, seconds: float, threads: int, seed: int) -> Measurement:
    plan, masks = engine.plan, engine.values.masks
    sizes, _ = Estimator(plan, masks, seed, threads, guided=False).for_seconds(seconds, lambda _: None)
    counts, _ = Estimator(plan, masks, seed, threads).for_seconds(seconds, lambda _: None)
    nodes = mean_of([sum(descent.entered) for descent in sizes])
    return Measurement(
        entered=[mean_of(level).value for level in zip(*(descent.entered for descent in sizes), strict=True)],
        survived=[mean_of(level).value for level in zip(*(descent.survived for descent in sizes), strict=True)],
        nodes=nodes,
        squares=mean_of([descent.squares for descent in counts]),
        seconds=nodes.value * _seconds_per_node(engine, seconds, seed),
        estimated=True,
    )


def _seconds_per_node(engine: LoopEngine, seconds: float, seed: int) -> float:
    """The kernel's own speed, on random pieces that are each cut short."""
    pieces = list(engine.pieces())
    random.Random(seed).shuffle(pieces)
    spent, nodes = 0.0, 0
    for piece in pieces:
        part = _run(engine, piece, Stop(seconds / _SLICES))
        spent, nodes = spent + part.seconds, nodes + sum(part.entered)
        if spent > seconds:
            break
    return spent / max(1, nodes)


def _run(engine: LoopEngine, piece: Piece, stop: Stop) -> _Part:
    before = time.thread_time()
    run = engine.run(piece, stop)
    seconds = time.thread_time() - before
    squares = run.found * engine.plan.group.order * (1 + piece.mirrored)
    return _Part(*run.counters(len(engine.plan.levels)), squares, seconds)
