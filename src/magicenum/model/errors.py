"""The errors that magicenum raises. Each message is one sentence that names the cause."""

import sys
import warnings
from collections.abc import Iterable
from typing import NamedTuple


class Impossible(NamedTuple):
    """What is returned in place of squares, once it is proved that there are none."""

    reason: str
    """A clause that can follow "because"."""


class MagicEnumError(Exception):
    """The base of every error that magicenum raises on purpose."""


class InputError(MagicEnumError, ValueError):
    """An argument or a file is wrong."""


class ImpossibleError(MagicEnumError, ValueError):
    """What was asked for has been proved not to exist."""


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
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    advice = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}."
    return InputError(f"There is no {kind} {quoted(name)}; {advice}")


def warn(sentence: str) -> None:
    """Issue a warning that points at the line which called into magicenum."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("magicenum", "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(sentence, stacklevel=level)


def quoted(text: object) -> str:
    """A user's input as a message shows it: on one line, and short."""
    shown = repr(text)
    return shown if len(shown) <= 70 else f"{shown[:66]}...{shown[-1]}"
