# The state of one search, and the arithmetic that the generated loops and the table kernel share.
from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef extern from "masks.h" nogil:
    ctypedef uint64_t Mask "mask_t"  # bit v - 1 stands for the value v
    # Of a square that was found with masks. Told that it is narrow, Cython never casts a Value to it unasked.
    ctypedef signed char Cell "cell_t"
    enum:
        MASK_BITS
    int lowest_in "mask_lowest" (Mask bits)
    int count_in "mask_count" (Mask bits)

ctypedef int64_t Value  # signed: partial sums go below zero

cdef enum:
    MAX_CELLS = 256

cdef struct Span:  # places in the sorted list of values
    int first, end

cdef struct Unused:
    Mask bits
    Mask mirror  # the same bits in reverse order

cdef struct Search:
    # Distinct values up to MASK_BITS are held as masks ...
    Unused unused
    Mask allowed[MAX_CELLS]
    # ... and any others as a sorted list, with a hash table to find a value's place in it.
    const Value* values
    int* copies_left
    const int* slots
    int hash_shift
    Span span[MAX_CELLS]
    const uint8_t* permitted[MAX_CELLS]  # by place; NULL permits all
    int taken[MAX_CELLS]
    int taken_count

    uint64_t found
    uint64_t entered[MAX_CELLS]
    uint64_t survived[MAX_CELLS]
    char* row  # where the next square goes; NULL when only counting
    int rows_left
    int work_left
    # Passes on the squares so far and returns true if the search must stop.
    bint (*attend)(Search*) noexcept nogil
    void* owner

ctypedef void (*Kernel)(Search*) noexcept nogil


cdef inline bint must_stop(Search* search, int work) noexcept nogil:
    """Polls by work done, since squares may be too rare to go by."""
    search.work_left -= work
    return search.work_left < 0 and search.attend(search)


cdef inline bint row_written(Search* search, size_t row_bytes) noexcept nogil:
    search.row += row_bytes
    search.rows_left -= 1
    return search.rows_left == 0 and search.attend(search)


# Masks

cdef inline Mask shifted(Mask bits, Value right) noexcept nogil:
    cdef Mask moved = (bits >> (right & MASK_BITS - 1)) if right >= 0 else (bits << (-right & MASK_BITS - 1))
    return moved & -<Mask>(<uint64_t>(right + MASK_BITS - 1) < 2 * MASK_BITS - 1)


cdef inline Mask where_plus(Unused unused, Value base) noexcept nogil:
    """The x for which base + x is unused."""
    return shifted(unused.bits, base)


cdef inline Mask where_minus(Unused unused, Value base) noexcept nogil:
    """The x for which base - x is unused and is not x itself."""
    cdef Mask midpoint = <Mask>(~base & 1) << ((base >> 1) - 1 & MASK_BITS - 1)
    return shifted(unused.mirror, MASK_BITS + 1 - base) & ~midpoint


cdef inline Mask where_apart(Value base, Value slope) noexcept nogil:
    """The x for which base + slope * x is not 0. The slope is 0 or -2, so this needs no division."""
    if slope == 0:
        return -<Mask>(base != 0)
    return ~(<Mask>(~base & (<uint64_t>(base - 2) < 2 * MASK_BITS)) << ((base >> 1) - 1 & MASK_BITS - 1))


cdef inline Mask above(Value value) noexcept nogil:
    return -<Mask>(value < MASK_BITS) << (max(value, 0) & MASK_BITS - 1)


cdef inline Mask where_positive(Value base, Value slope) noexcept nogil:
    """The x for which base + slope * x > 0. Division rounds toward 0, which is safe as no x is below 1."""
    if slope == 0:
        return -<Mask>(base > 0)
    return above(-base // slope) if slope > 0 else ~above((base - 1) // -slope)


cdef inline Mask where_nonzero(Value base, Value slope) noexcept nogil:
    return where_positive(base, slope) | where_positive(-base, -slope)


cdef inline Value pop_lowest(Mask* candidates) noexcept nogil:
    cdef Value value = lowest_in(candidates[0]) + 1
    candidates[0] &= candidates[0] - 1
    return value


cdef inline bint has(Mask bits, Value value) noexcept nogil:
    return (<uint64_t>(value - 1) < MASK_BITS) & <int>(bits >> (value - 1 & MASK_BITS - 1))


cdef inline Unused without(Unused unused, Value value) noexcept nogil:
    unused.bits ^= <Mask>1 << (value - 1)
    unused.mirror ^= <Mask>1 << (MASK_BITS - value)
    return unused


cdef inline Unused only_if_any(Unused unused, Mask wanted) noexcept nogil:
    """No values at all unless one of `wanted` is unused. The next loop is then empty, at no cost of a branch."""
    unused.bits &= -<Mask>(unused.bits & wanted != 0)
    return unused


# The sorted list

cdef inline uint64_t home_slot(const Search* search, Value value) noexcept nogil:
    return (<uint64_t>value * 0x9E3779B97F4A7C15ULL) >> search.hash_shift


cdef inline int place_of(const Search* search, Value value) noexcept nogil:
    """The place of a value in the list, or -1."""
    cdef const int* slot = search.slots + home_slot(search, value)
    while slot[0] >= 0 and search.values[slot[0]] != value:
        slot += 1
    return slot[0]


cdef inline void hold(Search* search, int place) noexcept nogil:
    search.copies_left[place] -= 1
    search.taken[search.taken_count] = place
    search.taken_count += 1


cdef inline bint take_place(Search* search, int cell, int place) noexcept nogil:
    if not search.copies_left[place] or (search.permitted[cell] != NULL and not search.permitted[cell][place]):
        return False
    hold(search, place)
    return True


cdef inline bint take_value(Search* search, int cell, Value value) noexcept nogil:
    cdef int place = place_of(search, value)
    return search.span[cell].first <= place < search.span[cell].end and take_place(search, cell, place)


cdef inline void give_back(Search* search, int keep) noexcept nogil:
    while search.taken_count > keep:
        search.taken_count -= 1
        search.copies_left[search.taken[search.taken_count]] += 1


cdef inline int first_above(const Search* search, Span span, Value value) noexcept nogil:
    cdef int middle
    while span.first < span.end:
        middle = (span.first + span.end) >> 1
        if search.values[middle] > value:
            span.end = middle
        else:
            span.first = middle + 1
    return span.first


cdef inline Span span_positive(const Search* search, Span span, Value base, Value slope) noexcept nogil:
    """Trim a span to the x for which base + slope * x > 0."""
    if slope > 0:
        span.first = first_above(search, span, -base // slope)
    elif slope < 0:
        span.end = first_above(search, span, (base - 1) // -slope)
    elif base <= 0:
        span.end = span.first
    return span


cdef inline Span narrowed(
    const Search* search, Span span, int cell, Value base, Value slope, Value divisor
) noexcept nogil:
    """Trim a long span to about the x that keep cell = (base + slope * x) / divisor within its own span."""
    cdef Span limits = search.span[cell]
    if span.end - span.first <= 32 or limits.end <= limits.first:
        return span
    cdef Value one = (search.values[limits.first] * divisor - base) // slope
    cdef Value other = (search.values[limits.end - 1] * divisor - base) // slope
    span.first = first_above(search, span, min(one, other) - 1)
    span.end = first_above(search, span, max(one, other))
    return span
