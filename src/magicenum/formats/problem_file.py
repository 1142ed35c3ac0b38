"""Problem files: TOML whose keys are the arguments of Problem."""

import re
import sys
import tomllib
from pathlib import Path
from typing import Any

from magicenum.formats.files import PathLike, is_standard_stream
from magicenum.model.errors import InputError, quoted, unknown_name
from magicenum.model.problem import Problem

MAX_BYTES = 1 << 23
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "order": ((int,), "a whole number"),
    "shape": ((list,), "a list such as [3, 5]"),
    "families": ((list, str), 'a list such as ["pandiagonal"]'),
    "values": ((str, list), 'text such as "1..15", or a list of integers'),
    "repeats": ((bool,), "true or false"),
    "sum": ((int, str), 'a whole number or "unknown"'),
    "clues": ((dict,), "a table such as { c1 = 1 }"),
    "equations": ((list, str), 'a list such as ["c1+c2 = 17"]'),
}


def read_problem(path: PathLike) -> Problem:
    """The Problem in a TOML file; "-" is standard input."""
    return parse_problem(*problem_text(path))


def problem_text(path: PathLike) -> tuple[str, str]:
    """The text of a problem file, and what messages call the file."""
    name = "standard input" if is_standard_stream(path) else repr(str(path))
    return _read_text(path, name), name


def parse_problem(text: str, name: str) -> Problem:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The problem in {name} is not valid TOML: {error}.") from None
    for key, value in table.items():
        try:
            _check_entry(key, value)
        except InputError as error:
            raise _located(error, f"{name}, line {_line_of(key, text)}") from None
    arguments = {"family" if key == "families" else key: value for key, value in table.items()}
    try:
        return Problem(**arguments)
    except InputError as error:
        raise _located(error, name) from None


def _read_text(path: PathLike, name: str) -> str:
    try:
        if is_standard_stream(path):
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {str(error.strerror).lower()}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"A problem file has at most {MAX_BYTES >> 20} MB, and {name} is larger.")
    # Only a comment could hold a byte that is not UTF-8 and still be valid.
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")


def _check_entry(key: str, value: Any) -> None:
    if key not in _KINDS:
        raise unknown_name("key", key, _KINDS)
    kinds, description = _KINDS[key]
    if type(value) not in kinds:
        raise InputError(f"The key '{key}' takes {description}, not {quoted(value)}.")


def _line_of(key: str, text: str) -> int:
    match = re.search(rf"""^[ \t\[]*["']?{re.escape(key)}["']?[ \t]*[=.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, match.start()) + 1 if match else 1


def _located(error: InputError, place: str) -> InputError:
    sentence = str(error)
    return InputError(f"In {place}: {sentence[0].lower()}{sentence[1:]}")
