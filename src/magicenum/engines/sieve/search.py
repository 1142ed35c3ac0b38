"""The search of a wider problem, with each of its squares' images put to the tests of a narrower one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.algebra.symmetry import Symmetry, listed_group
from magicenum.algebra.system import prepare as linear_system
from magicenum.compiler.plan import Plan
from magicenum.control import Control, Stop
from magicenum.engines.base import Cut, Listing, Name, Request
from magicenum.engines.images import Expander
from magicenum.engines.loops.plans import planned
from magicenum.engines.series import cross
from magicenum.engines.series import engine as series
from magicenum.engines.shards import RingSizes, dealt, ring_sizes
from magicenum.model.cells import Permutation
from magicenum.model.digest import digest
from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem, allowed_values, rule_equations

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver

_WIDER = Request(Problem(cross.ORDER))
_LISTING_SECONDS, _SECONDS_PER_TEST = 1.5, 0.03
_PIECES_PER_SHARD = 80


def prepare(request: Request, control: Control) -> SieveSearch | Impossible:
    return control.during("planning", _prepare, request)


def _prepare(request: Request) -> SieveSearch | Impossible:
    if isinstance(system := linear_system(request.problem), Impossible):
        return system
    problem, shards, wider, symmetry = request.problem, request.shard[1], _wider_search(), Symmetry(system)
    # Images that differ by a symmetry of both problems pass or fail together, so one of each such class is tested.
    everything = sorted(map(tuple, Expander(wider.group, system.pool, unique=False).inner.tolist()))
    shared = [each for each in everything if symmetry.preserves(each)]
    tested = sorted({min(tuple(each[cell] for cell in other) for other in shared) for each in everything})

    tests = len(tested) * min(len(problem.clues) + len(problem.equations), 2)  # Few tiles pass two.
    seconds = wider.kernel.forecast(request.instruction_set)[0] + _LISTING_SECONDS + tests * _SECONDS_PER_TEST
    pieces = len(wider.kernel.pieces)
    rings = ring_sizes([pieces, pieces * cross.COLUMNS_PER_PIECE], shards, _PIECES_PER_SHARD)
    # Only a stream wants to know how many squares there are, which the loops' plan can tell.
    plan = planned(problem, "any", request.limit is not None and shards == 1) if request.verb == "stream" else None
    squares = plan.predicted_squares // shards if isinstance(plan, Plan) else 0
    group = listed_group(shared, symmetry.isometries)
    return SieveSearch(request, group, seconds / shards, system.magic_sum, squares, tested, rings)


@dataclass
class SieveSearch(Listing):
    """The pieces are those of the wider search. The complements are tested too, so none is mirrored."""

    permutations: list[Permutation]
    rings: RingSizes

    @cached_property
    def cut(self) -> Cut:
        return {
            "algorithm": "sieve",
            "seats": list(self.rings),
            "digest": digest([_wider_search().cut, self.permutations]),
        }

    def parts(self, name: Name) -> Sequence[Name]:
        return dealt(_wider_search().parts(name), self.request.shard, self.rings)

    def is_piece(self, name: Name) -> bool:
        return len(name) >= len(self.rings)

    def can_split(self, name: Name) -> bool:
        return _wider_search().can_split(name)

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        sift, found = _native.load("sieve").sift, 0
        permutations = np.array(self.permutations, np.uint8)
        sides = self._tests[: 1 + _wider_search().is_mirrored(name)]

        def take(block: NDArray[np.int8]) -> None:
            nonlocal found
            for is_complement, (tests, permitted) in enumerate(sides):
                out = None if deliver is None else np.empty((len(block) * len(permutations), block.shape[1]), np.int8)
                found += (passed := sift(block, permutations, tests, permitted, out))
                if deliver and out is not None and passed:
                    deliver(block.shape[1] + 1 - out[:passed] if is_complement else out[:passed].copy())

        _wider_search().find(name, stop, take)
        return found

    @cached_property
    def _tests(self) -> list[tuple[NDArray[np.int16], NDArray[np.uint8]]]:
        """The equations, and the values permitted in each cell: for a square, and then for its complement."""
        problem = self.request.problem
        pair, allowed = problem.size + 1, allowed_values(problem)
        forms = [
            (dict(terms), -constant - sum_coefficient * cross.ORDER * pair // 2)
            for terms, sum_coefficient, constant, label in rule_equations(problem)
            if label in problem.equations
        ]
        forms += [({cell: 1}, -min(values)) for cell, values in allowed.items() if len(values) == 1]
        rows = [[*(terms.get(cell, 0) for cell in range(problem.size)), constant] for terms, constant in forms]
        mirrored = [[*(-size for size in sizes), constant + pair * sum(sizes)] for *sizes, constant in rows]
        permitted = np.ones((2, problem.size, 256), np.uint8)
        for cell, values in allowed.items():
            if len(values) > 1:
                permitted[:, cell] = [
                    [0 < v < pair and side(v) in values for v in range(256)] for side in (int, pair.__sub__)
                ]
        return [
            (np.array(tests, np.int16).reshape(-1, pair), permitted[side])
            for side, tests in enumerate((rows, mirrored))
        ]


@cache
def _wider_search() -> series.SeriesSearch:
    search = series.prepare(_WIDER, Control())
    assert isinstance(search, series.SeriesSearch)
    return search
