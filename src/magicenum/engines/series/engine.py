"""The engine that places whole lines at a time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from magicenum.control import Stop
from magicenum.engines.series import cross
from magicenum.engines.series.lines import LineSearch
from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, highest_power, is_plain
from magicenum.search.engine import Piece

if TYPE_CHECKING:
    from magicenum.search.engine import Deliver

FAMILIES = ("semimagic", "magic", "bimagic", "trimagic")
MAX_ORDER = 8
"""A series is a mask of 64 bits."""


def refusal(problem: Problem) -> str | None:
    """Why the series engine cannot search this problem, or None if it can."""
    multimagic = highest_power(problem) > 1
    subject = "The series engine, the only one for multimagic squares," if multimagic else "The series engine"
    if others := [name for name in problem.families if name not in FAMILIES]:
        return f"{subject} cannot search the {others[0]} family; it takes {', '.join(FAMILIES)}."
    if not problem.families or problem.order is None:
        return f"{subject} cannot search a problem without a family."
    if not is_plain(problem):
        return (
            f"{subject} needs the values 1..{problem.size}, each used once, "
            "with their usual sum and without clues or extra equations."
        )
    # Order 8 has 35 million magic series, which is too many to keep a list of at each step.
    if problem.order > (limit := MAX_ORDER if multimagic else MAX_ORDER - 1):
        return f"{subject} searches {problem.families[-1]} squares up to order {limit}, not order {problem.order}."
    return None


class SeriesEngine:
    """Finds one square for each choice of rows, columns and diagonals as sets, up to transposition."""

    def __init__(self, problem: Problem, variant: str | None = None) -> None:
        if reason := refusal(problem):
            raise InputError(reason)
        assert problem.order is not None
        self._cells = problem.size
        power, diagonals = highest_power(problem), problem.families != ("semimagic",)
        self._search: cross.CrossSearch | LineSearch
        if (problem.order, power) == (cross.ORDER, 1):
            self._search = cross.CrossSearch(diagonals, variant)
        else:
            self._search = LineSearch(problem.order, power, diagonals, variant)

    @cached_property
    def seconds(self) -> float:
        return self._search.seconds()

    def pieces(self) -> Sequence[Piece]:
        return list(self._search.pieces())

    def search(self, piece: Piece, stop: Stop, deliver: Deliver | None = None) -> int:
        if deliver is None:
            return self._search.search(piece.prefix, stop, None)
        import numpy as np

        return self._search.search(
            piece.prefix, stop, lambda squares: deliver(np.frombuffer(squares, np.int8).reshape(-1, self._cells))
        )
