"""Cell names, and the rotations and reflections of a square. Inside the package a cell is an index from 0."""

import math
import re
from collections.abc import Iterable

from magicenum.model.errors import InputError, quoted, text_of

MAX_ORDER = 16
MAX_CELLS = MAX_ORDER**2
MAX_SWAPPED_ORDER = 100
MAX_SEARCHED_CELLS = MAX_SWAPPED_ORDER**2
"""Past MAX_CELLS, a square or a cube has only the searches that may stop at any time."""

Shape = tuple[int, ...]
Permutation = tuple[int, ...]
"""The image of a flat square under a permutation p is `[square[cell] for cell in p]`."""
NumberedLines = tuple[tuple[int, ...], ...]
"""As users write them, with cells from 1."""

_CELL_NAME = r"(?i)(?:r([0-9]{1,9}))?c([0-9]{1,9})"


def cell_name(cell: int) -> str:
    return f"c{cell + 1}"


def cell_label(cell: int, shape: Shape) -> str:
    """Both names of a cell, for messages: `c11` alone looks like a matrix subscript."""
    if len(shape) != 2:
        return cell_name(cell)
    row, column = divmod(cell, shape[1])
    return f"{cell_name(cell)} (r{row + 1}c{column + 1})"


def parse_cell(name: object, shape: Shape) -> int:
    """The index of the cell called `c7` or `r2c3`."""
    match = re.fullmatch(_CELL_NAME, name.strip()) if isinstance(name, str) else None
    if match is None:
        raise InputError(f"{quoted(name)} is not a cell; write c7 (counting by rows from 1) or r2c3.")
    column = int(match[2])
    if match[1] is None:
        if not 1 <= column <= math.prod(shape):
            raise InputError(f"Cell {match[0]} is off the grid, whose cells are c1 to c{math.prod(shape)}.")
        return column - 1
    if len(shape) != 2:
        raise InputError(f"Cell {match[0]} names a row and a column, which this shape does not have.")
    row = int(match[1])
    if not (1 <= row <= shape[0] and 1 <= column <= shape[1]):
        raise InputError(f"Cell {match[0]} is off the grid of {shape[0]} rows and {shape[1]} columns.")
    return (row - 1) * shape[1] + column - 1


def parse_cells(names: str | Iterable[object], shape: Shape) -> tuple[int, ...]:
    """Different cells, from a list of names or from text such as "c1,c2 r2c1"."""
    listed = names.replace(",", " ").split() if isinstance(names, str) else names
    if not isinstance(listed, Iterable):
        raise InputError(f"Cells must be named, as in 'c1,c2', not {quoted(names)}.")
    cells = tuple(parse_cell(text_of(name), shape) for name in listed)
    for place, cell in enumerate(cells):
        if cell in cells[:place]:
            raise InputError(f"Cell {cell_label(cell, shape)} is listed twice.")
    return cells


def rotations_and_reflections(order: int) -> tuple[Permutation, ...]:
    """The different images of a square, the identity first: eight, or one at order 1."""
    rows = [tuple(range(row * order, (row + 1) * order)) for row in range(order)]
    images = []
    for _ in range(4):
        images += [sum(rows, ()), sum(zip(*rows, strict=True), ())]
        rows = list(zip(*reversed(rows), strict=True))
    return tuple(dict.fromkeys(images))
