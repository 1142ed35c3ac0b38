# The ways to complete the rows, or the columns, of an order-5 square around a cross: one given row and column.
# The 16 values off the cross are its inner values, and a quad is the four that a line holds, as a 16-bit mask.

cdef enum:
    # Order 5 has at most 302 series through a value, 70 quads for a line and 4,702 partitions for a side.
    SERIES_ROOM = 320
    QUAD_ROOM = 72
    PARTITION_ROOM = 4864

cdef struct SeriesThrough:
    uint32_t masks[SERIES_ROOM]  # padded with zeros
    int size

cdef struct Line:
    int head  # its value on the cross, counted from 0
    int size
    uint32_t quads[QUAD_ROOM + 32]  # padded with quads that fit nothing

cdef struct Side:
    Line lines[4]
    int size
    # A partition has a byte for each of the first three lines: the place of its quad in its list.
    uint32_t places[PARTITION_ROOM + 8]


cdef void find_quads(Line* line, const SeriesThrough* through, uint32_t cross) noexcept nogil:
    cdef Lanes masks, below
    cdef uint32_t gaps
    cdef unsigned fits
    cdef int i, size = 0
    for i in range(0, through.size, 8):
        masks = load(through.masks + i)
        fits = top_bits(equal(masks & splat(cross), splat(1 << line.head)))
        pack(line.quads + size, masks, fits)
        size += popcount(fits)
    for i in range(0, size, 8):
        masks, gaps = load(line.quads + i), cross
        while gaps:  # Close up the places of the cross's values.
            below = splat((gaps & -gaps) - 1)
            masks = (masks & below) | (masks >> 1 & ~below)
            gaps = (gaps & (gaps - 1)) >> 1
        store(line.quads + i, masks)
    memset(line.quads + size, 255, 32 * sizeof(uint32_t))
    line.size = size


cdef inline uint32_t disjoint_quads(const Line* line, int first, uint32_t quad) noexcept nogil:
    """A bit for each of the line's 32 quads from `first` on, set if it has no value of this quad."""
    cdef uint32_t fitting = 0
    cdef int i
    for i in range(4):
        fitting |= top_bits(is_zero(load(&line.quads[first + 8 * i]) & splat(quad))) << 8 * i
    return fitting


cdef void find_partitions(
    Side* side, Queue* queue, const SeriesThrough* through, uint32_t heads, uint32_t cross
) noexcept nogil:
    """List the ways to give each of the four `heads` a quad of its own."""
    cdef uint32_t beside_second[QUAD_ROOM]
    cdef Line* lines = side.lines
    cdef Lanes beside_third, third, firsts
    cdef size_t queued = 0
    cdef int i, j, first
    for i in range(4):
        lines[i].head = lowest_bit(heads)
        heads &= heads - 1
        find_quads(lines + i, through + lines[i].head, cross)
        # Shortest list first. The last line takes what is left, so its list is never read.
        for j in range(i, 0, -1):
            if lines[j].size < lines[j - 1].size:
                lines[j], lines[j - 1] = lines[j - 1], lines[j]

    # For every two quads of lines 1 and 2, a word holds the quads of line 0 that fit beside them.
    memset(beside_second, 0, sizeof(beside_second))
    for first in range(0, lines[0].size, 32):
        for j in range(lines[1].size):
            beside_second[j] = disjoint_quads(lines, first, lines[1].quads[j])
        for i in range(lines[2].size):
            third = splat(lines[2].quads[i])
            beside_third = splat(disjoint_quads(lines, first, lines[2].quads[i]))
            for j in range(0, lines[1].size, 8):
                firsts = load(&beside_second[j]) & beside_third & is_zero(load(&lines[1].quads[j]) & third)
                queued = enqueue(queue, queued, firsts, splat(i << 16 | j << 8 | first), 8)
    side.size = list_bits(queue, queued, side.places)


cdef inline uint64_t quads_of(const Side* side, int partition) noexcept nogil:
    """The partition's four quads, side by side."""
    cdef uint32_t places = side.places[partition]
    cdef uint64_t first = side.lines[0].quads[places & 255]
    cdef uint64_t second = side.lines[1].quads[places >> 8 & 255]
    cdef uint64_t third = side.lines[2].quads[places >> 16]
    return first | second << 16 | third << 32 | (first ^ second ^ third ^ 0xFFFF) << 48


cdef void keep_by_complement(Side* side, int part) noexcept nogil:
    """Keep the partitions that come before their complements (part -1), or tie with them (0), judged by one quad.

    The cross's two lines must be their own complements. Then so is the set of heads, and of inner values.
    """
    cdef uint32_t mirrored[QUAD_ROOM]
    cdef uint32_t quad, places
    cdef int i, value, partner = 1, kept = 0
    while side.lines[partner].head != 24 - side.lines[0].head:
        partner += 1
    for i in range(side.lines[0].size):
        mirrored[i] = 0
        for value in range(16):
            mirrored[i] |= (side.lines[0].quads[i] >> value & 1) << (15 - value)
    for i in range(side.size):
        places, quad = side.places[i], quads_of(side, i) >> 16 * partner & 0xFFFF
        side.places[kept] = places
        kept += (quad > mirrored[places & 255]) - (quad < mirrored[places & 255]) == part
    side.size = kept
