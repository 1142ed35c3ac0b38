# Finds which partitions of the rows and of the columns meet properly, and so make a semi-magic square. The columns'
# partitions are taken a strip at a time, with a bit for each.
from libc.stdint cimport uint8_t, uint32_t

from basics cimport lowest_bit
from bit_queue cimport *
from frames cimport *
from lanes cimport *
from partitions cimport *

cdef enum:
    PER_VECTOR = 32 * LANES  # Partition LANES * b + k of them is bit b of lane k.
    STRIP_VECTORS = 2

cdef struct Strip:
    Lanes meets[3][QUAD_ROOM][STRIP_VECTORS]  # [i][j]: those that the jth quad of row i meets in every column


cdef inline void swap_bits(Lanes* low, Lanes* high, int distance, uint32_t pattern) noexcept nogil:
    cdef Lanes different = (low[0] >> distance ^ high[0]) & splat(pattern)
    low[0], high[0] = low[0] ^ different << distance, high[0] ^ different


cdef inline void transpose(const uint32_t* words, Lanes* planes) noexcept nogil:
    """planes[v] gets bit v of PER_VECTOR words. It goes in two rounds, so that each step stays in registers."""
    cdef Lanes part[8]
    cdef int i, j
    for i in range(8):
        for j in range(4):
            part[j] = load(words + LANES * (8 * j + i))
        for j in range(2):
            swap_bits(&part[j], &part[j + 2], 16, 0x0000FFFF)
        for j in range(2):
            swap_bits(&part[2 * j], &part[2 * j + 1], 8, 0x00FF00FF)
        for j in range(4):
            planes[8 * j + i] = part[j]
    for i in range(4):
        for j in range(8):
            part[j] = planes[8 * i + j]
        for j in range(4):
            swap_bits(&part[j], &part[j + 4], 4, 0x0F0F0F0F)
        for j in range(4):
            swap_bits(&part[j + (j & 2)], &part[j + (j & 2) + 2], 2, 0x33333333)
        for j in range(4):
            swap_bits(&part[2 * j], &part[2 * j + 1], 1, 0x55555555)
        for j in range(8):
            planes[8 * i + j] = part[j]


cdef inline void find_meetings(Strip* strip, const Side* rows, const uint32_t* spellings, int vectors) noexcept nogil:
    """A row meets every column once if three of its values are in different columns, and all four spellings cancel."""
    cdef Lanes planes[STRIP_VECTORS][32]
    cdef Lanes low, high, low_b, high_b, low_c, high_c
    cdef const Lanes* plane
    cdef uint32_t quad
    cdef size_t i, j, a, b, c, d
    cdef int vector
    for vector in range(vectors):
        transpose(spellings + PER_VECTOR * vector, planes[vector])
    for i in range(3):
        for j in range(<size_t>rows.lines[i].size):
            quad = rows.lines[i].quads[j]
            a, quad = lowest_bit(quad), quad & (quad - 1)
            b, quad = lowest_bit(quad), quad & (quad - 1)
            c, d = lowest_bit(quad), lowest_bit(quad & (quad - 1))
            for vector in range(vectors):
                plane = planes[vector]
                low_b, high_b = plane[a] ^ plane[b], plane[16 + a] ^ plane[16 + b]
                low_c, high_c = plane[a] ^ plane[c], plane[16 + a] ^ plane[16 + c]
                low, high = low_b ^ plane[c] ^ plane[d], high_b ^ plane[16 + c] ^ plane[16 + d]
                strip.meets[i][j][vector] = ((low_b & high_c) ^ (high_b & low_c)) & ~(low | high)


cdef inline Lanes matches_of(const Strip* strip, const uint32_t* places, int vector) noexcept nogil:
    cdef const uint8_t* place = <const uint8_t*>places
    return strip.meets[0][place[0]][vector] & strip.meets[1][place[1]][vector] & strip.meets[2][place[2]][vector]


cdef inline int count_matches(const Strip* strip, const Side* rows, int vectors) noexcept nogil:
    cdef Lanes counts, found = splat(0)
    cdef int first, i, vector
    for first in range(0, rows.size, 15):
        counts = splat(0)
        for i in range(first, min(first + 15, rows.size)):
            for vector in range(vectors):
                counts = add_popcounts(counts, matches_of(strip, rows.places + i, vector))
        found = found + byte_sums(counts)
    return sum_lanes(found)


cdef inline size_t queue_matches(
    BitQueue* queue, size_t queued, const Strip* strip, const Side* rows,
    size_t start, size_t end, uint32_t first, int vectors
) noexcept nogil:
    """For some of the row partitions, queue the places of the columns' that match, loaded with the row's spelling."""
    cdef Lanes labels = splat(first) + lane_numbers(), back
    cdef size_t i
    for i in range(start, end):
        back = matches_of(strip, rows.places + i, 1) if vectors == 2 else splat(0)
        queued = enqueue(queue, queued, matches_of(strip, rows.places + i, 0), back, labels, splat(rows.spellings[i]))
    return queued
