"""A problem reduced to its blanks, in the small non-negative integers that the kernels work with."""

import math
import struct
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from magicenum.engines.players import Square
from magicenum.engines.propagate.rules import LOGARITHM, Allowed, Kind, Rule, logarithms, problem_rules
from magicenum.model.errors import TooLargeError
from magicenum.model.problem import Problem, allowed_values, has_magic_rows, highest_power, other_rules
from magicenum.model.rules.different_sums import DifferentSums
from magicenum.model.rules.equal_products import EqualProducts

_LARGEST_SUM = 2**61  # Differences of two such sums still fit in 64 bits.


@dataclass(frozen=True)
class OpenGrid:
    givens: Mapping[int, int]
    blanks: Sequence[int]
    values: Sequence[int]
    """Those that the givens leave, in ascending order."""
    copies: Sequence[int]
    allowed: Allowed
    addends: Sequence[int]
    """What the rules count for each value, for each power in turn, and last for LOGARITHM if that is used."""
    rules: Sequence[Rule]
    """Over positions in `blanks`, and `addends`. The DIFFERENT ones are last."""
    leading: int
    """The power whose equations are solved as the search goes."""
    spread: int
    factors: Sequence[Sequence[int]]
    """For each line whose product must be that of the others: its given values, and ~position for each blank."""

    def arrays(self) -> tuple["array[int]", "array[int]", "array[int]"]:
        """The addends, the copies, and for each blank a bit for each value that it may take."""
        allowed, masks = [self.allowed.get(cell) for cell in self.blanks], array("Q")
        different = {values: self._mask(values) for values in set(allowed)}
        for values in allowed:
            masks += different[values]
        return array("q", self.addends), array("q", self.copies), masks

    def square(self, found: Iterable[int]) -> Square:
        """The whole grid, from the index of each blank's value."""
        cells = {**self.givens, **{cell: self.values[index] for cell, index in zip(self.blanks, found, strict=True)}}
        return tuple(cells[cell] for cell in range(len(cells)))

    def _mask(self, allowed: frozenset[int] | None) -> "array[int]":
        words = (len(self.values) + 63) // 64
        if allowed is None:
            mask = (1 << len(self.values)) - 1
        else:
            mask = int("".join("01"[value in allowed] for value in reversed(self.values)), 2)
        return array("Q", struct.unpack(f"<{words}Q", mask.to_bytes(8 * words, "little")))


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


def branching_order(grid: OpenGrid) -> tuple[int, ...]:
    """The blanks, those of the shortest rules first, so that dead ends show early."""
    lines = sorted(([place for place, _ in rule.terms] for rule in grid.rules), key=len)
    places = [*(place for line in lines for place in line), *range(len(grid.blanks))]
    return tuple(grid.blanks[place] for place in dict.fromkeys(places))


def whole_grid(problem: Problem) -> OpenGrid | None:
    allowed = allowed_values(problem)
    return reduce(problem, allowed, problem_rules(problem, allowed))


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
    base, places = problem.values[0], {cell: place for place, cell in enumerate(blanks)}
    step = math.gcd(*(value - base for value in problem.values)) or 1
    powers = [*range(1, highest_power(problem) + 1), *{rule.power for rule in rules} & {LOGARITHM}]
    logarithm = logarithms(problem.values) if LOGARITHM in powers else {}

    def addend(value: int, power: int) -> int:
        return logarithm[value] if power == LOGARITHM else int(((value - base) // step) ** power)

    reduced = []
    try:
        for rule in rules:
            given = sum(factor * addend(givens[cell], rule.power) for cell, factor in rule.terms if cell in givens)
            terms = tuple((places[cell], factor) for cell, factor in rule.terms if cell in places)
            top = max(addend(values[-1], rule.power), 1) if terms else 0
            reduced += _over_blanks(rule._replace(terms=terms), given, step**rule.power, top)
        allowed = _reserve_values(blanks, _kept_apart(rules, givens, allowed, values), +stock)
        spread, factors = _spread(problem, step, reduced), _factors(problem, givens, places)
    except _Broken:
        return None
    different = [rule for rule in reduced if rule.kind == Kind.DIFFERENT]
    reduced = [*dict.fromkeys(rule for rule in reduced if rule.kind != Kind.DIFFERENT), *different]
    addends = [addend(value, power) for power in powers for value in values]
    leading = LOGARITHM if logarithm and not has_magic_rows(problem) else 1
    return OpenGrid(givens, blanks, values, copies, allowed, addends, reduced, leading, spread, factors)


class _Broken(Exception):
    """The givens break a rule."""


def _over_blanks(rule: Rule, given: int, unit: int, top: int) -> list[Rule]:
    """The rule in addends, if it can still fail. An addend is so many `unit`s, and at most `top`."""
    if rule.kind == Kind.APART:
        return [rule._replace(terms=tuple((place, 0) for place, _ in rule.terms))] if rule.terms[1:] else []
    common = 1 if rule.kind == Kind.DIFFERENT else math.gcd(*(factor for _, factor in rule.terms)) or 1
    terms = tuple((place, factor // common) for place, factor in rule.terms)
    reach = top * sum(abs(factor) for _, factor in terms)
    target, remainder = divmod(rule.target - given * unit, common * unit)
    least = -reach if rule.least is None else -((given * unit - rule.least) // (common * unit))
    is_attainable = not remainder and abs(target) <= reach
    if (rule.kind == Kind.UNEQUAL and not is_attainable) or (
        rule.kind == Kind.WITHIN and least <= -reach <= reach <= target
    ):
        return []
    if rule.kind == Kind.UNEQUAL and not terms:
        raise _Broken
    if not is_attainable if rule.kind == Kind.EQUAL else max(least, -reach) > min(target, reach):
        raise _Broken
    if reach > _LARGEST_SUM >> 2 * (rule.kind != Kind.EQUAL):
        limit = "equations' sums pass 2^61" if rule.kind == Kind.EQUAL else "inequalities' sums pass 2^59"
        raise TooLargeError(f"With these values the {limit}, which is the limit.")
    if rule.kind == Kind.EQUAL and not terms:
        return []
    return [Rule(terms, target, rule.power, rule.kind, target if rule.kind in (Kind.EQUAL, Kind.UNEQUAL) else least)]


def _kept_apart(rules: Sequence[Rule], givens: Mapping[int, int], allowed: Allowed, values: Sequence[int]) -> Allowed:
    """Without the values that a given cell has in the same line."""
    narrowed = dict(allowed)
    for rule in rules:
        if rule.kind == Kind.APART and (taken := [givens[cell] for cell, _ in rule.terms if cell in givens]):
            if len(set(taken)) < len(taken):
                raise _Broken
            blanks = (cell for cell, _ in rule.terms if cell not in givens)
            narrowed |= {cell: frozenset(narrowed.get(cell, values)).difference(taken) for cell in blanks}
    return narrowed


def different_sums(problem: Problem) -> DifferentSums | None:
    return next((rule for rule in other_rules(problem) if isinstance(rule, DifferentSums)), None)


def _spread(problem: Problem, step: int, reduced: Sequence[Rule]) -> int:
    """How far apart the sums of DIFFERENT rules may be. A grid without blanks meets no kernel, so is judged here."""
    rule = different_sums(problem)
    spread = len(rule.lines) - 1 if rule and rule.consecutive else _LARGEST_SUM
    full = [each.target for each in reduced if each.kind == Kind.DIFFERENT and not each.terms]
    if (
        len(set(full)) < len(full)
        or (full and max(full) - min(full) > spread)
        or (rule and rule.consecutive and step > 1)
    ):
        raise _Broken
    return spread


def _factors(problem: Problem, givens: Mapping[int, int], places: Mapping[int, int]) -> list[list[int]]:
    rules = (rule for rule in other_rules(problem) if isinstance(rule, EqualProducts))
    lines = [[givens.get(cell) or ~places[cell] for cell in line.cells] for rule in rules for line in rule.lines]
    if len({math.prod(line) for line in lines if min(line) > 0}) > 1:
        raise _Broken
    return lines
