"""Leaving out hyperplanes, such as those on which two cells are equal.

The points on none of them are a sum over their intersections, the flats, each weighted by the Möbius function
(Beck and Zaslavsky). Flats that a symmetry exchanges have the same counts, so one stands for its orbit.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from magicenum.algebra.elimination import Echelon, Vector, sparse, without
from magicenum.engines.cone.region import MOST_POLYHEDRA, Form, Polyhedron, images_of, symmetries
from magicenum.model.errors import TooLargeError

_Cuts = list[tuple[Vector, int]]
"""The different ways in which the hyperplanes cut a flat: a form, and as bits those that cut it so."""


class _Flat(NamedTuple):
    rows: tuple[Form, ...]
    form: Vector
    """The last of the cuts that made it."""
    earlier: _Cuts
    """Those of the flat that it was cut from."""


def flats(polyhedron: Polyhedron, excluded: Sequence[Form], most: float) -> Iterator[tuple[int, Polyhedron]]:
    """Weights, and the polyhedron's parts in the flats. It gives up after so many flats."""
    excluded = tuple(dict.fromkeys(max(row, tuple(-entry for entry in row)) for row in excluded))
    echelon = Echelon(map(_form, polyhedron.equations))
    forms = [echelon.reduced(_form(row)) for row in excluded]
    if not all(forms):
        return
    images = images_of(excluded, symmetries(polyhedron, excluded)) if excluded else []
    bits = [[1 << place for place in image] for image in images]
    level = {0: _Flat((), {}, [(form, 1 << place) for place, form in enumerate(forms)])}
    weights, orbits, seen = Counter({0: 1}), 1, 0
    while level:
        smaller: dict[int, _Flat] = {}
        representatives: dict[int, int] = {}
        for members, flat in level.items():
            # Weisner's theorem gives a flat's weight from those above it that lack a given one of its hyperplanes.
            # It was added up for each hyperplane, so as to favour none of them.
            weight = weights.pop(members) // max(1, members.bit_count())
            yield weight, polyhedron.within(flat.rows)
            for form, added in (cuts := _cuts(flat)):
                if (key := members | added) not in representatives:
                    places = [place for place in range(key.bit_length()) if key >> place & 1]
                    representatives |= {sum(map(image.__getitem__, places)): key for image in bits}
                    smaller[key] = _Flat((*flat.rows, excluded[added.bit_length() - 1]), form, cuts)
                weights[representatives[key]] -= weight * added.bit_count()
            if orbits + len(smaller) > MOST_POLYHEDRA or seen + len(representatives) > most:
                raise TooLargeError("There are too many ways in which cells that must differ could be equal.")
        level, orbits, seen = smaller, orbits + len(smaller), seen + len(representatives)


def _cuts(flat: _Flat) -> _Cuts:
    pivot = max(flat.form, default=None)
    found: dict[object, tuple[Vector, int]] = {}
    for form, members in flat.earlier:
        if pivot is not None and pivot in form:
            form = without(form, pivot, flat.form)
        if (lead := max(form, default=-1)) >= 0:  # Otherwise it holds the flat, or is parallel to it.
            common = math.gcd(*form.values()) * (1 if form[lead] > 0 else -1)
            key = frozenset((place, entry // common) for place, entry in form.items())
            found[key] = form, members | found.get(key, (form, 0))[1]
    return list(found.values())


def _form(row: Form) -> Vector:
    return sparse([*enumerate(row[:-1]), (-1, row[-1])])
