"""The ladder of largest values. Each level asks for any square of the values up to it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from magicenum.engines.players import RANGE, Board
from magicenum.engines.rising.arranging import searching
from magicenum.engines.rising.ladder import Attempt, Climb, Ladder, Rung, race
from magicenum.engines.rising.stock import Supply
from magicenum.model.errors import InputError
from magicenum.model.problem import MAX_CELLS, Problem, allowed_values, restated


class Ends(Ladder):
    ground = RANGE

    def __init__(self, board: Board, sign: int, inner: Callable[[Problem], Ladder] | None) -> None:
        """With the sign -1 it is the smallest value, going down. `inner` gives the ladder of a level's problem."""
        self.board, self.problem, self.sign, self.inner = board, board.problem, sign, inner
        self.supply = Supply(self.problem, (), sign)
        clued = (min(sign * value for value in values) for values in allowed_values(self.problem).values() if values)
        self.first = max([self.supply.listed[0 if self.problem.repeats else self.problem.size - 1], *clued])
        self.last = None if self.problem.endless else self.supply.listed[-1]

    def rungs(self, start: int) -> Iterator[Rung]:
        while self.last is None or start <= self.last:
            end = 2 * start - self.supply.listed[0] if self.last is None else self.last
            try:
                items = self.supply.up_to(end)
            except InputError:
                yield Rung(start, None)
                return
            for level in dict.fromkeys(items[bisect_left(items, start) :]):
                yield Rung(level, partial(self._search, items[: bisect_right(items, level)]))
            start = end + 1

    def _search(self, items: list[int], generator: Random) -> Attempt:
        problem = restated(self.problem, values=[self.sign * item for item in items])
        searches = [searching(self.board, problem, generator)] if problem.size <= MAX_CELLS or not self.inner else []
        if self.inner:
            climb = Climb(self.board)
            searches[:0] = [climb.prove(self.inner(problem), generator), climb.prospect(self.inner(problem), generator)]
        return race(*searches)
