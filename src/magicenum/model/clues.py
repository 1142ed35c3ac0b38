"""Clues: the values that particular cells may take."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from magicenum.model.cells import Shape, cell_label, parse_cell
from magicenum.model.errors import InputError, quoted
from magicenum.model.values import ValuesLike, format_values, parse_values

Clues = tuple[tuple[int, tuple[int, ...]], ...]
"""(cell, its allowed values in ascending order), by cell."""

CluesLike = Mapping[str, ValuesLike] | Iterable[Any]


def parse_clues(clues: CluesLike, shape: Shape) -> Clues:
    """Read a mapping from cell names to values, a list of such pairs, or a grid with None or masked blanks."""
    allowed: dict[int, set[int]] = {}
    for cell, values in _entries(clues, shape):
        new = set(parse_values(values))
        if not new:
            raise InputError(f"The clue for {cell_label(cell, shape)} allows no value.")
        old = allowed.setdefault(cell, new)
        if not old & new:
            first, second = (quoted(format_values(sorted(clue))) for clue in (old, new))
            raise InputError(f"The clues {first} and {second} for {cell_label(cell, shape)} disagree.")
        allowed[cell] = old & new
    return tuple((cell, tuple(sorted(values))) for cell, values in sorted(allowed.items()))


def _entries(clues: CluesLike, shape: Shape) -> Iterator[tuple[int, ValuesLike]]:
    if isinstance(clues, str) or not isinstance(clues, Iterable):
        raise InputError(f"The clues must be a mapping such as {{'c1': 22}} or a grid, not {quoted(clues)}.")
    entries = list(clues.items()) if isinstance(clues, Mapping) else _as_list(clues)
    if isinstance(clues, Mapping) or all(map(_is_named, entries)):
        return ((parse_cell(name, shape), values) for name, values in entries)
    return ((cell, value) for cell, value in enumerate(_flatten(entries, shape)) if value is not None)


def _is_named(entry: Any) -> bool:
    return isinstance(entry, tuple | list) and len(entry) == 2 and str(entry[0])[:1] in "cCrR"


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
