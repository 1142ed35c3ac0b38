"""The search behind `complete`, as an engine: slower than the others at each step, but it honours every rule."""

from magicenum.engines.base import LISTING, Engine, Request, lazily
from magicenum.engines.guesses import LAST_RESORT, worth_any_plan
from magicenum.model.features import LINE_RULES, LINEAR
from magicenum.model.problem import highest_power


def _guess(request: Request) -> float:
    """It is slow at each step, and its forecast can be far too low. But no other prunes on the clues of powers."""
    return worth_any_plan(request) if highest_power(request.problem) > 1 and request.problem.clues else LAST_RESORT


ENGINE = Engine(
    "propagate",
    LISTING | {"find", "prove none", "improve", "bound", "estimate"},
    LINEAR | LINE_RULES | {"inequalities"},
    "takes equations, inequalities, powers, products, and sums or cells that must differ",
    lazily("propagate.search", "prepare"),
    guess=_guess,
    trial=lazily("propagate.search", "trial"),
    teams={
        "find": lazily("propagate.solver", "teams"),
        "improve": lazily("propagate.narrowing", "teams"),
        "estimate": lazily("propagate.probing", "teams"),
    },
    is_forced=lazily("propagate.solver", "is_forced"),
)
