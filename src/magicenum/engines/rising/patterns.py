"""Solves a set's equations modulo a small prime, cell by cell, where its values leave that few solutions.

Each solution is a pattern: a residue for every blank. With none the set has no square, and with one of each orbit its
search is hundreds of times shorter, as each blank has fewer values to try and every forced one has the right residue.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain
from random import Random

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.group import MAX_LISTED, Elements
from magicenum.algebra.lattice import Lattice, lattice_of
from magicenum.control import Control
from magicenum.engines.players import Board
from magicenum.engines.rising.arranging import each_set, searching
from magicenum.engines.rising.ladder import Attempt
from magicenum.engines.rising.lines import LevelEquations
from magicenum.engines.rising.residues import stride_of
from magicenum.model.cells import cell_name
from magicenum.model.clues import CluesLike
from magicenum.model.equations import Equation
from magicenum.model.errors import Impossible, InputError, TooLargeError
from magicenum.model.problem import Problem

_PRIMES = (2, 3, 5)
_MOST_EXPECTED, _MOST_HELD, _MOST_ORBITS = 100, 2**20, 8


class Patterns:
    """Those of one level. A step is a number of strides above the base."""

    def __init__(self, board: Board, lines: LevelEquations, level: int, sign: int) -> None:
        self.board, self.lines, self.level, self.sign = board, lines, level, sign
        self._orbits: dict[tuple[int, int, tuple[int, ...]], list[list[int]] | None] = {}

    def search_or_ground(self, chosen: Sequence[int], generator: Random) -> Attempt | str | None:
        """For these ascending items. None if they have too many patterns to be worth taking one by one."""
        stride = stride_of(chosen)
        base, steps = chosen[0] % stride, [item // stride for item in chosen]
        for prime in _PRIMES:
            counts = tuple(sum(step % prime == residue for step in steps) for residue in range(prime))
            if (key := (base, stride, counts)) not in self._orbits:
                self._orbits[key] = self._one_of_each_orbit(*key, steps)
            if (patterns := self._orbits[key]) == []:
                return f"the residues modulo {prime * stride}"
            if patterns and self.lines.suffice and not self.board.where:
                return each_set(patterns, partial(self._search, base, stride, steps, prime, generator))
        return None

    def _one_of_each_orbit(
        self, base: int, stride: int, counts: tuple[int, ...], steps: list[int]
    ) -> list[list[int]] | None:
        """With so many blanks of each residue. None if they are too many."""
        blanks, equations = len(steps), self.lines.in_strides([base] * len(steps), stride)
        arrangements = math.factorial(blanks) // math.prod(map(math.factorial, counts))
        if arrangements > _MOST_EXPECTED * len(counts) ** self.lines.rank:
            return None
        lattice = lattice_of(equations, blanks, {blanks: Fraction(self.level)}, Control())
        if lattice is None or lattice.denominator > 1:
            return []
        if (rows := _residues(lattice, counts)) is None or not len(rows):
            return None if rows is None else []
        left, found = dict.fromkeys(map(bytes, rows)), list[list[int]]()
        with suppress(InputError, TooLargeError):  # The equations may have numbers beyond the limits.
            permutations = _symmetries(self._problem(equations, steps))
            while left and len(found) < _MOST_ORBITS:
                found.append(list(next(iter(left))))
                for image in np.array(found[-1], np.uint8)[permutations]:
                    left.pop(bytes(image), None)
        return None if left else found

    def _search(
        self, base: int, stride: int, steps: list[int], prime: int, generator: Random, pattern: list[int]
    ) -> Attempt:
        """Each residue's steps are closed up and put after the last one's, as the quickest loops need close values."""
        shifts, codes, end = dict[int, int](), dict[int, list[int]](), 0
        for residue in sorted(set(pattern)):
            own = [step for step in steps if step % prime == residue]
            shifts[residue] = own[0] - prime * end
            codes[residue] = [(step - shifts[residue]) // prime for step in own]
            end = codes[residue][-1] + 1
        bases, stride = [base + stride * shifts[residue] for residue in pattern], stride * prime
        clues = {cell_name(place): codes[residue] for place, residue in enumerate(pattern)}
        with suppress(InputError):
            problem = self._problem(self.lines.in_strides(bases, stride), [*chain(*codes.values())], clues)
            for news in searching(self.board, problem, generator):
                squares = (zip(bases, square, strict=True) for square in news.squares)
                values = ([self.sign * (own + stride * code) for own, code in square] for square in squares)
                yield news._replace(squares=list(map(self.lines.square, values)))

    def _problem(self, equations: list[Equation], values: list[int], clues: CluesLike | None = None) -> Problem:
        """Its cells are the blanks."""
        texts = [
            " + ".join(f"{factor}*{cell_name(at)}" for at, factor in terms) + f" = {of_level * self.level + constant}"
            for terms, of_level, constant, _ in equations
            if terms
        ]
        return Problem(shape=[len(values)], family=[], values=values, clues=clues, equations=texts)


def _residues(lattice: Lattice, counts: tuple[int, ...]) -> NDArray[np.uint8] | None:
    """Those of the lattice's points that have these counts, a row each. None if too many are met on the way."""
    prime, size = len(counts), lattice.size
    vectors = np.array(
        [[each.get(at, 0) % prime for at in range(size)] for each in (lattice.point, *lattice.directions)]
    )
    rows, directions, is_open = vectors[:1].astype(np.uint8), vectors[1:], np.ones(size, bool)
    left = np.array([counts], np.int8)
    while True:
        for place in np.flatnonzero(is_open & ~directions.any(axis=0)):
            left[np.arange(len(rows)), rows[:, place]] -= 1
            is_open[place] = False
        rows, left = rows[kept := left.min(axis=1) >= 0], left[kept]
        if not (is_open.any() and len(rows)):
            return np.asarray(rows)
        if prime * len(rows) > _MOST_HELD:
            return None
        place = is_open.argmax()
        lead = directions[np.flatnonzero(directions[:, place])[0]]
        directions = (directions * lead[place] - np.outer(directions[:, place], lead)) % prime
        rows = np.concatenate([(rows + (times * lead).astype(np.uint8)) % prime for times in range(prime)])
        left = np.tile(left, (prime, 1))


def _symmetries(problem: Problem) -> NDArray[np.intp]:
    """Permutations of the blanks that keep the solutions, a row each: all of them, unless they are very many."""
    from magicenum.algebra.symmetry import Symmetry
    from magicenum.algebra.system import linear_system

    system = linear_system(problem)
    links = () if isinstance(system, Impossible) else Symmetry(system).chain(range(problem.size))
    return np.array(Elements(links, problem.size)[:MAX_LISTED])
