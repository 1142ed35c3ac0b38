"""Guesses that narrow a search, for nested values and for sums that must make a run.

Each gives narrower grids, whose failure proves nothing. Each step is quick; None means that no grid is ready yet.
"""

from collections.abc import Iterator, Sequence
from random import Random

from magicenum.engines.players import Square
from magicenum.engines.propagate.grid import OpenGrid, different_sums, reduce
from magicenum.model.cells import cell_name, rotations_and_reflections
from magicenum.model.families import FAMILIES
from magicenum.model.lines import inner_squares
from magicenum.model.problem import Problem, uses_every_value
from magicenum.model.rules.lowered import Allowed, Rule

_LEAST_ORDER = 7  # Smaller squares need no help.
_SWAPS_PER_DEAL = 400


def dealt_sums(
    problem: Problem, allowed: Allowed, rules: Sequence[Rule], generator: Random
) -> Iterator[OpenGrid | None]:
    """Deals a run of consecutive sums to the lines that need one. They are then equations, which prune far better."""
    rule = different_sums(problem)
    if not (rule and rule.consecutive and problem.values and uses_every_value(problem)):
        return
    n, total, (least, most) = rule.order, sum(problem.values), rule.window(problem.values, uses_all=True)

    def miss(sums: list[int]) -> int:
        """The rows come first and then the columns, and each have the whole total."""
        return abs(sum(sums[:n]) - total) + abs(sum(sums[n : 2 * n]) - total)

    while starts := range(least, most - len(rule.lines) + 2):
        sums = list(range(start := generator.choice(starts), start + len(rule.lines)))
        generator.shuffle(sums)
        for _ in range(_SWAPS_PER_DEAL):
            if not (before := miss(sums)):
                break
            a, b = generator.sample(range(len(sums)), 2)
            sums[a], sums[b] = sums[b], sums[a]
            if miss(sums) > before:
                sums[a], sums[b] = sums[b], sums[a]
        dealt = [
            Rule(line.terms, each - n * problem.values[0]) for line, each in zip(rule.equations, sums, strict=True)
        ]
        yield None if miss(sums) else reduce(problem, allowed, [*rules, *dealt])


def inner_problem(problem: Problem, allowed: Allowed) -> Problem | None:
    """Where values are nested, the outer ring has its own, so any inner square will do."""
    n, nested = problem.order or 0, [name for name in problem.families if FAMILIES[name].nested_values]
    if n < _LEAST_ORDER or not (nested and problem.values):
        return None
    clues = {cell_name(place): allowed[cell] for place, cell in enumerate(next(inner_squares(n)))}
    values = problem.values[2 * n - 2 : 2 - 2 * n]
    return Problem(n - 2, nested, values=values, clues=clues) if all(clues.values()) else None


def rings(
    problem: Problem, allowed: Allowed, rules: Sequence[Rule], inner: Square, generator: Random
) -> Iterator[OpenGrid | None]:
    """The outer ring alone, so that a restart does not undo the inner square."""
    n = problem.order
    assert n and problem.values
    centre = zip(next(inner_squares(n)), inner, strict=True)
    centred = {**allowed, **{cell: frozenset([value]) for cell, value in centre}}
    just_above = frozenset(problem.values[2 - 2 * n : 2 - n])
    while True:
        yield reduce(problem, centred, rules)
        if n % 2:
            # An odd line has more values on one side of the middle, so those must lie as near to it as they can.
            top, left = generator.sample(range(1, n - 1), n // 2 - 1), generator.sample(range(1, n - 1), n // 2)
            turn = generator.choice(rotations_and_reflections(n))
            near = [turn[cell] for cell in (0, n - 1, *top, *(row * n for row in left))]
            yield reduce(problem, centred | {cell: centred.get(cell, just_above) & just_above for cell in near}, rules)
