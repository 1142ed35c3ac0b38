"""Exact elimination on sparse vectors of whole numbers: by rows, where fractions will do, and by Euclid's algorithm."""

import math
from collections.abc import Callable, Iterable, Sequence

from magicenum.model.equations import Comparison, Equation

Vector = dict[int, int]
"""Without its zeros."""
ONE = -1
"""The key of an equation's constant."""


class Echelon:
    """Rows in reduced echelon form, each scaled to whole numbers and held under its pivot, which is its greatest key.

    Negative keys are carried along but never become pivots: they suit a constant, or a note of where a row came from.
    """

    def __init__(self, rows: Iterable[Vector] = ()) -> None:
        self.rows: dict[int, Vector] = {}
        for row in rows:
            self.add(row)

    def reduced(self, row: Vector) -> Vector:
        """A multiple of the row, less the combination of these rows that clears its pivots."""
        for pivot in self.rows.keys() & row.keys():
            row = without(row, pivot, self.rows[pivot])
        return row

    def add(self, row: Vector) -> Vector | None:
        """None if the row brings a new pivot; otherwise what is left of it, which has only negative keys."""
        row = self.reduced(row)
        if (pivot := max(row, default=-1)) < 0:
            return row
        self.rows |= {key: without(other, pivot, row) for key, other in self.rows.items() if pivot in other}
        self.rows[pivot] = row
        return None


Reduction = Callable[[list[Vector]], dict[int, Vector] | None]
"""From equations to the rows of their Echelon; None if they contradict each other."""


def reduced_rows(rows: list[Vector]) -> dict[int, Vector] | None:
    """The Reduction for run time, where SymPy would take longer to import than most jobs take."""
    echelon = Echelon()
    return None if any(map(echelon.add, rows)) else echelon.rows


def independent(rows: Iterable[Sequence[int]]) -> list[int]:
    """The places of the rows that are not combinations of earlier ones."""
    echelon = Echelon()
    return [place for place, row in enumerate(rows) if echelon.add(sparse(enumerate(row))) is None]


def sparse(entries: Iterable[tuple[int, int]]) -> Vector:
    return {key: entry for key, entry in entries if entry}


def form_of(rule: Equation | Comparison, size: int) -> Vector:
    """Its left side less its right. The key `size` stands for S."""
    return sparse([*rule.terms, (size, -rule.sum_coefficient), (ONE, -rule.constant)])


def without(row: Vector, key: int, other: Vector) -> Vector:
    """The combination of two rows that lacks a key which both have, in lowest terms."""
    scale = other[key]
    total = plus(row if scale == 1 else {each: scale * entry for each, entry in row.items()}, -row[key], other)
    common = math.gcd(*total.values())
    return total if common == 1 else {each: entry // common for each, entry in total.items()}


def plus(vector: Vector, times: int, other: Vector) -> Vector:
    total = vector.copy()
    for key, entry in other.items():
        if size := total.get(key, 0) + times * entry:
            total[key] = size
        else:
            total.pop(key, None)
    return total


def take_out(vectors: list[Vector], factors: Vector) -> Vector | None:
    """Change a lattice's basis until this linear form is positive on one vector and 0 on the rest. Remove that one."""
    moving, resting = [], []
    for vector in vectors:
        if effect := sum(factor * vector.get(key, 0) for key, factor in factors.items()):
            moving.append((effect, vector))
        else:
            resting.append(vector)
    while len(moving) > 1:
        (least, lead), *others = sorted(moving, key=lambda each: (abs(each[0]), len(each[1])))
        reduced = [(effect % least, plus(vector, -(effect // least), lead)) for effect, vector in others]
        resting += [vector for effect, vector in reduced if not effect]
        moving = [(least, lead), *(each for each in reduced if each[0])]
    vectors[:] = resting
    return next((plus({}, 1 if effect > 0 else -1, vector) for effect, vector in moving), None)
