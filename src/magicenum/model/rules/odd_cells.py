"""The odd values are those of the central diamond."""

from collections.abc import Iterator, Sequence

from magicenum.model.lines import rows
from magicenum.model.rules.base import Fault, Filled, LineRule, Mark, braced
from magicenum.model.rules.lowered import Allowed, Rule
from magicenum.model.trees import Linear, Node, Tree, number


class OddCells(LineRule):
    """It only narrows the values of each cell, so an engine that heeds those needs nothing else from it."""

    features = ("odd_cells",)
    unlisted_features = ("parity",)
    survives_complement = True  # The values allowed decide that, as they decide the symmetries.

    def __init__(self) -> None:
        super().__init__((rows,))

    def faults(self, lines: Filled) -> Iterator[Fault]:
        for line in self.lines:
            for cell, value in zip(line.cells, lines[line.label], strict=True):
                if value % 2 != (inside := self.is_inside(cell)):
                    place = "in the diamond, which is for odd" if inside else "in a corner, which is for even"
                    yield Fault(line.label, f"has {{}} {place} values", (value,))

    def allowed(self, values: Sequence[int]) -> Allowed:
        by_parity = [frozenset(value for value in values if value % 2 == parity) for parity in (0, 1)]
        return {cell: by_parity[self.is_inside(cell)] for cell in range(self.order**2)}

    def conditions(self) -> Iterator[Tree]:
        for cell in range(self.order**2):
            yield Node("=", (Node("%", (Linear(((cell, 1),)), number(2))), number(int(self.is_inside(cell)))))

    def in_minizinc(self, lines: str, values: Sequence[int], uses_all: bool) -> Iterator[str]:
        odd = braced(cell + 1 for cell in range(self.order**2) if self.is_inside(cell))
        yield f"constraint forall(line in {lines}, i in line)(c[i] mod 2 != 0 <-> i in {odd});"

    def lowered(self, values: Sequence[int], uses_all: bool, allowed: Allowed) -> Iterator[Rule]:
        return iter(())

    def marks(self) -> Iterator[Mark]:
        return iter(())

    def is_inside(self, cell: int) -> bool:
        middle = self.order // 2
        return sum(abs(place - middle) for place in divmod(cell, self.order)) <= middle
