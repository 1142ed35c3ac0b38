"""From lines of text to rows, breaks and headings: comments, rules, LaTeX and transcripts are dealt with here."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

from magicenum.formats.read.brackets import OPENING, bracketed
from magicenum.formats.read.cells import plain_row, split_rows
from magicenum.formats.read.headings import INSTRUCTION, STATED_SUM, heading_of, is_title
from magicenum.formats.read.records import RECORD, json_record
from magicenum.formats.read.rows import MAX_MIXED_ROW, Break, Item, LineError, Row, listed, set_apart
from magicenum.formats.read.source import Lines

_PLAIN_CHARACTERS = str.maketrans(
    dict.fromkeys(map(chr, range(0x2500, 0x2580)), "-")
    | dict.fromkeys("│┃║", "|")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("·□☐▢◻⬜", "_")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f", "")
    | dict(zip("\udca0\udc96\udcbc\udcbd\udcbe", " –¼½¾", strict=True))  # As Windows saves them.
)
_FULL_WIDTH = re.compile(r"[\uff01-\uff5e\xa0\u2000-\u200a\u202f\u3000]")
_RULE = re.compile(r"[+|:\s]*+[-−–—=~↓][-−–—=+|:~↓↘↙\s]*+|\s*(?:_{5,}|\*{3,}|`{3}\w*|\$\$|\\[\[\]]|\x1a)\s*")
_COMMENT = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?]|#+[,;\t])|%|//|/\*|>>|In \[|sep=|\$ [^$]*$)")
_END_COMMENT = re.compile(r"\s(?:#|%|//)\s.*")
_ONLY_CELLS = re.compile(r"(?:[\s,;|/\"$]|(?:[^\W\d_]|#|[-−–0-9._?¼-¾⅐-⅞]++)(?![^\s,;|/\"$]))++")
_LABEL = re.compile(r"\s*(?:(?:[^\W\d_]|#)[^:=]{0,200}[:=]|(?:[0-9]+[:)]|[a-z]\))(?=\s))")
_SUMS_LABEL = re.compile(r"\b(?:sum|total|diagonal)s? ?[:=]", re.IGNORECASE)
_INDEX = re.compile(r"^\s*(?:Out\[[0-9]+\][:=]|\[[0-9]+,\](?=\s)|(?:\[,[0-9]+\]\s*)+$)")  # IPython's and R's.
_COLUMNS = re.compile(r"\s*Columns? ([0-9]{1,9})(?: (?:through|and|to) [0-9]+)?:?\s*")
_LATEX_EDGE = re.compile(r"\\(?:begin|end)\{[\w*]+\}(?:\[\w*!?\])?(?:\{(?:[^{}]|\{[^{}]*\})*\})?")
_LATEX_PLAIN = [
    (r"\\(?:hline|(?:top|mid|bottom)rule|centering|(?:left|right)[.(\[|)\]]|[\[\](),;! ])|\$|~|(?<!\\)%.*", " "),
    (r"\\(?:cline|cellcolor|(?:text)?color|[hv]?phantom)\{[^{}]*\}", " "),
    (r"\\(?:_|square|Box|cdot|q?quad)(?![A-Za-z])", "_"),
    (r"(?:(?<=[0-9]) *)?\\[dt]?frac\{(-?[0-9]+)\}\{([0-9]+)\}", " \\1\u2044\\2"),
    (r"(?:\\(?:text|math)[a-z]*)?\{(?:\\bf )?([^{}]*)\}", r" \1 "),
    (r"- +(?=[0-9])", "-"),
]


def text_items(line: int, text: str, lines: Lines, blank: str | None) -> Iterator[Item]:
    """What begins on this line. Brackets, and a matrix in parts, take more from `lines`."""
    if row := plain_row(text, line):
        yield row
    elif _COLUMNS.fullmatch(text):
        yield from _matrix_in_parts(chain([(line, text)], lines), lines, blank)
    elif RECORD.match(text):
        yield from json_record(line, text, lines, blank)
    elif not (text := _plain(text)).strip():
        yield Break.GAP if text.count("\t") < 2 else Row(line, [""] * (text.count("\t") + 1))
    elif doubtful := _doubtful_row(text, line, blank):
        yield from doubtful
    elif _is_rule(text, blank):
        yield Break.GAP
    elif _COMMENT.match(text):
        yield heading_of(text)
    elif not (text := _INDEX.sub("", text, count=1) if "[" in text[:100] else text).strip(" "):
        yield Break.END
    elif (opening := OPENING.match(text, 0, 1000)) and "\\" not in opening[0] and not _LATEX_EDGE.search(text, 0, 1000):
        yield from bracketed(chain([(line, text)], ((at, _plain(more)) for at, more in lines.within_brackets())), blank)
    elif "\\" in text and len(text) < MAX_MIXED_ROW:
        yield from _latex(text, line, blank)
    else:
        yield from _rows(text, line, blank)


def _plain(text: str) -> str:
    if len(text) > MAX_MIXED_ROW or (text := text.replace("[ ]", "_")).isascii():
        return text
    return _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text.translate(_PLAIN_CHARACTERS))


def _is_rule(text: str, blank: str | None) -> bool:
    marks = text[:1000].replace("|", " ").split()
    return not (set(marks) in ({blank}, {"--"}) and len(text[:1000].split()) > 1) and bool(_RULE.fullmatch(text))


def _doubtful_row(text: str, line: int, blank: str | None) -> list[Item]:
    """A line whose `#`, letters or dashes may be blanks, and may make it a comment, column headings or a rule."""
    has_hash = "#" in text
    if len(text) > 1000 or (not has_hash and re.search("[0-9_.?]", text)) or not _ONLY_CELLS.fullmatch(text):
        return []
    rows = split_rows(text, line, blank)
    if len(rows) != 1 or len(rows[0].cells) < 3 or not any(isinstance(cell, str) and cell for cell in rows[0].cells):
        return _apart(rows) if rows[2:] else []
    if _RULE.fullmatch(text):
        return [] if "|" in text else [rows[0]._replace(otherwise=[Break.GAP])]
    is_whole_line = not has_hash or _COMMENT.match(text)
    return [rows[0]._replace(otherwise=[heading_of(text)] if is_whole_line else list(_rows(text, line, blank)))]


def _rows(text: str, line: int, blank: str | None) -> Iterator[Item]:
    start = text[:1000]
    if (stated := STATED_SUM.match(start.lstrip(' \t,;|"*'))) and not _LABEL.match(start[stated.end() :]):
        yield heading_of(text)
        if "_" in (rest := text.lstrip(' \t,;|"*')[stated.end() :]) and not is_title(rest):
            yield from _apart(split_rows(rest.lstrip(" :;/|"), line, blank))
    elif (label := _LABEL.match(start)) and not INSTRUCTION.match(start) and not _is_row(label[0][:-1]):
        rest = text[label.end() :]
        if len(re.findall(r"[0-9_.?]+", rest[:100])) < 3 or is_title(rest) or _SUMS_LABEL.search(label[0]):
            yield heading_of(text)
        else:
            yield from [heading] if (heading := heading_of(label[0])).sums else []
            yield from _apart(split_rows(_END_COMMENT.sub("", rest), line, blank))
    elif is_title(_END_COMMENT.sub("", start.replace(blank, "_") if blank and len(blank) < 3 else start)):
        yield heading_of(text)
    else:
        text = _END_COMMENT.sub("", text) if any(mark in text for mark in ("#", "%", "//")) else text
        yield from _apart(split_rows(text, line, blank))


def _is_row(text: str) -> bool:
    """Such as `a 1 b` before `= 15`."""
    return len(text.split()) > 2 and bool(_ONLY_CELLS.fullmatch(text))


def _apart(rows: list[Row]) -> list[Item]:
    return set_apart(rows) if len(rows) > 1 and len(rows) >= len(rows[0].cells) else [*rows]


def _latex(text: str, line: int, blank: str | None) -> Iterator[Item]:
    for index, part in enumerate(_LATEX_EDGE.split(text)):
        yield from [Break.END] * bool(index)
        for row in re.split(r"\\\\(?:\[[^\]]{0,20}\])?|\\cr\b", part):
            for pattern, plain in _LATEX_PLAIN:
                row = re.sub(pattern, plain, row)
            if "&" in row:
                yield from _doubtful_row(row.replace("&", "|").center(len(row) + 2, "|"), line, blank) or _rows(
                    row, line, blank
                )
            elif re.match(r"\s*\\[A-Za-z]", row) and not re.search(r"[0-9](?:[\s,]+[-0-9_]+){2}", row):
                yield from [heading] if (heading := heading_of(row)).sums else []  # A command, such as a caption.
            elif re.search("[0-9_]", row):
                yield from _rows(row, line, blank)


def _matrix_in_parts(numbered: Iterator[tuple[int, str]], lines: Lines, blank: str | None) -> Iterator[Item]:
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
        elif (items := list(text_items(line, text, lines, blank))) and isinstance(items[0], Row):
            rows += [Row(line, [])] * (index == len(rows))
            rows[index].cells.extend(listed(items[0].cells))
            index, lines.idle = index + 1, 0
        elif items != [Break.GAP]:
            yield from chain(set_apart(rows), items)
            return
    yield from set_apart(rows)
