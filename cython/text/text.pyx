"""Integers to text, with a prefix and a suffix for each cell."""

from basics cimport address
from cpython.bytearray cimport PyByteArray_FromStringAndSize, PyByteArray_Resize
from libc.stdint cimport int8_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    MAX_STYLES = 10
    MAX_DIGITS = 20
    TOKEN_BYTES = 8

cdef struct Style:
    const char* before
    const char* after
    int before_length, after_length

cdef union Token:
    char text[TOKEN_BYTES]  # the last byte is the length
    uint64_t word


cdef inline char* put_cell(char* out, int64_t value, const Style* style, int width) noexcept nogil:
    cdef char digits[MAX_DIGITS]
    cdef uint64_t rest = -<uint64_t>value if value < 0 else <uint64_t>value
    cdef int length = 0, i
    while rest or not length:
        digits[length] = c'0' + rest % 10
        rest //= 10
        length += 1
    if value < 0:
        digits[length] = c'-'
        length += 1
    for i in range(style.before_length):
        out[i] = style.before[i]
    out += style.before_length
    for i in range(length, width):
        out[0] = c' '
        out += 1
    for i in range(length):
        out[i] = digits[length - 1 - i]
    out += length
    for i in range(style.after_length):
        out[i] = style.after[i]
    return out + style.after_length


cdef char* put_tokens(
    char* out, const int8_t* values, Py_ssize_t count, Py_ssize_t size, const uint8_t* style_of,
    const Style* styles, int style_count, int width
) noexcept nogil:
    """Bytes have so few values that the text of each can be made once, and then copied whole."""
    cdef Token tokens[MAX_STYLES][256]
    cdef const Token* token
    cdef uint64_t word
    cdef uint8_t length
    cdef Py_ssize_t square, cell
    cdef int style, value
    cdef char* text
    for style in range(style_count):
        for value in range(256):
            text = tokens[style][value].text
            text[TOKEN_BYTES - 1] = put_cell(text, <int8_t>value, &styles[style], width) - text
    for square in range(count):
        for cell in range(size):
            token = &tokens[style_of[cell]][<uint8_t>values[cell]]
            word, length = token.word, token.text[TOKEN_BYTES - 1]  # Both are read before anything is written.
            memcpy(out, &word, TOKEN_BYTES)
            out += length
        values += size
    return out


def render(squares, style_of_cell, list affixes, int width):
    """The text of a (k, cells) array of int8 or int64. A cell's style picks its (before, after) affixes."""
    cdef Py_ssize_t count = squares.shape[0], size = squares.shape[1], square, cell, i
    cdef bint narrow = squares.itemsize == 1
    cdef const void* values = address(squares)
    cdef const uint8_t* style_of = <uint8_t*>address(style_of_cell)
    cdef Style styles[MAX_STYLES]
    cdef int style_count = len(affixes), longest = 0
    cdef bytes before, after
    assert style_count <= MAX_STYLES
    for i in range(style_count):
        before, after = affixes[i]
        styles[i] = Style(before, after, len(before), len(after))
        longest = max(longest, len(before) + len(after))
    longest += max(width, 4 if narrow else MAX_DIGITS)

    result = PyByteArray_FromStringAndSize(NULL, count * size * longest + TOKEN_BYTES)
    cdef char* text = <char*>address(result)
    cdef char* out = text
    with nogil:
        if narrow and longest < TOKEN_BYTES:
            out = put_tokens(out, <int8_t*>values, count, size, style_of, styles, style_count, width)
        else:
            for square in range(count):
                for cell in range(size):
                    i = square * size + cell
                    out = put_cell(
                        out, (<int8_t*>values)[i] if narrow else (<int64_t*>values)[i], &styles[style_of[cell]], width
                    )
    PyByteArray_Resize(result, out - text)
    return result
