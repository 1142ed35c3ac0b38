"""The search behind `complete`, as an engine: slower than the others at each step, but it honours every rule."""

from magicenum.engines.base import LISTING, Engine, Request, lazily
from magicenum.model.features import LINEAR
from magicenum.model.problem import highest_power


def _drawback(request: Request) -> str | None:
    if highest_power(request.problem) > 1 and request.problem.clues:
        return None  # No other engine prunes on those clues.
    return "it uses no symmetry, and its forecast can be far too low"


ENGINE = Engine(
    "propagate",
    LINEAR | LISTING | {"power"},
    "takes linear equations and sums of powers",
    lazily("propagate"),
    drawback=_drawback,
)
