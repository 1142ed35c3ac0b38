"""A problem reduced to its blanks, in the small non-negative integers that the kernels work with."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from magicenum.model.equations import Equation
from magicenum.model.errors import TooLargeError
from magicenum.model.problem import Problem, highest_power, rule_equations, uses_every_value

Square = tuple[int, ...]
Allowed = Mapping[int, frozenset[int]]

_LARGEST_SUM = 2**61  # Differences of two such sums still fit in 64 bits.


class Rule(NamedTuple):
    """sum(factor * value ** power for cell, factor in terms) == target"""

    terms: tuple[tuple[int, int], ...]
    target: int
    power: int = 1


class Round(NamedTuple):
    """What a few milliseconds of searching bring."""

    new: list[Square]
    """Completions that no earlier round had."""
    done: float
    """A rough share of the whole search."""
    last: bool
    """There are no more."""


@dataclass(frozen=True)
class OpenGrid:
    givens: Mapping[int, int]
    blanks: Sequence[int]
    values: Sequence[int]
    """Those that the givens leave, in ascending order."""
    copies: Sequence[int]
    allowed: Allowed
    worths: Sequence[int]
    """What the rules count for each value, for each power in turn."""
    rules: Sequence[Rule]
    """Over positions in `blanks`, and `worths`."""

    def arrays(self) -> tuple["array[int]", "array[int]", "array[int]"]:
        """The worths, the copies, and for each blank a bit for each value that it may take."""
        words = (len(self.values) + 63) // 64
        masks = array("Q")
        for cell in self.blanks:
            if (allowed := self.allowed.get(cell)) is None:
                mask = (1 << len(self.values)) - 1
            else:
                mask = int("".join("01"[value in allowed] for value in reversed(self.values)), 2)
            masks.extend(mask >> 64 * word & 2**64 - 1 for word in range(words))
        return array("q", self.worths), array("q", self.copies), masks

    def square(self, found: Iterable[int]) -> Square:
        """The whole grid, from the index of each blank's value."""
        cells = {**self.givens, **{cell: self.values[index] for cell, index in zip(self.blanks, found, strict=True)}}
        return tuple(cells[cell] for cell in range(len(cells)))


def problem_rules(problem: Problem, allowed: Allowed) -> list[Rule]:
    """The equations without S, over each value's excess above the least one."""
    assert problem.values is not None
    excesses = [value - problem.values[0] for value in problem.values]
    equations = list(rule_equations(problem))
    if isinstance(problem.sum, int):
        definition: Equation | None = Equation((), 1, -problem.sum, "")
    else:
        definition = _sum_definition(problem, equations, sum(problem.values), allowed)
    rules = []
    for equation in equations:
        terms, target, _ = _without_sum(equation, definition, 1)
        rules.append(Rule(terms, target - problem.values[0] * sum(factor for _, factor in terms)))
    if uses_every_value(problem) and (not problem.families or isinstance(problem.sum, int)):
        rules.append(Rule(tuple((cell, 1) for cell in range(problem.size)), sum(excesses)))
    # Subtracting a constant from a multimagic square leaves it multimagic.
    for power in range(2, highest_power(problem) + 1):
        lines = list(rule_equations(Problem(problem.order)))
        definition = _sum_definition(problem, lines, sum(excess**power for excess in excesses), allowed)
        rules += [_without_sum(line, definition, power) for line in lines]
    return rules


def _sum_definition(problem: Problem, equations: list[Equation], total: int, allowed: Allowed) -> Equation | None:
    """An equation that gives S: from the total of the values if all are used, or else the fullest line."""
    if problem.families and uses_every_value(problem):
        return Equation((), problem.order or 0, -total, "")
    with_sum = (equation for equation in equations if equation.sum_coefficient)
    return min(with_sum, key=lambda line: _count_blanks(line, allowed), default=None)


def _count_blanks(equation: Equation, allowed: Allowed) -> int:
    return sum(len(allowed.get(cell, ())) != 1 for cell, _ in equation.terms)


def _without_sum(equation: Equation, definition: Equation | None, power: int) -> Rule:
    if definition is None or not equation.sum_coefficient:
        return Rule(equation.terms, equation.constant, power)
    mine, theirs = definition.sum_coefficient, equation.sum_coefficient
    factors = Counter({cell: mine * factor for cell, factor in equation.terms})
    factors.subtract({cell: theirs * factor for cell, factor in definition.terms})
    terms = tuple((cell, factor) for cell, factor in factors.items() if factor)
    return Rule(terms, mine * equation.constant - theirs * definition.constant, power)


def _reserve_values(blanks: Sequence[int], allowed: Allowed, stock: Counter[int]) -> Allowed:
    """Where some cells need all of a set of values between them, as in a bordered square, no other cell gets one."""
    in_stock = cache(lambda values: values.intersection(stock))
    narrowed = {cell: in_stock(allowed[cell]) for cell in blanks if cell in allowed}
    for reserved in set(narrowed.values()):
        owners = {cell for cell, values in narrowed.items() if values <= reserved}
        if len(owners) >= sum(stock[value] for value in reserved):
            everything = frozenset(stock)
            narrowed |= {cell: narrowed.get(cell, everything) - reserved for cell in blanks if cell not in owners}
    return narrowed


def reduce(problem: Problem, allowed: Allowed, rules: Sequence[Rule]) -> OpenGrid | None:
    """What is left once the single-valued clues are put in; None if they already break a rule."""
    assert problem.values is not None
    givens = {cell: min(values) for cell, values in allowed.items() if len(values) == 1}
    blanks = [cell for cell in range(problem.size) if cell not in givens]
    stock = Counter(dict.fromkeys(problem.values, problem.size) if problem.repeats else problem.values)
    stock.subtract(givens.values())
    if min(stock.values()) < 0:
        return None
    values = sorted(+stock)
    copies = [min(stock[value], len(blanks)) for value in values]
    base = problem.values[0]
    allowed = _reserve_values(blanks, allowed, +stock)
    step = math.gcd(*(value - base for value in problem.values)) or 1
    worths = [((value - base) // step) ** power for power in range(1, highest_power(problem) + 1) for value in values]
    places = {cell: place for place, cell in enumerate(blanks)}
    reduced: dict[Rule, None] = {}
    for terms, target, power in rules:
        target -= sum(factor * (givens.get(cell, base) - base) ** power for cell, factor in terms)
        terms = tuple((places[cell], factor) for cell, factor in terms if cell in places)
        common = math.gcd(*(factor for _, factor in terms))
        if target % (common * step**power) if terms else target:
            return None
        if terms:
            reach = sum(abs(factor) for _, factor in terms) // common * max(worths[len(values) - 1], 1) ** power
            target //= common * step**power
            if abs(target) > reach:
                return None
            if reach > _LARGEST_SUM:
                raise TooLargeError("With these values the equations' sums pass 2^61, which is the limit.")
            reduced[Rule(tuple((place, factor // common) for place, factor in terms), target, power)] = None
    return OpenGrid(givens, blanks, values, copies, allowed, worths, list(reduced))
