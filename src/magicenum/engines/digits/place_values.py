"""The values in a positional notation: each is the least one, plus what its digit is worth in each layer."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.model.cells import Shape
from magicenum.model.numbers import prime_factors
from magicenum.model.problem import Problem
from magicenum.model.rules.lowered import Allowed, Kind, Rule

Integers = NDArray[np.int64]


class PlaceValues(NamedTuple):
    addends: Integers
    """For each layer, what each of its digits is worth, ascending from 0."""
    digits: Integers
    """Those of each value, in ascending order of the values."""


def bases_of(shape: Shape) -> list[int]:
    """Those in which the cells' numbers have two digits or more, and use every string of them."""
    primes = prime_factors(math.prod(shape))
    return sorted({sides[0] for sides in (primes, shape) if len(sides) > 1 and min(sides) == max(sides) > 1})


def run_of_values(problem: Problem, rules: Sequence[Rule], allowed: Allowed) -> list[int] | None:
    """The first stretch of the list that has a value for each cell, and suits the clues and the sum."""
    values, size = sorted(set(problem.values or ())), problem.size
    equations = (rule for rule in rules if rule.power == 1 and rule.kind == Kind.EQUAL)
    weighed = ((rule, sum(factor for _, factor in rule.terms)) for rule in equations)
    means = Counter(Fraction(rule.target, weight) for rule, weight in weighed if weight)
    # Most rules that say anything about the mean are lines that have a known sum.
    total = next((mean * size for mean, times in means.most_common(1) if times > len(rules) // 4), None)
    low, high = min(map(max, allowed.values()), default=values[-1]), max(map(min, allowed.values()), default=values[0])
    totals = [0, *accumulate(value - values[0] for value in values)]
    for start in range(len(values) - size + 1):
        end = start + size
        if values[start] <= low and high <= values[end - 1] and total in (None, totals[end] - totals[start]):
            return values[start:end]
    return None


def place_values_of(run: Integers, base: int, depth: int, generator: Random | None) -> PlaceValues | None:
    """The usual ones; or with a generator, the prime factors of the base take any places, as in a reversible square.

    None if the values are not such sums.
    """
    places = [(layer, prime) for layer in range(depth) for prime in prime_factors(base)]
    if generator:
        generator.shuffle(places)
    sets, stride = [np.zeros(1, np.int64)] * depth, 1
    for layer, prime in places:
        sets[layer] = np.add.outer(run[: stride * prime : stride] - run[0], sets[layer]).ravel()
        stride *= prime
    sums = reduce(np.add.outer, sets).ravel()
    order = np.argsort(sums)
    if (sums[order] != run - run[0]).any():
        return None
    return PlaceValues(np.array(sets), np.stack(np.unravel_index(order, (base,) * depth), axis=1))
