"""Puzzles: blank the cells of a random square, in random order, for as long as its completion stays unique."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from magicenum.algebra.group import Elements
from magicenum.control import Control
from magicenum.engines.choose import able_to
from magicenum.engines.players import Square
from magicenum.model.cells import Permutation
from magicenum.model.errors import Impossible, InputError, NoSquareError, TooLargeError, quoted
from magicenum.model.features import require_honoured
from magicenum.model.motions import rigid_motions
from magicenum.model.numbers import whole_number
from magicenum.model.problem import Problem, allowed_values
from magicenum.run.job import count_motions
from magicenum.run.settings import Settings
from magicenum.school import PUPILS_FEATURES
from magicenum.school.deductions import Pupil, difficulty_of
from magicenum.verbs.filler.search import find_completion, is_only, provers

_SECONDS_PER_PROOF, _SECONDS_PER_PUZZLE = 0.2, 10.0
"""Of work, so that a seed always gives the same puzzles."""
_SQUARES_PER_PUZZLE = 300


class Puzzle(NamedTuple):
    answer: Square
    givens: frozenset[int]


class Setter:
    def __init__(
        self,
        problem: Problem,
        givens: int | None,
        generator: Random,
        control: Control,
        unique: bool = False,
        difficulty: str | None = None,
        sum_is_shown: bool = False,
    ) -> None:
        if difficulty:
            require_honoured(problem, PUPILS_FEATURES, "A difficulty is judged by equal sums, so it")
        self.difficulty, self.sum_is_shown, self.pupil = difficulty, sum_is_shown, Pupil(problem, control)
        self.problem, self.givens, self.generator, self.control = problem, givens, generator, control
        self.allowed = allowed_values(problem)
        self.reasoners = [engine.is_forced for engine in able_to("prove none", problem).values() if engine.is_forced]
        self.fixed = {cell for cell, values in self.allowed.items() if len(values) == 1}
        if givens is not None and whole_number(givens, "The number of givens", least=0) > problem.size:
            raise InputError(f"A grid of {problem.size} cells cannot have {quoted(givens)} givens.")
        if givens is not None and givens < len(self.fixed):
            raise InputError(f"The {len(self.fixed)} clues are always shown, so {givens} givens are too few.")
        self.isometries = _motions(problem, control) if unique else ()
        self.made: set[object] = set()
        self.seconds = 0.0

    def make(self, answers: Iterator[Square]) -> Puzzle:
        """A puzzle unlike those made before, from one of these squares."""
        self.seconds, fewest = 0.0, self.problem.size
        for answer in islice(answers, _SQUARES_PER_PUZZLE):
            givens = self._thin_out(answer)
            fewest = min(fewest, len(givens))
            images = (tuple(answer[cell] for cell in isometry) for isometry in self.isometries)
            identity = min(images) if self.isometries else frozenset((cell, answer[cell]) for cell in givens)
            if self.givens in (None, len(givens)) and identity not in self.made and self._is_as_hard(answer, givens):
                self.made.add(identity)
                return Puzzle(answer, frozenset(givens))
            if self.seconds > _SECONDS_PER_PUZZLE:
                break
        if self.made:
            other = "another difficulty" if self.difficulty else "more --givens"
            raise TooLargeError(f"Found only {len(self.made):,} different puzzles; ask for fewer, or for {other}.")
        if self.difficulty:
            advice = "another difficulty" if self.givens is None else f"another number of givens than {self.givens}"
            raise TooLargeError(f"Found no {self.difficulty} puzzle; ask for {advice}.")
        raise TooLargeError(f"Found no puzzle with only {self.givens} givens; the fewest reached was {fewest}.")

    def _thin_out(self, answer: Square) -> set[int]:
        """First blank what can be reasoned back; then, if fewer givens are wanted, what needs trial and error."""
        givens = set(range(len(answer)))
        for by_trial in [False] if self.givens is None or self.difficulty else [False, True]:
            loose = sorted(givens - self.fixed)
            for cell in self.generator.sample(loose, len(loose)):
                self.control.report(0.0)
                if len(givens) != self.givens and self._may_go(cell, answer, givens, by_trial):
                    givens.remove(cell)
        return givens

    def _is_as_hard(self, answer: Square, givens: set[int]) -> bool:
        steps = self.pupil.solve(answer, givens, self.sum_is_shown)
        return not self.difficulty or difficulty_of(steps, self.problem) == self.difficulty

    def _may_go(self, cell: int, answer: Square, givens: set[int], by_trial: bool) -> bool:
        """Whether the other givens are enough. A cell stays given while that is in doubt."""
        if self.difficulty:  # Even a hard puzzle needs no guess, so its steps prove that it has one answer.
            steps = self.pupil.solve(answer, givens - {cell}, self.sum_is_shown)
            if self.difficulty == "medium":
                return difficulty_of(steps, self.problem) != "hard"
            return all(step.is_routine if self.difficulty == "easy" else step.is_fair for step in steps)
        allowed = self.allowed | {other: frozenset([answer[other]]) for other in givens if other != cell}
        if not by_trial:
            return any(is_forced(self.problem, allowed) for is_forced in self.reasoners)
        # The grid had one completion, so any other must differ in this cell.
        allowed[cell] = allowed.get(cell, frozenset(self.problem.values or ())) - {answer[cell]}
        turns = provers(self.problem, self.generator, self.control, allowed)
        only = is_only(answer, turns, _SECONDS_PER_PROOF)
        self.seconds += turns.board.clock
        return bool(only)


def make_puzzles(setter: Setter, size: int, settings: Settings) -> list[Puzzle]:
    made, quiet = [], settings._replace(control=setter.control)

    def squares() -> Iterator[Square]:
        while not isinstance(found := find_completion(setter.problem, setter.generator, quiet), Impossible):
            yield found.square
        raise NoSquareError(f"There is no such square to make a puzzle from, because {found.reason}.")

    for _ in range(size):
        made.append(setter.make(squares()))
        settings.control.report(len(made) / size)
    return made


def _motions(problem: Problem, control: Control) -> tuple[Permutation, ...]:
    count_motions(problem, control)  # It refuses what has none.
    if not problem.lines:
        return rigid_motions(problem)
    from magicenum.algebra.symmetry import symmetries_of_lines

    return tuple(Elements(control.during("planning", symmetries_of_lines, problem).chain, problem.size))
