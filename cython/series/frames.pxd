from libc.stdint cimport uint8_t, uint32_t, uint64_t

from lanes cimport Lanes

cdef extern from "frames.h" nogil:
    const int DE_BRUIJN
    ctypedef struct ValueTable "value_table_t":
        pass
    void fill_value_table(ValueTable* table, const uint8_t* by_hash)  # The hash of a short with one bit is below 16.
    # The shorts of `even` and `odd` have one bit each. Its value goes in that byte of the result's short.
    Lanes values_of(const ValueTable* table, Lanes even, Lanes odd)
    # From two spellings. The hash of inner cell (i, j) goes in byte 8 * (i % 2) + 2 * j + i // 2.
    void hash_square(uint32_t rows, uint32_t columns, uint8_t* hashes)
    void look_up_words(const uint32_t* table, uint32_t* places, size_t count)  # in place
    Lanes lane_numbers()
    Lanes where_zero(Lanes a)  # all the bits of those lanes
    Lanes byte_sums(Lanes a)  # in each lane
    int sum_lanes(Lanes a)
    uint64_t extract_bits(uint64_t a, uint64_t places)  # side by side
