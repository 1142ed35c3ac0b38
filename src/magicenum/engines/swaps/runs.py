"""One run that anneals an objective, with a penalty on the equations' misses.

It cools a population of chains, and after each stage the worst give way to copies of better ones. The objective pulls
each line off its sum, and a Lagrange multiplier learns to pull it back. So a run comes to squares while the penalty is
still mild enough for the chains to move.
"""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum._native.swaps import LANES_PER_STEP as LANES
from magicenum._native.swaps import Chain, Population
from magicenum.engines.swaps.cooling import STAGES, CoolingStage, cooling
from magicenum.engines.swaps.course import Course
from magicenum.engines.swaps.gauge import Gauge

_REPLACED = 0.16
_TOLLS = (0.0, 1e4)
"""For breaking a condition. A wall keeps the chains within a broad one, but would freeze them in a narrow one."""
_SWEEPS_A_CHAIN, _FEWEST_SWEEPS_A_CHAIN = 1000, 20
"""A short run has fewer chains, each with several lanes; but only one lane for so many blanks, as swaps interfere."""
_BLANKS_A_LANE, _FEWEST_SHARED_LANES = 8, 4
_SWAP, _LEAST_SETTLING, _SLICE, _BETWEEN_STAGES = 55, 3000, 1_000_000, 20_000
"""Nanoseconds: beside a swap's evaluation; for each blank in a stage that settles; before a pause; and in Python."""


class Members(NamedTuple):
    """Each array has a row for each chain."""

    slot_of: NDArray[np.int32]
    item_in: NDArray[np.int32]
    misses: NDArray[np.float64]
    felt: NDArray[np.float64]
    """The misses, each with its multiplier added."""
    wrong: NDArray[np.int32]
    """How many misses are not 0."""
    admitted: NDArray[np.int32]
    """Whether the grid obeys the gauge's condition."""
    scores: NDArray[np.float64]
    burdens: NDArray[np.float64]
    """The bits for the score and for the misses, added up over the stage."""


class Run:
    """It evaluates about `sweeps` swaps for each blank. Its searches pause often, and yield the work that they did."""

    def __init__(self, course: Course, gauge: Gauge, sweeps: float, generator: Random) -> None:
        self._course, self._generator, layout = course, generator, course.layout
        lanes = min(layout.blanks / _BLANKS_A_LANE, _SWEEPS_A_CHAIN * LANES / sweeps, LANES)
        self._chains = chains = LANES if lanes < _FEWEST_SHARED_LANES else LANES >> int(math.log2(lanes))
        self._members = _shuffled(course, chains, generator)
        self._grids = gauge.grids.reshape(len(gauge.grids), chains, -1)
        self._grids[list(layout.grid.givens)] = np.reshape(list(layout.grid.givens.values()), (-1, 1, 1))
        self._grids[course.cells] = layout.values[self._members.item_in[:, : layout.blanks].T, None]
        self._found = np.empty(len(layout.values), np.int32)
        toll = generator.choice(_TOLLS)
        self._population = Population(course, gauge, self._members, self._found, toll, generator.getrandbits(64))
        self._stages, self._settling = cooling(course, generator)
        swaps = max(sweeps, _FEWEST_SWEEPS_A_CHAIN * (chains - 1)) * layout.blanks / STAGES
        self._stage_work = int(swaps * swap_nanoseconds(gauge))
        self._slope, self._leverage = math.inf, 1.0

    @property
    def record(self) -> float:
        """About the lowest score of a square that it has met; infinite if it has met none."""
        return self._population.record

    @property
    def found(self) -> NDArray[np.int32]:
        """In that square, the layout's slot of each item."""
        return self._course.tables.slots[self._found]

    @property
    def leader(self) -> NDArray[np.int32]:
        """The same for the best chain, whose lines may be wrong."""
        slots: NDArray[np.int32] = self._members.slot_of[self._members.burdens.argmin()]
        return self._course.tables.slots[slots]

    def cool(self) -> Iterator[int]:
        for stage in self._stages:
            yield from self._hold(stage, self._stage_work)
            self._select()

    def settle(self) -> Iterator[int]:
        """Until it has met a square. No chain gives way, as the more that differ, the sooner one comes right."""
        for stage in self._settling:
            if self.record == math.inf:
                yield from self._hold(stage, max(self._stage_work, _LEAST_SETTLING * len(self._course.cells)))

    def _hold(self, stage: CoolingStage, work: int) -> Iterator[int]:
        members, population, leverage = self._members, self._population, stage.pull / stage.penalty
        members.felt[:] = members.misses + (members.felt - members.misses) * (leverage / self._leverage)
        members.burdens[:], self._leverage = 0, leverage
        yield _BETWEEN_STAGES + members.slot_of.size
        while work >= 0:
            work -= (done := population.advance(stage, self._slope, min(work + 1, _SLICE)))
            yield done
        if population.changes and population.gains:
            self._slope = population.changes / population.gains
        population.changes /= 2
        population.gains /= 2

    def _select(self) -> None:
        if self._chains > 1 and (replaced := int(_REPLACED * self._chains + self._generator.random())):
            ranking = self._members.burdens.argsort(kind="stable")
            worst, better = ranking[-replaced:], ranking[self._generator.choices(range(self._chains // 2), k=replaced)]
            self._grids[:, worst] = self._grids[:, better]
            for array in self._members:
                array[worst] = array[better]


def swap_nanoseconds(gauge: Gauge) -> float:
    return gauge.nanoseconds / LANES + _SWAP


def _shuffled(course: Course, chains: int, generator: Random) -> Members:
    shuffles = [Chain(course.tables, generator.getrandbits(64)) for _ in range(chains)]
    slot_of, misses = np.array([each.slots for each in shuffles]), np.array([each.misses for each in shuffles], float)
    item_in, wrong = slot_of.argsort(axis=1).astype(np.int32), np.count_nonzero(misses, axis=1).astype(np.int32)
    return Members(slot_of, item_in, misses, misses.copy(), wrong, np.zeros_like(wrong), *np.zeros((2, chains)))
