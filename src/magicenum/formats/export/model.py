"""The linear part of a problem as rows of whole numbers, unsolved and in the values that the user gave."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from textwrap import shorten
from typing import NamedTuple

from magicenum.algebra.elimination import ONE, Vector
from magicenum.algebra.motions import linear_rules
from magicenum.algebra.solve import equations_of, total_equation
from magicenum.model.cells import cell_name
from magicenum.model.endless import first_values, is_among
from magicenum.model.equations import Terms
from magicenum.model.errors import InputError, quoted
from magicenum.model.problem import Problem, allowed_values, has_magic_rows, has_whole_sum, uses_every_value

_LONGEST_COMMENT = 200  # Some readers of LP files cut a line at 255 characters.


class Constraint(NamedTuple):
    """sum(coefficient * unknown for unknown, coefficient in terms) is =, <= or != the constant."""

    terms: Terms
    """There are none in a rule such as c1 < c1."""
    relation: str
    constant: int
    label: str


class Spacing(NamedTuple):
    """Evenly spaced values. An end is None if they have none there."""

    first: int | None
    step: int
    last: int | None


class Model:
    """Its unknowns are whole numbers: the cells and then, if `has_sum`, S. An S that may be a fraction is taken out.

    The rows do not say that cells differ, nor anything of `other_rules`.
    """

    def __init__(self, problem: Problem, format: str) -> None:
        self.problem, self.format, self.has_sum = problem, format, has_whole_sum(problem)
        self.names = [*map(cell_name, range(problem.size)), *["S"] * self.has_sum]
        labels = [each.label for each in equations_of(problem)] + [each.label for each in problem._comparisons]
        rules = zip(linear_rules(problem, self.has_sum), labels, strict=True)
        self.rows = [_row(relation, form, label) for (relation, form), label in rules if form or relation != "="]
        if problem.order and problem.values and has_magic_rows(problem) and uses_every_value(problem):
            total = total_equation(problem.values)  # A solver would not see that it settles S, and would search for S.
            share = {problem.size: problem.order, ONE: -total.constant}
            self.rows = [row for row in self.rows if row.label != total.label]
            self.rows.append(_row("=", share, "the rows share the total of the values"))

        values, allowed = problem.values and tuple(dict.fromkeys(problem.values)), allowed_values(problem)
        narrowed = {own: self._among_values(own) for own in set(allowed.values())}
        clued = {cell: narrowed[own] for cell, own in allowed.items() if narrowed[own]}
        self.rows += [Constraint((), "=", 1, f"no value is left for {cell_name(c)}") for c in allowed if c not in clued]
        self.domains: list[Sequence[int] | None] = [clued.get(cell, values) for cell in range(problem.size)]
        """For each cell, the values that it may take, ascending and each once; None where they have no end."""
        copies = Counter(() if problem.repeats else problem.values)
        self.scarce = {value: times for value, times in copies.items() if times < problem.size}
        """How often each listed value may be used, for those that cannot fill the whole grid."""
        self.limits_repeats = bool(self.scarce) if problem.values else not problem.repeats and problem.size > 1

    def span(self, terms: Terms) -> tuple[int, int] | None:
        """The least and the greatest that a sum of unknowns could be, if all their values have an end."""
        ends = []
        for unknown, coefficient in terms:
            if (values := self._span_of_sum() if unknown == self.problem.size else self.domains[unknown]) is None:
                return None
            ends.append(sorted((coefficient * values[0], coefficient * values[-1])))
        return sum(low for low, _ in ends), sum(high for _, high in ends)

    def progressions(self) -> list[Spacing | None]:
        """For each cell, its values if they are evenly spaced."""
        different = {id(values): values for values in self.domains}  # Most cells share one long tuple.
        found = {key: self.progression(values) for key, values in different.items()}
        return [found[id(values)] for values in self.domains]

    def progression(self, values: Sequence[int] | None) -> Spacing | None:
        if values:
            steps = {second - first for first, second in pairwise(values)}
            return None if len(steps) > 1 else Spacing(values[0], min(steps, default=1), values[-1])
        if not (endless := self.problem.endless):
            return Spacing(None, 1, None)
        if not re.fullmatch(r"(odd:|even:)?-?[0-9]+\.\.", endless):
            raise self.cannot_say(f"the values {endless}", "give them an end")
        first, second = first_values(endless, 2)
        return Spacing(first, second - first, None)

    def require_exact(self, bits: int, more: Iterable[int] = ()) -> None:
        """Of the numbers in its rows, and any more."""
        numbers = [number for row in self.rows for number in (row.constant, *(size for _, size in row.terms))]
        if abs(largest := max([*numbers, *more], key=abs, default=0)) >= 2**bits:
            raise self.cannot_say(f"the number {quoted(largest)}", f"its numbers are exact only below 2^{bits}")

    def cannot_say(self, what: str, advice: str) -> InputError:
        return InputError(f"The {self.format} format cannot say {what}; {advice}.")

    def _span_of_sum(self) -> list[int] | None:
        line = next(row for row in self.rows if row.relation == "=" and self.problem.size in dict(row.terms))
        span = self.span(line.terms[:-1])
        return None if span is None else sorted((line.constant - end) // line.terms[-1][1] for end in span)

    def _among_values(self, clue: frozenset[int]) -> tuple[int, ...]:
        if endless := self.problem.endless:
            return tuple(value for value in sorted(clue) if is_among(endless, value))
        return tuple(sorted(clue.intersection(self.problem.values or clue)))


def comment(text: object) -> str:
    return shorten(str(text), _LONGEST_COMMENT, placeholder=" ...")


def _row(relation: str, form: Vector, label: str) -> Constraint:
    """In lowest terms."""
    terms = sorted(term for term in form.items() if term[0] != ONE)
    relation, constant = ("<=", -form.get(ONE, 0) - 1) if relation == "<" else (relation, -form.get(ONE, 0))
    common = math.gcd(constant, *(size for _, size in terms)) or 1
    if relation != "<=" and all(size < 0 for _, size in terms):
        common = -common
    return Constraint(tuple((unknown, size // common) for unknown, size in terms), relation, constant // common, label)
