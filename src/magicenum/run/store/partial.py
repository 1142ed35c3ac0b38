"""The files that a checkpointed stream writes. They outlive its process, and can be cut back to a good place."""

import hashlib
import os
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.files import try_lock
from magicenum.formats.write import SquareWriter
from magicenum.model.errors import InputError
from magicenum.run.store.records import Record

_TAIL_BYTES = 1 << 16


class GoodLength(NamedTuple):
    """How much of a file is good."""

    squares: int
    bytes: int


class PartialFile:
    """Locked, and ready to go on from what a checkpoint says was `written`."""

    def __init__(self, path: Path, writer: SquareWriter, written: Record | None) -> None:
        self.writer = writer
        self._file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "r+b")
        if not try_lock(self._file):
            self.close()
            raise InputError(f"Another process is writing {str(path)!r}.")
        self.cut_back(GoodLength(written["squares"], written["bytes"]) if written else GoodLength(0, 0))

    @property
    def mark(self) -> GoodLength:
        return GoodLength(self.writer.squares, self._file.tell())

    def cut_back(self, mark: GoodLength) -> None:
        self._file.seek(mark.bytes if mark.squares else 0)
        self._file.truncate()
        self.writer.begin(self._file, mark.squares)

    def vouch_for(self, mark: GoodLength) -> Record:
        """What a checkpoint says of the file. The data reach the disk first."""
        self._file.flush()
        os.fsync(self._file.fileno())
        return mark._asdict() | {"tail": _tail_digest(self._file, mark.bytes, self.writer)}

    def read(self) -> NDArray[Any]:
        """The cells so far, of an npy file."""
        header, end = self.writer.header_bytes, self._file.tell()
        self._file.seek(header)
        return np.frombuffer(self._file.read(end - header), self.writer.dtype)

    def close(self) -> None:
        self._file.close()


def reaches(path: Path, written: Record, writer: SquareWriter, exactly: bool = False) -> bool:
    """Whether the file holds what a checkpoint says was written, judging by its size and its last bytes."""
    if not path.is_file():
        return False
    size, end = path.stat().st_size, written["bytes"]
    if size < end or (exactly and size > end):
        return False
    with path.open("rb") as file:
        return bool(_tail_digest(file, end, writer) == written["tail"])


def _tail_digest(file: BinaryIO, end: int, writer: SquareWriter) -> str:
    """The header is left out, as that of an npy file is filled in last."""
    start = max(writer.header_bytes, end - _TAIL_BYTES)
    return hashlib.sha256(os.pread(file.fileno(), max(0, end - start), start)).hexdigest()[:32]
