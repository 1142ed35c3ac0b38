"""Lists the magic series of some ascending values, in lexicographic order, as the values' ranks from 1."""
from libc.stdint cimport int16_t, int64_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from basics cimport address, lowest_bit, popcount

cdef enum:
    MAX_ORDER = 16
    MAX_POWER = 7  # The sum of the normal values' seventh powers still fits in 63 bits.
    BLOCK = 32_768
    STEPS_PER_CALL = 4_000_000


cdef class Lister:
    """A depth-first search that gives its series in blocks."""

    cdef int order, power, top, depth
    cdef int16_t chosen[MAX_ORDER]
    cdef int64_t missing[MAX_ORDER + 1][MAX_POWER]  # [depth][p]: what the (p + 1)th powers still lack
    cdef int64_t up_to[MAX_POWER][MAX_ORDER * MAX_ORDER + 1]  # [p][v]: the first v values' (p + 1)th powers

    def __init__(self, int order, int power, values):
        cdef int p, rank
        if not (1 <= order <= MAX_ORDER and 1 <= power <= MAX_POWER):
            raise ValueError("order or power out of range")
        self.order, self.power, self.top = order, power, order * order
        for p in range(power):
            for rank in range(self.top):
                self.up_to[p][rank + 1] = self.up_to[p][rank] + values[rank] ** <object>(p + 1)
            self.missing[0][p] = self.up_to[p][self.top] // order
            if self.up_to[p][self.top] % order:
                self.depth = -1

    def __iter__(self):
        return self

    def __next__(self):
        """Some more series, or none if it meets none within about 50 ms, as the bytes of rows of int16."""
        cdef int16_t out[BLOCK]
        cdef int steps = 0, written = 0
        if self.depth < 0:
            raise StopIteration
        with nogil:
            while self.depth >= 0 and written + self.order <= BLOCK and steps < STEPS_PER_CALL:
                steps += 1
                if self.step():
                    memcpy(out + written, self.chosen, 2 * self.order)
                    written += self.order
        return (<char*>out)[: 2 * written]

    cdef inline int64_t value_of(self, int rank) noexcept nogil:
        return self.up_to[0][rank] - self.up_to[0][rank - 1]

    cdef inline bint step(self) noexcept nogil:
        """Try the next value at this depth; true if it completes a series."""
        cdef int depth = self.depth, later = self.order - depth - 1, p
        cdef int64_t* sums = self.up_to[0]
        cdef int64_t* lack = self.missing[depth + 1]
        cdef int64_t least = self.missing[depth][0] - sums[self.top] + sums[self.top - later]
        cdef int rank = self.chosen[depth] + 1
        cdef bint reachable = True
        # Skip at once the values so small that even the largest ones could not make up the sum.
        while rank <= self.top and self.value_of(rank) < least:
            rank += 1
        if rank + later > self.top:
            self.depth -= 1
            return False
        self.chosen[depth] = rank
        for p in range(self.power):
            sums = self.up_to[p]
            lack[p] = self.missing[depth][p] - (sums[rank] - sums[rank - 1])
            if lack[p] < sums[rank + later] - sums[rank]:
                self.depth -= 1
                return False
            reachable &= lack[p] <= sums[self.top] - sums[self.top - later]
        if later == 0 or not reachable:
            return reachable
        if self.power == 1 or squares_can_fit(
            later, lack[0], lack[1], self.value_of(rank + 1), self.value_of(self.top)
        ):
            self.depth += 1
            self.chosen[depth + 1] = rank
        return False


cdef inline bint squares_can_fit(int count, int64_t total, int64_t squares, int64_t low, int64_t high) noexcept nogil:
    """Whether values in low..high with this total could have this sum of squares.

    Equal values have the least, and (x - low)(high - x) >= 0 gives the most.
    """
    return total * total <= count * squares and squares <= (low + high) * total - count * low * high


cdef int irregularity(uint64_t mask) noexcept nogil:
    """How many different XORs the pairs of values have, counted from 0. Affine spaces over GF(2) have the fewest."""
    cdef uint64_t others, seen = 0
    while mask:
        others = mask
        while others:
            seen |= 1ULL << (lowest_bit(mask) ^ lowest_bit(others))
            others &= others - 1
        mask &= mask - 1
    return popcount(seen)


cdef int compare_triples(const void* first, const void* second) noexcept nogil:
    cdef const uint64_t* a = <const uint64_t*>first
    cdef const uint64_t* b = <const uint64_t*>second
    cdef int i = 0 if a[0] != b[0] else 1 if a[1] != b[1] else 2
    return (a[i] > b[i]) - (a[i] < b[i])


def rank(int order, series, triples):
    """For each series (a row of int16), write two keys and its mask as uint64, and sort those.

    The regular ones come first, each beside its complement.
    """
    cdef const int16_t* values = <const int16_t*>address(series)
    cdef uint64_t[3]* rows = <uint64_t[3]*>address(triples)
    cdef uint64_t mask, mirror
    cdef int count = len(triples) // 3, i, j
    with nogil:
        for i in range(count):
            mask = mirror = 0
            for j in range(i * order, (i + 1) * order):
                mask |= 1ULL << (values[j] - 1)
                mirror |= 1ULL << (order * order - values[j])
            rows[i][0], rows[i][1], rows[i][2] = irregularity(min(mask, mirror)), min(mask, mirror), mask
        qsort(rows, count, sizeof(rows[0]), compare_triples)
