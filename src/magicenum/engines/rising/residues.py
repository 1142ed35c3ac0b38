"""Solves the equations modulo a small number, where nearly all the values have one residue.

If every cell had that residue, some equations would be out. The few other values must put those right and spoil no
others; so 2 is in no magic square of primes, as its row would be the only even one.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations

from magicenum.engines.propagate.rules import disjoint
from magicenum.engines.rising.lines import LevelEquations

_MOST_PLACED = 3
"""More would take too long to try in every cell. Four can nearly always be placed, on the corners of a rectangle."""
_SAMPLE = 12

Misses = dict[int, int]
"""By how much each equation is out, if it is."""


class Residues:
    def __init__(self, lines: LevelEquations, modulus: int, usual: int) -> None:
        self.lines, self.modulus, self.usual = lines, modulus, usual
        self.ground = f"the residues modulo {modulus}"
        self._crossing: list[list[tuple[int, int]]] = [[] for _ in lines.blanks]
        for number, equation in enumerate(lines.equations):
            for place, factor in equation.terms:
                self._crossing[place].append((number, factor))
        self._usual_sums = [usual * sum(factor for _, factor in equation.terms) for equation in lines.equations]
        self._verdicts: dict[tuple[int, tuple[int, ...]], bool] = {}
        self._menders: dict[int, dict[frozenset[tuple[int, int]], list[int]]] = {}

    def usable(self, level: int, items: Sequence[int]) -> Sequence[int]:
        """Those of the items that could be in a square."""
        if len(offsets := self._offsets(items)) > _MOST_PLACED:
            return items if self.allows(level, items) else []
        subsets = chain.from_iterable(combinations(offsets, count) for count in range(len(offsets) + 1))
        kept = {offset for subset in subsets if self._can_place(level, subset) for offset in (0, *subset)}
        return [item for item in items if (item - self.usual) % self.modulus in kept]

    def allows(self, level: int, chosen: Iterable[int]) -> bool:
        """False only if no square has just these items."""
        return self._can_place(level, self._offsets(chosen))

    def _offsets(self, items: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted(filter(None, ((item - self.usual) % self.modulus for item in items))))

    def _can_place(self, level: int, offsets: tuple[int, ...]) -> bool:
        if (key := (level % self.modulus, offsets)) not in self._verdicts:
            equations = self.lines.equations
            outs = (
                usual - each.sum_coefficient * level - each.constant
                for usual, each in zip(self._usual_sums, equations, strict=True)
            )
            misses = {number: out % self.modulus for number, out in enumerate(outs) if out % self.modulus}
            self._verdicts[key] = len(disjoint(equations[number] for number in misses)) <= len(offsets) and (
                len(offsets) > _MOST_PLACED or self._can_mend(misses, offsets, ())
            )
        return self._verdicts[key]

    def _can_mend(self, misses: Misses, offsets: tuple[int, ...], taken: tuple[int, ...]) -> bool:
        if not offsets:
            return not misses
        if len(offsets) == 1:
            return any(place not in taken for place in self._mending(offsets[0]).get(frozenset(misses.items()), ()))
        places: Iterable[int] = range(len(self._crossing))
        if misses:  # One of the values must go on each line that is out.
            places = [place for place, _ in self.lines.equations[min(misses)].terms]
        return any(
            self._can_mend(self._with(misses, place, offset), offsets[:at] + offsets[at + 1 :], (*taken, place))
            for offset, at in {offset: at for at, offset in enumerate(offsets)}.items()
            for place in places
            if place not in taken
        )

    def _mending(self, offset: int) -> dict[frozenset[tuple[int, int]], list[int]]:
        """The cells in which this one value would put right each set of misses."""
        if offset not in self._menders:
            menders: dict[frozenset[tuple[int, int]], list[int]] = {}
            for place in range(len(self._crossing)):
                menders.setdefault(frozenset(self._with({}, place, -offset).items()), []).append(place)
            self._menders[offset] = menders
        return self._menders[offset]

    def _with(self, misses: Misses, place: int, offset: int) -> Misses:
        changed = misses.copy()
        for number, factor in self._crossing[place]:
            if miss := (changed.pop(number, 0) + factor * offset) % self.modulus:
                changed[number] = miss
        return changed


def lopsided(items: Sequence[int], most_others: int) -> list[tuple[int, int]]:
    """Each modulus under which all but a few of the items have one residue, with that residue."""
    stride, middle = stride_of(items), len(items) // 2
    samples = (items[middle : middle + _SAMPLE], items[-_SAMPLE:])
    found = []
    for modulus in sorted({stride, 2 * stride, 3 * stride, *map(stride_of, samples)} - {1}):
        for usual, times in Counter(item % modulus for item in items).most_common(1):
            found += [(modulus, usual)] * (len(items) - times <= most_others)
    return found


def stride_of(items: Sequence[int]) -> int:
    """The greatest number that divides all their differences."""
    return math.gcd(*(item - items[0] for item in items)) or 1
