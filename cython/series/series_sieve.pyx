# Compiled once for each instruction set.
"""Finds which images of some squares pass tests. A square is bytes: each value's rank, from 1.

A test is a sum of terms that must come to 0, and a term looks one cell's rank up in a table. The images of a square
are the lanes of a vector, where the sums are taken modulo 256.
"""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from basics cimport address, lowest_bit, popcount
from lanes cimport *

cdef extern from "unrolling.h":
    pass

cdef enum:
    RANKS = 65
    AT_ONCE = 4  # squares, to share the cost of going through the terms

cdef struct Term:
    uint8_t residues[2][RANKS]  # for a square, and for its complement
    int64_t table[2][RANKS]
    int cell
    bint ends_test


@cython.final
cdef class Sieve:
    cdef Term* terms
    cdef int size, term_count, image_count, padded_count
    cdef bint bytes_are_exact
    cdef bytes images, by_cell

    def __init__(self, images, tests):
        """`images` are permutations of the cells. A test is a list of terms (cell, table); a table goes by rank - 1."""
        cdef Term* term
        self.size, self.image_count = len(images[0]), len(images)
        self.padded_count = self.image_count + VECTOR_BYTES
        self.images = b"".join(map(bytes, images)) + bytes(64)
        self.by_cell = b"".join([bytes(sources) + bytes(VECTOR_BYTES) for sources in zip(*images)])
        self.term_count, self.bytes_are_exact = sum(map(len, tests)), True
        self.terms = term = <Term*>malloc((self.term_count + 1) * sizeof(Term))
        if not term:
            raise MemoryError
        for test in tests:
            least = most = 0
            for cell, table in test:
                term.cell, term.ends_test = cell, False
                for rank, entry in enumerate(table, 1):
                    term.table[0][rank] = term.table[1][self.size + 1 - rank] = entry
                    term.residues[0][rank] = term.residues[1][self.size + 1 - rank] = entry & 255
                least, most = least + min(table), most + max(table)
                term += 1
            (term - 1).ends_test = True
            self.bytes_are_exact &= -256 < least and most < 256

    def __dealloc__(self):
        free(self.terms)

    def sift(self, squares, bint complements, out):
        """How many images pass, of the complements too if asked. Any `out` gets them, and needs 64 spare bytes."""
        cdef Py_ssize_t count = len(squares) // self.size, first = 0, found = 0
        cdef bytes padded = b"".join([squares, b"\1" * (AT_ONCE * self.size + 64)])
        cdef const uint8_t* square = padded
        cdef const uint8_t* images = self.images
        cdef const uint8_t* by_cell = self.by_cell
        cdef uint8_t* target = NULL if out is None else <uint8_t*>address(out)
        cdef uint64_t passed[AT_ONCE][2]
        cdef uint64_t present, left
        cdef const uint8_t* image
        cdef const uint8_t* own
        cdef int start, i, side
        cdef bint in_lanes = self.size < PERMUTED_BYTES
        cdef bint only_counts = in_lanes and self.bytes_are_exact and target == NULL
        with nogil:
            while first < count:
                start = 0
                while start < self.image_count:
                    present = ~0ULL >> (64 - min(VECTOR_BYTES, self.image_count - start))
                    for i in range(AT_ONCE):
                        passed[i][0] = present if first + i < count else 0
                        passed[i][1] = passed[i][0] if complements else 0
                    if in_lanes:
                        self.test_in_lanes(square, by_cell + start, passed)
                    for i in range(AT_ONCE):
                        for side in range(2):
                            left = passed[i][side]
                            if only_counts:
                                found += popcount(left)
                                continue
                            while left:
                                image, left = images + (start + lowest_bit(left)) * self.size, left & (left - 1)
                                own = square + i * self.size
                                if (in_lanes and self.bytes_are_exact) or self.passes(own, image, side):
                                    if target:
                                        write_image(own, image, self.size, side, target + found * self.size)
                                    found += 1
                    start += VECTOR_BYTES
                first, square = first + AT_ONCE, square + AT_ONCE * self.size
        return found

    cdef inline void test_in_lanes(
        self, const uint8_t* squares, const uint8_t* by_cell, uint64_t[2]* passed
    ) noexcept nogil:
        cdef const Term* term = self.terms
        cdef const Term* end = term + self.term_count
        cdef Lanes sums[AT_ONCE][2]
        cdef Lanes sources, ranks
        cdef uint64_t any_passed = 1
        cdef int i, side
        while term < end and any_passed:
            for i in range(AT_ONCE):
                sums[i][0] = sums[i][1] = splat(0)
            while True:
                sources = load(by_cell + term.cell * self.padded_count)
                for i in range(AT_ONCE):
                    ranks = permute_bytes(squares + i * self.size, sources)
                    for side in range(2):
                        sums[i][side] = add_bytes(sums[i][side], permute_bytes(term.residues[side], ranks))
                term += 1
                if (term - 1).ends_test:
                    break
            any_passed = 0
            for i in range(AT_ONCE):
                for side in range(2):
                    passed[i][side] &= zero_bytes(sums[i][side])
                    any_passed |= passed[i][side]

    cdef inline bint passes(self, const uint8_t* square, const uint8_t* image, int side) noexcept nogil:
        cdef int64_t total = 0
        cdef int i
        for i in range(self.term_count):
            total += self.terms[i].table[side][square[image[self.terms[i].cell]]]
            if self.terms[i].ends_test and total:
                return False
        return True


cdef inline void write_image(
    const uint8_t* square, const uint8_t* image, int size, bint complement, uint8_t* out
) noexcept nogil:
    """It may read and write 64 bytes."""
    cdef Lanes ranks
    cdef int part, cell
    if size <= PERMUTED_BYTES:
        for part in range(PERMUTED_BYTES // VECTOR_BYTES):
            ranks = permute_bytes(square, load(image + VECTOR_BYTES * part))
            ranks = subtract_bytes(splat((size + 1) * 0x01010101), ranks) if complement else ranks
            store(out + VECTOR_BYTES * part, ranks)
    else:
        for cell in range(size):
            out[cell] = size + 1 - square[image[cell]] if complement else square[image[cell]]
