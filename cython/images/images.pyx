# Compiled once for each instruction set.
"""Applies permutations to squares."""

from basics cimport address, lowest_bit
from lanes cimport *
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

cdef extern from "images.h" nogil:
    Lanes load_square(const void* source)
    size_t place_of_least(Lanes shorts)

ctypedef fused Cell:
    uint8_t
    int64_t

cdef enum:
    MOST_SHUFFLED = 32  # cells

cdef struct Choices:
    const uint8_t* permutations
    size_t count, isometries, size, width
    uint8_t* keys  # for shuffles: 16 bytes for each choice, which are each isometry's second cell and its first


cdef inline void shuffled_images(
    const uint8_t* source, uint8_t pair, Choices choices, size_t first, size_t end, uint8_t* out
) noexcept nogil:
    cdef uint8_t[64] square
    cdef const uint8_t* best
    cdef Lanes cells
    cdef size_t choice, part, parts = (MOST_SHUFFLED + VECTOR_BYTES - 1) // VECTOR_BYTES
    for part in range(parts):
        cells = load_square(source + VECTOR_BYTES * part)
        store(square + VECTOR_BYTES * part, subtract_bytes(splat(pair * 0x01010101U), cells) if pair else cells)
    for choice in range(first, end):
        best = choices.permutations + choice * choices.isometries * choices.size
        if choices.isometries > 1:
            best += choices.size * place_of_least(permute_bytes(square, load_square(choices.keys + 16 * choice)))
        for part in range(parts):
            cells = permute_bytes(square, load_square(best + VECTOR_BYTES * part))
            memcpy(out + VECTOR_BYTES * part, &cells, MOST_SHUFFLED // parts)
        out += choices.size


cdef inline uint8_t* all_shuffled_images(
    const uint8_t* squares, size_t count, uint8_t pair, Choices choices, uint8_t* out
) noexcept nogil:
    cdef size_t i, step = choices.count * choices.size
    for i in range(count):
        shuffled_images(squares + i * choices.size, 0, choices, 0, choices.count, out)
        if pair:
            out += step
            shuffled_images(squares + i * choices.size, pair, choices, 0, choices.count, out)
        out += step
    return out


cdef void plain_images(
    const Cell* source, Cell pair, Choices choices, size_t first, size_t end, Cell* out
) noexcept nogil:
    cdef Cell[256] square
    cdef const uint8_t* best
    cdef const uint8_t* other
    cdef size_t choice, isometry, cell, size = choices.size
    for cell in range(size):
        square[cell] = pair - source[cell] if pair else source[cell]
    for choice in range(first, end):
        best = other = choices.permutations + choice * choices.isometries * size
        for isometry in range(1, choices.isometries):
            other, cell = other + size, 0
            while other[cell] == best[cell] and cell + 1 < size:
                cell += 1
            if square[other[cell]] < square[best[cell]]:
                best = other
        for cell in range(size):
            out[cell] = square[best[cell]]
        out += size


cdef inline uint8_t* write(
    const uint8_t* square, int64_t pair, Choices choices, size_t first, size_t end, uint8_t* out
) noexcept nogil:
    """The images for a range of the choices. Returns where they end."""
    if PERMUTED_BYTES and choices.keys:
        shuffled_images(square, pair, choices, first, end, out)
    elif choices.width == 1:
        plain_images(square, <uint8_t>pair, choices, first, end, out)
    else:
        plain_images(<int64_t*>square, pair, choices, first, end, <int64_t*>out)
    return out + (end - first) * choices.size * choices.width


def images(squares, permutations, out, int64_t pair=0, marks=None):
    """For each square, and each choice of (isometries, cells) in the array of permutations, write the least image.

    With a `pair`, each square's images are followed by those of pair - square. With more than one isometry, a
    square's values must be distinct. `permutations` and `out` need 32 spare bytes. Any `marks` say which of those
    images to write: they have a column for each square, with seven images to a byte.
    """
    cdef size_t count = len(squares), size = squares.shape[1], isometries = permutations.shape[1]
    cdef const uint8_t* listed = <uint8_t*>address(permutations)
    cdef Choices choices = Choices(listed, len(permutations), isometries, size, squares.itemsize, NULL)
    cdef const uint8_t* square = <uint8_t*>address(squares)
    cdef const uint8_t* marked = NULL if marks is None else <uint8_t*>address(marks)
    cdef uint8_t* target = <uint8_t*>address(out)
    cdef uint8_t[64] last
    cdef size_t i, row, image, side, bits, start = 0, sides = 2 if pair else 1, rows = len(marks) if marked else 0
    assert choices.width in (1, 8)
    keys = bytearray(16 * choices.count * (isometries > 1) + 32)
    # The shuffles compare up to eight images, by their first two cells, as suits a square.
    if choices.width == 1 and size <= MOST_SHUFFLED and isometries <= 8:
        if isometries == 1 or <size_t>len(set(map(tuple, permutations[0, :, :2].tolist()))) == isometries:
            choices.keys = <uint8_t*>address(keys)
    with nogil:
        for i in range(16 * choices.count if choices.keys and isometries > 1 else 0):
            choices.keys[i] = listed[(i // 16 * isometries + i % 16 // 2 % isometries) * size + 1 - i % 2]
        if PERMUTED_BYTES and choices.keys and not marked and count > 32:  # The usual case has a loop of its own.
            start = count - 32
            target = all_shuffled_images(square, start, pair, choices, target)
            square += start * size
        for i in range(start, count):
            if choices.keys and count - i == min(count, 32 // size):  # A vector would reach past the end.
                square = <uint8_t*>memcpy(last, square, (count - i) * size)
            for side in range(0 if marked else sides):
                target = write(square, side * pair, choices, 0, choices.count, target)
            for row in range(rows):
                bits = marked[row * count + i]
                while bits:
                    image, bits = 7 * row + lowest_bit(bits), bits & (bits - 1)
                    side = image >= choices.count
                    image -= side * choices.count
                    target = write(square, side * pair, choices, image, image + 1, target)
            square += size * choices.width


def widen(narrow, int64_t stride, int64_t offset, out):
    """For an array of bytes, write stride * byte + offset as int64. NumPy's cast takes nearly twice as long."""
    cdef const uint8_t* source = <uint8_t*>address(narrow)
    cdef uint64_t* target = <uint64_t*>address(out)
    cdef size_t i, count = narrow.size
    cdef size_t aligned = min(count, -<size_t>target % 64 // 8) if stride == 1 else count
    with nogil:
        for i in range(aligned):
            target[i] = <uint64_t>stride * source[i] + offset
        for i in range(aligned, count):
            target[i] = <uint64_t>source[i] + offset
