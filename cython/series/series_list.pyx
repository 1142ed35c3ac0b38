"""Lists the magic series of an order, in lexicographic order."""
from libc.stdint cimport int16_t, int64_t

from basics cimport address

cdef enum:
    MAX_ORDER = 16
    MAX_POWER = 7  # The sum of 256 seventh powers still fits in 63 bits.
    STEPS_PER_CALL = 4_000_000


cdef class Lister:
    """A depth-first search that pauses whenever its caller's array is full."""

    cdef int order, power, top, depth
    cdef int16_t chosen[MAX_ORDER]
    cdef int64_t missing[MAX_ORDER + 1][MAX_POWER]  # [depth][p]: what the (p + 1)th powers still lack
    cdef int64_t up_to[MAX_POWER][MAX_ORDER * MAX_ORDER + 1]  # [p][v]: the (p + 1)th powers of 1..v, summed

    def __init__(self, int order, int power):
        cdef int p, value, times
        cdef int64_t term
        if not (1 <= order <= MAX_ORDER and 1 <= power <= MAX_POWER):
            raise ValueError("order or power out of range")
        self.order, self.power, self.top = order, power, order * order
        for p in range(power):
            for value in range(1, self.top + 1):
                term = value
                for times in range(p):
                    term *= value
                self.up_to[p][value] = self.up_to[p][value - 1] + term
            self.missing[0][p] = self.up_to[p][self.top] // order
            if self.up_to[p][self.top] % order:
                self.depth = -1

    @property
    def finished(self):
        return self.depth < 0

    def fill(self, target, Py_ssize_t room):
        """Write up to `room` more series as rows of int16, and say how many. It returns within about 50 ms."""
        cdef int16_t* out = <int16_t*>address(target)
        cdef Py_ssize_t written = 0
        cdef int steps = 0, i
        with nogil:
            while self.depth >= 0 and written < room and steps < STEPS_PER_CALL:
                steps += 1
                if self.step():
                    for i in range(self.order):
                        out[written * self.order + i] = self.chosen[i]
                    written += 1
        return written

    cdef inline bint step(self) noexcept nogil:
        """Try the next value at this depth; true if it completes a series."""
        cdef int depth = self.depth, later = self.order - depth - 1, p
        cdef int64_t* sums = self.up_to[0]
        cdef int64_t* lack = self.missing[depth + 1]
        # Skip at once the values so small that even the largest ones could not make up the sum.
        cdef int value = max(self.chosen[depth] + 1, self.missing[depth][0] - sums[self.top] + sums[self.top - later])
        cdef bint reachable = True
        if value + later > self.top:
            self.depth -= 1
            return False
        self.chosen[depth] = value
        for p in range(self.power):
            sums = self.up_to[p]
            lack[p] = self.missing[depth][p] - (sums[value] - sums[value - 1])
            if lack[p] < sums[value + later] - sums[value]:
                self.depth -= 1
                return False
            reachable &= lack[p] <= sums[self.top] - sums[self.top - later]
        if later == 0 or not reachable:
            return reachable
        if self.power == 1 or squares_can_fit(later, lack[0], lack[1], value + 1, self.top):
            self.depth += 1
            self.chosen[depth + 1] = value
        return False


cdef inline bint squares_can_fit(int count, int64_t total, int64_t squares, int low, int high) noexcept nogil:
    """Whether values in low..high with this total could have this sum of squares.

    Equal values have the least, and (x - low)(high - x) >= 0 gives the most.
    """
    return total * total <= count * squares and squares <= (low + high) * total - count * low * high
