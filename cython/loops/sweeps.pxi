# The table kernel's lanes: the sweeps of lanes.pyx.j2, each as a list of operations on a block of nodes.
# A level's queue has a row for each field of a node, and is taken from its end, which is still in the cache.
from lanes cimport *
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy
from search cimport *
from table cimport *

cdef enum:
    BLOCK_VECTORS = 32  # 16 are a tenth slower; more outgrow the first cache
    BLOCK = BLOCK_VECTORS * LANES
    ROW = 3 * BLOCK + LANES  # nearly a block, the children of a block of twins, and a vector for `pack` to overrun
    CANDIDATES = 0  # the rows of a node; its sums and its trail follow
    UNUSED = 1
    SUMS = 2
    WORD = VECTOR_BYTES // LANES  # bytes

cdef struct Queues:  # Their rows follow, and then those of the children in the making.
    int length[MAX_CELLS + 1]
    Word outside[MAX_CELLS]  # the values that symmetry denies a cell

include "operations.pxi"
include "steps.pxi"  # setup.py generates it.


cdef inline Word* rows_of(const Interpreter* state, int level) noexcept nogil:
    cdef size_t first = <size_t>state.queues + sizeof(Queues) + VECTOR_BYTES - 1 & -<size_t>VECTOR_BYTES
    return <Word*>first + (level - state.lanes.start) * state.lanes.rows * ROW


cdef void step(Interpreter* state, int level) noexcept nogil:
    """Try one candidate of each node in the last block of a queue."""
    cdef Block block
    cdef int* length = (<Queues*>state.queues).length + level
    cdef int taken = min(length[0], BLOCK)
    cdef const Operation* operation = <const Operation*>state.lanes.sweeps[level - state.lanes.start]
    length[0] -= taken
    block.search, block.queues, block.level = state.search, <Queues*>state.queues, level
    block.vectors = (taken + LANES - 1) // LANES
    block.nodes, block.target = rows_of(state, level) + length[0], rows_of(state, level + 1) + length[1]
    block.children = <Lanes*>rows_of(state, state.depth + 1)
    block.positions = child_row(&block, state.lanes.rows - 2)
    store(block.nodes + taken, splat(0))  # Nodes with no candidates fill the last vector.
    operation.apply(&block, operation[0])
    length[0] += block.place[block.vectors]
    state.search.entered[level] += taken << (block.child_vectors > block.vectors)
    operation += 1
    while operation.apply != NULL:
        operation.apply(&block, operation[0])
        operation += 1


cdef bint sweep(Interpreter* state, int level, bint drain) noexcept nogil:
    """Leave less than a block in this queue and those below it, or nothing. True if the search must stop."""
    cdef int* length = (<Queues*>state.queues).length + level
    if level == state.depth:
        return record_squares(state, length)
    while length[0] >= (1 if drain else BLOCK):
        step(state, level)
        if must_stop(state.search, BLOCK) or (length[1] >= BLOCK and sweep(state, level + 1, False)):
            return True
    return drain and sweep(state, level + 1, True)


cdef bint record_squares(Interpreter* state, int* length) noexcept nogil:
    """A square is linear in the bytes of its trail, so it is the square of a blank trail plus a row for each byte."""
    cdef Search* search = state.search
    cdef const LaneTable* table = state.lanes
    cdef const uint8_t* trail = <uint8_t*>(rows_of(state, state.depth) + (SUMS + (table.sum_count + WORD - 1) // WORD) * ROW)
    cdef uint8_t blank[MAX_CELLS]
    cdef uint8_t square[MAX_CELLS]
    cdef Lanes cells
    cdef const uint8_t* moves
    cdef int i, v, index, size = state.size, levels = state.depth - table.start
    if length[0]:
        follow(state, NULL)
        for i in range(size):
            blank[i] = state.cells[i]
    for i in range(length[0]):
        if table.exact or follow(state, trail):
            search.found += 1
            if search.row != NULL:
                for v in range((size + VECTOR_BYTES - 1) // VECTOR_BYTES):
                    cells, moves = load(blank + v * VECTOR_BYTES), table.moves + v * VECTOR_BYTES
                    for index in range(levels):
                        cells = add_bytes(cells, load(moves + (index * 8 * WORD + byte_of(trail, index)) * size))
                    store(square + v * VECTOR_BYTES, cells)
                memcpy(search.row, square, size)
                if row_written(search, size):
                    return True
        trail += WORD
    length[0] = 0
    return False


cdef inline uint8_t byte_of(const uint8_t* trail, size_t index) noexcept nogil:
    return trail[index // WORD * ROW * WORD + index % WORD]


cdef bint follow(Interpreter* state, const uint8_t* trail) noexcept nogil:
    """Work the cells out in full. False if one has no value, and only its byte wrapped around to one."""
    cdef const Step* steps = state.steps + state.lanes.start
    cdef const Form* form
    cdef Value x, value
    cdef uint64_t places = 0
    cdef int index, i
    for index in range(state.depth - state.lanes.start):
        x = state.cells[steps[index].cell] = 1 + (0 if trail == NULL else byte_of(trail, index))
        for i in range(steps[index].forced_count):
            form = &steps[index].forced[i]
            value = state.cells[form.cell] = base_of(form, state.cells) + form.slope * x
            places |= value - 1
    return places < MASK_BITS


cdef bint enter(Interpreter* state, Mask candidates, Mask unused) noexcept nogil:
    cdef const LaneTable* table = state.lanes
    cdef Queues* queues = <Queues*>state.queues
    cdef Word* node = rows_of(state, table.start) + queues.length[table.start]
    cdef const Form* window
    cdef int i
    if not candidates:
        return sweep(state, table.start, True)
    node[CANDIDATES * ROW], node[UNUSED * ROW] = candidates, unused
    for i in range(table.sum_count):
        (<uint8_t*>(node + (SUMS + i // WORD) * ROW))[i % WORD] = base_of(&table.sums[i], state.cells)
    for i in range(table.window_count):
        queues.outside[table.windows[i].cell] = 0
    for i in range(table.window_count):
        window = &table.windows[i]
        queues.outside[window.cell] |= ~where_positive(base_of(window, state.cells), window.slope)
    queues.length[table.start] += 1
    return sweep(state, table.start, table.drains)


prepare_lanes()
ENTER, HEAD_BYTES, ROW_BYTES = <size_t>&enter, sizeof(Queues) + VECTOR_BYTES, ROW * WORD
