"""A layered diagram whose paths are the ways to take one option at each step and end with every total in range."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

MOST_LAYER_EDGES = 3_000_000
"""Sorting so many takes a third of a second, and cannot be interrupted."""
_MOST_WIDE_EDGES = 100_000
"""Where a state takes several words, as many equations that follow from the others can make it."""
_MOST_PRODUCTS = 1_000_000
_MOST_CODES = 2**62


class Options(NamedTuple):
    options: Numbers
    """A row for each option of each step: what it adds to each total."""
    starts: Numbers
    """The first row of each step."""
    least: Numbers
    most: Numbers

    def with_sum(self, totals: Sequence[int]) -> "Options":
        """With one more total, the sum of these."""
        options, least, most = (
            np.concatenate([each, each[..., list(totals)].sum(axis=-1, keepdims=True)], axis=-1)
            for each in (self.options, self.least, self.most)
        )
        return Options(options, self.starts, least, most)

    def only(self, totals: Sequence[int]) -> "Options":
        kept = list(totals)
        return Options(self.options[:, kept], self.starts, self.least[kept], self.most[kept])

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
    products: int = 0
    """So many further bundles stand for several steps each. They are the first nodes, whose edges are two bundles."""


class _Layer(NamedTuple):
    sources: NDArray[np.int32]
    bundles: NDArray[np.int32]
    targets: NDArray[np.int32]


class _Bundler:
    """Each step's different additions, and the numbers of their bundles."""

    def __init__(self, steps: Options) -> None:
        self.given, self.steps = steps, list[tuple[Numbers, Numbers]]()
        self.bundle_of, self.products, self.count = list[int](), list[_Layer](), 0
        for options in np.split(steps.options, steps.starts[1:]):
            numbers: dict[tuple[int, ...], int] = {}
            self.bundle_of += [self.count + numbers.setdefault(tuple(row), len(numbers)) for row in options.tolist()]
            self.steps.append((np.array(list(numbers), np.int64), self._numbered(len(numbers))))

    def merge_like_steps(self) -> None:
        """Those that add the same numbers to the same totals become one, whose bundles are sums of products.

        So the cells of a row that are on no diagonal are multiplied out once, and not for each state of the diagonals.
        """
        alike: dict[bytes, list[int]] = {}
        for step, (additions, _) in enumerate(self.steps):
            alike.setdefault(additions.tobytes(), []).append(step)
        gone = set[int]()
        for members in alike.values():
            if len(members) > 1 and (merged := self._merged(members)):
                self.steps[members[-1]] = merged
                gone.update(members[:-1])
        self.steps = [each for step, each in enumerate(self.steps) if step not in gone]

    def _merged(self, members: list[int]) -> tuple[Numbers, Numbers] | None:
        (additions, bundles), (options, starts, least, most) = self.steps[members[0]], self.given
        direction = np.sign(additions[-1] - additions[0])
        if not direction.any():
            return None
        own = sums = additions @ direction // np.count_nonzero(direction)
        if (np.outer(own, direction) != additions).any() or len(members) * len(own) * int(np.ptp(own)) > _MOST_PRODUCTS:
            return None
        falls, rises = (pick.reduceat(options, starts).sum(axis=0) for pick in (np.minimum, np.maximum))
        for done, member in enumerate(members[1:], 2):
            table = np.add.outer(sums, own)
            moves = np.outer(sums := np.unique(table), direction)
            low, high = falls - done * additions.min(axis=0), rises - done * additions.max(axis=0)
            if not len(sums := sums[((moves + low <= most) & (moves + high >= least)).all(axis=1)]):
                return None
            left, right = np.nonzero(np.isin(table, sums))
            order = np.argsort(targets := np.searchsorted(sums, table[left, right]), kind="stable")
            edges = bundles[left], self.steps[member][1][right], targets
            self.products.append(_Layer(*(each[order].astype(np.int32) for each in edges)))
            bundles = self._numbered(len(sums))
        return np.outer(sums, direction), bundles

    def _numbered(self, more: int) -> Numbers:
        self.count += more
        return np.arange(self.count - more, self.count)


def build(steps: Options, most_edges: int, short_cuts: bool = True) -> Diagram | None:
    """None if it turns out to be too large."""
    bundler = _Bundler(steps)
    if short_cuts:
        bundler.merge_like_steps()
    different = [additions for additions, _ in bundler.steps]
    steps = Options(np.concatenate(different), np.cumsum([0, *map(len, different[:-1])]), steps.least, steps.most)
    low, high, widths = (each.tolist() for each in steps.windows())
    totals: dict[int, Numbers] = {}
    """For each total that is open, its value at each node. Any other has one value, which is in `settled`."""
    settled = [0] * len(steps.least)
    layers, nodes = [], 1
    for step, (additions, numbers) in enumerate(bundler.steps):
        is_wide = math.prod(widths[step]) >= _MOST_CODES
        if nodes * len(additions) > min(4 * most_edges, 8 * MOST_LAYER_EDGES) or (is_wide and not short_cuts):
            return None
        fits = np.ones((nodes, len(additions)), np.bool_)
        touched = np.flatnonzero(additions.any(axis=0)).tolist() if step else range(len(settled))
        for total in touched:
            before = totals[total][:, None] if total in totals else settled[total]
            fits &= before >= low[step][total] - additions[:, total]
            fits &= before <= high[step][total] - additions[:, total]
        sources, bundles = np.nonzero(fits)
        most_edges -= len(sources)
        if most_edges < 0 or len(sources) > (_MOST_WIDE_EDGES if is_wide else MOST_LAYER_EDGES):
            return None
        if not len(sources):
            nothing = np.zeros(0, np.int32)
            return Diagram(nothing, 0, nothing, nothing, nothing, 0, 0.0)

        opened = [total for total, width in enumerate(widths[step]) if width > 1]
        places = _place_values(opened, widths[step])
        of_node = sum((places[:, [total]] * totals.get(total, 0) for total in opened), np.zeros((1, nodes), np.int64))
        codes = of_node.take(sources, axis=1) + (places @ additions.T).take(bundles, axis=1)
        order = np.lexsort(codes)
        sources, bundles = sources[order], bundles[order]
        is_first = np.append(True, np.diff(codes.take(order, axis=1)).any(axis=0))
        layers.append(_Layer(*(each.astype(np.int32) for each in (sources, numbers[bundles], is_first.cumsum() - 1))))
        sources, bundles = sources[is_first], bundles[is_first]
        totals = {
            total: (totals[total][sources] if total in totals else settled[total]) + additions[bundles, total]
            for total in opened
        }
        settled, nodes = low[step], len(sources)
    return _joined(bundler.products, _without_dead_ends(layers), np.array(bundler.bundle_of, np.int32))


def _place_values(totals: list[int], widths: list[int]) -> Numbers:
    """These totals are the digits of a state's code, which may take several words. There is a row for each word."""
    places, word, place = np.zeros((len(totals) + 1, len(widths)), np.int64), 0, 1
    for total in totals:
        if place * widths[total] >= _MOST_CODES:
            word, place = word + 1, 1
        places[word, total], place = place, place * widths[total]
    return places[: word + 1]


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


def _joined(products: list[_Layer], layers: list[_Layer], bundle_of: NDArray[np.int32]) -> Diagram:
    sizes, paths = np.bincount(bundle_of).astype(np.float64), np.ones(1)
    plain = len(sizes)
    with np.errstate(over="ignore"):
        for left, right, targets in products:
            sizes = np.append(sizes, np.bincount(targets, sizes[left] * sizes[right]))
        for sources, bundles, targets in layers:
            paths = np.asarray(np.bincount(targets, paths[sources] * sizes[bundles]), np.float64)
    arriving = [np.bincount(layer.targets) for layer in (*products, *layers)]
    widths, first = list(map(len, arriving[len(products) :])), len(sizes) - plain
    edges = np.concatenate([np.stack([layer.sources, layer.bundles], axis=1) for layer in (*products, *layers)])
    layer_ends, node_ends = first + np.cumsum(widths, dtype=np.int32), np.concatenate(arriving).cumsum(dtype=np.int32)
    return Diagram(bundle_of, plain, layer_ends, node_ends, edges, max(widths), float(paths[0]), first)
