"""Puzzles whose lines have one product: the exponents of each prime make a square whose lines have one sum."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random

from sympy import Rational, divisor_count, divisors, factorrat

from magicenum.algebra.lattice import Lattice, lattice_of, point_near
from magicenum.control import Control
from magicenum.model.cells import cell_name
from magicenum.model.errors import Impossible, InputError, TimeLimitError
from magicenum.model.problem import Problem, restated, rule_equations
from magicenum.model.values import MAX_MAGNITUDE, MAX_VALUES
from magicenum.run.settings import Settings
from magicenum.verbs.clues import in_doubt
from magicenum.verbs.filler.layers import layered_squares
from magicenum.verbs.filler.readings import Known, among_values
from magicenum.verbs.filler.search import GLANCE_SECONDS, Completion, try_each, verify

_MULTIPLIERS = (1, 6, 60, 2520, 720720, 232792560)  # With many small divisors, for cells that no clue fixes.
_SECONDS_PER_LIST = 0.4
_FEWEST_FREE_CELLS_LAYERED = 10


class Exponents:
    """`known` has the product, if it is stated, where a sum would be."""

    def __init__(self, rules: Problem, known: Known, settings: Settings) -> None:
        if strays := [v for v in known.values() if v <= 0 or max(v.numerator, v.denominator) > MAX_MAGNITUDE]:
            raise InputError(f"A multiplicative puzzle needs positive numbers of up to 15 digits, not {strays[0]}.")
        self.rules, self.known, self.settings, self.control = rules, known, settings, settings.control
        self.given = {cell: value for cell, value in known.items() if cell < rules.size}
        equations = list(rule_equations(Problem(rules.order)))
        self.lines = [[cell for cell, _ in equation.terms] for equation in equations]
        factors = {key: factorrat(Rational(value.numerator, value.denominator)) for key, value in known.items()}
        self.lattices: dict[int, Lattice | None] = {}
        for prime in sorted({2}.union(*factors.values())):
            exponents = {key: Fraction(int(powers.get(prime, 0))) for key, powers in factors.items()}
            self.lattices[int(prime)] = lattice_of(equations, rules.size, exponents, self.control)

    def answer(self, listed: bool, remarks: Mapping[int | Fraction, int]) -> Completion | Impossible:
        """`remarks` has the line of each number in the puzzle's text that might be meant as the product."""
        powers = {prime: lattice and lattice.fixed(self.rules.size) for prime, lattice in self.lattices.items()}
        product = None if None in powers.values() else _number(powers)  # type: ignore[arg-type]
        for number, line in remarks.items() if product is None else ():
            if number > 1 and all(number % value == 0 for value in self.known.values()):
                raise in_doubt(number, line, "product")
        lattices = {prime: lattice for prime, lattice in self.lattices.items() if lattice and lattice.denominator == 1}
        if len(lattices) < len(self.lattices):
            return Impossible("no whole numbers or fractions give every line the same product")
        if listed:
            return self._among(self.rules.values or (), product)
        if (free := len(lattices[2].directions)) and all(value.denominator == 1 for value in self.known.values()):
            found = self._among_divisors(product, free) if product else self._among_guesses()
            if isinstance(found, Completion):
                return found._replace(reading="distinct")
        points = {prime: point_near(lattice, 0, self.control) for prime, lattice in lattices.items()}
        cells = [_number({prime: point[cell] for prime, point in points.items()}) for cell in range(self.rules.size)]
        is_distinct = not free and len(set(cells)) == len(cells) and all(cell.denominator == 1 for cell in cells)
        return Completion(tuple(cells), not free, "distinct" if is_distinct else "any")

    def _among_divisors(self, product: Fraction, free_cells: int) -> Completion | Impossible | None:
        """Those of the product are all that a cell can be."""
        values, size = _divisors(int(product)) if product.denominator == 1 else [], self.rules.size
        if len(values) < size or math.prod(values[:size]) > product ** self.rules.shape[0]:
            return None
        if free_cells >= _FEWEST_FREE_CELLS_LAYERED and (layered := self._layered(int(product))):
            return layered
        found = self._among(values, product)
        is_partial = product > MAX_MAGNITUDE  # Divisors past the limit of a value were not tried.
        return found._replace(only=None) if isinstance(found, Completion) and found.only and is_partial else found

    def _among_guesses(self) -> Completion | None:
        """That one list of values has no other answer proves nothing."""
        clues = {cell_name(cell): int(value) for cell, value in self.given.items()}
        lists = (_divisors(math.lcm(*clues.values()) ** power * times) for times in _MULTIPLIERS for power in (1, 2))
        problems = (restated(self.rules, values=each, clues=clues) for each in lists if len(each) >= self.rules.size)
        found = try_each(problems, Random(0), self.control, _SECONDS_PER_LIST, rival_seconds=GLANCE_SECONDS)
        return found and found._replace(only=False if found.only is False or not clues else None)

    def _layered(self, product: int) -> Completion | None:
        """In an open grid a search of every possibility would hardly end."""
        given = {cell: int(value) for cell, value in self.given.items()}
        squares = layered_squares(self.rules.shape[0], self.lines, given, product, self.control)
        if any(product % value for value in given.values()) or not (first := next(squares, None)):
            return None
        verify(restated(self.rules, values="any"), first)
        with suppress(TimeLimitError):  # The answer in hand is worth more than the error.
            if any(other != first for other in squares):
                return Completion(first, False)
        return Completion(first, None)

    def _among(self, values: Sequence[int], product: Fraction | None) -> Completion | Impossible:
        """The search cannot be told the product, so it is given each way to fill the fullest line with it."""
        none = Impossible("no way to place them gives every line the product")
        if len(values) < self.rules.size:
            return none
        rules = restated(self.rules, values=values)
        if product is None:
            return among_values(rules, self.given, self.settings)
        line = min(self.lines, key=lambda line: sum(cell not in self.given for cell in line))
        grids = _with_line_filled(line, self.given, product, sorted(set(values)), self.control)
        outcomes = (among_values(rules, grid, self.settings) for grid in grids)
        answers = (each for each in outcomes if isinstance(each, Completion))
        if (first := next(answers, None)) and first.only and next(answers, None):
            return first._replace(only=False)
        return first or none


def _with_line_filled(
    line: list[int], cells: Known, product: Fraction, values: list[int], control: Control
) -> Iterator[Known]:
    control.check()  # Most beginnings of a long line lead nowhere.
    rest = product / math.prod(cells.get(cell, 1) for cell in line)
    if not (blanks := [cell for cell in line if cell not in cells]):
        yield from [cells] * (rest == 1)
        return
    factors = [value for value in values if rest.numerator % value == 0] if rest.denominator == 1 else []
    for value in factors:
        if blanks[1:] or value == rest:
            yield from _with_line_filled(line, {**cells, blanks[0]: Fraction(value)}, product, factors, control)


def _divisors(number: int) -> list[int]:
    if divisor_count(number) > MAX_VALUES:
        raise InputError(f"The product has more than {MAX_VALUES:,} divisors; list the numbers to try with --values.")
    return [divisor for divisor in map(int, divisors(number)) if divisor <= MAX_MAGNITUDE]


def _number(powers: dict[int, int]) -> Fraction:
    return math.prod((Fraction(prime) ** power for prime, power in powers.items()), start=Fraction(1))
