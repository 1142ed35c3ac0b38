"""Bytes to text, for every file that users give."""

import io
import json
from typing import IO


def decoded(file: IO[bytes], start: bytes, errors: str = "surrogateescape") -> IO[str]:
    """The text of a file in UTF-8, UTF-16 or UTF-32, which its first bytes tell apart.

    Other bytes are kept as surrogates, so a title in a code page does no harm. Statistical detectors are no use
    here: they take `_ 1 _` for Chinese.
    """
    return io.TextIOWrapper(file, json.detect_encoding(start), errors)


def text_of_bytes(data: bytes) -> str:
    return decoded(io.BytesIO(data), data, "replace").read()
