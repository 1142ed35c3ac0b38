"""No line has a value twice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from magicenum.model.rules.base import Fault, Filled, LineRule
from magicenum.model.rules.lowered import Allowed, Kind, Rule
from magicenum.model.trees import Node, Tree


class DifferentCells(LineRule):
    features = ("different_cells",)
    allows_repeats = survives_complement = True

    def faults(self, lines: Filled) -> Iterator[Fault]:
        for label, values in lines.items():
            if len(set(values)) < len(values):
                yield Fault(label, "has {} more than once", (Counter(values).most_common(1)[0][0],))

    def conditions(self) -> Iterator[Tree]:
        return (Node("!=", pair) for line in self.line_cells for pair in combinations(line, 2))

    def in_minizinc(self, lines: str, values: Sequence[int], uses_all: bool) -> Iterator[str]:
        yield f"constraint forall(line in {lines})(alldifferent([c[i] | i in line]));"

    def lowered(self, values: Sequence[int], uses_all: bool, allowed: Allowed) -> Iterator[Rule]:
        return (Rule(line.terms, 0, 1, Kind.APART) for line in self.equations)
