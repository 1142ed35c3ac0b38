"""What engines guess their times from, before any has planned, and the guesses that they share."""

import math

from magicenum.engines.base import Request
from magicenum.model.problem import Problem, rule_equations

AT_ONCE = 0.05
"""To ask another engine would take longer, so an offer of this much ends the asking."""
SOON = 0.1
"""About what it takes to import NumPy and to plan a small problem."""
LAST_RESORT = math.inf


def worth_any_plan(request: Request) -> float:
    """An offer this slow is worth any engine's planning. So none guesses more, unless it is a last resort.

    It follows the instruction set, as the offers do, so that every CPU asks much the same engines.
    """
    return 1.5 * request.slowness


def free_cells(problem: Problem, most: int | None = None) -> int:
    """How many cells give all the others, if the sum is free too. Past `most` it may say fewer."""
    from magicenum.algebra.elimination import Echelon, sparse

    equations, given = list(rule_equations(problem)), sum(len(values) == 1 for _, values in problem._clues)
    if most is None or problem.size + 1 - len(equations) - given <= most:
        forms = (sparse([*terms, (problem.size, -of_sum)]) for terms, of_sum, *_ in equations)
        return problem.size + 1 - len(Echelon(forms).rows) - given
    return most
