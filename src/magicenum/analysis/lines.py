"""The part of the verdict that is about equal sums, for a million squares at once or one of a million cells."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.analysis.values import chosen, magnitude
from magicenum.analysis.verdict import Failure
from magicenum.model.families import FAMILIES, Family, line_kinds_of
from magicenum.model.lines import LineKind, Pattern, columns, inner_margins, rows
from magicenum.model.rules.equal_powers import RAISED, EqualPowers

MAX_FAILURES = 10_000
_CELLS_AT_ONCE = 1 << 17  # The gathered values stay in the CPU's cache.


class _Powers(NamedTuple):
    """One power of the values of k squares. A large square is raised and widened a part at a time, to save memory."""

    values: NDArray[Any]
    """(cells, k)"""
    power: int
    dtype: Any
    """One in which n times the sum of any line is exact."""

    def of(self, indices: NDArray[np.intp]) -> "_Powers":
        return self._replace(values=chosen(self.values, indices, 1))

    def at(self, cells: NDArray[np.intp]) -> NDArray[Any]:
        values = self.values.take(cells, 0).astype(self.dtype, copy=False)
        return values if self.power == 1 else values * values if self.power == 2 else values**self.power

    def sums(self, cells: NDArray[np.intp]) -> NDArray[Any]:
        return self.at(cells).sum(0, self.dtype)  # type: ignore[no-any-return]


def _powers(squares: NDArray[Any], power: int = 1) -> _Powers:
    count, order, _ = squares.shape
    largest = magnitude(squares) ** power * order * max(order, 4)
    dtype = object if squares.dtype == object or largest >= 2**63 else np.int32 if largest < 2**31 else np.int64
    cells = squares.reshape(count, order * order).T
    return _Powers(np.ascontiguousarray(cells, dtype if count > 1 else None), power, dtype)


def is_about_sums(family: Family) -> bool:
    """Whether this module can judge it alone."""
    return bool(family.line_kinds) and all(isinstance(rule, EqualPowers) for rule in family.rules)


def families_that_hold(squares: NDArray[Any]) -> dict[str, NDArray[np.bool_]]:
    """Of those about sums. A rule is tested only on the squares that have passed the rules before it."""
    count, order, _ = squares.shape
    values = _powers(squares)

    # The squares that obey some kinds of line, up to a power.
    passed: dict[tuple[tuple[LineKind, ...], int], NDArray[np.intp]] = {((), 1): np.arange(count)}

    def passing(kinds: tuple[LineKind, ...], highest: int) -> NDArray[np.intp]:
        """Not recursive: a closure that names itself keeps each batch until the garbage collector comes."""
        alive = passed[(), 1]
        steps = [(kinds[:size], 1) for size in range(1, len(kinds) + 1)] + [(kinds, p) for p in range(2, highest + 1)]
        for some, power in steps:
            if (some, power) not in passed:
                powers = values.of(alive) if power == 1 else _powers(chosen(squares, alive), power)
                passed[some, power] = alive[_obeying(powers, order, some[-1:] if power == 1 else some)]
            alive = passed[some, power]
        return alive

    holding = {name: np.zeros(count, bool) for name, family in FAMILIES.items() if is_about_sums(family)}
    for name in holding:
        if (family := FAMILIES[name]).is_defined(order):
            alive = passing(family.line_kinds, family.power)
            holding[name][alive] = _nested(values.of(alive), order) if family.nested_values and len(alive) else True
    return holding


def failures(squares: NDArray[Any], families: Sequence[Family], consecutive: NDArray[np.bool_]) -> list[list[Failure]]:
    """Each square's failing lines. Those of a power are listed only if the powers below it have none."""
    found: list[list[Failure]] = [[] for _ in squares]
    for power in range(1, max((family.power for family in families), default=0) + 1):
        clean = np.flatnonzero([not lines for lines in found])
        kinds = line_kinds_of(family for family in families if family.power >= power)
        if len(clean) and kinds:
            _add_failures([found[index] for index in clean], chosen(squares, clean), kinds, power, consecutive[clean])
    return found


def mended_crossings(squares: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[Any]]:
    """Which squares have just one row and one column with the wrong sum; the cell where they cross; and those squares,
    with that cell changed to suit the row. Below order 3 no sum is that of most rows.
    """
    order, values = squares.shape[1], _powers(squares)
    by_rows, by_columns = np.split(np.concatenate([sums for _, sums in _line_sums(values, order, [rows, columns])]), 2)
    usual = np.where(by_rows[0] == by_rows[1 % order], by_rows[0], by_rows[-1])
    wrong_rows, wrong_columns = by_rows != usual, by_columns != usual
    which = np.flatnonzero((wrong_rows.sum(0) == 1) & (wrong_columns.sum(0) == 1) & (order > 2))
    row, column = wrong_rows[:, which].argmax(0), wrong_columns[:, which].argmax(0)
    mended = chosen(squares, which).astype(np.promote_types(squares.dtype, values.dtype))
    mended[np.arange(len(which)), row, column] += usual[which] - by_rows[row, which]
    return which, row * order + column, mended


def _line_sums(values: _Powers, order: int, kinds: Sequence[LineKind]) -> Iterator[tuple[Pattern, NDArray[Any]]]:
    """Parts of the rules' patterns, each with its (lines, k) sums."""
    for pattern in (pattern for kind in kinds for pattern in kind(order) if pattern.rows and pattern.columns):
        lines = max(1, _CELLS_AT_ONCE // (pattern.length * values.values.shape[1]))
        height = max(1, lines // len(pattern.columns))
        steps = np.arange(pattern.length)[:, None, None]
        for top in range(0, len(pattern.rows), height):
            for left in range(0, len(pattern.columns), lines):
                down, across = pattern.rows[top : top + height], pattern.columns[left : left + lines]
                r, c = (np.arange(span.start, span.stop, span.step) for span in (down, across))
                cells = pattern.cell(order, r[:, None], c, steps).reshape(pattern.length, -1)
                yield pattern._replace(rows=down, columns=across), values.sums(cells)


def _obeying(values: _Powers, order: int, kinds: Sequence[LineKind]) -> NDArray[np.bool_]:
    obeying = np.ones(values.values.shape[1], bool)
    if obeying.size:
        total = values.sums(np.arange(order))
        for part, sums in _line_sums(values, order, kinds):
            obeying &= (sums * order == total * part.length).all(0)
            if not obeying.any():
                break
    return obeying


def _nested(values: _Powers, order: int) -> NDArray[np.bool_]:
    """Whether each inner square of a concentric square holds the middle run of the values.

    A border is made of complementary pairs, so that is so when none of it is nearer the mean than an inner value.
    """
    total, margins = values.sums(np.arange(order)), inner_margins(order)
    core = np.arange(len(margins), order - len(margins))
    parts = [(core[:, None] * order + core).ravel()]
    for edge in reversed(range(len(margins))):  # A border's top and left, as the other sides hold their complements.
        span = np.arange(edge, order - edge)
        parts.append(np.concatenate([edge * order + span, span * order + edge]))
    distances = (abs(values.at(cells) * order - total) for cells in parts)
    return np.asarray(np.all([inner.max(0) <= outer.min(0) for inner, outer in pairwise(distances)], axis=0))


def _intended_sum(values: _Powers, order: int, consecutive: NDArray[np.bool_]) -> NDArray[Any]:
    """The sum that consecutive values call for; for others, that of the earliest line among those that most agree.

    If no sum is that of most lines and no value is past n², the square was meant to be a normal one.
    """
    sums = np.concatenate([sums for _, sums in _line_sums(values, order, FAMILIES["magic"].line_kinds)])
    lines = np.argsort(sums, axis=0, kind="stable")
    ranked, places = np.take_along_axis(sums, lines, 0), np.arange(len(sums))[:, None]
    run_starts = np.maximum.accumulate(places * (ranked != np.roll(ranked, 1, axis=0)), axis=0)
    merit = (places - run_starts + 1) * len(sums) - np.take_along_axis(lines, run_starts, 0)
    intended = ranked[merit.argmax(axis=0), np.arange(sums.shape[1])]
    if values.power == 1 and values.dtype is not object:
        is_spoilt = (2 * (sums == intended).sum(0) <= len(sums)) & (values.values.max(0) <= order**2)
        intended = np.where(is_spoilt & (values.values.min(0) >= 0), order * (order**2 + 1) // 2, intended)
    return np.asarray(np.where(consecutive, sums[:order].sum(0, values.dtype) // order, intended))


@lru_cache(1 << 12)  # Among many squares the same few failures come again and again.
def _failure(line: str, total: int | Fraction, share: int | Fraction, order: int) -> Failure:
    return Failure(line, total, Fraction(share, order) if share % order else share // order)


def _add_failures(
    found: list[list[Failure]], squares: NDArray[Any], kinds: list[LineKind], power: int, consecutive: NDArray[np.bool_]
) -> None:
    order, values = squares.shape[1], _powers(squares, power)
    total = _intended_sum(values, order, consecutive & (power == 1))
    room = np.full(len(squares), MAX_FAILURES)
    for part, sums in _line_sums(values, order, kinds):
        share = total * part.length
        wrong = sums * order != share
        wrong &= wrong.cumsum(axis=0) <= room
        room -= wrong.sum(axis=0)
        for line in np.flatnonzero(wrong.any(axis=1)).tolist():
            row, column = divmod(line, len(part.columns))
            label = part.label(order, part.rows[row], part.columns[column]) + RAISED[power]
            failing = np.flatnonzero(wrong[line])
            entries = map(_failure, repeat(label), sums[line, failing].tolist(), share[failing].tolist(), repeat(order))
            for index, entry in zip(failing.tolist(), entries, strict=True):
                found[index].append(entry)
        if not room.any():
            return
