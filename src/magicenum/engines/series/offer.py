"""Whether the series engine takes a request, and which of its searches it offers."""

import math

from magicenum.algebra.pool import pool_of
from magicenum.control import Control
from magicenum.engines.base import Request, Search
from magicenum.engines.series import cross
from magicenum.engines.series.search import has_only_lines, prepare_normal
from magicenum.model.errors import Impossible, InputError
from magicenum.model.lines import columns, diagonals, rows
from magicenum.model.problem import Problem, has_normal_values, highest_power, line_kinds

MAX_ORDER = 8
"""A series is a mask of 64 bits."""
MOST_CHOICES_OF_VALUES = 100_000
_MOST_SHARDS = 16
"""With more, the 1,300 pieces of order 5 make shards that can be a fifth off the mean."""
_MOST_DEALT_SHARDS = 100_000
"""Order 6 has about 30 million pairs of rows to deal."""


def prepare(request: Request, control: Control) -> Search | Impossible | None:
    if request.verb == "sort":
        from magicenum.engines.series.passes import in_passes

        return in_passes(request, prepare(request._replace(verb="stream", shard=(0, 1), cut=None), control))
    if _goes_to_and_fro(request):
        return prepare_normal(request, control)
    from magicenum.engines.series.sieve import prepare_sieve

    return control.during("planning", prepare_sieve, request)


def _is_normal(problem: Problem) -> bool:
    return has_only_lines(problem) and has_normal_values(problem)


def _goes_to_and_fro(request: Request) -> bool:
    """Whether the shards take whole pieces in turn. Many shards of order 6 need the sieve's finer dealing."""
    shards, is_vast = request.shard[1], request.problem.order == 6 and highest_power(request.problem) == 1
    is_dealt = "seats" in request.cut if request.cut else is_vast and _MOST_SHARDS < shards <= _MOST_DEALT_SHARDS
    return _is_normal(request.problem) and not is_dealt


def refusal(request: Request) -> InputError | None:
    reason = _limit_passed(request.problem) or (request.verb == "sort" and _why_not_sorted(request.problem))
    return InputError(f"The series engine {reason}.") if reason else None


def _limit_passed(problem: Problem) -> str | None:
    order, power, values, kinds = problem.order or 0, highest_power(problem), problem.values or (), line_kinds(problem)
    if not {rows, columns} <= kinds:
        return f"cannot search the {problem.families[-1]} family, whose lines are not whole rows and columns"
    # Order 8 has 35 million magic series, which is too many to keep a list of at each step.
    if order > (limit := MAX_ORDER if power > 1 else MAX_ORDER - 1):
        return f"searches {problem.families[-1]} squares up to order {limit}, not {order}"
    if _is_normal(problem):
        return None
    if len(set(values)) < len(values):
        return "cannot search repeated values"
    if math.comb(len(values), problem.size) > MOST_CHOICES_OF_VALUES:
        return f"goes through each choice of {problem.size} of the values, and here there are too many"
    if diagonals not in kinds and order > cross.ORDER and not has_only_lines(problem):
        return f"takes clues and equations for semi-magic squares up to order {cross.ORDER}, not {order}"
    if problem.size * (values[-1] - values[0] + 1) ** power >= 2**62:
        return "adds in 64 bits, which these values would overflow"
    return None


def _why_not_sorted(problem: Problem) -> str | None:
    if problem.order == cross.ORDER and diagonals in line_kinds(problem) and highest_power(problem) == 1:
        pool = pool_of(problem)
        if len(pool.values) == problem.size and pool.highest <= 32:
            return None
    return "sorts in blocks only magic squares of order 5 that use all their values, where those span at most 32"


def is_too_uneven(request: Request) -> bool:
    """For its number of shards."""
    return request.shard[1] > _MOST_SHARDS and request.verb != "sort" and _goes_to_and_fro(request)
