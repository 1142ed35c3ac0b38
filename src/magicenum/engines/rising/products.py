"""The ladder of products. The values must be divisors, and few numbers have enough small ones."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from random import Random

import numpy as np
from sympy import divisors, factorint, prime

from magicenum.engines.players import Board, News
from magicenum.engines.propagate.rules import logarithms
from magicenum.engines.rising.arranging import FEWEST_BLANKS_IN_SETS, each_set, searching
from magicenum.engines.rising.ladder import TOTAL, Attempt, Ladder, Rung
from magicenum.engines.rising.lines import LevelEquations
from magicenum.engines.rising.stock import Stock, Supply
from magicenum.model.errors import TooLargeError
from magicenum.model.families import family_with
from magicenum.model.problem import Problem, other_rules, rule_equations
from magicenum.model.rules.equal_products import EqualProducts
from magicenum.model.values import MAX_MAGNITUDE

_DIVISORS = "the divisors of the product"
_SIEVED_AT_ONCE = 2**14
_SIEVING_VALUES = 4
"""For each blank."""
_ROUNDING = 1e-9
_SMOOTH_TRIES = 20


def _logarithm(value: int) -> int:
    return logarithms.__wrapped__((value,))[value]


def product_lines(problem: Problem) -> LevelEquations | None:
    """None unless some lines have one product, which fixes that of all the cells."""
    rules = other_rules(problem)
    if problem.repeats or not (rule := next((rule for rule in rules if isinstance(rule, EqualProducts)), None)):
        return None
    lines = LevelEquations(problem, rule.equations, _logarithm, len(rules) == 1 and not any(rule_equations(problem)))
    return lines if lines.total and lines.total.rise > 0 else None


class Products(Ladder):
    def __init__(self, board: Board, problem: Problem, lines: LevelEquations) -> None:
        assert lines.total
        self.board, self.problem, self.lines, self.total = board, problem, lines, lines.total
        self.count, givens = len(lines.blanks), list(lines.givens.values())
        self.supply, self._multiple = Supply(problem, givens), math.lcm(*givens)
        self._power, self._given = float(self.total.rise), sum(map(math.log, givens))
        listed = self.supply.listed
        self._sieving = listed[: _SIEVING_VALUES * self.count]
        self.first = max(int(self._product_of(listed[: self.count]) * (1 - _ROUNDING)), 1)
        self.last = None if problem.endless else int(self._product_of(listed[-self.count :]) * (1 + _ROUNDING)) + 1

    def rungs(self, start: int) -> Iterator[Rung]:
        size = 1  # Whoever starts at a likely product wants no other.
        while self.last is None or start <= self.last:
            if start > MAX_MAGNITUDE**2:
                yield Rung(start, None)
                return
            yield Rung(start, _DIVISORS)
            for level in self._sieve(start, size):
                yield Rung(level, self._search_or_ground(level))
            start, size = start + size, _SIEVED_AT_ONCE

    def likely(self, low: int, high: int | None, generator: Random) -> int:
        """One with many divisors for its size."""
        ratio = high / low if high else 8 * low**0.3
        tries = (self._smooth(2 * low * ratio ** generator.random() ** 2, generator) for _ in range(_SMOOTH_TRIES))
        return next((level for level in tries if low <= level < low * ratio), low)

    def _smooth(self, aim: float, generator: Random) -> int:
        level, powers = self._multiple, {2: 0}
        while fitting := [factor for factor in powers if level * factor < aim]:
            gains = {each: math.log1p(1 / (powers[each] + 1)) / math.log(each) for each in fitting}
            factor = max(fitting, key=lambda each: gains[each] * generator.uniform(1, 2))
            if not powers[factor]:
                powers[int(prime(len(powers) + 1))] = 0
            level, powers[factor] = level * factor, powers[factor] + 1
        return level

    def _product_of(self, values: list[int]) -> float:
        """That of a line, if the blanks have these values."""
        return math.exp(min((sum(map(math.log, values)) + self._given) / self._power, 700))

    def _sieve(self, start: int, size: int) -> list[int]:
        """The numbers whose least divisors might multiply to little enough. Any that is not sieved by is taken to be
        as small as the last that is."""
        last = math.log(self._sieving[-1])
        room = self._power * np.log(np.arange(size) + float(start)) - self._given - self.count * last
        for value in self._sieving:
            room[-start % value :: value] += last - math.log(value)
        passing = (start + place for place in np.flatnonzero(room > -_ROUNDING * self.count * (1 + last)).tolist())
        return [level for level in passing if not level % self._multiple]

    def _search_or_ground(self, level: int) -> "partial[Attempt] | str | None":
        candidates = (value for value in map(int, divisors(level)) if value <= MAX_MAGNITUDE)
        values = [value for value in candidates for _ in range(self.supply.copies(value))]
        if len(values) < self.count:
            return _DIVISORS
        if self._product_of(values[: self.count]) > level * (1 + _ROUNDING):
            return TOTAL
        return partial(self._search, level, values)

    def _search(self, level: int, values: list[int], generator: Random) -> Attempt:
        try:
            addends, height = logarithms.__wrapped__(tuple(values)), _logarithm(level)
        except TooLargeError:
            return iter(())
        # Under its logarithm a value has a field for each prime's exponent, so a set's search sees when one runs out.
        width = (len(values) + self.problem.size).bit_length() + level.bit_length()
        fields = {factor: 1 << width * place for place, factor in enumerate(factorint(level))}
        shift, guards = width * len(fields), sum(fields.values()) << width - 1
        stock = Stock([(addends[value] << shift) + _code(value, fields) for value in values], guards)
        given = sum(_code(value, fields) for value in self.lines.givens.values())
        total = (int(self.total.at(height)) << shift) + int(self.total.rise * _code(level, fields)) - given

        def arrange(places: list[int]) -> Attempt:
            chosen = [values[place] for place in places]
            plain = searching(self.board, self.problem, generator, values=[*chosen, *self.lines.givens.values()])
            return self._as_sums(level, chosen, generator) or plain

        whole = self._as_sums(level, values, generator) if self.count < FEWEST_BLANKS_IN_SETS else None
        return whole or each_set(stock.sets(self.count, total, generator), arrange)

    def _as_sums(self, level: int, values: list[int], generator: Random) -> Attempt | None:
        """With each prime's exponent as a digit, products become sums, which far quicker engines take."""
        problem, digits, unit = self.problem, dict[int, int](), 1
        for factor, times in factorint(level).items():
            digits[factor], unit = unit, unit * (times * problem.shape[0] + 1)
        family = family_with(frozenset(other_rules(problem)[0].kinds))
        if self.board.where or not family or problem.equations or len(problem.families) > 1 or unit > MAX_MAGNITUDE:
            return None
        codes = {value: _code(value, digits) for value in [*values, *self.lines.givens.values()]}
        clues = {cell: [codes[value] for value in own if value in codes] for cell, own in problem.clues.items()}
        if not all(clues.values()):
            return iter([News(last=True)])
        coded = [codes[value] for value in [*values, *self.lines.givens.values()]]
        changes = {"family": family, "values": coded, "clues": clues, "sum": _code(level, digits)}
        decode = {code: value for value, code in codes.items()}.__getitem__
        return (
            news._replace(squares=[tuple(map(decode, square)) for square in news.squares])
            for news in searching(self.board, problem, generator, **changes)
        )


def _code(value: int, units: Mapping[int, int]) -> int:
    """A unit for each of its prime factors."""
    return sum(units[factor] * int(times) for factor, times in factorint(value).items())
