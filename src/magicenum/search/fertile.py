"""A start for streams that will never finish.

The smallest values in the first loops can lead into a barren subtree that would take years to leave. So the
stream starts at a square found by sampling, and works outwards: to its siblings, its cousins, and so on.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from magicenum.compiler.sampling import Sampler
from magicenum.search.engine import Engine, Piece
from magicenum.search.loops import LoopEngine

if TYPE_CHECKING:
    from magicenum.search.engine import Deliver

VAST_NODES = 10**12
_SAMPLES = (1 << 10, 1 << 13, 1 << 16)
_MOST_SIBLINGS = 1_000


def with_fertile_start(engine: Engine) -> Engine:
    # Vector kernels cannot be held to a prefix that reaches into their lanes.
    if isinstance(engine, LoopEngine) and engine.plan.forecast.nodes > VAST_NODES and not engine.in_lanes:
        return _Outwards(engine)
    return engine


class _Outwards:
    def __init__(self, loops: LoopEngine) -> None:
        self.loops = loops
        self.seconds = loops.seconds

    def pieces(self) -> Sequence[Piece]:
        plan = self.loops.plan
        if len(plan.pool.values) > _MOST_SIBLINGS:
            return self.loops.pieces()
        (bounds, mirrored), *other_halves = plan.halves()
        sampler = Sampler(plan.size, plan.pool, plan.allowed, self.loops.values.masks)
        for samples in _SAMPLES:
            if len(path := sampler.deepest_path(plan, bounds, samples)) == len(plan.levels):
                break
        pieces = [Piece(path, mirrored)]
        for depth in reversed(range(len(path))):
            siblings = self.loops.subdivide(Piece(path[:depth], mirrored), depth + 1)
            pieces += [piece for piece in siblings if piece.prefix != path[: depth + 1]]
        return pieces + [Piece((), mirrored) for _, mirrored in other_halves]

    def search(self, piece: Piece, stop: bytearray, deliver: Deliver | None = None) -> int:
        return self.loops.search(piece, stop, deliver)
