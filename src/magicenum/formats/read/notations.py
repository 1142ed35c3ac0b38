"""From lines of text to rows and breaks: titles, rules, LaTeX and transcripts are dealt with here."""

import re
import unicodedata
from collections.abc import Iterator

from magicenum.formats.read.brackets import Brackets
from magicenum.formats.read.cells import is_title, plain_cells, split_rows
from magicenum.formats.read.rows import Break, LineError, Row, set_apart

# The surrogates are the bytes of a no-break space and an en dash in Windows-1252.
_PLAIN_CHARACTERS = str.maketrans(
    dict.fromkeys(map(chr, range(0x2500, 0x2580)), "-")
    | dict.fromkeys("−–—\u2010\u2011\udc96", "-")
    | dict.fromkeys("│┃║", "|")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("·□", "_")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f", "")
    | {"\udca0": " "}
)
_FULL_WIDTH = re.compile(r"[\uff01-\uff5e\xa0\u2000-\u200a\u202f\u3000]")
_RULE = re.compile(r"[+|:\s]*+[-=~][-=+|:~\s]*+|\s*(?:_{5,}|\*{3,}|`{3}\w*|\$\$|\\[\[\]]|\x1a)\s*")
_COMMENT = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?]|#+[,;\t])|%|//|>>|In \[|sep=)")
_LABEL = re.compile(r"\s*(?:(?:[^\W\d]|#)[^:=]{0,200}[:=]|[0-9]+[:)](?=\s))")
_SUMS_LABEL = re.compile(r"\b(?:sum|total|diagonal)s? ?[:=]", re.IGNORECASE)
_INDEX = re.compile(r"^\s*(?:Out\[[0-9]+\][:=]|\[[0-9]+,\](?=\s)|(?:\[,[0-9]+\]\s*)+$)")  # IPython's and R's.
_END_COMMENT = re.compile(r"\s(?:#|%|//)\s.*")
_LATEX_EDGE = re.compile(r"\\(?:begin|end)\{[\w*]+\}(?:\[\w*!?\])?(?:\{(?:[^{}]|\{[^{}]*\})*\})?")
_LATEX_NOISE = re.compile(
    r"\\(?:hline|(?:top|mid|bottom)rule|centering|(?:left|right)[.(\[|)\]]|[\[\](),;! ]|(?:cline|cellcolor)\{[^{}]*\})"
    r"|\$|~|(?<!\\)%.*"
)
_LATEX_STYLE = re.compile(r"(?:\\(?:text|math)[a-z]*)?\{(?:\\bf )?([^{}]*)\}")
_COLUMNS = re.compile(r"\s*Columns? ([0-9]{1,9})(?: (?:through|and|to) [0-9]+)?:?\s*")


class Notations:
    def __init__(self, blank: str | None) -> None:
        self.blank = blank
        self.brackets = Brackets(blank)
        self.has_prose = False
        self.wide_rows: list[Row] = []
        self.wide_index: int | None = None

    @property
    def idle(self) -> bool:
        return not self.brackets.levels and self.wide_index is None

    def feed(self, text: str, line: int) -> Iterator[Row | Break]:
        if columns := _COLUMNS.fullmatch(text):
            yield from self._begin_columns(int(columns[1]), line)
        elif self.wide_index is None:
            yield from self._split(text, line)
        else:
            for item in self._split(text, line):
                yield from self._add_columns(item)

    def finish(self) -> Iterator[Row | Break]:
        self.brackets.finish()
        yield from self._end_columns()

    def _split(self, text: str, line: int) -> Iterator[Row | Break]:
        if not self.brackets.levels and (cells := plain_cells(text)) is not None:
            yield Row(line, cells)
            return
        if not text.isascii():
            text = text.translate(_PLAIN_CHARACTERS)
            text = _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        if self.brackets.levels:
            yield from self.brackets.feed(text, line)
        elif self._is_gap(text):
            yield Break.GAP
        elif _COMMENT.match(text):
            yield self._title()
        elif "\\" in text:
            yield from self._latex(text, line)
        elif not (text := _INDEX.sub("", text, count=1)).strip(" "):
            yield Break.END
        elif self.brackets.takes(text):
            yield from self.brackets.feed(text, line)
        else:
            yield from self._rows(_END_COMMENT.sub("", text), line)

    def _is_gap(self, text: str) -> bool:
        if not text.strip():
            return text.count("\t") < 2
        is_blank_row = set(text.replace("|", " ").split()) in ({self.blank}, {"--"}) and len(text.split()) > 1
        return not is_blank_row and not text.strip(" \t\n")[:1].isalnum() and bool(_RULE.fullmatch(text))

    def _rows(self, text: str, line: int) -> Iterator[Row | Break]:
        if label := _LABEL.match(text):
            rest = text[label.end() :]
            if len(re.findall(r"[0-9_.?]+", rest[:100])) < 3 or is_title(rest) or _SUMS_LABEL.search(label[0]):
                yield self._title()
            else:
                yield from self._rows_apart(rest, line)
        elif is_title(text.replace(self.blank, "_") if self.blank and len(self.blank) < 3 else text):
            yield self._title()
        else:
            yield from self._rows_apart(text, line)

    def _rows_apart(self, text: str, line: int) -> Iterator[Row | Break]:
        rows = list(split_rows(text, line, self.blank))
        whole_grid = len(rows) > 1 and len(rows) >= len(rows[0].cells)
        yield from set_apart(rows) if whole_grid else rows

    def _title(self) -> Break:
        self.has_prose = True
        return Break.END

    def _latex(self, text: str, line: int) -> Iterator[Row | Break]:
        for index, part in enumerate(_LATEX_EDGE.split(text)):
            if index:
                yield Break.END
            for row in re.split(r"\\\\(?:\[[^\]]{0,20}\])?|\\cr\b", part):
                row = _LATEX_STYLE.sub(r" \1 ", _LATEX_NOISE.sub(" ", row)).replace("\\_", "_")
                if "&" in row or ("\\" not in row and re.search("[0-9]", row)):
                    yield from self._rows(row, line)

    # MATLAB and Octave print a wide matrix in parts, each under a heading such as "Columns 1 through 13".

    def _begin_columns(self, first: int, line: int) -> Iterator[Row | Break]:
        if first == 1:
            yield from self._end_columns()
        elif not self.wide_rows or any(len(row.cells) != first - 1 for row in self.wide_rows):
            raise LineError(line, f"the columns before column {first} are incomplete")
        self.wide_index = 0

    def _add_columns(self, item: Row | Break) -> Iterator[Row | Break]:
        if self.wide_index is None:
            yield item
        elif isinstance(item, Row):
            if self.wide_index == len(self.wide_rows):
                self.wide_rows.append(Row(item.line, []))
            cells = item.cells
            self.wide_rows[self.wide_index].cells.extend(cells if isinstance(cells, list) else cells.tolist())
            self.wide_index += 1
        elif item is Break.END:
            yield from self._end_columns()

    def _end_columns(self) -> Iterator[Row | Break]:
        rows, self.wide_rows, self.wide_index = self.wide_rows, [], None
        yield from set_apart(rows)
