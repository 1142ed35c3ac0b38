"""What a check finds, for one square and for many."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.analysis.correction import Correction, place_name
from magicenum.analysis.lines import MAX_FAILURES, failures, families_that_hold, is_about_sums, mended_crossings
from magicenum.analysis.order4 import DUDENEY_DIAGRAMS, Catalogue
from magicenum.analysis.values import chosen, magnitude, value_kinds
from magicenum.analysis.verdict import Breach, Failure, Judge, breaches
from magicenum.formats.numerals import Numeral, notation_of, written
from magicenum.model.errors import InputError
from magicenum.model.families import FAMILIES, Family, rules_of
from magicenum.model.numbers import whole_number
from magicenum.model.problem import Problem
from magicenum.model.rules.equal_products import EqualProducts

_CELLS_AT_ONCE = 1 << 18
_FAILURES_SHOWN = 20
_KINDS = ("normal", "consecutive", "prime", "repeats")
_cached_sentence = lru_cache(1 << 12)(str)


@dataclass(frozen=True, repr=False)
class Report:
    """What one square is. It is true if the square belongs to every family that was asked for."""

    order: int
    sum: int | Fraction | None
    """The sum of every row and column, or None if they differ."""
    normal: bool
    families: tuple[str, ...]
    dudeney: str | None
    frenicle: int | None
    consecutive: bool
    least: int | Fraction
    prime: bool
    repeats: bool
    missing: tuple[str, ...]
    """The families that were asked for and do not hold."""
    product: int | Fraction | None
    """That of every line, if the multiplicative family was asked for and holds."""
    failures: tuple[Failure | Breach, ...]
    correction: Correction | None = None
    """If a change to one cell, and to no other, would put it in those families."""

    def __bool__(self) -> bool:
        return not self.missing

    def __repr__(self) -> str:
        return headline(self) + explanation(self, self.failures, self.correction)


def headline(report: Report) -> str:
    if report.missing:
        verdict = f"not {' or '.join(report.missing)}"
    elif others := [name for name in report.families if not is_about_sums(FAMILIES[name])]:
        verdict = others[-1]
    elif report.repeats:
        verdict = "equal sums with repeated values"
    else:
        verdict = "magic" if "magic" in report.families else "semimagic"
    facts = [f"order {report.order}", *([] if report.sum is None else [f"sum {written(report.sum)}"])]
    facts += [] if report.product is None else [f"product {written(report.product)}"]
    if report.normal:
        facts.append("normal")
    elif report.consecutive:
        facts.append(f"consecutive from {written(report.least)}")
    elif not verdict.startswith("equal sums"):
        facts.append("repeated values" if report.repeats else "distinct values")
    parts = [f"{verdict}: {', '.join(facts + ['all prime'] * report.prime)}"]
    if report.families:
        parts.append(f"families: {', '.join(report.families)}")
    if report.frenicle:
        parts.append(f"Dudeney type {report.dudeney}, Frénicle no. {report.frenicle}")
    return "; ".join(parts)


def explanation(report: Report, lines: Sequence[Failure | Breach], correction: Correction | None = None) -> str:
    """Why the square fails, on indented lines."""
    is_plain = not isinstance(report.least, Numeral)  # To a cache, 0.5 and 1/2 are the same.
    sentence = _cached_sentence if is_plain else str
    reasons = list(map(sentence, lines[:_FAILURES_SHOWN]))
    if len(lines) > _FAILURES_SHOWN:
        reasons.append(f"and {'at least ' * (len(lines) == MAX_FAILURES)}{len(lines) - _FAILURES_SHOWN:,} more")
    if "bordered" in report.missing and "concentric" in report.families:
        reasons.append("an inner square does not hold the middle run of the values")
    return "\n  ".join(["", *reasons, *([sentence(correction)] if correction else [])])


class Reports:
    """What each of k squares is, as arrays of length k. `reports[i]` is the Report of one.

    ok:        whether the square belongs to every family that was asked for.
    families:  a boolean array for the name of each family.
    sum:       0 where rows and columns differ. Likewise `frenicle` is 0 and `dudeney` is "" where there is none.
    normal, consecutive, least, prime, repeats: as in a Report.
    """

    def __init__(self, squares: NDArray[Any], wanted: Sequence[Family], catalogue: Callable[[], Catalogue]) -> None:
        self._squares, self._wanted = squares, wanted
        self.order = int(squares.shape[1])
        for family in wanted:
            family.require_order(self.order)
        step = max(1, _CELLS_AT_ONCE // self.order**2)
        parts = [_examine(squares[start : start + step]) for start in range(0, len(squares) or 1, step)]
        found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self.families: dict[str, NDArray[np.bool_]] = {name: found[name] for name in FAMILIES if name in found}
        # Nearly any grid is a heterosquare or latin, so such families are named only if they are asked for.
        for family in wanted:
            if not is_about_sums(family):
                rules, sums = rules_of([family], self.order), failures(squares, [family], found["consecutive"])
                holds = [not (sums[k] or any(breaches(rules, each.ravel().tolist()))) for k, each in enumerate(squares)]
                self.families[family.name] = np.array(holds, bool)
        self.normal, self.consecutive, self.prime, self.repeats = (found[kind] for kind in _KINDS)
        self.sum, self.least = found["sum"], found["least"]
        self.ok = np.ones(len(squares), bool)
        for family in wanted:
            self.ok &= self.families[family.name]
        self.frenicle = np.zeros(len(squares), np.int64)
        self.dudeney = np.zeros(len(squares), "U4")
        if self.order == 4 and (listed := self.normal & self.families["magic"]).any():
            self.frenicle[listed] = catalogue().numbers(squares[listed])
            self.dudeney = catalogue().types[self.frenicle]

    def __len__(self) -> int:
        return len(self._squares)

    def __bool__(self) -> bool:
        return bool(self.ok.all())

    def __getitem__(self, index: int) -> Report:
        index = range(len(self))[whole_number(index, "The index")]
        return report_of(self, index, *faults(self, index, index + 1).get(index, ()))

    def __iter__(self) -> Iterator[Report]:
        step = max(1, _CELLS_AT_ONCE // self.order**2)
        for start in range(0, len(self), step):
            found = faults(self, start, start + step)
            yield from (
                report_of(self, index, *found.get(index, ())) for index in range(len(self))[start : start + step]
            )

    def __repr__(self) -> str:
        counts = class_counts(self).items()
        return "\n".join(f"{name:<14}{count:>9}" for name, count in counts if count or name == "squares")


def report_of(
    reports: Reports, index: int, lines: Sequence[Failure | Breach] = (), correction: Correction | None = None
) -> Report:
    families = tuple(name for name, holds in reports.families.items() if holds[index])
    exact = _in_notation_of(reports._squares[index])
    multiplies = any(_multiplies(FAMILIES[name]) for name in families)
    return Report(
        product=exact(math.prod(reports._squares[index, 0].tolist())) if multiplies else None,
        order=reports.order,
        sum=exact(reports.sum[index]) if "semimagic" in families else None,
        families=families,
        dudeney=str(reports.dudeney[index]) or None,
        frenicle=int(reports.frenicle[index]) or None,
        least=exact(reports.least[index]),
        missing=tuple(family.name for family in reports._wanted if family.name not in families),
        failures=tuple(lines),
        correction=correction,
        **{kind: bool(getattr(reports, kind)[index]) for kind in _KINDS},
    )


def faults(reports: Reports, start: int, stop: int) -> dict[int, tuple[list[Any], Correction | None]]:
    """The failing lines and the correction of each square in this range that is not in the wanted families."""
    if not len(failing := start + np.flatnonzero(~reports.ok[start:stop])):
        return {}
    squares, wanted = chosen(reports._squares, failing), reports._wanted
    lines: list[list[Any]] = failures(squares, wanted, reports.consecutive[failing])
    if squares.dtype == object:
        for exact, found in zip(map(_in_notation_of, squares), lines, strict=True):
            found[:] = found if exact is int else [Failure(line, *map(exact, sums)) for line, *sums in found]
    if rules := rules_of([family for family in wanted if not is_about_sums(family)], reports.order):
        for square, found in zip(squares, lines, strict=True):
            found += islice(breaches(rules, square.ravel().tolist()), MAX_FAILURES - len(found))
    return dict(zip(failing.tolist(), zip(lines, _corrections(squares, wanted), strict=True), strict=True))


def _corrections(squares: NDArray[Any], wanted: Sequence[Family]) -> list[Correction | None]:
    (count, order, _), names = squares.shape, [family.name for family in wanted]
    changes: list[Correction | None] = [None] * count
    if not all(map(is_about_sums, wanted)):
        try:
            judge = Judge(Problem(order, names, values="any", repeats=True))
        except InputError:  # It is larger than a Problem may be.
            return changes
        return [judge(cells).correction for cells in squares.reshape(count, -1).tolist()]
    which, cells, mended = mended_crossings(squares)
    holding = families_that_hold(mended)
    good = np.flatnonzero(np.all([holding[name] for name in names], axis=0))
    which, cells, place = which[good], cells[good], np.divmod(cells[good], order)
    found, expected = squares[(which, *place)].tolist(), mended[(good, *place)].tolist()
    name_of = cache(partial(place_name, shape=(order, order)))
    for index, cell, old, new in zip(which.tolist(), cells.tolist(), found, expected, strict=True):
        exact = _in_notation_of(squares[index]) if squares.dtype == object else int
        changes[index] = Correction(name_of(cell), exact(old), exact(new))
    return changes


def _multiplies(family: Family) -> bool:
    return any(isinstance(rule, EqualProducts) for rule in family.rules)


def _in_notation_of(square: NDArray[Any]) -> Callable[[Any], int | Fraction]:
    """What makes a number an int, or for a square of other numbers, a Fraction that prints as they do."""
    if square.dtype != object or all(type(cell) is int for cell in square.flat):
        return int
    return partial(Numeral.of, notation=notation_of(square.flat))


def distinct_reports(reports: Reports) -> tuple[list[Report], list[int]]:
    """The reports that differ in more than their failing lines, and which of them each square has."""
    is_varied = reports._squares.dtype == object or any(map(_multiplies, reports._wanted))
    key = np.arange(len(reports)) if is_varied else reports.frenicle.copy()
    for flags in (*reports.families.values(), *(getattr(reports, kind) for kind in _KINDS)):
        key = 2 * key + flags
    for numbers in (reports.sum, reports.least):
        if (numbers != numbers[0]).any():
            levels, level = np.unique(numbers, return_inverse=True)
            key = key * len(levels) + level
            key = np.unique(key, return_inverse=True)[1]  # Keeps it small.
    _, first, which = np.unique(key, return_index=True, return_inverse=True)
    return [report_of(reports, index) for index in first.tolist()], which.tolist()


def class_counts(reports: Reports) -> dict[str, int]:
    """How many squares have each property."""
    flags = {"failed": ~reports.ok} | {kind: getattr(reports, kind) for kind in _KINDS} | reports.families
    types = reports.dudeney[reports.frenicle > 0]
    flags |= {f"Dudeney {name}": types == name for name in DUDENEY_DIAGRAMS}
    return {"squares": len(reports)} | {name: int(np.count_nonzero(holds)) for name, holds in flags.items()}


def _examine(squares: NDArray[Any]) -> dict[str, NDArray[Any]]:
    found: dict[str, NDArray[Any]] = families_that_hold(squares) | value_kinds(squares)
    fits = squares.dtype != object and magnitude(squares) * squares.shape[1] < 2**63
    top_rows = squares[:, 0].astype(np.int64 if fits else object)
    found["sum"] = np.where(found["semimagic"], top_rows.sum(axis=1), 0)
    return found
