"""Clues: the values that particular cells may take."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from magicenum.model.cells import Shape, cell_label, parse_cell
from magicenum.model.errors import InputError, quoted, text_of
from magicenum.model.values import ValuesLike, different_values, format_values

MAX_CLUE_VALUES = 15_000_000  # A search takes nearly 2 GB for so many.

Clues = tuple[tuple[int, tuple[int, ...]], ...]
"""(cell, its allowed values in ascending order), by cell. Equal clues share a tuple."""

CluesLike = Mapping[str, ValuesLike] | Iterable[Any]


def parse_clues(clues: CluesLike, shape: Shape) -> Clues:
    """Read a mapping from cell names to values, a list of such pairs, or a grid with None or masked blanks."""
    entries: dict[int, list[ValuesLike]] = {}
    for cell, values in _entries(clues, shape):
        entries.setdefault(cell, []).append(values)
    read_text = lru_cache(8)(different_values)
    allowed = {}
    different: dict[Sequence[int], Sequence[int]] = {}
    # A cell at a time, so that only its final values are kept, and equal clues only once.
    for cell, given in entries.items():
        each = (read_text(values) if isinstance(values, str) else different_values(values) for values in given)
        common = _common_values(each, cell_label(cell, shape))
        allowed[cell] = different.setdefault(common, common)
        if sum(map(len, different)) > MAX_CLUE_VALUES:
            raise InputError(f"The different clues allow more than {MAX_CLUE_VALUES:,} values, which is the limit.")
    written = {id(values): tuple(values) for values in different}
    return tuple((cell, written[id(values)]) for cell, values in sorted(allowed.items()))


def _common_values(clues: Iterable[Sequence[int]], label: str) -> Sequence[int]:
    old: Sequence[int] = ()
    for new in clues:
        if not new:
            raise InputError(f"The clue for {label} allows no value.")
        common = tuple(filter(set(new).__contains__, old)) if old and old is not new else new
        if not common:
            first, second = (quoted(format_values(clue)) for clue in (old, new))
            raise InputError(f"The clues {first} and {second} for {label} disagree.")
        old = common
    return old


def _entries(clues: CluesLike, shape: Shape) -> Iterator[tuple[int, ValuesLike]]:
    if isinstance(clues, str) or not isinstance(clues, Iterable):
        raise InputError(f"The clues must be a mapping such as {{'c1': 22}} or a grid, not {quoted(clues)}.")
    entries = list(clues.items()) if isinstance(clues, Mapping) else _as_list(clues)
    if isinstance(clues, Mapping) or all(map(_is_named, entries)):
        return ((parse_cell(name, shape), values) for name, values in entries)
    return ((cell, value) for cell, value in enumerate(_flatten(entries, shape)) if value is not None)


def _is_named(entry: Any) -> bool:
    return isinstance(entry, tuple | list) and len(entry) == 2 and text_of(entry[0])[:1] in "cCrR"


def _as_list(items: Any) -> list[Any]:
    # A masked array's tolist() gives None for its blanks.
    return list(items.tolist() if hasattr(items, "tolist") else items)


def _flatten(grid: Any, shape: Shape) -> Iterator[Any]:
    if not shape:
        yield grid
        return
    parts = _as_list(grid) if isinstance(grid, Iterable) and not isinstance(grid, str) else []
    if len(parts) != shape[0]:
        raise InputError(f"The grid of clues has a side of length {len(parts)} where {shape[0]} is needed.")
    for part in parts:
        yield from _flatten(part, shape[1:])
