"""Packs lowered Lanes into lists of operations for the table kernel, as cython/loops/sweeps.pxi reads them.

They work on rows: a node's, which are its candidates, its unused values, its sums and its trail, with a byte for each
level; and then two that only children in the making have.
"""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

from magicenum import _native
from magicenum.algebra.formula import Formula
from magicenum.compiler.holding import lane_bits
from magicenum.compiler.lanes import Lanes, lower_to_lanes
from magicenum.compiler.plan import Plan

_ROWS = {"candidates": 0, "unused": 1}
_SUMS = 2


class LaneTable(NamedTuple):
    lanes: Lanes
    enter: int
    """The address of the kernel that takes nodes from the scalar loops."""
    rows: int
    queue_bytes: int
    moves: bytes
    """For each level and each place of a bit, what that adds to each cell of a square."""
    sums: list[Formula]
    """The bytes that a node starts with."""
    windows: list[Formula]
    sweeps: list["array[int]"]


def lane_table(plan: Plan, streams: bool, counters: bool) -> LaneTable | None:
    """What the table kernel needs to run the deep levels of a plan in lanes; None if they do not suit those."""
    if not (lanes := lower_to_lanes(plan, lane_bits(plan.pool), streams, counters)):
        return None
    kernel, sweeps = _native.load(f"sweeps{lanes.bits}"), []
    for index in range(len(lanes.sweeps)):
        sweeps.append(words := array("Q"))
        for name, *operands in _operations(lanes, index):
            words.extend([kernel.OPERATIONS[name], *operands, *[0] * (kernel.OPERANDS - len(operands))])
        words.append(0)
    rows = _SUMS + len(lanes.first_sums) + len(_trail(lanes, len(lanes.sweeps) - 1)) + 2
    return LaneTable(
        lanes=lanes,
        enter=kernel.ENTER,
        rows=rows,
        queue_bytes=kernel.HEAD_BYTES + (len(plan.levels) - lanes.start + 2) * rows * kernel.ROW_BYTES,
        moves=_moves(plan, lanes) + bytes(kernel.ROW_BYTES) if lanes.streams else b"",  # It reads whole vectors.
        sums=[slot.start for word in lanes.first_sums for slot in word],
        windows=[window for sweep in lanes.sweeps for window in sweep.windows],
        sweeps=sweeps,
    )


def _operations(lanes: Lanes, index: int) -> Iterator[tuple[str, *tuple[int, ...]]]:
    """Each is a name and the first fields of an Operation."""
    sweep, trail = lanes.sweeps[index], _trail(lanes, index)
    yield ("pick_twins" if sweep.twins else "pick",)
    for row, passes in [*enumerate(sweep.updates, _SUMS), *trail.items()]:
        yield from (("add_again" if done else "add", row, signs) for done, signs in enumerate(passes or [0]))
    for name, (word, byte, sign, constant), cell, _, window, before, number in sweep.steps:
        flip = sign < 0  # The negative of a byte is 1 more than its complement.
        reading = 8 * byte, 255 * flip, (constant + flip) % 256
        yield name, _SUMS + word, number, *reading, _ROWS[before], cell or 0, window
    needed = len(lanes.sweeps[index + 1].updates) if index + 1 < len(lanes.sweeps) else 0
    yield from (("queue_row", row) for row in (*range(_SUMS, _SUMS + needed), *trail))


def _trail(lanes: Lanes, index: int) -> dict[int, list[int]]:
    """The rows that have a byte for each level so far, with the signs that add this level's."""
    word, byte = divmod(index, lanes.bits // 8)
    passes = [*[list[int]()] * word, [1 << 8 * byte]]
    return dict(enumerate(passes, _SUMS + len(lanes.first_sums))) if lanes.streams else {}


def _moves(plan: Plan, lanes: Lanes) -> bytes:
    rows = []
    for depth, sweep in enumerate(lanes.sweeps, lanes.start):
        slopes = [int(cell == sweep.level.cell) for cell in range(plan.size)]
        for formula in (formula for level in plan.levels[depth:] for formula in level.forced):
            slopes[formula.cell] = sum(slopes[cell] * times for cell, times in formula.terms)
        rows += [slope * place % 256 for place in range(lanes.bits) for slope in slopes]
    return bytes(rows)
