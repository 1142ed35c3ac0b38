"""The sums of the families' lines: which families hold, and which lines fail."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.analysis.values import magnitude
from magicenum.model.errors import printable
from magicenum.model.families import FAMILIES, Family, LineKind, Pattern, inner_margins, line_kinds_of

MAX_FAILURES = 10_000
_CELLS_AT_ONCE = 1 << 17  # The gathered values stay in the CPU's cache.
_POWERS = {1: "", 2: ", squared,", 3: ", cubed,"}


class Failure(NamedTuple):
    """A line whose sum is wrong."""

    line: str
    sum: int
    expected: int | Fraction

    def __str__(self) -> str:
        expected = f"{printable(self.expected.numerator)}/{self.expected.denominator}".removesuffix("/1")
        return f"{self.line} sums to {printable(self.sum)}, not {expected}"


def exact_powers(squares: NDArray[Any], power: int = 1) -> NDArray[Any]:
    """The powers as (cells, k), in a type in which n times the sum of any line is exact."""
    count, order, _ = squares.shape
    largest = magnitude(squares) ** power * order * max(order, 4)
    dtype = np.int32 if largest < 2**31 else np.int64 if largest < 2**63 else object
    values = np.ascontiguousarray(squares.reshape(count, order * order).T, dtype)
    return values if power == 1 else values * values if power == 2 else values**power


def families_that_hold(squares: NDArray[Any]) -> dict[str, NDArray[np.bool_]]:
    """A rule is tested only on the squares that have passed the rules before it."""
    count, order, _ = squares.shape
    values = exact_powers(squares)

    @cache
    def passing(kinds: tuple[LineKind, ...], power: int) -> NDArray[np.intp]:
        if power > 1:
            alive = passing(kinds, power - 1)
            return alive[_obeying(exact_powers(squares[alive], power), order, kinds)]
        alive = passing(kinds[:-1], 1) if kinds[1:] else np.arange(count)
        return alive[_obeying(values if len(alive) == count else values.take(alive, 1), order, kinds[-1:])]

    holding = {name: np.zeros(count, bool) for name in FAMILIES}
    for name, family in FAMILIES.items():
        if family.is_defined(order):
            alive = passing(family.line_kinds, family.power)
            holding[name][alive[_nested(values.take(alive, 1), order)] if family.nested_values else alive] = True
    passing.cache_clear()  # It refers to itself, so its arrays would wait for the garbage collector.
    return holding


def failures(squares: NDArray[Any], families: Sequence[Family], consecutive: NDArray[np.bool_]) -> list[list[Failure]]:
    """Each square's failing lines. Those of a power are listed only if the powers below it have none."""
    found: list[list[Failure]] = [[] for _ in squares]
    for power in range(1, max((family.power for family in families), default=0) + 1):
        clean = [index for index, lines in enumerate(found) if not lines]
        kinds = line_kinds_of(family for family in families if family.power >= power)
        if clean:
            _add_failures([found[index] for index in clean], squares[clean], kinds, power, consecutive[clean])
    return found


def _line_sums(values: NDArray[Any], order: int, kinds: Sequence[LineKind]) -> Iterator[tuple[Pattern, NDArray[Any]]]:
    """Parts of the rules' patterns, each with its (lines, k) sums."""
    for pattern in (pattern for kind in kinds for pattern in kind(order) if pattern.rows and pattern.columns):
        lines = max(1, _CELLS_AT_ONCE // (pattern.length * values.shape[1]))
        height = max(1, lines // len(pattern.columns))
        steps = np.arange(pattern.length)[:, None, None]
        for top in range(0, len(pattern.rows), height):
            for left in range(0, len(pattern.columns), lines):
                rows, columns = pattern.rows[top : top + height], pattern.columns[left : left + lines]
                r, c = (np.arange(span.start, span.stop, span.step) for span in (rows, columns))
                cells = pattern.cell(order, r[:, None], c, steps).reshape(pattern.length, -1)
                yield pattern._replace(rows=rows, columns=columns), values.take(cells, 0).sum(0, values.dtype)


def _obeying(values: NDArray[Any], order: int, kinds: Sequence[LineKind]) -> NDArray[np.bool_]:
    obeying = np.ones(values.shape[1], bool)
    if obeying.size:
        total = values[:order].sum(0, values.dtype)
        for part, sums in _line_sums(values, order, kinds):
            obeying &= (sums * order == total * part.length).all(0)
            if not obeying.any():
                break
    return obeying


def _nested(values: NDArray[Any], order: int) -> NDArray[np.bool_]:
    """Whether each inner square of a concentric square holds the middle run of the values.

    A border is made of complementary pairs, so that is so when none of it is nearer the mean than an inner value.
    """
    nested = np.ones(values.shape[1], bool)
    distance = abs(values * order - values[:order].sum(0, values.dtype)).reshape(order, order, -1 if nested.size else 0)
    farthest = None
    for margin in reversed(inner_margins(order)):
        square = distance[margin - 1 : order - margin + 1, margin - 1 : order - margin + 1]
        border = np.concatenate([square[0], square[:, 0]])  # The other two sides hold their complements.
        nested &= border.min(0) >= (square[1:-1, 1:-1].max((0, 1)) if farthest is None else farthest)
        farthest = border.max(0)
    return nested


def _intended_sum(values: NDArray[Any], order: int, consecutive: NDArray[np.bool_]) -> NDArray[Any]:
    """The sum that consecutive values call for; for others, the one that most rows, columns and diagonals have."""
    sums = np.concatenate([sums for _, sums in _line_sums(values, order, FAMILIES["magic"].line_kinds)])
    ranked = np.sort(sums, axis=0)
    places = np.arange(len(sums))[:, None]
    run_starts = np.maximum.accumulate(places * (ranked != np.roll(ranked, 1, axis=0)), axis=0)
    commonest = ranked[(places - run_starts).argmax(axis=0), np.arange(sums.shape[1])]
    total = sums[:order].sum(0, values.dtype)
    intended: NDArray[Any] = np.where(consecutive, total // order, commonest)
    return intended


@lru_cache(1 << 12)  # Among many squares the same few failures come again and again.
def _failure(line: str, total: int, share: int, order: int) -> Failure:
    return Failure(line, total, Fraction(share, order) if share % order else share // order)


def _add_failures(
    found: list[list[Failure]], squares: NDArray[Any], kinds: list[LineKind], power: int, consecutive: NDArray[np.bool_]
) -> None:
    order, values = squares.shape[1], exact_powers(squares, power)
    total = _intended_sum(values, order, consecutive & (power == 1))
    room = np.full(len(squares), MAX_FAILURES)
    for part, sums in _line_sums(values, order, kinds):
        share = total * part.length
        wrong = sums * order != share
        wrong &= wrong.cumsum(axis=0) <= room
        room -= wrong.sum(axis=0)
        for line in np.flatnonzero(wrong.any(axis=1)).tolist():
            row, column = divmod(line, len(part.columns))
            label = part.label(order, part.rows[row], part.columns[column]) + _POWERS[power]
            failing = np.flatnonzero(wrong[line])
            entries = map(_failure, repeat(label), sums[line, failing].tolist(), share[failing].tolist(), repeat(order))
            for index, entry in zip(failing.tolist(), entries, strict=True):
                found[index].append(entry)
        if not room.any():
            return
