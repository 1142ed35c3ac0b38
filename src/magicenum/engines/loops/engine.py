"""Generated loops over the free cells: built in, or compiled on demand."""

from magicenum.compiler.builtin import find_builtin
from magicenum.engines.base import LISTING, Engine, Request, lazily
from magicenum.engines.guesses import AT_ONCE, SOON, free_cells, worth_any_plan
from magicenum.model.features import LINEAR

_FEW_LOOPS, _MANY_LOOPS = 10, 14


def _guess(request: Request) -> float:
    """Past a few, each loop at least doubles the time."""
    if find_builtin(problem := request.problem):
        return AT_ONCE
    is_sum_known = isinstance(problem.sum, int) or (len(problem.values or ()) == problem.size and not problem.repeats)
    if (further := free_cells(problem, _MANY_LOOPS + 1) - is_sum_known - _FEW_LOOPS) <= 0:
        return SOON
    return min(SOON * request.slowness * 2.0**further, worth_any_plan(request))


ENGINE = Engine(
    "loops",
    LISTING | {"sort", "estimate", "draw"},
    LINEAR | {"inequalities"},
    "takes linear equations and inequalities",
    lazily("loops.offer", "prepare"),
    lazily("loops.offer", "refusal"),
    _guess,
    plans_in_stages=True,
    teams={"estimate": lazily("loops.estimating", "teams")},
)
