# The diagonal stage. It takes a block of semi-magic squares, a byte or a bit to each, sums all n! permutations of
# every one, and finds the pairs of magic ones that can be the two diagonals. Sums are taken modulo 256.
#
# The frame's rows and columns come first in a square. engines/series/frames.py says what the tables hold.
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from frames cimport *
from lanes cimport *

cdef enum:
    MAX_ORDER = 6
    MAX_PERMUTATIONS = 720
    BLOCK = 8 * VECTOR_BYTES  # Square VECTOR_BYTES * g + LANES * m + k of a block is bit g of byte 4k + m.
    BUNDLES_AT_ONCE = 30

cdef struct Tables:
    const uint8_t* batches
    const uint16_t* bundles
    int batch_count, bundle_count

# A cell's term is its value, less constants for its row and its column. They make the first row 0, and the sum of a
# magic permutation too. The last two rows are negated, so that the test is whether two sums are equal.
cdef struct Group:  # VECTOR_BYTES squares around one frame
    Lanes terms[MAX_ORDER][4]  # [column][inner row]
    Lanes second_row[MAX_ORDER]  # the frame's, at order 6

cdef struct Block:
    Group groups[8]
    Lanes magic[MAX_PERMUTATIONS]  # the squares in which a permutation is magic

cdef struct Terms:  # What is the same for all the squares around a frame.
    Lanes row_totals[3]  # of the inner terms
    Lanes column_totals[4]
    Lanes offsets[3][3]  # from a value to its term
    ValueTable values
    uint8_t frame[MAX_ORDER][MAX_ORDER]


cdef inline Lanes splat_byte(uint8_t x) noexcept nogil:
    return splat(x * 0x01010101U)


cdef inline void find_terms(
    Terms* terms, uint8_t[MAX_ORDER]* cells, const uint8_t* inner_values, uint8_t magic_sum, int order
) noexcept nogil:
    """`cells` has the frame's values, and 0 inside it. `inner_values` goes by hash."""
    cdef uint8_t column_totals[4]
    cdef uint8_t term, sign, row_total
    cdef int i, j, frame = order - 4
    fill_value_table(&terms.values, inner_values)
    for j in range(4):
        column_totals[j] = magic_sum - cells[0][frame + j] - (cells[1][frame + j] if frame == 2 else 0)
    for i in range(1, order):
        sign = -1 if i >= order - 2 else 1
        row_total = magic_sum - cells[i][0] - (cells[i][1] if frame == 2 else 0)
        for j in range(order):
            term = cells[i][j] - cells[0][j] - cells[i][0] + cells[0][0]
            if i == frame:
                term += magic_sum - order * cells[0][0]
            terms.frame[i][j] = sign * term
            if i >= frame and j >= frame:
                row_total += term
                column_totals[j - frame] += term
                if max(i, j) < order - 1:
                    terms.offsets[i - frame][j - frame] = splat_byte(sign * term)
        if frame <= i < order - 1:
            terms.row_totals[i - frame] = splat_byte(sign * row_total)
    for j in range(4):
        terms.column_totals[j] = splat_byte(-column_totals[j])


cdef inline void split_lines(const uint32_t* spellings, Lanes* quads) noexcept nogil:
    """The quads of three lines, as shorts: for the spellings from 0 and from 2 * LANES on, in turn."""
    cdef Lanes even = load(spellings), odd = load(spellings + 2 * LANES)
    cdef Lanes low = (even & splat(0xFFFF)) | odd << 16, high = even >> 16 | (odd & splat(0xFFFF0000U))
    quads[0], quads[1], quads[2] = low & high, low & ~high, high & ~low


cdef inline void lay_out(
    Group* group, const Terms* terms, const uint32_t* rows, const uint32_t* columns, int order
) noexcept nogil:
    """From spellings. A row's quad and a column's share one bit; the last row and column take what is left."""
    cdef Lanes row_quads[2][3]
    cdef Lanes column_quads[2][3]
    cdef Lanes rest[4]
    cdef Lanes term, last
    cdef int half, i, j, frame = order - 4
    for half in range(2):
        split_lines(rows + LANES * half, row_quads[half])
        split_lines(columns + LANES * half, column_quads[half])
    for j in range(4):
        rest[j] = terms.column_totals[j]
    for i in range(3):
        last = terms.row_totals[i]
        for j in range(4):
            term = last
            if j < 3:
                term = values_of(
                    &terms.values, row_quads[0][i] & column_quads[0][j], row_quads[1][i] & column_quads[1][j]
                )
                term = add_bytes(terms.offsets[i][j], term) if i < 2 else subtract_bytes(terms.offsets[i][j], term)
                last = subtract_bytes(last, term)
            group.terms[frame + j][i] = term
            rest[j] = add_bytes(rest[j], term) if i < 2 else subtract_bytes(rest[j], term)
    for j in range(4):
        group.terms[frame + j][3] = rest[j]
    group.terms[0][0] = splat_byte(terms.frame[frame][0])  # The rest of column 0 is always 0.
    if order == 6:
        for i in range(4):
            group.terms[1][i] = splat_byte(terms.frame[frame + i][1])
        for j in range(order):
            group.second_row[j] = splat_byte(terms.frame[1][j])


cdef inline int square_at(int byte) noexcept nogil:
    return LANES * (byte & 3) + (byte >> 2)


cdef inline void keep_first(Group* group, int count) noexcept nogil:
    """Give the other squares terms with which no permutation is magic."""
    cdef uint8_t is_kept[VECTOR_BYTES]
    cdef int i, j
    for i in range(VECTOR_BYTES):
        is_kept[i] = -(square_at(i) < count)
    cdef Lanes kept = load(is_kept)
    for j in range(MAX_ORDER):
        group.terms[j][0], group.second_row[j] = group.terms[j][0] | ~kept, group.second_row[j] & kept
        for i in range(1, 4):
            group.terms[j][i] = group.terms[j][i] & kept


cdef inline void find_magic(Block* block, const Tables* tables, int order) noexcept nogil:
    """In a batch the first two inner rows share the columns a and b, and the last two take two of c, d and e."""
    cdef const uint8_t* columns = tables.batches
    cdef Lanes* magic = block.magic
    cdef int _
    for _ in range(tables.batch_count):
        if VECTOR_BYTES == 64:  # It has the registers.
            compare(block, columns, 0, 6, order, magic)
        else:
            compare(block, columns, 0, 3, order, magic)
            compare(block, columns, 3, 6, order, magic)
        columns, magic = columns + order, magic + 12


cdef inline void compare(
    const Block* block, const uint8_t* columns, int first, int end, int order, Lanes* out
) noexcept nogil:
    """Compare a batch's two upper sums with some of its six lower ones."""
    cdef Lanes magic[12]
    cdef Lanes upper[2]
    cdef Lanes lower
    cdef const Group* group
    cdef size_t a = columns[0], b = columns[1], second = columns[5] if order == 6 else 0
    cdef size_t[3] others = [columns[2], columns[3], columns[4]]
    cdef int bit, i, j
    for i in range(2 * first, 2 * end):
        magic[i] = splat(0)
    for bit in range(8):
        group = block.groups + bit
        upper[0] = add_bytes(group.terms[a][0], group.terms[b][1])
        upper[1] = add_bytes(group.terms[b][0], group.terms[a][1])
        for j in range(2 if order == 6 else 0):
            upper[j] = add_bytes(upper[j], group.second_row[second])
        for i in range(first, end):
            lower = add_bytes(group.terms[others[i >> 1]][2], group.terms[others[(i & 1) + ((i & 1) >= (i >> 1))]][3])
            for j in range(2):
                magic[2 * i + j] = note_equal(magic[2 * i + j], upper[j], lower, bit)
    for i in range(2 * first, 2 * end):
        out[i] = magic[i]


cdef struct Pairs:  # The squares in which a bundle has at least one pair of magic permutations, and more than one.
    Lanes some, several


cdef inline Lanes member(const Block* block, const uint16_t* bundle, int which) noexcept nogil:
    return (<const Lanes*>(<const char*>block.magic + bundle[which]))[0]


cdef inline Pairs pairs_in(const Block* block, const uint16_t* bundle, int order) noexcept nogil:
    """The last member pairs with each of the others. At an odd order those pair with one another too."""
    cdef Lanes a = member(block, bundle, 0), b = member(block, bundle, 1)
    cdef Lanes c = member(block, bundle, 2), d = member(block, bundle, 3)
    cdef Lanes within = (a & b) | (c & d), across = (a | b) & (c | d)
    if order & 1:
        return Pairs(within | across, within & across)
    return Pairs((a | b | c) & d, ((a & b) | ((a | b) & c)) & d)


cdef inline void add_pairs(Lanes* counts, const Block* block, const uint16_t* bundle, int order) noexcept nogil:
    """Count the squares that have some pair of the bundle, several, and all."""
    cdef Pairs pairs = pairs_in(block, bundle, order)
    cdef Lanes every = member(block, bundle, 0) & member(block, bundle, 1)
    every &= member(block, bundle, 2) & member(block, bundle, 3)
    counts[0], counts[1] = add_popcounts(counts[0], pairs.some), add_popcounts(counts[1], pairs.several)
    counts[2] = add_popcounts(counts[2], every)


cdef inline int count_pairs(const Block* block, const Tables* tables, int order) noexcept nogil:
    cdef const uint16_t* bundle = tables.bundles
    cdef Lanes counts[3]
    cdef Lanes found = splat(0), crowded
    cdef Pairs one, other
    cdef int _, i
    for _ in range(tables.bundle_count // BUNDLES_AT_ONCE):
        counts[0] = counts[1] = counts[2] = splat(0)
        for i in range(BUNDLES_AT_ONCE // 2):
            one, other = pairs_in(block, bundle, order), pairs_in(block, bundle + 4, order)
            crowded = one.several | other.several | (one.some & other.some)
            if CHEAP_POPCOUNTS or rarely(overlap(crowded, crowded)):
                add_pairs(counts, block, bundle, order)
                add_pairs(counts, block, bundle + 4, order)
            else:
                counts[0] = add_popcounts(counts[0], one.some | other.some)
            bundle += 8
        # Three members make three pairs and four make six; or else two and three.
        found = found + byte_sums(counts[0]) + byte_sums(counts[1]) * (1 + (order & 1))
        found = found + byte_sums(counts[2]) * (1 + 2 * (order & 1))
    return sum_lanes(found)
