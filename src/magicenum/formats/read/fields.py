"""Cutting a piece of text into rows, and rows into cells."""

import csv
import re

import numpy as np

from magicenum._native import scan
from magicenum.formats.read.cells import CURRENCY, formula_of, row_of
from magicenum.formats.read.repeats import PLACE
from magicenum.formats.read.rows import MAX_MIXED_ROW, LineError, Row, is_number

_LONG_ROW = 200  # Characters; from here an array is quicker and smaller than a list.
_DECIMAL_COMMA = re.compile(r"[-−–+]?[0-9][0-9.']*,[0-9]+ ?[^\s0-9,_]{0,2}")
_SPACED_NUMBER = re.compile(r"[-−–]?[0-9]+ [0-9]+/[0-9]+|[-−–]?[0-9][0-9.,]* (?:%|[pcgm])")
_SPACED_THOUSANDS = re.compile(r"[-−–]?[1-9][0-9]{0,2}(?: [0-9]{3})+(?:[.,][0-9]+)?")
_LOOSE_SIGN = re.compile(  # As in 8 cm and in y + 3.
    rf"(?<=[0-9]) (?=(?:{CURRENCY}|[cmk]m|[km]g|ml)(?:[\s,;|/]|$))"
    r"|(?<=[^\W\d_]) (?=[+−×] \w)|(?<=[^\W\d_] [+−×]) (?=\w)"
    r"|(?<=\w) (?=[+−×] \d*[^\W\d_])|(?<=\w [+−×]) (?=\d*[^\W\d_])"
)
_ROW_SLASH = re.compile(r"(?<![^\W_])/|/(?![1-9])|/1\b|/[0-9]+[/.]")  # No fraction has these.
_TOTAL = re.compile(r"(?:=|-+>|=>|→|\s\((?=[0-9]+\)))\s*([^\s=>)]+)\)?\s*$")


def plain_row(text: str, line: int) -> Row | None:
    """The row, if it is only integers with one kind of separator."""
    is_long, mark = len(text) > _LONG_ROW, next((mark for mark in ",;\t" if mark in text[:_LONG_ROW]), None)
    for dtype in (np.int32, np.int64) if is_long else (np.int64,):
        out = np.empty((len(text) // 2 + 1, 1), dtype)
        first, start = scan.copies(text, 0, PLACE, out[:1])
        others, end = scan.copies(text, start, (mark or "").encode() + PLACE, out[1:])
        if first and not text[end:].strip(" "):
            cells = out[: 1 + others, 0]
            return Row(line, cells.copy(), "", mark) if is_long else Row(line, cells.tolist(), text, mark)
    return None


def split_rows(text: str, line: int, blank: str | None) -> list[Row]:
    """The rows in a piece of text: one, unless `/` or `;` parts them."""
    if len(text) > _LONG_ROW and (row := plain_row(text, line)):
        return [row]
    text = _LOOSE_SIGN.sub("", text) if len(text) < MAX_MIXED_ROW // 100 else text
    if "/" in text and not re.search(r"[A-Za-z]/[A-Za-z0]{2}|(?i:\bn/a\b|div/0)", text):
        parts = [part for part in text.split("/") if part.strip()]
        widths = [len(re.findall(r"[^\s,;|]+", part)) for part in parts[: MAX_MIXED_ROW // 1000]]
        # One row may be a cell short, unless bars show where the rows end.
        is_even = len(parts) >= 3 and max(widths) >= 3 and max(widths) - min(widths) <= ("|" not in text)
        is_square = is_even and sum(widths) >= len(parts) ** 2 - 1
        if is_square or (_ROW_SLASH.search(text) and any(re.search(r"[\s,;|]", part.strip()) for part in parts)):
            if min(widths) == 1 and re.search(r"(?<![^\s/])[0-9]+/[0-9]+ ", text):
                raise LineError(line, "a / may end a row or make a fraction; with fractions, put ; between the rows")
            return [_row(part, line, blank) for part in parts]
    parts = [part for part in text.split(";") if part.strip()] if ";" in text else []
    has_rows = 2 * sum(bool(re.search(r"[,|]", part)) or len(cells) > 1 for part, cells in _grouped(parts)) > len(parts)
    if has_rows and not (text.count(";") > 1 and _has_decimal_commas(parts)):
        return [_row(part, line, blank) for part in parts]
    return [_row(text, line, blank)]


def _has_decimal_commas(fields: list[str]) -> bool:
    cells = [cell.strip('"') for _, group in _grouped(fields) for cell in group if "," in cell]
    return bool(cells) and all(_DECIMAL_COMMA.fullmatch(cell.replace(" ", "").lstrip("$£€")) for cell in cells)


def _row(text: str, line: int, blank: str | None) -> Row:
    if row := plain_row(text, line):
        return row
    if len(text) > MAX_MIXED_ROW:
        raise LineError(line, f"a row with more than plain integers may have up to {MAX_MIXED_ROW:,} characters")
    total = None
    if any(mark in text for mark in "=>→(") and (stated := _TOTAL.search(text)) and text[: stated.start()].strip():
        total = row_of([stated[1]], line, None).cells[0]
        if is_number(total) or total is None:
            text = text[: stated.start()].replace(" + ", " ")
    stripped = text.strip()
    boxed = len(stripped) > 1 and stripped[0] == stripped[-1] == "|"
    separator = "|" if boxed else _separator(text)
    cells = row_of(_fields(stripped[1:-1] if boxed else text, separator), line, blank).cells
    if boxed or "&" in text:  # A ruled table has no margin.
        cells = [None if cell == "" else cell for cell in cells]
    return Row(line, cells, text if len(text) <= _LONG_ROW else "", separator, total if is_number(total) else None)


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
    groups = [cells for _, cells in _grouped(parts)]
    # Bars or commas may part whole rows or blocks, with spaces between the cells.
    has_blocks = all(groups) and (separator in "|\t" or len(set(map(len, groups))) == 1)
    if has_blocks and not re.search(r"[^\W\d_]{2} \w|\w [^\W\d_]{2}", text.replace("NA", "_")):
        return [field for group in groups for field in group]
    return [part.strip() for part in parts]


def _grouped(parts: list[str]) -> list[tuple[str, list[str]]]:
    """Each part, with the cells that its spaces make. Those of 1 1/2, of 8 000 and of y - 3 make none."""
    spaced = [part.strip() for part in parts if " " in part.strip()]
    sizes = {len(part.split()) for part in parts if part.strip()}
    are_thousands = all(map(_SPACED_THOUSANDS.fullmatch, spaced)) and (
        sizes != {max(sizes, default=0)} or max(sizes, default=0) == 2 < len(parts) or " 0" in " ".join(spaced)
    )
    whole = {part for part in spaced if are_thousands or _SPACED_NUMBER.fullmatch(part) or _is_formula(part)}
    return [(part, [part.strip()] if part.strip() in whole else part.split()) for part in parts]


def _is_formula(text: str) -> bool:
    return bool(re.fullmatch(r"\S+(?: [-–+*/] \S+)+", text)) and formula_of(text) is not None
