# Byte and short operations on lanes, and the set bits of arrays of lanes.
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from basics cimport popcount
from lanes cimport Lanes, is_zero, load, pack, splat, store, top_bits

cdef extern from "series_lanes.h" nogil:
    Lanes splat_long "lanes_splat_long" (uint64_t x)
    const int DE_BRUIJN "SERIES_DE_BRUIJN"
    Lanes hash_bits "lanes_hash_bits" (Lanes a)
    Lanes bit_position "lanes_bit_position" (Lanes a)
    bint overlap "lanes_overlap" (Lanes a, Lanes b)
    uint32_t byte_top_bits "lanes_byte_top_bits" (Lanes a)
    # Each byte of `bits` moves down one place, and its top bit says whether a and b agree. Eight times at most.
    Lanes shift_in_equal "lanes_shift_in_equal" (Lanes bits, Lanes a, Lanes b)
    Lanes low_halves "lanes_low_halves" (Lanes a, Lanes b)
    Lanes high_halves "lanes_high_halves" (Lanes a, Lanes b)

    # These act on each 16-byte half by itself. An index of 128 or more looks up 0.
    Lanes look_up "lanes_look_up" (Lanes table, Lanes indices)
    Lanes zip_low "lanes_zip_low" (Lanes a, Lanes b)
    Lanes zip_high "lanes_zip_high" (Lanes a, Lanes b)

cdef uint32_t[8] WORD_STARTS = [0, 32, 64, 96, 128, 160, 192, 224]


cdef inline int64_t count_bits(const Lanes* vectors, int count) noexcept nogil:
    cdef uint64_t words[4]
    cdef int64_t total = 0
    cdef int i
    for i in range(count):
        memcpy(words, vectors + i, 32)
        total += popcount(words[0]) + popcount(words[1]) + popcount(words[2]) + popcount(words[3])
    return total


cdef int list_bits(Lanes* vectors, int count, uint32_t first, uint32_t* labels, uint32_t* out) noexcept nogil:
    """Write (vector << 16) + first + position for each set bit, and return how many. It spoils `vectors`.

    A loop over each word's bits would be mispredicted all the time. Instead every sweep takes one bit from each
    word that has any left. `labels` needs room for a word each; it and `out` may be overrun by eight.
    """
    cdef uint32_t* words = <uint32_t*>vectors
    cdef Lanes bits, rest, label = load(WORD_STARTS) + splat(first)
    cdef int i, queued = 0, kept, listed = 0
    cdef unsigned alive
    for i in range(count):
        bits = vectors[i]
        alive = top_bits(is_zero(bits)) ^ 255
        pack(words + queued, bits, alive)
        pack(labels + queued, label, alive)
        queued += popcount(alive)
        label = label + splat(1 << 16)
    while queued:
        store(words + queued, splat(0))
        kept = 0
        for i in range(0, queued, 8):
            bits, label = load(words + i), load(labels + i)
            rest = bits & (bits - splat(1))
            store(out + listed + i, label + bit_position(bits ^ rest))
            alive = top_bits(is_zero(rest)) ^ 255
            pack(words + kept, rest, alive)
            pack(labels + kept, label, alive)
            kept += popcount(alive)
        listed += queued
        queued = kept
    return listed
