# What the search knows at a node, and the steps that change it. Functions return False at a dead end.

cdef enum:
    NEARLY_FULL = 4  # A rule with more open cells rarely gains from a new bound, and waits for a placed value.

cdef struct Range:
    int low, high

cdef struct Node:
    # These five arrays are one block, which a child copies from its parent.
    uint64_t* candidates  # For each cell, a bit for each value.
    uint64_t* unused  # The values that have a copy left.
    int64_t* rest  # For each rule, what its open cells must add up to.
    Range* range  # For each cell, its least and greatest candidate.
    int* open  # For each rule, how many of its cells are open.
    uint64_t* formulas
    int width  # Of the formulas.
    int placed  # The cells order[:placed] have their values.
    int solved  # The formulas take account of order[:solved].
    int cell, choices, tried  # The branch taken here.
    uint64_t* untried
    double* multipliers  # For each rule, in the bound on the cost.
    int64_t floor  # No completion within the limit costs less.

cdef struct Cost:  # As in engines/propagate/cost.py.
    int64_t limit, step
    const int64_t* addend
    const int64_t* slopes
    const int64_t* weights
    const int64_t* aims
    bint distinct
    Node* root
    int* hints  # For each cell, the value that it had in the latest bound.
    int* misses  # For each depth, how often in a row the strong bound has ended no branch.
    int* waits
    # The rest is scratch space: for each cell, for each rule, and for each column, which is a value that is in play.
    int64_t* least
    double* pulls
    double* dues
    double* excesses
    double* best_multipliers
    int* columns
    int* owners
    int* before
    int* visited
    double* rebates
    double* gaps

cdef struct State:
    Board board
    Node* node
    Cost* cost  # Or NULL.
    int* order
    int* position  # Of each cell in `order`.
    int stride  # Of the formulas.
    int* singles  # Open cells that have one candidate.
    int single_count
    int* queue  # A ring of the rules to revise.
    char* queued
    unsigned head, tail, ring_mask
    int* followers  # For each open cell, how many others its value would fix.
    int* members  # Scratch space: the open terms of a rule.
    uint64_t* masks  # Scratch space: two sets of values.
    int64_t work  # In units of a few nanoseconds. Budgets count this, so that results do not depend on the clock.


cdef inline void enqueue(State* state, int rule) noexcept nogil:
    state.queue[state.tail & state.ring_mask] = rule
    state.tail += not state.queued[rule]
    state.queued[rule] = True


cdef inline uint64_t* candidates_of(State* state, int cell) noexcept nogil:
    return state.node.candidates + cell * state.board.words


cdef bint shrunk(State* state, int cell) noexcept nogil:
    """Note that an open cell has lost candidates."""
    cdef uint64_t* bits = candidates_of(state, cell)
    cdef Range* bounds = &state.node.range[cell]
    cdef Cell* uses = &state.board.cell[cell]
    cdef int first = bounds.low >> 6, last = bounds.high >> 6, low, high, index
    while not bits[first]:
        if first == last:
            return False
        first += 1
    while not bits[last]:
        last -= 1
    low, high = 64 * first + lowest_bit(bits[first]), 64 * last + 63 - leading_zeros(bits[last])
    cdef bint moved = low != bounds.low or high != bounds.high
    bounds.low, bounds.high = low, high
    if low == high:
        state.singles[state.single_count] = cell
        state.single_count += moved
        return True
    for index in range(uses.length):
        if state.node.open[uses.uses[index].item] <= (NEARLY_FULL if moved else 2):
            enqueue(state, uses.uses[index].item)
    return True


cdef bint keep_between(State* state, int cell, int low, int high) noexcept nogil:
    cdef uint64_t* bits = candidates_of(state, cell)
    cdef Range bounds = state.node.range[cell]
    cdef int word
    if low <= bounds.low and high >= bounds.high:
        return True
    low, high = max(low, bounds.low), min(high, bounds.high)
    if low > high:
        return False
    for word in range(bounds.low >> 6, low >> 6):
        bits[word] = 0
    for word in range((high >> 6) + 1, (bounds.high >> 6) + 1):
        bits[word] = 0
    bits[low >> 6] &= -bit(low)
    bits[high >> 6] &= 2 * bit(high) - 1
    return shrunk(state, cell)


cdef bint place(State* state, int cell) noexcept nogil:
    """Give a cell its only candidate."""
    cdef Node* node = state.node
    cdef Cell* uses = &state.board.cell[cell]
    cdef int value = node.range[cell].low, other = state.order[node.placed], index, rule
    cdef int64_t copies = state.board.copies[value]
    cdef uint64_t* word
    state.order[state.position[cell]], state.position[other] = other, state.position[cell]
    state.order[node.placed], state.position[cell] = cell, node.placed
    node.placed += 1
    state.work += state.board.cells - node.placed
    for index in range(uses.length):
        rule = uses.uses[index].item
        node.rest[rule] -= uses.uses[index].factor * state.board.rules[rule].scale.addend[value]
        node.open[rule] -= 1
        enqueue(state, rule)
    if copies > 1:
        for index in range(node.placed):
            copies -= node.range[state.order[index]].low == value
        if copies:
            return True
    node.unused[value >> 6] &= ~bit(value)
    for index in range(node.placed, state.board.cells):
        word = candidates_of(state, state.order[index]) + (value >> 6)
        if word[0] & bit(value):
            word[0] ^= bit(value)
            if not shrunk(state, state.order[index]):
                return False
    return True


cdef inline bint keep_only(State* state, int cell, const uint64_t* kept) noexcept nogil:
    cdef uint64_t* bits = candidates_of(state, cell)
    cdef uint64_t lost = 0
    cdef int word
    for word in range(state.board.words):
        lost |= bits[word] & ~kept[word]
        bits[word] &= kept[word]
    return not lost or shrunk(state, cell)
