"""Opening a file or a typed grid, and handing out its lines."""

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
from magicenum.formats.read.rows import MAX_IDLE_LINES, MAX_LINE_LENGTH, MAX_MIXED_ROW, LineError
from magicenum.model.errors import EnvironmentFailure, InputError, quoted

Source = PathLike | IO[str] | IO[bytes]

_CHUNK = 1 << 20
_FILLER, _LONG_FILLER = re.compile(r"[ \t\n,;]*"), 4_096
_GRID = re.compile(r"[^\s,;|/][\s,;|/]+[^\s,;|/]+[\s,;|/]|^[0-9_.?]{9,}$")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,4}$|^(?:~|\.\.?)?/|^(?=[^\s,;]*$).*[^\W\d_]{2}")


class TypedGrid(io.StringIO):
    """A grid that was typed in place of a file's name."""


def typed_or_named(text: str) -> Source:
    """The grid that the text is, unless it is `-`, names a file, or looks as if it were meant to."""
    start = text[:1000]
    is_grid = "\n" in text or (_GRID.search(start) and re.search("[0-9_.?*#]", start) and not _FILE_NAME.search(start))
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
            yield _ending_once(source)
        elif source == "-":
            if sys.stdin is None:
                raise InputError("it is closed.")
            yield _ending_once(sys.stdin.buffer)
        elif "\0" in os.fspath(source):
            raise InputError("that is not a file name.")
        else:
            with Path(source).open("rb") as file:
                yield _ending_once(file)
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


def _ending_once(file: IO[Any]) -> IO[Any]:
    """A terminal would wait for another Ctrl-D each time that it is read."""
    if not getattr(file, "isatty", bool)():
        return file
    return io.StringIO(typed) if isinstance(typed := file.read(), str) else io.BytesIO(typed)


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


class TextLines(Iterator[tuple[int, str]]):
    """The numbered lines of a text, read a chunk at a time. The kernel works on `chunk` from `position`."""

    def __init__(self, file: IO[str]) -> None:
        self.file = file
        self.chunk = ""
        self.position = self.filler_end = self.number = 0
        self.idle = 0
        """Lines since the last row of numbers, at which the user of this class resets it. Long ones count as many."""

    def __next__(self) -> tuple[int, str]:
        if not self.has_more():
            raise StopIteration
        if self.idle > MAX_IDLE_LINES:
            raise self._idle_error()
        start = self.position
        if start >= self.filler_end and (filler := _FILLER.match(self.chunk, start)):
            self.filler_end = filler.end()
            if filler.end() - start > _LONG_FILLER and (end := self.chunk.rfind("\n", start, filler.end()) + 1):
                self.skip_to(end)  # A spreadsheet may end in a million empty rows.
                return self.number, ""
        self.position = self.chunk.index("\n", start) + 1
        text = self.chunk[start : self.position - 1]
        self.number += 1
        self.idle += 1 + len(text) // 100
        if len(text) > _CHUNK and self.position == len(self.chunk):
            self.chunk, self.position = "", 0
        return self.number, text

    def within_brackets(self) -> Iterator[tuple[int, str]]:
        """The next lines, where one row may take up many."""
        for line, text in self:
            self.idle = 0 if re.search("[0-9]", text) else self.idle
            yield line, text

    def has_more(self) -> bool:
        if self.position == len(self.chunk):
            self.chunk, self.position, self.filler_end = self._whole_lines(), 0, 0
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
            raise InputError("it is neither text, a spreadsheet nor an .npy file.")
        if text and not text.endswith("\n"):
            has_digit = any(digit in text for digit in "0123456789")
            rest = self.file.readline((MAX_LINE_LENGTH if has_digit else MAX_MIXED_ROW) + 1).removesuffix("\n")
            if not has_digit and len(rest) > MAX_MIXED_ROW:
                raise self._idle_error()
            if len(rest) + len(text) - text.rfind("\n") - 1 > MAX_LINE_LENGTH:
                line = self.number + text.count("\n") + 1
                raise LineError(line, f"a line may have up to {MAX_LINE_LENGTH:,} characters")
            text = f"{text}{rest}\n"
        # A file that the caller opened may not translate its line ends.
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def _idle_error(self) -> InputError:
        return InputError(f"it has no row of numbers in {MAX_IDLE_LINES:,} lines or 2 MB, which is the limit.")
