"""Problem files: TOML whose keys are the arguments of Problem."""

import os
import re
import tomllib

from magicenum.formats.decoding import text_of_bytes
from magicenum.formats.files import PathLike, is_standard_stream, opened_input
from magicenum.model.errors import MAX_PRINTED_DIGITS, InputError, quoted, unknown_name
from magicenum.model.problem import Problem

MAX_BYTES = 1 << 23
MAX_KEY_PARTS = 8
MAX_KEYS_AND_BRACKETS = 100_000

# Closing quotes are optional, so that text which lacks them is not scanned again and again.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?|'
    r"'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "order": ((int,), "a whole number"),
    "shape": ((list,), "a list such as [3, 5]"),
    "figure": ((str,), 'text such as "star:6"'),
    "lines": ((list,), "a list such as [[1, 2, 3], [3, 4, 5]]"),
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
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A problem is read from a path, not from {quoted(path)}.")
    name = "standard input" if is_standard_stream(path) else repr(str(path))
    try:
        with opened_input(path) as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {str(error.strerror).lower()}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"A problem file has at most {MAX_BYTES >> 20} MB, and {name} is larger.")
    return text_of_bytes(data), name


def parse_problem(text: str, name: str) -> Problem:
    _require_modest(text, name)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"The problem in {name} nests its brackets too deeply.") from None
    except ValueError as error:
        raise InputError(f"The problem in {name} is not valid TOML: {error}.") from None
    for key, value in table.items():
        if key not in _KINDS:
            raise _located(unknown_name("key", key, _KINDS), f"{name}, line {_line_of(key, text)}")
        kinds, form = _KINDS[key]
        if type(value) not in kinds:
            raise InputError(
                f"In {name}, line {_line_of(key, text)}: the key '{key}' takes {form}, not {quoted(value)}."
            )
    arguments = {"family" if key == "families" else key: value for key, value in table.items()}
    try:
        return Problem(**arguments)
    except InputError as error:
        raise _located(error, name) from None


def _require_modest(text: str, name: str) -> None:
    """tomllib takes a kilobyte for each table, far more for long keys, and a hundred bytes for each digit."""
    bare = _STRING_OR_COMMENT.sub("", text)
    if re.search(rf"(?:\.[^.=,\n]*+){{{MAX_KEY_PARTS}}}", bare):
        fault = f"a key of more than {MAX_KEY_PARTS} dotted parts"
    elif sum(map(bare.count, "=.[{")) > MAX_KEYS_AND_BRACKETS:
        fault = f"more than {MAX_KEYS_AND_BRACKETS:,} keys and brackets"
    elif re.search(rf"\b[0-9](?:_?[0-9a-fA-Fox]){{{MAX_PRINTED_DIGITS}}}", bare):
        fault = f"a number of more than {MAX_PRINTED_DIGITS:,} digits"
    else:
        return
    raise InputError(f"The problem in {name} has {fault}, which is the limit.")


def _line_of(key: str, text: str) -> int:
    match = re.search(rf"""^[ \t\[]*["']?{re.escape(key[:100])}["']?[ \t]*[=.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, match.start()) + 1 if match else 1


def _located(error: InputError, place: str) -> InputError:
    sentence = str(error)
    return InputError(f"In {place}: {sentence[0].lower()}{sentence[1:]}")
