"""From a question to its generating function: the polyhedra, and the cheapest route for each."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice

from magicenum.algebra.generating import GeneratingFunction, simplified, weighted_sum
from magicenum.algebra.motions import pairs_moved
from magicenum.engines.cone.engine import SpacedValues, progression_of, require_reach
from magicenum.engines.cone.faces import CALL_SECONDS, Faces, Peeling
from magicenum.engines.cone.fit import degrees_of_transport, fit
from magicenum.engines.cone.flats import flats
from magicenum.engines.cone.normaliz import Normaliz
from magicenum.engines.cone.region import MOST_POLYHEDRA, Form, Polyhedron, Region, equal_cells, region_of
from magicenum.engines.questions import Derivation, Question
from magicenum.model.cells import Permutation
from magicenum.model.errors import InputError, TooLargeError

_START_SECONDS = 0.05
_LEAST_RAY_SECONDS, _MOST_RAY_SECONDS = 0.1, 2.0
"""What finding the rays is given. A cone that needs more could hardly be triangulated."""
_SHARE_FOR_PLANNING = 1 / 16
_FLAT_SECONDS, _MOST_FLATS = 4e-6, 1_000_000
_PEELING_SECONDS = 0.2
_SURVEYED = 8
_WORTH_FITTING_SECONDS, _WORTH_THREADS_SECONDS = 3.0, 1.0
_SMALL_DIMENSION, _LARGE_DIMENSION = 12, 20
_FEW_MORE_FACETS = 8
"""A cone with hardly more facets than dimensions has few rays, however large it is."""


def derivation(question: Question, values: SpacedValues | None = None) -> Derivation:
    """TooLargeError says why there is none in reach. `values` may go on past the problem's own."""
    problem, control = question.problem, question.control
    require_reach(problem)
    region = region_of(problem, values or progression_of(problem), question.over)
    effort = math.inf if question.rival_seconds is None else question.rival_seconds * _SHARE_FOR_PLANNING
    # With distinct values, only the identity leaves a square as it is.
    motions = question.isometries if problem.repeats else ()
    weights = control.during("planning", _weights, region, motions, min(effort / _FLAT_SECONDS, _MOST_FLATS))
    whole = region.cone

    def fitted(cone: Polyhedron, degrees: Sequence[int]) -> Derivation | None:
        offer = fit(question, cone, region.origin, degrees)
        return None if offer and values and offer.terms_used[-1] > max(problem.values or ()) else offer

    by_fit = None
    degrees = whole and whole.dimension > _SMALL_DIMENSION and degrees_of_transport(whole)
    if whole and degrees and not (by_fit := fitted(whole, degrees)):
        raise TooLargeError("The terms that would prove it are too hard to count.")
    others = [polyhedron for polyhedron in weights if not (by_fit and polyhedron == whole)]
    sample = _sample(others)
    rays = dict(zip(sample, _rays(sample, question, effort), strict=True))
    peelings = {
        each: control.during("planning", Faces(each, rays[each]).peeling, effort > _PEELING_SECONDS) for each in sample
    }
    if whole in peelings and peelings[whole].seconds > _WORTH_FITTING_SECONDS:
        offer = fitted(whole, [ray[-2] for ray in rays[whole]])
        if offer and offer.seconds < peelings[whole].seconds:
            by_fit, others = offer, others[1:]
    typical = max(CALL_SECONDS, sum(peelings[each].seconds for each in sample[1:]) / max(1, len(sample) - 1))
    routes = [(weights[each], peelings.get(each) or Peeling(typical, {0: each}, [])) for each in others]
    seconds = sum(route.seconds for _, route in routes)
    derive = partial(_added_up, routes, [(weights[whole], by_fit)] if whole and by_fit else [], region.origin)
    if by_fit:
        return Derivation(seconds + by_fit.seconds, derive, by_fit.terms_used)
    return Derivation(seconds + _START_SECONDS, derive)


def _added_up(
    routes: list[tuple[int, Peeling]], fits: list[tuple[int, Derivation]], origin: int, question: Question
) -> GeneratingFunction:
    """Each route and fit comes with its weight."""
    is_long = sum(route.seconds for _, route in routes) > _WORTH_THREADS_SECONDS
    normaliz = Normaliz(question.control, question.memory, question.threads if is_long else 1)
    found = iter(normaliz.functions([leaf for _, route in routes for leaf in route.leaves.values()]))
    fitted = [(weight, each.derive(question)) for weight, each in fits]
    peeled = ((weight, route.function(list(islice(found, len(route.leaves))))) for weight, route in routes)
    total = question.control.during("adding up", lambda: simplified(weighted_sum([*fitted, *peeled])))
    return total._replace(shift=total.shift + origin) if total.numerator else total


def basis(question: Question) -> list[list[int]]:
    """The flat squares that are no sum of two others. Every square is a sum of them."""
    values = progression_of(question.problem)
    if not (cone := region_of(question.problem, values, None).cone) or values.least:
        raise InputError(
            "There is a basis only if the sum of any two squares is another: "
            "that needs --repeats, --values 0.., and no rule with a constant or with <, > or !=."
        )
    found = Normaliz(question.control, question.memory, question.threads).basis(cone)
    return [[values.step * steps for steps in square] for square in found]


def _weights(region: Region, motions: Sequence[Permutation], most_flats: float) -> dict[Polyhedron, int]:
    """By Burnside's lemma, the classes are the mean number of squares that a motion leaves as they are."""
    weights: Counter[Polyhedron] = Counter()
    for equal, times in Counter(map(pairs_moved, motions or [()])).items():
        for polyhedron in region.polyhedra:
            kept = polyhedron.within(equal_cells(polyhedron.size, equal))
            for weight, part in flats(kept, region.excluded, most_flats / len(region.polyhedra)):
                weights[part] += times * weight
            if len(weights) > MOST_POLYHEDRA:
                raise TooLargeError(f"The squares would be a sum of over {MOST_POLYHEDRA:,} polyhedra.")
    return weights


def _sample(polyhedra: list[Polyhedron]) -> tuple[Polyhedron, ...]:
    """The first, which has the most dimensions; a few for the rest, which may be thousands; and the worst numbers."""
    worst = heapq.nlargest(1, polyhedra, key=lambda each: max(max(map(abs, row)) for rows in each for row in rows))
    return tuple(dict.fromkeys([*polyhedra[:1], *polyhedra[1 :: max(1, len(polyhedra) // _SURVEYED)], *worst]))


def _rays(polyhedra: tuple[Polyhedron, ...], question: Question, effort: float) -> list[list[Form]]:
    seconds = None
    if polyhedra and question.rival_seconds is not None:
        dimension, facets = polyhedra[0].dimension, len(polyhedra[0].inequalities)
        if _LARGE_DIMENSION < dimension < facets - _FEW_MORE_FACETS:
            raise TooLargeError(f"Normaliz would have to triangulate a cone of {dimension} dimensions.")
        seconds = min(max(effort, _LEAST_RAY_SECONDS), _MOST_RAY_SECONDS)
    found = Normaliz(question.control, question.memory).rays(polyhedra, seconds)
    if any(ray[-2] <= 0 and not ray[-1] for rays in found for ray in rays):
        raise InputError("The sum does not bound every cell, so the squares with one sum may have no end.")
    return found
