"""What the equations whose terms are all positive say of the level, and of the values at a level."""

import math
from collections import Counter
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from magicenum.engines.rising.lines import LevelEquations
from magicenum.engines.rising.stock import Supply


class _Place(NamedTuple):
    """A blank on a line: own * blank + the others' terms = of_level * level + constant."""

    own: int
    others: tuple[int, ...]
    """Their factors, the greatest first."""
    of_level: int
    constant: int


class Reach:
    def __init__(self, lines: LevelEquations, supply: Supply, repeats: bool) -> None:
        count, listed = len(lines.blanks), supply.listed
        self._lines, self._repeats = lines, repeats
        self._least = listed[:1] * count if repeats else listed[:count]
        self._greatest = None if supply.endless else listed[-1:] * count if repeats else listed[: -count - 1 : -1]
        self._forms: set[tuple[tuple[int, ...], int, int]] = set()
        numbers: dict[_Place, int] = {}
        places: list[set[int]] = [set() for _ in range(count)]
        for terms, of_level, constant, _ in lines.equations:
            factors = sorted((factor for _, factor in terms), reverse=True)
            if of_level >= 0 and min(factors, default=1) > 0:
                self._forms.add((tuple(factors), of_level, constant))
                own_numbers = {}
                for own in set(factors):
                    (others := factors.copy()).remove(own)
                    own_numbers[own] = numbers.setdefault(_Place(own, tuple(others), of_level, constant), len(numbers))
                for place, own in terms:
                    places[place].add(own_numbers[own])
        # Blanks that stand alike on their lines are of one kind, so a large grid has few.
        by_number = list(numbers)
        self._kinds = [([by_number[n] for n in kind], times) for kind, times in Counter(map(frozenset, places)).items()]
        self._rooms = [
            [(each.own, each.of_level, each.constant - sum(map(mul, each.others, self._least))) for each in kind]
            for kind, _ in self._kinds
        ]
        self._all_but_largest = sum(self._least[:-1])

    @property
    def is_bounded(self) -> bool:
        """Whether a level leaves only so many values."""
        return bool(self._greatest or all(self._rooms))

    @property
    def pairs_all(self) -> bool:
        """Whether each blank is on a line with at most one other."""
        return all(any(len(place.others) < 2 for place in kind) for kind, _ in self._kinds)

    def levels(self, stated: int | None) -> tuple[int, int | None]:
        """The least that there could be, and the greatest if there is one."""
        lows, highs = [stated], [stated]
        for factors, of_level, constant in self._forms:
            if of_level:
                lows.append(-((constant - sum(map(mul, factors, self._least))) // of_level))
                if self._greatest or not factors:
                    highs.append((sum(map(mul, factors, self._greatest or ())) - constant) // of_level)
        if (total := self._lines.total) and total.rise > 0:
            lows.append(math.ceil((sum(self._least) - total.start) / total.rise))
            highs.append(math.floor((sum(self._greatest) - total.start) / total.rise) if self._greatest else None)
        return max(low for low in lows if low is not None), min(
            (high for high in highs if high is not None), default=None
        )

    def largest(self, level: int) -> int:
        """No blank can be more, at this level or a lower one."""
        limits = self._greatest[:1] if self._greatest else []
        if all(self._rooms):
            limits.append(max(min((of * level + rest) // own for own, of, rest in rooms) for rooms in self._rooms))
        if (total := self._lines.total) and total.rise >= 0:
            limits.append(math.floor(total.at(level)) - self._all_but_largest)
        return min(limits)

    def progression(self, base: int, stride: int) -> tuple[int, int]:
        """A residue and a modulus that the level must have, if the values differ from the base by such strides."""
        lines = (base * sum(factors) - constant for factors, of_level, constant in self._forms if of_level == 1)
        return next(((level % stride, stride) for level in lines), (0, 1))

    def paired(self, level: int, items: Sequence[int]) -> Sequence[int]:
        """The items that some blank may take, given the lines of one blank or two; none if those leave too few."""
        if all(len(place.others) >= 2 for kind, _ in self._kinds for place in kind):
            return items
        copies, usable = Counter(items), set[int]()
        for kind, times in self._kinds:
            left = set(copies)
            for own, others, of_level, constant in (place for place in kind if len(place.others) < 2):
                rests = {item: of_level * level + constant - own * item for item in left}
                left = {item for item, rest in rests.items() if self._has_partner(item, rest, others, copies)}
            if sum(copies[item] for item in left) < (1 if self._repeats else times):
                return []
            usable |= left
        kept = [item for item in items if item in usable]
        return kept if self._repeats or len(kept) >= len(self._least) else []

    def _has_partner(self, item: int, rest: int, others: tuple[int, ...], copies: Counter[int]) -> bool:
        if not others:
            return not rest
        partner, remainder = divmod(rest, others[0])
        return not remainder and copies[partner] > (partner == item and not self._repeats)
