"""Counts that have to look at the squares: by the value of a cell or of S, or `unique` with repeated values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.formula import Formula
from magicenum.algebra.group import Group
from magicenum.algebra.pool import Pool, pool_of
from magicenum.control import Stop
from magicenum.engines.images import Expander
from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, has_magic_rows


class Tally:
    """Counts the squares that representatives stand for. `by` is a cell, the number of cells for S, or None."""

    def __init__(self, problem: Problem, group: Group, magic_sum: Formula | None, unique: bool, by: int | None) -> None:
        if by == problem.size and magic_sum is None:
            raise InputError("No equation of this problem has the sum S, so squares cannot be counted by it.")
        self.pool, self.sum = pool_of(problem), magic_sum if by == problem.size else None
        self.cells, self.weight = [] if by is None else [by], 1
        # The images of a square need not be made when it is known which values they would show.
        if not unique and by is not None and (not self.sum or has_magic_rows(problem)):
            self.cells = [by] if self.sum else sorted(group.orbit(by))
            self.weight, group = group.order // len(self.cells), group._replace(chain=())
        self.expander = Expander(group, self.pool, unique)

    def count(
        self, find: Callable[[Callable[[NDArray[Any]], None]], object], mirrored: bool, stop: Stop
    ) -> dict[int | Fraction | None, int]:
        """`find` is given a function, and calls it with each array of representatives."""
        seen: Counter[int | None] = Counter()

        def look(representatives: NDArray[Any]) -> None:
            for squares in self.expander.expand(representatives, mirrored):
                if stop.poll():
                    return
                seen.update(_frequencies(self._column(squares)) if self.cells else {None: len(squares)})

        find(look)
        return {None if value is None else self._key(value): times * self.weight for value, times in seen.items()}

    def _column(self, squares: NDArray[Any]) -> NDArray[Any]:
        return _sum_terms(self.sum, self.pool, squares) if self.sum else squares[:, self.cells].ravel()

    def _key(self, value: int) -> int | Fraction:
        if not self.sum:
            return self.pool.to_user(value)
        magic_sum = Fraction(self.sum.constant + value, self.sum.divisor)
        return int(magic_sum) if magic_sum.denominator == 1 else magic_sum


def _sum_terms(formula: Formula, pool: Pool, squares: NDArray[Any]) -> NDArray[Any]:
    fits = pool.highest * sum(abs(coefficient) for _, coefficient in formula.terms) < 2**63
    coefficients = np.array([coefficient for _, coefficient in formula.terms], np.int64 if fits else object)
    return np.asarray(squares[:, [cell for cell, _ in formula.terms]] @ coefficients)


def _frequencies(values: NDArray[Any]) -> dict[int | None, int]:
    if values.dtype == np.int8:
        return {value: times for value, times in enumerate(np.bincount(values).tolist()) if times}
    distinct, times = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), times.tolist(), strict=True))
