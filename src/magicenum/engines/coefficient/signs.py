"""Counts by giving each class of values a sign.

Each factor is a polynomial in the signs, whose monomials are the sets of classes that can fill some of the slots.
The count is the coefficient of the product of all the signs, and so the mean, over all patterns, of the factors'
product times the signs' (Glynn's formula). Frequencies impose the equations that tie one factor to another.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.coefficient.blocks import Block
from magicenum.engines.coefficient.diagram import Numbers
from magicenum.engines.coefficient.frequencies import Frequencies
from magicenum.engines.coefficient.lines import LineFactor, Permanents, Vectors
from magicenum.engines.coefficient.listing import value_bits
from magicenum.engines.coefficient.method import BATCH, CountingMethod, Workspace
from magicenum.engines.coefficient.modular import roots_of_unity
from magicenum.engines.coefficient.tables import FactorTable, SignLayout, lane_signs

_ORBITS_PER_CHUNK = 1024


def batches_of(frequencies: Frequencies, layout: SignLayout) -> tuple[int, int]:
    """The number of chunks of tuples, and of turns that each is given for its batches. Most turns get one."""
    chunks = -(-frequencies.orbits // _ORBITS_PER_CHUNK)
    orbits = -(-frequencies.orbits * 9 // (8 * chunks)) if frequencies.equations else 1
    return chunks, -(-(orbits << layout.fixed) // BATCH)


@lru_cache(maxsize=256)
def _representatives(frequencies: Frequencies, chunk: int, chunks: int) -> tuple[Numbers, Numbers]:
    tuples = frequencies.tuples
    return frequencies.representatives(range(chunk * tuples // chunks, (chunk + 1) * tuples // chunks))


@dataclass
class Signs(CountingMethod):
    """A lane has a tuple of frequencies and a pattern of the fixed signs. A unit is a turn, and for lines one prime."""

    stored_name = "Signs"
    factors: tuple[Block | LineFactor, ...]
    layout: SignLayout
    overcount: int
    """Spare values go to slots of their own, which can be permuted in so many ways."""

    @property
    def units(self) -> int:
        return math.prod(batches_of(self.frequencies, self.layout)) * self._passes

    @cached_property
    def _passes(self) -> int:
        """Whole coefficients serve every prime at once."""
        return self.prime_count if isinstance(self.factors[0], LineFactor) else 1

    @cached_property
    def _tables(self) -> list[FactorTable]:
        """None at all if a factor is 0."""
        bits = value_bits(self.part, self.route) or {}
        tables = [factor.table(bits, self.layout) for factor in self.factors]
        return [table for table in tables if table] if all(tables) else []

    def load(self) -> None:
        _ = self._tables

    def evaluate(self, units: range, stop: Stop, workspace: Workspace) -> int:
        lanes, (chunks, turns), result = workspace.lanes, batches_of(self.frequencies, self.layout), 0
        for unit in units if self._tables else ():
            chunk, turn = divmod(unit // self._passes, turns)
            primes = self.primes[unit % self._passes :: self._passes]
            tuples, sizes = _representatives(self.frequencies, chunk, chunks)
            tasks = len(tuples) << self.layout.fixed
            for batch in range(turn * BATCH, tasks, turns * BATCH):
                for first in range(batch, min(batch + BATCH, tasks), lanes):
                    numbers = np.arange(first, first + lanes)
                    orbits, patterns = np.divmod(numbers % tasks, 1 << self.layout.fixed)
                    sums = self._sums(tuples[orbits], patterns, primes, workspace, stop)
                    if stop.poll():
                        return 0
                    weights = (
                        sizes[orbits] * (numbers < tasks) * [(-1) ** each.bit_count() for each in patterns.tolist()]
                    )
                    for prime, residues in zip(primes, sums, strict=True):
                        result += self._weighed(residues, weights, tuples[orbits], prime)
        return result

    def _sums(
        self, tuples: Numbers, patterns: Numbers, primes: Sequence[int], workspace: Workspace, stop: Stop
    ) -> Vectors:
        """For each prime and lane, the signed sum over the running signs."""
        kernel, signs, sums = _native.load("coefficient"), lane_signs(patterns), np.zeros((len(primes), len(patterns)))
        factors: list[tuple[Any, ...]] = []
        for number, (factor, table) in enumerate(zip(self.factors, self._tables, strict=True)):
            coefficients = workspace.vectors(("table", number), self.layout.rows(table.degree) * table.width)
            scratch = workspace.vectors(
                ("scratch", number), self.layout.scratch_rows(table.degree, table.width, len(table.leaves))
            )
            coefficients.fill(0)
            permanents = None
            if isinstance(factor, LineFactor):
                permanents = Permanents(factor, table, tuples, self.frequencies.modulus, primes[0], workspace)
            for places, fixed, weights in table.monomials:
                if stop.poll():
                    return sums
                if permanents:
                    kernel.fill(coefficients, places, fixed, signs, permanents.of(weights), primes[0])
                else:
                    kernel.fill(coefficients, places, fixed, signs, weights, 0)
            terms = table.term_weights[:, None] * signs[table.term_signs & 255] * signs[256 + (table.term_signs >> 8)]
            factors.append((table.degree, table.width, factor.power, table.leaves, terms, coefficients, scratch))
        dense = 4 if self.layout.running < 7 or any(len(table.leaves) for table in self._tables) else 7
        kernel.patterns(factors, self.layout.running, dense, primes, permanents is not None, sums, stop)
        return sums

    def _weighed(self, residues: Vectors, weights: Numbers, tuples: Numbers, prime: int) -> int:
        frequencies = self.frequencies
        targets = np.array([self.part.targets[each] % frequencies.modulus for each in frequencies.equations], np.int64)
        phases = roots_of_unity(frequencies.modulus, prime)[-tuples @ targets % frequencies.modulus]
        total = sum(math.prod(map(int, lane)) for lane in zip(residues, weights, phases, strict=True))
        scale = math.prod(table.scale**factor.power for factor, table in zip(self.factors, self._tables, strict=True))
        return self.share(total * scale, prime, frequencies.tuples * self.overcount << self.layout.signs)
