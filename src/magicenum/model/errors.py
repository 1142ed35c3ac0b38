"""The errors that magicenum raises. Each message is one sentence that names the cause."""

import math
import re
import sys
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

MAX_PRINTED_DIGITS = 4_300  # Python raises ValueError rather than print an int with more.
UNPRINTABLE = 10**MAX_PRINTED_DIGITS


class Impossible(NamedTuple):
    """What is returned in place of squares, once it is proved that there are none."""

    reason: str
    """A clause that can follow "because"."""


class MagicEnumError(Exception):
    """The base of every error that magicenum raises on purpose."""

    def __str__(self) -> str:
        return shortened(super().__str__())


class InputError(MagicEnumError, ValueError):
    """An argument or a file is wrong."""


class ImpossibleError(MagicEnumError, ValueError):
    """What was asked for has been proved not to exist."""


class NoSquareError(ImpossibleError, InputError):
    """A square was asked for where there is none. Programs may catch it as either of its bases."""


class TooLargeError(MagicEnumError):
    """The job is well formed, but would take too much time or memory."""


class TimeLimitError(MagicEnumError):
    """Time ran out before the answer was known."""


class CancelledError(MagicEnumError):
    """The event that was passed as `cancel` was set."""


class EnvironmentFailure(MagicEnumError):
    """The disk, the compiler or an optional package failed."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not in `known`, with the nearest one if any is close."""
    from difflib import get_close_matches

    choices = list(known)
    nearest = get_close_matches(text_of(name).lower(), choices, n=1)
    advice = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}."
    return InputError(f"There is no {kind} {quoted(name)}; {advice}")


def warn(sentence: str) -> None:
    """Issue a warning that points at the line which called into magicenum."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("magicenum", "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(shortened(sentence), stacklevel=level)


def quoted(text: object) -> str:
    """A user's input as a message shows it: on one line, and short."""
    try:
        shown = repr(printable(text))
    except (ValueError, RecursionError):
        return f"a {type(text).__name__} too large to show"
    return shown if len(shown) <= 70 else f"{shown[:66]}...{shown[-1]}"


def text_of(value: object) -> str:
    """`str`, for an argument that may be or hold a number too long to print."""
    try:
        return str(value)
    except (ValueError, RecursionError):
        return quoted(value)


def shortened(sentence: str) -> str:
    """The sentence with each number of more than 70 digits rounded, as in 1.23e+4000."""

    def rounded(match: re.Match[str]) -> str:
        digits = match[0].replace(",", "")
        return f"{int(digits[:3]) / 100:g}e+{len(digits) - 1}"

    return re.sub(r"[0-9]{71,}|[0-9]{1,3}(?:,[0-9]{3}){23,}", rounded, sentence)


def printable(value: Any) -> Any:
    """An equal value; an int that Python would refuse to print is then printed rounded."""
    is_refused = isinstance(value, int) and abs(value) >= UNPRINTABLE and sys.get_int_max_str_digits()
    return _Vast(value) if is_refused else value


class _Vast(int):
    def __repr__(self) -> str:
        exponent, fraction = divmod(round(math.log10(abs(self)), 6), 1)
        return f"{'-' * (self < 0)}{min(10**fraction, 9.99):.3g}e+{exponent:.0f}"

    def __format__(self, spec: str) -> str:
        return repr(self)
