"""Counts the classes of `unique` without looking at a square, where values repeat and cells need only differ.

By Burnside's lemma, it is the mean number of squares that an isometry leaves as they are. Those are the fillings of a
smaller grid, which has one cell for each cycle of the isometry.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from magicenum.algebra.group import Group
from magicenum.algebra.symmetry import Symmetry
from magicenum.algebra.system import linear_system
from magicenum.control import Stop
from magicenum.engines.base import Counts, Cut, Name, Request, Search
from magicenum.engines.fixed.search import FixedOrderSearch, planned
from magicenum.engines.fixed.steps import DifferingLines
from magicenum.model.cells import Permutation
from magicenum.model.errors import Impossible


@dataclass
class MeanSearch(Search):
    """A name is the place of one of the searches, and then a name in it. Their weights are already divided."""

    searches: list[FixedOrderSearch]

    @property
    def cut(self) -> Cut:
        first, *others = (search.cut for search in self.searches)
        return first | {"folded": others}

    def parts(self, name: Name) -> Sequence[Name]:
        if not name:
            return [(place,) for place in range(len(self.searches))]
        return [(name[0], *part) for part in self.searches[name[0]].parts(name[1:])]

    def is_piece(self, name: Name) -> bool:
        return bool(name) and self.searches[name[0]].is_piece(name[1:])

    def can_split(self, name: Name) -> bool:
        return not name or self.searches[name[0]].can_split(name[1:])

    def counter(self) -> Callable[[Name, Stop], Counts]:
        counters = [search.counter() for search in self.searches]
        return lambda name, stop: counters[name[0]](name[1:], stop)


def mean_search(request: Request, lines: DifferingLines) -> MeanSearch | Impossible | None:
    """None unless each piece has a whole share of the mean. It has where the values are mere names, from order 4."""
    if isinstance(system := linear_system(request.problem), Impossible):
        return system
    isometries, searches = Symmetry(system).isometries, []
    for folded in filter(None, (_folded(lines, isometry) for isometry in isometries)):
        search = planned(request._replace(unique=False, cut=None), folded)
        assert isinstance(search, FixedOrderSearch)
        if any(weight % len(isometries) for _, weight in search.openings):
            return None
        shares = [each._replace(weight=each.weight // len(isometries)) for each in search.openings]
        searches.append(replace(search, openings=shares))
    return MeanSearch(request, Group((), isometries), sum(search.seconds for search in searches), searches)


def _folded(lines: DifferingLines, isometry: Permutation) -> DifferingLines | None:
    """With one cell for each cycle. None if two cells that must differ are in the same."""
    least = list(range(lines.size))
    while (lower := [min(own, least[image]) for own, image in zip(least, isometry, strict=True)]) != least:
        least = lower
    cycles = sorted(set(least))
    number = [cycles.index(cell) for cell in least]
    folded = [frozenset(number[cell] for cell in line) for line in lines.different_cells]
    if [*map(len, folded)] != [*map(len, lines.different_cells)]:
        return None
    allowed = {number[cell]: values for cell, values in lines.allowed.items()}
    return lines._replace(size=len(cycles), allowed=allowed, different_cells=list(dict.fromkeys(folded)))
