"""The steps by which a pupil could fill a grid, always taking the simplest that there is."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

from magicenum.algebra.elimination import sparse
from magicenum.control import Control
from magicenum.model.problem import Problem, allowed_values, has_magic_rows, rule_equations, uses_every_value
from magicenum.school.combinations import shortest_combination

Number = int | Fraction

DIFFICULTIES = ("easy", "medium", "hard")
MOST_LINES_COMBINED = 5
"""As many as it takes to see that the centre of a square of order 3 is a third of the sum."""
_MOST_UNUSED = {2: 200, 3: 30}
"""For a line with so many blanks, how many unused numbers a pupil would look through."""


class Relation(NamedTuple):
    """sum(factor * unknown) == constant, where the unknown after the last cell is the magic sum."""

    factors: dict[int, int]
    constant: int
    label: str


class Need(NamedTuple):
    """What a line's blanks must add up to, and the unused numbers that could be part of that."""

    label: str
    cells: list[int]
    blanks: list[int]
    rest: Number
    numbers: frozenset[int]


class Deduction(NamedTuple):
    kind: str
    """total: the sum, from that of all the values. line: the last unknown of a rule. lines: of several together.
    number: the only one that suits a cell. place: the only one that suits a number. guess."""
    unknown: int
    value: Number
    rules: Sequence[tuple[int, Relation]] = ()
    """Each with how many times it is taken."""
    needs: Sequence[Need] = ()
    choices: Sequence[int] = ()

    @property
    def is_routine(self) -> bool:
        return self.kind in ("total", "line")

    @property
    def is_fair(self) -> bool:
        return self.kind != "guess" and len(self.rules) <= MOST_LINES_COMBINED


class Pupil:
    """Reasons from a problem's equations, and from its values unless the answer has others."""

    def __init__(self, problem: Problem, control: Control, knows_values: bool = True) -> None:
        self.problem, self.control = problem, control
        self.rules = [
            Relation(sparse([*terms, (problem.size, -of_sum)]), constant, label)
            for terms, of_sum, constant, label in rule_equations(problem)
        ]
        self.allowed = allowed_values(problem)
        self.values = Counter(problem.values if knows_values else ())
        self.uses_every_value = knows_values and uses_every_value(problem)

    def deduce(self, given: Mapping[int, Number], answer: Sequence[Number] | None = None) -> Iterator[Deduction]:
        """Steps from the given cells, and perhaps the sum. Guesses follow the answer; without one, they end there."""
        known = dict(given)
        left = {index: _unknown_part(rule, known) for index, rule in enumerate(self.rules)}
        while any(cell not in known for cell in range(self.problem.size)):
            self.control.report(0.0)
            left = {index: factors for index, factors in left.items() if factors}
            if (step := self._next(known, left, answer)) is None:
                return
            yield step
            known[step.unknown] = step.value
            for factors in left.values():
                factors.pop(step.unknown, None)

    def solve(self, answer: Sequence[Number], givens: Iterable[int], sum_is_shown: bool) -> Iterator[Deduction]:
        """The steps back to an answer from some of its cells."""
        known = {cell: answer[cell] for cell in givens}
        if (sum_is_shown or isinstance(self.problem.sum, int)) and (total := self.sum_of(answer)) is not None:
            known[len(answer)] = total
        yield from self.deduce(known, answer)

    def sum_of(self, answer: Sequence[Number]) -> Number | None:
        """None if no rule has the magic sum in it."""
        size, cells = self.problem.size, dict(enumerate(answer))
        if isinstance(self.problem.sum, int):
            return self.problem.sum
        with_sum = (rule for rule in self.rules if size in rule.factors)
        return next((_quotient(_shortfall(rule, cells), rule.factors[size]) for rule in with_sum), None)

    def broken_rule(self, known: Mapping[int, Number]) -> Relation | None:
        whole = (rule for rule in self.rules if rule.factors.keys() <= known.keys())
        return next((rule for rule in whole if _shortfall(rule, known)), None)

    def _next(
        self, known: Mapping[int, Number], left: Mapping[int, dict[int, int]], answer: Sequence[Number] | None
    ) -> Deduction | None:
        problem = self.problem
        if single := [index for index, factors in left.items() if len(factors) == 1]:
            return self._combined({single[0]: 1}, known)
        if problem.size not in known and has_magic_rows(problem) and problem.order and self.uses_every_value:
            return Deduction("total", problem.size, _quotient(sum(problem.values or ()), problem.order))
        if step := self._combined(self._share_of_sum, known):
            return step
        if (times := shortest_combination(left, self.control)) and len(times) == 2:
            return self._combined(times, known)
        blanks = [cell for cell in range(problem.size) if cell not in known]
        unused = self._unused(known)
        needs = [need for index in left if (need := self._need(self.rules[index], known, unused))]
        lines = {cell: [need for need in needs if cell in need.blanks] for cell in blanks}
        stock = frozenset(unused)
        open_to = {cell: stock & self.allowed[cell] if cell in self.allowed else stock for cell in blanks}
        choices = {cell: _suiting(open_to[cell], lines[cell]) for cell in blanks}
        cell = min(blanks, key=lambda cell: len(choices[cell]))
        if len(choices[cell]) == 1:
            return Deduction("number", cell, min(choices[cell]), needs=_fewest(open_to[cell], lines[cell]))
        for number in sorted(unused) if self.uses_every_value else ():
            if len(places := [cell for cell in blanks if number in choices[cell]]) == 1:
                barring = [need for need in needs if number not in need.numbers]
                return Deduction("place", places[0], number, needs=_covering(barring))
        if times:
            return self._combined(times, known)
        return None if answer is None else Deduction("guess", cell, answer[cell], choices=sorted(choices[cell]))

    @cached_property
    def _share_of_sum(self) -> Mapping[int, int]:
        """The lines that tie one cell to the sum in any grid, as they do the centre at order 3. Pupils learn these."""
        cells = {index: _unknown_part(rule, {self.problem.size: 0}) for index, rule in enumerate(self.rules)}
        times = shortest_combination(cells, self.control)
        return times if times and len(times) <= MOST_LINES_COMBINED else {}

    def _combined(self, times: Mapping[int, int], known: Mapping[int, Number]) -> Deduction | None:
        """The step that takes these rules so many times, if that leaves one unknown."""
        rules = [(count, self.rules[index]) for index, count in times.items()]
        if len(left := _unknown_part(total := combined(rules), known)) != 1:
            return None
        ((unknown, factor),) = left.items()
        signed = [(count if factor > 0 else -count, rule) for count, rule in rules]
        return Deduction("lines" if rules[1:] else "line", unknown, _quotient(_shortfall(total, known), factor), signed)

    def _unused(self, known: Mapping[int, Number]) -> Counter[int]:
        if self.problem.repeats:
            return Counter(dict.fromkeys(self.values, self.problem.size))
        return self.values - Counter(int(value) for cell, value in known.items() if cell < self.problem.size)

    def _need(self, rule: Relation, known: Mapping[int, Number], unused: Counter[int]) -> Need | None:
        blanks = _unknown_part(rule, known)
        factor, *others = set(blanks.values())
        if others or self.problem.size in blanks or not 0 < len(unused) <= _MOST_UNUSED.get(len(blanks), 0):
            return None
        rest = _quotient(_shortfall(rule, known), factor)
        ways = ((*some, rest - sum(some)) for some in combinations_with_replacement(unused, len(blanks) - 1))
        fits = (way for way in ways if way[-1] in unused and all(way.count(x) <= unused[int(x)] for x in way))
        cells = [cell for cell in rule.factors if cell < self.problem.size]
        return Need(rule.label, cells, list(blanks), rest, frozenset(int(number) for way in fits for number in way))


def difficulty_of(steps: Iterable[Deduction], problem: Problem) -> str:
    """Easy if there is always a line with one blank, and medium if few steps take more thought than that."""
    insights, most = 0, 1 if problem.size <= 16 else 2
    for step in steps:
        insights += not step.is_routine
        if insights > most or not step.is_fair:
            return "hard"
    return "medium" if insights else "easy"


def combined(rules: Iterable[tuple[int, Relation]]) -> Relation:
    """Their total, in lowest terms."""
    factors: Counter[int] = Counter()
    constant = 0
    for times, rule in rules:
        factors.update({unknown: times * factor for unknown, factor in rule.factors.items()})
        constant += times * rule.constant
    common = math.gcd(constant, *factors.values()) or 1
    return Relation(sparse((key, factors[key] // common) for key in sorted(factors)), constant // common, "")


def _shortfall(rule: Relation, known: Mapping[int, Number]) -> Number:
    """What the rule's unknown terms must come to."""
    return rule.constant - sum(factor * known.get(unknown, 0) for unknown, factor in rule.factors.items())


def _unknown_part(rule: Relation, known: Mapping[int, Number]) -> dict[int, int]:
    return {unknown: factor for unknown, factor in rule.factors.items() if unknown not in known}


def _quotient(top: Number, bottom: int) -> Number:
    """An int if it can be, as those are many times quicker."""
    return Fraction(top, bottom) if top % bottom else top // bottom


def _suiting(numbers: frozenset[int], needs: Sequence[Need]) -> frozenset[int]:
    return numbers.intersection(*(need.numbers for need in needs)) if needs else numbers


def _fewest(numbers: frozenset[int], needs: list[Need]) -> list[Need]:
    """The needs, less those without which there would still be just one number."""
    for spare in sorted(needs, key=lambda need: -len(need.numbers)):
        if len(_suiting(numbers, rest := [need for need in needs if need is not spare])) == 1:
            needs = rest
    return needs


def _covering(needs: list[Need]) -> list[Need]:
    """The needs, less those whose blanks all lie in the others."""
    for spare in needs[::-1]:
        rest = [need for need in needs if need is not spare]
        if set(spare.blanks) <= {cell for need in rest for cell in need.blanks}:
            needs = rest
    return needs
