"""What every rule says about itself: how to check it, what a symmetry must keep, and its other forms."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

from magicenum.model.equations import Equation, Terms
from magicenum.model.lines import Line, LineKind, lines_of_kinds
from magicenum.model.rules.lowered import Allowed, Rule
from magicenum.model.trees import Tree, cell

if TYPE_CHECKING:
    from fractions import Fraction  # It would slow every start.

Number: TypeAlias = "int | Fraction"
Filled = Mapping[str, Sequence[Number]]
"""The values of each line, by its label."""
Mark = tuple[Hashable, Terms]
"""A kind of rule, and its cells with their coefficients."""

WRONG_SUM = "sums to {}, not {}"


class Fault(NamedTuple):
    """Where a grid breaks a rule. The phrase has a {} for each number, which is written as the grid's own are."""

    line: str
    phrase: str
    numbers: tuple[Number, ...]


class LineRule(ABC):
    """A rule about some kinds of line. It has lines once `at` has given it an order."""

    features: tuple[str, ...]
    """An engine must honour all of these to take the rule."""
    unlisted_features: tuple[str, ...] = ()
    """And these too, where there is no list of values."""
    power = 1
    """The highest to which it raises the values."""
    allows_repeats = False
    """Values may be repeated wherever the rule does not forbid it, and are 1 to n by default."""
    needs_positive_values = False
    survives_complement = False
    """It still holds when each value x becomes lowest + highest - x."""
    comes_last = False
    """Among a problem's rules. Their order decides a search's, so stored cuts depend on it."""

    def __init__(self, kinds: tuple[LineKind, ...]) -> None:
        self.kinds, self.order = kinds, 0

    @abstractmethod
    def faults(self, lines: Filled) -> Iterator[Fault]:
        """Where a grid breaks it. The arithmetic is Python's, so nothing overflows."""

    @abstractmethod
    def lowered(self, values: Sequence[int], uses_all: bool, allowed: Allowed) -> Iterator[Rule]:
        """The rule for the kernel, given the ascending values, whether a grid has them all, and the clues."""

    @abstractmethod
    def conditions(self) -> Iterator[Tree]:
        """The rule in the language of expressions."""

    @abstractmethod
    def in_minizinc(self, lines: str, values: Sequence[int], uses_all: bool) -> Iterator[str]:
        """Statements about the cells `c` and the array named `lines`. Endless values are given as none."""

    def allowed(self, values: Sequence[int]) -> Allowed:
        """For each cell that the rule restricts by itself, those of the values that it may take."""
        return {}

    def marks(self) -> Iterator[Mark]:
        """A permutation of the cells keeps the rule if it maps these to each other. Here, a line's cells are alike."""
        return ((type(self).__name__, equation.terms) for equation in self.equations)

    def implies(self, other: "LineRule") -> bool:
        """A problem keeps no rule that another implies."""
        is_as_strict = self.power >= other.power and set(other.features) <= set(self.features)
        return is_as_strict and set(other.kinds) <= set(self.kinds)

    def at(self, order: int) -> Self:
        placed = copy(self)
        placed.order = order
        return placed

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        assert self.order
        return tuple(lines_of_kinds(self.kinds, self.order))

    @property
    def line_cells(self) -> list[tuple[Tree, ...]]:
        return [tuple(map(cell, line.cells)) for line in self.lines]

    @cached_property
    def equations(self) -> list[Equation]:
        """For each line, that its cells add up to S."""
        return [Equation(tuple((each, 1) for each in sorted(line.cells)), 1, 0, line.label) for line in self.lines]


def odd_ones_out(numbers: Mapping[str, Number], phrase: str) -> Iterator[Fault]:
    """A fault for each line whose number is not the commonest."""
    usual = commonest(numbers.values())
    return (Fault(line, phrase, (number, usual)) for line, number in numbers.items() if number != usual)


def equal_in_minizinc(lines: str, measure: str, scope: str = "") -> str:
    """That all the lines have one measure, which has a {} for the line."""
    return f"constraint forall({scope}line in {lines})({measure.format('line')} = {measure.format(f'{lines}[1]')});"


def braced(numbers: Iterable[int]) -> str:
    return f"{{{', '.join(map(str, numbers))}}}"


def commonest(numbers: Iterable[Number]) -> Number:
    return Counter(numbers).most_common(1)[0][0]
