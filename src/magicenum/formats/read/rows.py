"""What passes between the reader's stages, and its limits."""

import math
from collections.abc import Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

from numpy.typing import NDArray

from magicenum.model.errors import InputError

MAX_ORDER = 10_000
MAX_LINE_LENGTH = 250_000_000
MAX_MIXED_ROW = 10_000_000  # Characters, in a row that holds more than plain integers.
MAX_IDLE_LINES = 20_000  # Of up to 100 characters, between two rows of numbers.
MAX_NESTING = 10
LEAST_ORDER = 3  # Nothing smaller is taken for a grid with something round it.
SUM_NAME = r"(?:magic[ _-]?(?:sum|constant|total|number)|sum|total|constant|target|summe|somme|suma|soma|somma)"

Number = int | Fraction
Cells = Any
"""An array of integers, or a list: numbers, None for a marked blank, "" for an empty cell, and any other text."""


class Break(Enum):
    GAP = "an empty line or a rule, which may also stand between the rows of one grid"
    END = "a closing bracket or the like, which no grid goes past"


class Doubt(Enum):
    """Why a line may not be a row. The shape of its neighbours decides."""

    WORDS = "a title, or a row with slips in it"
    NAMES = "`a b c`: column headings, or unknowns"
    MARKS = "`- - -` or `# 1 2`: a rule or a comment, or blanks"


class Remark(NamedTuple):
    """Words, which no grid goes past, and what they say of the grids beside them."""

    line: int = 0
    sums: Sequence[Number] = ()
    order: int | None = None
    values: str | None = None
    """As for --values."""
    others: Sequence[Number] = ()
    """The numbers in it that no phrase, label or date accounts for."""
    product: Number | None = None
    squares: int | None = None
    """How many the file holds."""


class Row(NamedTuple):
    line: int
    cells: Cells
    text: str = ""
    """As it was typed, if it was short or is in doubt."""
    separator: str | None = None
    total: Number | None = None
    doubt: Doubt | None = None
    after_gap: bool = False

    @property
    def span(self) -> range:
        """The columns from its first filled cell to its last."""
        if not self.has_empty:
            return range(len(self.cells))
        filled = [index for index, cell in enumerate(self.cells) if cell != ""]
        return range(filled[0], filled[-1] + 1) if filled else range(0)

    @property
    def has_empty(self) -> bool:
        return isinstance(self.cells, list) and "" in self.cells

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    def cut(self, start: int, stop: int | None = None) -> "Row":
        return self._replace(cells=self.cells[start:stop])


Table = list[Row]
Event = Row | Break | Remark


class Batch(NamedTuple):
    grids: NDArray[Any]
    """(k, *shape), masked if they have blanks."""
    sums: Sequence[Remark | None] = ()
    """For each grid, what its margin gives as the magic sum."""


Found = Batch | Remark


class LineError(InputError):
    """A fault at one line; the file's name is put before it later."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line:,}: {cause}.")
        self.cause = cause


def is_number(cell: Any) -> bool:
    return cell is not None and not isinstance(cell, str)


def listed(cells: Cells) -> list[Any]:
    return cells if isinstance(cells, list) else cells.tolist()


def sum_of(cells: Sequence[Any]) -> Number | None:
    """What the cells add up to, unless one is blank."""
    return sum(cells) if all(map(is_number, cells)) else None


def is_square(rows: Table) -> bool:
    return all(len(row.cells) == len(rows) for row in rows)


def is_flat(width: int) -> bool:
    """Whether a line of so many cells may be a whole square."""
    return math.isqrt(width) ** 2 == width >= LEAST_ORDER**2


def extent(rows: Table) -> range:
    """The columns from the first that any row fills to the last."""
    spans = [span for row in rows if (span := row.span)]
    return range(min(span.start for span in spans), max(span.stop for span in spans)) if spans else range(0)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def set_apart(rows: Table) -> list[Event]:
    return [Break.END, *rows, Break.END]
