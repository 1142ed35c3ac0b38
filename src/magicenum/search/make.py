"""A square from a recipe: constructed if its values are evenly spaced, and otherwise solved for."""

from fractions import Fraction
from random import Random
from typing import Any

from numpy.typing import NDArray

from magicenum.construct.progression import UnevenSum
from magicenum.construct.recipe import Recipe
from magicenum.control import Control
from magicenum.model.errors import ImpossibleError, InputError
from magicenum.model.features import LINEAR, first_unhonoured
from magicenum.model.problem import MAX_ORDER, Problem, rule_equations


def follow(recipe: Recipe, control: Control) -> NDArray[Any]:
    if isinstance(recipe.values, UnevenSum):
        return _with_uneven_values(recipe, recipe.values, control)
    return recipe.make(control)


def _with_uneven_values(recipe: Recipe, wanted: UnevenSum, control: Control) -> NDArray[Any]:
    from magicenum.search.complete import as_array
    from magicenum.search.solving.lattice import lattice_of
    from magicenum.search.solving.tidy import tidy_answer

    if recipe.names_a_method or recipe.order > MAX_ORDER or abs(wanted.total) >= 2**62:
        raise InputError(wanted.refusal)
    rules = Problem(recipe.order, recipe.families or None)
    if first_unhonoured(rules, LINEAR - {"nested_values"}):
        raise InputError(wanted.refusal)
    lattice = lattice_of(rule_equations(rules), rules.size, {rules.size: Fraction(wanted.total)}, control)
    if lattice is None or lattice.denominator > 1 or lattice.forces_repeats:
        nearest = f"try {wanted.below} or {wanted.below + recipe.order}."
        raise ImpossibleError(f"No such square of distinct whole numbers has the sum {wanted.total}; {nearest}")
    cells = tidy_answer(rules, lattice, Random(recipe.seed or 0), control)
    return as_array([tuple(cells)], rules.shape)[0]  # type: ignore[no-any-return]
