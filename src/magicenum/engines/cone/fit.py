"""A formula from a few terms, where theory gives its denominator and the length of its numerator.

If the degrees of a cone's rays all divide p, its function is a polynomial over (1 - t^p)^dimension, and of no higher
degree (Ehrhart). If a lattice point of degree g has 1 for every inequality, the points inside the cone are just the
sums of that one and any other. By reciprocity the numerator then is g shorter, and reads the same backwards (Stanley).
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import partial
from operator import mul

from magicenum.algebra.generating import GeneratingFunction, times_factors
from magicenum.engines.cone.region import Polyhedron
from magicenum.engines.questions import Derivation, Question
from magicenum.engines.terms import term_at
from magicenum.model.errors import InputError, TooLargeError

_MOST_TERMS = 500
_PLANNING_SECONDS = 0.02
_TIMES_THE_LAST_TERM = 4
"""What the earlier terms and those of the check bring the cost to."""


def fit(question: Question, cone: Polyhedron, origin: int, degrees: Iterable[int]) -> Derivation | None:
    """For a cone whose points are just the question's squares, and whose rays have degrees that divide these."""
    denominator = (math.lcm(*degrees),) * cone.dimension
    inner = _innermost_degree(cone)
    length = sum(denominator) + 1 - (inner or 0)
    needed = range(origin, origin + ((length + 1) // 2 if inner else length))
    if not 0 < needed.stop - needed.start <= _MOST_TERMS:
        return None
    try:
        # Not every sum need have a square. The engine that suits the longest count is also quick with the others.
        last = term_at(question._replace(isometries=()), origin + (len(needed) - 1) // denominator[0] * denominator[0])
    except (InputError, TooLargeError):
        return None
    derive = partial(_from_terms, needed, last.engine, length, denominator)
    return Derivation(_TIMES_THE_LAST_TERM * last.seconds + _PLANNING_SECONDS * len(needed), derive, needed)


def _from_terms(
    needed: range, engine: str, length: int, denominator: tuple[int, ...], question: Question
) -> GeneratingFunction:
    terms = [term_at(question._replace(isometries=()), n, engine).value() for n in needed]
    numerator = times_factors(terms, len(terms), Counter(denominator))
    return GeneratingFunction((*numerator, *reversed(numerator[: length - len(terms)])), denominator)


def degrees_of_transport(cone: Polyhedron) -> list[int] | None:
    """Numbers whose common multiple is one of every ray's degree, if the lines are like rows and columns.

    They are, if they fall into two classes that each hold every cell once. The matrix is then totally unimodular, so
    the vertices are whole wherever the lines' sums are. Finding the rays could take days.
    """
    classes: list[set[int]] = [set(), set()]
    degrees = []
    for *sizes, of_sum, _ in cone.equations:
        cells, size = {cell for cell, each in enumerate(sizes) if each}, max(sizes)
        apart = next(filter(cells.isdisjoint, classes), None)
        if apart is None or of_sum >= 0 or size <= 0 or not set(sizes) <= {0, size}:
            return None
        apart |= cells
        degrees.append(size // math.gcd(size, of_sum))
    return degrees if len(classes[0]) == len(classes[1]) == cone.size == len(cone.inequalities) else None


def _innermost_degree(cone: Polyhedron) -> int | None:
    """That of the point whose cells are all 1, if it obeys the equations and has 1 for every inequality."""
    targets = [*((row, 0) for row in cone.equations), *((row, 1) for row in cone.inequalities)]
    degree = next((target - sum(row[:-2])) // row[-2] for row, target in targets if row[-2])
    point = (*[1] * cone.size, degree, 0)
    return degree if all(sum(map(mul, row, point)) == target for row, target in targets) else None
