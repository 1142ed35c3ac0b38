# How the table kernel's lanes make the children of a block of nodes, and queue them. steps.pxi.j2 has their tests.
# Each is a tight loop over the block, so that reading the list of them costs little beside the arithmetic.

cdef struct Block:
    Search* search
    Queues* queues
    Word* nodes
    Word* target  # the end of the next queue
    Lanes* children  # rows, as in a queue
    Lanes* positions  # their last row but one; the last is for the mirror
    int level, vectors, child_vectors
    Passed alive[2 * BLOCK_VECTORS]
    unsigned chosen[2 * BLOCK_VECTORS]
    int place[2 * BLOCK_VECTORS + 1]  # where each vector's chosen lanes go

cdef struct Operation:
    void (*apply)(Block* block, Operation operation) noexcept nogil  # NULL ends a list
    uint64_t row, number
    uint64_t shift, flip, constant  # what it reads: a byte of that row of the children, then ^ flip, then + constant
    uint64_t before, cell, window  # as in a Step, but `before` is a row


cdef inline Lanes* child_row(Block* block, uint64_t row) noexcept nogil:
    return block.children + row * (ROW // LANES)


cdef void pick(Block* block, Operation operation) noexcept nogil:
    cdef Word* nodes = block.nodes
    cdef Lanes* unused = child_row(block, UNUSED)
    cdef Lanes* x = block.positions
    cdef Lanes candidates, low
    cdef int v, kept = 0
    block.child_vectors = block.vectors
    for v in range(block.vectors):
        candidates = load(nodes + v * LANES)
        low = lowest(candidates)
        unused[v], x[v] = load(nodes + ROW + v * LANES) ^ low, position(low)
        block.alive[v] = having(all_lanes(), low)
        kept = put_back(block, nodes, v, kept, candidates ^ low, nonzero(candidates ^ low))
    block.place[block.child_vectors] = kept


cdef void pick_twins(Block* block, Operation operation) noexcept nogil:
    """Two cells with a fixed sum are the lowest and the highest candidate, either way round."""
    cdef Word* nodes = block.nodes
    cdef Lanes* unused = child_row(block, UNUSED)
    cdef Lanes* x = block.positions
    cdef Lanes candidates, low, high
    cdef int v, kept = 0, vectors = block.vectors
    block.child_vectors = 2 * vectors
    for v in range(vectors):
        candidates = load(nodes + v * LANES)
        low, high = lowest(candidates), highest(candidates)
        unused[v] = unused[vectors + v] = load(nodes + ROW + v * LANES) ^ low ^ high
        x[v], x[vectors + v] = position(low), position(high)
        block.alive[v] = block.alive[vectors + v] = having(all_lanes(), low)
        candidates ^= low ^ high
        kept = put_back(block, nodes, v, kept, candidates, chosen_by(having_two(all_lanes(), candidates)))
    block.place[vectors] = kept


cdef inline int put_back(Block* block, Word* nodes, int v, int kept, Lanes candidates, unsigned chosen) noexcept nogil:
    """Keep the nodes that have more candidates. `add` does the same to their other rows."""
    pack(nodes + ROW + kept, load(nodes + ROW + v * LANES), chosen)
    pack(nodes + kept, candidates, chosen)
    block.chosen[v], block.place[v] = chosen, kept
    return kept + count_lanes(chosen)


cdef void add(Block* block, Operation operation) noexcept nogil:
    """Give the children a row of their parents, with their positions added under the signs `number`."""
    cdef Word* parents = block.nodes + operation.row * ROW
    cdef Lanes* sums = child_row(block, operation.row)
    cdef Lanes* x = block.positions
    cdef Lanes old
    cdef int v, vectors = block.vectors
    cdef bint twins = block.child_vectors > vectors
    for v in range(vectors):
        old = load(parents + v * LANES)
        pack(parents + block.place[v], old, block.chosen[v])
        sums[v] = add_signed(old, x[v], operation.number)
        if twins:
            sums[vectors + v] = add_signed(old, x[vectors + v], operation.number)


cdef void add_again(Block* block, Operation operation) noexcept nogil:
    cdef Lanes* sums = child_row(block, operation.row)
    cdef Lanes* x = block.positions
    cdef int v
    for v in range(block.child_vectors):
        sums[v] = add_signed(sums[v], x[v], operation.number)


cdef inline int queue_sets(
    Block* block, Word* target, int v, int queued, Lanes candidates, Lanes unused, unsigned chosen
) noexcept nogil:
    """Queue the first two rows of the chosen children. `queue_row` does the same to their other rows."""
    pack(target + queued, candidates, chosen)
    pack(target + ROW + queued, unused, chosen)
    block.chosen[v], block.place[v] = chosen, queued
    return queued + count_lanes(chosen)


cdef void queue_row(Block* block, Operation operation) noexcept nogil:
    cdef Word* target = block.target + operation.row * ROW
    cdef Lanes* sums = child_row(block, operation.row)
    cdef int v
    for v in range(block.child_vectors):
        pack(target + block.place[v], sums[v], block.chosen[v])


OPERATIONS = {"pick": <size_t>&pick, "pick_twins": <size_t>&pick_twins, "queue_row": <size_t>&queue_row}
OPERATIONS |= {"add": <size_t>&add, "add_again": <size_t>&add_again}
OPERANDS = sizeof(Operation) // sizeof(uint64_t) - 1
