"""check, and the other functions of given squares. Each takes one square or a (k, n, n) array, or text."""

from collections.abc import Sequence
from functools import cache
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.standard_form import least_images
from magicenum.analysis.order4 import Catalogue
from magicenum.analysis.report import Report, Reports
from magicenum.analysis.verdict import Judge, Verdict, Verdicts
from magicenum.formats.read.arrays import require_sure_sums
from magicenum.model.errors import InputError
from magicenum.model.families import Family, find_families
from magicenum.model.problem import FamilyLike, Problem, restated
from magicenum.verbs.given import given_of_shape, given_problem, given_squares


@overload
def check(square: Any, family: FamilyLike = "magic") -> Report | Reports: ...
@overload
def check(
    square: Any, family: FamilyLike = "magic", *, figure: str | None = None, problem: Problem | None = None
) -> Verdict | Verdicts: ...
def check(
    square: Any, family: FamilyLike = "magic", *, figure: str | None = None, problem: Problem | None = None
) -> Report | Reports | Verdict | Verdicts:
    """What a square is: its sum, its kind of values, its families, and the lines that keep it out of `family`.

    One square gives a Report, and a (k, n, n) array gives Reports. Either is true if `family` holds throughout.

    With a `figure` such as "star:6", or a whole `problem`, each grid gets a Verdict on those rules instead.
    """
    if rules := given_problem(figure, problem):
        if family != "magic" and problem:
            raise InputError("A Problem carries its own rules, so it takes no family.")
        rules = rules if family == "magic" else restated(rules, family=family)
        grids, single = given_of_shape(square, rules.shape, fractions=True)
        if np.ma.is_masked(grids):
            raise InputError("A grid has blanks; complete() fills them in.")
        verdicts = Verdicts(map(Judge(rules), grids.reshape(-1, rules.size).tolist()))
        return verdicts[0] if single else verdicts
    wanted = find_families(family)
    squares, single = given_squares(square, fractions=True)
    # Failing lines are worked out on demand, so they must not depend on what the caller does to the array.
    reports = reports_on(squares if single else squares.copy(), wanted)
    return reports[0] if single else reports


def reports_on(squares: NDArray[Any], wanted: Sequence[Family]) -> Reports:
    """For a (k, n, n) array of exact numbers that nobody will change."""
    require_sure_sums(squares)
    return Reports(squares, wanted, _catalogue)


def standard_form(square: Any) -> NDArray[Any]:
    """The lexicographically least rotation or reflection; for a normal square, Frénicle's standard form."""
    squares, single = given_squares(square, fractions=True)
    count, order, _ = squares.shape
    least = least_images(view.reshape(count, order * order) for view in _views(squares)).reshape(squares.shape)
    return least[0] if single else least


def images(square: Any) -> NDArray[Any]:
    """The square turned clockwise 0 to 3 times, then its transpose likewise: (8, n, n), or (k, 8, n, n)."""
    squares, single = given_squares(square, fractions=True)
    eight = np.stack(_views(squares), axis=1)
    return eight[0] if single else eight


def complement(square: Any) -> NDArray[Any]:
    """Each value x replaced by least + greatest − x, which for a normal square is n² + 1 − x."""
    squares, single = given_squares(square, fractions=True)
    # A step may wrap round, but the result lies between the least and the greatest value, and so is right.
    flipped: NDArray[Any] = squares.max(axis=(1, 2), keepdims=True) - squares + squares.min(axis=(1, 2), keepdims=True)
    return flipped[0] if single else flipped


def _views(squares: NDArray[Any]) -> list[NDArray[Any]]:
    return [np.rot90(side, -turns, axes=(1, 2)) for side in (squares, squares.swapaxes(1, 2)) for turns in range(4)]


@cache
def _catalogue() -> Catalogue:
    from magicenum.verbs.stream import squares  # Only order 4 needs the search.

    return Catalogue(images(squares(4, unique=True, sort=True)))
