"""The best solution of a problem, by branch and bound.

The best cost lies between a floor that is proved and the cost of a square in hand. An exhaustive search and a guided
one look just above the floor, where they prune most; without the guided one, about one job in seven takes five times as
long. Another looks for anything better than the square in hand, so that there is something to show if time runs out.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache, partial
from random import Random

from magicenum._native.completion import Tree
from magicenum.engines.players import Board, News, Player, Square, Team, alone
from magicenum.engines.propagate.cost import cost_for
from magicenum.engines.propagate.grid import OpenGrid, reduce
from magicenum.engines.propagate.guesses import dealt_sums
from magicenum.engines.propagate.rules import problem_rules, symmetry_rules
from magicenum.engines.propagate.solver import MOST_BLANKS_COPIED, TURN, next_square, too_many_blanks
from magicenum.engines.propagate.solver import teams as finding_teams
from magicenum.model.problem import allowed_values

_GROUNDS = ("branch and bound",)
_FIRST_TURN = TURN // 64
"""Turns grow from this, as one search may end at once what would keep another busy."""
_DOUBLING_SECONDS = 0.02
_FORMING_SECONDS = 0.1
"""For a large problem."""
_SYMMETRY_SECONDS = 0.4
"""Most searches end sooner, and would not repay the algebra."""


def teams(board: Board) -> list[Team]:
    """Where no cost can guide or bound the search, it only goes through the squares."""
    if not (board.objective and board.objective.is_separable) or too_many_blanks(board.problem):
        return finding_teams(board)
    narrowing = cache(lambda: board.stoppable(_Narrowing, board))
    return [
        Team("propagate", lambda: narrowing().players(), _FORMING_SECONDS * board.is_large),
        alone("symmetry", _SYMMETRY_SECONDS, lambda: narrowing().break_symmetry()),
    ]


class _Narrowing:
    """The kernel's costs are whole numbers, and the Board has scores: one cost more is one `step` more."""

    def __init__(self, board: Board) -> None:
        assert board.objective and board.best
        self.board, self.problem = board, board.problem
        self.allowed = allowed_values(self.problem)
        self.rules = problem_rules(self.problem, self.allowed)
        grid = reduce(self.problem, self.allowed, self.rules)
        assert grid
        self.grid: OpenGrid = grid
        self.ordered: OpenGrid = grid
        """Perhaps with only one square of each orbit, which suits an exhaustive search but hinders a guided one."""
        self.cost = cost_for(self.problem, self.allowed, grid, board.objective)
        self.first_cost = self.cost.of(grid, board.best)
        self.origin = board.score(board.best) - self.first_cost * self.cost.unit
        # The first turns are so short that these would take a tenth of the time.
        self._cost_of_square = lru_cache(maxsize=2)(partial(self.cost.of, grid))
        self._cost_of_score = lru_cache(maxsize=2)(lambda score: -((self.origin - score) // self.cost.unit))
        self.root = Tree(grid, board.seed, self.cost, self.first_cost - 1)
        self.first_floor = self.first_cost if self.root.finished else self.root.floor
        board.step = self.cost.unit

    def players(self) -> list[Player]:
        has_copies = len(self.grid.blanks) <= MOST_BLANKS_COPIED and not self.board.is_large
        return [
            Player(partial(self._above_the_floor, False)),
            Player(partial(self._above_the_floor, True), has_copies=has_copies),
            Player(self._anywhere, has_copies=has_copies),
            Player(self._with_dealt_sums, has_copies=has_copies),
        ]

    def break_symmetry(self) -> Iterator[News]:
        objective, control = self.board.objective, self.board.control
        if objective and objective.linear and not self.board.where:
            found = control.during("planning", symmetry_rules, self.problem, self.grid.blanks, objective.linear)
            self.ordered = (found and reduce(self.problem, self.allowed, [*self.rules, *found])) or self.grid
        yield News()

    def _above_the_floor(self, is_guided: bool, seed: int, copy: int) -> Iterator[News]:
        """Searches up to a limit that rises in doubling steps. Whoever ends a step first ends it for all."""
        generator, floor, reach = Random(seed), self._floor, 0
        while floor < (ceiling := self._ceiling):
            limit, grid, tree = min(floor + reach, ceiling - 1), None, None
            while self._floor <= limit and not (tree and tree.finished):
                if tree is None or grid is not (self.grid if is_guided else self.ordered):
                    grid = self.grid if is_guided else self.ordered
                    tree = Tree(grid, generator.getrandbits(64) if is_guided else None, self.cost, limit)
                if not tree.finished or tree.work > self._work:
                    squares, least = self._improve(tree, self._work // (3 if is_guided else 1))
                    raised = self._score(min(limit + 1, least)) if tree.finished else None
                    done = 1 - (least - self._floor) / max(self.first_cost - self.first_floor, 1)
                    yield News(squares, floor=raised, done=done, grounds=_GROUNDS)
            floor, reach = max(limit + 1, self._floor), max(2 * reach + 1, (ceiling - limit) // 64)
        yield News(last=True, grounds=_GROUNDS)

    def _anywhere(self, seed: int, copy: int) -> Iterator[News]:
        tree = Tree(self.grid, seed, self.cost, self._ceiling - 1) if copy else self.root
        floor: Fraction | None = self._score(self.first_floor)
        while True:
            squares, _ = self._improve(tree, self._work // 3)
            yield News(squares, last=tree.finished, floor=floor, grounds=_GROUNDS)
            floor = None

    def _with_dealt_sums(self, seed: int, copy: int) -> Iterator[News]:
        generator = Random(seed)
        for grid in dealt_sums(self.problem, self.allowed, self.rules, generator):
            squares: list[Square] = []
            if grid:
                floor, ceiling = self._floor, self._ceiling - 1
                limit = generator.choice([floor, (floor + ceiling) // 2, ceiling])
                squares, _ = self._improve(Tree(grid, generator.getrandbits(64), self.cost, limit), self._work)
            yield News(squares)

    def _improve(self, tree: Tree, work: int) -> tuple[list[Square], int]:
        """The squares that so much work finds, each better than the last; and the least cost that is then known."""
        squares, ceiling, end = [], self._ceiling, tree.work + work
        while not tree.finished and tree.work < end:
            tree.lower_limit(ceiling - 1)
            for square in next_square(tree, self.grid, end - tree.work):
                if (cost := self.cost.of(self.grid, square)) < ceiling and self.board.admits(square):
                    squares.append(square)
                    ceiling = cost
        return squares, ceiling

    def _score(self, cost: int) -> Fraction:
        return self.origin + cost * self.cost.unit

    @property
    def _floor(self) -> int:
        proved = self.board.floor
        return self.first_floor if proved is None else max(self.first_floor, self._cost_of_score(proved))

    @property
    def _ceiling(self) -> int:
        return self._cost_of_square(self.board.best)

    @property
    def _work(self) -> int:
        return min(_FIRST_TURN << min(int(self.board.clock / _DOUBLING_SECONDS), 30), TURN)
