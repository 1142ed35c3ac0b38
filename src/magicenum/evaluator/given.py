"""The values of an expression on given grids."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.evaluator.program import store
from magicenum.evaluator.runner import Routine, Runner, fault_counts
from magicenum.model.expressions.grid import Scale, SymbolicGrid
from magicenum.model.expressions.lowering import Lowering, Ratio
from magicenum.model.expressions.steps import Range, Steps
from magicenum.model.problem import Problem
from magicenum.model.trees import Tree

_CELLS_AT_ONCE = 1 << 18
"""An array is narrowed part by part, while the part is in the cache."""


def values_on(tree: Tree, problem: Problem, rows: NDArray[Any]) -> NDArray[Any]:
    """For a (k, cells) array of the user's numbers: int64 where that holds them, or else ints and Fractions.

    The rows are taken to have the problem's sum, where that is stated or follows from its values.
    """
    step, runners = max(1, _CELLS_AT_ONCE // rows.shape[1]), dict[tuple[Range, int], Runner]()
    values: NDArray[Any] = np.empty(len(rows), np.int64)
    for start in range(0, len(rows), step):
        part, denominator = _numerators(rows[start : start + step])
        if (key := (_rounded_range(part), denominator)) not in runners:
            runners[key] = Runner(_routine(tree, problem, *key), len(part))
        numerators, *denominators = runners[key](part)
        found = quotients(numerators, *denominators) if denominators else numerators
        values = values.astype(object, copy=False) if found.dtype == object else values
        values[start : start + step] = found
    is_narrow = values.dtype == object and all(type(value) is int and abs(value) < 2**63 for value in values)
    return values.astype(np.int64) if is_narrow else values


def value_on(tree: Tree, problem: Problem, square: Sequence[int]) -> int | Fraction:
    value: int | Fraction = values_on(tree, problem, np.array([square], object)).tolist()[0]
    return value


def lowered(tree: Tree, problem: Problem, values: Range, scale: Scale = Scale()) -> tuple[Steps, Ratio]:  # noqa: B008
    """The steps for one grid, whose stored values lie in this range."""
    steps = Steps(problem.size, values)
    return steps, Lowering(SymbolicGrid(steps, problem, range(problem.size), scale))(tree)


@lru_cache(maxsize=32)
def _routine(tree: Tree, problem: Problem, values: Range, denominator: int) -> Routine:
    steps, ratio = lowered(tree, problem, values, Scale(denominator=denominator))
    stored = [store(part, column) for column, part in enumerate(ratio[: 1 if ratio.denominator == steps.one else 2])]
    return Routine(steps, [*stored, *fault_counts(steps, [ratio], steps.one)])


def _numerators(rows: NDArray[Any]) -> tuple[NDArray[Any], int]:
    if rows.dtype != object:
        return rows, 1
    denominator = math.lcm(*{value.denominator for value in rows.flat})
    return rows * denominator // 1, denominator


def _rounded_range(rows: NDArray[Any]) -> Range:
    """To three bits, so that similar parts share a routine."""
    least, most = min(0, int(rows.min())), max(1, int(rows.max()))
    low, high = (size if size < 128 else size | (1 << size.bit_length() - 3) - 1 for size in (-least, most))
    return -low, high


def quotients(numerators: NDArray[Any], denominators: NDArray[Any]) -> NDArray[Any]:
    if not (numerators % denominators).any():
        return numerators // denominators  # type: ignore[no-any-return]
    exact = map(Fraction, numerators.tolist(), denominators.tolist())
    return np.array([each.numerator if each.denominator == 1 else each for each in exact], object)
