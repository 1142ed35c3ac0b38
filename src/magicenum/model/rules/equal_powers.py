"""The lines still have one sum when every value is squared, and so on up to some power."""

from collections.abc import Iterator, Sequence

from magicenum.model.equations import Equation
from magicenum.model.lines import LineKind
from magicenum.model.rules.base import WRONG_SUM, Fault, Filled, LineRule, equal_in_minizinc, odd_ones_out
from magicenum.model.rules.lowered import Allowed, Rule, fullest, without_sum
from magicenum.model.trees import Node, Tree, all_equal

RAISED = {1: "", 2: ", squared,", 3: ", cubed,"}
"""What follows a line's label, for each power."""


class EqualPowers(LineRule):
    """It is for a family whose own lines are these, so adding a constant to every value, or negating it, keeps it."""

    features = ("power",)
    survives_complement = True

    def __init__(self, kinds: tuple[LineKind, ...], power: int) -> None:
        super().__init__(kinds)
        self.power = power

    def faults(self, lines: Filled) -> Iterator[Fault]:
        for power in range(2, self.power + 1):
            sums = {label + RAISED[power]: sum(value**power for value in values) for label, values in lines.items()}
            yield from odd_ones_out(sums, WRONG_SUM)

    def conditions(self) -> Iterator[Tree]:
        for power in range(2, self.power + 1):
            yield all_equal(Node("+", tuple(Node("*", (each,) * power) for each in line)) for line in self.line_cells)

    def in_minizinc(self, lines: str, values: Sequence[int], uses_all: bool) -> Iterator[str]:
        for power in range(2, self.power + 1):
            measure, total = f"sum(i in {{}})({' * '.join(['c[i]'] * power)})", sum(value**power for value in values)
            shared = f"constraint forall(line in {lines})({self.order} * {measure.format('line')} = {total});"
            yield shared if uses_all else equal_in_minizinc(lines, measure)

    def lowered(self, values: Sequence[int], uses_all: bool, allowed: Allowed) -> Iterator[Rule]:
        for power in range(2, self.power + 1):
            total = sum((value - values[0]) ** power for value in values)
            definition = Equation((), self.order, -total, "") if uses_all else fullest(self.equations, allowed)
            yield from (Rule(*without_sum(line, definition), power) for line in self.equations)
