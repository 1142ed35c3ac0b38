"""What passes between the reader's stages, and its limits."""

from enum import Enum
from typing import Any, NamedTuple

from magicenum.model.errors import InputError

MAX_ORDER = 10_000
MAX_LINE_LENGTH = 250_000_000
MAX_NESTING = 10
MAX_DIGITS = 4_000

Cells = Any
"""A list of ints with None for each blank, or an int64 array."""


class Row(NamedTuple):
    line: int
    cells: Cells
    lead: int = 0
    """How many cells at the start are empty, so that they may be a margin and not blanks."""
    trail: int = 0
    """The same at the end. A row of empty cells has only a lead."""

    @property
    def used(self) -> int:
        return len(self.cells) - self.lead - self.trail


class Break(Enum):
    GAP = "an empty line or a rule, which may also stand between the rows of one grid"
    END = "a heading or a closing bracket, which no grid goes past"


class LineError(InputError):
    """A fault at one line; the file's name is put before it later."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line:,}: {cause}.")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def set_apart(rows: list[Row]) -> list[Row | Break]:
    return [Break.END, *rows, Break.END]
