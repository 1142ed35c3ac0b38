"""What `solve` finds: the answer, what is known of it, and the way there."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.display import Grid
from magicenum.formats.exact import exact_array, exact_number
from magicenum.formats.numerals import Notation, Numeral
from magicenum.formats.read import PrintedPuzzle
from magicenum.model.errors import Impossible, InputError, quoted
from magicenum.model.problem import Problem, has_magic_rows, has_normal_values, restated
from magicenum.model.values import format_values
from magicenum.run.settings import Settings
from magicenum.verbs.clues import require_no_other_sum
from magicenum.verbs.filler.readings import CONTRADICTION, fill
from magicenum.verbs.filler.search import Completion
from magicenum.verbs.letters import Letters

if TYPE_CHECKING:
    from magicenum.school.wording import PupilStep

MAX_DIGITS = 100
_WIDER_READINGS = {"distinct": "distinct whole numbers", "any": "fractions and repeats allowed"}


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """It is true if there is an answer, and NumPy takes it for its square."""

    verdict: str
    """What the other fields say, in a sentence; or why there is no answer."""
    square: NDArray[Any] | None = None
    """Of int64 if that holds every cell, and otherwise of ints and Fractions, which print as the puzzle's do."""
    values: str | None = None
    """The reading that gave the answer: "normal", "distinct" (whole numbers), "any" (numbers) or "listed"."""
    only: bool | None = None
    """Whether that reading has no other answer; None if the search for one was cut short."""
    sum: int | Fraction | None = None
    product: int | Fraction | None = None
    """Of each line of a multiplicative square, which has no `sum`."""
    letters: Mapping[str, int | Fraction] = field(default_factory=dict)
    """What each letter in the cells stands for."""
    steps: tuple[PupilStep, ...] = ()
    difficulty: str | None = None

    def __bool__(self) -> bool:
        return self.square is not None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.square, dtype)

    def __repr__(self) -> str:
        steps = [f"{number}. {step}" for number, step in enumerate(self.steps, start=1)]
        return "\n".join([*steps, *([str(self.square)] if self else []), self.verdict])


class PosedPuzzle:
    """A puzzle with its families and values. Those are the normal ones, unless the user or the puzzle `listed` them."""

    def __init__(self, puzzle: PrintedPuzzle, rules: Problem, listed: bool) -> None:
        self.puzzle, self.listed, self.letters, self.adds = puzzle, listed, Letters(puzzle), has_magic_rows(rules)
        if self.adds and puzzle.product is not None:
            raise InputError(f"The puzzle has the product {puzzle.product}, so it needs -f multiplicative.")
        if not self.adds and (puzzle.sum is not None or self.letters.equations):
            fault = "a sum" if puzzle.sum is not None else "one letter in several cells"
            raise InputError(f"solve cannot take a multiplicative puzzle with {fault}; `complete` takes more rules.")
        self.rules = restated(rules, equations=self.letters.equations) if self.letters.equations else rules
        stated = [*(cell for row in puzzle.cells for cell in row), puzzle.sum if self.adds else puzzle.product]
        self.known = {key: Numeral.of(value, puzzle.notation) for key, value in enumerate(stated) if value is not None}
        denominator = 1
        for value in self.known.values():
            if max(abs(value), denominator := math.lcm(denominator, value.denominator)) >= 10**MAX_DIGITS:
                raise InputError(
                    f"A puzzle's numbers, and their common denominator, may have up to {MAX_DIGITS} digits."
                )

    def solve(self, explain: bool, settings: Settings) -> Solution:
        puzzle, rules, control = self.puzzle, self.rules, settings.control
        if self.adds:
            answer = fill(rules, self.known, self.listed, settings)
        else:
            from magicenum.verbs.filler.products import Exponents

            answer = Exponents(rules, self.known, settings).answer(self.listed, puzzle.unexplained)
        if answer is CONTRADICTION:
            from magicenum.school.wording import misprint

            steps, reason = misprint(rules, self.known, puzzle.notation, control)
            return Solution(f"There is no answer: {reason or answer.reason}.", steps=steps if explain else ())
        if isinstance(answer, Impossible):
            return Solution(self._refutation(answer.reason))
        common = Fraction((sum if self.adds else math.prod)(answer.square[: len(puzzle.cells)]))
        if self.adds and puzzle.sum is None:
            require_no_other_sum(puzzle, rules, common, self.listed, control)
        solution = self._solution(answer, common)
        if not explain:
            return solution
        from magicenum.school.wording import explained

        knows_values = answer.reading == "listed"
        steps, difficulty = explained(
            rules, self.known, [*answer.square, common], puzzle.notation, knows_values, control
        )
        return replace(solution, steps=steps, difficulty=difficulty)

    def _solution(self, answer: Completion, common: Fraction) -> Solution:
        notation, values = self.puzzle.notation, self.letters.values_in(answer.square)
        wider = _WIDER_READINGS.get(answer.reading)
        others = "infinitely many" if answer.reading == "any" or (wider and self.adds) else "several"
        which = {True: "the only answer", False: f"one of {others} answers", None: "an answer"}[answer.only]
        facts = [
            f"the sum is {_with_unit(common, notation)}" if self.adds else f"the product is {notation.write(common)}"
        ]
        facts += [f"{letter} = {notation.write(value)}" for letter, value in values.items()]
        doubt = ", and the search for another was cut short" * (answer.only is None)
        is_normal = not wider and (not self.listed or (self.puzzle.values and has_normal_values(self.rules)))
        return Solution(
            f"This is {which} with {wider or self._numbers}; {', '.join(facts)}{doubt}.",
            exact_array(answer.square, notation).reshape(self.rules.shape).view(Grid),
            "normal" if is_normal else answer.reading,
            answer.only,
            exact_number(common, notation) if self.adds else None,
            None if self.adds else exact_number(common, notation),
            {letter: exact_number(value, notation) for letter, value in values.items()},
        )

    def _refutation(self, reason: str) -> str:
        if not self.adds:
            return f"There is no answer{f' with {self._numbers}' * self.listed}: {reason}."
        advice = "" if self.listed else "; this family takes other numbers only if they are listed with --values"
        return f"There is no answer with {self._numbers}, as {reason}{advice}."

    @property
    def _numbers(self) -> str:
        spec = format_values(self.rules.values or ())
        return f"the numbers {quoted(spec.replace('..', ' to ').replace(',', ', '))[1:-1]}"


def _with_unit(value: Fraction, notation: Notation) -> str:
    text, unit = notation.write(value), notation.unit
    return f"{unit}{text}" if unit in ("$", "£", "¥") else f"{text}{' ' * (len(unit) > 1)}{unit}"
