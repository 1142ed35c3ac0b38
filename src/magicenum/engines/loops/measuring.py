"""Measures one loop order: exactly if it finishes in time, and otherwise by sampling."""

import math
import random
import time
from collections.abc import Callable
from contextlib import closing
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.control import Control, Stop
from magicenum.engines.base import Name
from magicenum.engines.loops.descents import Descent, Estimator
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.threads import NewStop, as_finished

_COLD_SECONDS = 0.02
"""A run this short is mostly page faults and cold caches, so it is repeated."""
_SLICES = 40
"""A sampled order is timed on at least this many pieces."""
_BRIEF_SHARE, _MOST_SHARE = 1 / 100, 1 / 8
"""Of the time that an exact run may take, for each figure that is sampled."""
_NODES_ERROR, _COUNT_ERROR = 0.05, 0.15
"""The relative standard errors to aim at. The count is the same for every order, so it is only a check."""


class Measurement(NamedTuple):
    nodes: NDArray[Any]
    """Two rows: the nodes entered at each level, and the survivors."""
    squares: float
    seconds: float
    errors: tuple[float, float] | None = None
    """If it was sampled, the standard errors of all the nodes entered, and of the squares."""


def measure(kernel: LoopKernel, seconds: float, threads: int, seed: int, control: Control) -> Measurement:
    """`kernel` must count its nodes. `seconds` is the CPU time that an exact run may take."""
    if kernel.seconds <= seconds and (exact := _run_whole(kernel, 2 * seconds, threads, control)):
        return exact
    unguided, guided = (Estimator(kernel, seed, threads, control, guided) for guided in (False, True))
    sizes, _, nodes_error = _enough_descents(unguided, lambda descent: sum(descent.entered), _NODES_ERROR, seconds)
    _, squares, squares_error = _enough_descents(guided, lambda descent: descent.squares, _COUNT_ERROR, seconds)
    nodes = np.mean([(descent.entered, descent.survived) for descent in sizes], axis=0)
    each = _seconds_per_node(kernel, seconds * _BRIEF_SHARE, seed, control)
    return Measurement(nodes, squares, float(nodes[0].sum() * each), (nodes_error, squares_error))


def _run_whole(kernel: LoopKernel, most_seconds: float, threads: int, control: Control) -> Measurement | None:
    plan, pieces, started = kernel.plan, kernel.pieces(), time.process_time()
    parts: list[Measurement] = []

    def task(piece: Name, new_stop: NewStop, deliver: Callable[[Measurement], None]) -> None:
        deliver(_run(kernel, piece, new_stop()))

    with closing(as_finished(task, pieces, threads)) as ticks:
        for finished in ticks:
            parts += finished
            control.report(0.0)
            if len(parts) < len(pieces) and time.process_time() - started > most_seconds:
                return None
    nodes = sum((part.nodes for part in parts), np.zeros((2, len(plan.levels)), np.int64))
    nodes[:, : plan.cut] = 0  # Every piece enters the levels of its prefix again, so those get a walk of their own.
    for half in kernel.parts(()):
        (run := kernel.start(half, Stop())).interpreted(kernel.top_table(plan.cut))
        nodes += np.array(run.counters(len(plan.levels)), np.int64)
    if (seconds := sum(part.seconds for part in parts)) < _COLD_SECONDS:
        seconds = min(sum(_run(kernel, piece, Stop()).seconds for piece in pieces) for _ in range(5))
    return Measurement(nodes, sum(part.squares for part in parts), seconds)


def _enough_descents(
    estimator: Estimator, figure: Callable[[Descent], float], error: float, seconds: float
) -> tuple[list[Descent], float, float]:
    """A brief sample, or if that is too rough one that should be long enough; and its figure's mean and error."""

    def sample(share: float) -> tuple[list[Descent], float, float]:
        descents, _ = estimator.for_seconds(seconds * share, math.inf)
        figures = list(map(figure, descents))
        return descents, fmean(figures), stdev(figures) / math.sqrt(len(figures)) if len(figures) > 1 else 0.0

    brief = _, mean, mean_error = sample(_BRIEF_SHARE)
    excess = mean_error / mean / error if mean else math.inf
    return brief if excess <= 1 else sample(min(1.5 * excess**2 * _BRIEF_SHARE, _MOST_SHARE))


def _seconds_per_node(kernel: LoopKernel, seconds: float, seed: int, control: Control) -> float:
    """The kernel's own speed, on random pieces that are each cut short."""
    pieces = kernel.pieces()
    random.Random(seed).shuffle(pieces)
    spent, nodes = 0.0, 0
    for piece in pieces[:1]:
        kernel.run(piece, Stop(0))  # The first run makes the table.
    for piece in pieces:
        part = _run(kernel, piece, Stop(min(seconds / _SLICES, 0.5)))
        control.report(0.0)
        spent, nodes = spent + part.seconds, nodes + part.nodes[0].sum()
        if spent > seconds:
            break
    return spent / max(1, nodes)


def _run(kernel: LoopKernel, piece: Name, stop: Stop) -> Measurement:
    before = time.thread_time()
    run = kernel.run(piece, stop)
    seconds = time.thread_time() - before
    nodes = np.array(run.counters(len(kernel.plan.levels)), np.int64)
    return Measurement(nodes, run.found * kernel.weight(piece), seconds)
