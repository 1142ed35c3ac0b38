"""The search behind `complete`, `solve` and `puzzle`: one completion or none, and whether it is the only one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, Literal, NamedTuple

from magicenum.algebra.obstacles import find_obstacle
from magicenum.analysis.verdict import Judge
from magicenum.control import Control
from magicenum.engines.base import Request
from magicenum.engines.choose import find_engine
from magicenum.engines.players import Board, News, Square, alone
from magicenum.model.errors import Impossible, TimeLimitError, TooLargeError
from magicenum.model.problem import Problem
from magicenum.model.rules.lowered import Allowed
from magicenum.run.listed import LISTING_SECONDS, may_be_listed
from magicenum.run.settings import Settings
from magicenum.run.turns import ROUND_SECONDS, Turns

EXHAUSTED = Impossible("a search of every possibility found none")

GLANCE_SECONDS = 0.05
"""So long a look for another completion is not noticed. Like all times here it is work, on the Board's clock."""
_ALGEBRA_SECONDS = 0.3
"""Most searches end sooner, and would not repay the algebra."""
_WORTH_LISTING_SECONDS = 600.0
_MOST_CELLS_SOLVED = 1024


class Completion(NamedTuple):
    square: tuple[Any, ...]
    only: bool | None
    """Whether there is no other; None if the search could not tell."""
    reading: Literal["listed", "distinct", "any"] = "listed"
    """The numbers that were allowed: the problem's values; distinct whole numbers; or fractions and repeats too."""


def find_completion(
    problem: Problem, generator: Random, settings: Settings, rival_seconds: float = 0.0, seconds: float = float("inf")
) -> Completion | Impossible:
    """It gives up after `seconds` of work, and goes on to look for another for `rival_seconds`."""
    board = Board("find", problem, generator.getrandbits(64), settings.control, settings.threads)
    algebra = alone("algebra", _ALGEBRA_SECONDS, partial(_by_algebra, board))
    turns = Turns(board, [algebra, alone("listing", LISTING_SECONDS, partial(_by_listing, board, settings))])
    if found := _first(turns, seconds, rival_seconds):
        return found
    raise TooLargeError(f"This grid is left to {turns.why_none_can()}.")


def try_each(
    problems: Iterable[Problem],
    generator: Random,
    control: Control,
    each_seconds: float,
    all_seconds: float = float("inf"),
    rival_seconds: float = 0.0,
) -> Completion | None:
    """A completion of the first problem that soon yields one. None proves nothing."""
    for problem in problems:
        if all_seconds <= 0:
            break
        turns = provers(problem, generator, control.without_progress())
        if isinstance(found := _first(turns, each_seconds, rival_seconds), Completion):
            return found
        all_seconds -= turns.board.clock + ROUND_SECONDS * (found is EXHAUSTED)
    return None


def provers(problem: Problem, generator: Random, control: Control, allowed: Allowed | None = None) -> Turns:
    """The turns of one of many short searches, perhaps with narrower clues."""
    turns = Turns(Board("find", problem, generator.getrandbits(64), control, allowed=allowed, is_trial=True))
    turns.keep_provers()
    return turns


def is_only(square: Square, turns: Turns, seconds: float) -> bool | None:
    """Whether the rest of a search meets no other square; None if it has not ended within so much more work."""
    board, started = turns.board, turns.board.clock
    for news in turns:
        if any(other != square for other in news.squares):
            return False
        if news.last:
            return True
        if board.clock >= started + seconds:
            break
        if board.clock >= started + GLANCE_SECONDS:  # No other is easy to find, so most likely there is none.
            turns.keep_provers()
    return None


def verify(problem: Problem, cells: Sequence[int | Fraction]) -> None:
    """With the code of `check`, which shares nothing with any search."""
    if not (verdict := Judge(problem)(cells)):
        raise AssertionError(f"A search gave a grid that is {verdict!r}")


def _first(turns: Turns, seconds: float, rival_seconds: float) -> Completion | Impossible | None:
    """None if the work runs out, or no engine can go on."""
    board = turns.board
    if obstacle := board.stoppable(find_obstacle, board.problem):
        return obstacle
    for news in turns:
        if news.squares:
            square, only = news.squares[0], False if news.squares[1:] else news.last or None
            verify(board.problem, square)
            if only is None and rival_seconds:
                with suppress(TimeLimitError):  # The completion in hand is worth more than the error.
                    only = is_only(square, turns, rival_seconds)
            return Completion(square, only)
        if news.last:
            return news.obstacle or EXHAUSTED
        if board.clock >= seconds:
            break
    return None


def _by_algebra(board: Board) -> Iterator[News]:
    """A search cannot see that the equations need fractions, as those of a pandiagonal square of order 6 do."""
    if board.best is None and board.problem.size <= _MOST_CELLS_SOLVED:
        from magicenum.algebra.solve import solve

        if isinstance(solved := board.control.during("solving", solve, board.problem), Impossible):
            yield News(last=True, obstacle=solved)


def _by_listing(board: Board, settings: Settings) -> Iterator[News]:
    """Where completions are very rare or absent, the engines that list get through the whole search sooner."""
    if board.best or not may_be_listed(board.problem):
        return
    import numpy as np

    from magicenum.run.stream import Stream

    # As for a sample, the whole search has to be paid for, and no known square is there to start from.
    stream = Stream(Request(board.problem, "sample", limit=2), False, settings)
    if isinstance(search := stream.search, Impossible):
        yield News(last=True, obstacle=search)
        return
    engine = find_engine(search.cut["algorithm"])
    if "find" in engine.abilities or (search.seconds > _WORTH_LISTING_SECONDS and not engine.finds_early):
        return
    # Those that cannot prove may find one at any moment, so they first have as long as the whole search would take.
    gambled = 0.0
    while gambled < (gambled := board.gambled) < search.seconds:  # It stands still once they have given up.
        yield News()
    if board.best is None:
        squares = [tuple(square.ravel().tolist()) for square in stream.array(np.dtype(np.int64))]
        yield News(squares, last=len(squares) < 2)
