"""Rows in brackets: JSON, Python, NumPy, MATLAB, Mathematica and C. Nothing is evaluated."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from magicenum.formats.read.cells import is_title, split_rows
from magicenum.formats.read.rows import MAX_NESTING, Break, LineError, Row, set_apart
from magicenum.model.errors import quoted

_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_BRACKET = re.compile(r"[\[\](){}]")
_OPENING = re.compile(r"(?:[^\[\](){}]*[=:])?\s*(?:[A-Za-z_][\w.]*)?[\[({]")
_SCALAR = re.compile(r"\b(?:np|numpy)\.(?:u?int|float)[0-9]+\(([^()]*)\)")
_REMARK = re.compile(r'"[^"]*"|\bshape=\([0-9, ]*\)|(?:(?<=\s)|^)(?:#|%|//).*')
_STRAY_NUMBER = re.compile(r"(?:^|[,;])\s*([-+]?[0-9][0-9.]*)")


@dataclass
class _Level:
    opener: str
    line: int
    is_call: bool
    has_children: bool = False
    pieces: list[tuple[int, str]] = field(default_factory=list)


class Brackets:
    """Takes the lines from an opening bracket to its close. The innermost brackets hold the rows."""

    def __init__(self, blank: str | None) -> None:
        self.blank = blank
        self.levels: list[_Level] = []

    def takes(self, text: str) -> bool:
        return bool(self.levels or _OPENING.match(text))

    def feed(self, text: str, line: int) -> Iterator[Row | Break]:
        if "(" in text:
            text = _SCALAR.sub(r"\1", text)
        if any(mark in text for mark in '"=#%/'):
            text = _REMARK.sub(_without_remark, text)
        start = 0
        for bracket in _BRACKET.finditer(text):
            before, start = text[start : bracket.start()], bracket.end()
            self._add_text(before, line)
            if bracket[0] in _CLOSERS:
                yield from self._open(_Level(bracket[0], line, bracket[0] == "(" and before[-1:].isalnum()))
            else:
                yield from self._close(bracket[0], line)
        self._add_text(text[start:], line)

    def finish(self) -> None:
        if self.levels:
            raise LineError(self.levels[-1].line, f"the {self.levels[-1].opener!r} is never closed")

    def _add_text(self, text: str, line: int) -> None:
        if self.levels and not self.levels[-1].has_children:
            if text.strip():
                self.levels[-1].pieces.append((line, text))
        elif not text.rstrip().endswith(("=", ":")) and (stray := _STRAY_NUMBER.search(text)):
            raise LineError(line, f"the number {quoted(stray[1])} is outside the brackets of any row")

    def _open(self, level: _Level) -> Iterator[Break]:
        if len(self.levels) == MAX_NESTING:
            raise LineError(level.line, f"brackets may be nested up to {MAX_NESTING} deep")
        if self.levels and not (parent := self.levels[-1]).has_children:
            parent.has_children = True
            for line, text in parent.pieces:
                self._add_text(text, line)
            yield Break.END
        self.levels.append(level)

    def _close(self, closer: str, line: int) -> Iterator[Row | Break]:
        if not self.levels or _CLOSERS[self.levels[-1].opener] != closer:
            raise LineError(line, f"the {closer!r} has no opening bracket to match")
        level = self.levels.pop()
        nested = any(outer.opener == "[" or not outer.is_call for outer in self.levels)
        text = " ".join(piece for _, piece in level.pieces)
        if level.has_children or level.is_call or not text or ":" in text or _is_remark(level, text, nested):
            yield Break.END
            return
        rows = [row for at, piece in level.pieces for row in split_rows(piece.strip().strip(","), at, self.blank)]
        rows = [Row(row.line, row.cells) for row in rows if row.used]
        if len(rows) > 1 and ";" not in text and (nested or _is_wrapped(rows)):
            rows = [_joined(rows)]
        yield from rows if len(rows) == 1 else set_apart(rows)


def _without_remark(match: re.Match[str]) -> str:
    """Comments go. Strings stay, as they may be cells, but not the brackets and commas of prose."""
    if not match[0].startswith('"'):
        return ""
    return '"text"' if re.search(r"[\[\](){}:]|, ", match[0]) else match[0]


def _is_remark(level: _Level, text: str, nested: bool) -> bool:
    if nested:
        return len(text) < 1000 and not re.search(r"[0-9]", text) and is_title(text)
    return is_title(text) or (level.opener == "(" and text.strip().isdigit())


def _is_wrapped(rows: list[Row]) -> bool:
    """Whether the lines of a bracket are one long list, and not MATLAB's rows."""
    total = sum(len(row.cells) for row in rows)
    return math.isqrt(total) ** 2 == total != len(rows) ** 2 and len(rows[-1].cells) <= len(rows[0].cells)


def _joined(rows: list[Row]) -> Row:
    parts = (row.cells.tolist() if isinstance(row.cells, np.ndarray) else row.cells for row in rows)
    return Row(rows[0].line, [cell for part in parts for cell in part])
