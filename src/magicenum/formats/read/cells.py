"""What the text of one cell is: a number, a blank, a letter, a formula such as 2x + 3, or a word."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from magicenum.formats.numerals import Numeral, parse_numeral
from magicenum.formats.read.rows import LineError, Number, Row
from magicenum.model.equation_parser import parse_linear
from magicenum.model.errors import InputError

CURRENCY, UNIT = "[$¢£¥₠-₿]", "(?:[$¢£¥₠-₿%°]|[cmk]m|[km]g|ml|[pcgm])"
LetterFormula = dict[str, Fraction]
"""The factor of each letter, and under "" the constant."""

_BLANK = re.compile(r"_+|\.\.?|\?+|\*|--|<>|<?NA>?|(?i:null|none|nan)")
_EMPHASIS = re.compile(r"(\*\*?|[`'\"$])([^*`'\"$]*)\1|\(([-−–][^()]+)\)")
_WITH_UNIT = re.compile(rf"([-−–]?)({CURRENCY}) ?(.+)|(.+?) ?({UNIT})")
_LETTER = r"[^\W\d_¼-¾⅐-⅞⁰¹²³⁴-⁹]"
_LINEAR = re.compile(rf"(?=.*{_LETTER})(?:{_LETTER}(?![\w.])|[-−–+*×·/()0-9. ]){{1,40}}")


def row_of(fields: Sequence[str], line: int, blank: str | None) -> Row:
    """The row that the texts of some cells make, from whatever parser."""
    try:
        return Row(line, [parse_cell(field, blank) for field in fields])
    except InputError as error:
        raise LineError(line, str(error)) from None


@lru_cache(1 << 12)
def parse_cell(field: str, blank: str | None) -> Number | str | None:
    """None for a blank, and the text itself if it is no number."""
    if len(field) < 20 and field.removeprefix("-").isdecimal():
        return int(field)
    if emphasised := _EMPHASIS.fullmatch(field):
        return parse_cell((emphasised[2] or emphasised[3] or "").strip(), blank)
    if field == blank or _BLANK.fullmatch(field):
        return None
    if (numeral := parse_numeral(field)) is not None:
        return numeral
    match = _WITH_UNIT.fullmatch(field)
    if not match or (numeral := parse_numeral(match[4] or match[1] + match[3])) is None:
        return field
    return Numeral.of(numeral, numeral.notation._replace(unit=match[2] or match[5]), numeral.text)


@lru_cache(1 << 12)
def formula_of(text: str) -> LetterFormula | None:
    """What a letter, or a linear formula in letters, stands for."""
    if not _LINEAR.fullmatch(text):
        return None
    letters = list(dict.fromkeys(re.findall(_LETTER, text)))
    in_cells = re.sub(_LETTER, lambda letter: f" c{letters.index(letter[0]) + 1} ", text)
    try:
        terms, _, constant, divisor = parse_linear(in_cells, (len(letters),))
    except InputError:
        return None
    return {letters[at]: Fraction(factor, divisor) for at, factor in terms} | {"": Fraction(constant, divisor)}


def is_blank_mark(text: str) -> bool:
    """Whether it is a blank where blanks are expected, and a slip elsewhere."""
    return bool(re.fullmatch(r"#+|[-−–—]|", text))


def is_word(cell: Any) -> bool:
    return isinstance(cell, str) and not is_blank_mark(cell) and formula_of(cell) is None
