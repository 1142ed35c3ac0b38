"""Completing a grid, and setting puzzles."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from random import Random
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.api.given import given_squares
from magicenum.engines.propagate.grid import Square, restated
from magicenum.model.cells import Shape, cell_label
from magicenum.model.errors import Impossible, InputError, warn
from magicenum.model.numbers import time_limit, whole_number
from magicenum.model.problem import FamilyLike, Problem, allowed_values, as_problem, highest_power
from magicenum.model.values import ValuesLike, parse_values
from magicenum.progress_bar import Report, reporting
from magicenum.search.complete import (
    EXHAUSTED,
    Completion,
    Tick,
    can_solve_over_integers,
    clock,
    find_completion,
    solve_over_integers,
)
from magicenum.search.puzzle import Puzzle, Setter

if TYPE_CHECKING:
    from magicenum.algebra.solve import SolvedEquations

MAX_PUZZLES = 100_000
_WORTH_ENUMERATING_SECONDS = 3600.0
_MOST_BLANKS_ENUMERATED = 64


def complete(
    grid: Any,
    family: FamilyLike | None = None,
    *,
    values: ValuesLike | None = None,
    repeats: bool = False,
    sum: int | Literal["unknown"] | None = None,
    equations: str | Iterable[str] = (),
    seed: int | None = None,
    timeout: float | None = None,
    progress: bool | Report | None = None,
) -> NDArray[Any] | None:
    """One way to fill the blanks of a grid, as an int64 array; None only if it is proved that there is none.

    `grid` is a square array or nested lists, an order (for an empty grid), or a Problem. Blanks are masked, None,
    NaN, or 0 unless that is among the `values`. The other arguments are those of Problem. Without `values`,
    clues that cannot be a normal square's are completed with any integers, with a warning, if that leaves one way.

    The same arguments give the same completion; `seed` picks another. Running out of `timeout` raises TimeLimitError.
    """
    if isinstance(grid, Problem):
        if family is not None or values is not None or repeats or sum is not None or equations:
            raise InputError("A Problem carries its own families, values and rules; pass them to Problem instead.")
        problem = grid
    else:
        values = list(values) if isinstance(values, Iterator) else values
        order, clues = _read_grid(grid, values)
        problem = Problem(order, family, values=values, repeats=repeats, sum=sum, clues=clues, equations=equations)
    default_values = values is None and problem is not grid
    outcome, abnormal = answer(problem, default_values, seed=seed, timeout=timeout, progress=progress)
    if isinstance(outcome, Impossible):
        return None
    if not isinstance(outcome, Completion):
        start = f"As {abnormal}, any integers were tried, and there" if abnormal else "There"
        raise InputError(f"{start} are infinitely many completions; list the values, or see `formulas` for them all.")
    if abnormal:
        warn(f"As {abnormal}, any integers were allowed.")
    return as_array([outcome.square], problem.shape)[0]  # type: ignore[no-any-return]


def puzzle(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    givens: int | None = None,
    size: int | None = None,
    unique: bool = False,
    seed: int | None = None,
    timeout: float | None = None,
    progress: bool | Report | None = None,
) -> np.ma.MaskedArray[Any, Any]:
    """A grid with masked blanks and exactly one completion, or with `size` an array of so many different ones.

    `givens` is how many cells are shown. By default cells are blanked for as long as the rest can be reasoned out
    with no trial and error. `complete`, with the same family and values, gives the answer. With `unique`, no answer
    is a copy, rotation or reflection of another.
    """
    problem = as_problem(problem, family)
    count = 1 if size is None else size
    made = set_puzzles(problem, givens, count, unique, seed=seed, timeout=timeout, progress=progress)
    if isinstance(made, Impossible):
        raise InputError(f"There is no such square to make a puzzle from, because {made.reason}.")
    grids = with_blanks(made, problem.shape)
    return grids[0] if size is None else grids


class Answer(NamedTuple):
    outcome: Completion | Impossible | SolvedEquations
    """Formulas stand for infinitely many completions."""
    abnormal: str | None = None
    """Why the default values were given up for any integers, if they were."""


def answer(
    problem: Problem,
    default_values: bool,
    *,
    seed: int | None = None,
    timeout: float | None = None,
    progress: bool | Report | None = None,
    threads: int | None = None,
    compare: bool = False,
) -> Answer:
    """`default_values` says that the user did not choose the values, and so may not have meant them."""
    generator, timeout = Random(_checked_seed(seed) or 0), time_limit(timeout)
    if problem.values is None:
        return Answer(solve_over_integers(problem))
    abnormal = why_not_normal(problem) if default_values else None
    if not abnormal:
        with reporting(progress, "Searching") as report:
            tick = clock(timeout, report, "before a completion was found or ruled out")
            outcome = find_completion(
                problem, generator, tick, compare=compare, hand_over=partial(_enumerate, threads=threads)
            )
        if not (
            default_values and problem.sum == "unknown" and isinstance(outcome, Impossible) and _may_widen(problem)
        ):
            return Answer(outcome)
        abnormal = f"no square of 1..{problem.size} fits"
    return Answer(solve_over_integers(restated(problem, values="any")), abnormal)


def _enumerate(problem: Problem, tick: Tick, threads: int | None = None) -> Completion | Impossible | None:
    """Where completions are very rare or absent, the engines that count get through the whole search sooner."""
    from magicenum.api.streaming import squares
    from magicenum.search.job import make_job

    if problem.size - len(problem.clues) > _MOST_BLANKS_ENUMERATED:  # Planning alone would take seconds.
        return None
    if highest_power(problem) > 1:
        from magicenum.engines.series.engine import refusal

        if refusal(problem):
            return None
    elif isinstance(job := make_job(problem, "table"), Impossible):
        return job
    elif job.engine.seconds > _WORTH_ENUMERATING_SECONDS:
        return None
    found = [tuple(square.ravel().tolist()) for square in squares(problem, limit=2, threads=threads, progress=tick)]
    return Completion(found[0], only=len(found) == 1) if found else EXHAUSTED


def why_not_normal(problem: Problem) -> str | None:
    """A clause that says what, in a problem with the default values, does not go with them."""
    if not _may_widen(problem):
        return None
    for cell, values in allowed_values(problem).items():
        if values and not any(1 <= value <= problem.size for value in values):
            return f"{min(values)} in {cell_label(cell, problem.shape)} is not among 1..{problem.size}"
    normal_sum = (problem.order or 0) * (problem.size + 1) // 2
    if problem.families and isinstance(problem.sum, int) and problem.sum != normal_sum and not problem.repeats:
        return f"the values 1..{problem.size} make the sum {normal_sum}, not {problem.sum}"
    return None


def _may_widen(problem: Problem) -> bool:
    return can_solve_over_integers(problem) and "bordered" not in problem.families


def set_puzzles(
    problem: Problem,
    givens: int | None,
    size: int,
    unique: bool,
    *,
    seed: int | None,
    timeout: float | None,
    progress: bool | Report | None,
) -> list[Puzzle] | Impossible:
    if problem.values is None:
        raise InputError("A puzzle needs a list of values, such as 1..50, not 'any'.")
    if (size := whole_number(size, "The number of puzzles", least=1)) > MAX_PUZZLES:
        raise InputError(f"Up to {MAX_PUZZLES:,} puzzles can be made at once, not {size:,}.")
    generator, timeout = Random(_checked_seed(seed)), time_limit(timeout)
    made: list[Puzzle] = []
    with reporting(progress, "Setting") as report:
        tick = clock(timeout, lambda _: report(len(made) / size), "before the puzzles were ready")
        setter = Setter(problem, givens, generator, lambda: tick(0), unique)

        def another() -> Completion | Impossible:
            return find_completion(problem, generator, tick, compare=False, hand_over=_enumerate)

        if isinstance(first := another(), Impossible):
            return first
        found = chain([first], iter(another, None))
        squares: Iterator[Square] = (each.square for each in found if isinstance(each, Completion))
        for _ in range(size):
            made.append(setter.make(squares))
    return made


def as_array(squares: list[Square], shape: Shape) -> NDArray[Any]:
    """Only equations with huge factors, over any integers, can lead beyond int64."""
    try:
        return np.array(squares, np.int64).reshape(-1, *shape)
    except OverflowError:
        return np.array(squares, object).reshape(-1, *shape)


def with_blanks(puzzles: list[Puzzle], shape: Shape) -> np.ma.MaskedArray[Any, Any]:
    """Zeros lie under the mask, so that the array does not give the answers away."""
    answers = as_array([each.answer for each in puzzles], shape)
    blank = np.array([[cell not in each.givens for cell in range(len(each.answer))] for each in puzzles])
    blank = blank.reshape(answers.shape)
    return np.ma.MaskedArray(np.where(blank, 0, answers), blank, fill_value=0)


def _checked_seed(seed: int | None) -> int | None:
    return None if seed is None else whole_number(seed, "The seed", least=0)


def _read_grid(grid: Any, values: ValuesLike | None) -> tuple[int, list[list[int | None]] | None]:
    """The order, and rows with None for the blanks."""
    if isinstance(grid, int | np.integer):
        return whole_number(grid, "The order", least=1), None
    squares, single = given_squares(grid, blanks=True)
    if not single:
        raise InputError(f"One grid is needed, not an array of {len(squares):,}; pass them one at a time.")
    any_value = isinstance(values, str) and values.strip().lower() == "any"
    zero = 0 if any_value or (values is not None and 0 in parse_values(values)) else None
    return squares.shape[-1], [[zero if cell == 0 else cell for cell in row] for row in squares[0].tolist()]
