# Compiled once for each instruction set.
"""The series search at orders 5 and 6, with hardly a branch that depends on one square.

A frame is all but four of the rows and all but four of the columns. Around one there are some hundreds of ways to
complete the rows, and as many for the columns. Any two that match are a semi-magic square, and those go through the
diagonal stage in blocks. A series is a mask with a bit for each value, in ascending order.
"""
from itertools import permutations

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memmove, memset

from basics cimport address, lowest_bit, popcount, stopped
from bit_queue cimport *
from diagonals cimport *
from filters cimport SLACK, keep_holding, keep_holding_one
from frames cimport *
from lanes cimport *
from layouts cimport *
from matching cimport *
from outbox cimport *
from pairs cimport *
from partitions cimport *

prepare_lanes()

BYTES_PER_VECTOR = VECTOR_BYTES

cdef enum:
    WHOLE = 1  # the part of a frame that `keep_by_complement` is not asked for
    ROWS_AT_ONCE = 1024 // LANES  # The queue has room for their words.
    PAIRINGS = 24

# At order 6 the inner lines pair off the values of the frame's two in any way. Order 5 has only the first.
cdef uint8_t pairings[PAIRINGS][4]
pairings = list(permutations(range(4)))

cdef struct Work:
    Block block
    Strip strip
    Terms terms
    BitQueue queue
    uint32_t matched_rows[BIT_QUEUE_ROOM]  # spellings
    uint32_t matched_columns[BIT_QUEUE_ROOM]
    int held, filled  # matches not yet laid out, and groups in the block
    int64_t found
    uint8_t ranks[64]  # for the writer
    uint64_t frame[2][2]  # the rows, and the columns
    bint is_limited  # Some series are not usable.
    uint8_t marks[1 << 16]
    LineTable lines[2]
    Writer writer
    Side rows
    Side columns[PAIRINGS]


@cython.final
cdef class Frames:
    """The tables that all searches share. `residues` are the values modulo 256."""

    cdef int order
    cdef bint diagonals_count, is_narrow
    cdef const Batch* batches
    cdef Bundles bundles
    cdef uint8_t residues[64]
    cdef uint8_t magic_sum
    cdef object series, tables, layouts

    def __init__(
        self, int order, series, bytes residues, uint8_t magic_sum, bint is_narrow, batches, bundles, int full_bundles,
        layouts,
    ):
        """Without `batches` the squares are semi-magic. The values are narrow if no sum can be out by 128.

        `layouts` is a function that gives the writer's table, which a count does without.
        """
        self.order, self.magic_sum, self.is_narrow, self.diagonals_count = order, magic_sum, is_narrow, len(batches) > 0
        self.series, self.tables, self.layouts = bytes(series) + bytes(8 * SLACK), (batches, bundles), layouts
        self.batches = <Batch*>address(batches)
        self.bundles = Bundles(<uint16_t*>address(bundles), len(bundles) // members_at(order), full_bundles)
        memcpy(self.residues, <const char*>residues, order * order)

    def search(self, rows, columns, last_columns, int usable, int part, stop, deliver):
        """Count, and perhaps deliver, the squares with these masks as the frame and `usable` series inside it.

        `columns` lacks the last, which is any of the array `last_columns` that crosses the rows. If that is None, it
        is any that holds the least value outside the others. The usable series are the first so many.
        """
        cdef const uint64_t* series = <const uint64_t*>address(self.series)
        cdef const uint64_t* lasts = NULL if last_columns is None else <uint64_t*>address(last_columns)
        cdef int64_t* stop_time = <int64_t*>address(stop)
        cdef int last_count = 0 if last_columns is None else len(last_columns)
        cdef bytes layouts = b"" if deliver is None else self.layouts()
        cdef char* memory = <char*>malloc(64 + sizeof(Work) + 4 * (usable + SLACK) * sizeof(uint64_t))
        if not memory:
            raise MemoryError
        cdef Work* work = <Work*>(memory + (-<size_t>memory & 63))
        try:
            memset(&work.block, 0, sizeof(work.block))
            work.is_limited = 8 * (usable + SLACK) < len(self.series)
            memset(work.marks, 0, sizeof(work.marks) * work.is_limited)
            work.found = work.held = work.filled = 0
            work.frame[0][0], work.frame[0][1], work.frame[1][0] = rows[0], rows[len(rows) - 1], sum(columns)
            open_writer(&work.writer, deliver, layouts, self.order)
            with nogil:
                self.search_frames(work, series, usable, lasts, last_count, part, stop_time)
                self.finish_block(work)
                send(&work.writer.outbox)
            return work.found
        finally:
            free(memory)

    cdef int search_frames(
        self, Work* work, const uint64_t* series, int usable, const uint64_t* lasts, int last_count,
        int part, int64_t* stop
    ) except -1 nogil:
        """At order 5 the frame's one row, and its one column, stand in `work.frame` twice."""
        cdef uint64_t* rows = <uint64_t*>(work + 1)
        cdef uint64_t* columns = rows + usable + SLACK
        cdef uint64_t* chosen = columns + usable + SLACK
        cdef uint64_t* fitting = chosen + usable + SLACK
        cdef uint64_t top = work.frame[0][0], below = work.frame[0][1], left = work.frame[1][0], right, frame, least
        cdef int i, count, row_count = keep_holding(series, usable, top | below, 0, rows)
        cdef int column_count = keep_holding_one(series, usable, top, columns)
        if self.order == 6:
            row_count = keep_holding_one(rows, row_count, left, rows)
            column_count = keep_holding_one(columns, column_count, below, columns)
            column_count = keep_holding(columns, column_count, left, 0, columns)
        if lasts == NULL:
            least = ~left & (left + 1)
            lasts, last_count = chosen, keep_holding(columns, column_count, least, least, chosen)
        for i in range(last_count):
            right = work.frame[1][1] = lasts[i]
            if popcount(right & top) != 1:
                continue
            if stopped(stop):
                break
            if self.order == 5:
                left = work.frame[1][0] = right
            frame = top | below | left | right
            count = keep_holding_one(rows, row_count, right, fitting)
            deal_series(&work.lines[0], fitting, count, frame, left & ~(top | below), right & ~(top | below))
            count = keep_holding(columns, column_count, right, 0, fitting)
            deal_series(&work.lines[1], fitting, count, frame, top & ~(left | right), below & ~(left | right))
            self.search_frame(work, part)
        return 0

    cdef int search_frame(self, Work* work, int part) except -1 nogil:
        cdef int i, j, count = PAIRINGS if self.order == 6 else 1
        cdef Side* rows = &work.rows
        for j in range(count):
            self.list_side(work, &work.columns[j], 1, j)
        for i in range(count):
            self.list_side(work, rows, 0, i)
            if part != WHOLE and rows.size:
                keep_by_complement(rows, self.order * self.order, part)
            for j in range(count):
                if matching_work(rows, &work.columns[j]) <= matching_work(&work.columns[j], rows):
                    self.match(work, rows, &work.columns[j], 0)
                else:
                    self.match(work, &work.columns[j], rows, 1)
        if work.writer.outbox.deliver:  # So the squares come in one order, however finely a piece is cut.
            self.finish_block(work)
        return 0

    cdef void list_side(self, Work* work, Side* side, int of_columns, int pairing) noexcept nogil:
        choose_lines(side, &work.lines[of_columns], pairings[pairing])
        find_partitions(side, &work.queue)
        if work.is_limited:
            keep_listed(side, work.marks)

    cdef int match(self, Work* work, Side* rows, Side* columns, int transposed) except -1 nogil:
        cdef bint needs_squares = self.diagonals_count or work.writer.outbox.deliver != NULL
        cdef size_t queued = 0
        cdef int first = 0, row, end, vectors
        if not (rows.size and columns.size):
            return 0
        if needs_squares:
            self.describe(work, rows, columns, transposed)
        rows.places[rows.size] = rows.places[rows.size + 1] = 0  # They are looked ahead to.
        memset(columns.spellings + columns.size, 0, PER_VECTOR * sizeof(uint32_t))  # These match nothing.
        while first < columns.size:
            vectors = STRIP_VECTORS if columns.size - first > PER_VECTOR else 1
            if vectors == 1:
                find_meetings(&work.strip, rows, columns.spellings + first, 1)
            else:
                find_meetings(&work.strip, rows, columns.spellings + first, STRIP_VECTORS)
            if not needs_squares:
                work.found += (
                    count_matches(&work.strip, rows, 1) if vectors == 1 else count_matches(&work.strip, rows, 2)
                )
            row = 0
            while needs_squares and row < rows.size:
                end = min(row + ROWS_AT_ONCE, rows.size)
                if vectors == 1:
                    queued = queue_matches(&work.queue, queued, &work.strip, rows, row, end, first, 1)
                else:
                    queued = queue_matches(&work.queue, queued, &work.strip, rows, row, end, first, 2)
                while queued >= SWEEP_LENGTH:
                    queued = self.take_matches(work, columns.spellings, queued)
                row = end
            first += vectors * PER_VECTOR
        while queued:
            queued = self.take_matches(work, columns.spellings, queued)
        if work.held:
            self.add_group(work, work.matched_rows, work.matched_columns, work.held)
            work.held = 0
        return 0

    cdef void describe(self, Work* work, Side* rows, Side* columns, int transposed) noexcept nogil:
        """Find the frame's cells, for the diagonal stage and for the writer."""
        cdef uint8_t cells[MAX_ORDER][MAX_ORDER]
        cdef uint8_t inner_values[16]
        cdef uint8_t* ranks = work.ranks
        cdef uint64_t row, column, inner = ~(work.frame[0][0] | work.frame[0][1] | work.frame[1][0] | work.frame[1][1])
        cdef int i, j, frame = self.order - 4, listed = 16
        for i in range(16):
            j = <uint16_t>(DE_BRUIJN << i) >> 12
            ranks[j], inner_values[j] = lowest_bit(inner) + 1, self.residues[lowest_bit(inner)]
            inner &= inner - 1
        for i in range(self.order):
            row = work.frame[transposed][i] if i < frame else rows.lines[i - frame].heads
            for j in range(self.order):
                column = work.frame[1 - transposed][j] if j < frame else columns.lines[j - frame].heads
                cells[i][j] = 0
                if min(i, j) < frame:
                    ranks[listed], cells[i][j] = lowest_bit(row & column) + 1, self.residues[lowest_bit(row & column)]
                    listed += 1
        find_terms(&work.terms, cells, inner_values, self.magic_sum, self.order)

    cdef Py_ssize_t take_matches(self, Work* work, const uint32_t* spellings, size_t queued) except -1 nogil:
        """Sweep the queue once, and lay out the groups that this fills. Returns the queue's new length."""
        cdef uint32_t* rows = work.matched_rows
        cdef uint32_t* columns = work.matched_columns
        cdef size_t done = 0, held = work.held + queued
        queued = sweep(&work.queue, queued, LANES, columns + work.held, rows + work.held)
        look_up_words(spellings, columns + work.held, held - work.held)
        while held - done >= VECTOR_BYTES:
            self.add_group(work, rows + done, columns + done, VECTOR_BYTES)
            done += VECTOR_BYTES
        memmove(rows, rows + done, VECTOR_BYTES * sizeof(uint32_t))
        memmove(columns, columns + done, VECTOR_BYTES * sizeof(uint32_t))
        work.held = held - done
        return queued

    cdef int add_group(self, Work* work, const uint32_t* rows, const uint32_t* columns, int count) except -1 nogil:
        if work.writer.outbox.deliver:
            memcpy(work.writer.rows[work.filled], rows, VECTOR_BYTES * sizeof(uint32_t))
            memcpy(work.writer.columns[work.filled], columns, VECTOR_BYTES * sizeof(uint32_t))
            memcpy(work.writer.ranks[work.filled], work.ranks, sizeof(work.ranks))
        if not self.diagonals_count:
            work.found += count
            return write_group(&work.writer, count)
        if self.order == 5:
            lay_out(&work.block, work.filled, &work.terms, rows, columns, 5)
        else:
            lay_out(&work.block, work.filled, &work.terms, rows, columns, 6)
        work.block.squares = work.block.squares | first_squares(count) << work.filled
        work.filled += 1
        return self.finish_block(work) if work.filled == 8 else 0

    cdef int finish_block(self, Work* work) except -1 nogil:
        if work.filled:
            work.found += self.pairs_found(work, 5) if self.order == 5 else self.pairs_found(work, 6)
            work.filled, work.block.squares = 0, splat(0)
        return 0

    cdef inline int pairs_found(self, Work* work, int order) except -1 nogil:
        if SLICED and self.is_narrow:
            find_magic(&work.block, self.batches, order, 7)
        else:
            find_magic(&work.block, self.batches, order, 8)
        if work.writer.outbox.deliver:
            return write_pairs(&work.writer, &work.block, &self.bundles, order)
        return count_pairs(&work.block, &self.bundles, order)
