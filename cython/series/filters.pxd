from libc.stdint cimport uint64_t

cdef enum:
    SLACK = 8  # masks that a filter may read or write past the end of a list

cdef extern from "filters.h" nogil:
    int keep_holding(const uint64_t* source, int size, uint64_t values, uint64_t wanted, uint64_t* target)
    int keep_holding_one(const uint64_t* source, int size, uint64_t values, uint64_t* target)
