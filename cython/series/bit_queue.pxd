# Lists the set bits of sparse vectors. A loop over each word's bits would be mispredicted all the time; instead the
# words that are not 0 wait in a queue, and each sweep takes one bit from every one.
from libc.stdint cimport uint32_t

from lanes cimport *

cdef enum:
    SWEEP_LENGTH = 512
    BIT_QUEUE_ROOM = 4096  # Users look at the length after at most 3,000 words.

cdef struct BitQueue:
    uint32_t words[BIT_QUEUE_ROOM]
    uint32_t labels[BIT_QUEUE_ROOM]


cdef inline size_t enqueue(BitQueue* queue, size_t length, Lanes words, Lanes label, int spacing) noexcept nogil:
    """Add the words that are not 0, labelling lane k with label + (k << spacing). Returns the new length."""
    cdef unsigned chosen = nonzero(words)
    cdef size_t count = count_lanes(chosen)
    label = label + (places_of(chosen) << spacing)
    if rarely(count > FEW_LANES):
        pack(&queue.words[length], words, chosen)
        store(&queue.labels[length], label)
    else:
        pack_few(&queue.words[length], words, chosen)
        store_few(&queue.labels[length], label)
    return length + count


cdef inline size_t sweep(BitQueue* queue, size_t length, uint32_t step, uint32_t* listed) noexcept nogil:
    """List label + step * (the number of a bit) for each word, and return how many words have more bits.

    It may write a vector past the list's end.
    """
    cdef Lanes words, rest, labels
    cdef size_t i = 0, kept = 0
    cdef unsigned chosen
    store(&queue.words[length], splat(0))
    while i < length:
        words, labels = load(&queue.words[i]), load(&queue.labels[i])
        rest = words & (words - splat(1))
        store(listed + i, labels + bit_number(words ^ rest) * step)
        chosen = nonzero(rest)
        pack(&queue.words[kept], rest, chosen)
        pack(&queue.labels[kept], labels, chosen)
        kept += count_lanes(chosen)
        i += LANES
    return kept
