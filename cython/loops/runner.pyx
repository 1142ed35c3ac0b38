"""Runs a Plan's kernel, compiled or table-driven: sets up its values, takes its squares, and stops it."""

cimport cython
from basics cimport address, next_random, stopped
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset
from search cimport *
from table cimport *

from array import array

include "interpreter.pxi"
include "roulette.pxi"

cdef enum:
    WORK_BETWEEN_POLLS = 1 << 15
    POLLS_BETWEEN_DELIVERIES = 32
    BUFFER_BYTES = 1 << 17


@cython.final
cdef class Values:
    """A pool less its fixed cells' values, and each cell's allowed ones. Searches share it and only read it."""

    cdef Search start
    cdef Value cells[MAX_CELLS]
    cdef readonly int size, cell_bytes
    cdef readonly bint masks
    cdef object ascending, copies, slots, permitted

    def __init__(self, int size, pool, dict allowed, fixed, bint masks):
        cdef int cell, place, count = len(pool.values), slot_bits = (4 * len(pool.values)).bit_length()
        cdef int* slots
        cdef uint64_t slot
        assert size <= MAX_CELLS and (not masks or (pool.highest <= MASK_BITS and pool.distinct))
        self.size, self.masks, self.cell_bytes = size, masks, sizeof(Cell) if masks else sizeof(Value)
        self.ascending, self.copies = array("q", pool.values), array("i", pool.copies)
        self.slots = array("i", [-1]) * ((1 << <object>slot_bits) + count)
        self.start.copies_left = <int*>address(self.copies)
        self.start.values = <Value*>address(self.ascending)
        self.start.slots = slots = <int*>address(self.slots)
        self.start.hash_shift = 64 - slot_bits
        for place in range(count):
            slot = home_slot(&self.start, self.start.values[place])
            while slots[slot] >= 0:
                slot += 1
            slots[slot] = place
            if masks:
                self.start.unused = without(self.start.unused, self.start.values[place])
        for cell in range(size):
            self.start.span[cell] = Span(0, count)
            self.start.allowed[cell] = self.start.unused.bits
        self.permitted = {key: bytes([value in some for value in pool.values]) for key, some in allowed.items()}
        for cell in allowed:
            self.start.permitted[cell] = <uint8_t*>address(self.permitted[cell])
            for place in range(count if masks else 0):
                self.start.allowed[cell] ^= <Mask>(not self.start.permitted[cell][place]) << self.start.values[place] - 1
        for cell, value in fixed:
            self.cells[cell] = value
            use(&self.start, masks, value)
        self.start.taken_count = 0  # They are never given back.


cdef inline void use(Search* search, bint masks, Value value) noexcept nogil:
    if masks:
        search.unused = without(search.unused, value)
    else:
        hold(search, place_of(search, value))


@cython.final
cdef class Run:
    """One search, on one thread. `deliver` is given bytearrays of whole squares, with the values' `cell_bytes`."""

    cdef Search search
    cdef Interpreter state
    cdef Values values
    cdef object copies, stop, deliver, buffer, error
    cdef int64_t* stop_time
    cdef int capacity, row_bytes, polls

    def __init__(self, Values values, bounds, stop, deliver=None, uint64_t seed=0):
        cdef int cell
        cdef Value low, high
        cdef Search* search = &self.search
        self.values, self.stop, self.deliver, self.copies = values, stop, deliver, values.copies[:]
        self.stop_time = <int64_t*>address(stop)
        search[0] = values.start
        search.copies_left, search.work_left = <int*>address(self.copies), WORK_BETWEEN_POLLS
        search.attend, search.owner = attend, <void*>self
        self.state.search, self.state.size, self.state.masks = search, values.size, values.masks
        self.state.cells, self.state.random = values.cells, seed
        self.state.keep = self.state.among = self.state.stride = 1
        for cell, low, high in bounds:
            search.span[cell].first = first_above(search, search.span[cell], low - 1)
            search.span[cell].end = first_above(search, search.span[cell], high)
            if values.masks:
                search.allowed[cell] &= above(low - 1) & ~above(high)
        if deliver is not None:
            self.row_bytes = values.size * values.cell_bytes
            self.capacity = BUFFER_BYTES // self.row_bytes
            self.new_buffer()

    @property
    def found(self):
        return self.search.found

    def counters(self, int depth):
        """The nodes entered, and those that survived, at each level. Compiled kernels count only on request."""
        return [self.search.entered[i] for i in range(depth)], [self.search.survived[i] for i in range(depth)]

    def compiled(self, size_t kernel):
        with nogil:
            (<Kernel>kernel)(&self.search)
        self.finish()

    def interpreted(self, Table table):
        cdef Interpreter* state = self.reading(table)
        if table.queue_bytes:
            queues = bytearray(table.queue_bytes)
            state.lanes, state.queues = &table.lanes, address(queues)
        with nogil:
            if not walk(state, 0, self.search.unused) and state.lanes != NULL:
                state.lanes.enter(state, 0, 0)
        self.finish()

    def extend(self, Table table, bytes known, bytes parents, int stride, uint64_t keep=1, uint64_t among=1):
        """Search below each square of `parents`, whose `known` cells are filled."""
        cdef Interpreter* state = self.reading(table)
        cdef int cell, i, known_count = len(known)
        cdef const uint8_t* known_cells = known
        cdef const char* parent = parents
        cdef const char* end = parent + len(parents)
        state.stride, state.keep, state.among, state.credit = stride, keep, among, state.random % among
        with nogil:
            while parent < end:
                self.search.unused = self.values.start.unused
                for i in range(known_count):
                    cell = known_cells[i]
                    state.cells[cell] = (<Cell*>parent)[cell] if state.masks else (<Value*>parent)[cell]
                    use(&self.search, state.masks, state.cells[cell])
                if walk(state, 0, self.search.unused):
                    break
                give_back(&self.search, 0)
                parent += state.size * self.values.cell_bytes
        self.finish()

    def descend(self, Table table, guide, thresholds, credits, int stride):
        """One random descent: (promised, arrived, entered, seen, kept) for each stage."""
        cdef Interpreter* state = self.reading(table)
        cdef Roulette roulette
        cdef Stage stage
        prepare_roulette(&roulette, guide, thresholds, credits)
        state.roulette, state.stride = &roulette, stride
        with nogil:
            descend_from(state, 0, self.search.unused)
        return [
            (stage.promised, stage.arrived, stage.entered, stage.seen, stage.kept)
            for stage in roulette.stages[: table.depth + 1]
        ]

    def thinned(self, Table table, bytes halvings, int64_t rounds):
        """Thinned searches, one after another. Returns how many squares each found, of those that found any."""
        cdef Interpreter* state = self.reading(table)
        cdef uint64_t before
        state.halvings = halvings
        yields = []
        with nogil:
            while rounds and not must_stop(&self.search, 1):
                rounds, before = rounds - 1, self.search.found
                if walk(state, 0, self.search.unused):
                    break
                if self.search.found > before:
                    with gil:
                        yields.append(self.search.found - before)
        self.finish()
        return yields

    cdef Interpreter* reading(self, Table table) noexcept:
        self.state.steps, self.state.depth = table.steps, table.depth
        return &self.state

    cdef new_buffer(self):
        self.buffer = bytearray(self.capacity * self.row_bytes)
        self.search.row = <char*>address(self.buffer)
        self.search.rows_left = self.capacity

    cdef pass_on(self):
        full = self.buffer
        del full[(self.capacity - self.search.rows_left) * self.row_bytes :]
        self.new_buffer()
        self.deliver(full)

    cdef finish(self):
        if self.error is not None:
            raise self.error
        if self.search.rows_left < self.capacity:
            self.pass_on()

    cdef bint poll(self) noexcept nogil:
        self.search.work_left = WORK_BETWEEN_POLLS
        if self.search.rows_left < self.capacity:
            self.polls += 1
            if self.search.rows_left == 0 or self.polls >= POLLS_BETWEEN_DELIVERIES:
                self.polls = 0
                with gil:
                    try:
                        self.pass_on()
                    except BaseException as error:
                        self.error = error
                        return True
        return stopped(self.stop_time)


cdef bint attend(Search* search) noexcept nogil:
    return (<Run>search.owner).poll()
