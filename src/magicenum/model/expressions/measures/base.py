"""What a measure says about itself.

A measure that ignores some motions first puts the cells in an arrangement that is the same for all those images. Their
steps are then the same too, and so are made once.
"""

from collections.abc import Callable
from typing import NamedTuple

from magicenum.model.expressions.grid import SymbolicGrid
from magicenum.model.expressions.steps import Value
from magicenum.model.problem import Problem
from magicenum.model.trees import Tree


class Applicability(NamedTuple):
    phrase: str
    suits: Callable[[Problem], bool]


ANY_GRIDS = Applicability("any grid", lambda problem: True)
TABLES = Applicability("squares and rectangles", lambda problem: len(problem.shape) == 2)
SQUARES = Applicability("squares", lambda problem: problem.order is not None)


class Measure(NamedTuple):
    value: Callable[[SymbolicGrid], Value | Tree]
    grids: Applicability
    degree: Callable[[int], int] = lambda order: 0
    """Steps work on the cells' numerators, so their result is over this power of the denominator."""
