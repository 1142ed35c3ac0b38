"""Where the tree of a Plan is cut into pieces, and how that is stored."""

from typing import NamedTuple

from magicenum.compiler.plan import Goal, Plan
from magicenum.engines.base import Cut
from magicenum.engines.shards import RingSizes, ring_sizes
from magicenum.model.cells import cell_name
from magicenum.model.digest import digest

NODES_PER_PIECE = 20_000_000
"""At most, on average. That is a fortieth of a second in lanes, but some pieces are 50 times the average."""
CELLS_WRITTEN_PER_NODE = 25
PIECES_PER_SHARD = (2048, 16384)
"""Enough, at every depth, for luck to even out. A long shard can afford to list more."""
_NODES_PER_PIECE_LISTED = 1_000_000


class Depths(NamedTuple):
    """Numbers of loops whose values are in a name."""

    usual: int
    """For the pieces that are searched, unless they turn out too long."""
    finest: int
    """Down to here the fastest kernel can search a piece. In a sort, these pieces are the blocks."""
    rings: RingSizes


def cut_plan(plan: Plan, goal: Goal, shards: int, written: bool, stored: Cut | None) -> Depths:
    """`written` says that making the squares' images is part of the work."""
    sizes = (1, *plan.forecast.entered[:-1])
    # Past the widest level the pieces get no more numerous.
    deepest = sizes.index(max(sizes)) if goal == "any" else plan.cut
    work = plan.forecast.nodes + written * plan.predicted_squares * plan.size // CELLS_WRITTEN_PER_NODE

    def depth_for(nodes: int) -> int:
        fine = next((depth for depth, size in enumerate(sizes[:deepest]) if size * nodes >= work), deepest)
        return max(plan.cut, fine, len(rings) - 1)

    if stored:
        rings, finest = tuple(stored["seats"]), stored["depth"]
    else:
        fewest, most = PIECES_PER_SHARD
        wanted = min(max(plan.forecast.nodes // shards // _NODES_PER_PIECE_LISTED, fewest), most)
        rings = ring_sizes(sizes[: deepest + 1], shards, wanted)
        finest = depth_for(NODES_PER_PIECE // 10)
    return Depths(min(depth_for(NODES_PER_PIECE), finest) if goal == "any" else finest, finest, rings)


def describe(plan: Plan, goal: Goal, depths: Depths) -> Cut:
    """The digest is of all that decides which squares a name stands for. Pruning only drops empty pieces."""
    orbits = [[link.base, sorted(link.orbit)] for link in plan.group.chain]
    return {
        "algorithm": "loops",
        "goal": goal,
        "loops": [cell_name(cell) for cell in plan.loops],
        "split": None if plan.split is None else cell_name(plan.split),
        "depth": depths.finest,
        "seats": list(depths.rings),
        "digest": digest([plan.loops, plan.split, orbits, plan.pool.offset, plan.pool.stride]),
    }
