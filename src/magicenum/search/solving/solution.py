"""What `solve` finds: the answer, what is known of it, and the way there."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.display import Grid
from magicenum.formats.exact import exact_array, exact_number
from magicenum.formats.numerals import Numeral
from magicenum.formats.read import PrintedPuzzle
from magicenum.model.errors import Impossible, InputError, quoted
from magicenum.model.features import first_unhonoured
from magicenum.model.problem import Problem
from magicenum.model.values import format_values
from magicenum.search.settings import Settings
from magicenum.search.solving.deductions import PUPILS_FEATURES, Deduction, Number, Pupil, difficulty_of
from magicenum.search.solving.readings import CONTRADICTION, Answer, Known, find_answer
from magicenum.search.solving.wording import Narrator

MAX_DIGITS = 100


class Step(NamedTuple):
    text: str
    cell: tuple[int, int] | None
    """The row and column that it fills, from 0; None for the step that finds the sum."""
    value: Number
    guess: bool
    uses: tuple[tuple[int, int], ...]
    """The cells of the lines that it reasons from."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """It is true if there is an answer, and NumPy takes it for its square."""

    square: NDArray[Any] | None
    """Of int64 if that holds every cell, and otherwise of ints and Fractions, which print as the puzzle's do."""
    sum: Number | None
    values: str | None
    """The reading that gave the answer: "normal", "distinct" (whole numbers), "any" (numbers) or "listed"."""
    only: bool | None
    """Whether that reading has no other answer; None if the search for one was cut short."""
    verdict: str
    """All that in a sentence; or why there is no answer."""
    steps: tuple[Step, ...] = ()
    difficulty: str | None = None

    def __bool__(self) -> bool:
        return self.square is not None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.square, dtype)

    def __repr__(self) -> str:
        steps = [f"{number}. {step}" for number, step in enumerate(self.steps, start=1)]
        return "\n".join(
            [
                *steps,
                *([] if self.square is None else [str(self.square)]),
                self.verdict,
            ]
        )


def solve_each(
    puzzles: list[PrintedPuzzle], rules: Mapping[int, Problem], listed: bool, explain: bool, settings: Settings
) -> Iterator[Solution]:
    """`rules` has for each order the families and the values, which were `listed` by the user or are normal."""
    control = settings.control
    control.overdue = "Time ran out after {:g} s, before an answer was found or ruled out."
    for problem in rules.values():
        if phrase := first_unhonoured(problem, PUPILS_FEATURES):
            raise InputError(f"solve reasons from equal sums, so it cannot take {phrase}; `complete` can.")
    for puzzle in puzzles:
        _require_short_numbers(_known(puzzle))
    each = settings._replace(control=control.without_progress()) if len(puzzles) > 1 else settings
    for number, puzzle in enumerate(puzzles):
        with control.phase("solving"):
            control.report(number / len(puzzles))
            solution = _solve(puzzle, rules[len(puzzle.cells)], listed, explain, each)
        yield solution


def _known(puzzle: PrintedPuzzle) -> Known:
    stated = [*(cell for row in puzzle.cells for cell in row), puzzle.sum]
    return {key: Numeral.of(value, puzzle.notation) for key, value in enumerate(stated) if value is not None}


def _require_short_numbers(known: Known) -> None:
    denominator = 1
    for value in known.values():
        denominator = math.lcm(denominator, value.denominator)
        if max(abs(value), denominator) >= 10**MAX_DIGITS:
            raise InputError(f"A puzzle's numbers, and their common denominator, may have up to {MAX_DIGITS} digits.")


def _solve(puzzle: PrintedPuzzle, rules: Problem, listed: bool, explain: bool, settings: Settings) -> Solution:
    known = _known(puzzle)
    answer = find_answer(rules, known, listed, settings)
    if answer is CONTRADICTION:
        solution = _contradiction(puzzle, rules, known, settings)
        return solution if explain else replace(solution, steps=())
    if isinstance(answer, Impossible):
        advice = "" if listed else "; this family takes other numbers only if they are listed with --values"
        verdict = f"There is no answer with {_numbers(rules)}, as {answer.reason}{advice}."
        return Solution(None, None, None, None, verdict)
    total = sum(answer.cells) / Fraction(len(puzzle.cells))
    square = exact_array(answer.cells, puzzle.notation).reshape(rules.shape).view(Grid)
    verdict = _verdict(answer, rules, puzzle.notation.write(total))
    solution = Solution(square, exact_number(total, puzzle.notation), answer.reading, answer.only, verdict)
    if not explain:
        return solution
    pupil = Pupil(rules, settings.control, knows_values=answer.reading in ("normal", "listed"))
    deductions = list(pupil.deduce(known, answer.cells))
    narrator = Narrator(rules, dict(enumerate([*answer.cells, total])), puzzle.notation.write)
    steps = tuple(_step(each, narrator, puzzle) for each in deductions)
    return replace(solution, steps=steps, difficulty=difficulty_of(deductions, rules))


def _contradiction(puzzle: PrintedPuzzle, rules: Problem, given: Known, settings: Settings) -> Solution:
    """Fill in what is forced until a line comes out wrong, which is how a misprint is found."""
    pupil, known = Pupil(rules, settings.control, knows_values=False), dict[int, Number](given)
    narrator, deductions, forced = Narrator(rules, known, puzzle.notation.write), pupil.deduce(given), []
    while not (wrong := pupil.broken_rule(known)) and (deduction := next(deductions, None)):
        known[deduction.unknown] = deduction.value
        forced.append(deduction)
    steps = tuple(_step(each, narrator, puzzle) for each in forced)
    reason = narrator.tell_of_conflict(forced, wrong) if wrong else CONTRADICTION.reason
    return Solution(None, None, None, None, f"There is no answer: {reason}.", steps)


def _step(deduction: Deduction, narrator: Narrator, puzzle: PrintedPuzzle) -> Step:
    order = len(puzzle.cells)
    used = {cell for _, rule in deduction.rules for cell in rule.factors if cell < order**2}
    used |= {cell for need in deduction.needs for cell in need.cells}
    return Step(
        narrator.tell(deduction),
        divmod(deduction.unknown, order) if deduction.unknown < order**2 else None,
        exact_number(deduction.value, puzzle.notation),
        deduction.kind == "guess",
        tuple(divmod(cell, order) for cell in sorted(used)),
    )


def _verdict(answer: Answer, rules: Problem, total: str) -> str:
    wider = {"distinct": "distinct whole numbers", "any": "fractions and repeats allowed"}.get(answer.reading)
    others = "infinitely many" if wider else "several"
    which = {True: "the only answer", False: f"one of {others} answers", None: "an answer"}[answer.only]
    doubt = ", and the search for another was cut short" * (answer.only is None)
    return f"This is {which} with {wider or _numbers(rules)}; the sum is {total}{doubt}."


def _numbers(rules: Problem) -> str:
    return f"the numbers {quoted(format_values(rules.values or ()).replace('..', ' to ').replace(',', ', '))[1:-1]}"
