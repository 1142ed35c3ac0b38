"""The symmetries of a Part, as the ways in which they permute its equations and change their signs."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from magicenum.engines.coefficient.parts import Part

Move = tuple[tuple[int, int], ...]
"""For each equation, the one that it becomes and a sign."""
Images = dict[int, tuple[int, int]]
Views = NDArray[np.int64]

_MOST_TRIALS = 1_500
_MULTIPLIER = 0x1E3779B97F4A7C15


def symmetries(
    part: Part, acting: Sequence[int], most: int, reversing: bool = True, signs: Sequence[int] = (1, -1)
) -> list[Move]:
    """A group of at most `most` moves, the identity first. They are of the equations in `acting`, by place in it.

    With `reversing`, a slot may have its sign changed. A symmetry that is hard to find is left out, which is safe.
    """
    if not acting:
        return [()]
    matcher = _Matcher(part, acting, reversing, signs)
    group, generators = [tuple((place, 1) for place in range(len(acting)))], list[Move]()
    for place in reversed(range(len(acting))):  # From the smallest stabiliser up.
        for image in matcher.images[acting[place]]:
            target = (acting.index(image[0]), image[1])
            if target[0] < place or any(move[place] == target for move in group):
                continue
            if found := matcher.match(
                {equation: (equation, 1) for equation in acting[:place]} | {acting[place]: image}
            ):
                move = tuple((acting.index(found[equation][0]), found[equation][1]) for equation in acting)
                if not (larger := _generated([*generators, move], most)):
                    return group
                group, generators = larger, [*generators, move]
    return group


def _generated(generators: list[Move], most: int) -> list[Move] | None:
    group = [tuple((place, 1) for place in range(len(generators[0])))]
    seen = set(group)
    for move in group:
        for generator in generators:
            product = tuple([(generator[place][0], sign * generator[place][1]) for place, sign in move])
            if product not in seen:
                seen.add(product)
                group.append(product)
        if len(group) > most:
            return None
    return group


class _Matcher:
    """Maps one equation after another, as long as the slots look the same from both sides.

    A slot's view is a linear hash of its coefficients in the equations so far. A whole match is then tested exactly.
    """

    def __init__(self, part: Part, acting: Sequence[int], reversing: bool, signs: Sequence[int]) -> None:
        self.part, self.rows = part, np.array(part.rows, np.int64)
        self.reversible = np.array([reversing and slot.is_reversible for slot in part.slots])
        self.kinds = _numbered((slot, *sorted(map(abs, part.column(index)))) for index, slot in enumerate(part.slots))
        colours = _numbered(
            (equation in acting, *sorted((kind, abs(size)) for kind, size in zip(self.kinds, row, strict=True) if size))
            for equation, row in enumerate(part.rows)
        )
        self.images = [
            [
                (other, sign)
                for other in (equation, *range(equation), *range(equation + 1, len(colours)))
                for sign in (signs if equation in acting else (1, -1))
                if colours[other] == colours[equation] and sign * part.targets[other] == part.targets[equation]
            ]
            for equation in range(len(colours))
        ]
        self.trials = self.last_trial = 0
        self._orders: dict[tuple[int, ...], list[tuple[int, Views]]] = {}

    def match(self, given: Images) -> Images | None:
        """A whole symmetry that begins so."""
        if self.trials >= _MOST_TRIALS:
            return None
        if (first := tuple(given)) not in self._orders:
            self._orders[first] = list(self._order(first))
        self.last_trial = self.trials + 4 * len(self.rows)
        return self._extend(given, self._orders[first], {}, np.zeros(len(self.kinds), np.int64))

    def _order(self, first: tuple[int, ...]) -> Iterator[tuple[int, Views]]:
        """Each equation, and the census once it is in view. Those that leave least doubt go first."""
        left = [*first, *(equation for equation in range(len(self.rows)) if equation not in first)]
        views = np.zeros(len(self.kinds), np.int64)
        for place in range(len(left)):
            widened = views * _MULTIPLIER + self.rows[left]
            censuses = self._censuses(widened)
            classes = (censuses[:, 1:] != censuses[:, :-1]).sum(axis=1).tolist()
            scores = [(len(self.images[equation]) <= 4, count) for equation, count in zip(left, classes, strict=True)]
            best = 0 if place < len(first) else scores.index(max(scores))
            views, self.trials = widened[best], self.trials + 1
            yield left.pop(best), censuses[best]

    def _extend(self, given: Images, order: list[tuple[int, Views]], mapped: Images, views: Views) -> Images | None:
        if len(mapped) == len(order):
            unmoved = {equation: (equation, 1) for equation in mapped}
            return mapped if self._exact_census(mapped) == self._exact_census(unmoved) else None
        (equation, wanted), taken = order[len(mapped)], {other for other, _ in mapped.values()}
        images = [
            each for each in ([given[equation]] if equation in given else self.images[equation]) if each[0] not in taken
        ]
        self.trials += 1
        if not images or self.trials > self.last_trial:
            return None
        others, signs = np.array(images).T
        widened = views * _MULTIPLIER + self.rows[others] * signs[:, None]
        for index in np.flatnonzero((self._censuses(widened) == wanted).all(axis=1)):
            if found := self._extend(given, order, mapped | {equation: images[index]}, widened[index]):
                return found
        return None

    def _censuses(self, views: Views) -> Views:
        return np.sort(np.where(self.reversible, abs(views), views) * _MULTIPLIER + self.kinds)

    def _exact_census(self, images: Images) -> list[tuple[int, list[int]]]:
        columns = np.array([sign * self.rows[other] for other, sign in images.values()]).T
        either = np.where(self.reversible[:, None], -columns, columns)
        return sorted(zip(self.kinds, map(max, columns.tolist(), either.tolist()), strict=True))


def _numbered(things: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(thing, len(numbers)) for thing in things]
