"""The search of a wider problem, with each of its squares' images put to the tests of a narrower one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.algebra.pool import pool_of
from magicenum.algebra.symmetry import Symmetry
from magicenum.algebra.system import prepare
from magicenum.compiler.layout import floors_of
from magicenum.compiler.plan import Plan
from magicenum.control import Control, Stop
from magicenum.engines.base import Cut, Listing, Name, Request
from magicenum.engines.images import Expander
from magicenum.engines.loops.plans import planned
from magicenum.engines.series import cross
from magicenum.engines.series import engine as series
from magicenum.engines.shards import RingSizes, dealt, ring_sizes
from magicenum.model.digest import digest
from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem, allowed_values, rule_equations

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver

_SQUARES_AT_ONCE = 2048
_SIFTING_SECONDS = 2.0
_PIECES_PER_SHARD = 80


def sieve_search(request: Request) -> SieveSearch | Impossible:
    if isinstance(system := prepare(request.problem), Impossible):
        return system
    whole, shards = series.prepare(Request(Problem(cross.ORDER)), Control()), request.shard[1]
    assert isinstance(whole, series.SeriesSearch)
    seconds = (whole.kernel.forecast(request.instruction_set)[0] + _SIFTING_SECONDS) / shards
    pieces = len(whole.kernel.pieces)
    rings = ring_sizes([pieces, pieces * cross.COLUMNS_PER_PIECE], shards, _PIECES_PER_SHARD)
    # Only a stream wants to know how many squares there are, which the loops' plan can tell.
    plan = planned(request.problem, "any", request.limit is not None) if request.verb == "stream" else None
    squares = plan.predicted_squares if isinstance(plan, Plan) else 0
    group = Symmetry(system).group(())
    return SieveSearch(request, group, seconds, system.magic_sum, Request(Problem(cross.ORDER)), rings, squares)


@dataclass
class SieveSearch(Listing):
    """The pieces are those of the wider search. The complements are tested too, so none is mirrored."""

    wider: Request
    rings: RingSizes
    predicted_squares: int

    @property
    def squares(self) -> int:
        return self.predicted_squares // self.request.shard[1]

    @cached_property
    def cut(self) -> Cut:
        meaning = [self._whole.cut, sorted(floors_of(self.group).items())]
        return {"algorithm": "sieve", "seats": list(self.rings), "digest": digest(meaning)}

    def parts(self, name: Name) -> Sequence[Name]:
        return dealt(self._whole.parts(name), self.request.shard, self.rings)

    def is_piece(self, name: Name) -> bool:
        return len(name) >= len(self.rings)

    def can_split(self, name: Name) -> bool:
        return self._whole.can_split(name)

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        sift, mirrored, found = _native.load("sieve").sift, self._whole.is_mirrored(name), 0
        permutations, tests, permitted = self._permutations, self._tests, self._permitted

        def take(block: NDArray[np.int8]) -> None:
            nonlocal found
            for start in range(0, len(block), _SQUARES_AT_ONCE):
                part = block[start : start + _SQUARES_AT_ONCE]
                for squares in (part, part.shape[1] + 1 - part) if mirrored else [part]:
                    out = deliver and np.empty((len(squares) * len(permutations), squares.shape[1]), np.int8)
                    passed = sift(squares, permutations, tests, permitted, out)
                    found += passed
                    if deliver and out is not None and passed:
                        deliver(out[:passed].copy())

        self._whole.find(name, stop, take)
        return found

    @cached_property
    def _whole(self) -> Listing:
        whole = series.prepare(self.wider, Control())
        assert isinstance(whole, Listing)
        return whole

    @cached_property
    def _permutations(self) -> NDArray[np.uint8]:
        return Expander(self._whole.group, pool_of(self.wider.problem), unique=False).inner

    @cached_property
    def _tests(self) -> NDArray[np.int16]:
        """What a square must pass to be a representative: coefficients, a constant, and 0 for "= 0" or 1 for "> 0"."""
        problem = self.request.problem
        magic_sum = sum(problem.values or ()) // cross.ORDER
        forms = [
            (dict(terms), -constant - sum_coefficient * magic_sum, 0)
            for terms, sum_coefficient, constant, label in rule_equations(problem)
            if label in problem.equations
        ]
        forms += [({cell: 1}, -min(some), 0) for cell, some in allowed_values(problem).items() if len(some) == 1]
        forms += [({high: 1, low: -1}, 0, 1) for high, low in floors_of(self.group).items()]
        tests = [[*(terms.get(cell, 0) for cell in range(problem.size)), *rest] for terms, *rest in forms]
        return np.array(tests, np.int16).reshape(-1, problem.size + 2)

    @cached_property
    def _permitted(self) -> NDArray[np.uint8]:
        permitted = np.ones((self.request.problem.size, 256), np.uint8)
        for cell, values in allowed_values(self.request.problem).items():
            if len(values) > 1:
                permitted[cell] = [value > 0 and value in values for value in range(256)]
        return permitted
