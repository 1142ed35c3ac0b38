"""Every way to fill a grid's blanks with whole multiples of one fraction, whatever their size."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import chain, count
from typing import NamedTuple

from magicenum.algebra.elimination import ONE, Vector, form_of, plus, take_out
from magicenum.control import Control
from magicenum.model.equations import Equation


class Lattice(NamedTuple):
    """The solutions are (point + any whole multiples of the directions) / denominator. The key `size` stands for S."""

    size: int
    point: Vector
    directions: list[Vector]
    denominator: int
    """The least that there is a solution with."""

    @property
    def forces_repeats(self) -> bool:
        """If not, and there is a direction, infinitely many solutions have no repeat: a few planes miss most points."""
        return _different_cells(self.point, _movements(self.directions, self.size)) < self.size

    def fixed(self, unknown: int) -> int | None:
        """The numerator that the unknown has in every solution, if it has one."""
        return None if any(unknown in direction for direction in self.directions) else self.point.get(unknown, 0)


def lattice_of(
    equations: Iterable[Equation], size: int, known: Mapping[int, Fraction], control: Control
) -> Lattice | None:
    """None if no numbers at all satisfy the equations."""
    scale = math.lcm(*(value.denominator for value in known.values()))
    vectors = [{unknown: 1} for unknown in range(size + 1) if unknown not in known]
    vectors.append({ONE: scale} | {unknown: int(value * scale) for unknown, value in known.items() if value})
    for equation in equations:
        control.report(0.0)
        take_out(vectors, form_of(equation, size))
    point = take_out(vectors, {ONE: 1})
    return None if point is None else Lattice(size, point, vectors, point[ONE])


def point_near(lattice: Lattice, middle: int, control: Control) -> list[int]:
    """The cells' numerators in one solution, near `middle` where they are free, with no repeat that can be avoided."""
    point, directions, size = lattice.point, list(lattice.directions), lattice.size
    different = _different_cells(point, _movements(directions, size))
    for cell in range(size):
        control.report(0.0)
        if step := take_out(directions, {cell: 1}):
            movements, nearest = _movements(directions, size), (middle - point.get(cell, 0)) // step[cell]
            tries = (plus(point, nearest + away, step) for away in chain.from_iterable((k, -1 - k) for k in count()))
            point = next(each for each in tries if _different_cells(each, movements) == different)
    return [point.get(cell, 0) for cell in range(size)]


def _movements(directions: list[Vector], size: int) -> list[int]:
    """For each cell a number, which it shares with just those cells that every direction moves as it does."""
    moves: list[list[tuple[int, int]]] = [[] for _ in range(size + 1)]
    for index, direction in enumerate(directions):
        for unknown, entry in direction.items():
            moves[unknown].append((index, entry))
    numbers: dict[object, int] = {}
    return [numbers.setdefault(tuple(each), len(numbers)) for each in moves[:size]]


def _different_cells(point: Vector, movements: list[int]) -> int:
    return len({(movement, point.get(cell, 0)) for cell, movement in enumerate(movements)})
