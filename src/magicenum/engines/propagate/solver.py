"""Three searches for a completion: one that is quick to find it, one that is sure to, and guesses at its structure."""

from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice, zip_longest
from random import Random

from magicenum._native.completion import Tree
from magicenum.engines.players import Board, News, Player, Square, Team
from magicenum.engines.propagate.grid import OpenGrid, branching_order, reduce
from magicenum.engines.propagate.guesses import dealt_sums, inner_problem, rings
from magicenum.engines.propagate.rules import Allowed, Rule, problem_rules, symmetry_rules
from magicenum.model.problem import MAX_CELLS, Problem, allowed_values

TURN = 1_000_000
"""The work of a turn, as the kernel counts it."""
MOST_BLANKS_COPIED = 100
"""A tree's memory grows as the cube of its blanks, and is 8 MB with so many."""
_PROVING_SHARE, _TURNS_BEFORE_SYMMETRY = 8, 2


def teams(board: Board) -> list[Team]:
    return [Team("propagate", partial(_finders, board))]


def too_many_blanks(problem: Problem) -> bool:
    return problem.size > MAX_CELLS < problem.size - sum(len(values) == 1 for values in problem.clues.values())


def _finders(board: Board) -> Sequence[Player] | str:
    problem = board.problem
    if too_many_blanks(problem):
        return f"more than {MAX_CELLS} blanks"
    grid = board.stoppable(_open_grid, problem, board.allowed)
    if grid is None or not grid.blanks:
        return [Player(lambda *_: iter([News([grid.square(())] if grid else [], last=True)]))]
    has_copies = len(grid.blanks) <= MOST_BLANKS_COPIED and not board.is_large
    players = [
        Player(lambda seed, _: _searching(grid, seed), has_copies=has_copies),
        Player(lambda *_: _searching_orbits(problem, grid), _PROVING_SHARE)
        if board.is_proof
        else Player(lambda *_: _searching(grid, None)),
    ]
    return players if board.allowed else [*players, Player(partial(_guessing, problem), has_copies=has_copies)]


def is_forced(problem: Problem, allowed: Allowed) -> bool:
    """Whether propagation fills every blank, with no trial and error."""
    tree = Tree(_open_grid(problem, allowed))
    return tree.run(work=1, limit=1) == 1 and tree.finished


@lru_cache(maxsize=1)
def _rules(problem: Problem) -> tuple[Allowed, list[Rule]]:
    """Setting a puzzle asks about one problem many times."""
    allowed = allowed_values(problem)
    return allowed, problem_rules(problem, allowed)


def _open_grid(problem: Problem, narrower: Allowed | None) -> OpenGrid | None:
    allowed, rules = _rules(problem)
    return reduce(problem, narrower or allowed, rules)


def _searching(grid: OpenGrid, seed: int | None) -> Iterator[News]:
    """With a seed it tries likely values first, and restarts when stuck. Without one it is exhaustive."""
    tree = Tree(grid, seed)
    while True:
        squares = next_square(tree, grid, TURN)
        yield News(squares, last=tree.finished, done=tree.done if seed is None else 0.0)


def _searching_orbits(problem: Problem, grid: OpenGrid) -> Iterator[News]:
    """It is exhaustive, but meets only one square of each orbit once it has lasted long enough to repay the algebra."""
    yield from islice(_searching(grid, None), _TURNS_BEFORE_SYMMETRY)
    (allowed, rules), found = _rules(problem), symmetry_rules(problem, branching_order(grid))
    ordered = None if found is None else reduce(problem, allowed, [*rules, *found])
    yield from _searching(ordered, None) if ordered else [News(last=True)]


def _guessing(problem: Problem, seed: int, copy: int = 0) -> Iterator[News]:
    """Each turn tries one narrower grid."""
    (allowed, rules), generator = _rules(problem), Random(seed)
    grids = dealt_sums(problem, allowed, rules, generator)
    if (inner := inner_problem(problem, allowed)) and (whole := _open_grid(inner, None)):
        searches = zip_longest(_searching(whole, seed), _guessing(inner, generator.getrandbits(64)), fillvalue=News())
        for news in chain.from_iterable(searches):
            if news.squares:
                grids = rings(problem, allowed, rules, news.squares[0], generator)
            if news.squares or news.last:
                break
            yield News()
    for grid in grids:
        yield News(next_square(Tree(grid, generator.getrandbits(64)), grid, TURN) if grid else ())


def next_square(tree: Tree, grid: OpenGrid, work: int) -> list[Square]:
    """It is alone in the list, if so much work finds one."""
    row = array("i", bytes(4 * len(grid.blanks)))
    return [grid.square(row)] if tree.run(work, 1, row) else []
