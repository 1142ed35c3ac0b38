"""Measures of a square's lines."""

from magicenum.model.expressions.conditions import line_has_its_share
from magicenum.model.expressions.grid import SymbolicGrid
from magicenum.model.lines import broken_diagonals, diagonals, lines_of_kinds
from magicenum.model.trees import Node, Tree, cell


def magic_diagonals(grid: SymbolicGrid) -> Tree:
    """How many of the 2n wrapped diagonals have the magic sum."""
    lines = lines_of_kinds([diagonals, broken_diagonals], grid.problem.shape[0])
    return Node("+", tuple(line_has_its_share(line.cells, grid.problem) for line in lines))


def line_product(grid: SymbolicGrid) -> Tree:
    """That of the first row, which in a multiplicative square is every line's."""
    return Node("*", tuple(map(cell, range(grid.problem.shape[0]))))
