"""What every way of counting a Part offers: a forecast, and numbered units of work whose residues add up."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.coefficient.frequencies import Frequencies
from magicenum.engines.coefficient.modular import lifted, primes_for
from magicenum.engines.coefficient.parts import Part

CYCLE = 5e-10
"""Forecasts are for a core with 512-bit vectors, and allow for waits on memory by taking its cycle to be so long."""
BATCH = 8
"""Work is planned for so many lanes, whatever the CPU has, so that every machine cuts it alike."""


class Cost(NamedTuple):
    seconds: float
    setup_seconds: float = 0.0
    """In each process, before its first unit."""
    shared_bytes: int = 0
    thread_bytes: int = 0
    setup_bytes: int = 0
    """They are free again before any thread starts."""

    @property
    def total_seconds(self) -> float:
        return self.seconds + self.setup_seconds

    @property
    def least_bytes(self) -> int:
        return self.shared_bytes + max(self.thread_bytes, self.setup_bytes)


class Workspace:
    """One thread's arrays. Keeping them from piece to piece saves the system from clearing new pages."""

    def __init__(self) -> None:
        self.lanes: int = _native.load("coefficient").LANES
        self._arrays: dict[object, NDArray[np.float64]] = {}

    def vectors(self, use: object, rows: int) -> NDArray[np.float64]:
        """They begin at a cache line, and hold whatever their last use left."""
        size = rows * self.lanes
        if len(self._arrays.get(use, ())) < size + 8:
            self._arrays[use] = np.empty(size + 8)
        room = self._arrays[use]
        return room[-room.ctypes.data % 64 // 8 :][:size].reshape(rows, self.lanes)


@dataclass
class CountingMethod(ABC):
    stored_name: ClassVar[str]
    """Stored cuts have it in their digests, as they have the names of the fields, so none of those can change."""
    part: Part
    cost: Cost
    frequencies: Frequencies
    bound: int
    """It is proved that the count is no larger."""
    divisor: int
    """And that it is a multiple of this."""
    prime_count: int
    route: int = field(default=0, kw_only=True)
    """Other routes than 0 use other primes and another order of work. They are for confirming a count."""
    weight: int = field(default=1, kw_only=True)
    """The part has so many times the fillings that the method counts. A smaller count needs fewer primes."""

    def __getstate__(self) -> dict[str, Any]:
        """Tables are made again by whoever needs them."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def primes(self) -> tuple[int, ...]:
        return primes_for(self.frequencies.modulus, self.prime_count, self.route * self.prime_count)

    @property
    def meaning(self) -> object:
        """Whatever decides the result of a unit, as JSON."""
        chosen = {name: value for name, value in self.__getstate__().items() if name not in ("cost", "weight")}
        return [self.stored_name, chosen, self.primes, self.units]

    @property
    @abstractmethod
    def units(self) -> int: ...

    @abstractmethod
    def load(self) -> None:
        """Make the tables, in steps short enough to be interrupted."""

    @abstractmethod
    def evaluate(self, units: range, stop: Stop, workspace: Workspace) -> int:
        """These units' share of the count, modulo the product of the primes."""

    def share(self, total: int, prime: int, samples: int) -> int:
        """What a sum adds to a mean over so many samples."""
        return lifted(total * pow(samples, -1, prime), prime, self.primes)
