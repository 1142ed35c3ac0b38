"""Cutting a piece of text into rows, and rows into cells."""

import csv
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from magicenum._native import scan
from magicenum.formats.numerals import parse_numeral
from magicenum.formats.read.headings import BLANK
from magicenum.formats.read.rows import MAX_MIXED_ROW, LineError, Number, Row, set_apart
from magicenum.model.errors import InputError

_LONG_ROW = 200  # Characters; from here an array is quicker and smaller than a list.
_EMPHASIS = re.compile(r"(\*\*?|[`'\"$])([^*`'\"$]*)\1|\(([-−–][^()]+)\)")
_DECIMAL_COMMA = re.compile(r"[-−–+]?[0-9]+,[0-9]+")
_MIXED_NUMBER = re.compile(r"[-−–]?[0-9]+ [0-9]+/[0-9]+")
_ROW_SLASH = re.compile(r"(?<![0-9])/|/(?![1-9])|/1\b|/[0-9]+[/.]")  # No fraction has these.
_TOTAL = re.compile(r"(?:=|-+>|=>|→|\s\((?=[0-9]+\)))\s*([^\s=>)]+)\)?\s*$")


def plain_row(text: str, line: int) -> Row | None:
    """The row, if it is only integers with one kind of separator."""
    is_long = len(text) > _LONG_ROW
    for dtype in ("i4", "i8") if is_long else ("i8",):
        if count := scan.row(text, out := np.empty(len(text) // 2 + 1, dtype)):
            return Row(line, out[:count].copy()) if is_long else Row(line, out[:count].tolist(), text)
    return None


def split_rows(text: str, line: int, blank: str | None) -> list[Row]:
    """The rows in a piece of text: one, unless `/` or `;` parts them."""
    otherwise: list[Row] = []
    if "/" in text and not re.search(r"[A-Za-z]/[A-Za-z0]{2}|(?i:\bn/a\b|div/0)", text):
        parts = [part for part in text.split("/") if part.strip()]
        widths = [len(re.findall(r"[^\s,;|]+", part)) for part in parts[: MAX_MIXED_ROW // 1000]]
        is_even = min(widths, default=0) >= max(2, max(widths, default=0) - 1)
        is_square = is_even and min(widths) >= 3 <= len(parts) and ("|" not in text or len(set(widths)) == 1)
        if is_square or (_ROW_SLASH.search(text) and any(re.search(r"[\s,;|]", part.strip()) for part in parts)):
            if min(widths) == 1 and re.search(r"(?<![^\s/])[0-9]+/[0-9]+ ", text):
                raise LineError(line, "a / may end a row or make a fraction; with fractions, put ; between the rows")
            return [_row(part, line, blank) for part in parts]
        otherwise = [_row(part, line, blank) for part in parts] if is_even else []
    parts = [part for part in text.split(";") if part.strip()] if ";" in text else []
    if 2 * sum(map(_holds_cells, parts)) > len(parts) and not (len(parts) != 2 and _has_decimal_commas(parts)):
        return [_row(part, line, blank) for part in parts]
    row = _row(text, line, blank)
    return [row._replace(otherwise=set_apart(otherwise) if len(otherwise) == 2 else otherwise)]


def row_of(fields: Sequence[str], line: int, blank: str | None) -> Row:
    """The row that the texts of some cells make, from whatever parser."""
    try:
        return Row(line, [parse_cell(field, blank) for field in fields])
    except InputError as error:
        raise LineError(line, str(error)) from None


@lru_cache(1 << 12)
def parse_cell(field: str, blank: str | None) -> Number | str | None:
    if len(field) < 20 and field.removeprefix("-").isdecimal():
        return int(field)
    if emphasised := _EMPHASIS.fullmatch(field):
        return parse_cell((emphasised[2] or emphasised[3] or "").strip(), blank)
    if field == blank or BLANK.fullmatch(field):
        return None
    return field if (numeral := parse_numeral(field)) is None else numeral


def _holds_cells(part: str) -> bool:
    return bool(re.search(r"[\s,|]", part.strip())) and not _MIXED_NUMBER.fullmatch(part.strip())


def _has_decimal_commas(fields: list[str]) -> bool:
    cells = [field.strip(' "') for field in fields if "," in field]
    return bool(cells) and all(map(_DECIMAL_COMMA.fullmatch, cells))


def _row(text: str, line: int, blank: str | None) -> Row:
    if row := plain_row(text, line):
        return row
    if len(text) > MAX_MIXED_ROW:
        raise LineError(line, f"a row with more than plain integers may have up to {MAX_MIXED_ROW:,} characters")
    total = None
    if any(mark in text for mark in "=>→(") and (stated := _TOTAL.search(text)) and text[: stated.start()].strip():
        total = row_of([stated[1]], line, None).cells[0]
        text, total = (text, None) if isinstance(total, str) else (text[: stated.start()].replace(" + ", " "), total)
    stripped = text.strip()
    boxed = len(stripped) > 1 and stripped[0] == stripped[-1] == "|"
    cells = row_of(_fields(stripped[1:-1], "|") if boxed else _fields(text, _separator(text)), line, blank).cells
    if boxed or "&" in text:  # A ruled table has no margin.
        cells = [None if cell == "" else cell for cell in cells]
    return Row(line, cells, text if len(text) <= _LONG_ROW else "", total)


def _separator(text: str) -> str | None:
    unquoted = re.sub(r'"[^"]*"', "0", text)
    if re.search(r"[,;]\t|\t[,;]", unquoted) or "\t" not in unquoted:
        marks = "&|;,"
    else:
        is_indented = not re.search(r"\S *\t+ *\S", unquoted) and re.search(r"\S[ ,;]+\S", unquoted)
        marks = "&|;," if is_indented else "&|\t"
    separator = next((mark for mark in marks if mark in unquoted), None)
    if separator == "," and len(words := unquoted.split()) > 1 and _has_decimal_commas(words):
        groups = [len(group.split()) for group in unquoted.split(",")]
        return "," if set(groups) == {len(groups)} != {2} else None
    return separator


def _fields(text: str, separator: str | None) -> list[str]:
    if separator is None:
        return text.split()
    try:
        parts = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True)) or [""]
    except csv.Error:
        parts = text.split(separator)
    groups = [[part.strip()] if _MIXED_NUMBER.fullmatch(part.strip()) else part.split() for part in parts]
    # Bars or commas may part whole rows or blocks, with spaces between the cells.
    if all(groups) and (separator in "|\t" or len(set(map(len, groups))) == 1):
        return [field for group in groups for field in group]
    return [part.strip() for part in parts]
