# Compiled once for each instruction set.
"""The series search for any order up to 8: rows, then columns, then diagonals, each a whole series.

A series is a mask of values. Lines 0 to n - 1 are the rows, and lines n to 2n - 1 the columns.
"""
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from basics cimport address, lowest_bit, stopped
from filters cimport SLACK, keep_holding, keep_holding_one
from lanes cimport prepare_lanes
from outbox cimport *

prepare_lanes()

cdef enum:
    MAX_ORDER = 8
    # Work is counted in tests of one series against one line; a branch or a pair costs several of those.
    BRANCH_WORK = 40
    PAIR_WORK = 8
    WORK_PER_POLL = 2_000_000
    LINES_NEVER_SAMPLED = 2

cdef struct Masks:
    uint64_t* items
    int size

# narrowed[k] holds the series that meet each of the first k lines once. Most choices of lines lead nowhere,
# so a list is made only when it is needed: those up to `ready` are.
cdef struct Transversals:
    Masks narrowed[2 * MAX_ORDER + 1]
    int ready

cdef struct Search:
    int order
    bint diagonals_count
    uint64_t values
    uint64_t lines[2 * MAX_ORDER]
    uint64_t row_of[64]
    uint64_t column_of[64]
    Transversals columns, diagonals
    int64_t* stop
    bint halted
    double found, work, next_poll
    # When sampling, a branch stands for its siblings too: weights[k] is how many choices of k lines this one is worth.
    uint64_t random
    double weights[2 * MAX_ORDER + 1]
    Outbox outbox


cdef inline void spend(Search* search, int placed, int64_t work) noexcept nogil:
    search.work += work * search.weights[placed]


cdef inline void place(Search* search, int index, uint64_t line) noexcept nogil:
    cdef uint64_t* line_of = &search.row_of[0] if index < search.order else &search.column_of[0]
    cdef uint64_t values = line
    search.lines[index] = line
    search.columns.ready = min(search.columns.ready, index)
    search.diagonals.ready = min(search.diagonals.ready, index)
    while values:
        line_of[lowest_bit(values)] = line
        values &= values - 1


cdef inline Masks transversals(Search* search, Transversals* lists, int placed) noexcept nogil:
    cdef Masks* source
    cdef int index
    for index in range(lists.ready, placed):
        source = &lists.narrowed[index]
        source[1].size = keep_holding_one(source.items, source.size, search.lines[index], source[1].items)
        spend(search, index + 1, source.size)
    lists.ready = max(lists.ready, placed)
    return lists.narrowed[placed]


cdef inline Masks matching(Masks source, uint64_t values, uint64_t wanted, uint64_t* room) noexcept nogil:
    """Copy into `room` the series that hold, of these values, just the wanted ones."""
    return Masks(room, keep_holding(source.items, source.size, values, wanted, room))


cdef int cover(Search* search, int placed, uint64_t left, Masks fitting, uint64_t* room) except -1 nogil:
    """Choose the remaining rows, or columns, among the `fitting` series: those that lie within `left`."""
    cdef int n = search.order, i
    cdef int needed = n - placed if placed < n else 2 * n - placed
    cdef uint64_t pivot = left & -left, line
    cdef Masks branches, others, rest
    if not left:
        if placed == n:
            return cover(search, n, search.values, transversals(search, &search.columns, n), room)
        return finish(search, room)

    # Exactly one line holds the least value left, so branch on those.
    branches = matching(fitting, pivot, pivot, room)
    others = matching(fitting, pivot, 0, room + branches.size)
    spend(search, placed, 2 * fitting.size)
    search.weights[placed + 1] = search.weights[placed]
    if search.random and branches.size and needed > LINES_NEVER_SAMPLED:
        search.random = search.random * 6364136223846793005ULL + 1442695040888963407ULL
        search.weights[placed + 1] *= branches.size
        branches = Masks(branches.items + (search.random >> 33) % branches.size, 1)

    for i in range(branches.size):
        if search.work >= search.next_poll:
            search.next_poll = search.work + WORK_PER_POLL
            send(&search.outbox)
            search.halted = stopped(search.stop)
        if search.halted:
            break
        line = branches.items[i]
        rest = matching(others, line, 0, others.items + others.size)
        spend(search, placed + 1, BRANCH_WORK + others.size)
        if rest.size >= needed - 1:
            place(search, placed, line)
            cover(search, placed + 1, left ^ line, rest, rest.items + rest.size)
    return 0


cdef int finish(Search* search, uint64_t* room) except -1 nogil:
    """With all the rows and columns chosen, find the pairs of diagonals."""
    cdef int n = search.order, i, j, partners
    cdef int64_t found = 0
    cdef uint64_t down
    cdef Masks options
    if not search.diagonals_count:
        found = 1
        if search.outbox.deliver:
            write_square(search, search.lines, &search.lines[n])
    else:
        # A series that meets all the other columns once meets the last one too.
        options = transversals(search, &search.diagonals, 2 * n - 1)
        spend(search, 2 * n, PAIR_WORK * options.size * <int64_t>options.size // 2)
        for i in range(options.size):
            down = options.items[i]
            # The diagonals share the centre, if there is one. At order 1 that makes them the same series.
            if n & 1:
                partners = keep_holding_one(options.items, i + 1, down, room)
            else:
                partners = keep_holding(options.items, i, down, 0, room)
            for j in range(partners):
                found += try_diagonals(search, down, room[j])
    search.found += found * search.weights[2 * n]
    return 0


cdef inline int try_diagonals(Search* search, uint64_t down, uint64_t up) except -1 nogil:
    """Order the lines from the outside in; that works if the diagonals' cells are the corners of rectangles."""
    cdef uint64_t rows[MAX_ORDER]
    cdef uint64_t columns[MAX_ORDER]
    cdef uint64_t centre = down & up, left = down ^ centre
    cdef int n = search.order, ring, corner
    for ring in range(n // 2):
        corner = lowest_bit(left)
        rows[ring], columns[ring] = search.row_of[corner], search.column_of[corner]
        columns[n - 1 - ring] = search.column_of[lowest_bit(up & rows[ring])]
        rows[n - 1 - ring] = search.row_of[lowest_bit(up & columns[ring])]
        if not down & rows[n - 1 - ring] & columns[n - 1 - ring]:
            return 0
        left &= ~(rows[ring] | rows[n - 1 - ring])
    if search.outbox.deliver:
        if centre:
            rows[n // 2], columns[n // 2] = search.row_of[lowest_bit(centre)], search.column_of[lowest_bit(centre)]
        write_square(search, rows, columns)
    return 1


cdef int write_square(Search* search, const uint64_t* rows, const uint64_t* columns) except -1 nogil:
    cdef uint8_t* square = next_squares(&search.outbox, 1)
    cdef int n = search.order, row, column
    for row in range(n):
        for column in range(n):
            square[row * n + column] = lowest_bit(rows[row] & columns[column]) + 1
    return 0


def search(int order, bint diagonals, ranked, prefix, stop, deliver=None, uint64_t seed=0):
    """Search the squares that have the rows, and then the columns, `prefix`, and no other ranked after prefix[0].

    `ranked` is an array of every series' mask, and `prefix` indexes it. Returns (squares, work).
    With a seed it follows one random path instead, and returns unbiased estimates of the two.
    """
    cdef uint64_t* series = <uint64_t*>address(ranked)
    # Three lists a row and column for transversals, and two for each level of `cover`; little of it is touched.
    cdef size_t count = len(ranked), lists = 7 * order + 2
    cdef int placed = 0, i
    cdef uint64_t taken = 0, line
    cdef Masks fitting
    cdef Search* state = <Search*>malloc(sizeof(Search) + lists * (count + SLACK) * sizeof(uint64_t))
    if not state:
        raise MemoryError
    cdef uint64_t* room = <uint64_t*>(state + 1)
    try:
        state.order, state.diagonals_count, state.values = order, diagonals, ~0ULL >> (64 - order * order)
        state.stop, state.halted, state.random = <int64_t*>address(stop), False, seed
        state.found = state.work = state.next_poll = 0
        open_outbox(&state.outbox, deliver, order * order)
        series = <uint64_t*>memcpy(room, series, count * sizeof(uint64_t))  # The filters read past the end.
        room += count + SLACK
        state.columns.narrowed[0], state.columns.ready = Masks(series, prefix[0] + 1), 0
        state.diagonals.narrowed[0], state.diagonals.ready = Masks(series, count), 0
        for i in range(1, 2 * order):
            state.diagonals.narrowed[i].items = room
            room += count + SLACK
        for i in range(1, order + 1):
            state.columns.narrowed[i].items = room
            room += count + SLACK
        for index in prefix:
            line = ranked[index]
            if placed == order:
                taken = 0
            if taken & line:
                return 0, 0
            taken |= line
            place(state, placed, line)
            placed += 1
        for i in range(placed + 1):
            state.weights[i] = 1
        with nogil:
            fitting = matching(transversals(state, &state.columns, order if placed > order else 0), taken, 0, room)
            cover(state, placed, state.values ^ taken, fitting, room + fitting.size)
            send(&state.outbox)
        return state.found, state.work
    finally:
        free(state)
