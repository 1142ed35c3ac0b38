"""A group of cell permutations, held as a stabiliser chain so that its size does not matter."""

import math
from typing import NamedTuple

from magicenum.model.cells import Permutation


class Link(NamedTuple):
    """One step of the chain: where the permutations that fix all earlier base cells can send this one."""

    base: int
    transversal: tuple[Permutation, ...]
    """A permutation for each cell of the orbit, the identity first."""

    @property
    def orbit(self) -> tuple[int, ...]:
        return tuple(permutation[self.base] for permutation in self.transversal)


class Group(NamedTuple):
    """Every element is t1[t2[...]] for exactly one choice of a permutation from each link."""

    chain: tuple[Link, ...]
    isometries: tuple[Permutation, ...]
    """The rotations and reflections that preserve the problem, whether or not `chain` uses them."""

    @property
    def order(self) -> int:
        return math.prod(len(link.transversal) for link in self.chain)

    @property
    def includes_isometries(self) -> bool:
        """Whether each orbit is made of whole classes of `unique`, all of the same size."""
        return self.order >= len(self.isometries)

    def orbit(self, cell: int) -> set[int]:
        cells = {cell}
        for link in reversed(self.chain):
            cells = {permutation[cell] for permutation in link.transversal for cell in cells}
        return cells
