"""The engine that places whole lines at a time."""

from magicenum.engines.base import LISTING, Engine, Request, lazily
from magicenum.engines.guesses import LAST_RESORT, SOON, worth_any_plan
from magicenum.model.features import LINEAR


def _guess(request: Request) -> float:
    order = request.problem.order or 0
    if order > 5 and request.verb != "count":
        return LAST_RESORT  # It has to list every series before its first square.
    if request.shard[1] > 1 and lazily("series.offer", "is_too_uneven")(request):
        return LAST_RESORT
    return SOON if order < 5 else 3 * SOON if order == 5 else worth_any_plan(request)


ENGINE = Engine(
    "series",
    LISTING | {"sort"},
    LINEAR - {"no family", "repeats"} | {"power", "inequalities"},
    "takes squares of distinct values whose rows and columns have one sum",
    lazily("series.offer", "prepare"),
    lazily("series.offer", "refusal"),
    _guess,
    finds_early=True,  # The cheap pieces of multimagic squares come first.
)
