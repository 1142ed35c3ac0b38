"""Completing a grid, and setting puzzles."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from magicenum.api.given import given_squares
from magicenum.api.options import Settings, checked_seed, make_settings
from magicenum.control import ProgressFunction
from magicenum.model.cells import Shape
from magicenum.model.errors import Impossible, InputError, NoSquareError, warn
from magicenum.model.numbers import whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.model.values import ValuesLike, parse_values
from magicenum.search import complete as verb
from magicenum.search.complete import EXHAUSTED as EXHAUSTED
from magicenum.search.complete import Answer as Answer
from magicenum.search.complete import Completion as Completion
from magicenum.search.complete import as_array as as_array
from magicenum.search.complete import why_not_normal as why_not_normal

if TYPE_CHECKING:
    from threading import Event

    from magicenum.search.count import Counted
    from magicenum.search.puzzle import Puzzle
    from magicenum.search.stream import Batches

MAX_PUZZLES = 100_000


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
    progress: bool | ProgressFunction | None = None,
    cancel: Event | None = None,
) -> NDArray[Any] | None:
    """One way to fill the blanks of a grid, as an int64 array; None only if it is proved that there is none.

    `grid` is a square array or nested lists, an order (for an empty grid), or a Problem. Blanks are masked, None,
    NaN, or 0 unless that is among the `values`. The other arguments are those of Problem. Without `values`,
    clues that cannot be a normal square's are completed with any integers, with a warning, if that leaves one way.

    The same arguments give the same completion; `seed` picks another. Running out of `timeout` raises TimeLimitError,
    and setting the event `cancel` raises CancelledError.
    """
    settings = make_settings(None, progress, timeout, cancel)
    if isinstance(grid, Problem):
        if family is not None or values is not None or repeats or sum is not None or equations:
            raise InputError("A Problem carries its own families, values and rules; pass them to Problem instead.")
        problem = grid
    else:
        values = list(values) if isinstance(values, Iterator) else values

        def read() -> Problem:
            order, clues = _read_grid(grid, values)
            return Problem(order, family, values=values, repeats=repeats, sum=sum, clues=clues, equations=equations)

        problem = settings.control.during("listing the values", read) if isinstance(values, str) else read()
    default_values = values is None and problem is not grid
    outcome, abnormal = answer(problem, default_values, seed, settings, compare=False)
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
    progress: bool | ProgressFunction | None = None,
    cancel: Event | None = None,
) -> np.ma.MaskedArray[Any, Any]:
    """A grid with masked blanks and exactly one completion, or with `size` an array of so many different ones.

    `givens` is how many cells are shown. By default cells are blanked for as long as the rest can be reasoned out
    with no trial and error. `complete`, with the same family and values, gives the answer. With `unique`, no answer
    is a copy, rotation or reflection of another. ImpossibleError is raised if there is no square.
    """
    problem = as_problem(problem, family)
    count = 1 if size is None else size
    made = set_puzzles(problem, givens, count, unique, seed, make_settings(None, progress, timeout, cancel))
    grids = with_blanks(made, problem.shape)
    return grids[0] if size is None else grids


def answer(problem: Problem, default_values: bool, seed: int | None, settings: Settings, compare: bool) -> Answer:
    """A completion, a proof that there is none, or the formulas of infinitely many; see `search.complete`."""
    return verb.answer(problem, default_values, checked_seed(seed), settings, compare)


def count_completions(problem: Problem, unique: bool, engine: str, settings: Settings) -> Counted:
    from magicenum.engines.base import Request
    from magicenum.search import completions

    return completions.count_completions(Request(problem, unique=unique, engine=engine), settings)


def list_completions(
    problem: Problem, unique: bool, limit: int | None, engine: str, settings: Settings, to_file: bool
) -> Batches | Impossible:
    from magicenum.engines.base import Request
    from magicenum.search import completions

    return completions.list_completions(Request(problem, "stream", unique, None, limit, engine), settings, to_file)


def set_puzzles(
    problem: Problem, givens: int | None, size: int, unique: bool, seed: int | None, settings: Settings
) -> list[Puzzle]:
    from magicenum.search import puzzle

    if problem.values is None:
        raise InputError("A puzzle needs a list of values, such as 1..50, not 'any'.")
    if (size := whole_number(size, "The number of puzzles", least=1)) > MAX_PUZZLES:
        raise InputError(f"Up to {MAX_PUZZLES:,} puzzles can be made at once, not {size:,}.")
    made = puzzle.set_puzzles(problem, givens, size, unique, checked_seed(seed), settings)
    if isinstance(made, Impossible):
        raise NoSquareError(f"There is no such square to make a puzzle from, because {made.reason}.")
    return made


def with_blanks(puzzles: list[Puzzle], shape: Shape) -> np.ma.MaskedArray[Any, Any]:
    """Zeros lie under the mask, so that the array does not give the answers away."""
    answers = as_array([each.answer for each in puzzles], shape)
    blank = np.array([[cell not in each.givens for cell in range(len(each.answer))] for each in puzzles])
    blank = blank.reshape(answers.shape)
    return np.ma.MaskedArray(np.where(blank, 0, answers), blank, fill_value=0)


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
