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
    uint32_t quads[QUAD_ROOM + 8]

cdef struct Side:
    Line lines[4]
    int size
    # A byte for each of the first three lines: the place of its quad in its list.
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
    store(line.quads + size, splat(0xFFFFFFFFU))
    line.size = size


cdef void find_partitions(Side* side, const SeriesThrough* through, uint32_t heads, uint32_t cross) noexcept nogil:
    """List the ways to give each of the four `heads` a quad of its own."""
    cdef uint32_t pair_quads[QUAD_ROOM * QUAD_ROOM]
    cdef uint32_t pair_places[QUAD_ROOM * QUAD_ROOM]
    cdef Line* lines = side.lines
    cdef Lanes quads, places
    cdef unsigned fits
    cdef int i, j, pairs = 0, size = 0
    for i in range(4):
        lines[i].head = lowest_bit(heads)
        heads &= heads - 1
        find_quads(lines + i, through + lines[i].head, cross)
        # Shortest list first. The last line takes what is left, so its list is never read.
        for j in range(i, 0, -1):
            if lines[j].size < lines[j - 1].size:
                lines[j], lines[j - 1] = lines[j - 1], lines[j]

    for j in range(0, lines[1].size, 8):
        quads = load(lines[1].quads + j)
        places = ((load(WORD_STARTS) >> 5) + splat(j)) << 8
        for i in range(lines[0].size):
            fits = top_bits(is_zero(quads & splat(lines[0].quads[i])))
            pack(pair_quads + pairs, quads | splat(lines[0].quads[i]), fits)
            pack(pair_places + pairs, places | splat(i), fits)
            pairs += popcount(fits)
    store(pair_quads + pairs, splat(0xFFFFFFFFU))

    for j in range(0, pairs, 8):
        quads, places = load(pair_quads + j), load(pair_places + j)
        for i in range(lines[2].size):
            fits = top_bits(is_zero(quads & splat(lines[2].quads[i])))
            pack(side.places + size, places, fits)
            size += popcount(fits)
            places = places + splat(1 << 16)
    side.size = size


cdef inline uint64_t quads_of(const Side* side, int partition) noexcept nogil:
    """The partition's four quads, side by side."""
    cdef uint32_t places = side.places[partition]
    cdef uint64_t first = side.lines[0].quads[places & 255]
    cdef uint64_t second = side.lines[1].quads[places >> 8 & 255]
    cdef uint64_t third = side.lines[2].quads[places >> 16]
    return first | second << 16 | third << 32 | (first ^ second ^ third ^ 0xFFFF) << 48
