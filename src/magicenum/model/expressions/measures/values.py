"""Measures of the values that a grid holds."""

from magicenum.model.expressions.grid import SymbolicGrid
from magicenum.model.expressions.steps import Value
from magicenum.model.motions import rigid_motions


def largest(grid: SymbolicGrid) -> Value:
    return grid.steps.linear({grid.steps.greatest(grid.stored): grid.scale.stride}, grid.scale.offset)


def smallest(grid: SymbolicGrid) -> Value:
    return grid.steps.linear({grid.steps.least(grid.stored): grid.scale.stride}, grid.scale.offset)


def is_self_complementary(grid: SymbolicGrid) -> Value:
    """Whether smallest + largest − x, in each cell, gives one of the grid's rotations or reflections."""
    steps, cells = grid.steps, grid.stored
    pair = steps.add(steps.least(cells), steps.greatest(cells))
    return steps.greatest(
        steps.least(
            steps.compare("=", steps.add(own, cells[other]), pair) for own, other in zip(cells, motion, strict=True)
        )
        for motion in rigid_motions(grid.problem)
    )
