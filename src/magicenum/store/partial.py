"""The file that a checkpointed stream writes. It outlives its process, and gets its real name only when whole."""

import hashlib
import os
from pathlib import Path
from typing import BinaryIO, NamedTuple

from magicenum.formats.files import try_lock
from magicenum.model.errors import InputError
from magicenum.store.records import Record

_TAIL_BYTES = 1 << 16


class Mark(NamedTuple):
    """How much of a file is good."""

    squares: int
    bytes: int


def mark_fields(file: BinaryIO, mark: Mark, header: int) -> Record:
    """The data reach the disk before any checkpoint speaks of them."""
    file.flush()
    os.fsync(file.fileno())
    return {"squares": mark.squares, "bytes": mark.bytes, "tail": _tail_digest(file, mark.bytes, header)}


def reaches(path: Path, written: Record, header: int, exactly: bool = False) -> bool:
    """Whether the file holds what a checkpoint says was written, judging by its size and its last bytes."""
    if not path.is_file():
        return False
    size, end = path.stat().st_size, written["bytes"]
    if size < end or (exactly and size > end):
        return False
    with path.open("rb") as file:
        return bool(_tail_digest(file, end, header) == written["tail"])


def open_partial(path: Path, keep: int) -> BinaryIO:
    """Locked, cut back to `keep` bytes, and ready to go on from there."""
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "r+b")
    if not try_lock(file):
        file.close()
        raise InputError(f"Another process is writing {str(path)!r}.")
    file.truncate(keep)
    file.seek(keep)
    return file


def _tail_digest(file: BinaryIO, end: int, header: int) -> str:
    """The header is left out, as that of an npy file is filled in last."""
    start = max(header, end - _TAIL_BYTES)
    return hashlib.sha256(os.pread(file.fileno(), max(0, end - start), start)).hexdigest()[:32]
