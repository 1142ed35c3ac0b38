"""Looks at the squares that representatives stand for, without making them.

In a block that is held cell by cell, an image only renames the cells. So one program works an expression out on every
image, and once for all those on which it comes to the same steps.
"""

from __future__ import annotations

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.group import Group
from magicenum.algebra.pool import pool_of
from magicenum.algebra.symmetry import listed_group
from magicenum.control import Stop
from magicenum.engines.images import BATCH_CELLS, MARKS_A_BYTE, Expander, images_of
from magicenum.evaluator.frequencies import LazyCounts
from magicenum.evaluator.program import store, width_of
from magicenum.evaluator.runner import FAULT_TOTALS, Routine, Runner, fault_counts
from magicenum.evaluator.table import Adder, Entry, ValueTable
from magicenum.model.errors import TooLargeError
from magicenum.model.expressions.conditions import is_least
from magicenum.model.expressions.grid import Scale, SymbolicGrid
from magicenum.model.expressions.limits import MAX_STEPS
from magicenum.model.expressions.lowering import Lowering
from magicenum.model.expressions.steps import Operation, Steps, Value
from magicenum.model.problem import Problem
from magicenum.model.trees import TRUE, Linear, Node, Tree

Rows = NDArray[Any]
Deliver = Callable[[Rows], object]
Find = Callable[[Deliver], object]
"""A search. It is given a function, and calls it with arrays of representatives."""

_SQUARES_A_STEP = 3_000
"""To make a step takes as long as to make so many squares and look at each."""
_SQUARES_FOR_ALL_STEPS = MAX_STEPS * _SQUARES_A_STEP
_FEWEST_STEPS = 2_000
_FEW_SQUARES = 10**7
"""To look at so many takes about as long as to forecast it."""
_RARE_ORBITS = 300
"""How many to allow for, where they were too rare for the forecast to meet one."""
_STEPS_AT_ONCE = 1 << 27
"""Between two looks at the Stop; it is some milliseconds."""
_SECONDS_PER_CELL, _SECONDS_PER_BYTE, _SECONDS_IN_PYTHON = 4e-10, 5e-11, 3e-8
"""To hand a grid to the machine; for an elementwise step; and for any step, where 64 bits will not do."""
_SECONDS_PER_OPERAND = {"water": 1.1e-10, "rank": 1e-9, "det": 1e-9, "tally": 4e-10, "spread tally": 2e-10}


@dataclass
class Sieve:
    """A representative stands for its images under the group; with `unique`, for the standard forms among those.

    If a `pair` is given, pair - x is a representative too. Values are the pool's own.
    """

    problem: Problem
    group: Group
    unique: bool
    squares: float
    """About how many it will look at in all, or 0 if that is not known."""
    where: Tree = TRUE
    by: Sequence[Tree] = ()
    _built: dict[object, tuple[Any, Expander | None]] = field(default_factory=dict, init=False)
    _building: threading.Lock = field(default_factory=threading.Lock, init=False)

    def count(self, find: Find, pair: int, stop: Stop) -> LazyCounts:
        """The table of the squares that obey `where`."""
        is_reflected = self._has_symmetric_table and pair == 1 + self._highest
        table, expander = self._once(_Images.table, pair := 0 if is_reflected else pair)
        adder, step = Adder(table), max(64, _STEPS_AT_ONCE // (len(table.routine.order) + self.problem.size))
        _in_blocks(find, expander, pair, step, stop, adder.add)
        return adder.counts(is_reflected)

    def sift(self, find: Find, pair: int, stop: Stop, deliver: Deliver) -> int:
        """Deliver the squares that obey `where`, in an order that batching does not change, and return how many."""
        (routine, choices), expander = self._once(_Images.marks, pair)
        run, found = Runner(routine), [0]

        def look(rows: Rows) -> None:
            run.totals[FAULT_TOTALS] = 0
            marks = np.array(run(rows), np.int8)
            if marked := int(run.totals[FAULT_TOTALS]):
                found.append(marked)
                deliver(images_of(rows, choices, 0 if expander else pair, marks, marked))

        _in_blocks(find, expander, pair, max(1, 8 * BATCH_CELLS // choices[:, 0].size), stop, look)
        return sum(found)

    @property
    def likely_squares(self) -> float:
        return self.squares or min(_RARE_ORBITS * self.group.order, _SQUARES_FOR_ALL_STEPS)

    def forecast(self) -> float:
        """The CPU seconds of `count` with 512-bit vectors, apart from the search."""
        if self.likely_squares < _FEW_SQUARES:
            return 0.0
        roughly = min(10 ** math.ceil(math.log10(self.likely_squares)), _SQUARES_FOR_ALL_STEPS)
        arguments = self.problem, self.group, self.unique, roughly, self.where, tuple(self.by)
        return self.likely_squares * _seconds_per_square(*arguments)

    @property
    def merged(self) -> int:
        """How many images each standard form stands for, where they are put in that form and not tested for it."""
        return len(self.group.isometries) if self.unique and self.group.includes_isometries else 1

    @cached_property
    def _highest(self) -> int:
        return pool_of(self.problem).highest

    @cached_property
    def _has_symmetric_table(self) -> bool:
        """If every image counts and the keys are linear, the complements' table is the same one backwards."""
        are_linear = all(isinstance(key, Linear) and not key.sum_coefficient for key in self.by)
        return are_linear and self.where == TRUE and not self.unique

    def _once(self, build: Callable[[_Images], Any], pair: int) -> tuple[Any, Expander | None]:
        """A program for all the images. If they are too many, it is one for a square, and an Expander makes them."""
        with self._building:
            if (build, pair) not in self._built:
                try:
                    self._built[build, pair] = build(_Images(self, pair)), None
                except TooLargeError:
                    if not (self.group.chain or pair or self.unique):
                        raise
                    expander = Expander(self.group, pool_of(self.problem), self.unique, pair)
                    self._built[build, pair] = self._of_made_squares._once(build, 0)[0], expander
            return self._built[build, pair]

    @cached_property
    def _of_made_squares(self) -> Sieve:
        return Sieve(self.problem, Group((), self.group.isometries[:1]), False, 0, self.where, self.by)


def _in_blocks(find: Find, expander: Expander | None, pair: int, step: int, stop: Stop, look: Deliver) -> None:
    """Run the search, and look at its representatives, or at the squares made from them, so many at a time."""

    def take(representatives: Rows) -> None:
        for rows in expander.expand(representatives, bool(pair)) if expander else [representatives]:
            for start in range(0, len(rows), step):
                if stop.poll():
                    return
                look(rows[start : start + step])

    find(take)


@lru_cache(maxsize=8)
def _seconds_per_square(*arguments: Any) -> float:
    """Of a Sieve with these arguments. Several engines ask, and its program may take a second to build."""
    sieve = Sieve(*arguments)
    table, expander = sieve._once(_Images.table, 0)
    routine, seconds = table.routine, sieve.problem.size * _SECONDS_PER_CELL
    for value, step in routine.order:
        if routine.program:
            seconds += _SECONDS_PER_OPERAND.get(step.operation, 0) * len(step.operands)
            seconds += 0 if value is None else _SECONDS_PER_BYTE * width_of(routine.steps.ranges[value])
        else:
            seconds += _SECONDS_IN_PYTHON
    return seconds / (sieve.merged if expander else sieve.group.order)


class _Images:
    """The steps for one representative's images. It raises TooLargeError if to make the squares would be quicker."""

    def __init__(self, sieve: Sieve, pair: int) -> None:
        self._sieve, self._group, self._where, self._pool = sieve, sieve.group, sieve.where, pool_of(sieve.problem)
        size, values = sieve.problem.size, (1, self._pool.highest)
        self._steps = steps = Steps(size, values)
        self._sides: list[Sequence[Value]] = [range(size)]
        if pair:
            self._sides.append(
                [steps.within(steps.subtract(steps.number(pair), cell), *values) for cell in range(size)]
            )
        room = min(max(sieve.likely_squares / _SQUARES_A_STEP, _FEWEST_STEPS), MAX_STEPS)
        self._room = room if self._group.chain or pair or sieve.unique else math.inf
        if sieve.unique and not self._group.includes_isometries:
            self._spend(len(self._group.isometries) * size)
            self._where = Node("and", (is_least(self._group.isometries), sieve.where))

    def table(self) -> ValueTable:
        merged = self._sieve.merged
        if len({self._entry(each) for each in self._group.isometries[:merged]}) == 1:  # Any image will do.
            entries = sum(map(self._classes, self._sides), Counter[Entry]())
            if not any(weight % merged for weight in entries.values()):
                return ValueTable(self._steps, {entry: weight // merged for entry, weight in entries.items()})
        return ValueTable(self._steps, Counter(self._each_image()))

    def marks(self) -> tuple[Routine, Rows]:
        """A routine whose columns have a bit for each image, and whose last total counts those; and the images."""
        steps, conditions = self._steps, [entry.condition for entry in self._each_image()]
        holds, outputs = [steps.truth(condition.numerator) for condition in conditions], list[Operation]()
        for column, start in enumerate(range(0, len(holds), MARKS_A_BYTE)):
            marks, some = steps.zero, holds[start : start + MARKS_A_BYTE]
            for each in reversed(some):
                marks = steps.add(steps.add(marks, marks), each)
            outputs += [store(marks, column), Operation("count", (steps.total(some),), FAULT_TOTALS)]
        return Routine(steps, [*outputs, *fault_counts(steps, conditions, steps.one)], 1), self._choices

    @cached_property
    def _choices(self) -> Rows:
        if (listed := Expander(self._group, self._pool, self._sieve.unique).listed) is None:
            raise TooLargeError("The images are too many to list.")
        return listed

    def _each_image(self) -> Iterator[Entry]:
        for side in self._sides:
            for choice in self._choices[:, 0].tolist():
                cells = [side[cell] for cell in choice]
                yield self._entry(self._standard(cells) if self._sieve.merged > 1 else cells)

    def _classes(self, side: Sequence[Value]) -> Counter[Entry]:
        """How many elements of the group give each entry. It goes along the chain, so the group may be of any size."""
        weights = Counter([first := self._entry(side)])
        examples: dict[Entry, Sequence[int]] = {first: range(len(side))}
        for link in reversed(self._group.chain):
            for entry, weight in list(weights.items()):
                for move in link.transversal[1:]:
                    moved = [move[cell] for cell in examples[entry]]
                    examples.setdefault(other := self._entry([side[cell] for cell in moved]), moved)
                    weights[other] += weight
        return weights

    def _standard(self, cells: Sequence[Value]) -> Sequence[Value]:
        """The least image, of a grid whose values are distinct."""
        for link in listed_group(self._group.isometries, self._group.isometries).chain:
            least = cells
            for move in link.transversal[1:]:
                is_less = self._steps.compare("<", cells[move[link.base]], least[link.base])
                least = [self._steps.select(is_less, cells[to], so_far) for to, so_far in zip(move, least, strict=True)]
            cells = least
        return cells

    def _entry(self, cells: Sequence[Value]) -> Entry:
        before, scale = len(self._steps.steps), Scale(self._pool.offset, self._pool.stride)
        lower = Lowering(SymbolicGrid(self._steps, self._sieve.problem, cells, scale))
        entry = Entry(lower(self._where), tuple(map(lower, self._sieve.by)))
        self._spend(len(self._steps.steps) - before)
        return entry

    def _spend(self, steps: int) -> None:
        """Going through an expression takes time even where its steps are there already."""
        self._room -= steps + 3
        if self._room < 0:
            raise TooLargeError("The images need too many steps.")
