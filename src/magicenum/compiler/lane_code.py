"""The names and statements for the holes of cython/loops/lanes.pyx.j2, which has the queues and their loops."""

from collections.abc import Iterator
from typing import NamedTuple

from magicenum.compiler.lane_steps import STATEMENTS
from magicenum.compiler.lanes import Lanes
from magicenum.model.cells import cell_name


class Queue(NamedTuple):
    """The nodes that wait for one loop, or the squares found. It has a row for each field."""

    name: str
    fields: list[str]


def queues(lanes: Lanes) -> list[Queue]:
    """Each sweep's, and then that of the squares, which has no fields in a count."""
    found, trail = [], list[str]()
    for index, sweep in enumerate(lanes.sweeps):
        sums = (f"sums{word}" for word in range(len(sweep.updates)))
        found.append(Queue(cell_name(sweep.level.cell), ["candidates", "unused", *sums, *trail]))
        trail = [f"trail{word}" for word in range(trail_place(lanes, index)[0] + 1) if lanes.streams]
    return [*found, Queue("squares", trail)]


def trail_place(lanes: Lanes, index: int) -> tuple[int, int]:
    """The word and the shift at which a sweep's value is kept."""
    width = (lanes.bits - 1).bit_length()
    word, field = divmod(index, lanes.bits // width)
    return word, field * width


def child_rows(lanes: Lanes, index: int) -> Iterator[str]:
    """The statements that add the position `x` to a node's sums and its trail."""
    for word, passes in enumerate(lanes.sweeps[index].updates):
        sums = f"node_sums{word}"
        for signs in passes:
            sums = f"add_signed({sums}, x, {_hex(signs)})"
        yield f"sums{word} = {sums}"
    if lanes.streams:
        word, shift = trail_place(lanes, index)
        yield from (f"trail{full} = node_trail{full}" for full in range(word))
        position = f"x & splat({lanes.bits - 1})"
        yield f"trail{word} = node_trail{word} | ({position}) << {shift}" if shift else f"trail{word} = {position}"


def child_steps(lanes: Lanes, index: int) -> Iterator[str]:
    for step_name, (word, byte, sign, constant), cell, allowed, window, before, number in lanes.sweeps[index].steps:
        sums, name = f"sums{word}", "" if cell is None else cell_name(cell)
        if (sign, constant) != (1, 0):
            sums = f"{'add' if sign > 0 else 'subtract'}_bytes(splat({_hex(constant % 256 << 8 * byte)}), {sums})"
        text = STATEMENTS[step_name].format(
            byte=f"byte({sums}, {byte})",
            before=before,
            allowed=f" & splat(search.allowed[{cell}])" if allowed else "",
            window=f" & {name}_window" if window else "",
            number=number,
        )
        yield from f"{text}  # {step_name.replace('_', ' ')} {name}".strip().splitlines()


def _hex(word: int) -> str:
    return f"0x{word:08X}U" if word < 2**32 else f"0x{word:016X}ULL"
