# Compiled once for each instruction set.
"""The series search at order 5, where whole sets of rows and of columns are matched 256 at a time.

The row and the column through 13 form a cross. Around one there are some hundreds of ways to complete the rows,
and as many for the columns. Any two that meet properly are a semi-magic square, drawn with the cross as row 0
and column 0. Those go through the diagonal stage in blocks, with hardly a branch that depends on one square.
"""
from libc.stdint cimport uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memmove, memset

from basics cimport address, lowest_bit, stopped
from lanes cimport add_bytes, equal, prepare_lanes, subtract_bytes

include "series_bits.pxi"
include "series_outbox.pxi"
include "series_partitions.pxi"
include "series_diagonals.pxi"

prepare_lanes()

cdef enum:
    MIDDLE = 4096  # the bit of the value 13
    WHOLE = 1  # the part of a cross that `keep_by_complement` is not asked for

cdef struct Work:
    Cells cells
    Block block
    Lanes meets[3][QUAD_ROOM]
    Queue queue
    Side sides[2]
    Outbox outbox
    uint32_t matches[(PARTITION_ROOM + 2) * BLOCK]


cdef void find_meetings(Work* work, const Side* rows, const uint64_t* column_quads, int count) noexcept nogil:
    """Set meets[i][j] to those of `count` column partitions that the jth quad of row i meets in every column."""
    cdef uint8_t spellings[4][BLOCK]
    cdef Lanes planes[32]  # planes[v] and planes[16 + v] spell, in two bits, the column that holds inner value v
    cdef Lanes plane, low, high, low_b, high_b, low_c, high_c
    cdef uint32_t quad, spelling, word
    cdef int i, j, part, a, b, c, d
    memset(spellings, 0, sizeof(spellings))  # All in one column: the padding matches nothing.
    for i in range(count):
        spelling = <uint32_t>column_quads[i] | <uint16_t>(column_quads[i] >> 32) * 0x10001U
        spellings[0][i], spellings[1][i] = spelling, spelling >> 8
        spellings[2][i], spellings[3][i] = spelling >> 16, spelling >> 24
    for part in range(4):
        for i in range(8):
            plane = load(&spellings[part][32 * i])
            for j in range(7, -1, -1):
                word = byte_top_bits(plane)
                memcpy(<uint32_t*>&planes[8 * part + j] + i, &word, 4)
                plane = plane + plane

    # A row meets every column once if three of its values are in different columns, and all four spellings cancel.
    for i in range(3):
        for j in range(rows.lines[i].size):
            quad = rows.lines[i].quads[j]
            a, quad = lowest_bit(quad), quad & (quad - 1)
            b, quad = lowest_bit(quad), quad & (quad - 1)
            c, d = lowest_bit(quad), lowest_bit(quad & (quad - 1))
            low_b, high_b = planes[a] ^ planes[b], planes[16 + a] ^ planes[16 + b]
            low_c, high_c = planes[a] ^ planes[c], planes[16 + a] ^ planes[16 + c]
            low, high = low_b ^ planes[c] ^ planes[d], high_b ^ planes[16 + c] ^ planes[16 + d]
            work.meets[i][j] = ((low_b & high_c) ^ (high_b & low_c)) & ~(low | high)


cdef inline Lanes completions(const Work* work, const Side* rows, size_t partition) noexcept nogil:
    cdef size_t places = rows.places[partition]
    return work.meets[0][places & 255] & work.meets[1][places >> 8 & 255] & work.meets[2][places >> 16]


cdef int count_matches(const Work* work, const Side* rows) noexcept nogil:
    cdef Lanes counts
    cdef int first, i, found = 0
    for first in range(0, rows.size, 31):
        counts = splat(0)
        for i in range(first, min(first + 31, rows.size)):
            counts = add_popcounts(counts, completions(work, rows, i))
        found += sum_bytes(counts)
    return found


cdef int list_matches(Work* work, const Side* rows, int first, uint32_t* matches) noexcept nogil:
    cdef Lanes label = splat(first)
    cdef size_t i, queued = 0
    for i in range(<size_t>rows.size):
        queued = enqueue(&work.queue, queued, completions(work, rows, i), label, 5)
        label = label + splat(1 << 16)
    return list_bits(&work.queue, queued, matches)


cdef class Crosses:
    """The tables that all searches share; engines/series/cross.py says what they hold."""

    cdef SeriesThrough through[25]
    cdef bint diagonals_count
    cdef uint8_t splits[120]
    cdef uint16_t cliques[4 * CLIQUES]

    def __init__(self, series, bint diagonals, bytes splits, cliques):
        cdef uint32_t mask
        cdef int value
        for mask in series:
            for value in range(25):
                if mask >> value & 1:
                    self.through[value].masks[self.through[value].size] = mask
                    self.through[value].size += 1
        self.diagonals_count = diagonals
        memcpy(self.splits, <const char*>splits, sizeof(self.splits))
        memcpy(self.cliques, address(cliques), sizeof(self.cliques))

    def search(self, uint32_t row, columns, int part, stop, deliver, bytes layouts):
        """Count, and perhaps deliver, the squares whose cross is `row` and one of the array `columns`."""
        cdef const uint32_t* column = <const uint32_t*>address(columns)
        cdef int64_t* stop_time = <int64_t*>address(stop)
        cdef const uint8_t* layout = layouts
        cdef int i, count = len(columns)
        cdef int64_t found = 0
        cdef char* memory = <char*>malloc(sizeof(Work) + 64)
        if not memory:
            raise MemoryError
        cdef Work* work = <Work*>(memory + (-<size_t>memory & 63))
        try:
            open_outbox(&work.outbox, deliver, 25)
            with nogil:
                for i in range(count):
                    if row & column[i] == MIDDLE and not stopped(stop_time):
                        found += self.search_cross(work, row, column[i], part, layout)
                send(&work.outbox)
            return found
        finally:
            free(memory)

    cdef int64_t search_cross(
        self, Work* work, uint32_t row, uint32_t column, int part, const uint8_t* layouts
    ) except -1 nogil:
        cdef Side* rows = &work.sides[0]
        cdef Side* columns = &work.sides[1]
        cdef bint needs_cells = self.diagonals_count or work.outbox.deliver != NULL
        cdef int64_t found = 0
        cdef int i, first, held = 0, done
        find_partitions(rows, &work.queue, self.through, column ^ MIDDLE, row | column)
        find_partitions(columns, &work.queue, self.through, row ^ MIDDLE, row | column)
        if part != WHOLE:
            keep_by_complement(rows, part)
        if rows.size > columns.size:  # The longer list fills the lanes better.
            rows, columns = columns, rows
        for i in range(columns.size):
            work.cells.column_quads[i] = quads_of(columns, i)
        if needs_cells:
            describe_cells(&work.cells, rows, columns, row | column)

        for first in range(0, columns.size, 256):
            find_meetings(work, rows, &work.cells.column_quads[first], min(256, columns.size - first))
            if not needs_cells:
                found += count_matches(work, rows)
                continue
            held += list_matches(work, rows, first, &work.matches[held])
            done = held - held % BLOCK
            for i in range(0, done, 256):
                found += self.finish(work, &work.matches[i], BLOCK, layouts)
            held -= done
            memmove(work.matches, &work.matches[done], held * sizeof(uint32_t))
        if held:
            memset(&work.matches[held], 0, (BLOCK - held) * sizeof(uint32_t))
            found += self.finish(work, work.matches, held, layouts)
        return found

    cdef int64_t finish(self, Work* work, const uint32_t* matches, int count, const uint8_t* layouts) except -1 nogil:
        """Take a block of semi-magic squares through the diagonal stage, if there is one."""
        cdef int i
        if not self.diagonals_count:
            for i in range(count):
                write_square(&work.outbox, &work.cells, matches[i], layouts)
            return count
        sum_rows(&work.block, &work.cells, matches)
        find_magic(&work.block, self.splits)
        if count < BLOCK:
            drop_padding(&work.block, count)
        if work.outbox.deliver:
            return write_pairs(&work.outbox, &work.block, &work.queue, &work.cells, matches, self.cliques, layouts)
        return count_pairs(&work.block, self.cliques)
