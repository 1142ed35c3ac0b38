"""A problem's equations over its blanks. S stands for the level: the lines' sum, or their product's logarithm."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from magicenum.algebra.elimination import Echelon, sparse
from magicenum.engines.players import Square
from magicenum.engines.propagate.rules import disjoint
from magicenum.model.equations import Equation, Terms
from magicenum.model.problem import MAX_CELLS, Problem, allowed_values, other_rules, rule_equations

_SUM, _CONSTANT, _SCALE = -1, -2, -3


class Slope(NamedTuple):
    """A number that follows from the level."""

    rise: Fraction
    start: Fraction

    def at(self, level: int) -> Fraction:
        return self.rise * level + self.start


class LevelEquations:
    def __init__(self, problem: Problem, equations: Iterable[Equation], addend: Callable[[int], int], are_all: bool):
        """`addend` gives what the equations count for a value. `are_all` says that the families have no other rule."""
        allowed = allowed_values(problem)
        self.givens = {cell: min(values) for cell, values in allowed.items() if len(values) == 1}
        self.suffice = are_all and len(allowed) == len(self.givens) and not problem._comparisons
        """Any values that obey the equations make a square."""
        self.blanks = [cell for cell in range(problem.size) if cell not in self.givens]
        self._addends = {cell: addend(value) for cell, value in self.givens.items()}
        self._places = {cell: place for place, cell in enumerate(self.blanks)}
        self.equations = [self._over_blanks(equation) for equation in equations]

    @cached_property
    def total(self) -> Slope | None:
        """That of the blanks, if the level fixes it."""
        return self.in_terms_of_level([(cell, 1) for cell in self.blanks])

    def in_terms_of_level(self, terms: Iterable[tuple[int, int]]) -> Slope | None:
        """The sum of these multiples of cells, if the level fixes it."""
        left = self._echelon.reduced(self._row(self._over_blanks(Equation(tuple(terms), 0, 0, ""))) | {_SCALE: 1})
        if max(left) >= 0:
            return None
        return Slope(Fraction(left.get(_SUM, 0), left[_SCALE]), Fraction(left.get(_CONSTANT, 0), left[_SCALE]))

    @property
    def rank(self) -> int:
        """At least so many of the equations are independent."""
        return len(self._echelon.rows)

    def in_strides(self, bases: Sequence[int], stride: int) -> list[Equation]:
        """The equations, over how many strides each blank is above its base."""
        return [
            equation._replace(
                terms=tuple((place, factor * stride) for place, factor in equation.terms),
                constant=equation.constant - sum(factor * bases[place] for place, factor in equation.terms),
            )
            for equation in self.equations
        ]

    def targets(self, level: int, base: int, stride: int) -> list[tuple[list[int], int]] | None:
        """Each line's blanks and their total, in strides above the base; None unless all rules are plain sums."""
        if not self.suffice:
            return None
        found = []
        for terms, of_level, constant, _ in self.equations:
            if len(factors := {factor for _, factor in terms}) > 1:
                return None
            factor, wanted = max(factors, default=1), of_level * level + constant
            target, remainder = divmod(wanted - factor * len(terms) * base, factor * stride)
            if remainder or (target and not terms):
                return None
            found += [([place for place, _ in terms], target)] * bool(terms)
        return found

    def square(self, values: Sequence[int]) -> Square:
        """The whole grid, from the value of each blank."""
        cells = self.givens | dict(zip(self.blanks, values, strict=True))
        return tuple(cells[cell] for cell in range(len(cells)))

    @cached_property
    def _echelon(self) -> Echelon:
        """In a large grid only lines that share no cell are used, as the others would take seconds to eliminate."""
        is_large = len(self.blanks) > MAX_CELLS
        return Echelon(map(self._row, disjoint(self.equations) if is_large else self.equations))

    def _row(self, equation: Equation) -> dict[int, int]:
        return sparse([*equation.terms, (_SUM, -equation.sum_coefficient), (_CONSTANT, -equation.constant)])

    def _over_blanks(self, equation: Equation) -> Equation:
        givens, places = self.givens, self._places
        given = sum(factor * self._addends[cell] for cell, factor in equation.terms if cell in givens)
        terms: Terms = tuple((places[cell], factor) for cell, factor in equation.terms if factor and cell in places)
        return equation._replace(terms=terms, constant=equation.constant - given)


def sum_lines(problem: Problem, sign: int = 1) -> LevelEquations:
    """With the sign -1 the values and the sum are negated."""
    equations = (equation._replace(constant=sign * equation.constant) for equation in rule_equations(problem))
    return LevelEquations(problem, equations, sign.__mul__, not other_rules(problem))
