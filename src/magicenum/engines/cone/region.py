"""From a problem to rows of whole numbers: polyhedra, less the hyperplanes on which a square may not lie.

A point is each cell's number of steps above the least value, and then n less its origin. With that origin the rows
of most problems have no constants, and the polyhedron is a cone, which is far cheaper.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, product
from typing import NamedTuple

from magicenum.algebra.elimination import Vector, independent, sparse
from magicenum.algebra.group import MAX_LISTED, Elements
from magicenum.algebra.motions import linear_rules
from magicenum.engines.cone.engine import SpacedValues
from magicenum.engines.questions import Over
from magicenum.model.cells import Permutation
from magicenum.model.errors import TooLargeError
from magicenum.model.problem import Problem, allowed_values

MOST_POLYHEDRA = 20_000

Form = tuple[int, ...]
"""A coefficient for each cell, one for n, and a constant."""


class Polyhedron(NamedTuple):
    equations: tuple[Form, ...]
    inequalities: tuple[Form, ...]
    """Each is at least 0. The first ones say that of each cell."""

    @property
    def size(self) -> int:
        """The number of cells."""
        return len(self.inequalities[0]) - 2

    @property
    def is_cone(self) -> bool:
        return not any(row[-1] for rows in self for row in rows)

    @property
    def dimension(self) -> int:
        """Of the space that the equations leave."""
        return self.size + 1 - len(independent(row[:-1] for row in self.equations))

    def within(self, hyperplanes: Iterable[Form]) -> "Polyhedron":
        return self._replace(equations=(*self.equations, *hyperplanes))


class Region(NamedTuple):
    polyhedra: tuple[Polyhedron, ...]
    """They do not meet. There is one for each choice of a run of consecutive values from every clue."""
    excluded: tuple[Form, ...]
    origin: int

    @property
    def cone(self) -> Polyhedron | None:
        """All of it, if that is one cone."""
        is_whole = len(self.polyhedra) == 1 and not self.excluded
        return self.polyhedra[0] if is_whole and self.polyhedra[0].is_cone else None


def region_of(problem: Problem, values: SpacedValues, over: Over | None) -> Region:
    """With no `over`, n has no part in it."""
    size = problem.size
    rules = [(relation, _in_steps(form, size, values)) for relation, form in linear_rules(problem, over == "sum")]
    with_sum = (row for relation, row in rules if relation == "=" and row[size])
    origin = values.least if over == "largest" else next((-row[-1] // row[size] for row in with_sum), 0)
    rows: dict[str, list[Form]] = {"=": [], "!=": [], ">=": [row_of(size, {cell: 1}) for cell in range(size)]}
    for relation, (*terms, constant) in rules:
        constant += terms[size] * origin
        if relation in rows:
            common = math.gcd(*terms, constant) or 1
            rows[relation].append(tuple(entry // common for entry in (*terms, constant)))
        else:
            common = math.gcd(*terms) or 1
            rows[">="].append(tuple(-entry // common for entry in (*terms, constant + (relation == "<"))))
    if over == "largest":
        rows[">="] += [row_of(size, {cell: -values.step, size: 1}) for cell in range(size)]
    if not problem.repeats:
        rows["!="] += equal_cells(size, combinations(range(size), 2))
    equations = tuple(filter(any, dict.fromkeys(rows["="])))
    polyhedra = (Polyhedron(equations, (*rows[">="], *bounds)) for bounds in _boxes(problem, values))
    return Region(tuple(polyhedra), tuple(rows["!="]), origin)


def row_of(size: int, form: Vector) -> Form:
    return tuple(form.get(key, 0) for key in (*range(size + 1), -1))


def equal_cells(size: int, pairs: Iterable[tuple[int, int]]) -> list[Form]:
    return [row_of(size, {one: 1, other: -1}) for one, other in pairs]


def symmetries(polyhedron: Polyhedron, excluded: Sequence[Form] = ()) -> Sequence[Permutation]:
    """The permutations of cells that map the rows to each other; or a subgroup, if they are too many to list."""
    import numpy as np

    from magicenum.algebra.automorphisms import Automorphisms

    kinds = (_both_signs(polyhedron.equations), polyhedron.inequalities, _both_signs(excluded))
    marks = [
        ((kind, row[-2:]), tuple(sparse(enumerate(row[:-2])).items()))
        for kind, rows in enumerate(kinds)
        for row in rows
    ]
    chain = Automorphisms(np.eye(polyhedron.size, dtype=np.intp), marks).chain()
    while math.prod(len(link.transversal) for link in chain) > MAX_LISTED:
        chain = chain[1:]
    return tuple(Elements(chain, polyhedron.size))


def images_of(rows: Sequence[Form], permutations: Iterable[Permutation]) -> list[list[int]]:
    """For each permutation, the place of each row's image, or else of the negative of that."""
    places = {row: place % len(rows) for place, row in reversed(list(enumerate(_both_signs(rows))))}
    return [[places[(*map(row.__getitem__, each), *row[-2:])] for row in rows] for each in permutations]


def _both_signs(rows: Sequence[Form]) -> list[Form]:
    return [*rows, *(tuple(-entry for entry in row) for row in rows)]


def _in_steps(form: Vector, size: int, values: SpacedValues) -> Form:
    *cells, of_sum, constant = row_of(size, form)
    return (*(values.step * each for each in cells), of_sum, constant + values.least * sum(cells))


def _boxes(problem: Problem, values: SpacedValues) -> Iterator[list[Form]]:
    """The bounds on the cells, for each choice of runs."""
    size, allowed = problem.size, allowed_values(problem)
    choices: list[list[list[Form]]] = []
    for cell in range(size):
        runs = [(0, values.steps)] if values.steps is not None else []
        if cell in allowed:
            runs = _runs(allowed[cell], values)
            if len(allowed[cell]) == len(runs) == 1:  # It is among the equations.
                continue
        elif not runs:
            continue
        bounds = (({cell: -1, -1: high}, {cell: 1, -1: -low})[: 1 + bool(low)] for low, high in runs)
        choices.append([[row_of(size, form) for form in forms] for forms in bounds])
    if math.prod(map(len, choices)) > MOST_POLYHEDRA:
        raise TooLargeError(f"The gaps in the clues would split the squares into over {MOST_POLYHEDRA:,} polyhedra.")
    return ([row for bounds in choice for row in bounds] for choice in product(*choices))


def _runs(clue: Iterable[int], values: SpacedValues) -> list[tuple[int, int]]:
    """The first and last steps of each run of consecutive values."""
    divided = (divmod(value - values.least, values.step) for value in sorted(clue))
    most = math.inf if values.steps is None else values.steps
    steps = (step for step, rest in divided if not rest and 0 <= step <= most)
    runs = ([step for _, step in run] for _, run in groupby(enumerate(steps), lambda entry: entry[1] - entry[0]))
    return [(run[0], run[-1]) for run in runs]
