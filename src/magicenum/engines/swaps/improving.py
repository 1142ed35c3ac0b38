"""Improves any objective by runs of annealing, each longer than the last. It proves nothing, so it never ends."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import repeat
from random import Random

import numpy as np
from numpy.typing import NDArray

from magicenum.engines.players import TURN_SECONDS, Board, News, Player, Square
from magicenum.engines.swaps.course import Course, course_of
from magicenum.engines.swaps.gauge import Gauge, routine_of
from magicenum.engines.swaps.layout import layout_of, mirrored_layout
from magicenum.engines.swaps.mending import STEP_NANOSECONDS, mended
from magicenum.engines.swaps.runs import Run, swap_nanoseconds
from magicenum.model.errors import Impossible

_TURN = int(TURN_SECONDS * 1e9)
_FIRST_RUN, _FEWEST_SWEEPS, _GROWTH, _LARGE_GROWTH = 2 * _TURN, 2, 1.7, 3
_LARGE_BLANKS = 200
"""Past so many blanks two long runs do better than many short ones, and the last misses are slow to go."""
_PATIENCE, _MOST_REST = 4, 7


def improvers(board: Board) -> list[Player] | Impossible | str:
    objective = board.objective
    assert objective
    if isinstance(layout := board.stoppable(layout_of, board.problem), Impossible | str):
        return layout
    if isinstance(course := board.stoppable(course_of, layout), str):
        return course
    routine = board.stoppable(routine_of, objective.tree, board.where, board.problem)
    mirrored = board.stoppable(mirrored_layout, board.problem)
    if not isinstance(second := mirrored and board.stoppable(course_of, mirrored), Course):
        second = course

    def play(course: Course, seed: int, copy: int) -> Iterator[News]:
        if layout.blanks > _LARGE_BLANKS and copy:
            return
        spent, squares = 0, list[Square]()
        for work, slots in _annealed(course, Gauge(routine, objective.sign), Random(seed)):
            squares += [] if slots is None else map(tuple, course.layout.squares(slots[None]).tolist())
            if (spent := spent + work) >= _TURN:
                yield News(squares)
                spent, squares = 0, []
                if objective.is_separable:  # The longer the best has stood, the likelier that only a proof is missing.
                    yield from repeat(News(), min(int(board.clock / (_PATIENCE * board.improved_at + 1)), _MOST_REST))

    # There are two, so that a second thread has work from the start.
    return [Player(partial(play, second), has_copies=True), Player(partial(play, course))]


def _annealed(course: Course, gauge: Gauge, generator: Random) -> Iterator[tuple[int, NDArray[np.integer] | None]]:
    """It pauses often, and yields the work that it did, with the slots of a square if that may be its best so far."""
    layout, least = course.layout, math.inf
    sweeps = max(_FIRST_RUN / swap_nanoseconds(gauge) / layout.blanks, _FEWEST_SWEEPS)
    is_mended = layout.blanks > _LARGE_BLANKS and layout.lines
    while True:
        run = Run(course, gauge, sweeps, generator)
        for search in (run.cool(), run.settle()):
            for work in search:
                yield work, run.found if run.record < least else None
                least = min(least, run.record)
            if is_mended and run.record == math.inf:
                yield from ((STEP_NANOSECONDS, slots) for slots in mended(layout, run.leader, generator))
        sweeps *= _LARGE_GROWTH if is_mended else _GROWTH
