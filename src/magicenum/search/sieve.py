"""Magic order 5 with a clue or an equation or two: search all the squares, and test each one's images.

Such a rule breaks most of the symmetry but prunes late, so loops for it can take ten times as long as the
whole of order 5 does.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.algebra.group import Group
from magicenum.compiler.plan import Plan
from magicenum.control import Stop
from magicenum.engines.images import Expander
from magicenum.model.problem import Problem, allowed_values, has_normal_values, rule_equations
from magicenum.search.engine import Engine, Piece

_SQUARES_AT_ONCE = 2048
_SIFTING_SECONDS = 2.0


def sieve_tests(problem: Problem, plan: Plan) -> list[list[int]] | None:
    """What a magic square of order 5 must pass to be one of the plan's representatives; None if that will not do."""
    if (problem.order, problem.families) != (5, ("magic",)) or problem.repeats or not has_normal_values(problem):
        return None
    magic_sum = sum(plan.pool.values) // 5
    forms = [
        (dict(terms), -constant - sum_coefficient * magic_sum, False)
        for terms, sum_coefficient, constant, label in rule_equations(problem)
        if label in problem.equations
    ]
    forms += [({cell: 1}, -min(values), False) for cell, values in allowed_values(problem).items() if len(values) == 1]
    forms += [({high: 1, low: -1}, 0, True) for level in plan.levels for low, high in level.orderings]
    tests = [[*(terms.get(cell, 0) for cell in range(plan.size)), constant, kind] for terms, constant, kind in forms]
    return tests if all(plan.pool.highest * sum(map(abs, test)) < 2**15 for test in tests) else None


class SieveEngine:
    """`whole` searches the magic squares of order 5, which have the symmetries `group`."""

    def __init__(self, problem: Problem, plan: Plan, tests: list[list[int]], whole: Engine, group: Group) -> None:
        self.whole, self.pair = whole, 1 + plan.pool.highest
        self.seconds = whole.seconds + _SIFTING_SECONDS
        self.kernel = _native.load("sieve")
        self.tests = np.array(tests, np.int16).reshape(-1, plan.size + 2)
        self.permutations = Expander(group, plan.pool, unique=False).inner
        self.permitted = np.ones((plan.size, 256), np.uint8)
        for cell, values in allowed_values(problem).items():
            if len(values) > 1:
                self.permitted[cell] = [value > 0 and value in values for value in range(256)]

    def pieces(self) -> Sequence[Piece]:
        # The complements are tested here too, so to the caller no piece is mirrored.
        return [Piece((piece.mirrored, *piece.prefix)) for piece in self.whole.pieces()]

    def search(self, piece: Piece, stop: Stop, deliver: Callable[[NDArray[Any]], object] | None = None) -> int:
        mirrored, *prefix = piece.prefix
        found = 0

        def sift(block: NDArray[np.int8]) -> None:
            nonlocal found
            for start in range(0, len(block), _SQUARES_AT_ONCE):
                part = block[start : start + _SQUARES_AT_ONCE]
                for squares in (part, self.pair - part)[: 1 + mirrored]:
                    out = deliver and np.empty((len(squares) * len(self.permutations), squares.shape[1]), np.int8)
                    passed = self.kernel.sift(squares, self.permutations, self.tests, self.permitted, out)
                    found += passed
                    if deliver and out is not None and passed:
                        deliver(out[:passed].copy())

        self.whole.search(Piece(tuple(prefix), bool(mirrored)), stop, sift)
        return found
