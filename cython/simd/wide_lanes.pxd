# The operations of narrow_lanes.pxd on four 64-bit lanes.
from libc.stdint cimport uint64_t

ctypedef uint64_t Word

cdef extern from "wide_lanes.h" nogil:
    ctypedef uint64_t Lanes "wide_t"

    void prepare_lanes "wide_prepare" ()
    Lanes splat "wide_splat" (Word x)
    Lanes load "wide_load" (const void* source)
    void store "wide_store" (void* target, Lanes a)
    void pack "wide_pack" (void* target, Lanes a, unsigned chosen)
    unsigned top_bits "wide_top_bits" (Lanes a)
    unsigned nonzero "wide_nonzero" (Lanes bits)
    Lanes greater "wide_greater" (Lanes a, Lanes b)
    Lanes is_zero "wide_is_zero" (Lanes a)
    Lanes shift_left "wide_shift_left" (Lanes a, Lanes by)
    Lanes shift_right "wide_shift_right" (Lanes a, Lanes by)
    Lanes add_bytes "wide_add_bytes" (Lanes a, Lanes b)
    Lanes subtract_bytes "wide_subtract_bytes" (Lanes a, Lanes b)
    Lanes byte "wide_byte" (Lanes sums, int which)
    Lanes add_signed "wide_add_signed" (Lanes sums, Lanes x, Word signs)
    Lanes mirror_of "wide_mirror" (Lanes bits)
    Lanes lowest "wide_lowest" (Lanes bits)
    Lanes without_lowest "wide_without_lowest" (Lanes bits)
    Lanes position "wide_position" (Lanes bit)
    Lanes slide "wide_slide" (Lanes bits, Lanes right)
    Lanes midpoint "wide_midpoint" (Lanes right)
    bint rarely "lanes_rarely" (bint condition)

cdef enum:
    QUEUE_FULL = 256
    QUEUE_LOW = 64
    QUEUE_ROOM = QUEUE_FULL + 24  # for the vectors that are packed before the length is checked
