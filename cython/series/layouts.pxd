# Writes out the frame kernel's squares, with each value as its rank from 1.
#
# A square's source is 64 bytes: the hashes of its inner cells, and then 16, 17, ... for the frame's cells by rows.
# A layout has the place there of each cell, for the order of the lines that makes two permutations the diagonals.
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from basics cimport lowest_bit
from bit_queue cimport *
from diagonals cimport *
from frames cimport *
from lanes cimport *
from outbox cimport *

cdef enum:
    SOURCES = 64
    BUNDLES_QUEUED_AT_ONCE = 150

cdef struct Writer:
    # Squares wait here, as a vector that is read just after part of it was written is slow to come.
    uint8_t sources[SOURCES + 6][64]
    uint32_t layout_of[SOURCES + 6]
    uint8_t ranks[64]  # for each byte of a source
    uint32_t rows[8][VECTOR_BYTES]  # the block's spellings
    uint32_t columns[8][VECTOR_BYTES]
    uint32_t hits[BIT_QUEUE_ROOM]
    uint32_t hit_bundles[BIT_QUEUE_ROOM]
    const uint8_t* layouts  # 64 bytes for each of each bundle's six pairs: ab, ac, ad, bc, bd, cd
    int order
    BitQueue queue
    Outbox outbox


cdef inline void open_writer(Writer* writer, object deliver, const uint8_t* layouts, int order) noexcept:
    cdef int i, j
    open_outbox(&writer.outbox, deliver, order * order)
    writer.layouts, writer.order = layouts, order
    for i in range(SOURCES + 6 if writer.outbox.deliver else 0):
        for j in range(64):
            writer.sources[i][j] = j


cdef inline void add_source(
    Writer* writer, size_t place, uint32_t rows, uint32_t columns, uint32_t layout
) noexcept nogil:
    hash_square(rows, columns, writer.sources[place])
    writer.layout_of[place] = layout


cdef inline int write_sources(Writer* writer, int count) except -1 nogil:
    cdef uint8_t* square = next_squares(&writer.outbox, count)
    cdef const uint8_t* layout
    cdef Lanes picked
    cdef int i, part, cell, cells = writer.outbox.cells
    for i in range(count):
        layout = writer.layouts + 64 * writer.layout_of[i]
        if cells <= PERMUTED_BYTES:
            for part in range(PERMUTED_BYTES // VECTOR_BYTES):
                picked = permute_bytes(writer.sources[i], load(layout + VECTOR_BYTES * part))
                store(square + VECTOR_BYTES * part, permute_bytes(writer.ranks, picked))
        else:
            for cell in range(cells):
                square[cell] = writer.ranks[writer.sources[i][layout[cell]]]
        square += cells
    return 0


cdef inline int write_matches(Writer* writer, const uint32_t* rows, const uint32_t* columns, int count) except -1 nogil:
    """Semi-magic squares, at most SOURCES of them, by the first layout."""
    cdef int i
    for i in range(count):
        add_source(writer, i, rows[i], columns[i], 0)
    return write_sources(writer, count)


cdef inline int write_hits(Writer* writer, const Block* block, const uint16_t* bundles, size_t count) except -1 nogil:
    """A hit is a bit of the word that two bundles share. Returns how many squares the hits make."""
    # From a bit for each of a bundle's members to a bit for each of its pairs.
    cdef const uint8_t* pairs_among = b"\x00\x00\x00\x01\x00\x02\x08\x0b\x00\x04\x10\x15\x20\x26\x38\x3f"
    cdef uint32_t hit, number, byte, square, rows, columns, members, pairs
    cdef uint32_t counted = 0b111111 if writer.order & 1 else 0b110100
    cdef const uint16_t* bundle
    cdef const uint8_t* magic
    cdef size_t i, waiting = 0, found = 0
    for i in range(count):
        hit = writer.hits[i]
        number, byte = writer.hit_bundles[i] + (hit >> 5 & 1), (hit >> 6 << 2) + (hit >> 3 & 3)
        bundle, magic = bundles + 4 * number, <const uint8_t*>block.magic + byte
        members = magic[bundle[0]] | magic[bundle[1]] << 8 | magic[bundle[2]] << 16 | <uint32_t>magic[bundle[3]] << 24
        pairs = pairs_among[(members >> (hit & 7) & 0x01010101U) * 0x10204080U >> 28] & counted
        square = LANES * (hit >> 3 & 3) + (hit >> 6)
        rows, columns = writer.rows[hit & 7][square], writer.columns[hit & 7][square]
        while pairs:
            add_source(writer, waiting, rows, columns, 6 * number + lowest_bit(pairs))
            pairs, waiting = pairs & (pairs - 1), waiting + 1
        if waiting >= SOURCES:
            write_sources(writer, waiting)
            found, waiting = found + waiting, 0
    write_sources(writer, waiting)
    return found + waiting


cdef inline int write_pairs(Writer* writer, const Block* block, const Tables* tables, int order) except -1 nogil:
    """Write a square for each pair of magic permutations that can be the diagonals, and return how many."""
    cdef Pairs one, other
    cdef size_t listed, queued = 0
    cdef int i, end, first = 0, found = 0
    while first < tables.bundle_count:
        end = first + BUNDLES_QUEUED_AT_ONCE
        for i in range(first, end, 2):
            one = pairs_in(block, tables.bundles + 4 * i, order)
            other = pairs_in(block, tables.bundles + 4 * i + 4, order)
            queued = enqueue(&writer.queue, queued, one.some, other.some, lane_numbers() << 6, splat(i))
        while queued >= (SWEEP_LENGTH if end < tables.bundle_count else 1):
            listed, queued = queued, sweep(&writer.queue, queued, 1, writer.hits, writer.hit_bundles)
            found += write_hits(writer, block, tables.bundles, listed)
        first = end
    return found
