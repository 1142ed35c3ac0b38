"""The symmetries of a system, derived from its equations.

A permutation of the cells preserves the solutions exactly when it preserves the orthogonal projector onto
their directions and the solution nearest the origin. So the group is the automorphism group of a coloured
matrix, which colour refinement with backtracking finds.
"""

import math
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from sympy import ZZ
from sympy.polys.matrices import DomainMatrix

from magicenum.algebra.group import Group, Link
from magicenum.algebra.solve import SolvedEquations
from magicenum.algebra.system import LinearSystem
from magicenum.model.cells import Permutation, rotations_and_reflections

Colouring = NDArray[np.uint64]
"""A hash for each cell. Cells with different hashes are in different orbits."""


class Symmetry:
    def __init__(self, system: LinearSystem) -> None:
        self.size = system.size
        self._colours = _coloured_matrix(system)
        self._weights = _mix(self._colours.astype(np.uint64) + np.uint64(1))
        self.colouring = self._refine(self._weights.diagonal().copy())
        shape = system.formulas.shape
        is_square = len(shape) == 2 and shape[0] == shape[1]
        images = rotations_and_reflections(shape[0]) if is_square else (tuple(range(self.size)),)
        self.isometries = tuple(filter(self.preserves, images))

    def pin(self, colouring: Colouring, cell: int) -> Colouring:
        """The colouring that is left when permutations must also fix `cell`."""
        pinned = colouring.copy()
        pinned[cell] = ~pinned[cell]
        return self._refine(_mix(pinned))

    def fingerprint(self, cells: Iterable[int], special: int) -> int:
        """A hash that is the same for a set of cells, with one more marked, as for its images."""
        marked = np.zeros(self.size, np.uint64)
        marked[list(cells)] = 1
        marked[special] = 2
        return int(_mix(self._weights @ _mix(self.colouring + marked)).sum())

    def group(self, base: Sequence[int]) -> Group:
        """The whole group, with `base` (then the other cells) as the base of its chain."""
        steps = []
        colouring = self.colouring
        for cell in (*base, *range(self.size)):
            if len(look_alikes(colouring, cell)) > 1:
                steps.append((cell, colouring))
                colouring = self.pin(colouring, cell)
        # From the smallest stabiliser up, so that its generators reach most of each orbit with no search.
        generators: list[Permutation] = []
        chain = []
        for cell, colouring in reversed(steps):
            reached = {cell: tuple(range(self.size))}
            pinned = self.pin(colouring, cell)
            for target in look_alikes(colouring, cell):
                if target not in reached and (found := self._match(pinned, self.pin(colouring, target))):
                    generators.append(found)
                    _close_orbit(reached, generators)
            if len(reached) > 1:
                chain.append(Link(cell, tuple(reached.values())))
        return Group(tuple(reversed(chain)), self.isometries)

    def preserves(self, permutation: Permutation) -> bool:
        return bool((self._colours[np.ix_(permutation, permutation)] == self._colours).all())

    def _refine(self, colouring: Colouring) -> Colouring:
        classes = 0
        while (count := len(set(colouring.tolist()))) > classes:
            classes = count
            colouring = _mix(colouring + self._weights @ _mix(colouring))
        return colouring

    def _match(self, source: Colouring, target: Colouring) -> Permutation | None:
        """A symmetry that sends each cell to one of the same colour, if there is one."""
        source_order, target_order = np.argsort(source, kind="stable"), np.argsort(target, kind="stable")
        if (source[source_order] != target[target_order]).any():
            return None
        guess = tuple(target_order[np.argsort(source_order)].tolist())
        if self.preserves(guess):
            return guess
        cell = next((cell for cell in range(self.size) if len(look_alikes(source, cell)) > 1), None)
        if cell is None:
            return None
        pinned = self.pin(source, cell)
        matches = (
            self._match(pinned, self.pin(target, int(image))) for image in np.flatnonzero(target == source[cell])
        )
        return next(filter(None, matches), None)


def look_alikes(colouring: Colouring, cell: int) -> list[int]:
    """The cells of the same colour: the orbit of `cell`, or rarely more."""
    cells: list[int] = np.flatnonzero(colouring == colouring[cell]).tolist()
    return cells


def listed_group(elements: Sequence[Permutation], isometries: tuple[Permutation, ...]) -> Group:
    """The group with these elements, the identity first, and a row-major base.

    If they are the isometries themselves, a representative is a standard form.
    """
    chain = []
    remaining = list(elements)
    for cell in range(len(elements[0])):
        transversal = {cell: elements[0]} | {each[cell]: each for each in remaining if each[cell] != cell}
        remaining = [each for each in remaining if each[cell] == cell]
        if len(transversal) > 1:
            chain.append(Link(cell, tuple(transversal.values())))
    return Group(tuple(chain), isometries)


def has_complement(system: LinearSystem) -> bool:
    """Whether x -> lowest + highest - x maps the values, the clues and the equations to themselves."""
    pool = system.pool
    pair = 1 + pool.highest
    return (
        pool.copies == pool.copies[::-1]
        and all({pair - value for value in values} == set(values) for values in (pool.values, *system.allowed.values()))
        # A reflection through a point keeps an affine space exactly when the point lies in it.
        and all(
            2 * formula.constant + pair * sum(coefficient for _, coefficient in formula.terms) == pair * formula.divisor
            for formula in system.formulas.forced
        )
    )


def _close_orbit(reached: dict[int, Permutation], generators: list[Permutation]) -> None:
    frontier = list(reached)
    while frontier:
        cell = frontier.pop()
        for generator in generators:
            if generator[cell] not in reached:
                reached[generator[cell]] = tuple(generator[entry] for entry in reached[cell])
                frontier.append(generator[cell])


def _coloured_matrix(system: LinearSystem) -> NDArray[np.intp]:
    projector, nearest = _projection(system.formulas)
    entries: list[list[Hashable]] = [list(row) for row in projector]
    for cell in range(system.size):
        entries[cell][cell] = (projector[cell][cell], nearest[cell], system.allowed.get(cell))
    colours: dict[Hashable, int] = {}
    return np.array([[colours.setdefault(entry, len(colours)) for entry in row] for row in entries])


def _projection(formulas: SolvedEquations) -> tuple[list[list[int]], list[int]]:
    """Integer multiples of a projector and of the nearest solution. Either of P and I - P will do."""
    size = formulas.size
    scale = math.lcm(*(formula.divisor for formula in formulas.forced))
    point = [0] * size
    directions = {cell: {cell: scale} for cell in formulas.free}
    for formula in formulas.forced:
        point[formula.cell] = formula.constant * scale // formula.divisor
        for cell, coefficient in formula.terms:
            directions[cell][formula.cell] = coefficient * scale // formula.divisor
    normals = [dict(formula.terms) | {formula.cell: -formula.divisor} for formula in formulas.forced]
    # Inverting the Gram matrix is the cost, so use the smaller of the two spaces.
    across = len(normals) < len(directions)
    vectors: Iterable[dict[int, int]] = normals if across else directions.values()
    rows = {index: {cell: ZZ(entry) for cell, entry in vector.items()} for index, vector in enumerate(vectors)}
    if not rows:
        return [[0] * size for _ in range(size)], point
    basis = DomainMatrix(rows, (len(rows), size), ZZ)
    inverse, denominator = (basis * basis.transpose()).inv_den()
    projector = [[int(entry) for entry in row] for row in (basis.transpose() * (inverse * basis)).to_list()]
    projected = [sum(entry * value for entry, value in zip(row, point, strict=True)) for row in projector]
    if across:
        return projector, projected
    return projector, [int(denominator) * value - part for value, part in zip(point, projected, strict=True)]


def _mix(bits: Colouring) -> Colouring:
    bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ (bits >> np.uint64(29))
