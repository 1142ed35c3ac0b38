"""The engine that derives a formula, at a cost that does not depend on the sum or on how many values there are."""

from typing import NamedTuple

from magicenum.algebra.pool import require_values
from magicenum.engines.base import Engine, Request, lazily
from magicenum.engines.guesses import AT_ONCE, LAST_RESORT, free_cells, worth_any_plan
from magicenum.model.endless import first_values
from magicenum.model.errors import EnvironmentFailure, InputError, MagicEnumError, TooLargeError
from magicenum.model.features import EQUATIONAL
from magicenum.model.problem import Problem

NOT_INSTALLED = "Formulas need Normaliz; pip install PyNormaliz, which is the formulas extra."
_FEW_CELLS, _FEW_FREE_CELLS = 10, 7
"""With more of both, distinct values make too many polyhedra."""
_FILLING_SECONDS = 1e-9


class SpacedValues(NamedTuple):
    least: int
    step: int
    steps: int | None
    """From the least value to the greatest, if there is one."""


def progression_of(problem: Problem) -> SpacedValues:
    spec = problem.endless
    values = first_values(spec, 2) if spec else require_values(problem)
    step = values[1] - values[0] if len(values) > 1 else 1
    if spec:
        is_even = "," not in spec and not spec.startswith(("primes", "squares"))
    else:
        is_even = step > 0 and values == tuple(range(values[0], values[0] + step * len(values), step))
    if not is_even:
        raise InputError("The cone engine needs one range of evenly spaced values, such as 0.. or odd:1..99.")
    return SpacedValues(values[0], step, None if spec else len(values) - 1)


def require_reach(problem: Problem) -> None:
    """Refuse at once the distinct values whose polyhedra would be far too many."""
    if not problem.repeats and problem.size > _FEW_CELLS:
        if problem.values and len(problem.values) < 2 * problem.size:
            raise TooLargeError("With distinct values the cone engine needs at least twice as many as there are cells.")
        if (free := free_cells(problem)) > _FEW_FREE_CELLS:
            raise TooLargeError(
                f"With distinct values the cone engine takes up to {_FEW_CELLS} cells, or {_FEW_FREE_CELLS} free ones, "
                f"not {problem.size} with {free} free."
            )


def plain_seconds(problem: Problem) -> float:
    """To try every value in every free cell, which is more than any search would take."""
    free = max(0, free_cells(problem) - isinstance(problem.sum, int))
    return _FILLING_SECONDS * min(int(len(require_values(problem)) ** free), 10**100)


def _refusal(request: Request) -> MagicEnumError | None:
    if not request.may_use_formula:
        return InputError("The cone engine cannot count the terms that its own formula rests on.")
    try:
        require_reach(request.problem)
        progression_of(request.problem)
    except MagicEnumError as error:
        return error
    from importlib.util import find_spec

    return None if find_spec("PyNormaliz") else EnvironmentFailure(NOT_INSTALLED)


def _guess(request: Request) -> float:
    """Normaliz takes a while to start, which pays where there are many values to a cell."""
    problem = request.problem
    if request.shard[1] > 1:
        return LAST_RESORT  # It cannot share out its work.
    has_many_values = len(problem.values or ()) > problem.size * (1 if problem.repeats else 8)
    return AT_ONCE if has_many_values and plain_seconds(problem) >= 1 else worth_any_plan(request)


ENGINE = Engine(
    "cone",
    frozenset({"count", "unique", "formula"}),
    EQUATIONAL | {"inequalities", "endless"},
    "takes linear equations and inequalities over evenly spaced values, and lists no squares",
    lazily("cone.search", "prepare"),
    _refusal,
    _guess,
    derivation=lazily("cone.derivation", "derivation"),
    basis=lazily("cone.derivation", "basis"),
)
