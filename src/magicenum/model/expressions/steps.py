"""A straight program on whole numbers, as it is built. A value is the number of its step; the cells come first.

Each step is made once however often it is asked for, so what the images of a square share is worked out once. Each has
a range, from which its width is chosen.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import reduce
from typing import NamedTuple

from magicenum.model.errors import UNPRINTABLE, TooLargeError
from magicenum.model.expressions.limits import MAX_STEPS, too_many_digits

Value = int
Range = tuple[int, int]


class Operation(NamedTuple):
    operation: str
    operands: tuple[Value, ...] = ()
    number: int = 0
    """A constant, or a setting of the operation."""


class Steps:
    def __init__(self, cells: int, values: Range) -> None:
        self.cells, self.ranges = cells, [values] * cells
        self.steps: dict[Value, Operation] = {}
        self._made: dict[Hashable, Value] = {}
        self.zero, self.one = self.number(0), self.number(1)

    def step(self, step: Operation, least: int, most: int) -> Value:
        """Add a step whose result lies in this range."""
        if least == most:
            step = Operation("number", (), least)
        if (value := self._made.get(step)) is None:
            if len(self.steps) >= MAX_STEPS:
                raise TooLargeError(f"The expression needs more than {MAX_STEPS:,} steps, which is the limit.")
            if max(-least, most) >= UNPRINTABLE:
                raise too_many_digits()
            self._made[step] = value = len(self.ranges)
            self.steps[value] = step
            self.ranges.append((least, most))
        return value

    def once(self, key: Hashable, build: Callable[[], Value]) -> Value:
        """It spares going through the making of steps that are already there."""
        if key not in self._made:
            self._made[key] = build()
        return self._made[key]

    def number(self, value: int) -> Value:
        return self.step(Operation("number"), value, value)

    def constant(self, value: Value) -> int | None:
        least, most = self.ranges[value]
        return least if least == most else None

    def within(self, value: Value, least: int, most: int) -> Value:
        """The same value, which the caller knows to lie in this range."""
        self.ranges[value] = max(least, self.ranges[value][0]), min(most, self.ranges[value][1])
        return value

    def add(self, a: Value, b: Value) -> Value:
        if self.zero in (a, b):
            return b if a == self.zero else a
        (low, high), (least, most) = self.ranges[a], self.ranges[b]
        return self.step(Operation("add", (min(a, b), max(a, b))), low + least, high + most)

    def subtract(self, a: Value, b: Value) -> Value:
        if b in (a, self.zero):
            return self.zero if a == b else a
        (low, high), (least, most) = self.ranges[a], self.ranges[b]
        return self.step(Operation("subtract", (a, b)), low - most, high - least)

    def uncomplemented(self, value: Value) -> tuple[int, int, Value]:
        """(k, -1, x) if the value is k - x for a number k, and otherwise (0, 1, the value)."""
        step = self.steps.get(value)
        if step and step.operation == "subtract" and (pair := self.constant(step.operands[0])) is not None:
            return pair, -1, step.operands[1]
        return 0, 1, value

    def multiply(self, a: Value, b: Value) -> Value:
        if self.one in (a, b):
            return b if a == self.one else a
        ends = [x * y for x in self.ranges[a] for y in self.ranges[b]]
        least = max(0, min(ends)) if a == b else min(ends)
        return self.step(Operation("multiply", (min(a, b), max(a, b))), least, max(ends))

    def modulo(self, a: Value, b: Value) -> Value:
        """As in Python. `b` is never 0."""
        least, most = self.ranges[b]
        if least == most and (known := self.constant(a)) is not None:
            return self.number(known % least)
        return self.step(Operation("modulo", (a, b)), min(0, least + 1), max(0, most - 1))

    def least(self, values: Iterable[Value]) -> Value:
        """Of conditions, it is whether all hold."""
        return reduce(lambda a, b: self._extreme("min", min, a, b), sorted(set(values)))

    def greatest(self, values: Iterable[Value]) -> Value:
        return reduce(lambda a, b: self._extreme("max", max, a, b), sorted(set(values)))

    def _extreme(self, name: str, pick: Callable[[int, int], int], a: Value, b: Value) -> Value:
        low, high = sorted((a, b), key=self.ranges.__getitem__)
        if self.ranges[low][1] <= self.ranges[high][0]:
            return low if name == "min" else high
        return self.step(Operation(name, (min(a, b), max(a, b))), *map(pick, self.ranges[a], self.ranges[b]))

    def compare(self, relation: str, a: Value, b: Value) -> Value:
        """1 or 0. The relation is one of = != < <=."""
        least, most = (
            (0, 0) if a == b else (self.ranges[a][0] - self.ranges[b][1], self.ranges[a][1] - self.ranges[b][0])
        )
        surely, possibly = {
            "=": (least == most == 0, least <= 0 <= most),
            "!=": (not least <= 0 <= most, not least == most == 0),
            "<": (most < 0, least < 0),
            "<=": (most <= 0, least <= 0),
        }[relation]
        operands = (a, b) if "<" in relation else (min(a, b), max(a, b))
        return self.step(Operation(relation, operands), int(surely), int(possibly))

    def truth(self, value: Value) -> Value:
        least, most = self.ranges[value]
        return value if least >= 0 and most <= 1 else self.compare("!=", value, self.zero)

    def negation(self, condition: Value) -> Value:
        return self.subtract(self.one, condition)

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        """`a` where the condition holds, and `b` elsewhere."""
        if a == b or self.constant(condition) is not None:
            return a if self.constant(condition) else b
        return self.step(Operation("select", (a, b, condition)), *self.range_of((a, b)))

    def total(self, values: Iterable[Value]) -> Value:
        return reduce(self.add, sorted(values), self.zero)

    def range_of(self, values: Iterable[Value]) -> Range:
        ends = [end for value in set(values) for end in self.ranges[value]]
        return min(ends), max(ends)

    def linear(self, sizes: Mapping[Value, int], constant: int = 0) -> Value:
        common = math.gcd(*sizes.values()) or 1
        gains, losses = (
            self.total(
                self.multiply(v, self.number(abs(size) // common)) for v, size in sizes.items() if size * sign > 0
            )
            for sign in (1, -1)
        )
        return self.add(self.multiply(self.subtract(gains, losses), self.number(common)), self.number(constant))
