"""A grid whose cells are values in a program: what a tree is worked out on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from magicenum.model.expressions.steps import Steps, Value
from magicenum.model.problem import Problem, has_magic_rows, rule_equations, uses_every_value
from magicenum.model.trees import Linear, scaled


class Scale(NamedTuple):
    """The user's value is (offset + stride * the stored one) / denominator. The last two are positive."""

    offset: int = 0
    stride: int = 1
    denominator: int = 1


@dataclass
class SymbolicGrid:
    steps: Steps
    problem: Problem
    """The grid is taken to have its values and its sum, where it states them."""
    stored: Sequence[Value]
    scale: Scale = Scale()  # noqa: RUF009

    @cached_property
    def cells(self) -> Sequence[Value]:
        """The user's values, times the denominator."""
        offset, stride, _ = self.scale
        if (offset, stride) == (0, 1):
            return self.stored
        return [self.steps.linear({value: stride}, offset) for value in self.stored]

    def rows(self, values: Sequence[Value]) -> list[Sequence[Value]]:
        width = self.problem.shape[-1]
        return [values[start : start + width] for start in range(0, len(values), width)]

    def stored_form(self, form: Linear) -> tuple[dict[Value, int], int, int]:
        """A linear form in the user's cells and S, as the sizes of stored values, a constant and a divisor."""
        offset, stride, denominator = self.scale
        of_sum, sum_constant, over = self._magic_sum if form.sum_coefficient else ({}, 0, 1)
        sizes = {value: size * form.sum_coefficient * denominator for value, size in of_sum.items()}
        constant = (form.constant * over + form.sum_coefficient * sum_constant) * denominator
        for cell, size in form.terms:
            pair, sign, value = self.steps.uncomplemented(self.stored[cell])  # So the two share their sums.
            sizes[value] = sizes.get(value, 0) + size * sign * stride * over
            constant += size * (offset + stride * pair) * over
        common = math.gcd(constant, over * denominator, *sizes.values())
        sizes = {value: size // common for value, size in sizes.items() if size}
        return sizes, constant // common, form.divisor * over * denominator // common

    @cached_property
    def _magic_sum(self) -> tuple[dict[Value, int], int, int]:
        problem, (offset, stride, denominator) = self.problem, self.scale
        if isinstance(problem.sum, int):
            return {}, problem.sum, 1
        if not has_magic_rows(problem):
            terms, times, constant, _ = next(rule for rule in rule_equations(problem) if rule.sum_coefficient)
            return self.stored_form(scaled(Linear(terms, 0, -constant), 1, times))
        if problem.values and uses_every_value(problem):
            return {}, sum(problem.values), problem.shape[0]
        # The mean of the rows, which every image shares.
        return {self.steps.total(self.stored): stride}, offset * problem.size, problem.shape[0] * denominator
