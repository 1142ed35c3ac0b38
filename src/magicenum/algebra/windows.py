"""Where the sums of lines that must all differ can lie."""

import math
from fractions import Fraction

from magicenum.model.problem import Problem, uses_every_value
from magicenum.model.rules import DifferentSums


def sum_window(problem: Problem, rule: DifferentSums) -> tuple[int, int]:
    """The least and the greatest sum that one of the lines might have. They are all of one length."""
    assert problem.values
    (length,) = {len(line.cells) for line in rule.lines}
    least, most = length * problem.values[0], length * problem.values[-1]
    if rule.consecutive and uses_every_value(problem):
        # The rows and columns have a known mean, and all but a few places in the run.
        mean, crossing = Fraction(sum(problem.values), length), 2 * length
        reach = len(rule.lines) - 1 - Fraction(crossing - 1, 2)
        return max(least, math.ceil(mean - reach)), min(most, math.floor(mean + reach))
    return least, most
