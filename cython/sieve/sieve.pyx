# Compiled once for each instruction set.
"""Finds which images of some squares pass linear tests, a tile of squares at a time."""

from basics cimport address
from libc.stdint cimport int16_t, uint8_t, uint32_t
from libc.string cimport memset

cdef enum:
    TILE = 256
    MAX_CELLS = 32


cdef struct Sieve:
    const int16_t* tests  # for each: a coefficient for each cell, and a constant that must bring the sum to 0
    const uint8_t* permitted  # by cell and value
    int test_count, size
    const uint8_t* tile
    int count
    uint32_t ready  # a bit for each of the columns that holds this tile's cells
    int16_t columns[MAX_CELLS][TILE]
    int16_t passed[TILE]


cdef inline const int16_t* column(Sieve* sieve, int cell) noexcept nogil:
    """One cell of each square. Most tests need only a few."""
    cdef const uint8_t* source = sieve.tile + cell
    cdef int i, size = sieve.size
    if not sieve.ready >> cell & 1:
        sieve.ready |= 1U << cell
        for i in range(sieve.count):
            sieve.columns[cell][i] = source[i * size]
    return sieve.columns[cell]


cdef inline int count_passed(const Sieve* sieve) noexcept nogil:
    cdef int16_t passed = 0
    cdef int i
    for i in range(TILE):
        passed += sieve.passed[i]
    return passed


cdef int run_tests(Sieve* sieve, const uint8_t* permutation) noexcept nogil:
    """How many pass. The loops over a tile have a fixed length and no branch, so the C compiler vectorises them."""
    cdef int16_t sums[TILE]
    cdef int16_t coefficient
    cdef const int16_t* test = sieve.tests
    cdef const int16_t* values
    cdef int i, cell, _
    for i in range(TILE):
        sieve.passed[i] = i < sieve.count
    for _ in range(sieve.test_count):
        for i in range(TILE):
            sums[i] = test[sieve.size]
        for cell in range(sieve.size):
            coefficient = test[cell]
            if coefficient:
                values = column(sieve, permutation[cell])
                for i in range(TILE):
                    sums[i] += coefficient * values[i]
        for i in range(TILE):
            sieve.passed[i] &= sums[i] == 0
        if not count_passed(sieve):
            return 0
        test += sieve.size + 1
    for cell in range(sieve.size):
        if not sieve.permitted[256 * cell]:  # The place of the value 0 says whether all are permitted.
            values = column(sieve, permutation[cell])
            for i in range(sieve.count):
                sieve.passed[i] &= sieve.permitted[256 * cell + values[i]]
    return count_passed(sieve)


def sift(squares, permutations, tests, permitted, out):
    """How many images of the int8 squares pass. If `out` is not None, they are also written to it."""
    cdef Sieve sieve
    cdef const uint8_t* orders = <uint8_t*>address(permutations)
    cdef uint8_t* target = NULL if out is None else <uint8_t*>address(out)
    cdef Py_ssize_t left = len(squares), found = 0
    cdef int order_count = len(permutations), size = squares.shape[1], passed, order, cell, i
    assert size <= MAX_CELLS
    sieve.tests, sieve.test_count, sieve.size = <int16_t*>address(tests), len(tests), size
    sieve.permitted, sieve.tile = <uint8_t*>address(permitted), <uint8_t*>address(squares)
    memset(sieve.columns, 0, sizeof(sieve.columns))
    with nogil:
        while left:
            sieve.count, sieve.ready = min(left, TILE), 0
            for order in range(order_count):
                passed = run_tests(&sieve, orders + order * size)
                found += passed
                for i in range(sieve.count if target != NULL and passed else 0):
                    if sieve.passed[i]:
                        for cell in range(size):
                            target[cell] = sieve.tile[i * size + orders[order * size + cell]]
                        target += size
            sieve.tile += sieve.count * size
            left -= sieve.count
    return found
