# Pruning on a cost that may not pass a limit. Functions return False at a dead end.
#
# The strong bound moves the linear rules into the cost, each with a multiplier, and then gives the open cells different
# values as cheaply as can be. That is a lower bound for any multipliers, and subgradient steps look for good ones. It is
# worked out in doubles, with a margin for their rounding; the weak bound is exact, and has the last word on a full grid.

cdef enum:
    ROOT_STEPS = 150
    NODE_STEPS = 4
    ROOT_WORK = 3_000_000
    NODE_WORK = 200_000
    LONGEST_REST = 63  # Where the strong bound has not paid, so many nodes may go by without it.
    LARGEST_ASSIGNMENT = 30_000_000  # Cells squared times values.

cdef double MARGIN = 1e-11


cdef inline int64_t cost_of(const Cost* cost, int cell, int value) noexcept nogil:
    cdef int64_t addend = cost.addend[value]
    return cost.slopes[cell] * addend + cost.weights[cell] * llabs(cost.step * addend - cost.aims[cell])


cdef inline int next_candidate(State* state, int cell, int value) noexcept nogil:
    """The first from this value on, or the number of values."""
    cdef const uint64_t* bits = candidates_of(state, cell)
    cdef int word = value >> 6, high = state.node.range[cell].high
    if value > high:
        return state.board.values
    cdef uint64_t left = bits[word] & -bit(value)
    while not left:
        word += 1
        left = bits[word]
    return 64 * word + lowest_bit(left)


cdef inline int64_t least_cost(State* state, int cell) noexcept nogil:
    cdef Range bounds = state.node.range[cell]
    cdef int64_t least = min(cost_of(state.cost, cell, bounds.low), cost_of(state.cost, cell, bounds.high))
    cdef int value = bounds.low
    while state.cost.weights[cell] and value < bounds.high:
        least = min(least, cost_of(state.cost, cell, value))
        value = next_candidate(state, cell, value + 1)
        state.work += 1
    return least


cdef bint weak_bound(State* state) noexcept nogil:
    """Each cell by itself. A cell's cost is convex, so the values that are too dear lie at its ends.

    To drop them halves the time where there are hundreds of values.
    """
    cdef Cost* cost = state.cost
    cdef int index, cell, low, high
    cdef int64_t spare = cost.limit, most
    for cell in range(state.board.cells):
        cost.least[cell] = least_cost(state, cell)
        spare -= cost.least[cell]
    state.work += state.board.cells
    state.node.floor = max(state.node.floor, cost.limit - spare)
    for index in range(state.node.placed, state.board.cells if spare >= 0 else 0):
        cell = state.order[index]
        low, high, most = state.node.range[cell].low, state.node.range[cell].high, cost.least[cell] + spare
        while cost_of(cost, cell, low) > most:
            low += 1
        while cost_of(cost, cell, high) > most:
            high -= 1
        if not keep_between(state, cell, low, high):
            return False
    return spare >= 0


cdef inline double priced(State* state, int cell, int column) noexcept nogil:
    """The cost of a value in a cell, with the rules' multipliers; infinite if it is no candidate."""
    cdef int value = state.cost.columns[column]
    if not has(candidates_of(state, cell), value):
        return INFINITY
    return cost_of(state.cost, cell, value) + state.cost.pulls[cell] * state.cost.addend[value]


cdef bint assign(State* state, int width) noexcept nogil:
    """The Hungarian method. It sets each column's `owner` and its `rebate`, which is never positive."""
    cdef Cost* cost = state.cost
    cdef int index, column, reached, best, cell
    cdef double gap, reduced
    for column in range(width + 1):
        cost.rebates[column], cost.owners[column] = 0, -1
    for index in range(state.node.placed, state.board.cells):
        reached, cost.owners[width], cost.dues[state.order[index]] = width, state.order[index], 0
        for column in range(width + 1):
            cost.gaps[column], cost.visited[column] = INFINITY, False
        while cost.owners[reached] >= 0:
            cost.visited[reached], cell, gap, best = True, cost.owners[reached], INFINITY, -1
            for column in range(width):
                if not cost.visited[column]:
                    reduced = priced(state, cell, column) - cost.dues[cell] - cost.rebates[column]
                    if reduced < cost.gaps[column]:
                        cost.gaps[column], cost.before[column] = reduced, reached
                    if cost.gaps[column] < gap or (cost.gaps[column] == gap < INFINITY and cost.owners[column] < 0):
                        gap, best = cost.gaps[column], column
            if best < 0:
                return False
            for column in range(width + 1):
                if cost.visited[column]:
                    cost.dues[cost.owners[column]] += gap
                    cost.rebates[column] -= gap
                else:
                    cost.gaps[column] -= gap
            reached = best
            state.work += width
        while reached != width:
            cost.owners[reached] = cost.owners[cost.before[reached]]
            reached = cost.before[reached]
    return True


cdef double relaxed(State* state, int width, bint assigns) noexcept nogil:
    """The bound that the node's multipliers give. Each open cell's `hint` becomes its value in that bound."""
    cdef Cost* cost = state.cost
    cdef Node* node = state.node
    cdef Cell* uses
    cdef int index, cell, column, use
    cdef double bound = 0, size = 1, term
    for index in range(state.board.rule_count):
        # A negative multiplier holds a sum up to its floor, and a positive one down to its ceiling.
        term = node.multipliers[index] if node.open[index] else 0
        size += fabs(term) * state.board.rules[index].slack * (term < 0)
        term *= node.rest[index] - state.board.rules[index].slack * (term < 0)
        bound, size = bound - term, size + fabs(term)
    for index in range(state.board.cells):
        cell = state.order[index]
        uses, cost.pulls[cell] = &state.board.cell[cell], 0
        for use in range(uses.length if index >= node.placed else 0):
            term = node.multipliers[uses.uses[use].item] * uses.uses[use].factor
            cost.pulls[cell] += term
            size += fabs(term) * cost.addend[node.range[cell].high]
        size += llabs(cost_of(cost, cell, node.range[cell].low)) + llabs(cost_of(cost, cell, node.range[cell].high))
        bound += cost_of(cost, cell, node.range[cell].low) if index < node.placed else 0
    if assigns and not assign(state, width):
        return INFINITY
    for column in range(width):
        cost.rebates[column] = min(cost.rebates[column], 0) if assigns else 0
        bound, size = bound + cost.rebates[column], size - cost.rebates[column]
    for index in range(node.placed, state.board.cells):
        cell = state.order[index]
        cost.dues[cell] = INFINITY
        for column in range(width):
            term = priced(state, cell, column) - cost.rebates[column]
            if term < cost.dues[cell]:
                cost.dues[cell], cost.hints[cell] = term, cost.columns[column]
        bound += cost.dues[cell]
    for column in range(width if assigns else 0):
        if cost.owners[column] >= 0:
            cost.hints[cost.owners[column]] = cost.columns[column]
    state.work += (state.board.cells - node.placed) * (width // 2 + 4) + state.board.rule_count
    return bound - MARGIN * size


cdef bint move_multipliers(State* state, double gain) noexcept nogil:
    """Polyak's step towards a bound that is higher by so much. False if the hints obey every rule."""
    cdef Node* node = state.node
    cdef const Rule* rule
    cdef double* excesses = state.cost.excesses
    cdef double length = 0, squares, excess, factor
    cdef int index, member
    for index in range(state.board.rule_count):
        rule, excesses[index] = &state.board.rules[index], 0
        if rule.scale.addend != state.cost.addend or rule.kind in (UNEQUAL, APART) or not node.open[index]:
            continue
        excess, squares = -node.rest[index], 0
        for member in range(rule.length):
            if state.position[rule.terms[member].item] >= node.placed:
                factor = rule.terms[member].factor
                excess += factor * state.cost.addend[state.cost.hints[rule.terms[member].item]]
                squares += factor * factor
        if node.multipliers[index] < 0 or (node.multipliers[index] == 0 and excess < 0):
            excess = excess + rule.slack if node.multipliers[index] else min(excess + rule.slack, 0)
        excesses[index] = excess / squares
        length += excess * excess / squares
        state.work += rule.length // 2
    for index in range(state.board.rule_count if length else 0):
        factor = node.multipliers[index] + gain / length * excesses[index]
        node.multipliers[index] = 0 if state.board.rules[index].slack and factor * node.multipliers[index] < 0 else factor
    return length > 0


cdef bint strong_bound(State* state, bint is_root) noexcept nogil:
    cdef Cost* cost = state.cost
    cdef Node* node = state.node
    cdef int blanks = state.board.cells - node.placed, width = 0, index, word, column, cell, stale = 0
    cdef int steps = ROOT_STEPS if is_root else NODE_STEPS
    cdef int64_t end = state.work + (ROOT_WORK if is_root else NODE_WORK)
    cdef size_t multiplier_bytes = state.board.rule_count * sizeof(double)
    cdef double bound = 0, best = -INFINITY, stride = 1
    cdef uint64_t bits
    for word in range(state.board.words):
        bits = 0
        for index in range(node.placed, state.board.cells):
            bits |= candidates_of(state, state.order[index])[word]
        while bits:
            cost.columns[width] = 64 * word + lowest_bit(bits)
            bits, width = bits & bits - 1, width + 1
    cdef bint assigns = cost.distinct and <double>blanks * blanks * width < LARGEST_ASSIGNMENT
    for index in range(steps):
        bound = relaxed(state, width, assigns)
        if bound > cost.limit:
            return False
        stale = 0 if bound > best else stale + 1
        if not stale:
            best = bound
            memcpy(cost.best_multipliers, node.multipliers, multiplier_bytes)
        stride *= 0.5 if stale and not stale % (4 if is_root else 1) else 1
        if index + 1 == steps or state.work > end or not move_multipliers(state, stride * (cost.limit - bound + 1)):
            break
    if stale:
        memcpy(node.multipliers, cost.best_multipliers, multiplier_bytes)
        bound = relaxed(state, width, assigns)
    if bound > node.floor:
        node.floor = <int64_t>ceil(bound)
    for index in range(node.placed, state.board.cells):
        cell = state.order[index]
        memset(state.masks, 0, state.board.words * sizeof(uint64_t))
        for column in range(width):
            if bound + (priced(state, cell, column) - cost.rebates[column] - cost.dues[cell]) <= cost.limit:
                state.masks[cost.columns[column] >> 6] |= bit(cost.columns[column])
        if not keep_only(state, cell, state.masks):
            return False
    return True


cdef bint revise_cost(State* state, bint* is_first) noexcept nogil:
    """The strong bound is tried once at a node, and less and less often at a depth where it ends no branch."""
    cdef Cost* cost = state.cost
    cdef int depth = state.node.placed
    if not weak_bound(state):
        return False
    if not is_first[0] or state.single_count or state.head != state.tail or depth == state.board.cells:
        return True
    is_first[0] = False
    if cost.waits[depth]:
        cost.waits[depth] -= 1
        return True
    if not strong_bound(state, state.node == cost.root):
        cost.misses[depth] = 0
        return False
    cost.misses[depth] += 1
    cost.waits[depth] = min(cost.misses[depth] // 4, LONGEST_REST)
    return True


cdef int hinted_value(State* state) noexcept nogil:
    """The untried value that is nearest to the one in the latest bound."""
    cdef int value, hint = state.cost.hints[state.node.cell], distance = 0
    while True:
        value = hint + distance
        if 0 <= value < state.board.values and has(state.node.untried, value):
            return value
        distance = -distance - (distance >= 0)
        state.work += 1
