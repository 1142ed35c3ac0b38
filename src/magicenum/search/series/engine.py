"""The engine that places whole lines at a time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, highest_power, is_plain
from magicenum.search.engine import Piece
from magicenum.search.series import cross
from magicenum.search.series.lines import LineSearch

if TYPE_CHECKING:
    from magicenum.search.engine import Deliver

FAMILIES = ("semimagic", "magic", "bimagic", "trimagic")
MAX_ORDER = 8
"""A series is a mask of 64 bits."""


def refusal(problem: Problem) -> str | None:
    """Why the series engine cannot search this problem, or None if it can."""
    others = [name for name in problem.families if name not in FAMILIES]
    if others or not problem.families:
        wanted = f"{others[0]} ones" if others else "a problem without a family"
        return f"The series engine searches semimagic, magic, bimagic and trimagic squares, not {wanted}."
    if problem.order is None or not is_plain(problem):
        return (
            f"The series engine needs the values 1..{problem.size}, each used once, "
            "with their usual sum and without clues or extra equations."
        )
    # Order 8 has 35 million magic series, which is too many to keep a list of at each step.
    kind, limit = ("multimagic", MAX_ORDER) if highest_power(problem) > 1 else (problem.families[-1], MAX_ORDER - 1)
    if problem.order > limit:
        return f"The series engine searches {kind} squares up to order {limit}, not order {problem.order}."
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

    def search(self, piece: Piece, stop: bytearray, deliver: Deliver | None = None) -> int:
        if deliver is None:
            return self._search.search(piece.prefix, stop, None)
        import numpy as np

        return self._search.search(
            piece.prefix, stop, lambda squares: deliver(np.frombuffer(squares, np.int8).reshape(-1, self._cells))
        )
