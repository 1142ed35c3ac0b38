"""Classes that are wider than `unique`'s, as the condition that a square is the least solution of its class.

Two solutions are of one class if a motion of the group takes one to the other. The motions need not keep the problem,
so an image counts against a square only if it is a solution too.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from magicenum.algebra.group import Group
from magicenum.algebra.pool import pool_of
from magicenum.algebra.symmetry import Symmetry, listed_group
from magicenum.algebra.system import linear_system
from magicenum.model.cells import Permutation
from magicenum.model.errors import Impossible, InputError, TooLargeError
from magicenum.model.expressions.conditions import is_least, is_not_after, is_one_of, solves
from magicenum.model.expressions.limits import MAX_STEPS
from magicenum.model.figures import generated
from magicenum.model.problem import Problem, uses_every_value
from magicenum.model.trees import Node, Tree, all_of, cell, minus, number, plus

MAX_MOTIONS = 30_000
MAX_COMPARED = MAX_STEPS * 2 // 3
"""Cells, in all the images together. The other steps are left for the rules and for the user's own expressions."""


def symmetry_of(problem: Problem) -> Symmetry | Impossible:
    return system if isinstance(system := linear_system(problem), Impossible) else Symmetry(system)


def is_standard(problem: Problem, isometries: Sequence[Permutation]) -> list[Tree]:
    """That no image under this group comes before the square."""
    listed = isometries[:]
    return _floors(listed_group(listed, listed)) if pool_of(problem).distinct else [is_least(listed[1:])]


def first_of_its_class(problem: Problem, symmetry: Symmetry, kinds: Sequence[str]) -> list[Tree]:
    """What a standard form must obey besides."""
    distinct = pool_of(problem).distinct
    if distinct and set(kinds) == {"rules"}:  # This group may be too large to list.
        group = symmetry.group(range(problem.size))
        return _floors(group) if group.order > len(symmetry.isometries) else []
    # Unless the first cell that differs is known beforehand, each image is compared in every cell.
    compared = (not distinct) + ("complement" in kinds)
    motions = _motions(problem, symmetry, kinds, min(MAX_MOTIONS, MAX_COMPARED // max(1, compared * problem.size)))
    keeping = tuple(filter(symmetry.preserves, motions))
    conditions = is_standard(problem, keeping) if len(keeping) > len(symmetry.isometries) else []
    # Motions that differ by one which keeps the problem give a solution together, or not at all.
    kept, seen, rules = np.array(keeping), set[bytes](), all_of(solves(problem))
    cells = [cell(index) for index in range(problem.size)]
    complements = [minus(_pair(problem), each) for each in cells] if "complement" in kinds else []
    has_the_values = all_of(_has_the_values(problem, complements))
    for motion in np.array(motions):
        if motion.tobytes() not in seen:
            alike = motion[kept].tolist()
            if seen:
                conditions.append(_is_not_beaten(cells, cells, alike, rules, distinct))
            if complements:
                beaten = _is_not_beaten(cells, complements, alike, rules, False)
                conditions.append(Node("or", (Node("not", (has_the_values,)), beaten)))
            seen.update(each.tobytes() for each in motion[kept])
    return conditions


def class_size(problem: Problem, kinds: Sequence[str]) -> int | None:
    """How many solutions each class has, if that is sure to be the same for all."""
    if "complement" in kinds or not pool_of(problem).distinct:
        return None
    if isinstance(symmetry := symmetry_of(problem), Impossible):
        return 1
    if "shifts" in kinds and not all(map(symmetry.preserves, _shifts(problem))):
        return None
    return symmetry.group(()).order if "rules" in kinds else len(_motions(problem, symmetry, kinds))


def _motions(
    problem: Problem, symmetry: Symmetry, kinds: Sequence[str], most: int = MAX_MOTIONS
) -> tuple[Permutation, ...]:
    moves = [*symmetry.isometries[:], *(_shifts(problem) if "shifts" in kinds else ())]
    moves += (move for link in (symmetry.chain() if "rules" in kinds else ()) for move in link.transversal[1:])
    if len(motions := generated(moves, most)) > most:
        raise TooLargeError(f"--up-to takes up to {most:,} motions for this problem, and these make more.")
    return motions


def _shifts(problem: Problem) -> list[Permutation]:
    if len(problem.shape) < 2:
        raise InputError("Shifts are for grids with rows and columns, which this figure does not have.")
    grid = np.arange(problem.size).reshape(problem.shape)
    return [tuple(np.roll(grid, 1, axis).ravel().tolist()) for axis in range(grid.ndim)]


def _floors(group: Group) -> list[Tree]:
    return [Node("<", (cell(base), cell(above))) for above, base in group.floors.items()]


def _is_not_beaten(
    cells: Sequence[Tree], others: Sequence[Tree], motions: list[list[int]], rules: Tree, never_tie: bool
) -> Tree:
    """That the images of the others break the rules, or else come no earlier than the cells."""
    comparisons = []
    for motion in motions:
        pairs = ((own, others[to]) for own, to in zip(cells, motion, strict=True) if own is not others[to])
        comparisons.append(is_not_after(list(islice(pairs, 1 if never_tie else None))))
    is_solution = Node("on", (rules, *(others[to] for to in motions[0])))
    return Node("or", (all_of(dict.fromkeys(comparisons) if never_tie else comparisons), Node("not", (is_solution,))))


def _has_the_values(problem: Problem, complements: Sequence[Tree]) -> Iterator[Tree]:
    values = problem.values or ()
    if uses_every_value(problem) and len({a + b for a, b in zip(values, values[::-1], strict=True)}) == 1:
        return
    with_gaps = sorted({*values, *(value + 1 for value in values)})
    yield from (is_one_of(each, set(values), with_gaps) for each in complements)
    for value, copies in () if problem.repeats or pool_of(problem).distinct else Counter(values).items():
        yield Node("<=", (Node("+", tuple(Node("=", (each, number(value))) for each in complements)), number(copies)))


def _pair(problem: Problem) -> Tree:
    if problem.values and uses_every_value(problem):
        return number(problem.values[0] + problem.values[-1])
    return plus(Node("smallest"), Node("largest"))
