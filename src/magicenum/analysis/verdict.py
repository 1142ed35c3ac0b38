"""Whether a filled grid obeys a whole Problem: plain arithmetic on its rules, with nothing taken from an engine."""

import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from magicenum.analysis.correction import Correction, Guess, by_equations, by_rule, by_values, place_name
from magicenum.formats.numerals import Numeral, notation_of, written
from magicenum.model.cells import cell_label
from magicenum.model.endless import is_among
from magicenum.model.equations import Comparison, Equation
from magicenum.model.features import LINE_RULES, LINEAR, require_honoured
from magicenum.model.problem import Problem, allowed_values, other_rules, rule_equations, uses_every_value
from magicenum.model.rules.base import WRONG_SUM, LineRule
from magicenum.model.values import parse_values

Number = int | Fraction

_HONOURED = LINEAR | LINE_RULES | {"inequalities", "endless"}
_RELATIONS = {"<": operator.lt, "<=": operator.le, "!=": operator.ne}
_MOST_SUMS = 3
"""One wrong cell leaves the lines with no more different sums, unless the equations weigh it in many ways."""


class Failure(NamedTuple):
    """A line whose sum is wrong."""

    line: str
    sum: int | Fraction
    expected: int | Fraction

    def __str__(self) -> str:
        return f"{self.line} {WRONG_SUM.format(written(self.sum), written(self.expected))}"


class Breach(NamedTuple):
    """A broken rule, other than a line with the wrong sum."""

    line: str
    fault: str

    def __str__(self) -> str:
        return f"{self.line} {self.fault}"


@dataclass(frozen=True, repr=False)
class Verdict:
    """It is true if the grid breaks no rule."""

    figure: str | None
    sum: Number | None
    """The one that most lines have, unless the problem states it."""
    normal: bool
    repeats: bool
    failures: tuple[Failure | Breach, ...]
    families: tuple[str, ...] = ()
    """Those that were asked for."""
    correction: Correction | None = None
    """If a change to one cell, and to no other, would mend the grid."""

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        facts = [self.figure, None if self.sum is None else f"sum {written(self.sum)}"]
        facts.append("normal" if self.normal else "repeated values" if self.repeats else "distinct values")
        title = "not " * (not self) + ((" and ".join(self.families) or "magic") if self.figure else "a solution")
        reasons = filter(None, [*self.failures, self.correction])
        return "\n  ".join([f"{title}: {', '.join(filter(None, facts))}", *map(str, reasons)])


class Verdicts(list[Verdict]):
    """It is true if all of them are."""

    def __bool__(self) -> bool:
        return all(self)


class Judge:
    def __init__(self, problem: Problem) -> None:
        require_honoured(problem, _HONOURED, "A check")
        self.problem, self.equations = problem, list(rule_equations(problem))
        listed = (problem.endless or "").rpartition(",")[0]
        self.allowed, self.stock = allowed_values(problem), Counter(parse_values(listed) if listed else problem.values)
        self.own = set(problem.equations)

    def __call__(self, cells: Sequence[Number]) -> Verdict:
        excesses = [_excess(equation, cells) for equation in self.equations]
        sums, notation = self._likely_sums(excesses), notation_of(cells)
        total = sums[0] if sums else None

        def shown(number: Number) -> Number:
            return int(number) if number.denominator == 1 else Numeral.of(number, notation)

        found, correction = dict.fromkeys(self._faults(cells, excesses, total)), None
        if found and len(mends := self._mends(cells, excesses, sums)) == 1:
            ((cell, value),) = mends
            correction = Correction(place_name(cell, self.problem.shape), shown(cells[cell]), shown(value))
        failures = (Failure(f.line, shown(f.sum), shown(f.expected)) if type(f) is Failure else f for f in found)
        return Verdict(
            figure=self.problem.figure,
            families=self.problem.families,
            sum=None if total is None else shown(total),
            normal=sorted(cells) == list(range(1, len(cells) + 1)),
            repeats=len(set(cells)) < len(cells),
            failures=tuple(failures),
            correction=correction,
        )

    def _likely_sums(self, excesses: Sequence[Number]) -> list[Number]:
        """The stated one, or else those that the lines have, the commonest first."""
        if isinstance(self.problem.sum, int):
            return [self.problem.sum]
        sums = Counter(
            Fraction(excess, each.sum_coefficient) if excess % each.sum_coefficient else excess // each.sum_coefficient
            for each, excess in zip(self.equations, excesses, strict=True)
            if each.sum_coefficient
        )
        return [total for total, _ in sums.most_common(_MOST_SUMS)]

    def _mends(self, cells: Sequence[Number], excesses: Sequence[Number], sums: list[Number]) -> list[Guess]:
        guesses = {*by_equations(self.equations, excesses, sums or [0], cells)}
        guesses.update(guess for rule in other_rules(self.problem) for guess in by_rule(rule, cells))
        if uses_every_value(self.problem):
            guesses.update(by_values(self.stock, cells))
        mends = []
        for cell, value in guesses:
            if value.denominator == 1 or any(other.denominator > 1 for other in cells):
                mended = [*cells[:cell], value.numerator if value.denominator == 1 else value, *cells[cell + 1 :]]
                after = [_excess(equation, mended) for equation in self.equations]
                if not any(self._faults(mended, after, next(iter(self._likely_sums(after)), None))):
                    mends.append((cell, value))
            if mends[1:]:
                break
        return mends

    def _faults(
        self, cells: Sequence[Number], excesses: Sequence[Number], total: Number | None
    ) -> Iterator[Failure | Breach]:
        for equation, excess in zip(self.equations, excesses, strict=True):
            found, wanted = excess + equation.constant, equation.sum_coefficient * (total or 0) + equation.constant
            if found != wanted and equation.label in self.own:
                yield Breach(equation.label, "does not hold")
            elif found != wanted:
                scale = min(size for _, size in equation.terms)
                yield Failure(equation.label, Fraction(found, scale), Fraction(wanted, scale))
        for rule in self.problem._comparisons:
            if not _RELATIONS[rule.relation](_excess(rule, cells), rule.sum_coefficient * (total or 0)):
                yield Breach(rule.label, "does not hold")
        yield from breaches(other_rules(self.problem), cells)
        yield from self._wrong_values(cells)

    def _wrong_values(self, cells: Sequence[Number]) -> Iterator[Breach]:
        problem = self.problem
        for value, times in Counter(cells).items():
            copies = self.stock[value] or problem.values is None  # type: ignore[index]
            if problem.endless and value not in self.stock:
                copies = value.denominator == 1 and is_among(problem.endless, int(value))
            if not copies:
                yield Breach(written(value), "is not among the values")
            elif times > copies and not problem.repeats:
                yield Breach(written(value), f"is used {times} times")
        for cell, values in self.allowed.items():
            if cells[cell] not in values:
                yield Breach(cell_label(cell, problem.shape), f"may not be {written(cells[cell])}")


def breaches(rules: Iterable[LineRule], cells: Sequence[Number]) -> Iterator[Failure | Breach]:
    """Where a grid breaks these rules, as each of them tells it."""
    for rule in rules:
        filled = {line.label: [cells[cell] for cell in line.cells] for line in rule.lines}
        for line, phrase, numbers in rule.faults(filled):
            if phrase == WRONG_SUM:
                yield Failure(line, *numbers)
            else:
                yield Breach(line, phrase.format(*map(written, numbers)))


def _excess(rule: Equation | Comparison, cells: Sequence[Number]) -> Number:
    """Its left side, less its constant."""
    return sum(size * cells[cell] for cell, size in rule.terms) - rule.constant
