"""A start for streams that will never finish.

The smallest values in the first loops can lead into a barren subtree that would take years to leave. So the
stream starts at a square that the completion solver finds, and works outwards: to its siblings, its cousins,
and so on.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from random import Random
from typing import Any

from magicenum.compiler.plan import Plan
from magicenum.control import Stop
from magicenum.engines.loops.kernel import LoopEngine
from magicenum.search.engine import Engine, Piece
from magicenum.search.job import Job

VAST_NODES = 10**12
_MOST_ROUNDS = 200
_MOST_SIBLINGS = 1_000


def with_fertile_start(job: Job) -> Engine:
    loops = job.engine
    # Vector kernels cannot be held to a prefix that reaches into their lanes.
    if not isinstance(loops, LoopEngine) or loops.in_lanes:
        return loops
    if loops.plan.forecast.nodes < VAST_NODES or len(job.pool.values) > _MOST_SIBLINGS:
        return loops
    from magicenum.engines.propagate.solver import search_problem

    rounds = islice(search_problem(job.problem, Random(0)), _MOST_ROUNDS)
    square = next((round_.new[0] for round_ in rounds if round_.new), None)
    return loops if square is None else _Outwards(loops, _leaf_of(loops.plan, square))


def _leaf_of(plan: Plan, square: Sequence[int]) -> Piece:
    """Where the search finds the representative of a square."""
    cells = [(value - plan.pool.offset) // plan.pool.stride for value in square]
    pair = 1 + plan.pool.highest
    mirrored = plan.split is not None and 2 * cells[plan.split] != pair
    if plan.split is not None and 2 * cells[plan.split] > pair:
        cells = [pair - value for value in cells]
    for base, transversal in plan.group.chain:
        _, permutation = min((cells[permutation[base]], permutation) for permutation in transversal)
        cells = [cells[cell] for cell in permutation]
    return Piece(tuple(cells[cell] for cell in plan.loops), mirrored)


class _Outwards:
    def __init__(self, loops: LoopEngine, leaf: Piece) -> None:
        self.loops, self.leaf = loops, leaf
        self.seconds = loops.seconds

    def pieces(self) -> Sequence[Piece]:
        path, mirrored = self.leaf
        pieces = [self.leaf]
        for depth in reversed(range(len(path))):
            siblings = self.loops.subdivide(Piece(path[:depth], mirrored), depth + 1)
            pieces += [piece for piece in siblings if piece.prefix != path[: depth + 1]]
        return pieces + [Piece((), other) for _, other in self.loops.plan.halves() if other != mirrored]

    def search(self, piece: Piece, stop: Stop, deliver: Callable[[Any], object] | None = None) -> int:
        return self.loops.search(piece, stop, deliver)
