"""Solving a puzzle as it is printed."""

from collections.abc import Iterator
from fractions import Fraction
from threading import Event
from typing import Any

from magicenum.api.given import given_puzzles, source_in
from magicenum.api.numbers import NumberLike, exact
from magicenum.api.options import Settings, make_settings
from magicenum.control import ProgressFunction
from magicenum.formats import read
from magicenum.formats.numerals import notation_of
from magicenum.formats.read import Blank, PrintedPuzzle
from magicenum.model.errors import InputError, quoted
from magicenum.model.numbers import whole_number
from magicenum.model.problem import MAX_ORDER, FamilyLike, Problem
from magicenum.model.values import ValuesLike
from magicenum.search.solving import solution as verb
from magicenum.search.solving.solution import Solution as Solution


def solve(
    grid: Any,
    family: FamilyLike | None = None,
    *,
    sum: NumberLike | None = None,
    values: ValuesLike | None = None,
    order: int | None = None,
    blank: Blank = None,
    explain: bool = False,
    timeout: float | None = None,
    progress: bool | ProgressFunction | None = None,
    cancel: Event | None = None,
) -> Solution | list[Solution]:
    """The answer to a puzzle as it is printed; or, for several puzzles, a list of them.

    The normal values are tried first, then any distinct whole numbers, then repeats and fractions. The result has
    the `square`, its `sum`, the `values` that it took, whether it is the `only` one with those, and a `verdict` that
    says all this. It is false, and its square is None, if it is proved that there is no answer.

    grid:    text such as "9 _ 7/_ 6 _/_ _ _", a path, an open file, nested lists or an array.
    sum:     the magic sum, in place of any that the puzzle states.
    values:  the only numbers to try, as for Problem.
    order:   that of the puzzles, where a file's layout leaves it in doubt.
    blank:   one more mark for a blank, or "none" where 0 is not one.
    explain: also give the `steps` that a pupil could follow, and their `difficulty`.
    """
    settings = make_settings(None, progress, timeout, cancel)
    puzzles = settings.control.during("reading", lambda: read_puzzles(grid, order=order, blank=blank))
    solutions = list(solve_each(puzzles, family, sum, values, explain, settings))
    return solutions if len(solutions) > 1 or getattr(grid, "ndim", 0) == 3 else solutions[0]


def read_puzzles(grid: Any, *, order: int | None = None, blank: Blank = None) -> list[PrintedPuzzle]:
    """The puzzles as `solve` would take them, from the same kinds of `grid`.

    Each has its `cells`, as rows of Fractions with None for a blank; the `sum` that it states, or None; and a
    `notation`, whose `write` gives a number as the puzzle would print it.
    """
    shape = None if order is None else (whole_number(order, "The order", least=1),) * 2
    source = source_in(grid)
    puzzles = []
    for each in (
        given_puzzles(grid, blank=blank) if source is None else read.read_puzzles(source, blank=blank, shape=shape)
    ):
        if len(each.cells) > MAX_ORDER:
            raise InputError(f"Puzzles go up to order {MAX_ORDER}, not {len(each.cells):,}.")
        if order not in (None, len(each.cells)):
            raise InputError(f"The puzzle has order {len(each.cells)}, not {quoted(order)}.")
        puzzles.append(each)
    if source is not None and not puzzles:
        raise InputError(f"There is no grid in {read.source_name(source)}.")
    return puzzles


def solve_each(
    puzzles: list[PrintedPuzzle],
    family: FamilyLike | None,
    total: Any,
    values: ValuesLike | None,
    explain: bool,
    settings: Settings,
) -> Iterator[Solution]:
    """Every puzzle is checked before the first is solved."""
    values = list(values) if isinstance(values, Iterator) else values
    orders = dict.fromkeys(len(puzzle.cells) for puzzle in puzzles)
    rules = settings.control.during(
        "listing the values", lambda: {n: Problem(n, family, values=values) for n in orders}
    )
    if not all(problem.families for problem in rules.values()):
        raise InputError("A puzzle needs a family, which says what lines have the same sum.")
    if total is not None:
        stated = exact(total, "The sum")
        puzzles = [_with_sum(puzzle, stated) for puzzle in puzzles]
    return verb.solve_each(puzzles, rules, values is not None, explain, settings)


def _with_sum(puzzle: PrintedPuzzle, total: Fraction) -> PrintedPuzzle:
    has_fractions = any(cell is not None and cell % 1 for row in puzzle.cells for cell in row)
    notation = puzzle.notation if has_fractions or not total % 1 else notation_of([total])
    return puzzle._replace(sum=Fraction(total), notation=notation)
