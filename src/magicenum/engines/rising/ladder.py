"""The levels that a sum, a product or a largest value can have, and the climb from the lowest."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count, islice
from random import Random
from typing import NamedTuple

from magicenum.engines.players import Board, News

TOTAL = "the total of the values"

Attempt = Iterator[News]
"""Its `last` news says that it has met every square of its level. It may also end with none, if it cannot go on."""

_TURNS_PER_FLOOR = 8
"""A new floor ends a player's round, so it is not told at every turn."""
_RUNGS_PER_TURN = 100
_SHORTEST_TRY = 16


class Rung(NamedTuple):
    level: int
    search: Callable[[Random], Attempt] | str | None
    """Or what rules the level out, or helps another rung of the level to. None if it cannot be searched."""


class Ladder(ABC):
    first: int
    """No square has a lower level."""
    last: int | None
    ground = TOTAL

    @abstractmethod
    def rungs(self, start: int) -> Iterator[Rung]:
        """Upwards from this level. Any that is passed over is ruled out by the `ground`."""

    def likely(self, low: int, high: int | None, generator: Random) -> int:
        """A level to look for a square at, or just above."""
        reach = max(abs(low), 64) * 2 ** generator.randint(-3, 2) if high is None else high - low
        return low + int(reach * generator.random() ** generator.choice([0.5, 2]))


class Climb:
    """Its players share the lowest level that is still open, which only `prove` moves."""

    def __init__(self, board: Board, score: Callable[[int], Fraction] | None = None) -> None:
        self.board, self.score = board, score

    def prove(self, ladder: Ladder, generator: Random) -> Attempt:
        """Settle each level in turn, until one has a square. It is `last` only if none has."""
        grounds, pauses = {ladder.ground: None}, count()

        def pause(level: int, news: News) -> News:
            if self.score and (news.squares or not next(pauses) % _TURNS_PER_FLOOR):
                return News(news.squares, floor=self.score(level), grounds=tuple(grounds))
            return News(news.squares)

        for number, (level, search) in enumerate(ladder.rungs(ladder.first), start=1):
            if search is None:
                yield from (pause(level, News()) for _ in range(_TURNS_PER_FLOOR))
                return
            if not number % _RUNGS_PER_TURN:
                yield pause(level, News())
            for news in [News(last=True, grounds=(search,))] if isinstance(search, str) else search(generator):
                if not news.last or news.squares:
                    yield pause(level, news)
                if news.squares:
                    return
                if news.last or self._is_passed(level):
                    grounds |= dict.fromkeys(news.grounds if news.last else self.board.grounds)
                    break
            else:
                return
        yield News(last=True, grounds=tuple(grounds))

    def prospect(self, ladder: Ladder, generator: Random) -> Attempt:
        """Short tries at levels that would improve on the best square. To miss one proves nothing."""
        for attempt in count(1):
            yield News()
            low, high = self._open_levels(ladder)
            rungs = islice(ladder.rungs(ladder.likely(low, high, generator)), _RUNGS_PER_TURN)
            level, search = next((rung for rung in rungs if not isinstance(rung.search, str)), (0, None))
            if callable(search) and (high is None or level < high):
                for news in islice(search(generator), _SHORTEST_TRY * (attempt & -attempt)):
                    yield News(news.squares)
                    if news.squares or news.last:
                        break

    def _is_passed(self, level: int) -> bool:
        return bool(self.score and self.board.floor is not None and self.score(level) < self.board.floor)

    def _open_levels(self, ladder: Ladder) -> tuple[int, int | None]:
        """From the floor up to the best square's level, without it."""
        board, low, high = self.board, ladder.first, None if ladder.last is None else ladder.last + 1
        if self.score:
            zero, rise = self.score(0), self.score(1) - self.score(0)
            low = low if board.floor is None else max(low, (board.floor - zero) // rise)
            high = high if board.best is None else (board.score(board.best) - zero) // rise
        return low, high


def race(*searches: Attempt) -> Attempt:
    """A turn of each in rotation, until one is `last`. One that is named twice has two turns."""
    running = list(searches)
    while running:
        for search in running.copy():
            if (news := next(search, None)) is None:
                running.remove(search)
                continue
            yield news
            if news.last:
                return
