"""Finds the families, the sum and the clues that a problem's own equations spell out.

Engines go by what a problem states: its lines, its pairs, its clues. Equations that only imply those would hide them.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from magicenum.algebra.elimination import ONE, Echelon, Vector, form_of
from magicenum.algebra.solve import total_equation
from magicenum.model.cells import MAX_ORDER, cell_name
from magicenum.model.equations import Equation
from magicenum.model.families import FAMILIES
from magicenum.model.problem import Problem, has_sum, restated, rule_equations, uses_every_value


def recognised(problem: Problem) -> Problem:
    """A problem with the same squares, which says by name what it can. If it had no sum S, it may gain one."""
    return _with_clues(_with_families(problem)) if problem._equations and problem.values else problem


@lru_cache(maxsize=32)
def _with_families(problem: Problem) -> Problem:
    order, size = problem.order, problem.size
    if not order or order > MAX_ORDER or problem.figure or problem.lines:
        return problem
    total = [total_equation(problem.values)] if problem.values and uses_every_value(problem) else []
    magic_sum = problem.sum if has_sum(problem) else None
    about_sum = [Equation((), 1, -magic_sum, "")] if isinstance(magic_sum, int) else []
    first_row = [] if has_sum(problem) else [Equation(tuple((cell, 1) for cell in range(order)), 1, 0, "")]
    whole = Echelon()
    if any(whole.add(form_of(each, size)) for each in [*total, *about_sum, *first_row, *rule_equations(problem)]):
        return problem  # They contradict each other, and so imply anything.

    def lines(families: Iterable[str]) -> Iterator[Vector]:
        return (form_of(each, size) for each in [*total, *about_sum, *rule_equations(Problem(order, list(families)))])

    implied = [
        name
        for name, family in FAMILIES.items()
        if family.is_defined(order)
        and not (family.rules or family.nested_values or any(map(whole.reduced, lines([name]))))
    ]
    if not implied:
        return problem
    families, named = list(problem.families), Echelon(lines(problem.families))
    for name in sorted(implied, key=lambda name: -len(Echelon(lines([name])).rows)):  # The strictest first.
        if [row for row in lines([name]) if named.add(row) is None]:
            families.append(name)

    of_sum = whole.rows[size]
    if of_sum.keys() <= {size, ONE} and not of_sum.get(ONE, 0) % of_sum[size] and named.add(of_sum) is None:
        magic_sum = -of_sum.get(ONE, 0) // of_sum[size]
    left = [each for each in problem._equations if named.reduced(form_of(each, size))]
    return restated(problem, family=families, sum=magic_sum, equations=_texts(problem, left))


def _with_clues(problem: Problem) -> Problem:
    clues, left = problem.clues, []
    for equation in problem._equations:
        match equation:
            case [[(cell, 1 | -1 as sign)], 0, constant, _] if (value := constant * sign) in (problem.values or ()):
                if value in clues.get(cell_name(cell), [value]):
                    clues[cell_name(cell)] = (value,)
                    continue
        left.append(equation)
    if len(left) == len(problem._equations):
        return problem
    return restated(problem, clues=clues, equations=_texts(problem, left))


def _texts(problem: Problem, equations: Iterable[Equation]) -> list[str]:
    """Those that the user wrote for these equations, and for any inequalities."""
    wanted = {*(each.label for each in equations), *(each.label for each in problem._comparisons)}
    return [text for text in problem.equations if text in wanted]
