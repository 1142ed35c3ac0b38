"""Random squares without a count, from thinned searches.

A round is a search whose loops try each value only with a chance, which depends on nothing but the loop. A square
needs one value from each loop, so a round finds every square with exactly the same chance, and rounds are independent.
The squares of one round are alike, so the chances are set for most rounds to find none.
"""

import math
from collections.abc import Callable, Generator, Sequence
from itertools import count
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.engines.loops.descents import Estimator
from magicenum.threads import NewStop, in_order

_NODES_PER_SQUARE = 50
"""At each of the outer levels. With fewer, more of the squares would share those levels' values."""
_TRIAL_SAMPLES = 20_000
_NODES_PER_BATCH = 100_000
_SECONDS_PER_NODE = 3e-8
_MOST_HALVINGS = 30


class Finds(NamedTuple):
    squares: NDArray[Any]
    """Rows of the pool's values, round after round."""
    yields: list[int]
    """How many squares each round found, of those that found any."""


class Thinning(NamedTuple):
    estimator: Estimator
    halvings: bytes
    """Each loop tries a value with a chance of 2**-this."""
    nodes: list[float]
    """About how many each level has for one square found. The first is the rounds."""

    @classmethod
    def calibrate(cls, estimator: Estimator) -> "Thinning | None":
        """None if trials reach no square. Errors in their sizes cost time, but do not favour any square."""
        descents, _ = estimator.with_samples(_TRIAL_SAMPLES)
        sizes = [1.0, *np.mean([descent.survived for descent in descents], axis=0)]
        return cls(estimator, *_halvings(sizes)) if sizes[-1] else None

    @property
    def seconds_per_square(self) -> float:
        return sum(self.nodes) * _SECONDS_PER_NODE

    def batches(self, label: str) -> Generator[Finds | None, None, None]:
        """Rounds without end, the same for any number of threads; and None for each tick without a batch."""
        estimator, kernel = self.estimator, self.estimator.kernel
        rounds = math.ceil(_NODES_PER_BATCH * self.nodes[0] / sum(self.nodes))

        def task(number: int, new_stop: NewStop, deliver: Callable[[Finds], None]) -> None:
            rows: list[bytearray] = []
            seed = Random(f"{estimator.seed} {label} {number}").getrandbits(64)
            yields = kernel.start((1,), new_stop(), rows.append, seed).thinned(estimator.table, self.halvings, rounds)
            deliver(Finds(kernel.as_array(b"".join(rows)), yields))

        return in_order(task, count(), estimator.threads)


def _halvings(sizes: Sequence[float]) -> tuple[bytes, list[float]]:
    """From the whole search's nodes at each level. Below the widest level nothing is dropped."""
    halvings, nodes = [0] * (len(sizes) - 1), [1.0] * len(sizes)
    widest = int(np.argmax(sizes[:-1]))
    for level in reversed(range(len(halvings))):
        needed = nodes[level + 1] * sizes[level] / sizes[level + 1]
        if level <= widest:
            halvings[level] = min(max(round(math.log2(_NODES_PER_SQUARE / needed)), 0), _MOST_HALVINGS)
        nodes[level] = needed * 2 ** halvings[level]
    return bytes(halvings), nodes
