"""Plans a beam search: the order of the slots, those that each one forces, and what a partial arrangement promises.

The promise is that of `loops.descents`: the chance that the unused values, shuffled, obey the equations. So the beam
favours lines that are on course, and spends the extreme values early, since close ones make many more sums come right.
"""

import math
from collections.abc import Generator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.engines.swaps.layout import Layout

_MOST_SLOTS, _MOST_EQUATIONS, _LARGEST_ADDEND = 255, 100, 10**6
_ORDERS_KEPT = 12
_CLOSENESS = 0.3
"""About the variance of the values that a beam leaves to the last, as a share of that of them all."""
_WIDENING, _LEAST_BREADTH = 1.3, 0.02
_THRIFT = 0.35
"""How much more than their worth close values count, for each slot that is to be filled before the neck."""


class BeamPlan(NamedTuple):
    slots: list[int]
    """The layout's, in the order in which they are filled."""
    levels: NDArray[np.float64]
    """As `Level` in beam.pxi."""
    means: NDArray[np.float64]
    """For each slot, its mean given the earlier ones: a factor for each level's free addend, and a constant."""
    slack: float
    addends: NDArray[np.float64]
    """Of the different values."""
    items: NDArray[np.uint8]
    """The number of each item's value."""
    numbers: NDArray[np.int32]
    """For each addend, and one more, the number of its value; or the number of values if there is none."""


def suits_a_beam(layout: Layout) -> bool:
    is_small = layout.blanks <= _MOST_SLOTS and len(layout.targets) <= _MOST_EQUATIONS
    return is_small and not layout.has_spares and layout.addends[-1] <= _LARGEST_ADDEND


class BeamPlanner:
    """Makes a plan from any order of the equations."""

    def __init__(self, layout: Layout) -> None:
        self.layout, addends = layout, layout.addends.astype(float)
        rows, targets = np.vstack([layout.factors, np.ones(layout.blanks)]), np.append(layout.targets, addends.sum())
        inverse = np.linalg.pinv(rows, rcond=1e-10)
        self.covariance, self.centre = np.eye(layout.blanks) - inverse @ rows, inverse @ targets
        self.depth, self.slack = round(self.covariance.trace()), float(addends @ addends - self.centre @ self.centre)
        self.addends = np.array(layout.grid.addends, float)
        self.items = np.repeat(np.arange(len(self.addends), dtype=np.uint8), layout.grid.copies)
        self.numbers = np.full(layout.addends[-1] + 2, len(self.addends), np.int32)
        self.numbers[layout.addends] = self.items

    def plan(self, lines: Sequence[int]) -> BeamPlan | None:
        """There is none if the equations leave nothing to choose."""
        # In a line, the slots whose other lines come soonest go first.
        waiting = np.lexsort(self.layout.factors[list(lines)[::-1]] == 0)
        variances, slots, bounds = self.covariance.diagonal().copy(), [], [0]
        # A Cholesky factor, with a column for each free slot.
        factor, is_open = np.zeros((len(waiting), self.depth)), np.ones(len(waiting), bool)
        for slot in waiting.tolist():
            if variances[slot] > 1e-8 and (level := len(bounds) - 1) < self.depth:
                factor[:, level] = column = (self.covariance[slot] - factor @ factor[slot]) / math.sqrt(variances[slot])
                variances -= column * column
                is_open[slot] = False
                forced = np.flatnonzero(is_open & (variances <= 1e-8))
                is_open[forced] = False
                slots += [slot, *forced.tolist()]
                bounds.append(len(slots))
        if not self.depth or len(slots) != len(waiting):
            return None
        factor, centre, starts = factor[slots], self.centre[slots], bounds[:-1]
        pivots = factor[starts].diagonal()
        inverse = np.linalg.inv(factor[starts])
        factor[starts, range(self.depth)] = 0  # A free slot's mean does not depend on itself.
        means = factor @ inverse
        means = np.column_stack([means, centre - means @ centre[starts]])
        levels = _levels(np.array(bounds), pivots**2, float(self.layout.addends.var()))
        return BeamPlan(slots, levels, means, self.slack, self.addends, self.items, self.numbers)


def _levels(bounds: NDArray[np.int64], variances: NDArray[np.float64], variance: float) -> NDArray[np.float64]:
    """The unused addends, shuffled, are taken for a point on a sphere, which the equations cut in a smaller sphere."""
    left, free = bounds[-1] - bounds[1:], np.arange(len(variances))[::-1]
    slack_powers, spread_powers = np.maximum(free - 2, 0) / 2, np.maximum(left - 3, 0) / 2
    log_gamma = np.vectorize(math.lgamma)
    spheres = log_gamma(np.maximum(left - 1, 1) / 2) - log_gamma(np.maximum(free, 1) / 2)
    density = np.log(variances).sum() - np.log(variances).cumsum() - (left - 1 - free) * math.log(math.pi)
    log_scales = (log_gamma(left + 1) + spheres + density / 2) / math.log(2)
    typical = log_scales + slack_powers * np.log2(free * variance * _CLOSENESS + 1)
    typical -= spread_powers * np.log2(left * variance * _CLOSENESS + 1)
    # The neck is where a partial arrangement is worth least. Before it, any that are dropped are soon made up for.
    neck = int(typical[: max(np.count_nonzero(slack_powers) - 1, 1)].argmin())
    breadths = np.clip(_WIDENING ** (np.arange(len(left)) - neck), _LEAST_BREADTH, 1)
    thrifts = _THRIFT * np.maximum(left - left[neck], 0)
    return np.column_stack(
        [bounds[:-1], bounds[1:], variances, slack_powers, spread_powers, log_scales, thrifts, breadths]
    )


def first_order(layout: Layout) -> Generator[None, None, list[int]]:
    """An order of the equations in which the blanks left are always many for them, and so can obey them in many ways.

    It pauses every few milliseconds.
    """
    lines = [sum(1 << int(slot) for slot in np.flatnonzero(row)) for row in layout.factors]
    spread = 2 * math.pi * max(_CLOSENESS * float(layout.addends.var()), 1)
    widths = [0.0, *(math.log(spread * cells) / 2 for cells in range(1, layout.blanks + 1))]

    def rarity(blanks: int) -> float:
        """The logarithm of the partial arrangements that are tried for each one that can be finished."""
        return sum(widths[(line & blanks).bit_count()] for line in lines) - math.lgamma(blanks.bit_count() + 1)

    whole = (1 << layout.blanks) - 1
    # For each set of blanks: its worst rarity so far, its own, and the sets that led to it.
    paths: dict[int, tuple[float, float, tuple[int, ...]]] = {whole: (-math.inf, 0.0, (whole,))}
    while any(line & blanks for blanks in paths for line in lines):
        longer: dict[int, tuple[float, float, tuple[int, ...]]] = {}
        for blanks, (worst, _, path) in paths.items():
            shortest = sorted(filter(None, (line & blanks for line in lines)), key=int.bit_count)[:_ORDERS_KEPT]
            for left in (blanks & ~line for line in shortest or [0]):
                while lone := next((line & left for line in lines if (line & left).bit_count() == 1), 0):
                    left &= ~lone
                if left not in longer:
                    longer[left] = max(worst, own := round(rarity(left), 6)), own, (*path, left)
        paths = dict(sorted(longer.items(), key=lambda entry: entry[1])[:_ORDERS_KEPT])
        yield
    path = min(paths.values())[2]
    # Of the lines that end together, the one that was chosen has the most blanks.
    lasting = [[(line & blanks).bit_count() for blanks in path if line & blanks] for line in lines]
    return sorted(range(len(lines)), key=lambda line: (len(lasting[line]), -sum(lasting[line][-1:])))


def other_order(layout: Layout, lines: list[int], generator: Random) -> list[int]:
    """The same up to some point; then any line, and after that always the one with the fewest blanks left."""
    kept, crosses = generator.randrange(len(lines)), layout.factors != 0
    order, waiting = lines[:kept], lines[kept:]
    order.append(waiting.pop(generator.randrange(len(waiting))))
    while waiting:
        order.append(waiting.pop(crosses[waiting][:, ~crosses[order].any(axis=0)].sum(axis=1).argmin()))
    return order
