"""complete: one way to fill the blanks of a grid, or the proof that there is none."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.obstacles import find_obstacle
from magicenum.algebra.pool import require_values
from magicenum.model.cells import Shape, cell_label, cell_name
from magicenum.model.errors import Impossible, InputError, warn
from magicenum.model.features import EQUATIONAL, LINEAR, first_unhonoured
from magicenum.model.numbers import whole_number
from magicenum.model.problem import (
    MAX_CELLS,
    FamilyLike,
    Problem,
    allowed_values,
    has_magic_rows,
    has_normal_values,
    require_searchable,
    restated,
)
from magicenum.model.values import ValuesLike, includes_zero
from magicenum.verbs.filler.search import GLANCE_SECONDS, Completion, find_completion, verify
from magicenum.verbs.options import SearchOptions, Settings, checked_seed, documents, settings_of

if TYPE_CHECKING:
    from magicenum.algebra.solve import SolvedEquations
    from magicenum.engines.base import Request
    from magicenum.run.stream import Batches

_MOST_SORTED = 1000


class Reply(NamedTuple):
    outcome: Completion | Impossible | SolvedEquations
    """Solved equations stand for infinitely many completions."""
    why_widened: str | None = None
    """Why the default values were given up for any integers, if they were."""


@documents(SearchOptions)
def complete(
    grid: Any,
    family: FamilyLike | None = None,
    *,
    values: ValuesLike | None = None,
    repeats: bool = False,
    sum: int | Literal["unknown"] | None = None,
    equations: str | Iterable[str] = (),
    blank: int | str | None = None,
    seed: int | None = None,
    sort: bool = False,
    where: str | None = None,
    **options: Unpack[SearchOptions],
) -> NDArray[Any] | None:
    """One way to fill the blanks of a grid, as an int64 array; None only if it is proved that there is none.

    `grid` is a square array, nested lists, text such as "8 _ 6/_ 5 _/_ _ _", an order (for an empty grid), or a
    Problem. Blanks are masked, None, NaN or "_"; or 0, where nothing else is and 0 is not among the `values`.
    `blank` names one more mark, such as 0, or is "none". A title or a margin may give the `sum`.

    The other arguments are those of Problem. Without `values`, clues that cannot be a normal square's are completed
    with any integers, with a warning, if that leaves one way.

    The same arguments give the same completion, on any number of threads; `seed` picks another. With `sort` it is the
    least, comparing cell by cell along the rows. With a condition as `where`, it is one that obeys that.
    """
    settings = settings_of(options)
    if isinstance(grid, Problem):
        if family is not None or values is not None or repeats or sum is not None or equations or blank is not None:
            raise InputError("A Problem carries its own families, values and rules; pass them to Problem instead.")
        problem = grid
    else:
        values = list(values) if isinstance(values, Iterator) else values
        rules = partial(Problem, family=family, values=values, repeats=repeats, sum=sum, equations=equations)
        read = partial(_problem_of, grid, rules, values, blank, settings)
        problem = settings.control.during("listing the values", read) if isinstance(values, str) else read()
    default_values = values is None and where is None and problem is not grid and has_normal_values(problem)
    outcome, why_widened = run_complete(problem, default_values, settings, where, seed, sort)
    if isinstance(outcome, Impossible):
        return None
    if not isinstance(outcome, Completion):
        start = f"As {why_widened}, any integers were tried, and there" if why_widened else "There"
        raise InputError(f"{start} are infinitely many completions; list the values, or see `formulas` for them all.")
    if why_widened:
        warn(f"As {why_widened}, any integers were allowed.")
    from magicenum.formats.display import Grid  # NumPy's masked arrays are slow to import, and the command needs none.

    return as_array([outcome.square], problem.shape)[0].view(Grid)  # type: ignore[no-any-return]


def _problem_of(
    grid: Any, rules: Callable[[int], Problem], values: ValuesLike | None, blank: int | str | None, settings: Settings
) -> Problem:
    if isinstance(grid, int | np.integer):
        return rules(whole_number(grid, "The order", least=1))
    from magicenum.verbs.clues import with_puzzle
    from magicenum.verbs.given import given_puzzles

    blank = "none" if blank is None and includes_zero(values) else blank
    first, *others = given_puzzles(grid, blank=blank, fractions=False)
    if others:
        raise InputError(f"One grid is needed, not {1 + len(others):,}; pass them one at a time.")
    return with_puzzle(rules(len(first.cells)), first, values is not None, settings)


def run_complete(
    problem: Problem,
    default_values: bool,
    settings: Settings,
    where: str | None = None,
    seed: int | None = None,
    sort: bool = False,
    compare: bool = False,
) -> Reply:
    """`default_values` says that the user did not choose the values, and so may not have meant them.

    With `compare`, it looks briefly for a second completion too.
    """
    if sort and seed is not None:
        raise InputError("--sort gives the least completion, so it leaves nothing for a --seed to pick.")
    control, generator = settings.control, Random(checked_seed(seed) or 0)
    control.overdue = "Time ran out after {:g} s, before a completion was found or ruled out."
    if problem.endless:
        require_values(problem)
    if where is not None:
        from magicenum.verbs.filler.obeying import completion_obeying, with_condition

        if isinstance(request := with_condition(problem, where, settings), Impossible):
            return Reply(request)
        if request.where:
            return Reply(completion_obeying(request, seed, sort, settings))
        problem = request.problem
    if problem.values is None:
        return Reply(control.during("solving", _over_integers, require_searchable(problem)))
    if not (why_widened := why_not_normal(problem) if default_values else None):
        with control.phase("searching"):
            found = find_completion(problem, generator, settings, GLANCE_SECONDS * (compare or sort))
            if isinstance(found, Completion):
                return Reply(_least(problem, found, generator, settings) if sort and not found.only else found)
        if not (default_values and problem.sum == "unknown" and _may_widen(problem)):
            return Reply(found)
        why_widened = f"no square of 1..{problem.size} fits"
    return Reply(control.during("solving", _over_integers, restated(problem, values="any")), why_widened)


def completions(request: Request, sort: bool, settings: Settings, to_file: bool) -> Batches | Impossible:
    """The stream of a problem with clues. A few completions are for reading, so they come in order."""
    from magicenum.run.stream import Stream, least_dtype

    if isinstance(search := (stream := Stream(request, sort, settings)).search, Impossible):
        return search
    if to_file:
        stream.refuse_if_endless()
    stream.sort |= request.limit is None and search.seconds < GLANCE_SECONDS and search.squares <= _MOST_SORTED
    stream.asks_finders = True
    return stream.batches(least_dtype(request.problem))


def _least(problem: Problem, first: Completion, generator: Random, settings: Settings) -> Completion:
    """Lower each cell in turn, with those before it held, until it is proved that no completion has a smaller value."""
    settings.control.overdue = "Time ran out after {:g} s, before a completion was proved to be the least."
    square, clues, allowed = first.square, problem.clues, allowed_values(problem)
    values = sorted(set(problem.values or ()))
    for cell in range(problem.size):
        open_values = sorted(allowed[cell].intersection(values)) if cell in allowed else values
        # Most cells cannot be lowered, which one search shows. For the others the values left are halved.
        ruled_out, asked = 0, bisect_left(open_values, square[cell])
        while ruled_out < asked:
            narrowed = restated(problem, clues=clues | {cell_name(cell): open_values[ruled_out:asked]})
            if isinstance(found := find_completion(narrowed, generator, settings, GLANCE_SECONDS), Impossible):
                ruled_out = asked
            elif found.only:
                return Completion(found.square, False)
            else:
                square = found.square
            asked = (ruled_out + bisect_left(open_values, square[cell]) + 1) // 2
        clues[cell_name(cell)] = (square[cell],)
    return first if square == first.square else Completion(square, False)


def why_not_normal(problem: Problem) -> str | None:
    """A clause that says what, in a problem with the default values, does not go with them."""
    if not _may_widen(problem):
        return None
    for cell, values in allowed_values(problem).items():
        if values and not any(1 <= value <= problem.size for value in values):
            return f"{min(values)} in {cell_label(cell, problem.shape)} is not among 1..{problem.size}"
    normal_sum = (problem.order or 0) * (problem.size + 1) // 2
    if has_magic_rows(problem) and isinstance(problem.sum, int) and problem.sum != normal_sum and not problem.repeats:
        return f"the values 1..{problem.size} make the sum {normal_sum}, not {problem.sum}"
    return None


def as_array(squares: Sequence[Sequence[Any]], shape: Shape) -> NDArray[Any]:
    """Only equations with huge factors, over any integers, can lead beyond int64."""
    try:
        return np.array(squares, np.int64).reshape(-1, *shape)
    except OverflowError:
        return np.array(squares, object).reshape(-1, *shape)


def _has_plain_clues(problem: Problem) -> bool:
    return all(len(some) == 1 for some in allowed_values(problem).values())


def _may_widen(problem: Problem) -> bool:
    return problem.size <= MAX_CELLS and not first_unhonoured(problem, EQUATIONAL) and _has_plain_clues(problem)


def _over_integers(problem: Problem) -> Completion | Impossible | SolvedEquations:
    """Solved equations can show the completions, or why there is none."""
    from magicenum.algebra.solve import solve

    if first_unhonoured(problem, LINEAR) or not _has_plain_clues(problem):
        raise InputError("Rules other than equations, and clues with several values, need a list of values, not 'any'.")
    if obstacle := find_obstacle(problem):
        return obstacle
    solved = solve(problem, whole_unknowns=True)
    if isinstance(solved, Impossible) and not isinstance(solve(restated(problem, repeats=True)), Impossible):
        return Impossible(f"{solved.reason} (allow that with --repeats)")
    if isinstance(solved, Impossible) or solved.free:
        return solved
    verify(problem, square := tuple(formula.constant for formula in solved.forced[: problem.size]))
    return Completion(square, True, "distinct")
