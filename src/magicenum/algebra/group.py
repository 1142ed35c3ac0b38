"""A group of cell permutations, held as a stabiliser chain so that its size does not matter."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from magicenum.model.cells import Permutation
from magicenum.model.errors import TooLargeError

MAX_LISTED = 5_000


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
    isometries: Sequence[Permutation]
    """What `unique` merges squares by, the identity first, whether or not `chain` uses them.

    They are the rotations and reflections that preserve the problem, or with `lines` the permutations that keep them.
    """

    @property
    def order(self) -> int:
        order = 1
        for link in self.chain:  # A generator is slower, which shows in a count of microseconds.
            order *= len(link.transversal)
        return order

    @property
    def includes_isometries(self) -> bool:
        """Whether each orbit is made of whole classes of `unique`, all of the same size."""
        return self.order >= len(self.isometries)

    @property
    def floors(self) -> dict[int, int]:
        """The base cell that each cell must exceed, to leave one square of each orbit. The last implies any others."""
        return {cell: link.base for link in self.chain for cell in link.orbit if cell != link.base}

    def orbit(self, cell: int) -> set[int]:
        cells = {cell}
        for link in reversed(self.chain):
            cells = {permutation[cell] for permutation in link.transversal for cell in cells}
        return cells


class Elements(Sequence[Permutation]):
    """The permutations of a chain. They can always be counted, and are listed if they are few enough."""

    def __init__(self, chain: Sequence[Link], size: int) -> None:
        self.chain, self.size = chain, size

    def __len__(self) -> int:
        return math.prod(len(link.transversal) for link in self.chain)

    def __iter__(self) -> Iterator[Permutation]:
        yield from self[:]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(wanted := range(len(self))[index], range):
            if len(wanted) > MAX_LISTED:
                raise TooLargeError(
                    f"{len(self):,} permutations keep these lines; with more than {MAX_LISTED:,}, "
                    "unique is only for a plain count of distinct values."
                )
            return tuple(map(self.__getitem__, wanted))
        element = tuple(range(self.size))
        for link in self.chain:
            wanted, choice = divmod(wanted, len(link.transversal))
            element = tuple(element[cell] for cell in link.transversal[choice])
        return element
