"""Equations to formulas: a few free cells, and every other cell in terms of them. It is exact."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from magicenum.algebra.elimination import ONE, Reduction, form_of, reduced_rows, sparse, take_out
from magicenum.algebra.formula import Formula, format_formula, make_formula
from magicenum.model.cells import Shape, cell_label, cell_name
from magicenum.model.equations import Equation
from magicenum.model.errors import Impossible, InputError
from magicenum.model.problem import Problem, allowed_values, has_whole_sum, rule_equations, uses_every_value

_QUOTIENT = -2


class SolvedEquations(NamedTuple):
    """The solved system. Its unknowns are the cells and then, if any equation has it, the magic sum S."""

    shape: Shape
    free: tuple[int, ...]
    forced: tuple[Formula, ...]

    @property
    def size(self) -> int:
        """The number of cells, which is also the index of S."""
        return math.prod(self.shape)

    def name(self, unknown: int) -> str:
        return "S" if unknown == self.size else cell_name(unknown)

    def right_side(self, formula: Formula) -> str:
        return format_formula(formula, self.name)

    def label(self, unknown: int) -> str:
        return "S" if unknown == self.size else cell_label(unknown, self.shape)


def equations_of(problem: Problem) -> list[Equation]:
    """The rules, the clues that leave one value, and what is known of the sum."""
    equations = list(rule_equations(problem))
    for cell, values in allowed_values(problem).items():
        if len(values) == 1:
            equations.append(Equation(((cell, 1),), 0, min(values), f"the clue for {cell_name(cell)}"))
    if isinstance(problem.sum, int):
        equations.append(Equation((), 1, -problem.sum, "the given sum"))
    if problem.values and uses_every_value(problem) and problem.sum != "unknown":
        equations.append(total_equation(problem.values))
    return equations


def total_equation(values: Sequence[int]) -> Equation:
    return Equation(tuple((cell, 1) for cell in range(len(values))), 0, sum(values), "the total of the values")


def solve(problem: Problem, free: Sequence[int] = (), whole_unknowns: bool = False) -> SolvedEquations | Impossible:
    """The free unknowns are the first independent ones among `free`, S, and the cells in row-major order.

    The cells are whole numbers, but S need not be unless a family or a figure makes it the sum of a line. With
    `whole_unknowns`, an S that may be a fraction is not among the free ones.
    """
    equations, has_lines = equations_of(problem), has_whole_sum(problem)
    repeats = problem.repeats or (problem.values is not None and len(set(problem.values)) < len(problem.values))
    solved = solve_equations(equations, problem.shape, [*free, problem.size])
    if isinstance(solved, Impossible):
        return solved
    whole = solved
    if not has_lines and problem.size in solved.free:
        by_cells = solve_equations(equations, problem.shape, free)
        assert isinstance(by_cells, SolvedEquations)
        whole = by_cells if problem.size not in by_cells.free and by_cells.forced[-1].divisor > 1 else solved
    return find_conflict(whole, repeats, has_lines) or (whole if whole_unknowns else solved)


def solve_equations(
    equations: Iterable[Equation], shape: Shape, free: Sequence[int] = (), reduction: Reduction = reduced_rows
) -> SolvedEquations | Impossible:
    size = math.prod(shape)
    rows = [form_of(each, size) for each in equations]
    unknowns = list(dict.fromkeys([*free, *range(size + 1)]))
    if not any(size in row for row in rows):
        unknowns.remove(size)
    # Pivots are the greatest keys, so the unknowns that should stay free get the least.
    keys = {unknown: key for key, unknown in enumerate(unknowns)} | {ONE: ONE}
    if (reduced := reduction([{keys[unknown]: entry for unknown, entry in row.items()} for row in rows])) is None:
        return Impossible("the equations contradict each other")

    forced = []
    for pivot, row in reduced.items():
        terms = {unknowns[key]: entry for key, entry in row.items() if key not in (pivot, ONE)}
        forced.append(make_formula(unknowns[pivot], row.get(ONE, 0), terms, -row[pivot]))
    taken = {formula.cell for formula in forced}
    return SolvedEquations(shape, tuple(unknown for unknown in unknowns if unknown not in taken), tuple(sorted(forced)))


def require_free(problem: Problem, formulas: SolvedEquations, cells: Sequence[int]) -> None:
    """Name the first of `cells` that the ones before it determine, and the equation that ties it."""
    forced = {formula.cell: formula for formula in formulas.forced}
    if tied := next((forced[cell] for cell in cells if cell in forced), None):
        involved = {tied.cell, *(cell for cell, _ in tied.terms)}
        source = (equation.label for equation in equations_of(problem) if {c for c, _ in equation.terms} == involved)
        tie = f"{formulas.name(tied.cell)} = {formulas.right_side(tied)}"
        raise InputError(f"Cell {formulas.label(tied.cell)} cannot be free: {next(source, 'the system')} gives {tie}.")


def find_conflict(formulas: SolvedEquations, repeats: bool, whole_sum: bool) -> Impossible | None:
    """A reason, if the formulas show one, why no choice of the free cells can give a square."""
    cells = [formula for formula in formulas.forced if formula.cell < formulas.size]
    for formula in formulas.forced:
        if whole_sum and not formula.terms and formula.divisor > 1 and formula.cell == formulas.size:
            return Impossible(f"there is no integer solution, as S would be {formulas.right_side(formula)}")
    if stuck := _first_never_whole(formulas.free, cells):
        return Impossible(f"there is no integer solution, as {formulas.label(stuck.cell)} cannot be a whole number")
    if not repeats:
        seen: dict[object, int] = {(0, ((cell, 1),), 1): cell for cell in formulas.free if cell < formulas.size}
        for formula in cells:
            twin = seen.setdefault((formula.constant, formula.terms, formula.divisor), formula.cell)
            if twin != formula.cell:
                first, second = map(formulas.label, sorted((twin, formula.cell)))
                return Impossible(f"{first} and {second} are forced to be equal")
    return None


def _first_never_whole(free: Sequence[int], forced: Iterable[Formula]) -> Formula | None:
    """Narrow the lattice of integer points by one congruence after another, until one cannot be met."""
    fractions = [formula for formula in forced if formula.divisor > 1]
    modulus = math.lcm(*(formula.divisor for formula in fractions))
    basis = [{key: 1} for key in (*free, ONE)]
    for formula in fractions:
        basis.append({_QUOTIENT: 1})
        take_out(basis, dict(formula.terms) | {ONE: formula.constant, _QUOTIENT: -formula.divisor})
        # A multiple of the modulus changes no congruence, so the entries can stay small.
        basis = [sparse((key, size % modulus) for key, size in each.items() if key != _QUOTIENT) for each in basis]
        if math.gcd(modulus, *(each.get(ONE, 0) for each in basis)) > 1:
            return formula
    return None
