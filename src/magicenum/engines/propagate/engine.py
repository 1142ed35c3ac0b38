"""The search behind `complete`, as an engine: slower than the others at each step, but it honours every rule."""

from magicenum.engines.base import LISTING, Engine, lazily
from magicenum.model.features import LINEAR

ENGINE = Engine(
    "propagate",
    LINEAR | LISTING | {"power"},
    "takes linear equations and sums of powers",
    lazily("propagate"),
    drawback=lambda request: "it uses no symmetry, and its forecast can be far too low",
)
