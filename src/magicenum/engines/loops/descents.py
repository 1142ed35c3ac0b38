"""Unbiased estimates from independent random descents of a Plan.

A descent is a search that drops most nodes at random and gives the survivors' weights the difference. It
keeps nodes in proportion to their promise: the chance that the unused values, shuffled into the blanks, obey
the equations. Taking the shuffle as a random point on a sphere, that chance depends only on the values'
spread and on the least sum of squares that the equations still demand of the blanks. The promise, and the
thresholds that trial descents set, change only the variance. A pool with values to spare has no such sphere,
and there all nodes are taken as equally promising.
"""

import math
import random
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.system import LinearSystem
from magicenum.compiler.forecasting import stride_for
from magicenum.compiler.holding import Style
from magicenum.compiler.pipeline import Compiler
from magicenum.compiler.plan import Plan
from magicenum.control import Control, Stop
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.model.errors import TimeLimitError
from magicenum.threads import NewStop, as_finished

Result = TypeVar("Result")
ShareDone = Callable[[int], float]
"""How far the work is, given how many results have come."""

DESCENTS = 200
"""Enough for the mean to be near normal and its standard error to be trusted."""
_TRIAL_WIDTHS = (128, 1024, 8192)
_GRACE_SECONDS = 5.0
"""Sampling gives up this long after the trials have used the time that was asked for, or the descents twice that."""
_ENDGAME_NODES = 300
"""The last levels are searched in full when they cost about as much as getting there did."""


class Guide(NamedTuple):
    """What the kernel needs to work out a node's promise."""

    guided: bool
    mean: float
    variance: float
    start: tuple[float, float, float]
    lines: NDArray[np.float64]
    shapes: list[tuple[int, int, int]]


class Stage(NamedTuple):
    """One descent's totals for the nodes with some number of loops behind them."""

    promised: float
    arrived: float
    entered: float
    seen: int
    kept: int


class Descent(NamedTuple):
    entered: list[float]
    survived: list[float]
    squares: float
    exact: bool
    """No node was dropped."""


def unordered_kernel(system: LinearSystem) -> LoopKernel:
    """For descents, where orderings would only kill samples late, on a condition that early levels know nothing of."""
    compiler = Compiler(system, symmetry=False)
    return LoopKernel(compiler.best_plan(most_nodes=10**8), None, Style(masks=compiler.masks))


class Estimator:
    """Guided descents suit the number of squares; unguided ones suit the numbers of nodes."""

    def __init__(self, kernel: LoopKernel, seed: int, threads: int, control: Control, guided: bool = True) -> None:
        self.kernel, self.plan, self.seed, self.threads, self.control = kernel, kernel.plan, seed, threads, control
        self.halves, self.table = kernel.parts(()), kernel.top_table(len(self.plan.levels))
        self.stride = stride_for(self.plan.pool)
        self.guide = _guide(self.plan, guided)
        self.promised: list[list[float]] = []
        self.last_moment = math.inf

    def with_samples(self, samples: int) -> tuple[list[Descent], int]:
        """The descents, and about how many nodes each keeps at a level."""
        width = max(1, samples // DESCENTS)
        self.promised = self._each(self._calibrate, range(len(self.halves)))
        return self._each(partial(self._descend, width), range(DESCENTS), lambda done: done / DESCENTS), width

    def for_seconds(self, seconds: float, grace: float = _GRACE_SECONDS) -> tuple[list[Descent], int]:
        """The same. TimeLimitError is raised if the time is far too short for even a few descents."""
        self.last_moment = time.monotonic() + seconds + grace
        self.promised = self._each(self._calibrate, range(len(self.halves)))
        started = time.monotonic()
        self.last_moment = started + 2 * seconds + grace
        each = seconds * min(self.threads, DESCENTS // 10) / DESCENTS
        width = 16
        while True:  # Timed trials, which are thrown away, find the width at which a descent takes its share.
            before = time.monotonic()
            (trial,) = self._each(partial(self._descend, width), [-width])
            if trial.exact:
                return [trial], width
            if (taken := time.monotonic() - before) > each / 4 or width > 1 << 40:
                break
            width *= 4
        width = max(16, int(width * each / taken))

        def descend_in_time(number: int, stop: Stop) -> Descent | None:
            # A descent that has begun is finished, since dropping the slow ones would bias the mean.
            is_late = number >= DESCENTS // 10 and time.monotonic() > started + seconds
            return None if is_late else self._descend(width, number, stop)

        descents = self._each(descend_in_time, range(8 * DESCENTS), lambda _: (time.monotonic() - started) / seconds)
        return [descent for descent in descents if descent], width

    def _each(
        self, function: Callable[[int, Stop], Result], numbers: Sequence[int], done: ShareDone = lambda _: 0.0
    ) -> list[Result]:
        """The function's results, from threads."""

        def task(number: int, new_stop: NewStop, deliver: Callable[[tuple[int, Result]], None]) -> None:
            deliver((number, function(number, new_stop())))

        results: dict[int, Result] = {}
        with closing(as_finished(task, numbers, self.threads)) as ticks:
            for finished in ticks:
                results.update(finished)
                self.control.report(min(done(len(results)), 0.999))
                if time.monotonic() > self.last_moment and len(results) < len(numbers):
                    raise TimeLimitError("The time was too short for any estimate; allow more --seconds.")
        return [results[number] for number in numbers]

    def _descend(self, width: int, number: int, stop: Stop) -> Descent:
        halves = [
            self._walk(half, [total / width for total in promised], f"{number}", stop)
            for half, promised in enumerate(self.promised)
        ]
        by_level = list(zip(*halves, strict=True))
        weights = [self.kernel.weight(name) for name in self.halves]
        return Descent(
            entered=[sum(stage.entered for stage in level) for level in by_level[:-1]],
            survived=[sum(stage.arrived for stage in level) for level in by_level[1:]],
            squares=sum(stage.arrived * weight for stage, weight in zip(by_level[-1], weights, strict=True)),
            exact=self.stride == 1
            and all(stage.arrived == stage.kept == stage.seen for half in halves for stage in half),
        )

    def _calibrate(self, half: int, stop: Stop) -> list[float]:
        """Each level's total of weight * promise, from trials that go one level deeper each time."""
        depth = len(self.plan.levels)
        promised, growth = [0.0] * (depth + 1), [0.0] * (depth + 1)
        for level in range(1, depth + 1):
            for width in _TRIAL_WIDTHS:
                # An infinite threshold measures a level and keeps nothing of it.
                thresholds = [total / width for total in promised]
                thresholds[level] = math.inf if level < depth else 0.0
                stages = self._walk(half, thresholds, f"trial {level}", stop)
                if stop.is_set():
                    return promised
                if stages[level].seen:
                    break
            else:
                # The trials have died out, so there is no telling how wide the rest is. Go on as before.
                promised[level:depth] = [promised[level - 1] / width] * (depth - level)
                return promised
            promised[level], growth[level] = stages[level].promised, stages[level].seen / stages[level - 1].kept
        below = 0.0
        for level in reversed(range(1, depth)):
            below = growth[level + 1] * (1 + below)
            if growth[level] * below > _ENDGAME_NODES:
                break
            promised[level] = 0.0
        return promised

    def _walk(self, half: int, thresholds: list[float], label: str, stop: Stop) -> list[Stage]:
        chance = random.Random(f"{self.seed} {half} {label}")
        credits = [chance.random() for _ in thresholds]
        run = self.kernel.start(self.halves[half], stop, seed=chance.getrandbits(64))
        return [Stage(*stage) for stage in run.descend(self.table, self.guide, thresholds, credits, self.stride)]


def _guide(plan: Plan, guided: bool) -> Guide:
    pool, depth = plan.pool, len(plan.levels)
    mean = float(np.average(pool.values, weights=pool.copies))
    variance = float(np.average((np.array(pool.values) - mean) ** 2, weights=pool.copies)) or 1.0
    uses_every_value = sum(pool.copies) == plan.size

    # Each cell, less the mean, as a row of coefficients for the loop values, less the mean, and for 1.
    cells = np.zeros((plan.size, depth + 1))
    for cell, value in plan.fixed:
        cells[cell, depth] = value - mean
    blanks = [plan.size - len(plan.fixed)]
    for index, level in enumerate(plan.levels):
        cells[level.cell, index] = 1
        for cell, constant, terms, divisor, _ in level.forced:
            cells[cell] = sum(size / divisor * cells[other] for other, size in terms)
            cells[cell, depth] += (constant + mean * sum(size for _, size in terms)) / divisor - mean
        blanks.append(blanks[-1] - len(level.cells))
    # Triangulating from the last loop back writes the sum of squares as one square for each loop, which
    # involves only that loop and those before it.
    backwards = [*reversed(range(depth)), depth]
    triangle = np.linalg.qr(np.vstack([cells, np.zeros(depth + 1)])[:, backwards])[1]
    lines = np.ascontiguousarray(triangle[backwards][:, backwards])
    fixed = np.array([value - mean for _, value in plan.fixed])
    shapes = [
        (blank, max(1, depth - level - 2), max(0, blank - 1 - (depth - level))) for level, blank in enumerate(blanks)
    ]
    start = (lines[depth, depth] ** 2, float(fixed @ fixed), float(fixed.sum()))
    return Guide(guided and uses_every_value, mean, variance, start, lines, shapes)
