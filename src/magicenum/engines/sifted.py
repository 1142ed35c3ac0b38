"""Any listing, with only the squares that obey a condition."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

from magicenum.algebra.group import Group
from magicenum.control import Stop
from magicenum.engines.base import Counts, Listing, Name
from magicenum.engines.sifting import Deliver, Sieve


def _of_the_whole(name: str) -> Any:
    return property(lambda self: getattr(self.whole, name))


@dataclass
class Sifted(Listing):
    """Its pieces are those of the whole, and give the squares themselves, so the workers do the sifting."""

    whole: Listing

    cut = _of_the_whole("cut")
    parts = _of_the_whole("parts")
    is_piece = _of_the_whole("is_piece")
    can_split = _of_the_whole("can_split")
    load = _of_the_whole("load")
    setup_seconds = _of_the_whole("setup_seconds")
    finds_in_order = _of_the_whole("finds_in_order")
    block_length = _of_the_whole("block_length")

    @classmethod
    def of(cls, whole: Listing) -> Self:
        """Nothing is known of how many will pass."""
        group = Group((), whole.group.isometries[:1])
        return cls(whole.request._replace(unique=False), group, whole.seconds, whole.magic_sum, 0, whole)

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        if deliver is None:
            return self._count(name, stop).get(None, 0)
        return self._sieve.sift(partial(self.whole.find, name, stop), self.whole.pair_of(name), stop, deliver)

    @cached_property
    def _count(self) -> Callable[[Name, Stop], Counts]:
        return self.whole.counter()

    @cached_property
    def _sieve(self) -> Sieve:
        """The pieces of a sort stand for no images."""
        whole = self.whole
        return whole.sieve(whole.group._replace(chain=()) if whole.block_length else whole.group)
