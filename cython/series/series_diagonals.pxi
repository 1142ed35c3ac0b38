# The diagonal stage at order 5. It takes a block of 256 semi-magic squares, a byte lane or a bit to each, sums all
# 120 permutations of every one, and finds the pairs of magic ones that can be the two diagonals.

cdef enum:
    BLOCK = 256
    CLIQUES = 150

# From a bit for each of a clique's members a, b, c, d to a bit for each of its pairs ab, ac, ad, bc, bd, cd.
cdef uint8_t[16] PAIRS_AMONG = [0, 0, 0, 1, 0, 2, 8, 11, 0, 4, 16, 21, 32, 38, 56, 63]

# What turns a match, (row partition << 16) + column partition, into a square. The AND of the two partitions' quads
# leaves one bit for each inner cell, and the hash of that bit indexes `inner_values` and `terms`.
cdef struct Cells:
    Lanes row_quads[PARTITION_ROOM]  # each quad four times over
    uint64_t column_quads[PARTITION_ROOM]
    Lanes inner_values
    Lanes terms[16]
    Lanes cross_values  # row 0, then the rest of column 0

cdef struct Block:
    Lanes upper[25][8]  # [5a + b][group of 32 squares]: row 1's term in column a plus row 2's in column b
    Lanes lower[25][8]  # the same for rows 3 and 4
    Lanes magic[120]  # the squares in which a permutation is magic: square 32g + k is bit g of byte k
    uint32_t hits[CLIQUES * BLOCK + 8]


cdef void describe_cells(Cells* cells, const Side* rows, const Side* columns, uint32_t cross) noexcept nogil:
    """An inner cell's term is its value, less the heads of its row and column, plus 13.

    That zeroes the cross, and makes a magic permutation sum to 0. The last two rows are negated, so that the test
    is whether two sums are equal.
    """
    cdef uint8_t* values = <uint8_t*>&cells.inner_values
    cdef uint8_t* heads = <uint8_t*>&cells.cross_values
    cdef uint32_t inner = ~cross
    cdef int i, j, slot
    cdef Lanes term, quads
    for i in range(16):
        slot = <uint16_t>(DE_BRUIJN << i) >> 12
        values[slot] = values[slot + 16] = lowest_bit(inner) + 1
        inner &= inner - 1
    heads[0] = 13
    for i in range(4):
        heads[1 + i], heads[5 + i] = columns.lines[i].head + 1, rows.lines[i].head + 1
    memcpy(heads + 16, heads, 16)
    for i in range(4):
        for j in range(4):
            term = add_bytes(cells.inner_values, splat(<uint8_t>(13 - heads[5 + i] - heads[1 + j]) * 0x01010101U))
            cells.terms[4 * i + j] = term if i < 2 else subtract_bytes(splat(0), term)
    for i in range(rows.size):
        quads = splat_long(quads_of(rows, i))
        quads = zip_low(quads, quads)
        cells.row_quads[i] = low_halves(zip_low(quads, quads), zip_high(quads, quads))


cdef inline Lanes cell_hashes(const Cells* cells, uint32_t match) noexcept nogil:
    return hash_bits(cells.row_quads[match >> 16] & splat_long(cells.column_quads[match & 0xFFFF]))


cdef inline Lanes two_squares(const Cells* cells, const uint32_t* matches) noexcept nogil:
    return cell_hashes(cells, matches[0]) | cell_hashes(cells, matches[1]) << 8


cdef inline void zip_round(Lanes* target, const Lanes* source) noexcept nogil:
    target[0], target[1] = zip_low(source[0], source[4]), zip_high(source[0], source[4])
    target[2], target[3] = zip_low(source[1], source[5]), zip_high(source[1], source[5])
    target[4], target[5] = zip_low(source[2], source[6]), zip_high(source[2], source[6])
    target[6], target[7] = zip_low(source[3], source[7]), zip_high(source[3], source[7])


cdef inline void sixteen_squares(const Cells* cells, const uint32_t* matches, Lanes* hashes) noexcept nogil:
    """Transpose: the halves of hashes[c] become inner cells c and c + 8, with a byte for each square."""
    cdef Lanes a[8]
    cdef Lanes b[8]
    a[0], a[1] = two_squares(cells, matches), two_squares(cells, matches + 2)
    a[2], a[3] = two_squares(cells, matches + 4), two_squares(cells, matches + 6)
    a[4], a[5] = two_squares(cells, matches + 8), two_squares(cells, matches + 10)
    a[6], a[7] = two_squares(cells, matches + 12), two_squares(cells, matches + 14)
    zip_round(b, a)
    zip_round(a, b)
    zip_round(hashes, a)


cdef inline void pair_sums(Lanes* sums, const Lanes* terms) noexcept nogil:
    cdef int a, b
    for a in range(4):
        sums[8 * (5 * a + 5)], sums[8 * (a + 1)] = terms[a], terms[4 + a]
        for b in range(4):
            if a != b:
                sums[8 * (5 * a + b + 6)] = add_bytes(terms[a], terms[4 + b])


cdef void sum_rows(Block* block, const Cells* cells, const uint32_t* matches) noexcept nogil:
    cdef Lanes first[8]
    cdef Lanes second[8]
    cdef Lanes terms[16]
    cdef int group, cell
    for group in range(8):
        sixteen_squares(cells, matches + 32 * group, first)
        sixteen_squares(cells, matches + 32 * group + 16, second)
        for cell in range(8):
            terms[cell] = look_up(cells.terms[cell], low_halves(first[cell], second[cell]))
            terms[cell + 8] = look_up(cells.terms[cell + 8], high_halves(first[cell], second[cell]))
        pair_sums(&block.upper[0][group], terms)
        pair_sums(&block.lower[0][group], &terms[8])


cdef void find_magic(Block* block, const uint8_t* splits) noexcept nogil:
    cdef Lanes ab_cd, ab_dc, ba_cd, ba_dc, w, x, y, z
    cdef const Lanes* ab
    cdef const Lanes* ba
    cdef const Lanes* cd
    cdef const Lanes* dc
    cdef int i, group
    for i in range(0, 120, 4):
        ab, ba = block.upper[splits[i]], block.upper[splits[i + 1]]
        cd, dc = block.lower[splits[i + 2]], block.lower[splits[i + 3]]
        ab_cd = ab_dc = ba_cd = ba_dc = splat(0)
        for group in range(8):
            w, x, y, z = load_once(ab + group), load_once(ba + group), load_once(cd + group), load_once(dc + group)
            ab_cd, ab_dc = shift_in_equal(ab_cd, w, y), shift_in_equal(ab_dc, w, z)
            ba_cd, ba_dc = shift_in_equal(ba_cd, x, y), shift_in_equal(ba_dc, x, z)
        block.magic[i], block.magic[i + 1], block.magic[i + 2], block.magic[i + 3] = ab_cd, ab_dc, ba_cd, ba_dc


cdef void drop_padding(Block* block, int count) noexcept nogil:
    cdef uint8_t real[32]
    cdef int i
    for i in range(32):
        real[i] = (1 << ((count + 31 - i) >> 5)) - 1
    for i in range(120):
        block.magic[i] = block.magic[i] & load(real)


cdef inline Lanes magic_at(const Block* block, uint16_t offset) noexcept nogil:
    return load_once(<const Lanes*>(<const char*>block.magic + offset))


cdef int count_pairs(const Block* block, const uint16_t* clique) noexcept nogil:
    cdef Lanes a, b, c, d, within, across, counts
    cdef int centre, i, found = 0
    for centre in range(5):
        counts = splat(0)
        for i in range(CLIQUES // 5):
            a, b = magic_at(block, clique[0]), magic_at(block, clique[1])
            c, d = magic_at(block, clique[2]), magic_at(block, clique[3])
            clique += 4
            within, across = (a & b) | (c & d), (a | b) & (c | d)
            counts = add_popcounts(counts, within | across)
            if overlap(within, across):  # Rare: three of a clique make three pairs, and all four make six.
                found += 2 * sum_bytes(add_popcounts(splat(0), within & across)) + 3 * sum_bytes(add_popcounts(splat(0), a & b & c & d))
        found += sum_bytes(counts)
    return found


cdef inline int write_square(Outbox* outbox, const Cells* cells, uint32_t match, const uint8_t* layout) except -1 nogil:
    """A byte of `layout` names an inner cell or, with 128 added, a cell of the cross."""
    cdef Lanes hashes = cell_hashes(cells, match), where = load(layout)
    # Both halves get all 16 cells, in the order 0, 8, 1, 9, ...
    cdef Lanes inner = look_up(cells.inner_values, low_halves(hashes, hashes) | high_halves(hashes, hashes) << 8)
    store(next_square(outbox), look_up(inner, where) | look_up(cells.cross_values, where ^ splat(0x80808080U)))
    return 0


cdef int write_pairs(
    Outbox* outbox, Block* block, Queue* queue, const Cells* cells, const uint32_t* matches, const uint16_t* cliques,
    const uint8_t* layouts,
) except -1 nogil:
    cdef Lanes a, b, c, d
    cdef const uint8_t* magic
    cdef const uint16_t* clique
    cdef size_t i, queued = 0
    cdef uint32_t hit, byte, group, members, pairs
    cdef int found = 0
    for i in range(<size_t>CLIQUES):
        clique = cliques + 4 * i
        a, b = magic_at(block, clique[0]), magic_at(block, clique[1])
        c, d = magic_at(block, clique[2]), magic_at(block, clique[3])
        queued = enqueue(queue, queued, (a & b) | (c & d) | ((a | b) & (c | d)), splat(i << 8), 5)
    for i in range(<size_t>list_bits(queue, queued, block.hits)):
        hit = block.hits[i]
        clique, byte, group = cliques + 4 * (hit >> 8), hit >> 3 & 31, hit & 7
        magic = <const uint8_t*>block.magic + byte
        members = magic[clique[0]] | magic[clique[1]] << 8 | magic[clique[2]] << 16 | <uint32_t>magic[clique[3]] << 24
        pairs = PAIRS_AMONG[(members >> group & 0x01010101U) * 0x10204080U >> 28]
        while pairs:
            write_square(outbox, cells, matches[32 * group + byte], layouts + 32 * (6 * (hit >> 8) + lowest_bit(pairs)))
            pairs &= pairs - 1
            found += 1
    return found
