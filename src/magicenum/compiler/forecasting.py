"""Measures a search tree without walking all of it, by following a population of partial squares.

At each level all their children are counted and an even selection is kept, so the product of the
growth factors is an unbiased estimate of the level's size. Everything is in integers with a fixed
generator, so that every machine gets the same figures.
"""

from collections.abc import Iterable
from typing import NamedTuple

from magicenum._native.runner import Run, Table, Values
from magicenum.algebra.pool import Pool
from magicenum.algebra.system import LinearSystem
from magicenum.compiler.plan import Bound, Forecast, Level, Plan
from magicenum.control import Stop

UNIT = 1 << 32
"""Sizes are fixed-point numbers, in these units."""
_LARGEST = 10**200
"""Forecasts stop here, so that they can be floats."""
_VALUES_TRIED = 128
"""Of a larger pool, each partial square tries an evenly spaced selection."""


class Population(NamedTuple):
    rows: bytes
    held: int
    known: bytes
    """The cells that the loops have filled."""
    size: int
    """How many partial squares the rows stand for."""


class Growth(NamedTuple):
    """What one more level does to a population."""

    entered: int
    survived: int
    children: int
    """How many were really seen."""


class Sampler:
    def __init__(self, system: LinearSystem, masks: bool) -> None:
        self.pool, self.fixed = system.pool, [(formula.cell, formula.constant) for formula in system.fixed]
        self.values = Values(system.size, self.pool, system.allowed, self.fixed, masks)
        self.root = Population(bytes(system.size * self.values.cell_bytes), 1, b"", UNIT)

    def measure(self, parents: Population, level: Level, bounds: Iterable[Bound], seed: int) -> Growth:
        run, stride = Run(self.values, bounds, Stop(), None, _scramble(seed)), self._stride(parents)
        run.extend(Table([level]), parents.known, parents.rows, stride)
        (entered,), (survived,) = run.counters(1)
        scale = parents.size * stride
        return Growth(scale * entered // parents.held, scale * survived // parents.held, survived)

    def guess(self, parents: Population, level: Level) -> Growth:
        """For when the samples have died out: suppose that a forced cell is unused half as often as any value."""
        values = len(self.pool.values)
        unused = max(1, values - len(parents.known) - len(self.fixed)) if self.pool.distinct else values
        survived = parents.size * unused
        for _ in level.forced:
            survived = survived * unused // (2 * self.pool.highest)
        return Growth(parents.size + survived, survived, 0)

    def select(
        self, parents: Population, level: Level, bounds: Iterable[Bound], seed: int, growth: Growth, keep: int
    ) -> Population:
        """Up to `keep` of the children that `measure` saw with the same arguments."""
        parts: list[bytearray] = []
        if growth.children > keep == parents.held and growth.children % keep == 0:
            # In step with the parents, it would take the same child of each, say the last, and they might all die.
            keep = keep * 5 // 7 + 1
        if keep := min(keep, growth.children):
            run = Run(self.values, bounds, Stop(), parts.append, _scramble(seed))
            run.extend(Table([level]), parents.known, parents.rows, self._stride(parents), keep, growth.children)
        return Population(b"".join(parts), keep, parents.known + bytes(level.cells), growth.survived)

    def forecast(self, plan: Plan, keep: int) -> Forecast:
        entered, representatives = [0] * len(plan.levels), 0
        for bounds, _ in plan.halves():
            population = self.root
            for depth, level in enumerate(plan.levels):
                growth = (
                    self.measure(population, level, bounds, depth) if population.held else self.guess(population, level)
                )
                if population.held and not growth.children and population.size > population.held * UNIT:
                    growth = growth._replace(survived=population.size // population.held // 2)  # Some were not tried.
                population = self.select(population, level, bounds, depth, growth, keep)
                entered[depth] += growth.entered
            representatives += population.size if population.held else 0
        sizes = tuple(min(nodes // UNIT, _LARGEST) for nodes in entered)
        return Forecast(sizes, min(representatives // UNIT, _LARGEST))

    def _stride(self, parents: Population) -> int:
        return 1 if parents.held < _VALUES_TRIED // 8 else stride_for(self.pool)


def stride_for(pool: Pool) -> int:
    return -(-len(pool.values) // _VALUES_TRIED)


def _scramble(seed: int) -> int:
    """SplitMix64, so that neighbouring seeds give unrelated choices."""
    for multiplier, shift in ((0x9E3779B97F4A7C15, 30), (0xBF58476D1CE4E5B9, 27), (0x94D049BB133111EB, 31)):
        seed = (seed + 1) * multiplier % 2**64
        seed ^= seed >> shift
    return seed
