"""Three searches for a completion that arrange the values. They prove nothing, so they may go on for ever."""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import count
from random import Random

import numpy as np
from numpy.typing import NDArray

from magicenum._native.swaps import SWAPS_PER_BLOCK, Beam, Chain
from magicenum.algebra.dealing import arrangements
from magicenum.engines.players import Board, News, Player
from magicenum.engines.swaps.beam import BeamPlanner, first_order, other_order, suits_a_beam
from magicenum.engines.swaps.chain import tables_of
from magicenum.engines.swaps.layout import Layout, layout_of, mirrored_layout
from magicenum.engines.swaps.schedule import Schedule
from magicenum.model.errors import Impossible

Arrangements = Iterator[NDArray[np.integer] | None]
"""Each turn may bring the slot of each item."""

_TURN = 5_000_000
"""About so many nanoseconds, but counted in work, so that a seed fixes the outcome."""
_SWAP = 12
_FIRST_WIDTH, _BEAM_BYTES, _NOISE = 128, 60_000_000, 1.0
_TRIAL_WIDTH, _MOST_TRIALS = 4000, 24
_FROZEN_STAGES = 4
_EXTRA_TURNS = 6
_CROWDED = 3.5
"""The beam finds nearly all that is hard to find. With more lines through a cell, annealing is as likely to."""


def finders(board: Board) -> list[Player] | Impossible | str:
    if isinstance(layout := board.stoppable(layout_of, board.problem), Impossible | str):
        return layout
    if not len(layout.targets):
        return [_player(_shuffles, layout, 1)]
    is_crowded = np.count_nonzero(layout.factors) > _CROWDED * layout.blanks
    beams = (_EXTRA_TURNS if is_crowded else 2 * _EXTRA_TURNS) * suits_a_beam(layout)
    shares = {_dealings: 1, _annealings: 1 + _EXTRA_TURNS * bool(beams and is_crowded), _beams: beams}
    players = [_player(search, layout, share) for search, share in shares.items() if share]
    mirrored = board.stoppable(mirrored_layout, board.problem)
    return [*players, _player(_annealings, mirrored, _EXTRA_TURNS)] if mirrored else players


def _player(search: Callable[[Layout, Random, int], Arrangements], layout: Layout, share: int) -> Player:
    def play(seed: int, copy: int) -> Iterator[News]:
        for slots in search(layout, Random(seed), copy):
            yield News() if slots is None else News([tuple(layout.squares(slots[None])[0].tolist())])

    return Player(play, share, has_copies=True)


def _shuffles(layout: Layout, generator: Random, copy: int = 0) -> Arrangements:
    """Where no equation is left."""
    yield np.array(generator.sample(range(len(layout.values)), len(layout.values)), np.int32)


def _dealings(layout: Layout, generator: Random, copy: int = 0) -> Arrangements:
    """For grids with many blanks, whose lines cross as rows and columns do."""
    if lines := layout.lines:
        yield from arrangements(lines, layout.targets.tolist(), layout.addends.tolist(), generator)


def _annealings(layout: Layout, generator: Random, copy: int = 0) -> Arrangements:
    """For any equations. Each run cools more slowly than the last."""
    if isinstance(tables := tables_of(layout), str) or not len(tables.targets):
        return
    schedule, most = Schedule.first(tables), _TURN // _SWAP // SWAPS_PER_BLOCK
    # The hottest stages need little time, as their swaps move far.
    efforts = np.minimum(1, 2 / schedule.reaches)
    for run in count(4):
        chain, left, energies = Chain(tables, generator.getrandbits(64)), most, []
        for beta, reach, effort in zip(schedule.betas, schedule.reaches, efforts, strict=True):
            blocks = 1 + int(effort * len(tables.addends) * run**2 / 8)
            while blocks and chain.seek(beta, reach, taken := min(blocks, left)):
                blocks, left = blocks - taken, left - taken
                if not left:
                    left = most
                    yield None
            energies.append(chain.seek(beta, reach, 0))
            if energies[-_FROZEN_STAGES:] == energies[-1:] * _FROZEN_STAGES:
                break
        yield None if energies[-1] else tables.slots[np.array(chain.slots)]


def _beams(layout: Layout, generator: Random, copy: int = 0) -> Arrangements:
    """For grids so full that they have few completions. Each pass is wider than the last, while memory allows.

    The order of the lines can make a pass ten times as likely to succeed, so narrow trials between look for a better.
    """
    planner, lines, left = BeamPlanner(layout), (yield from first_order(layout)), _TURN

    def run(lines: list[int], width: int) -> Generator[NDArray[np.int32] | None, None, tuple[float, bool]]:
        """It returns the logarithm of the squares that such a pass finds for its work, and whether it met them all."""
        nonlocal left
        if not (plan := planner.plan(lines)):
            return -math.inf, True
        beam, work = Beam(plan, width, _NOISE, generator.getrandbits(64)), 0
        while not beam.finished:
            work += left - (left := beam.advance(left))
            if left <= 0:
                left = _TURN
                yield None
        if beam.found:
            yield np.array(plan.slots, np.int32)[np.argsort(beam.found, kind="stable")]
        return beam.forecast - math.log2(work), not beam.dropped

    width = _FIRST_WIDTH
    while not (yield from run(lines, width))[1]:
        best, other = -math.inf, lines
        for _ in range(min(2 * width // _TRIAL_WIDTH, _MOST_TRIALS)):
            if (worth := (yield from run(other, _TRIAL_WIDTH))[0]) >= best:
                best, lines = worth, other
            other = other_order(layout, lines, generator)
        width = min(2 * width, _BEAM_BYTES // (1 + copy) // (3 * (layout.blanks + 24)))
