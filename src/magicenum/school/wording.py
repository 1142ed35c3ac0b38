"""Deductions in words and sums that a pupil can check."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from magicenum.control import Control
from magicenum.formats.exact import exact_number
from magicenum.formats.numerals import Notation
from magicenum.model.problem import Problem, has_magic_rows
from magicenum.school.deductions import Deduction, Number, Pupil, Relation, combined, difficulty_of

_MOST_LISTED = 9


class PupilStep(NamedTuple):
    text: str
    cell: tuple[int, int] | None
    """The row and column that it fills, from 0; None for the step that finds the sum."""
    value: Number
    guess: bool
    uses: tuple[tuple[int, int], ...]
    """The cells of the lines that it reasons from."""
    working: str
    """The arithmetic that the text ends with, if any."""

    def __str__(self) -> str:
        return self.text


def explained(
    rules: Problem,
    given: Mapping[int, Number],
    answer: Sequence[Number],
    notation: Notation,
    knows_values: bool,
    control: Control,
) -> tuple[tuple[PupilStep, ...], str]:
    """The steps to an answer, whose last number is its sum or product, and their difficulty."""
    if has_magic_rows(rules):
        narrator, steps = Narrator, list(Pupil(rules, control, knows_values).deduce(given, answer))
    else:  # Which lines give which cell does not depend on the numbers.
        pupil = Pupil(Problem(rules.order), control, knows_values=False)
        narrator, steps = ProductNarrator, list(pupil.deduce(dict.fromkeys(given, 0), [0] * rules.size))
    return tuple(map(narrator(rules, dict(enumerate(answer)), notation).tell, steps)), difficulty_of(steps, rules)


def misprint(
    rules: Problem, given: Mapping[int, Number], notation: Notation, control: Control
) -> tuple[tuple[PupilStep, ...], str | None]:
    """The steps that fill in what is forced until a line comes out wrong; and if one does, a clause that says so."""
    pupil, known = Pupil(rules, control, knows_values=False), dict(given)
    narrator, deductions, forced = Narrator(rules, known, notation), pupil.deduce(given), []
    while not (wrong := pupil.broken_rule(known)) and (deduction := next(deductions, None)):
        known[deduction.unknown] = deduction.value
        forced.append(deduction)
    return tuple(map(narrator.tell, forced)), wrong and narrator.tell_of_conflict(forced, wrong)


class Narrator:
    common, actions, agree = "the sum", ("add", "take away"), "add up to"

    def __init__(self, problem: Problem, known: Mapping[int, Number], notation: Notation) -> None:
        """`known` has every unknown that the steps use or find."""
        self.problem, self.known, self.notation, self.write = problem, known, notation, notation.write

    def tell(self, step: Deduction) -> PupilStep:
        step, order, size = step._replace(value=self.known[step.unknown]), self.problem.shape[0], self.problem.size
        working = self._working(step) if step.rules else ""
        if step.kind == "total":
            working = f"{sum(self.problem.values or ())} ÷ {order} = {self.write(step.value)}"
        used = {cell for _, rule in step.rules for cell in rule.factors}.union(*(need.cells for need in step.needs))
        return PupilStep(
            self._by_row_and_column(self._words(step)) + working,
            divmod(step.unknown, order) if step.unknown < size else None,
            exact_number(step.value, self.notation),
            step.kind == "guess",
            tuple(divmod(cell, order) for cell in sorted(used - {size})),
            working,
        )

    def _by_row_and_column(self, text: str) -> str:
        """Some rules' labels count their cells straight through."""
        return re.sub(r"\bc([0-9]+)\b", lambda match: self.name(int(match[1]) - 1), text)

    def _words(self, step: Deduction) -> str:
        name, value = self.name(step.unknown), self.write(step.value)
        match step.kind:
            case "total":
                total, rows = sum(self.problem.values or ()), self.problem.order
                return f"the sum: all the numbers add up to {total}, in {rows} equal rows: "
            case "line":
                return f"{name} from {step.rules[0][1].label}: "
            case "lines":
                return f"{name}: {self._combining(step.rules)}, so "
            case "number":
                needs = (
                    f"{need.label} needs {self.write(need.rest)} more, from among {self._listed(sorted(need.numbers))}"
                    for need in step.needs
                )
                return f"{name} = {value}, the only unused number that fits{': ' * bool(step.needs)}{'; '.join(needs)}"
            case "place":
                labels = _joined([need.label for need in step.needs], "or")
                reason = f": no unused numbers go with it to complete {labels}" if labels else ""
                return f"{name} = {value}, as {value} has no other place{reason}"
        if not step.choices:
            return f"a guess is needed: nothing fixes {name}, so choose {name} = {value}"
        many = len(step.choices) > _MOST_LISTED
        choices = f"any of {len(step.choices):,} numbers" if many else self._listed(step.choices, "or")
        return f"a guess is needed: {name} could be {choices}; try {name} = {value}"

    def tell_of_conflict(self, forced: Sequence[Deduction], rule: Relation) -> str:
        """A clause about a line that, with the forced numbers, does not have its share of the sum."""
        size, factor = self.problem.size, self._common_factor(rule)
        found = sum(times // factor * self.known[cell] for cell, times in rule.factors.items() if cell < size)
        wanted = Fraction(rule.constant - rule.factors.get(size, 0) * self.known[size], factor)
        causes = [
            f"{step.rules[0][1].label} makes the sum {self.write(step.value)}"
            if (step.kind, step.unknown) == ("line", size)
            else f"{self.name(step.unknown)} must be {self.write(step.value)}"
            for step in forced
        ]
        start = "once the forced cells are filled in, " if len(causes) > 3 else causes and f"{_joined(causes)}, but "
        label = self._by_row_and_column(rule.label)
        if rule.label in self.problem.equations:
            return f"{start or ''}the letters need {label}"
        return f"{start or ''}{label} adds up to {self.write(found)}, not {self.write(wanted)}"

    def name(self, unknown: int) -> str:
        row, column = divmod(unknown, self.problem.shape[1])
        return self.common if unknown == self.problem.size else f"r{row + 1}c{column + 1}"

    def _combining(self, rules: Sequence[tuple[int, Relation]]) -> str:
        # A short line's rule was multiplied up to clear a fraction of the sum.
        counts = [times * self._common_factor(rule) for times, rule in rules]
        common = math.gcd(*counts)
        named = [(count // common, rule.label) for count, (_, rule) in zip(counts, rules, strict=True)]
        added, removed = ([_times(abs(count), label) for count, label in named if sign * count > 0] for sign in (1, -1))
        total = combined(rules)
        equation = " = ".join(self._side(total, sign) for sign in (1, -1))
        if len(added) == len(removed) == 1 and self.problem.size not in total.factors and not total.constant:
            return f"{added[0]} and {removed[0]} {self.agree} the same, which leaves {equation}"
        done = zip(self.actions, (added, removed), strict=True)
        return (
            f"{', and '.join(f'{verb} {_joined(labels)}' for verb, labels in done if labels)}; that leaves {equation}"
        )

    def _side(self, rule: Relation, sign: int) -> str:
        terms = [
            _times(abs(factor), self.name(unknown)) for unknown, factor in rule.factors.items() if sign * factor > 0
        ]
        return " + ".join(terms + [self.write(abs(rule.constant))] * (sign * rule.constant < 0)) or "0"

    def _working(self, step: Deduction) -> str:
        rule, size = combined(step.rules), self.problem.size
        divisor, value = rule.factors[step.unknown], self.write(step.value)
        others = sorted(rule.factors.keys() - {step.unknown}, key=lambda unknown: (unknown != size, unknown))
        terms = [(-rule.factors[unknown], self.known[unknown]) for unknown in others]
        if size in others and divisor == self._common_factor(rule) > 1 and terms[0][0] > 0 and not rule.constant:
            # The cells of a short line have their share of the sum.
            share = f"{self._added(terms[:1])} ÷ {divisor}"
            return " ".join([share, *(self._term(times // divisor, cell) for times, cell in terms[1:]), "=", value])
        terms = sorted([(1, rule.constant)] * bool(rule.constant) + terms, key=lambda term: term[0] < 0)
        working = self._added(terms)
        if divisor > 1:
            working = f"({working}) ÷ {divisor}" if len(terms) > 1 else f"{working} ÷ {divisor}"
        return f"{working} = {value}" if " " in working else f"it is {value}"

    def _added(self, terms: Sequence[tuple[int, Number]]) -> str:
        (times, first), *others = terms if terms and terms[0][0] > 0 else [(1, 0), *terms]
        start = self.write(first) if times == 1 else _times(times, self._operand(first))
        return " ".join([start, *(self._term(*term) for term in others)])

    def _term(self, times: int, value: Number) -> str:
        return f"{'+' if times > 0 else '−'} {_times(abs(times), self._operand(value))}"

    def _operand(self, value: Number) -> str:
        return f"({self.write(value)})" if value < 0 else self.write(value)

    def _common_factor(self, rule: Relation) -> int:
        return math.gcd(*(factor for unknown, factor in rule.factors.items() if unknown < self.problem.size)) or 1

    def _listed(self, numbers: Iterable[Number], last: str = "and") -> str:
        return _joined(list(map(self.write, numbers)), last)


class ProductNarrator(Narrator):
    """For deductions about exponents: to add those is to multiply."""

    common, actions, agree = "the product", ("multiply", "divide by"), "multiply to"

    def _side(self, rule: Relation, sign: int) -> str:
        powers = [_raised(self.name(key), abs(factor)) for key, factor in rule.factors.items() if sign * factor > 0]
        return " × ".join(powers) or "1"

    def _working(self, step: Deduction) -> str:
        factors = combined(step.rules).factors
        root, others = factors[step.unknown], sorted(factors.keys() - {step.unknown}, key=lambda key: factors[key] > 0)
        terms = [
            f"{'×' if factors[key] < 0 else '÷'} {_raised(self.write(self.known[key]), abs(factors[key]))}"
            for key in others
        ]
        working = " ".join(["1", *terms]).removeprefix("1 × ")
        if root > 1:
            working = {2: "√({})", 3: "∛({})"}.get(root, f"({{}})^(1/{root})").format(working)
        return f"{working} = {self.write(step.value)}"


def _raised(text: str, power: int) -> str:
    base = f"({text})" if re.search("[ /]", text) and (power > 1 or "/" in text) else text
    return base if power == 1 else base + str(power).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _times(times: int, text: str) -> str:
    return text if times == 1 else f"{times} × {text}"


def _joined(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
