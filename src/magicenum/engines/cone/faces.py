"""A forecast of Normaliz's triangulation, and a way to spare it most of the work where a cone is symmetric.

Take a ray on which each inequality is 0 or 1. It can be subtracted from a point until one of those with a 1 is tight.
So the cone's function is that of the union of their facets, over 1 - t^degree; and the union is a signed sum of
faces, many of which a symmetry shows to be alike.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from operator import mul
from random import Random
from typing import NamedTuple

from magicenum.algebra.generating import GeneratingFunction, weighted_sum
from magicenum.engines.cone.region import Form, Polyhedron, images_of, symmetries

CALL_SECONDS = 1e-3
_SIMPLEX_SECONDS, _POINT_SECONDS, _DEGREE_SECONDS = 1e-5, 2e-7, 1e-5
_PATHS, _PATHS_IN_A_FACE = 40, 6
_WORTH_PEELING_SECONDS = 0.5
_HOPELESS_SECONDS = 1e8
_MOST_STEPS, _MOST_FACETS, _RAYS_TRIED = 200, 8, 20

Face = int
"""Its rays, as bits."""


class Peeling(NamedTuple):
    seconds: float
    leaves: dict[Face, Polyhedron]
    """The faces that are left to Normaliz."""
    steps: list[tuple[Face, int, dict[Face, int]]]
    """For each other face, from the whole cone down: the degree of the ray, and the weights of the smaller faces."""

    def function(self, of_leaves: Sequence[GeneratingFunction]) -> GeneratingFunction:
        known = dict(zip(self.leaves, of_leaves, strict=True))
        for face, degree, weights in reversed(self.steps):
            union = weighted_sum((weight, known[smaller]) for smaller, weight in weights.items())
            known[face] = union._replace(denominator=(*union.denominator, degree))
        return known[max(known)]


class Faces:
    """Those of the cone over a polyhedron."""

    def __init__(self, polyhedron: Polyhedron, rays: Sequence[Form]) -> None:
        self._polyhedron = polyhedron
        self._rows = tuple(dict.fromkeys(polyhedron.inequalities))
        self._rays = sorted(rays, key=lambda ray: (ray[-1], ray[-2], -ray.count(0), ray))
        size = polyhedron.size
        others = self._rows[size:]
        # Each inequality's value on each ray. The last says that the constants' multiple is not negative.
        self._heights = [(*ray[:size], *(sum(map(mul, row, ray)) for row in others), ray[-1]) for ray in self._rays]
        columns = zip(*reversed(self._heights), strict=True)
        self._tight = [int("".join("0" if height else "1" for height in column), 2) for column in columns]
        self._whole = (1 << len(rays)) - 1
        self._representative = cache(self._least_image)

    def peeling(self, may_peel: bool = True) -> Peeling:
        """The cheaper of the whole cone and its peeled faces."""
        whole = Peeling(self._seconds(self._whole, _PATHS), {self._whole: self._polyhedron}, [])
        is_worth_it = may_peel and 4 * _WORTH_PEELING_SECONDS < whole.seconds < _HOPELESS_SECONDS
        if not (is_worth_it and self._polyhedron.is_cone):
            return whole
        seconds, leaves, waiting = 0.0, {}, {self._whole}
        steps: list[tuple[Face, int, dict[Face, int]]] = []
        while waiting:
            waiting.remove(face := max(waiting, key=lambda each: (each.bit_count(), each)))
            own = whole.seconds if face == self._whole else self._seconds(face, _PATHS_IN_A_FACE)
            if own > _WORTH_PEELING_SECONDS and len(steps) < _MOST_STEPS and (ways := self._ways(face)):
                # The work on a face grows about as the square of its number of rays.
                way = min(ways, key=lambda way: sum(each.bit_count() ** 2 for each in way[1].keys() - waiting))
                steps.append((face, *way))
                waiting.update(way[1])
            else:
                seconds += own
                leaves[face] = self._polyhedron.within(self._rows[place] for place in self._tight_on(face))
        return Peeling(seconds, leaves, steps) if seconds < whole.seconds else whole

    def _seconds(self, face: Face, paths: int) -> float:
        """Knuth's estimate of a pulling triangulation: a simplex is a chain of facets, each without the first ray."""
        generator, simplices, points = Random(0), 0, 0
        for _ in range(paths):
            smaller, chains, volume = face, 1, 1
            while smaller:
                first = smaller & -smaller
                heights = zip(self._heights[first.bit_length() - 1], self._tight, strict=True)
                sides = {smaller & tight: height for height, tight in sorted(heights, reverse=True)}
                sides.pop(smaller, None)
                facets = [
                    side
                    for side in sides
                    if not side & first and not any(side & other == side != other for other in sides)
                ]
                smaller = generator.choice(facets)
                chains, volume = chains * len(facets), volume * len(facets) * sides[smaller]
            simplices, points = simplices + chains, points + volume
        degree: int = min(max((abs(ray[-2]) for ray in self._rays), default=0), 10**50)
        work = _SIMPLEX_SECONDS * min(simplices, 10**200) + _POINT_SECONDS * min(points, 10**200)
        return CALL_SECONDS + work / paths * (1 + degree / 100) + _DEGREE_SECONDS * math.pow(degree, 1.5)

    def _ways(self, face: Face) -> list[tuple[int, dict[Face, int]]]:
        """For some of the rays that can be subtracted: the degree, and the union as weights of faces."""
        rays = [ray for ray in self._low_rays if face >> ray & 1][:_RAYS_TRIED]
        degrees = [self._rays[ray][-2] for ray in rays]
        return [(degrees[0], self._union(face, ray)) for ray in rays[: degrees.count(min(degrees, default=0))]]

    def _union(self, face: Face, ray: int) -> dict[Face, int]:
        outside = Counter({face: 1})
        for height, tight in zip(self._heights[ray], self._tight, strict=True):
            for each, weight in list(outside.items()) if height else ():
                outside[each & tight] -= weight
        union: Counter[Face] = Counter()
        for each, weight in outside.items():
            if weight and each != face:
                union[self._representative(each)] -= weight
        return {each: weight for each, weight in union.items() if weight}

    def _least_image(self, face: Face) -> Face:
        places = self._tight_on(face)
        image = min(self._images, key=lambda image: sum(1 << image[place] for place in places))
        least = self._whole
        for place in places:
            least &= self._tight[image[place]]
        return least

    def _tight_on(self, face: Face) -> list[int]:
        return [place for place, tight in enumerate(self._tight[:-1]) if face & tight == face]

    @cached_property
    def _low_rays(self) -> list[int]:
        rays = enumerate(self._heights)
        return [ray for ray, heights in rays if max(heights) == 1 and sum(heights) <= _MOST_FACETS]

    @cached_property
    def _images(self) -> list[list[int]]:
        return images_of(self._rows, symmetries(self._polyhedron))
