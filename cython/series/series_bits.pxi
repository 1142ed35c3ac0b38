# Byte and short operations on lanes, and a queue that lists set bits.
from libc.stdint cimport int64_t, uint32_t, uint64_t

from basics cimport popcount
from lanes cimport Lanes, is_zero, load, pack, splat, store, top_bits

cdef extern from "series_lanes.h" nogil:
    Lanes splat_long "lanes_splat_long" (uint64_t x)
    const int DE_BRUIJN "SERIES_DE_BRUIJN"
    Lanes hash_bits "lanes_hash_bits" (Lanes a)
    Lanes bit_position "lanes_bit_position" (Lanes a)
    bint overlap "lanes_overlap" (Lanes a, Lanes b)
    Lanes chosen_lanes "lanes_chosen" (unsigned chosen)
    Lanes load_once "lanes_load_once" (const Lanes* source)
    Lanes add_popcounts "lanes_add_popcounts" (Lanes counts, Lanes a)  # 31 times at most
    int sum_bytes "lanes_sum_bytes" (Lanes a)
    uint32_t byte_top_bits "lanes_byte_top_bits" (Lanes a)
    # Each byte of `bits` moves down one place, and its top bit says whether a and b agree. Eight times at most.
    Lanes shift_in_equal "lanes_shift_in_equal" (Lanes bits, Lanes a, Lanes b)
    Lanes low_halves "lanes_low_halves" (Lanes a, Lanes b)
    Lanes high_halves "lanes_high_halves" (Lanes a, Lanes b)

    # The table is 16 bytes, twice over. An index of 128 or more looks up 0.
    Lanes look_up "lanes_look_up" (Lanes table, Lanes indices)
    # These interleave the shorts of each 16-byte half by itself.
    Lanes zip_low "lanes_zip_low" (Lanes a, Lanes b)
    Lanes zip_high "lanes_zip_high" (Lanes a, Lanes b)

cdef enum:
    QUEUE_ROOM = 40_000

# Words whose set bits are to be listed. A loop over each word's bits would be mispredicted all the time; instead,
# every sweep of the queue takes one bit from each word that has any left.
cdef struct Queue:
    uint32_t words[QUEUE_ROOM]
    uint32_t labels[QUEUE_ROOM]


cdef inline size_t enqueue(Queue* queue, size_t size, Lanes words, Lanes label, int spacing) noexcept nogil:
    """Add the words that are not 0, labelling lane k with label + (k << spacing). Returns the new size."""
    cdef unsigned alive = top_bits(is_zero(words)) ^ 255
    pack(&queue.words[size], words, alive)
    store(&queue.labels[size], label + (chosen_lanes(alive) << spacing))
    return size + popcount(alive)


cdef int list_bits(Queue* queue, size_t size, uint32_t* out) noexcept nogil:
    """Write label + position for each set bit, and return how many there are. `out` may be overrun by eight."""
    cdef Lanes words, rest, labels
    cdef size_t i, kept, listed = 0
    cdef unsigned alive
    while size:
        store(&queue.words[size], splat(0))
        kept = 0
        for i in range(0, size, 8):
            words, labels = load(&queue.words[i]), load(&queue.labels[i])
            rest = words & (words - splat(1))
            store(out + listed + i, labels + bit_position(words ^ rest))
            alive = top_bits(is_zero(rest)) ^ 255
            pack(&queue.words[kept], rest, alive)
            pack(&queue.labels[kept], labels, alive)
            kept += popcount(alive)
        listed += size
        size = kept
    return listed
