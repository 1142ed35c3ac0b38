"""A problem as items to be arranged in slots, under linear equations."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.automorphisms import keeping_rows
from magicenum.algebra.elimination import sparse
from magicenum.engines.propagate.grid import OpenGrid, reduce
from magicenum.engines.propagate.rules import Rule, problem_rules
from magicenum.model.cells import Permutation
from magicenum.model.errors import Impossible
from magicenum.model.features import first_unhonoured
from magicenum.model.motions import rigid_motions
from magicenum.model.problem import Problem, allowed_values, uses_every_value

FEATURES = frozenset({"no family", "figure", "lines", "other lines", "values", "sum", "clues", "equations"})

_LARGEST_SUM = 2**40
_MOST_FACTORS = 10**7


@dataclass(frozen=True)
class Layout:
    """Each copy of a value is an item. The blanks are the first slots, and any others hold the spare items."""

    grid: OpenGrid
    values: NDArray[np.int64]
    """Of the items, ascending."""
    addends: NDArray[np.int64]
    """What the equations count for each item."""
    factors: NDArray[np.int64]
    """A row for each equation, and a column for each blank."""
    targets: NDArray[np.int64]

    @property
    def blanks(self) -> int:
        return len(self.grid.blanks)

    @property
    def has_spares(self) -> bool:
        return len(self.values) > self.blanks

    def squares(self, slots: NDArray[np.integer]) -> NDArray[np.int64]:
        """A flat square for each row, which has the slot of each item. Every equation is checked once more."""
        items = np.argsort(slots, axis=1)[:, : self.blanks]
        assert (self.addends[items] @ self.factors.T == self.targets).all()
        squares = np.empty((len(slots), self.blanks + len(self.grid.givens)), np.int64)
        squares[:, list(self.grid.givens)] = list(self.grid.givens.values())
        squares[:, self.grid.blanks] = self.values[items]
        return squares

    @property
    def lines(self) -> list[NDArray[np.intp]]:
        """The slots of each equation, if all are plain sums."""
        is_plain = self.factors.min(initial=0) >= 0 and self.factors.max(initial=0) <= 1
        return [np.flatnonzero(row) for row in self.factors] if is_plain else []

    def isometries(self, problem: Problem) -> list[Permutation]:
        """The rotations and reflections under which the equations and the clues imply themselves."""
        givens, blanks = self.grid.givens, self.grid.blanks
        rules = [(rule.terms, rule.target) for rule in self.grid.rules]
        if not self.has_spares:
            rules.append((tuple((place, 1) for place in range(self.blanks)), int(self.addends.sum())))
        rows = [
            sparse([*((blanks[place], factor) for place, factor in terms), (-1, target)]) for terms, target in rules
        ]
        motions = rigid_motions(problem)
        return keeping_rows(rows, (each for each in motions if all(givens.get(each[c]) == givens[c] for c in givens)))


def unhonoured(problem: Problem) -> str | None:
    """The phrase for something in the problem that swaps cannot honour, if there is anything."""
    if phrase := first_unhonoured(problem, FEATURES):
        return phrase
    if problem.values is None:
        return "a problem without a list of values"
    if any(len(values) != 1 for values in allowed_values(problem).values()):
        return "a clue with several values"
    return None


def layout_of(problem: Problem, guess: Sequence[Rule] = ()) -> Layout | Impossible | str:
    """Or a phrase, as from `unhonoured`. The `guess` has further equations."""
    if phrase := unhonoured(problem):
        return phrase
    if (grid := _without_lone_blanks(problem, guess)) is None:
        return Impossible("the clues leave no values that obey the equations")
    addends, blanks = np.repeat(np.array(grid.addends, np.int64), grid.copies), len(grid.blanks)
    if len(grid.rules) * blanks > _MOST_FACTORS:
        return "so many equations over so many cells"
    factors, targets = np.zeros((len(grid.rules), blanks), np.int64), np.zeros(len(grid.rules), np.int64)
    for row, rule in enumerate(grid.rules):
        if sum(abs(factor) for _, factor in rule.terms) * max(grid.addends[-1], 1) > _LARGEST_SUM:
            return "sums as large as these"
        places, sizes = zip(*rule.terms, strict=True)
        factors[row, places], targets[row] = sizes, rule.target
    if not all(_is_within_reach(row, target, addends) for row, target in zip(factors, targets.tolist(), strict=True)):
        return Impossible("the values that the clues leave are too small or too large for one of the lines")
    # The total of all the values holds in every arrangement.
    needed = (factors != factors[:, :1]).any(axis=1) | (len(addends) > blanks)
    return Layout(
        grid, np.repeat(np.array(grid.values, np.int64), grid.copies), addends, factors[needed], targets[needed]
    )


def mirrored_layout(problem: Problem) -> Layout | None:
    """For three dimensions or more: the guess that each cell's image in a mirror holds its complement.

    Swaps freeze where three lines cross. The lines through the mirror are then always right, which leaves two.
    """
    if not (problem.values and uses_every_value(problem) and problem.shape[2:]):
        return None
    cells, pair = np.arange(problem.size).reshape(problem.shape), problem.values[-1] - problem.values[0]
    for axis in (axis for axis, side in enumerate(problem.shape) if not side % 2):
        images = enumerate(np.flip(cells, axis).ravel().tolist())
        layout = layout_of(problem, [Rule(((cell, 1), (image, 1)), pair) for cell, image in images if cell < image])
        if isinstance(layout, Layout) and layout.blanks:
            return layout
    return None


def log_arrangements(layout: Layout) -> float:
    """The logarithm of the number of ways to fill the blanks, if no value that has copies can be left over."""
    items = len(layout.values)
    copies = Counter(layout.grid.copies)
    alike = sum(times * math.lgamma(count + 1) for count, times in copies.items())
    return math.lgamma(items + 1) - math.lgamma(items - layout.blanks + 1) - alike


def _without_lone_blanks(problem: Problem, guess: Sequence[Rule]) -> OpenGrid | None:
    """The grid, with every cell filled in that is the last blank of an equation."""
    allowed = allowed_values(problem)
    rules = [*problem_rules(problem, allowed), *guess]
    while grid := reduce(problem, allowed, rules):
        if not (lone := [rule for rule in grid.rules if len(rule.terms) == 1]):
            return grid
        by_addend = dict(zip(grid.addends, grid.values, strict=True))
        for rule in lone:
            ((place, factor),) = rule.terms
            if (value := by_addend.get(rule.target // factor)) is None:
                return None
            allowed[grid.blanks[place]] = frozenset([value])
    return None


def _is_within_reach(factors: NDArray[np.int64], target: int, addends: NDArray[np.int64]) -> bool:
    rising, falling = np.sort(factors[factors > 0])[::-1], np.sort(factors[factors < 0])
    least = rising @ addends[: len(rising)] + falling @ addends[::-1][: len(falling)]
    most = rising @ addends[::-1][: len(rising)] + falling @ addends[: len(falling)]
    return bool(least <= target <= most)
