"""The determinant and the rank. Neither depends on the order of the rows or columns, but for a sign.

Elimination is modulo primes. A rank modulo p is too low only if p divides every larger minor, so the highest is the
true one once the primes' product passes Hadamard's bound on those.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from magicenum.model.errors import TooLargeError
from magicenum.model.expressions.grid import SymbolicGrid
from magicenum.model.expressions.steps import Operation, Steps, Value

MAX_DETERMINANT_ORDER = 100
_MOST_EXPANDED = 8
"""Up to this order, expanding by minors is faster than elimination."""
_MOST_EXPANDED_FOR_RANK = 6
"""Up to this order it pays to eliminate only where the determinant is 0."""
_MOST_PRIMES = 8
"""With more, it pays to see after each whether the rank is settled, which the exact route does."""


def determinant(grid: SymbolicGrid) -> Value:
    steps, order = grid.steps, grid.problem.shape[0]
    if order > MAX_DETERMINANT_ORDER:
        raise TooLargeError(f"det goes up to order {MAX_DETERMINANT_ORDER}, not {order}.")
    cells, sign = _arranged(grid)
    return steps.linear({_determinant(steps, cells, order): sign})


def rank(grid: SymbolicGrid) -> Value:
    steps, (cells, _), most = grid.steps, _arranged(grid), min(grid.problem.shape)
    found, width, bound = steps.zero, grid.problem.shape[1], _hadamard(steps, cells, most)
    if bound.bit_length() > 26 * _MOST_PRIMES:
        return steps.step(Operation("exact rank", cells, width), 0, most)
    if grid.problem.order and most <= _MOST_EXPANDED_FOR_RANK and bound < 2**48:
        found = steps.multiply(steps.truth(_determinant(steps, cells, most)), steps.number(most))
        bound = _hadamard(steps, cells, most - 1)
    for prime in _primes_beyond(bound):
        found = steps.step(Operation("rank", (*cells, found), prime << 32 | width), 0, most)
    return found


def primes() -> Iterator[int]:
    """Descending from 2²⁶, so that a double holds the difference of two products of residues."""
    return (odd for odd in range(2**26 - 1, 2**25, -2) if all(odd % factor for factor in range(3, 2**13, 2)))


def _primes_beyond(bound: int) -> Iterator[int]:
    product = 1
    for prime in primes():
        yield prime
        if (product := product * prime) > bound:
            return


def _hadamard(steps: Steps, cells: Sequence[Value], order: int) -> int:
    """No minor of this order is larger."""
    largest = max(map(abs, steps.range_of(cells)))
    return math.isqrt((order * largest**2) ** order) + 1


def _arranged(grid: SymbolicGrid) -> tuple[tuple[Value, ...], int]:
    """The cells with the first row and column ascending, and what that does to the determinant."""
    rows, sign = grid.rows(grid.cells), 1
    for _ in range(2):
        ranked = sorted(range(len(rows)), key=lambda row: min(rows[row]))
        sign *= (-1) ** sum(a > b for a, b in combinations(ranked, 2))
        rows, columns = list(zip(*(rows[row] for row in ranked), strict=True)), [rows[row] for row in ranked]
    return min(tuple(chain(*each)) for each in ([rows, columns] if grid.problem.order else [rows])), sign


def _determinant(steps: Steps, cells: tuple[Value, ...], order: int) -> Value:
    method = _by_minors if order <= _MOST_EXPANDED else _by_residues
    return steps.once(("det", cells), lambda: method(steps, cells, order))


def _by_minors(steps: Steps, cells: Sequence[Value], order: int) -> Value:
    minors: dict[tuple[int, ...], Value] = {(): steps.one}
    for row in range(order):
        bound = _hadamard(steps, cells, row + 1)
        for columns in combinations(range(order), row + 1):
            terms = [
                steps.multiply(cells[row * order + column], minors[columns[:place] + columns[place + 1 :]])
                for place, column in enumerate(columns)
            ][::-1]
            minor = steps.subtract(steps.total(terms[::2]), steps.total(terms[1::2]))
            minors[columns] = steps.within(minor, -bound, bound)
    return minors[tuple(range(order))]


def _by_residues(steps: Steps, cells: tuple[Value, ...], order: int) -> Value:
    """By the Chinese remainder theorem, as a digit for each prime."""
    bound, found, product = _hadamard(steps, cells, order), steps.zero, 1
    for prime in _primes_beyond(2 * bound):
        residue = steps.step(Operation("det", (*cells, steps.zero), prime << 32 | order), -prime, prime)
        digit = steps.modulo(
            steps.linear({steps.subtract(residue, found): pow(product, -1, prime)}), steps.number(prime)
        )
        found, product = steps.add(found, steps.multiply(digit, steps.number(product))), product * prime
    shifted = steps.modulo(steps.add(found, steps.number(bound)), steps.number(product))
    return steps.within(steps.subtract(shifted, steps.number(bound)), -bound, bound)
