"""The lines of a cube of three or more dimensions. Each kind stands for a kind of line of a square."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product, repeat

from magicenum.model import lines
from magicenum.model.cells import cell_name
from magicenum.model.equations import Equation
from magicenum.model.families import FAMILIES, line_kinds_of

_KINDS = {lines.rows, lines.columns, lines.diagonals, lines.broken_diagonals, lines.opposite_pairs}
CUBE_FAMILIES = tuple(name for name, each in FAMILIES.items() if set(each.line_kinds) <= _KINDS and not each.rules)

LineTerms = Sequence[tuple[int, int]]
"""Each with the coefficient 1. A million cells are on three million places in lines, so the lines share these."""


def cube_lines(n: int, dimensions: int, families: Iterable[str]) -> Iterator[Equation]:
    """With no family, those of a magic cube."""
    kinds = line_kinds_of(FAMILIES[name] for name in families or ["magic"])
    cells = list(zip(range(n**dimensions), repeat(1)))
    yield from _along_axes(cells, n, dimensions)
    if lines.diagonals in kinds:
        yield from _space_diagonals(cells, n, dimensions, lines.broken_diagonals in kinds)
    if lines.opposite_pairs in kinds:
        yield from _opposite_pairs(len(cells), n)


def _along_axes(cells: LineTerms, n: int, dimensions: int) -> Iterator[Equation]:
    for axis in range(dimensions):
        stride = n**axis
        for block, place in product(range(len(cells) // stride // n), range(stride)):
            first = block * stride * n + place
            if axis < 2:
                label = f"column {place + 1}" if axis else f"row {block % n + 1}"
                label += f" of layer {first // n**2 + 1}"
            else:
                label = f"the {'pillar' if axis == 2 else f'line along axis {axis + 1}'} from {cell_name(first)}"
            yield Equation(tuple(cells[first : first + stride * n : stride]), 1, 0, label)


def _space_diagonals(cells: LineTerms, n: int, dimensions: int, wrapped: bool) -> Iterator[Equation]:
    """Each goes from the first layer to the last, and along every other axis it rises or falls."""
    for steps in product((1, -1), repeat=dimensions - 1):
        courses = [[[i * n ** (dimensions - 1) for i in range(n)]]]
        for axis, step in zip(reversed(range(dimensions - 1)), steps, strict=True):
            corner = 0 if step > 0 else n - 1
            starts = range(corner, corner + n) if wrapped else [corner]
            courses.append([[(start + step * i) % n * n**axis for i in range(n)] for start in starts])
        for number, offsets in enumerate(product(*courses)):
            terms = tuple(cells[sum(parts)] for parts in zip(*offsets, strict=True))
            label = f"the space diagonal from {cell_name(terms[0][0])}"
            yield Equation(terms, 1, 0, f"{label} through {cell_name(terms[1][0])}" if number else label)


def _opposite_pairs(size: int, n: int) -> Iterator[Equation]:
    common = math.gcd(n, 2)
    for cell in range(size // 2):
        other = size - 1 - cell
        label = f"the pair {cell_name(cell)}, {cell_name(other)}"
        yield Equation(((cell, n // common), (other, n // common)), 2 // common, 0, label)
    if size % 2:
        yield Equation(((size // 2, n),), 1, 0, "the centre")
