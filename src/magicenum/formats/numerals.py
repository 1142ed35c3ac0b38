"""Exact numbers as people write them: 0.8, 0,8, 2/3, 1½, −5 and 1,024."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self

from magicenum.model.errors import InputError, printable, quoted

MAX_DIGITS = 4_000

_MINUS = re.compile("[−–—\u2010\u2011]")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_FRACTION = re.compile(r"([-+]?)(?:([0-9]+) +)?([0-9]+)[/\u2044](0*[1-9][0-9]*)")
_DECIMAL = re.compile(r"[-+]?(?=[.,]?[0-9])[0-9]*(?:([.,])([0-9]*))?(?:[eE]([-+]?[0-9]{1,3}))?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?")


class Notation(NamedTuple):
    """How a grid writes its numbers."""

    point: str | None = None
    """The decimal mark, or None for fractions."""
    places: int = 0
    """The fewest decimal places to show."""
    minus: str = "-"
    mixed: bool = False
    """Whether 3/2 is 1½."""

    def write(self, value: Fraction | int) -> str:
        """The exact value, with no space in it. What no decimal can hold is a fraction."""
        top, bottom = abs(value.numerator), value.denominator
        sign = self.minus * (value < 0)
        if self.point and not 10 ** (places := max(bottom.bit_length(), self.places)) % bottom:
            whole, rest = divmod(top * 10**places // bottom, 10**places)
            digits = f"{Decimal(rest):f}".zfill(places).rstrip("0").ljust(self.places, "0")
            return f"{sign}{printable(whole)}{self.point * bool(digits)}{digits}"
        if self.mixed and (glyph := _GLYPHS.get(Fraction(top % bottom, bottom))):
            return f"{sign}{printable(top // bottom) or ''}{glyph}"
        return f"{sign}{printable(top)}" + (f"/{printable(bottom)}" if bottom > 1 else "")


class Numeral(Fraction):
    """A number that prints as it was written. Arithmetic on it gives plain Fractions."""

    notation = Notation()
    text = ""

    @classmethod
    def of(cls, value: Fraction | int, notation: Notation, text: str = "") -> Self:
        numeral = cls(value)
        numeral.notation, numeral.text = notation, text
        return numeral

    def __str__(self) -> str:
        return self.notation.write(self)

    def __repr__(self) -> str:
        return repr(Fraction(self))


_GLYPHS = {
    Fraction(unicodedata.normalize("NFKC", glyph).replace("\u2044", "/")): glyph for glyph in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
}


def written(number: Fraction | int) -> str:
    """As its own notation has it, if it has one."""
    return f"{printable(number)}" if type(number) is int else getattr(number, "notation", Notation()).write(number)


def parse_numeral(text: str) -> Numeral | None:
    """The number that the whole text is, if it is one. Errors are clauses."""
    if len(text) > MAX_DIGITS:
        raise InputError(f"a cell may have up to {MAX_DIGITS:,} digits")
    minus = text[0] if _MINUS.match(text) else "-"
    plain = _VULGAR.sub(lambda glyph: " " + unicodedata.normalize("NFKC", glyph[0]), _MINUS.sub("-", text))
    plain = plain.strip().replace("- ", "-")
    if match := _FRACTION.fullmatch(plain):
        size = int(match[2] or 0) + Fraction(int(match[3]), int(match[4]))
        return Numeral.of(-size if match[1] == "-" else size, Notation(None, 0, minus, bool(_VULGAR.search(text))))
    if not (match := _DECIMAL.fullmatch(plain.replace(",", "") if _THOUSANDS.fullmatch(plain) else plain)):
        return None
    point, digits, exponent = match[1], match[2] or "", int(match[3] or 0)
    if exponent > len(digits):
        raise InputError(f"{quoted(text)} may have been rounded; save the number with all its digits")
    value = Fraction(Decimal(match[0].replace(",", ".")))
    if match[3] and len(digits) == 18 and value.denominator > 1:  # NumPy's savetxt shows a float's binary error.
        return numeral_of_float(float(value))
    return Numeral.of(
        value, Notation(point or "." * bool(exponent) or None, 0 if match[3] else len(digits), minus), text
    )


def numeral_of_float(value: float, digits: int = 15) -> Numeral:
    """The number that a finite float of so many sure digits stands for: 0.1 + 0.2 is 0.3, and 1 / 3 is a third."""
    shown = Decimal(value if value == int(value) else f"{value:.{digits}g}")
    if value != int(value) and len(shown.as_tuple().digits) >= digits - 1:
        simple = Fraction(value).limit_denominator(10 ** (digits // 3 - 1))
        if abs(value) < 10 ** (digits // 3) and math.isclose(simple, value, rel_tol=10.0**-digits):
            return Numeral.of(simple, Notation())
        shown = Decimal(repr(value))
    return Numeral.of(Fraction(shown), Notation("."))


def notation_of(cells: Iterable[Any]) -> Notation:
    """The notation that the numbers among the cells share. Whole numbers saved as 8.0 are plain integers."""
    numbers = [cell for cell in cells if isinstance(cell, int | Fraction)]
    notations = [getattr(number, "notation", Notation()) for number in numbers]
    minus = max((each.minus for each in notations), default="-")
    parts = [each for each, number in zip(notations, numbers, strict=True) if number.denominator > 1]
    if not (point := next((each.point for each in parts if each.point), None)):
        return Notation(None, 0, minus, any(each.mixed for each in parts))
    places = {each.places for each in notations}
    return Notation(point, min(places) if len(places) == 1 else 0, minus)
