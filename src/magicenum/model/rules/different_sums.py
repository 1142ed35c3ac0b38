"""The lines' sums all differ, and may have to make a run."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from magicenum.model.lines import LineKind
from magicenum.model.rules.base import Fault, Filled, LineRule
from magicenum.model.rules.lowered import Allowed, Kind, Rule
from magicenum.model.trees import Node, Tree, minus, number, plus


class DifferentSums(LineRule):
    survives_complement = True

    def __init__(self, kinds: tuple[LineKind, ...], consecutive: bool = False) -> None:
        super().__init__(kinds)
        self.consecutive = consecutive
        self.features = ("different_sums", "consecutive_sums") if consecutive else ("different_sums",)

    def faults(self, lines: Filled) -> Iterator[Fault]:
        ranked = sorted(((label, sum(values)) for label, values in lines.items()), key=lambda entry: entry[1])
        for (before, smaller), (label, total) in pairwise(ranked):
            if total == smaller:
                yield Fault(label, f"sums to {{}}, as {before} does", (total,))
            elif self.consecutive and total != smaller + 1:
                yield Fault(label, "sums to {}, but the next sum below is {}", (total, smaller))

    def conditions(self) -> Iterator[Tree]:
        sums = tuple(plus(*line) for line in self.line_cells)
        yield from (Node("!=", pair) for pair in combinations(sums, 2))
        if self.consecutive:
            yield Node("=", (minus(Node("max", sums), Node("min", sums)), number(len(sums) - 1)))
            yield from (Node("not", (Node("%", (minus(each, sums[0]), number(1))),)) for each in sums)

    def in_minizinc(self, lines: str, values: Sequence[int], uses_all: bool) -> Iterator[str]:
        yield f"array[int] of var int: sums_of_{lines} = [sum(i in line)(c[i]) | line in {lines}];"
        yield f"constraint alldifferent(sums_of_{lines});"
        if self.consecutive:
            yield f"constraint max(sums_of_{lines}) - min(sums_of_{lines}) = {len(self.lines) - 1};"

    def lowered(self, values: Sequence[int], uses_all: bool, allowed: Allowed) -> Iterator[Rule]:
        least, most = (end - values[0] * self.order for end in self.window(values, uses_all))
        return (Rule(line.terms, most, 1, Kind.DIFFERENT, least) for line in self.equations)

    def window(self, values: Sequence[int], uses_all: bool) -> tuple[int, int]:
        """The least and the greatest sum that one of the lines might have. They are all of one length."""
        (length,) = {len(line.cells) for line in self.lines}
        least, most = length * values[0], length * values[-1]
        if not (self.consecutive and uses_all):
            return least, most
        # The rows and columns have a known mean, and all but a few places in the run. These are in units of 1/crossing.
        crossing = 2 * length
        mean, reach = 2 * sum(values), crossing * (len(self.lines) - 1) - length * (crossing - 1)
        return max(least, -((reach - mean) // crossing)), min(most, (mean + reach) // crossing)
