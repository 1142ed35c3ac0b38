# Collects the squares that a series kernel finds, and hands them to Python some thousands at a time.
from cpython.bytearray cimport PyByteArray_FromStringAndSize
from libc.stdint cimport uint8_t

cdef enum:
    OUTBOX_SQUARES = 15_000

cdef struct Outbox:
    void* deliver  # a Python function that takes a bytearray; NULL when squares are only counted
    int cells, held
    uint8_t squares[(OUTBOX_SQUARES + 1) * 64]


cdef inline void open_outbox(Outbox* outbox, object deliver, int cells) noexcept:
    outbox.deliver = NULL if deliver is None else <void*>deliver
    outbox.cells, outbox.held = cells, 0


cdef inline uint8_t* next_squares(Outbox* outbox, int count) except NULL nogil:
    """Where to write some more squares. Up to 64 bytes may be written from the start of each."""
    if outbox.held + count > OUTBOX_SQUARES:
        send(outbox)
    outbox.held += count
    return outbox.squares + (outbox.held - count) * outbox.cells


cdef inline int send(Outbox* outbox) except -1 nogil:
    if outbox.held:
        with gil:
            (<object>outbox.deliver)(PyByteArray_FromStringAndSize(<char*>outbox.squares, outbox.held * outbox.cells))
        outbox.held = 0
    return 0
