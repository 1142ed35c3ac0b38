"""JSON records, by Python's own parser: the tables among their values, and the sum and order that their keys state."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from magicenum.formats.read.brackets import bracketed
from magicenum.formats.read.cells import row_of, split_rows
from magicenum.formats.read.headings import heading_of
from magicenum.formats.read.rows import MAX_NESTING, Heading, Item, LineError, Row, is_flat, set_apart
from magicenum.formats.read.source import Lines

RECORD = re.compile(r'\s*(?:\[\s*)?\{\s*(?:"|$)|\s*\[\s*$')

_MOST_PARSED = 1 << 21  # Characters. Longer text is scanned as brackets, which takes a tenth of the memory.
_TYPED_GRID = re.compile(r"(?:[-0-9._?]++[\s,;/|]*+){9,}")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')


def json_record(line: int, text: str, lines: Lines, blank: str | None) -> Iterator[Item]:
    """The value that begins on this line. What is not JSON after all, as a Python dict is not, is read as brackets."""
    taken, size, depth = [], 0, 0
    for each in chain([(line, text)], lines.within_brackets()):
        taken.append(each)
        if (size := size + len(each[1]) + 8) > _MOST_PARSED:
            break
        bare = _STRING.sub("", each[1])
        if (depth := depth + sum(map(bare.count, "[{")) - sum(map(bare.count, "]}"))) <= 0:
            try:
                value = json.loads("\n".join(text for _, text in taken), parse_float=str, parse_int=str)
            except (ValueError, RecursionError):
                break
            yield from _items(value, line, blank, 1)
            return
    yield from bracketed(chain(taken, lines.within_brackets()), blank)


def _items(value: Any, line: int, blank: str | None, depth: int) -> Iterator[Item]:
    if depth > MAX_NESTING:
        raise LineError(line, f"brackets may be nested up to {MAX_NESTING} deep")
    members = list(value.values()) if isinstance(value, dict) else value
    nested = [member for member in members if isinstance(member, list | dict)]
    typed = [member for member in members if isinstance(member, str) and _TYPED_GRID.fullmatch(member)]
    if isinstance(value, dict) and (nested or typed):
        facts = [heading_of(f"{key} = {member}") for key, member in value.items() if isinstance(member, str)]
        yield Heading([total for fact in facts for total in fact.sums], max((f.order or 0 for f in facts), default=0))
    elif isinstance(value, list) and nested and len(nested) < len(members):
        raise LineError(line, "a list holds both rows and single cells")
    if typed and not nested:
        yield from chain(*(set_apart(split_rows(text.strip().replace("\n", ";"), line, blank)) for text in typed))
        return
    rows = [_row(member, line, blank) for member in (nested if nested or isinstance(value, dict) else [members])]
    whole = [row for row in rows if row and row.cells]
    is_square = len(whole) > 2 and all(len(row.cells) == len(whole) for row in whole)
    if is_square or (isinstance(value, list) and all(isinstance(each, list) for each in nested) and all(rows)):
        yield from set_apart(whole) if any(row.has_number or None in row.cells for row in whole) else []
        return
    # Beside a table, a record's other lists are such things as its tags, its shape or its line sums.
    has_table = any(isinstance(member, list) and member[:1] and isinstance(member[0], list) for member in nested)
    for member, row in zip(nested, rows, strict=False):
        if isinstance(member, dict) or not row:
            yield from _items(member, line, blank, depth + 1)
        elif row.has_number and (
            isinstance(value, list) or (not has_table and (len(whole) == 1 or is_flat(len(row.cells))))
        ):
            yield from set_apart([row])


def _row(value: Any, line: int, blank: str | None) -> Row | None:
    cells = list(value.values()) if isinstance(value, dict) else value
    if any(isinstance(cell, list | dict) for cell in cells):
        return None
    row = row_of([cell.strip() or "_" if isinstance(cell, str) else json.dumps(cell) for cell in cells], line, blank)
    return None if isinstance(value, dict) and any(isinstance(cell, str) for cell in row.cells) else row
