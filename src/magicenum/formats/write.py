"""Writing squares as grid, line, csv, jsonl or npy."""

import fcntl
import io
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from magicenum.formats.files import PathLike, is_standard_stream, whole_file
from magicenum.formats.text import Layout
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError, unknown_name

FORMATS = ("grid", "line", "csv", "jsonl", "npy")
_EXTENSIONS = {".txt": "line", ".ndjson": "jsonl"} | {f".{name}": name for name in FORMATS}
_MISLEADING_EXTENSIONS = {".json", ".npz", ".xlsx", ".xls", ".tsv", ".gz", ".zip", ".png", ".svg", ".pdf"}


def choose_format(name: str | None, path: PathLike | None) -> str:
    """The format that was named, or the one that suits the destination."""
    on_terminal = is_standard_stream(path) and sys.stdout.isatty()
    if name is None:
        extension = Path(path or "").suffix.lower()
        if extension in _MISLEADING_EXTENSIONS:
            raise InputError(f"Squares cannot be written as {extension}; use .txt, .csv, .jsonl or .npy.")
        return _EXTENSIONS.get(extension, "grid" if on_terminal else "line")
    if name not in FORMATS:
        raise unknown_name("format", name, FORMATS)
    if name == "npy" and on_terminal:
        raise InputError("The npy format is binary, so it needs a file: add -o FILE.npy.")
    return name


def write_squares(
    batches: Iterable[NDArray[Any]],
    shape: Shape,
    path: PathLike | None = None,
    format: str | None = None,
    *,
    dtype: DTypeLike = np.int64,
    width: int | None = None,
) -> int:
    """Write (k, *shape) arrays, whose blanks may be masked, and return how many squares there were.

    `dtype` is that of an npy file. `width` is that of a grid's columns; by default each batch sets its own.
    """
    format = choose_format(format, path)
    with whole_file(path) as file:
        if format == "npy":
            return _write_npy(batches, shape, np.dtype(dtype), file)
        layout = Layout(format, shape, width)
        written = 0
        for batch in batches:
            for text in layout.render(batch, first=not written):
                file.write(text)
            file.flush()  # A slow search must not keep its squares from a reader.
            written += len(batch)
        return written


def _write_npy(batches: Iterable[NDArray[Any]], shape: Shape, dtype: np.dtype[Any], file: BinaryIO) -> int:
    if not file.seekable() or _appends(file):
        raise InputError("The npy format begins with the number of squares, so it needs -o FILE, not a pipe.")
    start = file.tell()
    # Until the end the header is blank, so that a file cut short is not an npy file at all.
    file.write(bytes(len(_npy_header(0, shape, dtype))))
    written = 0
    for batch in _without_blanks(batches):
        file.write(np.ascontiguousarray(batch, dtype).reshape(-1).data)
        written += len(batch)
    end = file.tell()
    file.seek(start)
    file.write(_npy_header(written, shape, dtype))
    file.seek(end)
    return written


def _appends(file: BinaryIO) -> bool:
    """Whether the shell opened the file with >>, so that seeking back would have no effect."""
    return bool(fcntl.fcntl(file.fileno(), fcntl.F_GETFL) & os.O_APPEND)


def _without_blanks(batches: Iterable[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    for batch in batches:
        if np.any(getattr(batch, "mask", False)):
            raise InputError("The npy format cannot hold blanks; choose grid, line, csv or jsonl.")
        yield batch


def _npy_header(count: int, shape: Shape, dtype: np.dtype[Any]) -> bytes:
    # NumPy pads the header so that its length does not depend on the first axis.
    header = io.BytesIO()
    fields = {"descr": dtype.str, "fortran_order": False, "shape": (count, *shape)}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()
