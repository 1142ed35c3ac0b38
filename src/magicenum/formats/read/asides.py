"""Telling remarks from rows. A doubtful line is a row if the grid needs it, or if it stands among whole squares."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from magicenum.formats.read.cells import is_blank_mark, is_word
from magicenum.formats.read.remarks import DATE, MAX_REMARK, remark_of, states_something
from magicenum.formats.read.rows import LEAST_ORDER, Doubt, LineError, Remark, Row, Table, extent, is_number, listed

_FAILED = re.compile(r"#[A-Z/0]+[!?]|#N/A|-?(?i:inf|infinity)")  # What a sum that went wrong leaves in a cell.
_TOKEN = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[^\W_]+(?:\.[0-9]+)*")


def row_or_remark(row: Row, text: str) -> Row | Remark:
    """For the cells of a spreadsheet or the like, whose `text` has tabs between them."""
    row = with_doubt(row, text)
    if not any(map(is_word, row.cells)):
        return row
    remark = remark_of(text, row.line)
    is_phrase = (remark.sums or remark.values) and (row.doubt or not remark.others)
    return remark if is_phrase or (row.doubt and re.match(r"\s*#[ #]|[^\t]*:(?:\s|$)", text)) else row


def with_doubt(row: Row, text: str) -> Row:
    """The row, marked if by itself it may be something else. Three numbers together are never a remark."""
    filled = [cell for cell in row.cells if cell != ""] if isinstance(row.cells, list) else []
    if any(map(is_word, filled)):
        kinds = "".join("n" if is_number(cell) else "-" for cell in filled)
        tokens = _TOKEN.findall(re.sub(DATE, " date ", text[:MAX_REMARK]))
        in_text = "".join("n" if token.replace(".", "").isnumeric() else "-" for token in tokens)
        is_sure = "nnn" in kinds or "nnn" in in_text
        if 2 * kinds.count("n") > len(kinds):
            is_sure |= len(remark_of(text.replace(row.separator or " ", " "), 0).others) > 1
        is_sure |= any(_FAILED.fullmatch(cell) for cell in filled if isinstance(cell, str))
        is_sure |= kinds.startswith("nn") and not re.match(r"\s*[0-9]+\. ", text)
        return row if is_sure else row._replace(doubt=Doubt.WORDS, text=text)
    texts = [cell for cell in filled if isinstance(cell, str)]
    if texts and len(texts) == len(filled) and all(map(is_blank_mark, texts)):
        return row._replace(doubt=Doubt.MARKS, text=text)
    names = {cell for cell in texts if len(cell) == 1}
    if (names and len(names) == len(filled) - (filled[0] is None)) or (texts and len(row.cells) < 3):
        return row._replace(doubt=Doubt.NAMES, text=text)
    return row


class Parting(NamedTuple):
    above: Table
    body: Table
    others: Table
    """The doubtful lines among the rows and below them that are set aside."""

    @property
    def head(self) -> Row | None:
        """The column headings, if the last line above may be those."""
        lines = [row for row in self.above if row.span and row.doubt is not Doubt.MARKS]
        return lines[-1] if lines and not lines[-1].has_number else None

    def lost_square(self, width: int) -> Row | None:
        """A line that would be set aside though it is as wide as its neighbours, which are a square each."""
        head = self.head if self.above and self.above[0].after_gap else None
        for row in (*self.above, *self.others):
            is_head = row is head and len(set(row.cells)) == len(row.cells)
            if len(row.cells) == width and is_dense(row) and not is_head and not set(row.cells) <= {"-", ""}:
                return row
        return None


def partings(rows: Table, on_sheet: bool) -> Iterator[Parting]:
    """The ways to part the rows from the remarks, the plainest first."""
    rows = _with_known_rows(rows)
    sure = [at for at, row in enumerate(rows) if row.span and not row.doubt]
    if not any(row.doubt for row in rows) or not sure:
        doubtful = [row for row in rows if row.doubt]
        yield Parting(doubtful, [] if doubtful else rows, [])
        yield Parting([], rows, [])
        return
    top = 1 + max((at for at in range(sure[0]) if rows[at].doubt), default=-1)
    end = min((at for at in range(sure[-1], len(rows)) if rows[at].doubt), default=len(rows))
    body = [row for row in rows[top:end] if row.doubt is not Doubt.MARKS]
    if on_sheet and len(body) < max(LEAST_ORDER, len(extent(body))):
        _require_remarks(rows[top - 1 : top] + rows[end : end + 1])  # It does not store empty rows at its end.
    if len(rows) == len(rows[-1].cells) and any("" in row.cells[: len(body)] for row in body):
        _require_remarks([row for row in rows if row.doubt is Doubt.WORDS and (row.has_number or not is_dense(row))])
    yield Parting(rows[:top], body, [row for row in rows[top:end] if row.doubt is Doubt.MARKS] + rows[end:])
    side = len(rows[-1].cells)
    starts = (max(0, start) for start in (top, top - (top - end) % side, top - (top - len(rows)) % side, 0))
    for start, stop in dict.fromkeys(product(starts, (end, len(rows)))):
        yield Parting(rows[:start], rows[start:stop], rows[stop:])


def is_dense(row: Row) -> bool:
    return 2 * listed(row.cells).count("") < len(row.cells)


def _with_known_rows(rows: Table) -> Table:
    """Doubtful lines are rows if they use the marks of others, have a name each, or are as many as their cells."""
    texts = {cell for row in rows if row.has_number and isinstance(row.cells, list) for cell in row.cells[1:]}
    texts |= {row.cells[0] for row in rows if not row.doubt and isinstance(row.cells, list)}
    named = [row for row in rows if row.doubt and is_word(row.cells[0]) and not any(map(is_word, row.cells[1:]))]
    block = [row for row in rows if row.doubt in (Doubt.WORDS, Doubt.NAMES) and is_dense(row)]
    side = len(rows[-1].cells)
    known = [row for row in rows if row.doubt is Doubt.MARKS and row.cells[0] in texts]
    known += named if len(named) >= LEAST_ORDER < side and sum(row.has_number for row in named) > 1 else []
    if side >= LEAST_ORDER and not any(row.after_gap for row in block[1:]):
        is_lettered = len(rows) == side and all(row.doubt is Doubt.NAMES for row in block) and len(block) > 1
        known += block if len(block) >= side or is_lettered else []
    lines = set(map(id, known))
    return [row._replace(doubt=None) if id(row) in lines else row for row in rows]


def _require_remarks(lines: Table) -> None:
    """For lines that would fit into a grid with empty cells, which could also do without them."""
    for row in lines:
        if not states_something(remark_of(row.text, row.line)):
            raise LineError(row.line, "this may be a heading or a row of the grid; write the grid's blanks as _")
