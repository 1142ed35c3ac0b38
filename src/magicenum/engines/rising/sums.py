"""The ladder of sums. Most are ruled out at sight, by the total of the values or by their residues."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from random import Random
from typing import NamedTuple

from magicenum.algebra.lattice import lattice_of
from magicenum.control import Control
from magicenum.engines.players import Board, News
from magicenum.engines.rising.arranging import (
    FEWEST_BLANKS_IN_SETS,
    MOST_BLANKS_EXHAUSTED,
    dealing,
    dealt_first,
    each_set,
    searching,
)
from magicenum.engines.rising.ladder import TOTAL, Attempt, Ladder, Rung, race
from magicenum.engines.rising.lines import LevelEquations
from magicenum.engines.rising.patterns import Patterns
from magicenum.engines.rising.reach import Reach
from magicenum.engines.rising.residues import Residues, lopsided, stride_of
from magicenum.engines.rising.stock import Stock, Supply
from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, uses_every_value

_WHOLE_NUMBERS = "the equations in whole numbers"
_PAIRS = "the pairs that the values make"
_FIRST_SPAN = 64
_LIKELY_SPAN = Fraction(12, 5)
_MOST_BLANKS_SOLVED = 144
_MOST_BLANKS_WITH_SPARES = 49
"""Up to here, both the sets and the whole problem are searched, as either may end far sooner."""


class _Usable(NamedTuple):
    """What the residues leave for some levels."""

    stock: Stock
    grounds: list[str]
    """Why any values are left out."""
    some: int = 0
    every: int = 1
    """The equations have whole solutions only at levels that differ from `some` by a multiple of this."""


class Sums(Ladder):
    def __init__(self, board: Board, problem: Problem, lines: LevelEquations, sign: int = 1) -> None:
        """With the sign -1 the values and the sum are negated, so that the ladder goes down."""
        self.board, self.problem, self.lines, self.sign = board, problem, lines, sign
        self.count = len(lines.blanks)
        self.supply = Supply(problem, list(lines.givens.values()), sign)
        self.reach = Reach(lines, self.supply, problem.repeats)
        self.first, self.last = self.reach.levels(sign * problem.sum if isinstance(problem.sum, int) else None)
        self._has_sets = bool(lines.total and not problem.repeats and not self.reach.pairs_all)
        self._others_search_it = board.task == "find" and problem is board.problem
        self._residues = cache(partial(Residues, lines))
        self._whole_levels = cache(self._solve_in_whole_numbers)

    def rungs(self, start: int) -> Iterator[Rung]:
        """They come in spans, for each of which the values that are not too large are listed once."""
        span = _FIRST_SPAN * stride_of(self.supply.listed[: self.count + _FIRST_SPAN])
        while self.last is None or start <= self.last:
            end = start + span if self.last is None else min(start + span, self.last)
            try:
                items = self.supply.up_to(self.reach.largest(end))
            except InputError:
                yield Rung(start, None)
                return
            yield from self._span(start, end, items) if items else [Rung(start, TOTAL)]
            start, span = end + 1, span + span // 2

    def _span(self, start: int, end: int, items: list[int]) -> Iterator[Rung]:
        tests = self._tests(items)
        period, left = math.lcm(*(test.modulus for test in tests)), dict[int, _Usable]()
        some, step = self.reach.progression(items[0], stride_of(items))
        yield from [Rung(start, f"the residues modulo {step}")] * (step > 1 and (start < end or start % step != some))
        for level in range(start + (some - start) % step, end + 1, step):
            if level % period not in left:
                left[level % period] = self._usable(level, items, tests)
                yield from (Rung(level, ground) for ground in left[level % period].grounds)
            yield Rung(level, self._search_or_ground(level, left[level % period], tests))

    def _tests(self, items: Sequence[int]) -> list[Residues]:
        moduli = [] if self.problem.repeats else lopsided(items, math.isqrt(self.count) + 1)
        return [self._residues(*each) for each in moduli]

    def _usable(self, level: int, items: Sequence[int], tests: Sequence[Residues]) -> _Usable:
        grounds = []
        for test in tests:
            if len(kept := test.usable(level, items)) < len(items):
                items = kept
                grounds.append(test.ground)
        if not items or self.count > _MOST_BLANKS_SOLVED:
            return _Usable(Stock(items), grounds)
        stride = stride_of(items)
        levels = self._whole_levels(items[0] % stride, stride)
        return _Usable(Stock(items), grounds, *levels) if levels else _Usable(Stock([]), [*grounds, _WHOLE_NUMBERS])

    def _solve_in_whole_numbers(self, base: int, stride: int) -> tuple[int, int] | None:
        lattice = lattice_of(self.lines.in_strides([base] * self.count, stride), self.count, {}, Control())
        if lattice is None or lattice.denominator > 1:
            return None
        return lattice.point.get(self.count, 0), math.gcd(*(each.get(self.count, 0) for each in lattice.directions))

    def _search_or_ground(self, level: int, usable: _Usable, tests: Sequence[Residues]) -> "partial[Attempt] | str":
        stock, total = usable.stock, self.lines.total and self.lines.total.at(level)
        if total is not None and not self.problem.repeats and not stock.spans(self.count, total):
            return TOTAL
        within_reach = bisect_right(stock.items, self.reach.largest(level))
        if within_reach < (1 if self.problem.repeats else self.count):
            return TOTAL
        if (level - usable.some) % usable.every if usable.every else level != usable.some:
            return _WHOLE_NUMBERS
        if len(items := self.reach.paired(level, stock.items[:within_reach])) < within_reach:
            # The pairs may have left nearly all the values with one residue.
            narrower = self._usable(level, items, self._tests(items) if items else [])
            if not (items := self.reach.paired(level, narrower.stock.items)):
                return next(iter(narrower.grounds), _PAIRS)
        return partial(self._search, level, stock, items, tests)

    def _search(
        self, level: int, stock: Stock, items: Sequence[int], tests: Sequence[Residues], generator: Random
    ) -> Attempt:
        def among(items: Sequence[int]) -> Attempt:
            values = [*(self.sign * item for item in items), *self.lines.givens.values()]
            return searching(self.board, self.problem, generator, values=values, sum=self.sign * level)

        def arrange(places: list[int]) -> Attempt | str:
            chosen = [stock.items[place] for place in places]
            if ground := next((test.ground for test in tests if not test.allows(level, chosen)), None):
                return ground
            if isinstance(patterned := patterns and patterns.search_or_ground(chosen, generator), str):
                return patterned
            dealt = dealing(self.board, self.lines, level, chosen, self.sign, generator)
            is_searched = self._others_search_it and uses_every_value(self.problem)
            search = dealt if is_searched else dealt_first(dealt, among(chosen))
            return race(search, patterned, patterned) if patterned else search

        is_patterned = MOST_BLANKS_EXHAUSTED < self.count <= _MOST_BLANKS_WITH_SPARES
        searches, patterns = [], Patterns(self.board, self.lines, level, self.sign) if is_patterned else None
        if self.lines.total and self._has_sets and self.count >= FEWEST_BLANKS_IN_SETS:
            searches.append(each_set(stock.sets(self.count, int(self.lines.total.at(level))), arrange))
        if not self._others_search_it and (self.count <= _MOST_BLANKS_WITH_SPARES or not searches):
            searches.append(among(items))
            if self.count > MOST_BLANKS_EXHAUSTED and self.lines.total:
                # Most squares have no value far above twice the mean, and fewer values are far quicker to search.
                top = items[0] + _LIKELY_SPAN * (self.lines.total.at(level) / self.count - items[0])
                if self.count < len(likely := items[: bisect_right(items, top)]) < len(items):
                    searches += [(News(news.squares) for news in among(likely))] * 2
        return race(*searches)
