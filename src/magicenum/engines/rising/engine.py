"""For long lists of values: it chooses which of them to use, by their total, and then arranges those."""

from magicenum.engines.base import Engine, lazily
from magicenum.model.features import LINE_RULES, LINEAR

ENGINE = Engine(
    "rising",
    frozenset({"find", "prove none", "improve", "bound"}),
    LINEAR | LINE_RULES | {"inequalities", "endless"},
    "takes the sum, the product or the largest value upwards, until some choice of values can be arranged",
    teams={"find": lazily("rising.joining", "finding_teams"), "improve": lazily("rising.joining", "improving_teams")},
)
