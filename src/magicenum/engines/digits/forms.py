"""The linear forms of the digits of a cell's number. A form is numbered by its coefficients, as a cell is."""

import math

import numpy as np
from numpy.typing import NDArray

from magicenum.engines.digits.place_values import Integers
from magicenum.model.numbers import prime_factors

Mask = NDArray[np.bool_]


class Forms:
    def __init__(self, size: int, base: int) -> None:
        self.size, self.base, self.depth = size, base, round(math.log(size, base))
        self.shape = (base,) * self.depth
        self.digits = np.indices(self.shape).reshape(self.depth, size).T.copy()
        self._multiples = np.array([self._numbers(self.digits * (base // prime)) for prime in set(prime_factors(base))])

    def classes(self, form: int) -> Integers:
        """That of each cell under a form; and so, by symmetry, that of one cell under each form."""
        return np.asarray(self.digits @ self.digits[form] % self.base)

    def widened(self, span: Integers, form: int) -> Integers:
        """Every combination of these forms and one more."""
        multiples = np.multiply.outer(np.arange(self.base), self.digits[form])
        return self._numbers(self.digits[span, None] + multiples).ravel()

    def independent_of(self, span: Integers) -> Mask:
        """Which forms have no multiple in the span, but for 0 times themselves."""
        outside = np.ones(self.size, bool)
        outside[span] = False
        return np.asarray(outside[self._multiples].all(axis=0))

    def class_sums(self, weights: Integers) -> Integers:
        """For each form and each of its classes, the total weight of the cells, modulo 2^64.

        It takes one digit at a time, as a fast Fourier transform does.
        """
        base, steps = self.base, np.arange(self.base)
        sums = np.zeros((self.size, base), np.int64)
        sums[:, 0] = weights
        earlier = (steps - np.multiply.outer(steps, steps)[:, :, None]) % base  # By digit, coefficient and class.
        for _ in range(self.depth):
            parts = sums.reshape(base, -1, base)
            sums = sum((parts[digit].take(earlier[digit], 1) for digit in range(1, base)), parts[0][:, None])
        return sums.reshape(self.size, base)

    def with_a_wave(self, one: NDArray[np.float64], other: NDArray[np.float64]) -> Mask:
        """Along which forms some sine wave of one period obeys the equations, given two random combinations of them."""
        first, second = (np.fft.fftn(weights.reshape(self.shape)).ravel() for weights in (one, other))
        return np.asarray(abs((first * second.conj()).imag) < 1e-9 * np.linalg.norm(one) * np.linalg.norm(other))

    def _numbers(self, digits: Integers) -> Integers:
        return digits % self.base @ self.base ** np.arange(self.depth)[::-1]
