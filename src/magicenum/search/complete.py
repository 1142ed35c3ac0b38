"""One completion of a problem, with what is known of others; or the proof that there is none."""

from __future__ import annotations

import time
from collections.abc import Callable
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from magicenum.algebra.obstacles import find_obstacle
from magicenum.engines.propagate.grid import Square, restated
from magicenum.engines.propagate.solver import search_problem
from magicenum.model.errors import Impossible, InputError, TimeLimitError
from magicenum.model.problem import Problem, allowed_values, highest_power

if TYPE_CHECKING:
    from magicenum.algebra.solve import SolvedEquations

Tick = Callable[[float], object]
"""Called every few milliseconds with a rough share of the search that is done. It may raise to stop the work."""

EXHAUSTED = Impossible("a search of every possibility found none")

_ROUNDS_BEFORE_ALGEBRA = 30  # About as long as SymPy takes to load.
_ROUNDS_BEFORE_HANDING_OVER = 100
_ROUNDS_FOR_ANOTHER = 5


class Completion(NamedTuple):
    square: Square
    only: bool | None
    """Whether there is no other; None if a short search could not tell."""


HandOver = Callable[[Problem, Tick], Completion | Impossible | None]
"""Another search, for when this one is getting nowhere. It returns None if it would do no better."""


def clock(timeout: float | None, report: Tick, sentence: str) -> Tick:
    """Reports progress until the time is up, and then raises with a sentence that begins "Time ran out"."""
    start = time.monotonic()

    def tick(done: float) -> None:
        if timeout is not None and time.monotonic() - start > timeout:
            raise TimeLimitError(f"Time ran out after {timeout:g} s, {sentence}.")
        report(done)

    return tick


def find_completion(
    problem: Problem, generator: Random, tick: Tick, *, compare: bool, hand_over: HandOver
) -> Completion | Impossible:
    """For a problem with a list of values. With `compare`, look briefly for a second completion too."""
    if obstacle := find_obstacle(problem):
        return obstacle
    rounds = search_problem(problem, generator)
    for number, (new, done, last) in enumerate(rounds):
        if new:
            only = False if len(new) > 1 else True if last else None
            for later in islice(rounds, _ROUNDS_FOR_ANOTHER if compare and only is None else 0):
                if later.new or later.last:
                    return Completion(new[0], not later.new)
            return Completion(new[0], only)
        if last:
            break
        tick(done)
        if number == _ROUNDS_BEFORE_ALGEBRA and (obstacle := _algebraic_obstacle(problem)):
            return obstacle
        if number == _ROUNDS_BEFORE_HANDING_OVER and (outcome := hand_over(problem, tick)):
            return outcome
    return EXHAUSTED


def _algebraic_obstacle(problem: Problem) -> Impossible | None:
    """The search cannot see that the equations need fractions, as those of a pandiagonal square of order 6 do."""
    from magicenum.algebra.solve import solve

    solved = solve(problem)
    return solved if isinstance(solved, Impossible) else None


def can_solve_over_integers(problem: Problem) -> bool:
    return highest_power(problem) == 1 and all(len(values) == 1 for values in allowed_values(problem).values())


def solve_over_integers(problem: Problem) -> Completion | Impossible | SolvedEquations:
    """For a problem that allows any values. Formulas stand for infinitely many completions."""
    from magicenum.algebra.solve import solve

    if not can_solve_over_integers(problem):
        raise InputError("Powers, and clues with several values, need a list of values, not 'any'.")
    if obstacle := find_obstacle(problem):
        return obstacle
    solved = solve(problem)
    if isinstance(solved, Impossible) and not isinstance(solve(restated(problem, repeats=True)), Impossible):
        return Impossible(f"{solved.reason} (allow that with --repeats)")
    if isinstance(solved, Impossible) or solved.free:
        return solved
    return Completion(tuple(formula.constant for formula in solved.forced[: problem.size]), only=True)
