"""Opening a file, telling what kind it is, and handing out its lines."""

import codecs
import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from magicenum.formats.files import PathLike
from magicenum.formats.read.rows import MAX_LINE_LENGTH, LineError
from magicenum.model.errors import EnvironmentFailure, InputError, quoted

Source = PathLike | IO[str] | IO[bytes]

_CHUNK = 1 << 20
_CELLS = re.compile(r"[0-9_?½].*[\s,;|/]|[\s,;|/].*[0-9_?½]|^[0-9_.]{9,}$|^[.*#\s,;|/]{7,}$")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,4}$|^(?:~|\.\.?)?/|^[^\s,;]*[^\W\d_]{2}[^\s,;]*$")
_OTHER_KINDS = {
    b"PK\x03\x04": "it is a workbook or a zip archive; save the squares as CSV or .npy",
    b"\xd0\xcf\x11\xe0": "it is an Office document; save the squares as CSV",
    b"\x1f\x8b": "it is compressed; unpack it, or pipe it through zcat",
    b"%PDF": "it is a PDF file, not text",
    b"\x89PNG": "it is a picture, not text",
    b"{\\rtf": "it is rich text; save it as plain text",
}


class TypedGrid(io.StringIO):
    """A grid that was typed in place of a file's name."""


def typed_or_named(text: str) -> Source:
    """The grid that the text is, unless it is `-`, names a file, or looks as if it were meant to."""
    is_grid = "\n" in text or (_CELLS.search(text) and not _FILE_NAME.search(text))
    return TypedGrid(text) if is_grid and not os.path.lexists(text) else text


def source_name(source: Source) -> str:
    if isinstance(source, TypedGrid):
        return "the grid"
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return "standard input" if name == "-" else quoted(name) if isinstance(name, str) else "the file"


@contextmanager
def opened(source: Source) -> Iterator[IO[Any]]:
    """The open file. Every fault in reading it comes out as a sentence that names it."""
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise InputError(f"Squares are read from a path or an open file, not from {quoted(source)}.")
    name = source_name(source)
    try:
        if not isinstance(source, str | os.PathLike):
            yield source
        elif source == "-":
            if sys.stdin is None:
                raise InputError("it is closed.")
            yield sys.stdin.buffer
        elif "\0" in os.fspath(source):
            raise InputError("that is not a file name.")
        else:
            with Path(source).open("rb") as file:
                yield file
    except LineError as error:
        raise InputError(f"In {name}, {error}") from None
    except InputError as error:
        raise InputError(f"Cannot read {name}: {error}") from None
    except UnicodeError:
        raise InputError(f"Cannot read {name}: its text is not in the encoding that it was opened with.") from None
    except OSError as error:
        reason = "it is a folder" if error.errno == errno.EISDIR else str(error.strerror or error).lower()
        kind = EnvironmentFailure if error.errno == errno.EIO else InputError
        raise kind(f"Cannot read {name}: {reason}.") from error


class Rewound(io.RawIOBase):
    """A file with the bytes that were read to identify it put back, since a pipe cannot seek."""

    def __init__(self, start: bytes, file: IO[bytes]) -> None:
        self.start, self.file = start, file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self.start = self.start[: len(buffer)] or self.file.read(len(buffer)), self.start[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def decoded(start: bytes, file: IO[bytes]) -> IO[str]:
    """The text of a file that began with `start`."""
    for signature, reason in _OTHER_KINDS.items():
        if start.startswith(signature):
            raise InputError(f"{reason}.")
    encoding = _encoding(start)
    # Bytes that are not UTF-8 are kept: a title in a Windows code page does no harm.
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    return io.TextIOWrapper(io.BufferedReader(Rewound(start, file)), encoding, errors)


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if 4 * abs(even - odd) > len(start):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


class Lines:
    """The lines of a text, read a chunk at a time. The kernel works on `chunk` from `position`."""

    def __init__(self, file: IO[str]) -> None:
        self.file = file
        self.chunk = ""
        self.position = 0
        self.number = 0

    def __iter__(self) -> Iterator[str]:
        while self.has_more():
            start = self.position
            self.position = self.chunk.index("\n", start) + 1
            self.number += 1
            yield self.chunk[start : self.position - 1]

    def has_more(self) -> bool:
        if self.position == len(self.chunk):
            self.chunk, self.position = self._whole_lines(), 0
        return bool(self.chunk)

    def last(self, count: int) -> str:
        """The last lines that were handed out, or nothing if some of them were in an earlier chunk."""
        start = self.position
        for _ in range(count):
            if not start:
                return ""
            start = self.chunk.rfind("\n", 0, start - 1) + 1
        return self.chunk[start : self.position]

    def skip_to(self, position: int) -> None:
        self.number += self.chunk.count("\n", self.position, position)
        self.position = position

    def _whole_lines(self) -> str:
        text = self.file.read(_CHUNK)
        if "\0" in text:
            raise InputError("it is neither text nor an .npy file.")
        if text and not text.endswith("\n"):
            rest = self.file.readline(MAX_LINE_LENGTH + 1).removesuffix("\n")
            if len(rest) + len(text) - text.rfind("\n") - 1 > MAX_LINE_LENGTH:
                line = self.number + text.count("\n") + 1
                raise LineError(line, f"a line may have up to {MAX_LINE_LENGTH:,} characters")
            text = f"{text}{rest}\n"
        # A file that the caller opened may not translate its line ends.
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
