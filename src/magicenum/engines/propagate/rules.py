"""A problem's rules in the forms that the kernel knows: without S, and over each value's excess above the least."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, assert_never

from magicenum.algebra.group import Group
from magicenum.algebra.windows import sum_window
from magicenum.model.equations import Comparison, Equation
from magicenum.model.errors import TooLargeError
from magicenum.model.problem import Problem, has_magic_rows, other_rules, rule_equations, uses_every_value
from magicenum.model.rules import DifferentCells, DifferentSums, EqualPowers, EqualProducts, LineRule

Allowed = Mapping[int, frozenset[int]]

LOGARITHM = 0
"""In place of a power."""
_LOGARITHM_BITS = 48


class Kind(IntEnum):
    """As in completion_rules.pxi."""

    EQUAL = 0
    WITHIN = 1
    """The sum is from `least` to the target."""
    UNEQUAL = 2
    DIFFERENT = 3
    """As WITHIN; and no other rule of this kind has the same sum."""
    APART = 4
    """The cells have different values."""


class Rule(NamedTuple):
    """sum(factor * value ** power for cell, factor in terms) == target, unless it is of another kind."""

    terms: tuple[tuple[int, int], ...]
    target: int
    power: int = 1
    kind: Kind = Kind.EQUAL
    least: int | None = None


def problem_rules(problem: Problem, allowed: Allowed) -> list[Rule]:
    assert problem.values is not None
    rules = in_excesses(problem, allowed, [*rule_equations(problem), *problem._comparisons])
    if uses_every_value(problem) and (not has_magic_rows(problem) or isinstance(problem.sum, int)):
        total = sum(problem.values) - problem.size * problem.values[0]
        rules.append(Rule(tuple((cell, 1) for cell in range(problem.size)), total))
    return [*rules, *(each for rule in other_rules(problem) for each in _of_lines(problem, allowed, rule))]


def in_excesses(problem: Problem, allowed: Allowed, stated: Iterable[Equation | Comparison]) -> list[Rule]:
    assert problem.values is not None
    definition, rules = sum_definition(problem, allowed), []
    for rule in stated:
        terms, target = _without_sum(rule, definition)
        target -= problem.values[0] * sum(factor for _, factor in terms)
        if isinstance(rule, Equation):
            rules.append(Rule(terms, target))
        else:
            kind = Kind.UNEQUAL if rule.relation == "!=" else Kind.WITHIN
            rules.append(Rule(terms, target - (rule.relation == "<"), 1, kind))
    return rules


def sum_definition(problem: Problem, allowed: Allowed) -> Equation | None:
    if isinstance(problem.sum, int):
        return Equation((), 1, -problem.sum, "")
    return _from_total_or_line(problem, list(rule_equations(problem)), sum(problem.values or ()), allowed)


def orderings(group: Group) -> list[Rule]:
    """They leave one square of each orbit, if its values are distinct."""
    floors = {cell: link.base for link in group.chain for cell in link.orbit if cell != link.base}
    return [Rule(((low, 1), (high, -1)), -1, 1, Kind.WITHIN) for high, low in sorted(floors.items())]


@lru_cache(maxsize=4)
def logarithms(values: tuple[int, ...]) -> dict[int, int]:
    """Whole numbers that rise with the values, and add up exactly as those multiply, since only primes are rounded.

    So equal products have equal sums, and can be treated as equations. The converse is for the kernel to check.
    """
    from sympy import factorint

    found = {
        value: sum(times * round(math.log2(prime) * 2**_LOGARITHM_BITS) for prime, times in factorint(value).items())
        for value in values
    }
    if sorted(set(found.values())) != list(found.values()):
        raise TooLargeError("These values are too large and too close together for their products to be compared.")
    return found


def _of_lines(problem: Problem, allowed: Allowed, rule: LineRule) -> Iterator[Rule]:
    assert problem.values
    base = problem.values[0]
    equations = [Equation(tuple((cell, 1) for cell in sorted(line.cells)), 1, 0, "") for line in rule.lines]
    if isinstance(rule, EqualPowers):  # Subtracting a constant from a multimagic square leaves it multimagic.
        total = sum((value - base) ** rule.power for value in problem.values)
        definition = _from_total_or_line(problem, equations, total, allowed)
        yield from (Rule(*_without_sum(line, definition), rule.power) for line in equations)
    elif isinstance(rule, EqualProducts):
        definition = _fullest(equations, allowed)
        yield from (Rule(*_without_sum(line, definition), LOGARITHM) for line in equations)
    elif isinstance(rule, DifferentCells):
        yield from (Rule(line.terms, 0, 1, Kind.APART) for line in equations)
    elif isinstance(rule, DifferentSums):
        least, most = (end - base * len(rule.lines[0].cells) for end in sum_window(problem, rule))
        yield from (Rule(line.terms, most, 1, Kind.DIFFERENT, least) for line in equations)
    else:
        assert_never(rule)


def _from_total_or_line(
    problem: Problem, equations: Sequence[Equation], total: int, allowed: Allowed
) -> Equation | None:
    """An equation that gives S: from the total of the values if all are used, or else the fullest line."""
    if has_magic_rows(problem) and uses_every_value(problem):
        return Equation((), problem.order or 0, -total, "")
    return _fullest((equation for equation in equations if equation.sum_coefficient), allowed)


def _fullest(equations: Iterable[Equation], allowed: Allowed) -> Equation | None:
    return min(equations, key=lambda line: sum(len(allowed.get(c, ())) != 1 for c, _ in line.terms), default=None)


def _without_sum(rule: Equation | Comparison, definition: Equation | None) -> tuple[tuple[tuple[int, int], ...], int]:
    """The terms and the constant, scaled by a positive number."""
    if definition is None or not rule.sum_coefficient:
        return rule.terms, rule.constant
    mine, theirs = definition.sum_coefficient, rule.sum_coefficient
    mine, theirs = (mine, theirs) if mine > 0 else (-mine, -theirs)
    factors = Counter({cell: mine * factor for cell, factor in rule.terms})
    factors.subtract({cell: theirs * factor for cell, factor in definition.terms})
    terms = tuple((cell, factor) for cell, factor in factors.items() if factor)
    return terms, mine * rule.constant - theirs * definition.constant
