"""What every search algorithm offers to the code that counts and streams."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Deliver = Callable[[NDArray[Any]], object]


from magicenum.control import Stop


class Piece(NamedTuple):
    """A part of the search. Pieces depend on the problem and the algorithm, never on threads or the CPU."""

    prefix: tuple[int, ...]
    """The first choices of the search, which every square of this piece shares."""
    mirrored: bool = False
    """Each square found here also stands for its complement, which no piece finds."""


class Engine(Protocol):
    """Finds one representative of each orbit of the problem's symmetry group.

    Any representative will do: the caller counts or applies the group.
    """

    @property
    def seconds(self) -> float:
        """The predicted CPU time of all the pieces together."""

    def pieces(self) -> Sequence[Piece]:
        """The whole search, cut into many more pieces than there are threads."""

    def search(self, piece: Piece, stop: Stop, deliver: Deliver | None = None) -> int:
        """Return how many representatives the piece has. Threads call this at the same time.

        It releases the GIL, and returns within milliseconds of `stop[0]` becoming non-zero.
        With `deliver` it also hands them over, always in the same order, as new (k, cells) arrays of
        a few thousand rows at most; when they are rare it does not wait to fill an array.
        """
