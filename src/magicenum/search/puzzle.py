"""Puzzles: blank the cells of a random square, in random order, for as long as its completion stays unique."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from magicenum._native.completion import Tree
from magicenum.engines.propagate.grid import Allowed, Square, problem_rules, reduce
from magicenum.engines.propagate.solver import search
from magicenum.model.cells import rotations_and_reflections
from magicenum.model.errors import InputError, TooLargeError
from magicenum.model.numbers import whole_number
from magicenum.model.problem import Problem, allowed_values

_ROUNDS_PER_PROOF = 20
_ROUNDS_PER_PUZZLE = 1_000
_SQUARES_PER_PUZZLE = 300


class Puzzle(NamedTuple):
    answer: Square
    givens: frozenset[int]


class Setter:
    """`tick` is called between steps of a few milliseconds, and may raise to stop the work."""

    def __init__(
        self, problem: Problem, givens: int | None, generator: Random, tick: Callable[[], object], unique: bool = False
    ) -> None:
        self.problem, self.givens, self.generator, self.tick = problem, givens, generator, tick
        self.allowed = allowed_values(problem)
        self.rules = problem_rules(problem, self.allowed)
        self.fixed = {cell for cell, values in self.allowed.items() if len(values) == 1}
        if givens is not None and whole_number(givens, "The number of givens", least=0) > problem.size:
            raise InputError(f"A grid of {problem.size} cells cannot have {givens} givens.")
        if givens is not None and givens < len(self.fixed):
            raise InputError(f"The {len(self.fixed)} clues are always shown, so {givens} givens are too few.")
        if unique and problem.order is None:
            raise InputError(f"unique is for squares only, and the shape {list(problem.shape)} is not one.")
        self.isometries = rotations_and_reflections(problem.order or 0) if unique else ()
        self.made: set[object] = set()
        self.rounds = 0

    def make(self, answers: Iterator[Square]) -> Puzzle:
        """A puzzle unlike those made before, from one of these squares."""
        self.rounds, fewest = 0, self.problem.size
        for answer in islice(answers, _SQUARES_PER_PUZZLE):
            givens = self._thin_out(answer)
            fewest = min(fewest, len(givens))
            images = (tuple(answer[cell] for cell in isometry) for isometry in self.isometries)
            identity = min(images) if self.isometries else frozenset((cell, answer[cell]) for cell in givens)
            if self.givens in (None, len(givens)) and identity not in self.made:
                self.made.add(identity)
                return Puzzle(answer, frozenset(givens))
            if self.rounds > _ROUNDS_PER_PUZZLE:
                break
        if self.made:
            raise TooLargeError(
                f"Found only {len(self.made):,} different puzzles; ask for fewer, or for more --givens."
            )
        raise TooLargeError(f"Found no puzzle with only {self.givens} givens; the fewest reached was {fewest}.")

    def _thin_out(self, answer: Square) -> set[int]:
        """First blank what can be reasoned back; then, if fewer givens are wanted, what needs trial and error."""
        shown = {cell: frozenset([value]) for cell, value in enumerate(answer)}
        givens = set(shown)
        for may_go in (self._needs_no_guess, self._has_no_rival)[: 1 if self.givens is None else 2]:
            loose = sorted(givens - self.fixed)
            for cell in self.generator.sample(loose, len(loose)):
                self.tick()
                rest = self.allowed | {other: shown[other] for other in givens if other != cell}
                if len(givens) != self.givens and may_go(rest, cell, answer[cell]):
                    givens.remove(cell)
        return givens

    def _needs_no_guess(self, allowed: Allowed, cell: int, value: int) -> bool:
        grid = reduce(self.problem, allowed, self.rules)
        assert grid
        tree = Tree(grid)
        return tree.run(work=1, limit=1) == 1 and tree.finished

    def _has_no_rival(self, allowed: Allowed, cell: int, value: int) -> bool:
        """The grid had one completion, so any other must differ in this cell. A cell stays given while in doubt."""
        others = allowed.get(cell, frozenset(self.problem.values or ())) - {value}
        grid = reduce(self.problem, {**allowed, cell: others}, self.rules)
        for found in islice(search(grid, self.generator), _ROUNDS_PER_PROOF):
            if found.new or found.last:
                return not found.new
            self.rounds += 1
            self.tick()
        return False
