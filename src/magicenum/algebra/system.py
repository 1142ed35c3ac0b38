"""A problem made ready for planning: solved, in the pool's own values, with S eliminated."""

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from magicenum.algebra.elimination import Reduction, reduced_rows
from magicenum.algebra.formula import KEPT, NONZERO, POSITIVE, Formula, Terms, make_formula
from magicenum.algebra.obstacles import find_obstacle
from magicenum.algebra.pool import Pool, pool_of
from magicenum.algebra.solve import SolvedEquations, equations_of, find_conflict, solve_equations, total_equation
from magicenum.model.equations import Comparison, Equation
from magicenum.model.errors import Impossible, quoted
from magicenum.model.problem import Problem, allowed_values, has_whole_sum, uses_every_value

ZERO = -1
"""The `cell` of a Formula that states an equation: its right-hand side is 0."""


class LinearSystem(NamedTuple):
    pool: Pool
    formulas: SolvedEquations
    """Of the cells alone."""
    magic_sum: Formula | None
    """S, in the user's units, from the cells; None if no equation has it."""
    equations: tuple[Formula, ...]
    """The equations as they were stated, which are shorter than the solved ones."""
    allowed: dict[int, frozenset[int]]
    """For the cells that may take some of the values, but not all."""
    problem: Problem
    conditions: tuple[Formula, ...] = ()
    """The inequalities, over the free cells."""
    stated_conditions: tuple[Formula, ...] = ()
    """The same ones, as they were stated."""

    @property
    def size(self) -> int:
        return self.formulas.size

    @property
    def fixed(self) -> tuple[Formula, ...]:
        """The cells that have one value in every solution."""
        return tuple(formula for formula in self.formulas.forced if not formula.terms)


def linear_system(problem: Problem, reduction: Reduction = reduced_rows) -> LinearSystem | Impossible:
    pool = pool_of(problem)
    if obstacle := find_obstacle(problem):
        return obstacle
    stated = equations_of(problem)
    if problem.values and uses_every_value(problem) and problem.sum == "unknown":
        stated.append(total_equation(problem.values))
    # Labels become comments in generated code, which a user's own text must never reach.
    own = {text: f"equation {number}" for number, text in enumerate(problem.equations, start=1)}
    stated = [equation._replace(label=own.get(equation.label, equation.label)) for equation in stated]
    from_user = cache(pool.from_user)  # Equal clues share a set.
    allowed = {cell: from_user(values) for cell, values in allowed_values(problem).items()}
    equations = [_rescaled(equation, pool) for equation in stated]
    equations += [
        Equation(((cell, 1),), 0, min(values), "a clue") for cell, values in allowed.items() if len(values) == 1
    ]

    solved = solve_equations(equations, problem.shape, (), reduction)
    if isinstance(solved, Impossible):
        return solved
    if conflict := find_conflict(solved, not pool.distinct, has_whole_sum(problem)):
        return conflict
    cells = solved._replace(forced=tuple(formula for formula in solved.forced if formula.cell < problem.size))
    magic_sum = solved.forced[-1] if len(solved.forced) > len(cells.forced) else None
    system = LinearSystem(pool, cells, magic_sum, (), allowed, problem)
    if conflict := _fixed_cell_conflict(system):
        return conflict

    known = [*system.fixed, *([magic_sum] if magic_sum else [])]
    settled = {formula.cell for formula in system.fixed}
    conditions, stated_conditions = [], []
    for number, comparison in enumerate(problem._comparisons, start=1):
        numbered = comparison._replace(label=f"inequality {number}")
        if (condition := _as_condition(numbered, system, solved.forced)).terms:
            conditions.append(condition)
            stated_conditions.append(_as_condition(numbered, system, known))
        elif condition.constant < 1 if condition.cell == POSITIVE else not condition.constant:
            return Impossible(f"the equations leave no way for {quoted(comparison.label)} to hold")
    return system._replace(
        conditions=tuple(conditions),
        stated_conditions=tuple(stated_conditions),
        equations=tuple(_as_formula(equation, problem.size).substitute_all(known) for equation in equations),
        allowed={cell: set_ for cell, set_ in allowed.items() if cell not in settled and len(set_) < len(pool.values)},
    )


def keeping(system: LinearSystem, terms: Terms, sum_coefficient: int) -> LinearSystem:
    """A system that is only for deriving those symmetries which also leave an expression's value as it is."""
    stated = _as_formula(_rescaled(Equation(terms, -sum_coefficient, 0, ""), system.pool), system.size)
    kept = stated.substitute_all([*([system.magic_sum] if system.magic_sum else []), *system.formulas.forced])
    return system._replace(conditions=(*system.conditions, kept._replace(cell=KEPT))) if kept.terms else system


def _rescaled(equation: Equation, pool: Pool) -> Equation:
    shift = pool.offset * sum(coefficient for _, coefficient in equation.terms)
    terms = tuple((cell, coefficient * pool.stride) for cell, coefficient in equation.terms)
    return equation._replace(terms=terms, constant=equation.constant - shift)


def _as_formula(equation: Equation, size: int) -> Formula:
    terms = dict(equation.terms) | {size: -equation.sum_coefficient}
    return make_formula(ZERO, -equation.constant, terms, reason=equation.label)


def _as_condition(comparison: Comparison, system: LinearSystem, known: Iterable[Formula]) -> Formula:
    """In lowest terms, so that inequalities which mean the same for whole cells look the same."""
    excess = _as_formula(_rescaled(Equation(*comparison[:4]), system.pool), system.size).substitute_all(known)
    common = math.gcd(*(size for _, size in excess.terms)) or 1
    terms = {cell: -size // common for cell, size in excess.terms}
    if comparison.relation != "!=":
        constant = (-excess.constant - (comparison.relation == "<")) // common + 1
        return make_formula(POSITIVE, constant, terms, reason=comparison.label)
    if excess.constant % common:
        return Formula(NONZERO, 1, ())
    return make_formula(NONZERO, -excess.constant // common, terms, reason=comparison.label)


def _fixed_cell_conflict(system: LinearSystem) -> Impossible | None:
    left = dict(zip(system.pool.values, system.pool.copies, strict=True))
    for cell, value, *_ in system.fixed:
        if not left.get(value) or value not in system.allowed.get(cell, [value]):
            label, shown = system.formulas.label(cell), system.pool.to_user(value)
            return Impossible(f"{label} would have to be {shown}, a value that it cannot have")
        left[value] -= 1
    return None
