# Compiled once for each instruction set.
"""Sort keys for squares of order 5 whose values are at most 32, and whose rows and columns have one sum.

The 16 cells outside the last row and column settle such a square and its place in lexicographic order. At five bits
each they make a number of 80 bits. Its top 16 are the square's bucket, and the rest its key.
"""
cimport cython
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from basics cimport address, lowest_bit
from lanes cimport *

cdef extern from "unrolling.h" nogil:
    void prefetch "__builtin_prefetch" (const void* address)

cdef enum:
    CELLS = 25
    MAX_IMAGES = 32
    MAX_COMPARISONS = 4  # the three other corners, and the transpose
    TILE = 256
    DIGIT_BITS = 11
    DIGITS = 1 << DIGIT_BITS
    CHUNK = 256  # keys that are handed over at once


cdef inline uint64_t squeezed(uint64_t cells) noexcept nogil:
    """From a byte for each of eight values to five bits."""
    cells -= 0x0101010101010101ULL
    cells = (cells & 0x001F001F001F001FULL) | (cells >> 3 & 0x03E003E003E003E0ULL)
    cells = (cells & 0x000003FF000003FFULL) | (cells >> 6 & 0x000FFC00000FFC00ULL)
    return (cells & 0xFFFFF) | (cells >> 32 << 20)


cdef inline uint64_t row_of(uint64_t bits, uint64_t magic_sum) noexcept nogil:
    """From the low 20 bits to five bytes, the first cell lowest."""
    cdef uint32_t four = (bits >> 15 & 31) | (bits >> 2 & 31 << 8) | (bits << 11 & 31 << 16) | (bits & 31) << 24
    four += 0x01010101
    return four | (magic_sum - (four * 0x01010101U >> 24)) << 32


cdef void sort_keys(uint64_t* keys, uint64_t* result, size_t count) noexcept nogil:
    """Three rounds of a radix sort on the top bits leave few ties, for an insertion sort. It spoils `keys`.

    NumPy's sort is as quick only with AVX-512.
    """
    cdef uint32_t places[3][DIGITS]
    cdef uint32_t total
    cdef int digit
    cdef uint64_t key
    cdef size_t i, j, round
    memset(places, 0, sizeof(places))
    for i in range(count):
        for round in range(3):
            places[round][keys[i] >> (64 - DIGIT_BITS * (3 - round)) & (DIGITS - 1)] += 1
    for round in range(3):
        total = 0
        for digit in range(DIGITS):
            places[round][digit], total = total, total + places[round][digit]
        for i in range(count):
            digit = keys[i] >> (64 - DIGIT_BITS * (3 - round)) & (DIGITS - 1)
            result[places[round][digit]] = keys[i]
            places[round][digit] += 1
        keys, result = result, keys
    for i in range(1, count):
        key, j = keys[i], i
        while j and keys[j - 1] > key:
            keys[j], j = keys[j - 1], j - 1
        keys[j] = key


def write_in_order(keys, uint64_t bucket, uint64_t magic_sum, squares):
    """Write the squares of a bytearray of a bucket's keys. `squares` needs 8 spare bytes after it."""
    cdef bytearray room = bytearray(len(keys))
    cdef uint64_t* unsorted = <uint64_t*>address(keys)
    cdef uint64_t* key = <uint64_t*>address(room)
    cdef uint8_t* out = <uint8_t*>address(squares)
    cdef uint64_t rows[5]
    cdef Py_ssize_t i, count = len(keys) // 8
    cdef int row
    with nogil:
        sort_keys(unsorted, key, count)
        for i in range(count):
            rows[4] = magic_sum * 0x0101010101ULL
            for row in range(4):
                rows[row] = row_of(key[i] >> 20 * (3 - row) | (bucket << 4 if row == 0 else 0), magic_sum)
                rows[4] -= rows[row]
            for row in range(5):
                memcpy(out + CELLS * i + 5 * row, &rows[row], 8)


cdef struct Choice:  # Which images of a square are to be dealt.
    uint8_t sources[2 + 2 * MAX_COMPARISONS][64]  # for each image: of c1, of c2, and of the cells to compare
    uint8_t least[2][64]  # by c1, for a square and for its complement: the bounds on c2
    uint8_t most[2][64]
    int image_count
    bint compares


cdef inline uint64_t choose(const Choice* choice, const uint8_t* square) noexcept nogil:
    """A bit for each image that is chosen, and from bit 32 for its complement."""
    cdef Lanes cells[2 + 2 * MAX_COMPARISONS]
    cdef Lanes wrong, first, difference
    cdef uint64_t chosen = 0
    cdef int part, side, i
    if not PERMUTED_BYTES:
        for i in range(choice.image_count):
            for side in range(2):
                chosen |= <uint64_t>is_chosen(choice, square, i, side) << (32 * side + i)
        return chosen
    for part in range((MAX_IMAGES + VECTOR_BYTES - 1) // VECTOR_BYTES):
        for i in range(2 + 2 * MAX_COMPARISONS):
            cells[i] = permute_bytes(square, load(&choice.sources[i][VECTOR_BYTES * part]))
        first = subtract_bytes(cells[0], splat(0x01010101))
        for side in range(2):  # A negative difference is wrong.
            wrong = subtract_bytes(cells[1], permute_bytes(choice.least[side], first))
            wrong = wrong | subtract_bytes(permute_bytes(choice.most[side], first), cells[1])
            for i in range(MAX_COMPARISONS if choice.compares else 0):
                difference = subtract_bytes(cells[2 * i + 3], cells[2 * i + 2])
                wrong = wrong | (~difference if side else difference)
            chosen |= <uint64_t><uint32_t>zero_bytes(wrong & splat(0x80808080U)) << (32 * side + VECTOR_BYTES * part)
    return chosen


cdef inline bint is_chosen(const Choice* choice, const uint8_t* square, int image, int side) noexcept nogil:
    cdef int i, first = square[choice.sources[0][image]] - 1, second = square[choice.sources[1][image]]
    if not <int8_t>choice.least[side][first] <= second <= <int8_t>choice.most[side][first]:
        return False
    for i in range(MAX_COMPARISONS if choice.compares else 0):
        if (square[choice.sources[2 * i + 2][image]] > square[choice.sources[2 * i + 3][image]]) != side:
            return False
    return True


@cython.final
cdef class Dealer:
    """Deals to their buckets the images of squares that begin with certain pairs of values. It is for one thread.

    A pair is 32 * (c1 - 1) + c2 - 1, and has 64 buckets. `comparisons` are pairs of cells: an image counts only if
    the first of each is the less.
    """

    cdef Choice choice
    cdef uint8_t key_cells[MAX_IMAGES + 3][16]  # The least significant first.
    cdef int first_bucket, bucket_count, mirror
    cdef uint64_t* chunks
    cdef uint16_t* lengths
    cdef dict buckets

    def __init__(self, images, comparisons, int mirror, int first, int end, buckets):
        """For the pairs `first` to `end` - 1. A complement is mirror - square.

        `buckets` has a list for each bucket that is wanted, to which its keys are appended as bytes.
        """
        cdef int i, value, low, high
        self.mirror, self.buckets = mirror, buckets
        self.choice.image_count, self.choice.compares = len(images), len(comparisons) > 0
        cells = [0, 1, *sum((list(comparisons) * MAX_COMPARISONS)[:MAX_COMPARISONS], ())]
        self.first_bucket, self.bucket_count = 64 * first, 64 * (end - first)
        for i, image in enumerate(images):
            for place, cell in enumerate(cells):
                self.choice.sources[place][i] = image[cell]
            for cell in range(16):
                self.key_cells[i][15 - cell] = image[cell + cell // 4]
        for value in range(1, mirror):
            low, high = min(max(first - 32 * value + 33, 1), 33), max(min(end - 32 * value + 32, 32), 0)
            self.choice.least[0][value - 1], self.choice.most[0][value - 1] = low, high
            self.choice.least[1][mirror - value - 1] = mirror - high
            self.choice.most[1][mirror - value - 1] = mirror - low
        self.chunks = <uint64_t*>malloc(self.bucket_count * CHUNK * sizeof(uint64_t))
        self.lengths = <uint16_t*>calloc(self.bucket_count, sizeof(uint16_t))
        if not (self.chunks and self.lengths):
            raise MemoryError

    def __dealloc__(self):
        free(self.chunks)
        free(self.lengths)

    def deal(self, bint complements, squares):
        """It takes one image of each square in turn, as a loop over one square's would be mispredicted."""
        cdef bytes padded = b"".join([squares, bytes(64)])  # A vector reaches past the last.
        cdef const uint8_t* square = padded
        cdef const uint8_t* end = square + CELLS * <size_t>len(squares)
        cdef const uint8_t* waiting[TILE]
        cdef uint64_t images[TILE]
        cdef Choice choice = self.choice  # A copy can stay in registers.
        cdef uint64_t both, present = ((1ULL << choice.image_count) - 1) * (1 + (<uint64_t>complements << 32))
        cdef size_t i, count = 0, kept
        with nogil:
            while square < end or count:
                while square < end and count < TILE:
                    both = choose(&choice, square) & present
                    waiting[count], images[count] = square, both
                    square, count = square + CELLS, count + (both != 0)
                kept = 0
                for i in range(count):
                    both = images[i]
                    self.add(waiting[i], lowest_bit(both) & 31, lowest_bit(both) >> 5)
                    both &= both - 1
                    waiting[kept], images[kept] = waiting[i], both
                    kept += both != 0
                count = kept

    def finish(self):
        """Hand over the keys that are left."""
        cdef int place
        for place in range(self.bucket_count):
            if self.lengths[place]:
                self.hand_over(place)

    cdef inline int add(self, const uint8_t* square, int image, int side) except -1 nogil:
        cdef uint64_t halves[8]
        cdef uint64_t low, high, mirrors = (self.mirror * 0x0101010101010101ULL + 1) * side  # ~x + this = mirror - x
        cdef int i, place
        if PERMUTED_BYTES:
            store(halves, permute_bytes(square, load(self.key_cells[image])))
        else:
            for i in range(16):
                (<uint8_t*>halves)[i] = square[self.key_cells[image][i]]
        low, high = squeezed((halves[0] ^ -<uint64_t>side) + mirrors), squeezed((halves[1] ^ -<uint64_t>side) + mirrors)
        place = (high >> 24) - self.first_bucket
        self.chunks[CHUNK * place + self.lengths[place]] = low | high << 40
        self.lengths[place] += 1
        prefetch(self.chunks + CHUNK * place + (self.lengths[place] + 8) % CHUNK)
        if self.lengths[place] == CHUNK:
            with gil:
                self.hand_over(place)
        return 0

    cdef hand_over(self, int place):
        keys = (<char*>(self.chunks + CHUNK * place))[: 8 * self.lengths[place]]
        self.buckets.get(self.first_bucket + place, []).append(keys)
        self.lengths[place] = 0
