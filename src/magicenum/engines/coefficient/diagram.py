"""A layered diagram whose paths are the ways to take one option at each step and end with every total in range."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

MOST_LAYER_EDGES = 3_000_000
"""Sorting so many takes a third of a second, and cannot be interrupted."""


class Steps(NamedTuple):
    options: Numbers
    """A row for each option of each step: what it adds to each total."""
    starts: Numbers
    """The first row of each step."""
    least: Numbers
    most: Numbers

    def with_sum(self, totals: Sequence[int]) -> "Steps":
        """With one more total, the sum of these."""
        options, least, most = (
            np.concatenate([each, each[..., list(totals)].sum(axis=-1, keepdims=True)], axis=-1)
            for each in (self.options, self.least, self.most)
        )
        return Steps(options, self.starts, least, most)

    def only(self, totals: Sequence[int]) -> "Steps":
        kept = list(totals)
        return Steps(self.options[:, kept], self.starts, self.least[kept], self.most[kept])

    def windows(self) -> tuple[Numbers, Numbers, Numbers]:
        """After each step: the least and the most that each total may be, and how many values must be told apart."""
        falls, rises = (pick.reduceat(self.options, self.starts).cumsum(axis=0) for pick in (np.minimum, np.maximum))
        to_fall, to_rise = falls[-1] - falls, rises[-1] - rises
        low, high = np.maximum(falls, self.least - to_rise), np.minimum(rises, self.most - to_fall)
        return low, high, np.where(to_fall == to_rise, 1, np.maximum(high - low + 1, 1))


class Diagram(NamedTuple):
    """Options of a step that add the same make a bundle. The last layer has one node."""

    bundle_of: NDArray[np.int32]
    bundles: int
    layer_ends: NDArray[np.int32]
    node_ends: NDArray[np.int32]
    edges: NDArray[np.int32]
    """A node of the layer before, and a bundle. They are in the order of the nodes that they lead to."""
    widest: int
    paths: float
    """How many there are, to nine digits or better. If none, the rest means nothing."""


class _Layer(NamedTuple):
    sources: NDArray[np.int32]
    bundles: NDArray[np.int32]
    targets: NDArray[np.int32]


def build(steps: Steps, most_edges: int) -> Diagram | None:
    """None if it turns out to be too large."""
    low, high, widths = (each.tolist() for each in steps.windows())
    totals: dict[int, Numbers] = {}
    """For each total that is open, its value at each node. Any other has one value, which is in `settled`."""
    settled = [0] * len(steps.least)
    layers, bundle_of, nodes, first_bundle = [], list[int](), 1, 0
    for step, options in enumerate(np.split(steps.options, steps.starts[1:])):
        numbers: dict[tuple[int, ...], int] = {}
        bundle_of += [first_bundle + numbers.setdefault(tuple(row), len(numbers)) for row in options.tolist()]
        additions = np.array(list(numbers), np.int64)
        if nodes * len(additions) > min(4 * most_edges, 8 * MOST_LAYER_EDGES) or math.prod(widths[step]) >= 2**62:
            return None
        fits = np.ones((nodes, len(additions)), np.bool_)
        touched = np.flatnonzero(additions.any(axis=0)).tolist() if step else range(len(settled))
        for total in touched:
            before = totals[total][:, None] if total in totals else settled[total]
            fits &= (before >= low[step][total] - additions[:, total]) & (
                before <= high[step][total] - additions[:, total]
            )
        sources, bundles = np.nonzero(fits)
        if (most_edges := most_edges - len(sources)) < 0 or len(sources) > MOST_LAYER_EDGES:
            return None
        if not len(sources):
            nothing = np.zeros(0, np.int32)
            return Diagram(nothing, 0, nothing, nothing, nothing, 0, 0.0)

        opened = [total for total, width in enumerate(widths[step]) if width > 1]
        of_node, of_bundle, place = np.zeros(nodes, np.int64), np.zeros(len(additions), np.int64), 1
        for total in opened:
            of_node += totals.get(total, 0) * place
            of_bundle += additions[:, total] * place
            place *= widths[step][total]
        codes = of_node[sources] + of_bundle[bundles]
        order = np.argsort(codes, kind="stable")
        sources, bundles, codes = sources[order], bundles[order], codes[order]
        is_first = np.concatenate([[True], codes[1:] != codes[:-1]])
        layers.append(
            _Layer(*(each.astype(np.int32) for each in (sources, first_bundle + bundles, is_first.cumsum() - 1)))
        )
        sources, bundles = sources[is_first], bundles[is_first]
        totals = {
            total: (totals[total][sources] if total in totals else settled[total]) + additions[bundles, total]
            for total in opened
        }
        settled, nodes, first_bundle = low[step], len(sources), first_bundle + len(additions)
    return _joined(_without_dead_ends(layers), np.array(bundle_of, np.int32))


def _without_dead_ends(layers: list[_Layer]) -> list[_Layer]:
    alive, kept = np.zeros(1, np.int32), []
    while layers:
        sources, bundles, targets = layers.pop()
        numbers = np.full(targets[-1] + 1, -1, np.int32)
        numbers[alive] = np.arange(len(alive))
        leads_on = numbers[targets] >= 0
        is_alive = np.bincount(sources[leads_on]) > 0
        alive = np.flatnonzero(is_alive).astype(np.int32)
        renumbered = (is_alive.cumsum(dtype=np.int32) - 1)[sources[leads_on]]
        kept.append(_Layer(renumbered, bundles[leads_on], numbers[targets[leads_on]]))
    return kept[::-1]


def _joined(layers: list[_Layer], bundle_of: NDArray[np.int32]) -> Diagram:
    sizes, paths = np.bincount(bundle_of), np.ones(1)
    with np.errstate(over="ignore"):
        for sources, bundles, targets in layers:
            paths = np.asarray(np.bincount(targets, paths[sources] * sizes[bundles]), np.float64)
    arriving = [np.bincount(layer.targets) for layer in layers]
    widths = list(map(len, arriving))
    edges = np.concatenate([np.stack([layer.sources, layer.bundles], axis=1) for layer in layers])
    layer_ends, node_ends = np.cumsum(widths, dtype=np.int32), np.concatenate(arriving).cumsum(dtype=np.int32)
    return Diagram(bundle_of, len(sizes), layer_ends, node_ends, edges, max(widths), float(paths[0]))
