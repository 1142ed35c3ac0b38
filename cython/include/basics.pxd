# What every kernel needs. Arrays arrive as plain pointers: typed memoryviews would add seconds to the
# compile of each module. The Python caller checks dtypes and shapes.
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint64_t

cdef extern from * nogil:
    """
    static inline int magicenum_stopped(const char *flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }
    """
    bint stopped "magicenum_stopped" (const char* flag)
    int popcount "__builtin_popcountll" (uint64_t bits)
    int lowest_bit "__builtin_ctzll" (uint64_t bits)


cdef inline void* address(object array) except? NULL:
    """The data of a contiguous array, valid while the caller holds the array."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data
