"""Deals the pieces of a tree to shards. Integers only, so that every machine agrees.

The shards that have a share of a piece stand in a ring, which is turned by a hash of each part's name. Those that
land on its first few places have a share of that part. The ring shrinks with depth to one place, so each piece
has one owner, yet a shard among millions never lists more than a sliver of the tree.
"""

from collections.abc import Iterable, Sequence

from magicenum.engines.base import Name

RingSizes = tuple[int, ...]
"""For each length of name from 1, how many shards have a share of such a piece. The last is 1."""


def ring_sizes(pieces_by_length: Iterable[int], shards: int, pieces_per_shard: int) -> RingSizes:
    """Rings that leave each shard about so many pieces of each length, given how many there are in all."""
    sizes = [shards]
    for pieces in pieces_by_length:
        sizes.append(min(sizes[-1], -(-shards * pieces_per_shard // max(pieces, 1))))
        if sizes[-1] == 1:
            break
    return (*sizes[1:-1], 1)


def dealt(parts: Sequence[Name], shard: tuple[int, int], rings: RingSizes) -> Sequence[Name]:
    """Of the parts of one piece, those that the shard has a share of."""
    if shard[1] == 1 or not parts or len(parts[0]) > len(rings):
        return parts
    from hashlib import sha256

    sizes = (shard[1], *rings)

    def moved(place: int, name: Name) -> int:
        if (size := sizes[len(name) - 1]) == sizes[len(name)]:
            return place
        return (place + int.from_bytes(sha256(",".join(map(str, name)).encode()).digest()[:16], "big")) % size

    place = shard[0]
    for length in range(1, len(parts[0])):
        place = moved(place, parts[0][:length])
    return [name for name in parts if moved(place, name) < sizes[len(name)]]


def are_ring_sizes(sizes: object, longest: int) -> bool:
    """Whether a stored list will do, for a tree whose names are at most this long."""
    if not isinstance(sizes, list) or any(type(size) is not int for size in sizes):
        return False
    return 0 < len(sizes) <= longest and min(sizes) == sizes[-1] == 1
