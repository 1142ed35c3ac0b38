"""A search that shares nothing with the package: try every value in every cell, and test each rule once it is whole."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

import magicenum as me
from famous import all_of_order_4


@dataclass
class Case:
    order: int
    family: str
    values: list
    repeats: bool = False
    total: int | None = None
    clues: dict = field(default_factory=dict)
    equations: list = field(default_factory=list)  # ({cell: coefficient}, constant)

    def problem(self):
        texts = [" + ".join(f"{k}*c{c + 1}" for c, k in terms.items()) + f" = {rhs}" for terms, rhs in self.equations]
        clues = {f"c{cell + 1}": values for cell, values in self.clues.items()}
        return me.Problem(
            self.order,
            self.family,
            values=self.values,
            repeats=self.repeats,
            sum=self.total,
            clues=clues,
            equations=texts,
        )

    def rules(self):
        """Rows of coefficients for the cells, then the right-hand side."""
        n = self.order
        grid = np.arange(n * n).reshape(n, n)
        lines = [*grid, *grid.T]
        if self.family != "semimagic":
            shifts = range(n if self.family == "pandiagonal" else 1)
            lines += [np.roll(side, shift, axis=1).diagonal() for side in (grid, grid[:, ::-1]) for shift in shifts]
        sums = [np.bincount(line, minlength=n * n + 1) for line in lines]
        rules = [line - sums[0] for line in sums[1:]]
        unit = np.eye(n * n + 1, dtype=int)
        if self.family == "associative":
            rules += [n * (unit[cell] + unit[n * n - 1 - cell]) - 2 * sums[0] for cell in range(n * n)]
        if self.total is not None:
            rules.append(sums[0] + self.total * unit[-1])
        if len(self.values) == n * n and not self.repeats:
            rules.append(np.array([1] * n * n + [sum(self.values)]))
        rules += [sum(k * unit[c] for c, k in terms.items()) + rhs * unit[-1] for terms, rhs in self.equations]
        rules += [unit[c] + some[0] * unit[-1] for c in self.clues if len(some := self.allowed(c)) == 1]
        return np.array(rules)

    def allowed(self, cell):
        return sorted(set(self.values) & set(self.clues.get(cell, self.values)))


def solutions(case):
    """Flat squares in lexicographic order."""
    size, rules = case.order**2, case.rules()
    copies = Counter(case.values)
    if case.values == list(range(1, 17)) and size == 16 and case.family != "semimagic" and not case.repeats:
        found = all_of_order_4().reshape(-1, 16)
        for cell in case.clues:
            found = found[np.isin(found[:, cell], case.allowed(cell))]
        return found[(found @ rules[:, :-1].T == rules[:, -1]).all(axis=1)]
    found, empty = np.zeros((1, size), np.int64), set(range(size))
    while empty:
        open_rules = [blanks for rule in rules if (blanks := empty.intersection(np.flatnonzero(rule[:-1])))]
        given = [cell for cell in empty if len(case.allowed(cell)) <= 1]
        cell = min(given or min(open_rules, key=len, default=empty))
        filled = sorted(set(range(size)) - empty)
        empty.remove(cell)
        whole = rules[[rule[cell] != 0 and not empty.intersection(np.flatnonzero(rule[:-1])) for rule in rules]]
        parts = [found[:0]]
        for value in case.allowed(cell):
            part = found[case.repeats | ((found[:, filled] == value).sum(axis=1) < copies[value])]
            part[:, cell] = value
            parts.append(part[(part @ whole[:, :-1].T == whole[:, -1]).all(axis=1)])
        found = np.concatenate(parts)
    found = found[(found @ rules[:, :-1].T == rules[:, -1]).all(axis=1)]
    return found[np.lexsort(found.T[::-1])]


def standard_forms(case, squares):
    """The least of each class under the rotations and reflections that keep the equations and the clues."""
    size, rules = case.order**2, case.rules()
    rank = np.linalg.matrix_rank
    left = rules[:, :-1]
    varies = [rank(np.vstack([left, np.eye(size)[cell]])) > rank(left) for cell in range(size)]
    grid = np.arange(size).reshape(case.order, -1)
    turns = [
        turn
        for turn in (np.rot90(side, times).ravel() for side in (grid, grid.T) for times in range(4))
        if rank(np.vstack([rules, rules[:, [*turn, size]]])) == rank(rules)
        and all(case.allowed(cell) == case.allowed(turn[cell]) for cell in range(size) if varies[cell])
    ]
    return sorted({min(tuple(square[turn].tolist()) for turn in turns) for square in squares})
