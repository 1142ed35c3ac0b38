"""From lines of text to rows, breaks and remarks: comments, rules, labels, LaTeX and transcripts are read here."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

from magicenum.formats.read.asides import with_doubt
from magicenum.formats.read.brackets import OPENING, bracketed
from magicenum.formats.read.cells import is_word
from magicenum.formats.read.fields import plain_row, split_rows
from magicenum.formats.read.records import RECORD, Records
from magicenum.formats.read.remarks import MAX_REMARK, remark_of, states_something
from magicenum.formats.read.rows import (
    MAX_MIXED_ROW,
    Break,
    Doubt,
    Event,
    LineError,
    Remark,
    Row,
    is_square,
    listed,
    set_apart,
)
from magicenum.formats.read.source import TextLines

_PLAIN_CHARACTERS = str.maketrans(
    dict.fromkeys(map(chr, range(0x2500, 0x2580)), "-")
    | dict.fromkeys("│┃║", "|")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("·□☐▢◻⬜", "_")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f", "")
)
_FULL_WIDTH = re.compile(r"[\uff01-\uff5e\xa0\u2000-\u200a\u202f\u3000]")
_THOUSANDS_SPACE = re.compile(r"(?<=[0-9])[\xa0\u2009\u202f](?=[0-9]{3}(?![0-9]))")
_RULE = re.compile(r"[+|:\s]*+[-−–—=~↓][-−–—=+|:~↓↘↙\s]*+|\s*(?:_{5,}|\*{3,}|`{3}\w*|\$\$|\\[\[\]]|\x1a)\s*")
_COMMENT = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?]|#+[,;\t])|%|//|/\*|>>|In \[|sep=|\$ [^$]*$)")
_END_COMMENT = re.compile(r"\s(?:#(?![\s,;|0-9_.?#/-]*$|(?:\D*+[0-9]++){3})|%|//)\s")  # A # may be a blank.
_LABEL = re.compile(r"\s*(?:(?:[^\W\d_]|[#*])[^:=]{0,200}[:=]|(?:[0-9]+[:)]|\(?[a-z]\))(?=\s))")
_SUM_LABEL = re.compile(r"[^:=0-9]*[:=] ?[^\s;]+ ?[;/](?= )")  # Sum: 18; _ 1 _; ...
_NUMBERING = re.compile(r"[\s,;]*(?:[0-9]+[.):]|[0-9]+([-/.])[0-9]+\1[0-9]+(?:[ T][0-9:.Z]+)?)[\s,;]*")  # 12., a date.
_DIGITS = re.compile(r"[0-9_.?]{3}|[0-9_.?x]{9}")
_INDEX = re.compile(r"^\s*(?:Out\[[0-9]+\][:=]|\[[0-9]+,\](?=\s)|(?:\[,[0-9]+\]\s*)+$)")  # IPython's and R's.
_C_SIZES = re.compile(r"(?<=\w)(?:\[\w*\])+(?= ?=)")
_COLUMNS = re.compile(r"\s*Columns? ([0-9]{1,9})(?: (?:through|and|to) [0-9]+)?:?\s*")
_LATEX_EDGE = re.compile(r"\\(?:begin|end)\{[\w*]+\}(?:\[\w*!?\])?(?:\{(?:[^{}]|\{[^{}]*\})*\})?")
_LATEX_PLAIN = [
    (r"\\(?:hline|(?:top|mid|bottom)rule|centering|(?:left|right)[.(\[|)\]]|[\[\](),;! ])|\$|~|(?<!\\)%.*", " "),
    (r"\\(?:cline|cellcolor|(?:text)?color|[hv]?phantom)\{[^{}]*\}", " "),
    (r"\\(?:_|square|Box|cdot|q?quad)(?![A-Za-z])", "_"),
    (r"(?:(?<=[0-9]) *)?\\[dt]?frac\{(-?[0-9]+)\}\{([0-9]+)\}", " \\1\u2044\\2"),
    (r"\^\{([0-9]+)\}", r"^\1"),
    (r"(?:\\(?:text|math)[a-z]*)?\{(?:\\bf )?([^{}]*)\}", r" \1 "),
    (r"- +(?=[0-9])", "-"),
]


class Text:
    def __init__(self, lines: TextLines, blank: str | None) -> None:
        self.lines, self.blank, self.records = lines, blank, Records(lines, blank)

    def items(self, line: int, text: str) -> Iterator[Event]:
        """What begins on this line. Brackets, and a matrix in parts, take more lines."""
        if row := plain_row(text, line):
            yield row
        elif _COLUMNS.fullmatch(text):
            yield from self._matrix_in_parts(chain([(line, text)], self.lines))
        elif RECORD.match(text):
            yield from self.records.items(line, text)
        elif not (text := plain(text)).strip():
            yield Break.GAP if text.count("\t") < 2 else Row(line, [""] * (text.count("\t") + 1), separator="\t")
        elif _RULE.fullmatch(text) or _COMMENT.match(text):
            yield from self._marked(text, line)
        elif not (text := _INDEX.sub("", text, count=1) if "[" in text[:100] else text).strip(" "):
            yield Break.END
        elif (start := OPENING.match(text, 0, 1000)) and "\\" not in start[0] and not _LATEX_EDGE.search(text, 0, 1000):
            more = ((at, plain(more)) for at, more in self.lines.within_brackets())
            yield from bracketed(chain([(line, _C_SIZES.sub("", text, count=1))], more), self.blank)
        elif "\\" in text and len(text) < MAX_MIXED_ROW:
            yield from self._latex(text, line)
        else:
            yield from line_items(text, line, self.blank)

    def _marked(self, text: str, line: int) -> list[Event]:
        """A rule or a comment; unless its dashes or its # may be blanks."""
        is_rule = _RULE.fullmatch(text)
        rows = split_rows(text, line, self.blank) if len(text) < MAX_REMARK and not (is_rule and "|" in text) else []
        if not rows or len(rows[0].cells) < 2 or any(is_word(cell) for row in rows for cell in row.cells):
            return [Break.GAP if is_rule else remark_of(text, line)]
        if rows[1:] or rows[0].cells[0] is None:
            return _apart(rows) if len(rows[0].cells) == len(rows[-1].cells) else [remark_of(text, line)]
        return [rows[0]._replace(doubt=Doubt.MARKS, text=text)]

    def _latex(self, text: str, line: int) -> Iterator[Event]:
        for index, part in enumerate(_LATEX_EDGE.split(text)):
            yield from [Break.END] * bool(index)
            for row in re.split(r"\\\\(?:\[[^\]]{0,20}\])?|\\cr\b", part):
                for pattern, meaning in _LATEX_PLAIN:
                    row = re.sub(pattern, meaning, row)
                if "&" in row or re.search("[0-9_]", row):
                    yield from line_items(row, line, self.blank)

    def _matrix_in_parts(self, numbered: Iterator[tuple[int, str]]) -> Iterator[Event]:
        """MATLAB and Octave print a wide matrix in parts, each under a heading such as "Columns 1 through 13"."""
        rows: list[Row] = []
        index = 0
        for line, text in numbered:
            if columns := _COLUMNS.fullmatch(text):
                if (first := int(columns[1])) == 1:
                    yield from set_apart(rows)
                    rows = []
                elif not rows or any(len(row.cells) != first - 1 for row in rows):
                    raise LineError(line, f"the columns before column {first} are incomplete")
                index = 0
            elif len(items := list(self.items(line, text))) == 1 and isinstance(items[0], Row) and not items[0].doubt:
                rows += [Row(line, [])] * (index == len(rows))
                rows[index].cells.extend(listed(items[0].cells))
                index, self.lines.idle = index + 1, 0
            elif items != [Break.GAP]:
                yield from chain(set_apart(rows), items)
                return
        yield from set_apart(rows)


def plain(text: str) -> str:
    if len(text) > MAX_MIXED_ROW or (text := text.replace("[ ]", "_")).isascii():
        return text
    text = _THOUSANDS_SPACE.sub("'", text) if re.search(r"\S[ \t;|]|;", text.strip()) else text
    return _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text.translate(_PLAIN_CHARACTERS))


def line_items(text: str, line: int, blank: str | None) -> list[Event]:
    """For a line with no brackets: its rows, with any label before them; or the remark that it is."""
    has_words = bool(re.search(r"[^\W\d_]", text[:MAX_REMARK]))
    if _DIGITS.fullmatch(text.strip()) and not _NUMBERING.fullmatch(text) and re.search("[0-9]", text):
        return [Row(line, [text.strip()], text)]
    if len(text) > MAX_REMARK and has_words and _is_prose(split_rows(text[:MAX_REMARK], line, blank), text):
        return [remark_of(text, line)]
    remark = remark_of(text, line) if len(text) <= MAX_REMARK and (has_words or "×" in text) else None
    if _NUMBERING.fullmatch(text) or (remark and (remark.sums or remark.values) and not _has_row(text, remark)):
        return [remark or remark_of(text, line)]
    label = (remark and remark.sums and _SUM_LABEL.match(text)) or _LABEL.match(text)
    if label and len(words := label[0][:-1].split()) > 2 and not any(map(is_word, words)):
        label = None  # Such as `a 1 b` before `= 15`.
    rest = text[label.end() :] if label else text
    comment = _END_COMMENT.search(rest) if any(mark in rest for mark in "#%/") else None
    rows = split_rows(rest[: comment.start()] if comment else rest, line, blank)
    if comment and _is_prose(rows, ""):  # Then its # may be one more slip.
        rows = split_rows(rest, line, blank)
    if label:
        if sum(len(row.span) for row in rows) < 3 or _is_prose(rows, rest):
            return [remark or remark_of(text, line)]
        said = remark_of(label[0], line)
        return [said] * bool(states_something(said) or said.others) + _apart(rows)
    if rows[1:]:
        return [remark] if remark and _is_prose(rows, text) else _apart(rows)
    row = with_doubt(rows[0], text)
    is_size = remark and remark.order and not remark.others and not row.doubt  # Such as 4 x 4.
    return [row._replace(doubt=Doubt.NAMES, text=text) if is_size and len(row.cells) == 3 else row]


def _has_row(text: str, remark: Remark) -> bool:
    """Whether cells follow the phrase on its line, as in `Total 15 15 15`."""
    return bool(re.search(r"[0-9_](?:[\s,;|/]+[0-9_.?]+){2}", text) and (remark.others or "_ " in text))


def _is_prose(rows: list[Row], text: str) -> bool:
    """It has words, no run of numbers, and not the shape of a square."""
    whole = Row(0, [cell for row in rows for cell in listed(row.cells)])
    return not (len(rows) > 2 and is_square(rows)) and with_doubt(whole, text).doubt is Doubt.WORDS


def _apart(rows: list[Row]) -> list[Event]:
    return set_apart(rows) if len(rows) > 1 and len(rows) >= len(rows[0].cells) else [*rows]
