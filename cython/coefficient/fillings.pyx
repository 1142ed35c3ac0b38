"""Lists the sets of values that can fill a block of slots.

A value is a bit. Bits b and 32 + b make up class b: a value and its complement, or one value alone.
"""

from basics cimport address, lowest_bit
from libc.stdint cimport int8_t, int64_t, uint64_t

cdef enum:
    MOST_SLOTS = 64

cdef struct Level:
    uint64_t allowed
    uint64_t above  # The earlier slots whose bits must be lower.
    bint is_pair
    int64_t divisor  # 0 for a free slot.
    int64_t constant
    int terms
    int slots[MOST_SLOTS]
    int64_t coefficients[MOST_SLOTS]

cdef struct Lister:
    int size
    Level levels[MOST_SLOTS]
    int64_t value_of[64]
    int64_t least, span
    const int8_t* bit_of
    int64_t values[MOST_SLOTS]
    int bits[MOST_SLOTS]
    uint64_t* found
    size_t count, room


cdef inline uint64_t both_halves(uint64_t bits) noexcept nogil:
    return bits | bits << 32 | bits >> 32


cdef inline uint64_t candidates(const Lister* lister, const Level* level, uint64_t taken, int spare) noexcept nogil:
    cdef uint64_t bits = level.allowed & ~(both_halves(taken) if level.is_pair else taken), others
    cdef int64_t value = level.constant
    cdef int term
    if level.divisor:
        for term in range(level.terms):
            value += level.coefficients[term] * lister.values[level.slots[term]]
        if level.divisor != 1:
            if value % level.divisor:
                return 0
            value //= level.divisor
        if <uint64_t>(value - lister.least) >= <uint64_t>lister.span or lister.bit_of[value - lister.least] < 0:
            return 0
        bits &= <uint64_t>1 << lister.bit_of[value - lister.least]
    if not spare:
        bits &= both_halves(taken)
    others = level.above if bits else 0
    while others:
        bits &= ~<uint64_t>1 << lister.bits[lowest_bit(others)]
        others &= others - 1
    return bits


cdef void place(Lister* lister, int slot, uint64_t bits, uint64_t chosen, uint64_t taken, int spare) noexcept nogil:
    """Try each of `bits` in the slot. So many `spare` classes may yet be begun."""
    cdef uint64_t one, now_taken, following
    cdef int now_spare
    while bits:
        one = bits & -bits
        lister.bits[slot] = lowest_bit(bits)
        lister.values[slot] = lister.value_of[lister.bits[slot]]
        bits ^= one
        now_taken = taken | (both_halves(one) if lister.levels[slot].is_pair else one)
        if slot + 1 == lister.size:
            if lister.count < lister.room:
                lister.found[lister.count] = chosen | one
            lister.count += 1
            continue
        now_spare = spare - (not one & both_halves(taken))
        following = candidates(lister, &lister.levels[slot + 1], now_taken, now_spare)
        if following:
            place(lister, slot + 1, following, chosen | one, now_taken, now_spare)


def list_sets(levels, value_of, bit_of, int64_t least, int most_classes, out):
    """Return the number of fillings, and write the bits that each has chosen while there is room.

    `bit_of` has a byte for each value from `least`, or -1.
    """
    cdef Lister lister
    cdef Level* level
    assert 0 < len(levels) <= MOST_SLOTS
    lister.size, lister.value_of = len(levels), value_of
    lister.least, lister.span, lister.bit_of = least, len(bit_of), <int8_t*>address(bit_of)
    lister.found, lister.count, lister.room = <uint64_t*>address(out), 0, len(out)
    for slot, given in enumerate(levels):
        level = &lister.levels[<int>slot]
        level.allowed, level.above, level.is_pair, level.divisor, level.constant, terms = given
        level.terms = len(terms)
        for index, term in enumerate(terms):
            level.slots[<int>index], level.coefficients[<int>index] = term
    with nogil:
        place(&lister, 0, candidates(&lister, &lister.levels[0], 0, most_classes), 0, 0, most_classes)
    return lister.count
