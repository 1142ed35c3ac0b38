"""Magic order 5 with a clue or an equation or two: search all the squares, and test each one's images.

Such a rule breaks most of the symmetry but prunes late, so loops for it can take ten times as long as the
whole of order 5 does.
"""

from magicenum.engines.base import LISTING, Engine, Request, lazily
from magicenum.model.errors import InputError
from magicenum.model.problem import is_plain, rule_equations

_SCOPE = "takes the normal magic squares of order 5, with clues or extra equations"


def _refusal(request: Request) -> InputError | None:
    problem = request.problem
    if (problem.order, problem.families) != (5, ("magic",)) or is_plain(problem):
        return InputError(f"The sieve engine {_SCOPE}, and nothing else.")
    for terms, sum_coefficient, constant, _ in rule_equations(problem):
        if 2 * 26 * sum(abs(size) for _, size in terms) + abs(constant + 65 * sum_coefficient) >= 2**15:
            return InputError("The sieve engine adds in 16 bits, which these equations would overflow.")
    return None


ENGINE = Engine("sieve", LISTING | {"clues", "equations"}, _SCOPE, lazily("sieve"), _refusal)
