"""How a search is cut into pieces, and which shard gets each. Integers only, so that every machine agrees."""

import hashlib
import json
from typing import NamedTuple

from magicenum.compiler.plan import Goal, Plan

Name = tuple[int, ...]
"""A piece. For loops: 0 if it is mirrored and otherwise 1, then its prefix. For series: its place in the list."""

Span = tuple[Name, Name]
"""The names after the first, up to and including the second. It keeps its meaning if empty pieces come or go."""

NODES_PER_PIECE = 2_000_000
"""On average. That is a twentieth of a second for the slowest kernel, but some pieces are 50 times the average."""
CELLS_WRITTEN_PER_NODE = 25
PIECES_PER_SHARD = (2048, 16384)
"""Enough, at every depth, for luck to even out. A long shard can afford to list more."""
_NODES_PER_PIECE_LISTED = 1_000_000


class Cut(NamedTuple):
    algorithm: str
    """loops, series, or none for a problem that is settled without a search."""
    goal: Goal = "any"
    loops: tuple[int, ...] = ()
    split: int | None = None
    depth: int = 0
    seats: tuple[int, ...] = ()
    """For each length of name from 1, how many shards still have a part in a piece. See `next_seat`."""
    digest: str = ""


def cut_loops(plan: Plan, goal: Goal, shards: int, squares_written: int) -> Cut:
    sizes = (1, *plan.forecast.entered[:-1])
    # Past the widest level the pieces get no more numerous. A sorted plan's pieces are its blocks.
    deepest = sizes.index(max(sizes)) if goal == "any" else plan.cut
    fewest, most = PIECES_PER_SHARD
    wanted = shards * min(max(plan.forecast.nodes // shards // _NODES_PER_PIECE_LISTED, fewest), most)
    seats = [shards]
    for size in sizes[1 : deepest + 1]:
        if seats[-1] > 1:
            seats.append(min(seats[-1], -(-wanted // max(size, 1))))
    seats[-1] = 1
    work = plan.forecast.nodes + squares_written * plan.size // CELLS_WRITTEN_PER_NODE
    fine = next((depth for depth, size in enumerate(sizes[:deepest]) if size * NODES_PER_PIECE >= work), deepest)
    depth = max(plan.cut, fine, len(seats) - 1)
    return Cut("loops", goal, plan.loops, plan.split, depth, tuple(seats), plan_digest(plan))


def plan_digest(plan: Plan) -> str:
    """Of all that decides which squares a name stands for; not of the pruning, which only drops empty pieces."""
    orbits = [[link.base, sorted(link.orbit)] for link in plan.group.chain]
    return digest([plan.loops, plan.split, orbits, plan.pool.offset, plan.pool.stride])


def next_seat(seat: int, seats: int, name: Name) -> int:
    """The shards that have a part in a piece sit in a ring, which isometries by a hash of each child's name.

    Those who land on the first few seats have a part in the child. The ring shrinks with depth to one seat,
    so each piece has one owner, yet a shard among millions never lists more than a sliver of the tree.
    """
    turn = hashlib.sha256(",".join(map(str, name)).encode()).digest()[:16]
    return (seat + int.from_bytes(turn, "big")) % seats


def joined(spans: list[Span]) -> tuple[Span, ...]:
    """The same names in as few spans as can be, in order."""
    result: list[Span] = []
    for after, through in sorted(spans):
        if result and after <= result[-1][1]:
            result[-1] = (result[-1][0], max(through, result[-1][1]))
        else:
            result.append((after, through))
    return tuple(result)


def covers(span: Span, name: Name) -> bool:
    """Whether the piece, with all of its parts, lies in the span."""
    after, through = span
    return after < name and (name == through or name < through[: len(name)])


def digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:32]
