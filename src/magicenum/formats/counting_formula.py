"""A formula for a sequence of counts, as numbers, text, LaTeX and SymPy objects."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from magicenum.algebra.generating import GeneratingFunction
from magicenum.model.errors import TooLargeError, unknown_name
from magicenum.model.numbers import whole_number

if TYPE_CHECKING:
    import sympy

NOTATIONS = ("text", "latex")
MOST_PERIOD = 30_000
"""A longer quasi-polynomial is not written out."""
_MOST_ZEROS = 100_000

Polynomial = tuple[Fraction, ...]


class CountingFormula:
    """The generating function of a sequence, and the quasi-polynomial that gives its terms. `formula(n)` is a term.

    numerator:   the coefficients, from t^0.
    denominator: the d of each factor 1 - t^d.
    shift:       0, unless the terms begin below 0 or beyond 100,000; the numerator then starts from t^shift.
    period:      the quasi-polynomial has a polynomial for each remainder of n modulo this.
    valid_from:  the least n from which it gives the terms.
    """

    def __init__(self, function: GeneratingFunction) -> None:
        self._function = function
        zeros = function.shift if 0 <= function.shift <= _MOST_ZEROS else 0
        self.numerator = [*[0] * zeros, *function.numerator] or [0]
        self.denominator = list(function.denominator)
        self.shift = function.shift - zeros
        self.period, self.valid_from = function.period, function.valid_from

    def __call__(self, n: int) -> int:
        return self._function.term(whole_number(n, "The term's number"))

    @cached_property
    def polynomials(self) -> list[Polynomial]:
        """For each remainder, the coefficients from n^0."""
        if self.period > MOST_PERIOD:
            raise TooLargeError(self._too_long)
        return self._function.polynomials()

    @property
    def generating_function(self) -> sympy.Expr:
        """In the symbol t."""
        import sympy

        t, (numerator, denominator, shift) = sympy.Symbol("t"), self._function
        above = sympy.Add(*(coefficient * t**power for power, coefficient in enumerate(numerator)))
        return t**shift * above / sympy.Mul(*(1 - t**exponent for exponent in denominator))

    @property
    def quasi_polynomial(self) -> sympy.Expr:
        """In the symbol n. With a period, it is a Piecewise."""
        import sympy

        n, pieces = sympy.Symbol("n"), []
        for polynomial, modulus, remainders in self._cases():
            terms = (sympy.Rational(coefficient) * n**power for power, coefficient in enumerate(polynomial))
            holds = (sympy.Eq(sympy.Mod(n, modulus, evaluate=False), rest, evaluate=False) for rest in remainders)
            pieces.append((sympy.Add(*terms), sympy.Or(*holds) if remainders else True))
        return sympy.Piecewise(*pieces, evaluate=len(pieces) == 1)

    def format(self, notation: str = "text") -> str:
        """As "text" or "latex"."""
        if notation not in NOTATIONS:
            raise unknown_name("format", notation, NOTATIONS)
        return self._latex() if notation == "latex" else self._text()

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        fields = {name: getattr(self, name) for name in ("numerator", "denominator", "shift", "period", "valid_from")}
        written = [list(map(str, each)) for each in self.polynomials] if self.period <= MOST_PERIOD else None
        return fields | {"polynomials": written}

    def __repr__(self) -> str:
        return self.format()

    def _repr_latex_(self) -> str:
        return f"$${self._latex()}$$"

    @property
    def _too_long(self) -> str:
        return f"The quasi-polynomial has the period {self.period:,}; it is written out up to {MOST_PERIOD:,}."

    def _text(self) -> str:
        lines = [f"sum of a(n)*t^n = {self._function_in(latex=False)}"]
        if self.period > MOST_PERIOD:
            return f"{lines[0]}\n{self._too_long}"
        lines += [f"for n >= {self.valid_from}:"] * self._has_exceptions
        for polynomial, modulus, remainders in self._cases():
            condition = f" if n mod {modulus} = {', '.join(map(str, remainders))}" if remainders else ""
            lines.append(f"a(n) = {_polynomial(polynomial, latex=False)}{condition or ' otherwise' * (modulus > 1)}")
        return "\n".join(lines)

    def _latex(self) -> str:
        lines = [r"\sum_n a(n)\,t^n &= " + self._function_in(latex=True)]
        if self.period <= MOST_PERIOD:
            rows = []
            for polynomial, modulus, remainders in self._cases():
                condition = rf"n \equiv {', '.join(map(str, remainders))} \pmod{{{modulus}}}"
                rows.append((_polynomial(polynomial, latex=True), condition if remainders else r"\text{otherwise}"))
            cases = " \\\\\n".join(" & ".join(row) for row in rows)
            value = rows[0][0] if len(rows) == 1 else f"\\begin{{cases}}\n{cases}\n\\end{{cases}}"
            lines.append(f"a(n) &= {value}" + rf" \quad (n \ge {self.valid_from})" * self._has_exceptions)
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    @property
    def _has_exceptions(self) -> bool:
        return self.valid_from > 0 or self._function.shift < 0

    def _function_in(self, latex: bool) -> str:
        numerator, denominator, shift = self._function
        times = " " if latex else "*"
        above = _sum(enumerate(numerator), "t", latex)
        if len(numerator) == 1:
            above = _sum([(shift, numerator[0])], "t", latex)
        elif shift:
            above = f"{_power('t', shift, latex)}{times}{_bracketed(above)}"
        elif denominator and not latex:
            above = _bracketed(above)
        factors = Counter(f"(1 - {_power('t', exponent, latex)})" for exponent in denominator)
        below = times.join(_power(factor, power, latex) for factor, power in factors.items())
        return _fraction(above, f"({below})" if len(factors) > 1 and not latex else below, latex) if below else above

    def _cases(self) -> list[tuple[Polynomial, int, list[int]]]:
        """Each polynomial, a modulus, and its remainders. The one that holds wherever no other does has none."""
        remainders: dict[Polynomial, list[int]] = {}
        for remainder, polynomial in enumerate(self.polynomials):
            remainders.setdefault(polynomial, []).append(remainder)
        last = next((each for each in remainders if not any(each) or len(remainders) == 1), None)
        cases = [(each, *_shortest(own, self.period)) for each, own in remainders.items() if each is not last]
        return cases if last is None else [*cases, (last, self.period, [])]


def _shortest(remainders: list[int], modulus: int) -> tuple[int, list[int]]:
    """The least modulus that tells these remainders from the others."""
    for count in range(1, len(remainders)):
        step = remainders[count] - remainders[0]
        if step * len(remainders) == modulus * count and remainders[count:] == [r + step for r in remainders[:-count]]:
            return step, remainders[:count]
    return modulus, remainders


def _polynomial(polynomial: Polynomial, latex: bool) -> str:
    """Over one divisor."""
    divisor = math.lcm(*(coefficient.denominator for coefficient in polynomial))
    terms = [(power, int(coefficient * divisor)) for power, coefficient in enumerate(polynomial)]
    above = _sum(reversed(terms), "n", latex)
    return above if divisor == 1 else _fraction(above if latex else _bracketed(above), str(divisor), latex)


def _fraction(above: str, below: str, latex: bool) -> str:
    return rf"\frac{{{above}}}{{{below}}}" if latex else f"{above}/{below}"


def _sum(terms: Iterable[tuple[int, int]], variable: str, latex: bool) -> str:
    words = []
    for power, coefficient in terms:
        if coefficient:
            factors = [str(abs(coefficient))] * (abs(coefficient) != 1 or not power)
            factors += [_power(variable, power, latex)] * bool(power)
            words += ["-" if coefficient < 0 else "+", (" " if latex else "*").join(factors)]
    return "-" * (words[:1] == ["-"]) + " ".join(words[1:]) or "0"


def _power(base: str, exponent: int, latex: bool) -> str:
    if exponent == 1:
        return base
    return f"{base}^{{{exponent}}}" if latex else f"{base}^{exponent}" if exponent > 0 else f"{base}^({exponent})"


def _bracketed(text: str) -> str:
    return f"({text})" if " + " in text or " - " in text else text
