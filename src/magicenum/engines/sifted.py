"""Any listing, with only the squares that obey a condition."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from magicenum.algebra.group import Group
from magicenum.control import Control, Stop
from magicenum.engines.base import Counts, Cut, Listing, Name
from magicenum.engines.sifting import Sieve

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver


@dataclass
class Sifted(Listing):
    """Its pieces are those of the whole, and give the squares themselves, so the workers do the sifting."""

    whole: Listing

    @classmethod
    def of(cls, whole: Listing) -> Sifted:
        """Nothing is known of how many will pass."""
        group = Group((), whole.group.isometries[:1])
        return cls(whole.request._replace(unique=False), group, whole.seconds, whole.magic_sum, 0, whole)

    @property
    def finds_in_order(self) -> bool:  # type: ignore[override]
        return self.whole.finds_in_order

    @property
    def block_length(self) -> int:
        return self.whole.block_length

    @property
    def setup_seconds(self) -> float:
        return self.whole.setup_seconds

    @property
    def cut(self) -> Cut:
        return self.whole.cut

    def parts(self, name: Name) -> Sequence[Name]:
        return self.whole.parts(name)

    def is_piece(self, name: Name) -> bool:
        return self.whole.is_piece(name)

    def can_split(self, name: Name) -> bool:
        return self.whole.can_split(name)

    def load(self, control: Control) -> None:
        self.whole.load(control)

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
