"""JSON records, by Python's own parser: the tables among their values, and the sum and order that their keys state."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from magicenum.formats.read.asides import with_doubt
from magicenum.formats.read.brackets import bracketed
from magicenum.formats.read.cells import row_of
from magicenum.formats.read.fields import split_rows
from magicenum.formats.read.remarks import remark_of
from magicenum.formats.read.rows import MAX_NESTING, SUM_NAME, Doubt, Event, LineError, Remark, Row, is_flat, set_apart
from magicenum.formats.read.source import TextLines
from magicenum.model.errors import quoted

RECORD = re.compile(r'\s*(?:\[\s*)?\{\s*(?:"|$)|\s*\[\s*$')

_MOST_PARSED = 1 << 21  # Characters. Longer text is scanned as brackets, which takes a tenth of the memory.
_TYPED_GRID = re.compile(r"(?=(?:\D*+[0-9])|_)(?:[^\s,;/|]++[\s,;/|]++){8,}[^\s,;/|]++[\s,;/|]*|[0-9._?]{9}")
_HEEDED_KEY = f"(?i){SUM_NAME}|product|[Sn]|order|size"
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')


class Records:
    def __init__(self, lines: TextLines, blank: str | None) -> None:
        self.lines, self.blank = lines, blank
        self.keys_of_grids: set[str] = set()
        self.keys_without: dict[str, int] = {}  # Those of records that have no grid, with their lines.

    def items(self, line: int, text: str) -> Iterator[Event]:
        """The value that begins on this line. What is not JSON, as a Python dict is not, is read as brackets."""
        taken, size, depth = [], 0, 0
        for each in chain([(line, text)], self.lines.within_brackets()):
            taken.append(each)
            if (size := size + len(each[1]) + 8) > _MOST_PARSED:
                break
            bare = _STRING.sub("", each[1])
            if (depth := depth + sum(map(bare.count, "[{")) - sum(map(bare.count, "]}"))) <= 0:
                try:
                    value = json.loads("\n".join(text for _, text in taken), parse_float=_Number, parse_int=_Number)
                except (ValueError, RecursionError):
                    break
                yield from self._items(value, line, 1)
                return
        yield from bracketed(chain(taken, self.lines.within_brackets()), self.blank)

    def _items(self, value: Any, line: int, depth: int) -> list[Event]:
        if depth > MAX_NESTING:
            raise LineError(line, f"brackets may be nested up to {MAX_NESTING} deep")
        if isinstance(value, dict):
            return self._record(value, line, depth)
        if type(value) is str and _TYPED_GRID.fullmatch(value):
            rows = split_rows(value.strip().replace("\n", ";"), line, self.blank)
            return [] if all(with_doubt(row, value).doubt is Doubt.WORDS for row in rows) else set_apart(rows)
        if not isinstance(value, list):
            return []
        if _is_flat(value):
            typed = [self._items(member, line, depth + 1) for member in value]
            row = self._row(value, line)
            if any(typed) and not all(typed):
                raise LineError(line, "a list holds both squares and other text")
            return [*chain(*typed)] or (set_apart([row]) if row.has_number or None in row.cells else [])
        if not all(isinstance(member, list | dict) for member in value):
            raise LineError(line, "a list holds both rows and single cells")
        if all(map(_is_flat, value)) and (table := self._table(value, line)):
            return table
        return [item for member in value for item in self._items(member, line, depth + 1)]

    def _record(self, record: dict[str, Any], line: int, depth: int) -> list[Event]:
        lists = [member for member in record.values() if isinstance(member, list)]
        if len(lists) > 2 and all(_is_flat(each) and len(each) == len(lists) for each in lists):
            found = {"": self._table(lists, line)}
        elif len(record) > 8 and _is_flat(record) and (table := self._table([record], line)):
            found = {list(record)[len(record) // 2]: table}  # One of its cells' keys.
        else:
            found = {key: self._items(member, line, depth + 1) for key, member in record.items()}
        tables = {key: items for key, items in found.items() if any(isinstance(item, Row) for item in items)}
        # Beside a grid, a record's short lists are such things as its shape or its line sums.
        grids = {key: items for key, items in tables.items() if _may_be_grids(items)} or tables
        self.keys_of_grids |= grids.keys()
        self.keys_without |= {} if grids else dict.fromkeys(record, line)
        for key in self.keys_of_grids & self.keys_without.keys():
            raise LineError(self.keys_without[key], f"{quoted(key)} holds no grid, as it does in other records")
        return [_remark(record, line), *chain(*grids.values())] if grids else []

    def _table(self, members: list[Any], line: int) -> list[Event]:
        """Lists are its rows. So are records that are mostly numbers, whose keys are then its headings."""
        if all(isinstance(member, list) for member in members):
            rows = [self._row(member, line) for member in members]
            return set_apart(rows) if any(row.has_number or None in row.cells for row in rows) else []
        keys = list(members[0]) if isinstance(members[0], dict) else []
        numbers = sum(isinstance(cell, _Number | None) for each in members for cell in _values(each))
        has_room = len(keys) >= 9 or 3 <= len(keys) <= len(members) + 2
        if not has_room or 4 * numbers < 3 * len(keys) * len(members):
            return []
        if any(not isinstance(member, dict) or member.keys() != set(keys) for member in members):
            raise LineError(line, "the records of a table must all have the same keys")
        rows = [self._row([member[key] for key in keys], line) for member in members]
        return set_apart([Row(line, keys, doubt=Doubt.WORDS), *rows])

    def _row(self, cells: list[Any], line: int) -> Row:
        fields = [cell.strip() or "_" if isinstance(cell, str) else json.dumps(cell) for cell in cells]
        return row_of(fields, line, self.blank)


class _Number(str):
    """As it was written."""


def _values(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value


def _is_flat(value: Any) -> bool:
    return not any(isinstance(member, list | dict) for member in _values(value))


def _may_be_grids(items: list[Event]) -> bool:
    rows = [item for item in items if isinstance(item, Row)]
    return is_flat(len(rows[0].cells)) or (len(rows) > 1 and (not rows[0].doubt or len(rows[0].cells) > 8))


def _remark(record: dict[str, Any], line: int) -> Remark:
    """What its sum, its order and its texts say. Its other numbers are named by their keys, and so are not in doubt."""
    facts = {key: value for key, value in record.items() if isinstance(value, str) and not _TYPED_GRID.fullmatch(value)}
    named = [f"{key} = {value}" for key, value in facts.items() if re.fullmatch(_HEEDED_KEY, key)]
    prose = [value[:1000] for value in facts.values() if type(value) is str and " " in value.strip()]
    return remark_of("\t".join([*named, *prose])[:5000], line)
