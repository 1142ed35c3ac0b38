"""Rational generating functions whose denominators are products of factors 1 - t^d, in exact integers.

SymPy would take longer to import than most of them take to derive, and minutes to add up thousands.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import accumulate, pairwise
from operator import add, or_, sub
from typing import NamedTuple

_TERMS_PER_HALVING = 20
"""To reach a distant term by halving costs about as much as to expand so many times the function's own length."""


class GeneratingFunction(NamedTuple):
    """t^shift * (numerator[0] + numerator[1] * t + ...) / the product of 1 - t^d for d in the denominator."""

    numerator: tuple[int, ...]
    denominator: tuple[int, ...] = ()
    shift: int = 0

    @property
    def period(self) -> int:
        return math.lcm(*self.denominator)

    @property
    def valid_from(self) -> int:
        """The least n from which the terms are those of the quasi-polynomial."""
        return self.shift + len(self.numerator) - sum(self.denominator)

    def term(self, n: int) -> int:
        return self.terms(range(n, n + 1))[0]

    def terms(self, wanted: range) -> list[int]:
        """The coefficients of these powers of t, which ascend."""
        length = max(0, wanted[-1] + 1 - self.shift) if wanted else 0
        if length > _TERMS_PER_HALVING * len(wanted) * (len(self.numerator) + sum(self.denominator)):
            return list(map(self._distant_term, wanted))
        series = times_factors(self.numerator, length, _quotient((), self.denominator))
        return [series[n - self.shift] if n >= self.shift else 0 for n in wanted]

    def over(self, denominator: tuple[int, ...]) -> "GeneratingFunction":
        """The same function with another denominator, which must have all its poles."""
        length = len(self.numerator) + sum(denominator) - sum(self.denominator)
        numerator = times_factors(self.numerator, length, _quotient(denominator, self.denominator))
        return GeneratingFunction(tuple(numerator), denominator, self.shift)

    def polynomials(self) -> list[tuple[Fraction, ...]]:
        """The quasi-polynomial: for each remainder of n modulo the period, the coefficients from n^0."""
        period, points = self.period, max(1, len(self.denominator))
        first = -(-self.valid_from // period) * period
        values = self.terms(range(first, first + period * points))
        return [_through(values[rest::period], first + rest, period) for rest in range(period)]

    def _distant_term(self, n: int) -> int:
        """Make the denominator a function of t^2, keep the powers with the parity of n, and halve (Bostan and Mori)."""
        numerator, denominator, n = list(self.numerator), self.denominator, n - self.shift
        while n > 0:
            for exponent in denominator:
                if exponent % 2:
                    numerator = list(map(add, numerator + [0] * exponent, [0] * exponent + numerator))
            numerator, n = numerator[n % 2 :: 2], n // 2
            denominator = tuple(exponent if exponent % 2 else exponent // 2 for exponent in denominator)
        return numerator[0] if numerator and n == 0 else 0


def times_factors(series: Sequence[int], length: int, factors: Counter[int]) -> list[int]:
    """So many coefficients of a series times these powers of each 1 - t^d."""
    product = [*series[: max(0, length)], *[0] * (length - len(series))]
    for exponent, power in factors.most_common():
        for _ in range(power):
            product[exponent:] = map(sub, product[exponent:], product[:-exponent])
        for _ in range(-power):
            _divide(product, exponent)
    return product


def shortened(function: GeneratingFunction, other_denominator: Iterable[int]) -> GeneratingFunction:
    """Without the poles that are known to cancel, as the function can also be written over another denominator."""
    return function.over(_denominator_with(_poles(function.denominator) & _poles(other_denominator)))


def weighted_sum(parts: Iterable[tuple[int, GeneratingFunction]]) -> GeneratingFunction:
    """It is not in lowest terms."""
    parts = [(weight, function) for weight, function in parts if weight and function.numerator]
    shift = min((function.shift for _, function in parts), default=0)
    numerators: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for weight, function in parts:
        _add_to(numerators[function.denominator], [weight * k for k in function.numerator], function.shift - shift)
    common, total = _denominator_with(reduce(or_, map(_poles, numerators), Counter())), list[int]()
    for denominator, numerator in numerators.items():
        _add_to(total, GeneratingFunction(tuple(numerator), denominator).over(common).numerator)
    return GeneratingFunction(tuple(total), common, shift)


def simplified(function: GeneratingFunction) -> GeneratingFunction:
    """Its one form: every common factor is cancelled, and some are put back to make factors 1 - t^d."""
    used = [power for power, coefficient in enumerate(function.numerator) if coefficient]
    if not used:
        return GeneratingFunction(())
    function = function._replace(numerator=function.numerator[used[0] : used[-1] + 1], shift=function.shift + used[0])
    numerator, poles = list(function.numerator), _poles(function.denominator)
    for order in sorted(poles, reverse=True):
        inverse = _over_cyclotomic(order)
        degree = -sum(exponent * power for exponent, power in inverse.items())
        # A quotient that is a polynomial ends so many coefficients sooner.
        while poles[order] and not any((quotient := times_factors(numerator, len(numerator), inverse))[-degree:]):
            numerator, poles[order] = quotient[:-degree], poles[order] - 1
    return function.over(_denominator_with(+poles))


def _poles(denominator: Iterable[int]) -> Counter[int]:
    """For each order of a root of unity, how many of the factors vanish there."""
    return Counter(order for exponent in denominator for order in _divisors(exponent))


def _denominator_with(poles: Counter[int]) -> tuple[int, ...]:
    exponents = []
    while poles:
        exponents.append(max(poles))
        poles = poles - _poles(exponents[-1:])
    return tuple(sorted(exponents))


def _quotient(above: Iterable[int], below: Iterable[int]) -> Counter[int]:
    factors = Counter(above)
    factors.subtract(below)
    return factors


@lru_cache(maxsize=4096)
def _divisors(number: int) -> frozenset[int]:
    small = [each for each in range(1, math.isqrt(number) + 1) if number % each == 0]
    return frozenset([*small, *(number // each for each in small)])


@lru_cache(maxsize=4096)
def _over_cyclotomic(order: int) -> Counter[int]:
    """1 over the polynomial whose roots are the roots of unity of this order, as the power of each 1 - t^d."""
    factors = Counter({order: -1})
    for divisor in _divisors(order) - {order}:
        factors.subtract(_over_cyclotomic(divisor))
    return factors


def _divide(series: list[int], exponent: int) -> None:
    """By 1 - t^exponent, in place, in whichever way takes fewer slices."""
    if exponent**2 < len(series):
        for rest in range(exponent):
            series[rest::exponent] = accumulate(series[rest::exponent])
    else:
        for start in range(exponent, len(series), exponent):
            block = slice(start, start + exponent)
            series[block] = map(add, series[block], series[start - exponent : start])


def _add_to(total: list[int], polynomial: Sequence[int], shift: int = 0) -> None:
    end = shift + len(polynomial)
    total += [0] * (end - len(total))
    total[shift:end] = map(add, total[shift:end], polynomial)


def _through(values: list[int], start: int, step: int) -> tuple[Fraction, ...]:
    """The polynomial with these values at start, start + step, and so on, by Newton's differences."""
    differences = []
    while values:
        differences.append(values[0])
        values = [after - before for before, after in pairwise(values)]
    coefficients, scale = [differences.pop()], 1
    for order, difference in reversed(list(enumerate(differences))):
        root, scale = start + order * step, scale * (order + 1) * step
        coefficients = list(map(sub, [difference * scale, *coefficients], [*(root * k for k in coefficients), 0]))
    return tuple(Fraction(coefficient, scale) for coefficient in coefficients)
