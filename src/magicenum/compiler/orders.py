"""Loop orders that are not planned."""

import random

from magicenum.algebra.system import LinearSystem
from magicenum.compiler.layout import independent_cells


def random_order(system: LinearSystem, seed: int) -> tuple[int, ...]:
    return independent_cells(system, random.Random(seed).sample(range(system.size), system.size))
