"""Cutting a piece of text into rows and cells, and telling rows from titles."""

import csv
import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from magicenum._native import scan
from magicenum.formats.read.rows import MAX_DIGITS, Cells, LineError, Row
from magicenum.model.errors import quoted

_LONG_ROW = 200  # Characters; from here an array is quicker and smaller than a list.
_BLANK = re.compile(r"_+|\.\.?|\?+|\*|--|null|none|nan|", re.IGNORECASE)
_INTEGER = re.compile(r"[-+]?[0-9]+")
_DECIMAL = re.compile(r"[-+]?[0-9]+(?:[.,]([0-9]*))?(?:[eE]([-+]?[0-9]{1,3}))?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.0*)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.000")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+")
_EMPHASIS = re.compile(r"(\*\*?|[`'\"])([^*`'\"]*)\1")
_TOKEN = re.compile(r"(?i:#?n/a|#div)|[^\s,;|&/\"']+")
_NUMBER_LIKE = re.compile(r"[-+*]*[0-9.]+(?:[eE][-+]?[0-9]+)?\**|_+|\?+|-?(?i:inf|infinity|#?n/a)|#[A-Z]+[!?]?")
_LETTER = re.compile(r"[^\W\d_]|#")
_WORD = re.compile(r"[^\W\d_]{2}")
_NOT_A_ROW = re.compile(
    r"[0-9]+ ?[x×] ?[0-9]+"  # 4 x 4
    r"|[0-9]+[.):]|[-=*]{3,} ?[0-9]+ ?[-=*]{3,}"  # 12. or --- 12 ---
    r"|[^\W\d]{3,} [0-9]+ ?/ ?[0-9]+"  # Solution 1 / 8
    r"|[0-9]+([-/.])[0-9]+\1[0-9]+(?:[ T][0-9:.Z]+)?[\s,;]*"  # A date
)


def is_title(text: str) -> bool:
    """Whether this is prose. A row with a slip in it is not, so that it is refused and never skipped."""
    if _NOT_A_ROW.fullmatch(text.strip()):
        return True
    if not _LETTER.search(text, 0, 1000):
        return False
    tokens = _TOKEN.findall(text[:1000])
    numbers = sum(bool(_NUMBER_LIKE.fullmatch(token) or _BLANK.fullmatch(token)) for token in tokens)
    if not numbers:
        return any(letter.isalpha() for token in tokens for letter in token) or "#" in text
    return 2 * numbers <= len(tokens) and any(_WORD.search(token) for token in tokens if not _BLANK.fullmatch(token))


def plain_cells(text: str) -> Cells | None:
    """The integers of a row that has nothing else in it."""
    out = np.empty(len(text) // 2 + 1, np.int64)
    if not (count := scan.row(text, out)):
        return None
    return out[:count].copy() if len(text) > _LONG_ROW else out[:count].tolist()


def split_rows(text: str, line: int, blank: str | None) -> Iterator[Row]:
    """The rows in a piece of text: one, unless `/` or `;` parts them."""
    for part in _row_texts(text):
        cells = plain_cells(part)
        yield _row(part, line, blank) if cells is None else Row(line, cells)


def _row_texts(text: str) -> list[str]:
    if "/" in text and not re.search(r"[A-Za-z]/[A-Za-z0]", text):
        parts = [part for part in text.split("/") if part.strip()]
        if any(re.search(r"[\s,;|]", part.strip()) for part in parts):
            return parts
    if ";" in text:
        parts = [part for part in text.split(";") if part.strip()]
        if 2 * sum(bool(re.search(r"[\s,|]", part.strip())) for part in parts) > len(parts):
            return [text] if _has_decimal_commas(parts) else parts
    return [text]


def _has_decimal_commas(parts: list[str]) -> bool:
    cells = [part.strip(' "') for part in parts if "," in part]
    return len(parts) != 2 and bool(cells) and all(map(_DECIMAL_COMMA.fullmatch, cells))


def _row(text: str, line: int, blank: str | None) -> Row:
    stripped = text.strip()
    boxed = len(stripped) > 1 and stripped[0] == stripped[-1] == "|"
    fields = _fields(stripped[1:-1], "|") if boxed else _fields(text, _separator(text))
    if ".000" in text and any(map(_INTEGER.fullmatch, fields)):
        for field in filter(_MAYBE_THOUSANDS.fullmatch, fields):
            raise LineError(line, f"{quoted(field)} may be {field[:-4]} or {field[:-4]}000; write it in digits")
    cells = [int(field) if len(field) < 20 and field.isdecimal() else _cell(field, line, blank) for field in fields]
    if boxed or "&" in text:
        return Row(line, cells)
    filled = [index for index, field in enumerate(fields) if field]
    return Row(line, cells, filled[0], len(fields) - 1 - filled[-1]) if filled else Row(line, cells, len(cells))


def _separator(text: str) -> str | None:
    unquoted = re.sub(r'"[^"]*"', "0", text)
    if re.search(r"[,;]\t|\t[,;]", unquoted) or "\t" not in unquoted:
        return next((mark for mark in "&|;," if mark in unquoted), None)
    indented = not re.search(r"\S *\t+ *\S", unquoted) and re.search(r"\S[ ,;]+\S", unquoted)
    return next((mark for mark in ("&|;," if indented else "&|\t") if mark in unquoted), None)


def _fields(text: str, separator: str | None) -> list[str]:
    if separator is None:
        return text.split()
    try:
        parts = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True)) or [""]
    except csv.Error:
        parts = text.split(separator)
    groups = [part.split() for part in parts]
    # Bars or commas may part whole rows or blocks, with spaces between the cells.
    if all(groups) and (separator in "|\t" or len(set(map(len, groups))) == 1):
        return [field for group in groups for field in group]
    return [part.strip() for part in parts]


def _cell(field: str, line: int, blank: str | None) -> int | None:
    if field == "_":
        return None
    if emphasised := _EMPHASIS.fullmatch(field):
        field = emphasised[2].strip()
    if len(field) > MAX_DIGITS:
        raise LineError(line, f"a cell may have up to {MAX_DIGITS:,} digits")
    if _INTEGER.fullmatch(field):
        return int(field)
    if field == blank or _BLANK.fullmatch(field):
        return None
    if _THOUSANDS.fullmatch(field):
        return int(field.partition(".")[0].replace(",", ""))
    if match := _DECIMAL.fullmatch(field):
        if int(match[2] or 0) > len(match[1] or ""):
            raise LineError(line, f"{quoted(field)} may have been rounded; save the number with all its digits")
        value = Decimal(field.replace(",", "."))
        if value == int(value):
            return int(value)
    if field in ("...", "…"):
        raise LineError(line, "'...' stands for cells that were left out; save the whole array")
    advice = f"; if it marks a blank, add --blank {field}" if re.fullmatch(r"[-A-Za-z]{1,2}", field) else ""
    raise LineError(line, f"{quoted(field)} is not a whole number{advice}")
