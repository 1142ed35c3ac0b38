"""The searches of one level: through the sets of values that have its total, or through the whole problem."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, repeat
from random import Random
from typing import Any

import numpy as np

from magicenum.algebra.dealing import arrangements
from magicenum.engines.players import Board, News, Way
from magicenum.engines.rising.ladder import Attempt, race
from magicenum.engines.rising.lines import LevelEquations
from magicenum.engines.rising.residues import stride_of
from magicenum.model.errors import InputError, TooLargeError
from magicenum.model.problem import Problem, restated

FEWEST_BLANKS_IN_SETS = 10
"""With fewer, the whole level is searched as quickly as one of its sets."""
MOST_BLANKS_EXHAUSTED = 25
"""With more, a search of every arrangement would hardly end; so the searches that prove nothing take part."""
_LISTING_WAITS = (8, 3)
"""In turns, for a large grid and a small one. Each is about what it costs to plan a listing."""
_FEWEST_BLANKS_DEALT = 17
_DEALS_PER_TURN = 6


def searching(board: Board, problem: Problem, generator: Random, **changes: Any) -> Attempt:
    """The other engines' searches of a narrower problem."""
    is_small = problem.size - len(problem.clues) <= MOST_BLANKS_EXHAUSTED

    def trial(way: Way, wait: int) -> Attempt:
        assert board.trial
        yield from repeat(News(), wait)
        with suppress(InputError, TooLargeError):  # Its numbers are beyond their limits.
            yield from board.trial(narrower(), generator.getrandbits(64), way)

    narrower = cache(lambda: restated(problem, **changes))
    return race(trial("prove" if is_small else "find", 1), trial("list", _LISTING_WAITS[is_small]))


def dealing(
    board: Board, lines: LevelEquations, level: int, items: Sequence[int], sign: int, generator: Random
) -> Attempt:
    """Squares of just these ascending items. It proves nothing."""
    stride = stride_of(items)
    if len(items) < _FEWEST_BLANKS_DEALT or not (found := lines.targets(level, items[0], stride)):
        return
    steps = [(item - items[0]) // stride for item in items]
    for slots in arrangements([np.array(line) for line, _ in found], [target for _, target in found], steps, generator):
        squares = [] if slots is None else [lines.square([sign * items[item] for item in slots.argsort().tolist()])]
        yield News(list(filter(board.admits, squares)))


def dealt_first(dealt: Attempt, searched: Attempt) -> Attempt:
    """Where dealing suits the lines, it mostly ends before the other search could be set up."""
    return race(*repeat(dealt, _DEALS_PER_TURN), searched)


def each_set(sets: Iterable[list[int] | None], arrange: Callable[[list[int]], Attempt | str]) -> Attempt:
    """Arranges the sets in turn. One that holds out goes on beside the next; the more do, the rarer is a new one."""
    running, grounds, is_whole = deque[Attempt](), dict[str, None](), True
    for chosen in chain(sets, [[]]):
        if chosen is None:
            yield News()
        elif chosen and isinstance(search := arrange(chosen), str):
            grounds[search] = None
        elif chosen:
            running.append(search)  # type: ignore[arg-type]
        turns = 0
        while running and (chosen == [] or (turns := turns + 1) <= 2 ** (2 + len(running))):
            running.rotate()
            news = next(running[0], None)
            if news is None or news.last:
                running.popleft()
                is_whole &= news is not None
                grounds |= dict.fromkeys(news.grounds if news else ())
            yield News(news.squares if news else ())
    if is_whole:
        yield News(last=True, grounds=tuple(grounds))
