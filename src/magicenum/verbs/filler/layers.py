"""Squares with a given product and distinct cells, found by moving prime factors. For open grids; it proves nothing."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from sympy import factorint, multiplicity

from magicenum.control import Control
from magicenum.engines.players import Square
from magicenum.model.cells import cell_name
from magicenum.model.problem import Problem
from magicenum.verbs.filler.search import try_each

_SECONDS_PER_LAYER = 1.0
_MOVES_PER_CELL = 30_000
_TEMPERATURES = (0.3, 0.4, 0.25, 0.35)
_MOVES_PER_TEMPERATURE = 20_000


def layered_squares(
    order: int, lines: Sequence[Sequence[int]], given: Mapping[int, int], product: int, control: Control
) -> Iterator[Square]:
    """Each prime's exponents are first filled in by themselves. Then two factors at a time trade columns.

    That keeps the rows and columns right, and is annealed against the equal cells and the other lines' misses.
    """
    generator, size, powers = Random(0), order * order, factorint(product)
    cells, factors = [1] * size, {prime: list[int]() for prime in powers}
    for prime, power in powers.items():
        clues = {cell_name(cell): int(multiplicity(prime, value)) for cell, value in given.items()}
        layer = Problem(order, values=range(power + 1), repeats=True, sum=power, clues=clues)
        if not (found := try_each([layer], generator, control, _SECONDS_PER_LAYER)):
            return
        for cell, exponent in enumerate(found.square):
            cells[cell] *= prime**exponent
            factors[prime] += [cell] * exponent * (cell not in given)
    slanting = lines[2 * order :]  # The rows and the columns come first.
    crossing = [[number for number, line in enumerate(slanting) if cell in line] for cell in range(size)]
    misses, copies = {prime: [0] * len(slanting) for prime in powers}, Counter(cells)

    def change(prime: int, cell: int, step: int) -> int:
        """Put a factor in or take one out. Returns how many more faults there are."""
        copies[cells[cell]] -= 1
        more = -(copies[cells[cell]] > 0)
        cells[cell] = cells[cell] * prime if step > 0 else cells[cell] // prime
        more += copies[cells[cell]] > 0
        copies[cells[cell]] += 1
        for line in crossing[cell]:
            misses[prime][line] += step
            more += 1 if misses[prime][line] * step > 0 else -1
        return more

    faults, primes = size - len(copies), [prime for prime in powers for _ in factors[prime]]
    for move in range(_MOVES_PER_CELL * size if primes else 0):
        if not move % size:
            control.check()
            temperature = _TEMPERATURES[move // _MOVES_PER_TEMPERATURE % len(_TEMPERATURES)]
        places = factors[prime := generator.choice(primes)]
        one, other = generator.randrange(len(places)), generator.randrange(len(places))
        first, second = places[one], places[other]
        shift = second % order - first % order
        steps = ((first, -1), (second, -1), (first + shift, 1), (second - shift, 1))
        # A move that touches no fault could only add one.
        is_apt = not faults or any(misses[prime]) or any(copies[cells[cell]] > 1 for cell, _ in steps)
        if is_apt and shift and second - shift != first and first + shift not in given and second - shift not in given:
            more = sum(change(prime, cell, step) for cell, step in steps)
            if more > 0 and generator.random() > math.exp(-more / temperature):
                for cell, step in reversed(steps):
                    change(prime, cell, -step)
                continue
            places[one], places[other], faults = first + shift, second - shift, faults + more
        if not faults:
            yield tuple(cells)
