"""All of a problem's rules, lowered for the kernel."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from magicenum.algebra.group import Group
from magicenum.model.equations import Comparison, Equation
from magicenum.model.errors import Impossible, TooLargeError
from magicenum.model.problem import Problem, has_magic_rows, other_rules, rule_equations, uses_every_value
from magicenum.model.rules.lowered import LOGARITHM as LOGARITHM
from magicenum.model.rules.lowered import Allowed as Allowed
from magicenum.model.rules.lowered import Kind as Kind
from magicenum.model.rules.lowered import Rule as Rule
from magicenum.model.rules.lowered import fullest, without_sum
from magicenum.model.trees import Linear

_LOGARITHM_BITS = 48


def problem_rules(problem: Problem, allowed: Allowed) -> list[Rule]:
    assert problem.values is not None
    rules = in_excesses(problem, allowed, [*rule_equations(problem), *problem._comparisons])
    if uses_every_value(problem) and (not has_magic_rows(problem) or isinstance(problem.sum, int)):
        total = sum(problem.values) - problem.size * problem.values[0]
        rules.append(Rule(tuple((cell, 1) for cell in range(problem.size)), total))
    for rule in other_rules(problem):
        rules += rule.lowered(problem.values, uses_every_value(problem), allowed)
    return rules


def in_excesses(problem: Problem, allowed: Allowed, stated: Iterable[Equation | Comparison]) -> list[Rule]:
    assert problem.values is not None
    definition, rules = sum_definition(problem, allowed), []
    for rule in stated:
        terms, target = without_sum(rule, definition)
        target -= problem.values[0] * sum(factor for _, factor in terms)
        if isinstance(rule, Equation):
            rules.append(Rule(terms, target))
        else:
            kind = Kind.UNEQUAL if rule.relation == "!=" else Kind.WITHIN
            rules.append(Rule(terms, target - (rule.relation == "<"), 1, kind))
    return rules


def sum_definition(problem: Problem, allowed: Allowed) -> Equation | None:
    """An equation that gives S: as it is stated, from the total of the values, or else the fullest line."""
    if isinstance(problem.sum, int):
        return Equation((), 1, -problem.sum, "")
    if has_magic_rows(problem) and uses_every_value(problem):
        return Equation((), problem.order or 0, -sum(problem.values or ()), "")
    lines = [equation for equation in rule_equations(problem) if equation.sum_coefficient]
    for some in (disjoint(lines), lines) if lines and problem.values and uses_every_value(problem) else ():
        weights = [0] * problem.size
        for cell, factor in chain.from_iterable(line.terms for line in some):
            weights[cell] += factor
        # Lines that cover every cell equally, as a cube's rows or all of a star's do, add up to a known total.
        if len(set(weights)) == 1 and (times := sum(line.sum_coefficient for line in some)):
            return Equation((), times, sum(line.constant for line in some) - weights[0] * sum(problem.values or ()), "")
    return fullest(lines, allowed)


def disjoint(equations: Iterable[Equation]) -> list[Equation]:
    """Each that shares no cell with one that was taken before it."""
    taken, covered = [], set[int]()
    for equation in equations:
        if covered.isdisjoint(places := [place for place, _ in equation.terms]):
            taken.append(equation)
            covered.update(places)
    return taken


def no_symmetry(problem: Problem) -> Group:
    return Group((), (tuple(range(problem.size)),))


def orderings(group: Group) -> list[Rule]:
    """They leave one square of each orbit, if its values are distinct."""
    return [Rule(((low, 1), (high, -1)), -1, 1, Kind.WITHIN) for high, low in sorted(group.floors.items())]


def symmetry_rules(problem: Problem, base: Sequence[int], kept: Linear | None = None) -> list[Rule] | None:
    """The orderings for the symmetries that keep this form's value. None if algebra shows that there is no square."""
    from magicenum.algebra.symmetry import Symmetry
    from magicenum.algebra.system import keeping, linear_system

    if isinstance(system := linear_system(problem), Impossible):
        return None
    system = keeping(system, kept.terms, kept.sum_coefficient) if kept else system
    return orderings(Symmetry(system).group(base)) if system.pool.distinct else []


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
