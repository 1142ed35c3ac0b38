"""The methods for odd orders that leave nothing to choose."""

from magicenum.construct.grids import SquareArray, counting, cyclic
from magicenum.construct.steps import SIAMESE_BREAK, SIAMESE_STEP, Walk, follow


def siamese(n: int) -> SquareArray:
    return follow(Walk(n, (1, n // 2 + 1), SIAMESE_STEP, SIAMESE_BREAK))


def bachet(n: int) -> SquareArray:
    """Once the diamond's terraces are folded inward, each slanting run begins two cells right of the last one's end."""
    return follow(Walk(n, (n // 2 + 1, n // 2 + 2), SIAMESE_STEP, (0, 2)))


def pheru(n: int) -> SquareArray:
    """With 1, n + 2, …, n² up the middle column, and n added at each knight's move, the values slant down and right."""
    return follow(Walk(n, (n, n // 2 + 1), (1, 1), (-1, 0)))


def lozenge(n: int) -> SquareArray:
    """Conway's: the two digits of a value have an even sum until one of them wraps, which it does in the corners."""
    rows, middle = counting(n), n // 2
    square = cyclic((rows - middle) % n * n, -1)
    square += cyclic((middle - rows) % n + 1, 1)
    return square
