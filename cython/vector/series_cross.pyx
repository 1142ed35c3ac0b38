"""The series search at order 5, where whole sets of rows and of columns are matched 256 at a time.

The row and the column through 13 form a cross. Around one there are some hundreds of ways to complete the rows,
and as many for the columns. Any two that meet properly are a semi-magic square, drawn with the cross as row 0
and column 0. Those go through the diagonal stage in blocks, with hardly a branch that depends on one square.
"""
from libc.stdint cimport uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memmove, memset

from basics cimport address, lowest_bit, stopped
from lanes cimport add_bytes, equal, prepare_lanes, subtract_bytes

include "series_bits.pxi"
include "series_outbox.pxi"
include "series_partitions.pxi"
include "series_diagonals.pxi"

prepare_lanes()

cdef enum:
    MIDDLE = 4096  # the bit of the value 13

cdef struct Work:
    Cells cells
    Block block
    Lanes matched[PARTITION_ROOM + 1]
    uint32_t labels[8 * PARTITION_ROOM + 8]
    Side sides[2]
    Outbox outbox
    uint32_t matches[(PARTITION_ROOM + 2) * BLOCK]


cdef void match_block(Lanes* matched, const Side* rows, const uint64_t* column_quads, int count) noexcept nogil:
    """Set matched[r] to those of `count` column partitions that complete row partition r."""
    cdef uint8_t spellings[4][BLOCK]
    cdef Lanes planes[32]  # planes[v] and planes[16 + v] spell, in two bits, the column that holds inner value v
    cdef Lanes meets[3][QUAD_ROOM]
    cdef Lanes plane, low, high, low_b, high_b, low_c, high_c
    cdef uint32_t quad, spelling, places, word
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
            meets[i][j] = ((low_b & high_c) ^ (high_b & low_c)) & ~(low | high)

    for i in range(rows.size):
        places = rows.places[i]
        matched[i] = meets[0][places & 255] & meets[1][places >> 8 & 255] & meets[2][places >> 16]


cdef class Crosses:
    """The tables that all searches share; search/series/cross.py says what they hold."""

    cdef SeriesThrough through[25]
    cdef bint diagonals_count
    cdef uint8_t splits[120]
    cdef uint8_t cliques[4 * CLIQUES]

    def __init__(self, series, bint diagonals, bytes splits, bytes cliques):
        cdef uint32_t mask
        cdef int value
        for mask in series:
            for value in range(25):
                if mask >> value & 1:
                    self.through[value].masks[self.through[value].size] = mask
                    self.through[value].size += 1
        self.diagonals_count = diagonals
        memcpy(self.splits, <const char*>splits, sizeof(self.splits))
        memcpy(self.cliques, <const char*>cliques, sizeof(self.cliques))

    def search(self, uint32_t row, columns, stop, deliver, bytes layouts):
        """Count, and perhaps deliver, the squares whose cross is `row` and one of the array `columns`."""
        cdef const uint32_t* column = <const uint32_t*>address(columns)
        cdef const char* flag = <const char*>address(stop)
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
                    if row & column[i] == MIDDLE and not stopped(flag):
                        found += self.search_cross(work, row, column[i], layout)
                send(&work.outbox)
            return found
        finally:
            free(memory)

    cdef int64_t search_cross(self, Work* work, uint32_t row, uint32_t column, const uint8_t* layouts) except -1 nogil:
        cdef Side* rows = &work.sides[0]
        cdef Side* columns = &work.sides[1]
        cdef bint needs_cells = self.diagonals_count or work.outbox.deliver != NULL
        cdef int64_t found = 0
        cdef int i, first, held = 0, done
        find_partitions(rows, self.through, column ^ MIDDLE, row | column)
        find_partitions(columns, self.through, row ^ MIDDLE, row | column)
        if rows.size > columns.size:  # The longer list fills the lanes better.
            rows, columns = columns, rows
        for i in range(columns.size):
            work.cells.column_quads[i] = quads_of(columns, i)
        if needs_cells:
            describe_cells(&work.cells, rows, columns, row | column)

        for first in range(0, columns.size, 256):
            match_block(work.matched, rows, &work.cells.column_quads[first], min(256, columns.size - first))
            if not needs_cells:
                found += count_bits(work.matched, rows.size)
                continue
            held += list_bits(work.matched, rows.size, first, work.labels, &work.matches[held])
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
        cdef int64_t found
        cdef int i
        if not self.diagonals_count:
            for i in range(count):
                write_square(&work.outbox, &work.cells, matches[i], layouts)
            return count
        sum_rows(&work.block, &work.cells, matches)
        find_magic(&work.block, self.splits)
        if count < BLOCK:
            drop_padding(&work.block, count)
        found = count_pairs(&work.block, self.cliques)
        if work.outbox.deliver:
            write_pairs(&work.outbox, &work.block, &work.cells, matches, self.cliques, layouts)
        return found
