# The diagonal stage. It takes a block of semi-magic squares, a byte or a bit to each, sums all n! permutations of
# every one, and finds the pairs of magic ones that can be the two diagonals. Sums are taken modulo 256.
#
# The frame's rows and columns come first in a square. engines/series/frames.py says what the tables hold.
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from lanes cimport *

cdef extern from "frames.h" nogil:
    Lanes gather(const uint32_t* table, const uint32_t* matches, int shift)  # by the 16 bits from `shift` on
    # The shorts of `even` and `odd` have one bit each. Its hash, below 16, goes in that byte of the result's short.
    Lanes hash_cells(Lanes even, Lanes odd)
    const int DE_BRUIJN
    int sum_bytes(Lanes a)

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
    uint8_t inner[3][3][16]  # by the hash of the value's bit
    uint8_t frame[MAX_ORDER][MAX_ORDER]


cdef inline Lanes splat_byte(uint8_t x) noexcept nogil:
    return splat(x * 0x01010101U)


cdef inline void find_terms(
    Terms* terms, uint8_t[MAX_ORDER]* cells, const uint8_t* inner_values, uint8_t magic_sum, int order
) noexcept nogil:
    """`cells` has the frame's values, and 0 inside it. `inner_values` goes by hash."""
    cdef uint8_t column_totals[4]
    cdef uint8_t term, sign, row_total
    cdef int i, j, k, frame = order - 4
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
                for k in range(16 if max(i, j) < order - 1 else 0):
                    terms.inner[i - frame][j - frame][k] = sign * (inner_values[k] + term)
        if frame <= i < order - 1:
            terms.row_totals[i - frame] = splat_byte(sign * row_total)
    for j in range(4):
        terms.column_totals[j] = splat_byte(-column_totals[j])


cdef inline void split_lines(const uint32_t* spellings, const uint32_t* matches, int shift, Lanes* quads) noexcept nogil:
    """The quads of three lines, as shorts: for the matches from 0 and from 2 * LANES on, in turn."""
    cdef Lanes even = gather(spellings, matches, shift), odd = gather(spellings, matches + 2 * LANES, shift)
    cdef Lanes low = (even & splat(0xFFFF)) | odd << 16, high = even >> 16 | (odd & splat(0xFFFF0000U))
    quads[0], quads[1], quads[2] = low & high, low & ~high, high & ~low


cdef inline void lay_out(
    Group* group, const Terms* terms, const uint32_t* rows, const uint32_t* columns, const uint32_t* matches, int order
) noexcept nogil:
    """From the spellings of the partitions. A row's quad and a column's share one bit; the last of each take what is left."""
    cdef Lanes row_quads[2][3]
    cdef Lanes column_quads[2][3]
    cdef Lanes rest[4]
    cdef Lanes term, last
    cdef int half, i, j, frame = order - 4
    for half in range(2):
        split_lines(rows, matches + LANES * half, 16, row_quads[half])
        split_lines(columns, matches + LANES * half, 0, column_quads[half])
    for j in range(4):
        rest[j] = terms.column_totals[j]
    for i in range(3):
        last = terms.row_totals[i]
        for j in range(4):
            term = last
            if j < 3:
                term = hash_cells(row_quads[0][i] & column_quads[0][j], row_quads[1][i] & column_quads[1][j])
                term = look_up(terms.inner[i][j], term)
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
    cdef Lanes magic[12]
    cdef Lanes upper[2]
    cdef Lanes lower
    cdef Lanes[4]* terms
    cdef const uint8_t* columns
    cdef size_t a, b, c, d, e
    cdef int batch, group, i
    for batch in range(tables.batch_count):
        columns = tables.batches + order * batch
        a, b, c, d, e = columns[0], columns[1], columns[2], columns[3], columns[4]
        for i in range(12):
            magic[i] = splat(0)
        for group in range(8):
            terms = block.groups[group].terms
            upper[0], upper[1] = add_bytes(terms[a][0], terms[b][1]), add_bytes(terms[b][0], terms[a][1])
            if order == 6:
                for i in range(2):
                    upper[i] = add_bytes(upper[i], block.groups[group].second_row[columns[5]])
            compare(&magic[0], upper, add_bytes(terms[c][2], terms[d][3]), group)
            compare(&magic[2], upper, add_bytes(terms[c][2], terms[e][3]), group)
            compare(&magic[4], upper, add_bytes(terms[d][2], terms[c][3]), group)
            compare(&magic[6], upper, add_bytes(terms[d][2], terms[e][3]), group)
            compare(&magic[8], upper, add_bytes(terms[e][2], terms[c][3]), group)
            compare(&magic[10], upper, add_bytes(terms[e][2], terms[d][3]), group)
        for i in range(12):
            block.magic[12 * batch + i] = magic[i]


cdef inline void compare(Lanes* magic, const Lanes* upper, Lanes lower, int group) noexcept nogil:
    magic[0], magic[1] = note_equal(magic[0], upper[0], lower, group), note_equal(magic[1], upper[1], lower, group)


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


cdef inline int count_bits(Lanes a) noexcept nogil:
    return sum_bytes(add_popcounts(splat(0), a))


cdef inline int count_pairs(const Block* block, const Tables* tables, int order) noexcept nogil:
    cdef const uint16_t* bundle = tables.bundles
    cdef Lanes counts, all_four
    cdef Pairs pairs
    cdef int _, i, found = 0
    for _ in range(tables.bundle_count // BUNDLES_AT_ONCE):
        counts = splat(0)
        for i in range(BUNDLES_AT_ONCE):
            pairs = pairs_in(block, bundle, order)
            counts = add_popcounts(counts, pairs.some)
            if rarely(overlap(pairs.several, pairs.several)):
                all_four = member(block, bundle, 0) & member(block, bundle, 1) & member(block, bundle, 2) & member(block, bundle, 3)
                # Three members make three pairs and four make six; or else two and three.
                found += (1 + (order & 1)) * count_bits(pairs.several) + (3 if order & 1 else 1) * count_bits(all_four)
            bundle += 4
        found += sum_bytes(counts)
    return found
