"""Magic cubes of any side from 3. All are associative, which is what puts their space diagonals right."""

import math
from functools import partial

import numpy as np

from magicenum.construct.catalogue import Method, Orders, with_implied
from magicenum.construct.grids import Random, SquareArray, counting, mirror_shuffle
from magicenum.model.cells import Shape

# For each pair of opposite octants, the digits that they get in a layer: first the one whose place is even.
_SELF_COMPLEMENTARY = ((0, 7), (1, 6), (2, 5), (3, 4))
_SKOLEM = ((4, 0), (5, 2), (3, 1), (7, 6))
"""They differ by 4, 3, 2 and 1, which evens out the 0, 1, 2 and 3 above."""
_NEIGHBOURS = ((1, 0), (3, 2), (5, 4), (7, 6))


def cube_method(shape: Shape, families: set[str]) -> Method | None:
    """The one that gives such a cube, if any does."""
    n, dimensions = shape[0], len(shape)
    guarantees = {"magic", "associative"}
    if n % 2:
        name, idea, build = "digits", "each digit is a signed sum of the coordinates", _odd
        # Along a space diagonal, a digit goes up in steps of one of these.
        if all(math.gcd(step, n) == 1 for step in range(dimensions, -1, -2)):
            guarantees.add("pandiagonal")
    elif not n % 4:
        name, idea, build = "diagonals", "complement half of the running order, in a chequered pattern", _doubly_even
    elif dimensions == 3 and n > 2:
        name, idea, build = "octants", "eight raised copies of a cube of odd side trade cells", _singly_even
    else:
        return None
    method = Method(name, idea, Orders(str(n), n.__eq__), partial(build, dimensions=dimensions), ("random",))
    return method if families <= with_implied(guarantees) else None


def _odd(n: int, dimensions: int, random: Random) -> SquareArray:
    """From one digit to the next, one more coordinate changes sign. So the digits give back the coordinates."""
    centred = [axis - n // 2 for axis in np.indices((n,) * dimensions, sparse=True)]
    cube = np.zeros((n,) * dimensions, np.int64)
    for turned in range(dimensions):
        digits = (sum(centred[turned:]) - sum(centred[:turned]) + n // 2) % n
        cube = cube * n + mirror_shuffle(n, random)[digits]
    return cube + 1


def _doubly_even(n: int, dimensions: int, random: Random) -> SquareArray:
    places = np.ix_(*(mirror_shuffle(n, random) for _ in range(dimensions)))
    running = np.ravel_multi_index(places, (n,) * dimensions) + 1
    is_kept = sum(np.isin(axis % 4, (1, 2)) for axis in places) % 2
    return np.where(is_kept, running, n**dimensions + 1 - running)


def _singly_even(n: int, dimensions: int, random: Random) -> SquareArray:
    """The eight copies of a cell of the half cube are raised by 0 to 7 times its size, in an order that varies.

    A line of the half cube meets each order once. Together those give an octant half a unit more than its share, or
    less, as its place is even or odd; and a line of the whole passes through one of each.
    """
    half = n // 2
    octants = np.arange(8)
    is_odd = np.array([octant.bit_count() % 2 for octant in range(8)])
    pair = np.where(is_odd, 7 - octants, octants) // 2
    tables = [_SELF_COMPLEMENTARY, _SKOLEM, *[_NEIGHBOURS] * (half // 2 - 1)]
    orders = np.array(tables)[:, pair, is_odd]
    orders = np.concatenate([orders, 7 - orders[:0:-1, ::-1]])  # Opposite cells hold complements.
    z, r, c = np.ix_(*[counting(n)] * 3)
    raised = orders[(z + r + c - 3 * (half // 2)) % half, z // half * 4 + r // half * 2 + c // half]
    cube: SquareArray = np.tile(_odd(half, 3, random), (2, 2, 2)) + half**3 * raised
    return cube
