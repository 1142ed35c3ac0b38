"""La Hire's method: a square of units, 1 to n, plus a square of multiples of n."""

from functools import partial

import numpy as np

from magicenum.construct.auxiliary import combine
from magicenum.construct.grids import Random, RowArray, SquareArray, counting, cyclic, mirror_shuffle
from magicenum.model.errors import InputError


def la_hire(
    n: int, random: Random = None, *, multiples: SquareArray | None = None, units: SquareArray | None = None
) -> SquareArray:
    return combine(n, partial(_auxiliary, n, random), multiples, units)


def _auxiliary(n: int, random: Random, given: SquareArray | None, name: str) -> SquareArray:
    if given is not None and given.ndim == 2:
        return given
    if n % 2:
        return _shifted(n, random, given, name)
    if given is not None and (given + given[::-1] != n - 1).any():
        raise InputError(f"At an even order the row of {name} must have complements at equal distances from its ends.")
    square = _mirrored(n, random, given)
    return square if name == "units" else square.T.copy()


def _shifted(n: int, random: Random, top: RowArray | None, name: str) -> SquareArray:
    """Row by row, units move right and multiples left. So one value fills a diagonal: it must be the middle one."""
    shift, place = (1, 0) if name == "units" else (-1, n - 1)
    if top is None:
        others = np.delete(counting(n), n // 2)
        top = np.insert(others if random is None else random.permutation(others), place, n // 2)
    elif top[place] != n // 2:
        end = "begin" if name == "units" else "end"
        raise InputError(f"The row of {name} must {end} with its middle value, which will fill a whole diagonal.")
    return cyclic(top, shift)


def _mirrored(n: int, random: Random, top: RowArray | None) -> SquareArray:
    """Half of each column is one value, and half its complement; the diagonals read as the running order.

    No pair repeats between this square and its transpose, as long as two cells that mirror each other in a
    column and differ never have a transposed couple that also differs.
    """
    half = n // 2
    distance = counting(half)  # From the diagonal, in a quarter.
    below = distance >= half - half // 2
    above = below | (distance == 1) if half % 2 else below
    quarters = np.vstack([cyclic(above, 1), cyclic(below, 1)[::-1]])
    complemented = np.hstack([quarters, quarters[:, ::-1]])
    values = mirror_shuffle(n, random) if top is None else np.where(complemented[0], n - 1 - top, top)
    return np.where(complemented, n - 1 - values, values)
