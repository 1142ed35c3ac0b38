"""Of infinitely many answers, one that a setter might have meant: evenly spaced numbers, or else small ones."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile
from random import Random

from magicenum.algebra.lattice import Lattice, point_near
from magicenum.control import Control
from magicenum.model.cells import cell_name
from magicenum.model.problem import Problem, restated
from magicenum.model.values import MAX_MAGNITUDE
from magicenum.verbs.filler.search import try_each

_SECONDS_PER_LIST, _SECONDS_PER_KIND = 0.4, 0.8
_WIDEST_RANGE = 3_000


def tidy_answer(rules: Problem, lattice: Lattice, generator: Random, control: Control) -> Sequence[int]:
    """The numerators of its cells."""
    fixed = {cell: value for cell in range(rules.size) if (value := lattice.fixed(cell)) is not None}
    if not lattice.directions:
        return list(fixed.values())
    numbers, total, repeats = list(fixed.values()), lattice.fixed(rules.size), lattice.forces_repeats
    mean = None if total is None else Fraction(total, rules.order or 1)
    clues = {cell_name(cell): value for cell, value in fixed.items()}
    runs = () if repeats else _even_runs(rules.size, numbers, mean)
    is_scaled = lattice.denominator > 1 and rules.equations  # Their constants are not in the numerators' unit.
    for lists in (runs, _ranges(rules.size, numbers, mean)) if not is_scaled else ():
        usable = takewhile(lambda values: max(-values[0], values[-1]) <= MAX_MAGNITUDE, lists)
        problems = (restated(rules, values=values, repeats=repeats, sum=total, clues=clues) for values in usable)
        if found := try_each(problems, generator, control, _SECONDS_PER_LIST, _SECONDS_PER_KIND):
            return found.square
    middle = mean if mean is not None else Fraction(sum(numbers), len(numbers) or 1)
    return point_near(lattice, round(middle), control)


def _even_runs(size: int, numbers: list[int], mean: Fraction | None) -> Iterator[range]:
    """The runs of `size` evenly spaced values that hold the numbers."""
    least, greatest = min(numbers, default=1), max(numbers, default=1)
    widest = math.gcd(*(number - least for number in numbers))
    gaps = (widest // parts for parts in range(1, size) if widest and not widest % parts)
    for gap in dict.fromkeys([1, *gaps]):
        if mean is None:
            firsts: Sequence[int] = range(least, greatest - gap * size, -gap)
        else:
            first = mean - Fraction(gap * (size - 1), 2)
            firsts = [int(first)] if first.denominator == 1 else []
        for run in (range(first, first + gap * size, gap) for first in firsts):
            # Negative numbers are a last resort in a puzzle that shows none.
            if all(number in run for number in numbers) and (run[0] >= 0 or least < 0):
                yield run


def _ranges(size: int, numbers: list[int], mean: Fraction | None) -> Iterator[range]:
    shown = [*numbers, *([] if mean is None else [math.floor(mean)])] or [1]
    least, greatest = min(shown), max(shown)
    for slack in (size // 2 + 1, 2 * size + greatest - least, 8 * (size + greatest - least)):
        low = least - slack if least < 0 else max(least - slack, min(least, 1))
        high = max(greatest + slack, low + size)
        if high - low <= _WIDEST_RANGE:
            yield range(low, high + 1)
