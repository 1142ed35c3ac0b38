"""Chooses a sweep's order, and which of its equations go by frequencies."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from magicenum.algebra.elimination import independent
from magicenum.engines.coefficient.diagram import MOST_LAYER_EDGES, Diagram, Options, build
from magicenum.engines.coefficient.frequencies import Frequencies, modulus_above
from magicenum.engines.coefficient.method import BATCH, CYCLE, Cost
from magicenum.engines.coefficient.modular import primes_needed
from magicenum.engines.coefficient.parts import Part, most_fillings, parallel_classes
from magicenum.engines.coefficient.steps import by_lines, orders_for, steps_of
from magicenum.engines.coefficient.sweep import MOST_EDGES, SweepMethod, exact_totals

BUILD_BYTES = 50
"""For each edge."""
_EDGE_SECONDS, _OPTION_SECONDS, _TUPLE_SECONDS = 4.5 * CYCLE, 70 * CYCLE, 2.5e-7
_BUILD_SECONDS = 1.2e-7
_FAILURE_SECONDS = 20 * _BUILD_SECONDS
"""What an edge is charged, so that a diagram which is given up has taken only a share of the rival's time."""
_MOST_EDGES_OF_LINES = 4_000_000
_MOST_STOCK_TRIED = 36
_MOST_EQUATIONS_TRIED = 40
_HOPELESS_SCORE = 60
_MOST_ENTRIES = 2_000_000


def exact_sweep(part: Part, most_edges: int, short_cuts: bool = True) -> SweepMethod | None:
    """One without frequencies, if its diagram proves to be so small."""
    if len(part.stock) > _MOST_STOCK_TRIED or sum(len(slot.values) for slot in part.slots) > 2_000:
        return None
    sweep = SweepMethod(part, Cost(0.0), Frequencies(), most_fillings(part), 1, 1, "equations")
    return with_diagram(sweep, most_edges, short_cuts)


def sweeps(part: Part, route: int, short_cuts: bool = True) -> Iterator[SweepMethod]:
    """With rough costs, as their diagrams are not built."""
    if sum(len(slot.values) for slot in part.slots) * len(part.rows) > _MOST_ENTRIES:
        return
    bound, least = most_fillings(part), math.inf
    for order in orders_for(part):
        steps, fillings = steps_of(part, order)
        forecaster = _Forecaster(part, steps, primes_needed(bound // fillings if short_cuts else bound, 1))
        for frequencies in forecaster.best_choices():
            frequencies = frequencies._replace(modulus=frequencies.modulus + 2 * route)
            cost = forecaster.cost(frequencies)
            if 0.2 < cost.seconds < min(1e11, 50 * least) and len(part.rows) <= _MOST_EQUATIONS_TRIED:
                frequencies = frequencies.with_symmetry(part)
                frequencies = frequencies.with_reversals(part) if short_cuts else frequencies
                cost = forecaster.cost(frequencies)
            least = min(least, cost.total_seconds)
            yield SweepMethod(part, cost, frequencies, bound, 1, primes_needed(bound, 1), order, route=route)


def line_sweeps(part: Part, route: int, rival_seconds: float, most_edges: int) -> Iterator[SweepMethod]:
    """Those that fill a line at a time. Their diagrams defy a forecast, so they are built while they could win."""
    everything = range(len(part.rows))
    for lines in parallel_classes(part, everything)[:3] if len(everything) <= _MOST_EQUATIONS_TRIED else ():
        crossing = {*everything}.difference(lines)
        if not crossing or sum(len(part.support(line)) for line in lines) < len(part.slots):
            continue
        frequencies = _frequencies(part, [*map(part.misses, everything)], crossing, one_sided=True)
        frequencies = frequencies._replace(modulus=frequencies.modulus + 2 * route)
        if frequencies.tuples * _TUPLE_SECONDS < rival_seconds and (steps := by_lines(part, lines)):
            frequencies = frequencies.with_symmetry(part).with_reversals(part)
            sweep = SweepMethod(part, Cost(0.0), frequencies, most_fillings(part), 1, 1, "lines", route=route)
            sweep.steps, edge_seconds = steps, _EDGE_SECONDS * frequencies.orbits / BATCH + _FAILURE_SECONDS
            if built := with_diagram(sweep, int(min(rival_seconds / edge_seconds, most_edges, _MOST_EDGES_OF_LINES))):
                yield built


def with_diagram(sweep: SweepMethod, most_edges: int = MOST_EDGES, short_cuts: bool = True) -> SweepMethod | None:
    """The sweep with its true cost and a closer bound: the paths are the fillings that obey the exact equations."""
    steps, fillings = sweep.steps
    diagram: Diagram | None = build(exact_totals(steps, sweep.frequencies), most_edges, short_cuts)
    if diagram is None:
        return None
    bound = sweep.bound
    if math.isfinite(diagram.paths):
        bound = min(bound, fillings << math.frexp(diagram.paths * 1.001)[1])
    weight = fillings if short_cuts and primes_needed(bound // fillings, 1) < primes_needed(bound, fillings) else 1
    bound, divisor = bound // weight, fillings // weight
    primes = primes_needed(bound, divisor)
    cost = _cost(sweep.frequencies, len(diagram.edges), diagram.widest, len(steps.options), primes)
    built = replace(sweep, cost=cost, bound=bound, divisor=divisor, prime_count=primes, weight=weight)
    built.steps, built.diagram = sweep.steps, diagram
    return built


def _frequencies(part: Part, misses: Sequence[tuple[int, int]], equations: set[int], one_sided: bool) -> Frequencies:
    """Without symmetry. `misses` are those of all the part's equations."""
    one_sided = one_sided and len(equations) > 1
    largest = (misses[equation][0] if one_sided else max(misses[equation]) for equation in equations)
    moves = (tuple((place, 1) for place in range(len(equations))),)
    return Frequencies(tuple(sorted(equations)), modulus_above(largest, part.spacing), one_sided, moves)


def _cost(frequencies: Frequencies, edges: float, widest: float, options: int, primes: int) -> Cost:
    tuples, batches = (float(min(n, 10**200)) for n in (frequencies.tuples, -(-frequencies.orbits // BATCH)))
    seconds = batches * primes * (edges * _EDGE_SECONDS + options * _OPTION_SECONDS) + tuples * _TUPLE_SECONDS
    return Cost(seconds, edges * _BUILD_SECONDS, int(edges * 12), int(2 * widest * 8 * BATCH), int(edges * BUILD_BYTES))


class _Forecaster:
    """Takes a layer to have a node for every combination of its totals, unless there are fewer ways to get there."""

    def __init__(self, part: Part, steps: Options, primes: int) -> None:
        self.part, self.steps, self.primes = part, steps, primes
        self.misses = [part.misses(equation) for equation in range(len(part.rows))]
        self.widths = np.log2(steps.windows()[2])
        self.choices = np.log2(np.diff(steps.starts, append=len(steps.options)))
        used = self.steps.options[:, len(part.rows) :].sum(axis=1)
        if len(steps.least) > len(part.rows) and used.min() == used.max():  # Then one count follows from the rest.
            counts = self.widths[:, len(part.rows) :]
            counts[range(len(counts)), counts.argmax(axis=1)] = 0

    def best_choices(self) -> list[Frequencies]:
        """A few promising ones, among them the ends of a descent that moves one equation at a time."""
        everything = range(len(self.part.rows))
        starts = [(), tuple(everything), *parallel_classes(self.part, everything[:_MOST_EQUATIONS_TRIED])]
        found = []
        for one_sided in (False, True):
            tried = sorted((self._choice(set(start), one_sided) for start in starts), key=self._score)
            best = tried[0]
            while len(everything) <= _MOST_EQUATIONS_TRIED and self._score(best) < _HOPELESS_SCORE:
                moved = (self._choice(set(best.equations) ^ {equation}, one_sided) for equation in everything)
                if self._score(nearby := min(moved, key=self._score, default=best)) >= self._score(best):
                    break
                best = nearby
            found += [best, *tried[:2]]
        return sorted(dict.fromkeys(found), key=self._score)[:3]

    def cost(self, frequencies: Frequencies) -> Cost:
        return self._forecast(frequencies)[0]

    def _choice(self, equations: set[int], one_sided: bool) -> Frequencies:
        return _frequencies(self.part, self.misses, equations, one_sided)

    def _score(self, frequencies: Frequencies) -> float:
        """Rounded, so that machines agree."""
        cost, excess = self._forecast(frequencies)
        return round(math.log2(cost.total_seconds) + 3 * math.log2(max(1.0, excess)), 6)

    def _forecast(self, frequencies: Frequencies) -> tuple[Cost, float]:
        """The cost, and how many times too large the diagram is."""
        exact = [total for total in range(self.widths.shape[1]) if total not in frequencies.equations]
        nodes = self.widths[:, exact].sum(axis=1)
        if frequencies.one_sided and not self._is_total_implied(frequencies.equations):
            nodes += np.log2(self.steps.with_sum(frequencies.equations).only([-1]).windows()[2][:, 0])
        ways = self.choices.cumsum()
        nodes = np.minimum(nodes, np.minimum.accumulate(np.minimum(nodes - ways, 0)) + ways)
        nodes = np.minimum(nodes, np.minimum.accumulate((nodes + ways)[::-1])[::-1] - ways).clip(0, 300)
        edges = np.exp2(np.minimum(np.append(0, nodes[:-1]), nodes) + self.choices - 1).round() + 1
        cost = _cost(frequencies, edges.sum(), 2 ** nodes.max(), len(self.steps.options), self.primes)
        return cost, max(edges.sum() / MOST_EDGES, edges.max() / MOST_LAYER_EDGES)

    def _is_total_implied(self, equations: tuple[int, ...]) -> bool:
        exact = [row for equation, row in enumerate(self.part.rows) if equation not in equations]
        total = [sum(self.part.column(slot, equations)) for slot in range(len(self.part.slots))]
        return len(exact) not in independent([*exact, total])
