"""Factors whose coefficients depend on the frequencies: for each set of values that fills a line, a permanent.

A set is split into its lower and its upper values. Few such halves occur, and each has a row of permanents, one for
every choice of as many slots. A set's permanent is then the inner product of two rows (Laplace's expansion).
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.engines.coefficient.listing import MOST_CLASSES, NODE_SECONDS, Lister
from magicenum.engines.coefficient.method import Workspace
from magicenum.engines.coefficient.modular import roots_of_unity
from magicenum.engines.coefficient.parts import Coefficients, Part, Slot
from magicenum.engines.coefficient.tables import FactorTable, Monomials, Pairs, SignLayout, Size, bit_counts, classes_of

MOST_SLOTS = 10
_SETS_AT_ONCE = 1 << 12
_SET_SECONDS = 4e-7

Sets = NDArray[np.uint64]
Vectors = NDArray[np.float64]


class LineFactor(NamedTuple):
    """Slots that add up to a target, or that are in no exact equation at all."""

    part: Part
    columns: tuple[Coefficients, ...]
    """Each slot's coefficients in the equations that go by frequencies."""
    power: int = 1
    parity: tuple[int, int] = (0, 0)
    """Only the sets that have an even (0) or odd (1) number of the classes in this mask can be part of a filling."""

    @property
    def is_mirrored(self) -> bool:
        """Whether a set and its negative have the same permanent, so that one may stand for both."""
        slots = list(zip(self.part.slots, self.columns, strict=True))
        mirror = [(slot, tuple(-size for size in column)) for slot, column in slots]
        is_balanced = not any(self.part.targets) and sorted(slots) == sorted(mirror)
        return is_balanced and all(slot.is_reversible for slot in self.part.slots)

    def size(self, bits: dict[int, int]) -> Size:
        lister = self._lister(bits)
        size, sets = len(self.columns), lister.fillings / (1 + self.is_mirrored)
        halves = sum(min(int(sets), math.comb(len(bits) * 7 // 12, half)) for half in (size // 2, size - size // 2))
        splits = math.comb(size, size // 2)
        return Size(size, sets, lister.nodes * NODE_SECONDS + sets * _SET_SECONDS, 1, 0, splits, halves * splits)

    def table(self, bits: dict[int, int], layout: SignLayout) -> FactorTable | None:
        """None if the line cannot be filled."""
        size, values = len(self.columns), sorted(bits)
        halves = [_split(sets, size // 2) for sets in self._sets(bits) if len(sets)]
        if not halves:
            return None
        lower, upper = (np.unique(np.concatenate([np.unique(each[side]) for each in halves])) for side in (0, 1))
        # Upper halves with one sum go with the same few lower halves, whose rows then stay in the cache.
        sums = np.unique(_mapped(lower, values), return_inverse=True)[1]
        keys = np.concatenate(
            [
                (sums[low := np.searchsorted(lower, lows)] * len(upper) + np.searchsorted(upper, highs)) * len(lower)
                + low
                for lows, highs in halves
            ]
        )
        del halves
        keys.sort()
        classes = [_mapped(side, [1 << bits[value] % MOST_CLASSES for value in values]) for side in (lower, upper)]
        degree, runs = min(size, layout.running), []
        for run in np.split(keys, range(_SETS_AT_ONCE, len(keys), _SETS_AT_ONCE)):
            pairs = np.stack([run % len(lower), run // len(lower) % len(upper)], axis=1).astype(np.int32)
            masks = (classes[0][pairs[:, 0]] | classes[1][pairs[:, 1]]).astype(np.uint32)
            runs.append(Monomials(layout.places(masks, degree), layout.fixed_signs(masks), pairs))
        return FactorTable(degree, 1, runs, 1 + self.is_mirrored, (_growth(lower), _growth(upper)))

    def _sets(self, bits: dict[int, int]) -> Iterator[Sets]:
        """With a bit for each value, in ascending order."""
        (odd, parity), is_mirrored = self.parity, self.is_mirrored
        ranks = {bits[value]: 1 << rank for rank, value in enumerate(sorted(bits))}
        byte = np.arange(256, dtype=np.uint64)
        shares = [_mapped(byte, [ranks.get(8 * place + bit, 0) for bit in range(8)], np.uint64) for place in range(8)]
        for sets in self._lister(bits).all_sets():
            keep = bit_counts(classes_of(sets) & odd) % 2 == parity
            if is_mirrored:  # Those with more positive values have fewer different halves.
                plus, minus = sets.astype(np.uint32), (sets >> np.uint64(MOST_CLASSES)).astype(np.uint32)
                keep &= 2 * bit_counts(plus) + (plus > minus) > len(self.columns)
            sets = sets[keep]
            yield np.sum(
                [share[sets >> np.uint64(8 * place) & np.uint64(255)] for place, share in enumerate(shares)], 0
            )

    def _lister(self, bits: dict[int, int]) -> Lister:
        """The permanents tell the slots apart, so the lister takes them to be alike."""
        slots = self.part.slots
        anything = Slot(tuple(sorted({value for slot in slots for value in slot.values})), slots[0].cells)
        return Lister(self.part._replace(slots=(anything,) * len(slots)), bits)


class Permanents:
    """Those of a line, for a tuple of frequencies in each lane."""

    def __init__(
        self,
        line: LineFactor,
        table: FactorTable,
        frequencies: NDArray[np.int64],
        modulus: int,
        prime: int,
        workspace: Workspace,
    ) -> None:
        self.kernel, self.prime, self.workspace = _native.load("coefficient"), prime, workspace
        self.size, values = len(line.columns), [value for value, _ in line.part.stock]
        columns = np.array([[size % modulus for size in column] for column in line.columns], np.int64)
        exponents = np.multiply.outer([value % modulus for value in values], columns @ frequencies.T % modulus)
        fits = [[value in slot.values for slot in line.part.slots] for value in values]
        weights = roots_of_unity(modulus, prime)[exponents % modulus] * np.array(fits)[:, :, None]
        self.sides = []
        for side, growth in enumerate(table.halves):
            rows = np.ones((1, 1, len(frequencies)))
            for held, pairs in enumerate(growth):
                rows = self._expanded(rows, weights, pairs, _splits(self.size, held, 1), (side, held))
            self.sides.append(rows)

    def of(self, pairs: Pairs) -> Vectors:
        """For each lower and upper half."""
        lower, upper = self.sides
        return self._expanded(lower, upper, pairs, _splits(self.size, self.size // 2, self.size - self.size // 2), None)

    def _expanded(self, left: Vectors, right: Vectors, pairs: Pairs, splits: Pairs, use: object) -> Vectors:
        out = self.workspace.vectors(("permanents", use), len(pairs) * len(splits)).reshape(len(pairs), len(splits), -1)
        self.kernel.permanents(left, right, pairs, splits, self.prime, out)
        return out


@cache
def _splits(slots: int, left: int, right: int) -> Pairs:
    """For each choice of left + right slots, the ranks of the two sides of each of its splits."""
    ranks = {choice: rank for size in (left, right) for rank, choice in enumerate(combinations(range(slots), size))}
    splits = [
        [
            (ranks[side], ranks[tuple(slot for slot in choice if slot not in side)])
            for side in combinations(choice, left)
        ]
        for choice in combinations(range(slots), left + right)
    ]
    return np.array(splits, np.int32)


def _split(sets: Sets, count: int) -> tuple[Sets, Sets]:
    """The lowest so many bits, and the rest."""
    rest = sets
    for _ in range(count):
        rest = rest & rest - np.uint64(1)
    return sets ^ rest, rest


def _growth(sets: Sets) -> list[Pairs]:
    """For each size up to theirs, the sets that lead to these: each is one of the size before, and a value."""
    steps = []
    while sets[0]:
        lowest, rest = _split(sets, 1)
        sets, parents = np.unique(rest, return_inverse=True)
        steps.append(np.stack([parents, np.frexp(lowest.astype(np.float64))[1] - 1], axis=1).astype(np.int32))
    return steps[::-1]


def _mapped(sets: Sets, numbers: Sequence[int], kind: type[np.integer] = np.int64) -> NDArray[np.integer]:
    """For each set, the sum of the numbers at its bits."""
    totals = np.zeros(len(sets), kind)
    for bit, number in enumerate(numbers):
        totals += (sets >> np.uint64(bit) & np.uint64(1)).astype(kind) * kind(number)
    return totals
