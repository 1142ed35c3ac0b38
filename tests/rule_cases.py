"""Figures and rules, stated afresh and solved by a brute force that shares nothing with the package."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

import magicenum as me


@dataclass
class RuleCase:
    """`tests` are (cells, function): it is given the grids, once those cells are filled, and says which pass."""

    arguments: dict
    size: int
    values: list
    tests: list
    motions: list = field(default_factory=list)
    """Those that preserve the problem."""

    def problem(self):
        return me.Problem(**self.arguments)

    def solutions(self):
        copies = Counter(self.values)
        found, filled, waiting = np.zeros((1, self.size), np.int64), [], list(self.tests)
        for cell in dict.fromkeys([*(cell for cells, _ in self.tests for cell in cells), *range(self.size)]):
            parts = []
            for value, times in copies.items():
                parts.append(found[(found[:, filled] == value).sum(axis=1) < times])
                parts[-1][:, cell] = value
            found, filled = np.concatenate(parts), [*filled, cell]
            for test in [test for test in waiting if set(test[0]) <= set(filled)]:
                found = found[test[1](found)]
                waiting.remove(test)
        return sorted(map(tuple, found.tolist()))

    def classes(self, grids):
        return sorted({min(tuple(grid[cell] for cell in motion) for motion in self.motions) for grid in grids})


def pairwise_tests(lines, test):
    """`test` is given the values of two lines."""
    return [
        ([*first, *second], lambda grids, a=list(first), b=list(second): test(grids[:, a], grids[:, b]))
        for index, second in enumerate(lines)
        for first in lines[:index]
    ]


def equal_sums(lines):
    return pairwise_tests(lines, lambda a, b: a.sum(axis=1) == b.sum(axis=1))


def clue(cell, *values):
    return [cell], lambda grids: np.isin(grids[:, cell], values)


def keeping(lines, size):
    wanted = set(map(frozenset, lines))
    return [p for p in permutations(range(size)) if all(frozenset(p[c] for c in line) in wanted for line in lines)]


def dihedral(size, step):
    return [[(sign * cell + turn) % size for cell in range(size)] for sign in (1, -1) for turn in range(0, size, step)]


def polygon(sides, length, values, **arguments):
    size = sides * (length - 1)
    lines = [[(first + i) % size for i in range(length)] for first in range(0, size, length - 1)]
    stock = values * size if arguments.get("repeats") else values
    arguments |= {"figure": f"polygon:{sides},{length}", "values": values}
    return RuleCase(arguments, size, stock, equal_sums(lines), dihedral(size, length - 1))


def rectangle(height, width, values):
    grid = np.arange(height * width).reshape(height, width)
    motions = [grid[::down, ::across].ravel() for down in (1, -1) for across in (1, -1)]
    arguments = {"figure": f"rectangle:{height}x{width}", "values": values}
    return RuleCase(arguments, grid.size, values, equal_sums(grid.tolist()) + equal_sums(grid.T.tolist()), motions)


def of_lines(lines, values):
    size = max(map(max, lines)) + 1
    arguments = {"lines": [[cell + 1 for cell in line] for line in lines], "values": values}
    return RuleCase(arguments, size, values, equal_sums(lines), keeping(lines, size))


def with_clue(case, cell, *values):
    motions = [motion for motion in case.motions if motion[cell] == cell]
    arguments = case.arguments | {"clues": {f"c{cell + 1}": values}}
    return RuleCase(arguments, case.size, case.values, [clue(cell, *values), *case.tests], motions)


def random_lines(generator):
    """Few lines on few cells, so that there are both solutions and symmetries."""
    size = generator.randint(5, 7)
    lines = [generator.sample(range(size), generator.randint(2, 3)) for _ in range(generator.randint(2, 3))]
    lines[0] += sorted(set(range(size)).difference(*lines))
    values = generator.choice([[*range(1, size + 1)], [*range(1, size + 3)], [*range(-1, 3)] * 2])
    return of_lines(lines, values)


FANO = [[0, 1, 2], [0, 3, 4], [0, 5, 6], [1, 3, 5], [1, 4, 6], [2, 3, 6], [2, 4, 5]]
FIGURES = [
    polygon(3, 3, [*range(1, 7)]),
    polygon(3, 4, [*range(1, 10)]),
    polygon(4, 3, [1, 2, 3], repeats=True),
    with_clue(polygon(4, 3, [*range(1, 10)]), 0, 1, 2),
    with_clue(polygon(3, 4, [1, 1, 2, 2, 3, 3, 4, 4, 5]), 3, 2),
    rectangle(2, 4, [*range(1, 9)]),
    rectangle(2, 3, [1, 2, 3] * 3),
    of_lines([[0, 1, 2], [0, 3, 4], [0, 5, 6]], [*range(1, 8)]),
    with_clue(of_lines([[0, 1, 2], [0, 3, 4], [0, 5, 6]], [*range(1, 9)]), 1, 2, 3),
    of_lines(FANO[:6], [0, 1, 2] * 4),
]
