"""What a level can do to a vector of children. Compiled loops and the table kernel are both made from these lines.

A child has the sets `unused` and `candidates`, the `mirror` image of the first, and the position `x` of its own value.
`alive` marks the children that have passed every test so far. The holes are filled from a Step.
"""

from typing import NamedTuple

STATEMENTS = {
    # Placing forced cells. A value that is taken must be unused; one that is dropped is known to be.
    "take": "bit = unused & bit_from_bottom({byte}){allowed}\nalive = having(alive, bit)\nunused ^= bit",
    "take_mirrored": "bit = unused & bit_from_top({byte}){allowed}\nalive = having(alive, bit)\nunused ^= bit",
    "drop_mirrored": "unused &= ~bit_from_top({byte})",
    "drop_complement": "unused &= ~bit_from_bottom(subtract_bytes({byte}, splat({number})))",
    "drop_own_complement": "unused &= ~(bit_from_top(byte(x, 0)) >> {number})",
    "not_negative": "alive = sharing(alive, ~{byte}, splat(128))",
    "not_zero": "alive = sharing(alive, {byte}, splat(255))",
    # Looking ahead. A pair with a fixed sum marks two bits; a lone bit is a value paired with itself.
    "reflect": "mirror = mirror_of(unused)",
    "reflect_pairs": "mirror = unused << {number}",
    "need_pair": "alive = having_two(alive, unused & slide(mirror, {byte}))",
    "need_any": "alive = having(alive, candidates)",
    # Keeping the candidates that leave another cell a value, or that obey an ordering.
    "narrow": "candidates = {before} & slide(unused{window}, {byte})",
    "narrow_mirrored": "candidates = {before} & slide(mirror{window}, {byte})",
    "narrow_apart": "candidates = {before} & slide(mirror{window}, {byte}) & ~midpoint({byte})",
    "narrow_above": "candidates = {before} & -bit_from_bottom({byte})",
    "narrow_off_midpoint": "candidates = {before} & ~midpoint({byte})",
    # Passing children on, to the next level or as squares.
    "queue": "candidates = {before}{allowed}{window}\nalive = having(alive, candidates)",
    "queue_twins": "candidates = {before}{allowed}{window}\nalive = having_two(alive, candidates)",
    "queue_squares": "",
    # Counting squares, and the nodes of the level `number`.
    "count_children": "found += count_lanes(chosen_by(alive))",
    "count_candidates": "found += count_bits(alive, {before}{allowed}{window})",
    "children_survived": "search.survived[{number}] += count_lanes(chosen_by(alive))",
    "candidates_entered": "search.entered[{number}] += count_bits(alive, {before}{allowed}{window})",
    "candidates_survived": "search.survived[{number}] += count_bits(alive, {before}{allowed}{window})",
}


class Read(NamedTuple):
    """The quantity sign * sum + constant, for the running sum in one byte of a word."""

    word: int = 0
    byte: int = 0
    sign: int = 1
    constant: int = 0


class Step(NamedTuple):
    name: str
    read: Read = Read()
    cell: int | None = None
    """The one that it is about, if any."""
    allowed: bool = False
    """Whether the cell may take only some values."""
    window: bool = False
    """Whether an ordering against the scalar levels limits the cell."""
    before: str = "unused"
    """The set that it narrows: the unused values, until a step has set the candidates."""
    number: int = 0
