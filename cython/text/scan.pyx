"""Text to integers, for the plainest cases only. Whatever it declines is left to the reader in Python."""

from basics cimport address
from libc.stdint cimport int32_t, int64_t

cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    void* PyUnicode_DATA(object text)  # Ends with a NUL, which stops every loop below.

cdef enum:
    MAX_DIGITS = 18  # So that a value fits in 64 bits.
    NUMBER = 1


cdef inline bint is_digit(char letter) noexcept nogil:
    return c'0' <= letter <= c'9'


cdef inline const char* after_spaces(const char* at) noexcept nogil:
    while at[0] == c' ':
        at += 1
    return at


cdef inline const char* read_number(const char* at, int64_t* out) noexcept nogil:
    """Returns where the number ends, or NULL if there is none."""
    cdef bint negative = at[0] == c'-'
    cdef const char* start = at + negative
    cdef int64_t value = 0
    at = start
    while is_digit(at[0]) and at - start < MAX_DIGITS:
        value = value * 10 + (at[0] - c'0')
        at += 1
    if at == start:
        return NULL
    if at[0] == c'.' and at[1] == c'0':  # A spreadsheet's 16.0.
        at += 2
    if is_digit(at[0]) or at[0] == c'-':
        return NULL
    out[0] = -value if negative else value
    return at


cdef inline const char* read_copy(const char* at, const char* template, char* out, int width) noexcept nogil:
    cdef int64_t value
    while template[0] and at != NULL:
        at = after_spaces(at)
        if template[0] != NUMBER:
            at = at + 1 if at[0] == template[0] else NULL
        else:
            at = read_number(at, &value)
            if at == NULL or (width == 4 and value != <int32_t>value):
                return NULL
            if width == 4:
                (<int32_t*>out)[0] = <int32_t>value
            else:
                (<int64_t*>out)[0] = value
            out += width
        template += 1
    return at


def copies(str text, Py_ssize_t position, bytes template, out):
    """Read repeats of `template` into the rows of `out`, of int32 or int64; return how many, and where they end.

    In a template the byte 1 stands for a number. Spaces are left out, and ignored.
    """
    if PyUnicode_KIND(text) != 1:
        return 0, position
    cdef Py_ssize_t room = len(out), numbers = out.shape[1], count = 0
    cdef int width = out.itemsize
    cdef const char* start = <char*>PyUnicode_DATA(text)
    cdef const char* wanted = template
    cdef const char* done = start + position
    cdef const char* at
    cdef char* values = <char*>address(out)
    assert template.count(NUMBER) == numbers
    with nogil:
        while count < room:
            at = read_copy(done, wanted, values + count * numbers * width, width)
            if at == NULL:
                break
            done = at
            count += 1
    return count, done - start
