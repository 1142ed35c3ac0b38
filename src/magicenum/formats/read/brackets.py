"""Rows in brackets: Python, NumPy, MATLAB, Mathematica and C. Nothing is evaluated."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from magicenum.formats.read.asides import with_doubt
from magicenum.formats.read.fields import split_rows
from magicenum.formats.read.remarks import remark_of, states_something
from magicenum.formats.read.rows import MAX_NESTING, Break, Doubt, Event, LineError, Row, listed, set_apart
from magicenum.model.errors import quoted

OPENING = re.compile(
    r"(?:[^\[\](){}]*(?:\[\w*\] ?)*[=:])?\s*(?:[A-Za-z_][\w.]*)?"
    r"(?:[\[{]|\((?![^\s,;()]+\)\S*[\s,;|]+[^\s,;|]))"  # In (-1) 2 3, the brackets are the cell's.
)

_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_BRACKET = re.compile(r"[\[\](){}]")
_STRAY_NUMBER = re.compile(r"(?:^|[,;]|(?=\b[0-9]+(?:[\s|]+[0-9]+){2}))\s*([-+]?[0-9][0-9.]*)")
_STRAY_WORD = re.compile(r"(?:^|,)\s*([^\s,:=]+)\s*,")
_STRING = r"""(?:"(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\]|\\.)*+')"""
_COMMENT = re.compile(
    rf"{_STRING}|\bshape=\([0-9, ]*\)|/\*.*?(?:\*/|$)|(?<!\S)(?:#(?![\s#,;|0-9]{{0,200}}[\])}}])|%|//).*"
)
_NEXT_KEY = re.compile(r",\s*(?=['\"])")
_NUMPY_NUMBER = re.compile(r"n(?:um)?py?\.(?:u?int|float)[0-9]+\(([^()]*)\)")
_FRACTION = re.compile(r"Fraction\((-?[0-9]+), ([0-9]+)\)")


@dataclass
class _Level:
    opener: str
    line: int
    is_call: bool
    has_children: bool = False
    pieces: list[tuple[int, str]] = field(default_factory=list)


def bracketed(lines: Iterable[tuple[int, str]], blank: str | None) -> Iterator[Event]:
    """Takes the lines from an opening bracket to its close. The innermost brackets hold the rows."""
    levels: list[_Level] = []
    for line, text in lines:
        if any(mark in text for mark in "\"'=#%/"):
            text = _COMMENT.sub(_without_comment, text)
        if "(" in text:
            text = _FRACTION.sub("\\1\u2044\\2", _NUMPY_NUMBER.sub(r"\1", text))
        start = 0
        for bracket in _BRACKET.finditer(text):
            before, start = text[start : bracket.start()], bracket.end()
            yield from _between(levels, before, line)
            if bracket[0] in _CLOSERS:
                yield from _open(levels, _Level(bracket[0], line, bracket[0] == "(" and before[-1:].isalnum()))
            elif not levels or _CLOSERS[levels[-1].opener] != bracket[0]:
                raise LineError(line, f"the {bracket[0]!r} has no opening bracket to match")
            else:
                yield from _close(levels.pop(), any(each.opener == "[" or not each.is_call for each in levels), blank)
        yield from _between(levels, text[start:], line)
        if not levels:
            return
    raise LineError(levels[-1].line, f"the {levels[-1].opener!r} is never closed")


def _between(levels: list[_Level], text: str, line: int) -> Iterator[Event]:
    if levels and not levels[-1].has_children:
        levels[-1].pieces += [(line, text)] * bool(text.strip())
    elif len(text) > 2 and states_something(remark := remark_of(_NEXT_KEY.sub("\t", text).replace("'", ""), line)):
        yield remark
    elif not text.rstrip().endswith(("=", ":")) and (stray := _STRAY_NUMBER.search(text)):
        raise LineError(line, f"the number {quoted(stray[1])} is outside the brackets of any row")
    elif levels and levels[-1].opener == "[" and (stray := _STRAY_WORD.search(text)):
        raise LineError(line, f"{quoted(stray[1])} is outside the brackets of any row")
    elif not levels and re.search("[0-9]", text):
        yield remark_of(text, line)


def _open(levels: list[_Level], level: _Level) -> Iterator[Event]:
    if len(levels) == MAX_NESTING:
        raise LineError(level.line, f"brackets may be nested up to {MAX_NESTING} deep")
    if levels and not (parent := levels[-1]).has_children:
        parent.has_children = True
        for line, text in parent.pieces:
            yield from _between(levels, text, line)
        yield Break.END
    levels.append(level)


def _close(level: _Level, nested: bool, blank: str | None) -> Iterator[Event]:
    text = " ".join(piece for _, piece in level.pieces).strip()
    if level.has_children or not text or (nested and ":" in text):
        yield Break.END
        return
    rows = [row for at, part in level.pieces for row in split_rows(part.strip().strip(","), at, blank) if row.span]
    rows = [row._replace(cells=[None if c == "" else c for c in row.cells]) if row.text else row for row in rows]
    if len(rows) > 1 and ";" not in text and (nested or _is_wrapped(rows)):
        rows = [rows[0]._replace(cells=[cell for row in rows for cell in listed(row.cells)])]
    if len(rows) != 1:
        yield from set_apart(rows)
    elif level.opener == "(" and len(rows[0].cells) < (3 if level.is_call else 2):  # Such as magic(3).
        yield Break.END if level.is_call else remark_of(text, level.line)
    else:
        row = with_doubt(rows[0], text)
        yield row._replace(doubt=None) if row.doubt is Doubt.MARKS else row


def _without_comment(match: re.Match[str]) -> str:
    """Comments go. Strings stay, as they may be cells, but not the brackets and commas of prose."""
    if match[0][0] not in "\"'":
        return ""
    return '"text"' if re.search(r"[\[\](){}:\\]|, ", match[0]) else match[0]


def _is_wrapped(rows: list[Row]) -> bool:
    """Whether the lines of a bracket are one long list, and not MATLAB's rows."""
    total = sum(len(row.cells) for row in rows)
    return math.isqrt(total) ** 2 == total != len(rows) ** 2 and len(rows[-1].cells) <= len(rows[0].cells)
