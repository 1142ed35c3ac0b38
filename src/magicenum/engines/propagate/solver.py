"""Searches that take turns: one that is quick to find completions, one that is sure to, and lucky guesses."""

from array import array
from collections.abc import Iterator
from random import Random

from magicenum._native.completion import Tree
from magicenum.engines.propagate.grid import OpenGrid, Round, Square, reduce
from magicenum.engines.propagate.guesses import guesses
from magicenum.engines.propagate.rules import problem_rules
from magicenum.model.problem import Problem, allowed_values

SLICE = 1_000_000
"""The work of one search in one round. Slices count work, not time, so a seed fixes the outcome."""
SLICE_SECONDS = 0.005

_MOST_REMEMBERED = 20_000
_LARGEST_SLICE = 2_000


def search_problem(problem: Problem, generator: Random) -> Iterator[Round]:
    allowed = allowed_values(problem)
    rules = problem_rules(problem, allowed)
    narrowed = guesses(problem, allowed, generator, search_problem)
    lucky = (guess and reduce(problem, guess.allowed, [*rules, *guess.rules]) for guess in narrowed)
    return search(reduce(problem, allowed, rules), generator, lucky)


def search(grid: OpenGrid | None, generator: Random, lucky: Iterator[OpenGrid | None] | None = None) -> Iterator[Round]:
    """Every completion once. `lucky` gives narrower grids, whose failure proves nothing."""
    if grid is None or not grid.blanks:
        yield Round([grid.square(())] if grid else [], 1, True)
        return
    guided, exhaustive = Tree(grid, generator.getrandbits(64)), Tree(grid)
    seen: set[Square] = set()
    last = False
    while not last:
        limit = min(len(seen) + 1, _LARGEST_SLICE)  # Most callers want one or two.
        # The guided search repeats itself, so it retires before its completions are too many to remember.
        remember = len(seen) < _MOST_REMEMBERED
        found = _advance(guided, grid, limit) if remember else []
        found += [] if guided.finished else _advance(exhaustive, grid, limit)
        last = guided.finished or exhaustive.finished
        if lucky and remember and not (found or last) and (guess := next(lucky, None)):
            found = (
                _advance(Tree(guess, generator.getrandbits(64)), guess, limit) if guess.blanks else [guess.square(())]
            )
        new = [square for square in dict.fromkeys(found) if square not in seen]
        seen.update(new if remember else ())
        yield Round(new, 1 if last else exhaustive.done, last)


def _advance(tree: Tree, grid: OpenGrid, limit: int) -> list[Square]:
    width = len(grid.blanks)
    rows = array("i", bytes(4 * width * limit))
    return [grid.square(rows[row * width : (row + 1) * width]) for row in range(tree.run(SLICE, limit, rows))]
