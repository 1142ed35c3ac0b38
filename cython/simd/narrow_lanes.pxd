# What generated loops need on eight 32-bit lanes, beyond lanes.pxd.
from lanes cimport Lanes
from libc.stdint cimport uint32_t

ctypedef uint32_t Word

cdef extern from "narrow_lanes.h" nogil:
    Lanes byte "lanes_byte" (Lanes sums, int which)
    Lanes add_signed "lanes_add_signed" (Lanes sums, Lanes x, Word signs)  # adds x, -x or 0 to each byte

    Lanes mirror_of "lanes_mirror" (Lanes bits)
    Lanes lowest "lanes_lowest" (Lanes bits)
    Lanes highest "lanes_highest" (Lanes bits)
    Lanes without_lowest "lanes_without_lowest" (Lanes bits)
    Lanes position "lanes_position" (Lanes bits)  # of the highest bit, in each of the four bytes
    Lanes slide "lanes_slide" (Lanes bits, Lanes right)
    Lanes midpoint "lanes_midpoint" (Lanes right)
    unsigned nonzero "lanes_nonzero" (Lanes bits)  # a bit for each lane
    bint rarely "lanes_rarely" (bint condition)

cdef enum:
    QUEUE_FULL = 384  # a queue is swept at this length ...
    QUEUE_LOW = 96  # ... until it is this short
    QUEUE_ROOM = QUEUE_FULL + 48  # for the vectors that are packed before the length is checked
