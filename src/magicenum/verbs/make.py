"""make: one square or figure, constructed where a classical method applies, and otherwise searched or solved for."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from random import Random
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from magicenum.construct import auxiliary
from magicenum.construct.auxiliary import Split
from magicenum.construct.catalogue import find_method
from magicenum.construct.choice import listed, unknown_method
from magicenum.construct.construction import Construction
from magicenum.construct.grids import SquareArray
from magicenum.construct.progression import UnevenSum, progression_for
from magicenum.construct.steps import Walk
from magicenum.control import Control
from magicenum.model.cells import Shape
from magicenum.model.errors import Impossible, ImpossibleError, InputError, TooLargeError, warn
from magicenum.model.families import find_families
from magicenum.model.features import EQUATIONAL, first_unhonoured
from magicenum.model.figures import is_cube
from magicenum.model.numbers import whole_number
from magicenum.model.problem import MAX_ORDER, FamilyLike, Problem, rule_equations
from magicenum.model.rules.equal_powers import EqualPowers
from magicenum.verbs.given import given_grids
from magicenum.verbs.numbers import NumberLike, exact
from magicenum.verbs.options import SearchOptions, Settings, checked_seed, documents, settings_of

_NUMBERS = {"sum": "The sum", "first": "The first value", "increment": "The increment"}
_BRIEF_SEARCH_SECONDS = 0.28
"""On the Board's clock. A large square that is not found so soon is unlikely ever to be."""


@documents(SearchOptions)
def make(
    order: int | None = None,
    method: str | None = None,
    *,
    figure: str | None = None,
    family: str | Iterable[str] | None = None,
    start: Sequence[int] | None = None,
    step: Sequence[int] | None = None,
    jump: Sequence[int] | None = None,
    abc: Sequence[int] | None = None,
    multiples: ArrayLike | None = None,
    units: ArrayLike | None = None,
    sum: NumberLike | None = None,
    first: NumberLike | None = None,
    increment: NumberLike | None = None,
    seed: int | None = None,
    **options: Unpack[SearchOptions],
) -> SquareArray:
    """One magic square, as an (order, order) int64 array.

    Without a `method`, the first is taken that suits the options and gives the `family` (or families);
    with neither, the square is MATLAB's. `magicenum methods` lists them all. Where none gives the family,
    a square is searched for as by `complete`. Up to order 16 that may not end without a `timeout`; from there to
    order 100 it is brief.

    A `figure`, such as "cube:10" or "star:6", stands in place of the order, and gives an array of its shape.

    `start` (row and column, from 1), `step` and `jump` (down and right) set the walk of "step" and "knight";
    a walk that is only semi-magic gives a warning. `abc` is for "lucas". `multiples` and `units` are auxiliary
    rows or squares for "la-hire" and "euler". `seed` varies the choices that a method leaves open.

    The values go from `first` in steps of `increment`, both 1 by default; or the magic `sum` stands in for either.
    A whole sum alone gives consecutive whole numbers if it can, and else, up to order 16 with no method named, other
    distinct ones. Decimals and fractions give an array of Fractions.

    These matter only to "genetic" and to a search:
    """
    settings = settings_of(options)
    choices = {"start": start, "step": step, "jump": jump, "abc": abc, "multiples": multiples, "units": units}
    construction = construction_for(
        order, method, family, seed, figure, sum=sum, first=first, increment=increment, **choices
    )
    for caution in construction.cautions():
        warn(caution)
    return follow(construction, settings)


def check_steps(
    order: int,
    method: str = "step",
    *,
    start: Sequence[int] | None = None,
    step: Sequence[int] | None = None,
    jump: Sequence[int] | None = None,
) -> Walk:
    """What a walk of the "step" or "knight" method would give, at any odd order, without making the square.

    The result has `families` (empty if `make` would refuse the walk), `conditions` and a `verdict`.
    """
    order, walker = whole_number(order, "The order", 1), find_method(method)
    if not walker.is_walk:
        raise InputError(f"The {walker.name} method has no steps to check; choose step or knight.")
    if not walker.orders.include(order):
        raise InputError(f"No steps give even a semi-magic square of order {order}: the order must be odd.")
    walk: Walk = walker.build(order, start=start, step=step, jump=jump)
    return walk


def split(square: ArrayLike) -> Split:
    """The `quotient` and `remainder` squares, such that square = order * quotient + remainder + 1.

    A (k, n, n) array is split square by square.
    """
    grid = _whole_numbers(square, "square")
    if grid.ndim not in (2, 3) or not 0 < grid.shape[-1] == grid.shape[-2]:
        raise InputError(f"Only a square can be split, not an array of shape {grid.shape}.")
    return auxiliary.split(grid)


def construction_for(
    order: int | None,
    method: str | None,
    family: FamilyLike | None,
    seed: int | None,
    figure: str | None = None,
    **options: Any,
) -> Construction:
    """The arguments of `make`, checked and matched to a method, so that a caller can comment before it builds."""
    if figure is None and order is None:
        raise InputError("Give an order, such as 5, or a figure, such as cube:5.")
    if figure is None:
        shape: Shape = (whole_number(order, "The order", 1),) * 2
    else:
        rules = Problem(order, family, figure=figure, values="any")
        shape, figure, family = rules.shape, rules.figure, rules.families
    numbers = [
        None if (each := options.pop(name, None)) is None else exact(each, what) for name, what in _NUMBERS.items()
    ]
    is_normal = numbers == [None] * 3
    if figure and not is_cube(figure) and not is_normal:
        raise InputError(f"A sum, a first value or an increment cannot go with {figure}; use `complete --values`.")
    values = None if is_normal else progression_for(shape, *numbers)
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: _whole_numbers(given[name], name) for name in ("multiples", "units") if name in given}
    if values and "abc" in given:
        raise InputError("Lucas's a, b and c choose the values, so they go with no sum, first value or increment.")
    families = find_families(() if family is None else family)
    for each in families:
        each.require_order(shape[0])
        if values and not all(isinstance(rule, EqualPowers) for rule in each.rules):
            raise InputError(
                f"A sum, a first value or an increment cannot go with the {each.name} family; use `complete --values`."
            )
    return Construction(shape, figure, method, {each.name for each in families}, checked_seed(seed), given, values)


def follow(construction: Construction, settings: Settings) -> SquareArray:
    control = settings.control
    if isinstance(construction.values, UnevenSum):
        return _with_uneven_values(construction, construction.values, control)
    square = construction.build(control) if construction.method else _searched(construction, settings)
    if construction.figure and construction.method:
        control.during("checking", _verify_cube, construction, square)
    return construction.values.put_into(square) if construction.values else square


def _problem(construction: Construction, **options: Any) -> Problem:
    """A figure's Problem does not work its sum out from the values, so a cube is told it. Searches are then faster."""
    figure, order = construction.figure, construction.order
    total = order * (math.prod(construction.shape) + 1) // 2 if figure and is_cube(figure) else None
    return Problem(None if figure else order, construction.families or None, figure=figure, sum=total, **options)


def _verify_cube(construction: Construction, cube: SquareArray) -> None:
    from magicenum.analysis.verdict import Judge

    verdict = Judge(_problem(construction, values="any", repeats=True))(cube.ravel().tolist())
    if not (verdict and verdict.normal):
        raise AssertionError(f"A construction gave a grid that is {verdict!r}")


def _searched(construction: Construction, settings: Settings) -> SquareArray:
    from magicenum.verbs.filler.search import find_completion

    thing, control = construction.figure or f"square of order {construction.order}", settings.control
    wanted = f"{thing} that is {listed(construction.families or ['magic'])}"
    try:
        problem = _problem(construction)
    except InputError:  # All that is left to be wrong is its size.
        raise unknown_method(wanted) from None
    control.overdue = f"No method is known for a {wanted}, and a search found none in {{:g}} s."
    seconds = math.inf if construction.searches_without_end else _BRIEF_SEARCH_SECONDS
    try:
        with control.phase("searching"):
            found = find_completion(problem, Random(construction.seed or 0), settings, seconds=seconds)
    except TooLargeError:
        raise unknown_method(f"{wanted}, and a brief search found none") from None
    if isinstance(found, Impossible):
        raise ImpossibleError(f"There is no {wanted}, because {found.reason}.")
    return np.array(found.square, np.int64).reshape(problem.shape)


def _with_uneven_values(construction: Construction, wanted: UnevenSum, control: Control) -> SquareArray:
    from magicenum.algebra.lattice import lattice_of
    from magicenum.verbs.complete import as_array
    from magicenum.verbs.filler.tidy import tidy_answer

    is_solvable = construction.order <= MAX_ORDER and abs(wanted.total) < 2**62 and not construction.figure
    if not is_solvable or construction.method_name is not None or construction.options:
        raise InputError(wanted.refusal)
    if first_unhonoured(rules := _problem(construction), EQUATIONAL):
        raise InputError(wanted.refusal)
    lattice = lattice_of(rule_equations(rules), rules.size, {rules.size: Fraction(wanted.total)}, control)
    if lattice is None or lattice.denominator > 1 or lattice.forces_repeats:
        nearest = f"try {wanted.below} or {wanted.below + construction.order}."
        raise ImpossibleError(f"No such square of distinct whole numbers has the sum {wanted.total}; {nearest}")
    cells = tidy_answer(rules, lattice, Random(construction.seed or 0), control)
    return as_array([tuple(cells)], rules.shape)[0]  # type: ignore[no-any-return]


def _whole_numbers(given: ArrayLike, name: str) -> SquareArray:
    array = given_grids(given)
    if np.ma.is_masked(array):
        raise InputError(f"The {name} must have no blanks.")
    if array.dtype == object:
        raise InputError(f"The {name} must be whole numbers that fit in 64 bits.")
    return array.astype(np.int64)
