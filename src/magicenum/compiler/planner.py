"""Chooses the loop order, by a beam search over sets of known cells that is costed on sampled partial squares.

Effort is counted in work and scores are integers, so every machine finds the same order.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from magicenum.algebra.automorphisms import Colouring, look_alikes
from magicenum.algebra.symmetry import Symmetry
from magicenum.algebra.system import LinearSystem
from magicenum.compiler.forecasting import UNIT, Growth, Population, Sampler
from magicenum.compiler.holding import sums_fit
from magicenum.compiler.layout import new_orderings, node_cost, room_for_orbit
from magicenum.compiler.plan import Bound, Level
from magicenum.compiler.tableau import Tableau

_TYPICAL_NODE_COST = 8


class Effort(NamedTuple):
    width: int
    """Partial orders kept at each depth."""
    choices: int
    """Cells tried as the next loop of each."""
    samples: int


class _Order(NamedTuple):
    """A loop order in the making."""

    loops: tuple[int, ...]
    tableau: Tableau
    colouring: Colouring | None
    """None once no symmetry is left to break."""
    floors: dict[int, int]
    bounds: tuple[Bound, ...]
    may_split: bool
    population: Population
    cost: int


class _Extension(NamedTuple):
    """An order with one more loop. Its population is drawn only if it makes the beam."""

    score: int
    order: _Order
    level: Level
    growth: Growth

    @property
    def so_far(self) -> int:
        """For choosing among orders that leave the same work, where the outlook would add only noise."""
        return self.order.cost + _TYPICAL_NODE_COST * self.growth.survived


class Planner:
    def __init__(
        self,
        system: LinearSystem,
        symmetry: Symmetry | None,
        sampler: Sampler,
        complement: bool,
        floors: dict[int, int],
    ) -> None:
        """With `symmetry`, orderings follow the loop order; `floors` are orderings that are set beforehand."""
        self.system, self.symmetry, self.sampler = system, symmetry, sampler
        self.lines = [
            sum(1 << cell for cell, _ in rule.terms) for rule in (*system.equations, *system.stated_conditions)
        ]
        self.lines = [line for line in dict.fromkeys(self.lines) if 0 < line.bit_count() < system.size]
        colouring = symmetry.colouring if symmetry else None
        self.start = _Order((), Tableau.of(system), colouring, floors, (), complement, sampler.root, 0)

    def search(self, effort: Effort, first: Sequence[int]) -> list[tuple[int, ...]]:
        """The best complete orders that begin with `first`, the cheapest-looking first."""
        beam = [self.start]
        for depth in range(len(self.system.formulas.free)):
            best: dict[object, _Extension] = {}
            for order in beam:
                for cell in first[depth : depth + 1] or self._choices(order, effort.choices):
                    extension = self._extend(order, cell, depth)
                    key = self._likeness(extension.order)
                    if key not in best or extension.so_far < best[key].so_far:
                        best[key] = extension
            chosen = sorted(best.values(), key=lambda extension: extension.score)[: effort.width]
            beam = [self._populate(extension, depth, effort.samples) for extension in chosen]
        return [order.loops for order in beam]

    def _choices(self, order: _Order, most: int) -> list[int]:
        """One cell of each class and orbit; those that force most, or bring lines nearest their end, first."""
        unknown = sum(1 << cell for cell in order.tableau.unknown)
        nearness = [(line, 1 << max(0, 24 - 2 * (line & unknown).bit_count())) for line in self.lines]
        ranked = sorted(
            (-len(cells), -sum(weight for line, weight in nearness if line >> cell & 1), cell, cells[0])
            for cells in order.tableau.classes
            for cell in cells
        )
        kinds: dict[object, int] = {}
        for _, _, cell, lead in ranked:
            # The cells of a class differ only in the orderings and in what they make of the formulas.
            if order.colouring is not None:
                kind: object = int(order.colouring[cell])
            else:
                kind = (lead, order.floors.get(cell), order.tableau.unknown[cell].divisor)
            kinds.setdefault(kind, cell)
        return list(kinds.values())[:most]

    def _extend(self, order: _Order, cell: int, seed: int) -> _Extension:
        level, tableau = order.tableau.loop_over(cell)
        colouring, floors, bounds, may_split = order.colouring, order.floors, order.bounds, order.may_split
        if self.symmetry and colouring is not None and len(orbit := look_alikes(colouring, cell)) > 1:
            floors = floors | {other: cell for other in orbit if other != cell}
            bounds = (*bounds, room_for_orbit(self.system, cell, len(orbit)))
            colouring = self.symmetry.pin(colouring, cell)
        if colouring is not None and len(set(colouring.tolist())) == self.system.size:
            colouring = None
        if may_split and (split := next(self._fixed_by_group(level), None)) is not None:
            bounds, may_split = (*bounds, (split, 1, (1 + self.system.pool.highest) // 2)), False
        known = {*order.population.known, *level.cells}
        lookaheads = tableau.lookaheads() if self.sampler.values.masks else ()
        level = level._replace(orderings=new_orderings(floors, known, level), lookaheads=lookaheads)

        growth = self._grow(order, level, bounds, seed)
        cost = order.cost + growth.entered * node_cost(level)
        longer = _Order((*order.loops, cell), tableau, colouring, floors, bounds, may_split, order.population, cost)
        return _Extension(cost + self._outlook(longer, growth.survived), longer, level, growth)

    def _grow(self, order: _Order, level: Level, bounds: tuple[Bound, ...], seed: int) -> Growth:
        parents = order.population
        if parents.held and sums_fit(level, self.system.pool):
            growth = self.sampler.measure(parents, level, bounds, seed)
            # One more child than was seen: the luckiest of many small samples would flatter itself.
            return growth._replace(survived=growth.survived + parents.size // parents.held)
        return self.sampler.guess(parents, level)

    def _outlook(self, order: _Order, survivors: int) -> int:
        """The cost still to come, in so far as it differs among orders of one depth."""
        if not order.tableau.unknown:
            return 0
        unknown = sum(1 << cell for cell in order.tableau.unknown)
        outlook = survivors * _TYPICAL_NODE_COST * min(len(order.tableau.pending), 8)
        for line in self.lines:  # A line that is nearly full will soon prune.
            blanks = (line & unknown).bit_count()
            if 0 < blanks < line.bit_count():
                outlook -= outlook >> min(blanks, 30)
        return outlook + UNIT

    def _fixed_by_group(self, level: Level) -> Iterator[int]:
        whole = self.start.colouring
        return (cell for cell in level.cells if whole is None or len(look_alikes(whole, cell)) == 1)

    def _likeness(self, order: _Order) -> object:
        """The same for orders that leave the same work, or its image under a symmetry."""
        if not order.tableau.unknown:
            return order.loops
        if self.symmetry is None:
            return frozenset(order.tableau.unknown)
        return self.symmetry.fingerprint(order.tableau.unknown, order.loops[0])

    def _populate(self, extension: _Extension, seed: int, samples: int) -> _Order:
        _, order, level, growth = extension
        return order._replace(
            population=self.sampler.select(order.population, level, order.bounds, seed, growth, samples)
        )
