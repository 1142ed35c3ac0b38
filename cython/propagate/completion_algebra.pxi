# Gaussian elimination that follows the search, so that a cell is forced as soon as any combination of the rules
# forces it. It works modulo a prime above twice the largest value: no entry can overflow, and whatever holds
# for the integers holds here too. The rules themselves are still checked exactly.
#
# A cell's formula is a row: a constant, a signature, then a factor for each parameter that is still free.
# The signature is the sum of the factors with random weights, so equal or opposite formulas are quick to spot.

cdef enum:
    CONSTANT, SIGNATURE, FACTORS

cdef extern from * nogil:
    """
    #define PRIME ((UINT64_C(1) << 61) - 1)
    static inline uint64_t add_product(uint64_t base, uint64_t a, uint64_t b) {
        unsigned __int128 wide = (unsigned __int128)a * b + base;
        uint64_t folded = ((uint64_t)wide & PRIME) + (uint64_t)(wide >> 61);
        return folded >= PRIME ? folded - PRIME : folded;
    }
    """
    const uint64_t PRIME
    uint64_t add_product(uint64_t base, uint64_t a, uint64_t b)


cdef inline uint64_t residue(int64_t number) noexcept nogil:
    number %= <int64_t>PRIME
    return number + PRIME if number < 0 else number


cdef inline uint64_t inverse(uint64_t number) noexcept nogil:
    if number == 1 or number == PRIME - 1:
        return number
    # Euclid's algorithm takes few steps here, as most entries are small fractions.
    cdef int64_t larger = PRIME, smaller = number, before = 0, factor = 1, times
    while smaller > 1:
        times = larger // smaller
        larger, smaller = smaller, larger - times * smaller
        before, factor = factor, before - times * factor
    return residue(factor)


cdef int impose(uint64_t* zero, uint64_t* rows, int stride, int width, const int* cells, int count) noexcept nogil:
    """Make the formula `zero` vanish in the rows of these cells. Returns their new width, or 0 if it cannot."""
    cdef int pivot = width - 1, index, column
    cdef uint64_t scale, factor
    cdef uint64_t* row
    while pivot >= FACTORS and not zero[pivot]:
        pivot -= 1
    if pivot < FACTORS:
        return 0 if zero[CONSTANT] else width
    scale = PRIME - inverse(zero[pivot])
    for index in range(count):
        row = rows + cells[index] * stride
        if row[pivot]:
            factor = add_product(0, row[pivot], scale)
            for column in range(pivot):
                row[column] = add_product(row[column], factor, zero[column])
        row[pivot] = row[width - 1]
    return width - 1


cdef int solve_rules(const Board* board, uint64_t* rows, const int* cells) noexcept nogil:
    """Fill zeroed rows, one for each cell and one to spare, of FACTORS + cells entries. Returns as `impose` does."""
    cdef int stride = FACTORS + board.cells, width = stride, index, position, column
    cdef uint64_t* zero = rows + board.cells * stride
    cdef uint64_t* row
    cdef uint64_t factor, random = 0
    cdef const Rule* rule
    for index in range(board.cells):
        rows[index * stride + SIGNATURE] = next_random(&random) % PRIME
        rows[index * stride + FACTORS + index] = 1
    for index in range(board.rule_count):
        rule = &board.rules[index]
        if rule.linear and width:
            memset(zero, 0, stride * sizeof(uint64_t))
            zero[CONSTANT] = residue(-rule.target)
            for position in range(rule.length):
                row, factor = rows + rule.terms[position].item * stride, residue(rule.terms[position].factor)
                for column in range(width):
                    zero[column] = add_product(zero[column], factor, row[column])
            width = impose(zero, rows, stride, width, cells, board.cells)
    return width


cdef inline bint cancels(const uint64_t* row, uint64_t times, const uint64_t* other, int width) noexcept nogil:
    """Whether row + times * other is a constant. A proof cannot rest on signatures alone."""
    cdef int column
    for column in range(SIGNATURE, width):
        if add_product(row[column], times, other[column]):
            return False
    return True


cdef inline int64_t signed_number(uint64_t number) noexcept nogil:
    return number - PRIME if number > PRIME // 2 else number
