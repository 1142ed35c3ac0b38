# Compiled once for each instruction set.
"""Finds which images of some squares pass linear tests, a tile of squares at a time."""

from basics cimport address
from libc.stdint cimport int16_t, uint8_t

cdef enum:
    TILE = 256
    MAX_CELLS = 32


cdef struct Sieve:
    const int16_t* tests  # for each: a coefficient for each cell, a constant, and 1 for "> 0" or 0 for "= 0"
    const uint8_t* permitted  # by cell and value
    int test_count, size
    int16_t columns[MAX_CELLS][TILE]
    int16_t passed[TILE]


cdef void run_tests(Sieve* sieve, const uint8_t* permutation, int count) noexcept nogil:
    """The loops over a tile have a fixed length and no branch, so the C compiler vectorises them."""
    cdef int16_t sums[TILE]
    cdef int16_t coefficient
    cdef const int16_t* test = sieve.tests
    cdef int i, cell, source, _
    for i in range(TILE):
        sieve.passed[i] = i < count
    for _ in range(sieve.test_count):
        for i in range(TILE):
            sums[i] = test[sieve.size]
        for cell in range(sieve.size):
            coefficient, source = test[cell], permutation[cell]
            if coefficient:
                for i in range(TILE):
                    sums[i] += coefficient * sieve.columns[source][i]
        if test[sieve.size + 1]:
            for i in range(TILE):
                sieve.passed[i] &= sums[i] > 0
        else:
            for i in range(TILE):
                sieve.passed[i] &= sums[i] == 0
        test += sieve.size + 2
    for cell in range(sieve.size):
        if not sieve.permitted[256 * cell]:  # The place of the value 0 says whether all are permitted.
            for i in range(count):
                sieve.passed[i] &= sieve.permitted[256 * cell + sieve.columns[permutation[cell]][i]]


def sift(squares, permutations, tests, permitted, out):
    """How many images of the int8 squares pass. If `out` is not None, they are also written to it."""
    cdef Sieve sieve
    cdef const uint8_t* source = <uint8_t*>address(squares)
    cdef const uint8_t* orders = <uint8_t*>address(permutations)
    cdef uint8_t* target = NULL if out is None else <uint8_t*>address(out)
    cdef Py_ssize_t left = len(squares), found = 0
    cdef int order_count = len(permutations), size = squares.shape[1], count, order, cell, i
    assert size <= MAX_CELLS
    sieve.tests, sieve.test_count, sieve.size = <int16_t*>address(tests), len(tests), size
    sieve.permitted = <uint8_t*>address(permitted)
    with nogil:
        while left:
            count = min(left, TILE)
            for i in range(TILE):
                for cell in range(size):
                    sieve.columns[cell][i] = source[i * size + cell] if i < count else 0
            for order in range(order_count):
                run_tests(&sieve, orders + order * size, count)
                for i in range(TILE):
                    found += sieve.passed[i]
                for i in range(count if target != NULL else 0):
                    if sieve.passed[i]:
                        for cell in range(size):
                            target[cell] = source[i * size + orders[order * size + cell]]
                        target += size
            source += count * size
            left -= count
    return found
