"""Text to integers, for the plainest layouts only. Whatever it declines is left to the reader in Python."""

from basics cimport address
from libc.stdint cimport int64_t

cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    void* PyUnicode_DATA(object text)  # Ends with a NUL, which stops every loop below.

cdef enum:
    MAX_DIGITS = 18  # So that a value fits in 64 bits.


cdef inline bint is_digit(char letter) noexcept nogil:
    return c'0' <= letter <= c'9'


cdef inline const char* after_spaces(const char* at) noexcept nogil:
    while at[0] == c' ':
        at += 1
    return at


cdef inline const char* after_digits(const char* at) noexcept nogil:
    while is_digit(at[0]):
        at += 1
    return at


cdef const char* read_row(const char* at, int64_t* out, Py_ssize_t room, Py_ssize_t* count) noexcept nogil:
    """Up to `room` integers with one kind of separator between them. Returns where it stopped, or NULL."""
    cdef char separator = 0, found
    cdef const char* start
    cdef int64_t value
    cdef bint negative
    cdef Py_ssize_t filled = 0
    at = after_spaces(at)
    while True:
        negative = at[0] == c'-'
        at += negative
        start, value = at, 0
        while is_digit(at[0]) and at - start < MAX_DIGITS:
            value = value * 10 + (at[0] - c'0')
            at += 1
        if at == start or is_digit(at[0]):
            return NULL
        out[filled] = -value if negative else value
        filled += 1
        start = at
        at = after_spaces(at)
        if filled == room or at[0] in b"\n]\0":
            count[0] = filled
            return at
        if at[0] in b",;\t":
            found = at[0]
            at = after_spaces(at + 1)
        elif at > start:
            found = c' '
        else:
            return NULL
        if separator and found != separator:
            return NULL
        separator = found


cdef const char* read_lines(const char* at, int64_t* out, Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    cdef Py_ssize_t row, count
    for row in range(rows):
        at = read_row(at, out + row * columns, columns, &count)
        if at == NULL or count != columns:
            return NULL
        at += at[0] in b",;\t"
        if at[0] != c'\n':
            return NULL
        at += 1
    return at


cdef const char* read_json(const char* at, int64_t* out, Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    """One line such as [[8,1,6],[3,5,7],[4,9,2]]."""
    cdef Py_ssize_t row, count
    for row in range(rows):
        if at[0] != (c',' if row else c'['):
            return NULL
        at = after_spaces(at + 1)
        if at[0] != c'[':
            return NULL
        at = read_row(at + 1, out + row * columns, columns, &count)
        if at == NULL or count != columns or at[0] != c']':
            return NULL
        at += 1
    return at + 2 if at[0] == c']' and at[1] == c'\n' else NULL


cdef const char* after_heading(const char* at, const char* heading) noexcept nogil:
    """The next line if this one is `heading` but for its numbers and spacing, or else NULL."""
    while heading[0]:
        if is_digit(heading[0]) and is_digit(at[0]):
            at, heading = after_digits(at), after_digits(heading)
        elif heading[0] != at[0]:
            return NULL
        elif heading[0] == c' ':
            at, heading = after_spaces(at), after_spaces(heading)
        else:
            at, heading = at + 1, heading + 1
    at = after_spaces(at)
    return at + 1 if at[0] == c'\n' else NULL


cdef const char* after_gap(const char* at, const char* heading) noexcept nogil:
    cdef const char* following
    while True:
        following = after_heading(at, heading)
        if following == NULL:
            following = after_heading(at, b"")
        if following == NULL:
            return at
        at = following


def row(str text, out):
    """Put the integers of a plain row into the int64 array `out`, and return how many; 0 if it is not plain."""
    if PyUnicode_KIND(text) != 1:
        return 0
    cdef const char* start = <char*>PyUnicode_DATA(text)
    cdef int64_t* values = <int64_t*>address(out)
    cdef Py_ssize_t room = len(out), count = 0
    cdef const char* end
    with nogil:
        end = read_row(start, values, room, &count)
    return count if end == start + len(text) else 0


def grids(str text, Py_ssize_t position, out, bint apart, bytes heading):
    """Fill the int64 (k, rows, columns) array `out`; return how many grids were read, and where they end.

    Grids that are `apart` are lines of JSON, or have empty lines or headings after them. Others have nothing.
    """
    if PyUnicode_KIND(text) != 1:
        return 0, position
    cdef Py_ssize_t room = out.shape[0], rows = out.shape[1], columns = out.shape[2], count = 0
    cdef const char* start = <char*>PyUnicode_DATA(text)
    cdef const char* title = heading
    cdef const char* done = start + position
    cdef const char* at
    cdef int64_t* values = <int64_t*>address(out)
    with nogil:
        while count < room:
            at = after_gap(done, title) if apart else done
            if apart and at[0] == c'[':
                at = read_json(at, values, rows, columns)
            else:
                at = read_lines(at, values, rows, columns)
                if apart and at != NULL and after_gap(at, title) == at:
                    break
            if at == NULL:
                break
            done = at
            values += rows * columns
            count += 1
    return count, done - start
