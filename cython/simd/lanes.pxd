from libc.stdint cimport uint32_t

cdef extern from "lanes.h" nogil:
    # Declared as an integer so that Cython lets the C compiler apply & | ^ ~ + - << >> to each lane.
    ctypedef uint32_t Lanes "lanes_t"

    void prepare_lanes "lanes_prepare" ()  # call once, at import
    Lanes splat "lanes_splat" (uint32_t x)
    Lanes load "lanes_load" (const void* source)
    void store "lanes_store" (void* target, Lanes a)
    void pack "lanes_pack" (void* target, Lanes a, unsigned chosen)
    unsigned top_bits "lanes_top_bits" (Lanes a)
    Lanes permute "lanes_permute" (Lanes a, Lanes order)

    # Comparisons set all the bits of the lanes where they hold.
    Lanes equal "lanes_equal" (Lanes a, Lanes b)
    Lanes greater "lanes_greater" (Lanes a, Lanes b)
    Lanes is_zero "lanes_is_zero" (Lanes a)

    # A shift by 32 or more gives 0.
    Lanes shift_left "lanes_shift_left" (Lanes a, Lanes by)
    Lanes shift_right "lanes_shift_right" (Lanes a, Lanes by)

    Lanes add_bytes "lanes_add_bytes" (Lanes a, Lanes b)
    Lanes subtract_bytes "lanes_subtract_bytes" (Lanes a, Lanes b)
