"""The rules of a problem that are not linear equations, as records. The inequalities are in `equations`."""

from collections.abc import Iterable
from typing import NamedTuple

from magicenum.model.families import Family, Line, LineKind, lines_of_kinds


class DifferentSums(NamedTuple):
    lines: tuple[Line, ...]
    consecutive: bool


class DifferentCells(NamedTuple):
    """No line has a value twice."""

    lines: tuple[Line, ...]


class EqualProducts(NamedTuple):
    lines: tuple[Line, ...]


class EqualPowers(NamedTuple):
    """The lines have one sum when every value is raised to this power."""

    lines: tuple[Line, ...]
    power: int


LineRule = DifferentSums | DifferentCells | EqualProducts | EqualPowers


def line_rules(families: Iterable[Family], order: int) -> list[LineRule]:
    """At most one of each kind, and for each power from 2."""
    listed = list(families)

    def lines(kinds: Iterable[tuple[LineKind, ...]]) -> tuple[Line, ...]:
        return tuple(lines_of_kinds(dict.fromkeys(kind for some in kinds for kind in some), order))

    rules: list[LineRule] = [
        EqualPowers(lines(family.line_kinds for family in listed if family.power >= power), power)
        for power in range(2, max((family.power for family in listed), default=1) + 1)
    ]
    rules.append(DifferentSums(lines(f.different_sums for f in listed), any(f.consecutive_sums for f in listed)))
    rules.append(DifferentCells(lines(family.different_cells for family in listed)))
    rules.append(EqualProducts(lines(family.equal_products for family in listed)))
    return [rule for rule in rules if rule.lines]
