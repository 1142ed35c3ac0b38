"""Output that is either whole or absent: a failed write never harms the file that was there."""

import errno
import fcntl
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from magicenum.model.errors import EnvironmentFailure, InputError, warn

PathLike = str | os.PathLike[str]

_BAD_PATH = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EACCES, errno.EPERM, errno.ENAMETOOLONG}
_BAD_PATH |= {errno.ELOOP, errno.EROFS}


def is_standard_stream(path: PathLike | None) -> bool:
    return path is None or path == "-"


def is_device_or_pipe(path: PathLike) -> bool:
    try:
        mode = Path(path).stat().st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def is_ordinary_file(path: PathLike | None) -> bool:
    """Whether output to `path` would end up in one."""
    return path is not None and not is_standard_stream(path) and not is_device_or_pipe(path)


def fills_a_disk(path: PathLike | None) -> bool:
    """Whether output to `path` is kept, by name or because the shell sent standard output to a file."""
    if not is_standard_stream(path):
        return is_ordinary_file(path)
    with suppress(OSError, ValueError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


@contextmanager
def whole_file(path: PathLike | None) -> Iterator[BinaryIO]:
    """Open `path` for writing; it gets its name only once the block has finished. None is standard output."""
    name = "standard output" if is_standard_stream(path) else repr(os.fspath(path or ""))
    with explaining_failure(name):
        if path is None or is_standard_stream(path):
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif is_device_or_pipe(path):
            with Path(path).open("wb") as file:
                yield file
        else:
            yield from _replace(path)


@contextmanager
def explaining_failure(name: str) -> Iterator[None]:
    """Turn the system's errors into a sentence about writing `name`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "its folder does not exist" if error.errno == errno.ENOENT else str(error.strerror).lower()
        kind = InputError if error.errno in _BAD_PATH else EnvironmentFailure
        raise kind(f"Cannot write {name}: {reason}.") from error


def try_lock(file: BinaryIO) -> bool:
    """Lock the file until it is closed. False if another process has it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        warn("This file system has no locks, so take care not to run the command twice at once.")
    return True


def writable_target(path: PathLike) -> Path:
    """The file that a rename should replace."""
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    if target.is_dir() or os.fspath(path).endswith(os.sep):
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    if not target.parent.exists():
        raise FileNotFoundError(errno.ENOENT, "no such folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "permission denied")
    return target


def copy_mode(target: Path, replacement: Path) -> None:
    with suppress(FileNotFoundError):
        replacement.chmod(stat.S_IMODE(target.stat().st_mode))


def _replace(path: PathLike) -> Iterator[BinaryIO]:
    target = writable_target(path)
    partial = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as file:
            copy_mode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())  # Some file systems report a full disk only here.
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
