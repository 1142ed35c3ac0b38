"""The lines have one product."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from magicenum.model.rules.base import Fault, Filled, LineRule, braced, equal_in_minizinc, odd_ones_out
from magicenum.model.rules.lowered import LOGARITHM, Allowed, Rule, fullest, without_sum
from magicenum.model.trees import Node, Tree, all_equal

_GECODE_LIMIT = 2**31 - 1


class EqualProducts(LineRule):
    features = ("equal_products",)
    needs_positive_values = comes_last = True

    def faults(self, lines: Filled) -> Iterator[Fault]:
        return odd_ones_out({label: math.prod(values) for label, values in lines.items()}, "multiplies to {}, not {}")

    def conditions(self) -> Iterator[Tree]:
        yield all_equal(Node("*", line) for line in self.line_cells)

    def in_minizinc(self, lines: str, values: Sequence[int], uses_all: bool) -> Iterator[str]:
        if not values or values[-1] ** self.order < _GECODE_LIMIT:
            yield equal_in_minizinc(lines, "product(i in {})(c[i])")
            return
        from sympy import factorint

        powers = defaultdict[int, set[int]](set)
        for value in set(values):
            for prime, times in factorint(value).items():
                powers[prime].update(prime**exponent for exponent in range(1, times + 1))
        listed = ", ".join(braced(sorted(powers[prime])) for prime in sorted(powers))
        yield "% Products could overflow, so each prime must instead divide them all equally often."
        yield f"array[int] of set of int: prime_powers = [{listed}];"
        measure = "sum(i in {}, q in powers)(c[i] in {{v | v in values where v mod q = 0}})"
        yield equal_in_minizinc(lines, measure, "powers in prime_powers, ")

    def lowered(self, values: Sequence[int], uses_all: bool, allowed: Allowed) -> Iterator[Rule]:
        definition = fullest(self.equations, allowed)
        return (Rule(*without_sum(line, definition), LOGARITHM) for line in self.equations)
