"""solve: the answer to a puzzle as it is printed."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, Unpack

from magicenum.formats.numerals import notation_of
from magicenum.formats.read import Blank, PrintedPuzzle
from magicenum.model.errors import InputError, quoted
from magicenum.model.features import first_unhonoured
from magicenum.model.numbers import whole_number
from magicenum.model.problem import MAX_ORDER, FamilyLike, Problem
from magicenum.model.values import ValuesLike
from magicenum.school import PUPILS_FEATURES
from magicenum.verbs.filler.solution import PosedPuzzle
from magicenum.verbs.filler.solution import Solution as Solution
from magicenum.verbs.given import given_puzzles
from magicenum.verbs.numbers import NumberLike, exact
from magicenum.verbs.options import SearchOptions, Settings, documents, settings_of


@documents(SearchOptions)
def solve(
    grid: Any,
    family: FamilyLike | None = None,
    *,
    sum: NumberLike | None = None,
    product: NumberLike | None = None,
    values: ValuesLike | None = None,
    order: int | None = None,
    blank: Blank = None,
    explain: bool = False,
    **options: Unpack[SearchOptions],
) -> Solution | list[Solution]:
    """The answer to a puzzle as it is printed; or, for several puzzles, a list of them.

    The normal values are tried first, then any distinct whole numbers, then repeats and fractions. The result has
    the `square`, its `sum`, the `values` that it took, whether it is the `only` one with those, what its `letters`
    are, and a `verdict` that says all this. It is false, with no square, if it is proved that there is no answer.

    grid:    text such as "9 _ 7/_ 6 _/_ _ _", a path, an open file, lists, an array or one of `read_puzzles`.
    sum:     the magic sum, or "unknown", in place of any that the puzzle states.
    product: likewise, that of each line of a multiplicative puzzle.
    values:  the only numbers to try, as for Problem.
    order:   that of the puzzles, where a file's layout leaves it in doubt.
    blank:   one more mark for a blank, or "none" where 0 is not one.
    explain: also give the `steps` that a pupil could follow, and their `difficulty`.
    """
    settings = settings_of(options)
    puzzles = settings.control.during("reading", lambda: read_puzzles(grid, order=order, blank=blank))
    solutions = list(solve_each(puzzles, family, sum, product, values, explain, settings))
    return solutions if len(solutions) > 1 or getattr(grid, "ndim", 0) == 3 else solutions[0]


def read_puzzles(grid: Any, *, order: int | None = None, blank: Blank = None) -> list[PrintedPuzzle]:
    """The puzzles as `solve` would take them, from the same kinds of `grid`.

    Each has its `cells`, as rows of Fractions with None for a blank; its `formulas`, such as {(0, 0): "2x"}; the
    `sum`, the `product` and the `values` that it states, or None; and a `notation`, whose `write` gives a number as
    the puzzle would print it.
    """
    shape = None if order is None else (whole_number(order, "The order", least=1),) * 2
    puzzles = given_puzzles(grid, blank=blank, shape=shape)
    for each in puzzles:
        if len(each.cells) > MAX_ORDER:
            raise InputError(f"Puzzles go up to order {MAX_ORDER}, not {len(each.cells):,}.")
        if order not in (None, len(each.cells)):
            raise InputError(f"The puzzle has order {len(each.cells)}, not {quoted(order)}.")
    return puzzles


def solve_each(
    puzzles: list[PrintedPuzzle],
    family: FamilyLike | None,
    total: NumberLike | None,
    product: NumberLike | None,
    values: ValuesLike | None,
    explain: bool,
    settings: Settings,
) -> Iterator[Solution]:
    """Every puzzle is checked before the first is solved."""
    values = list(values) if isinstance(values, Iterator) else values
    family = list(family) if isinstance(family, Iterator) else family

    @cache
    def rules(order: int, stated: str | None, multiplies: bool) -> Problem:
        default = "multiplicative" if multiplies else "magic"
        problem = Problem(order, default if family is None else family, values=stated if values is None else values)
        if not problem.families:
            raise InputError("A puzzle needs a family, which says what lines have the same sum.")
        if problem.families != ("multiplicative",) and (phrase := first_unhonoured(problem, PUPILS_FEATURES)):
            raise InputError(f"solve reasons from equal sums or products, so it cannot take {phrase}; `complete` can.")
        return problem

    def pose(puzzle: PrintedPuzzle) -> PosedPuzzle:
        puzzle = _stating(_stating(puzzle, "sum", total), "product", product)
        problem = rules(len(puzzle.cells), puzzle.values, puzzle.product is not None or product is not None)
        return PosedPuzzle(puzzle, problem, values is not None or puzzle.values is not None)

    control = settings.control
    posed = control.during("listing the values", lambda: list(map(pose, puzzles)))
    control.overdue = "Time ran out after {:g} s, before an answer was found or ruled out."
    settings = settings._replace(control=control.without_progress()) if posed[1:] else settings
    for number, each in enumerate(posed):
        with control.phase("solving"):
            control.report(number / len(posed))
            solution = each.solve(explain, settings)
        yield solution


def _stating(puzzle: PrintedPuzzle, name: str, given: NumberLike | None) -> PrintedPuzzle:
    """The puzzle with the user's own sum or product, which leaves no other number in doubt."""
    if given is None:
        return puzzle
    number = None if isinstance(given, str) and given == "unknown" else exact(given, f"The {name}")
    has_fractions = any(cell is not None and cell % 1 for row in puzzle.cells for cell in row)
    notation = notation_of([number]) if number and number % 1 and not has_fractions else puzzle.notation
    stated: dict[str, Any] = {name: None if number is None else Fraction(number)}
    return replace(puzzle, notation=notation, unexplained={}, **stated)
