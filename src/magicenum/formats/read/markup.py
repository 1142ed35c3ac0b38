"""HTML, by Python's own parser: the rows of its tables, and the text round them."""

from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import chain

from magicenum.formats.read.asides import row_or_remark
from magicenum.formats.read.cells import row_of
from magicenum.formats.read.rows import Break, Event
from magicenum.formats.read.source import TextLines
from magicenum.formats.read.text import line_items, plain

_INLINE = {"a", "b", "code", "em", "font", "i", "span", "strong", "sup", "u"}


def html_items(lines: TextLines, blank: str | None, line: int, first: str) -> Iterator[Event]:
    page = _Page(blank)
    for _, text in chain([(line, first)], lines, [(0, "</table>")]):
        page.feed(f"{text}\n")
        yield from page.items
        page.items = []


class _Page(HTMLParser):
    def __init__(self, blank: str | None) -> None:
        super().__init__()
        self.blank, self.items, self.text, self.line = blank, list[Event](), "", 1
        self.fields: list[str] | None = None  # Of the row that is open.

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("td", "th"):
            self.fields = [*(self.fields or []), ""]
        elif tag == "sup":
            self.handle_data("^")
        else:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if self.fields is not None and tag in ("tr", "table"):
            fields = [" ".join(plain(field).split()) for field in self.fields]
            row = row_of([field or "_" for field in fields], self.line, self.blank)  # A ruled table has no margin.
            self.items.append(row_or_remark(row, "\t".join(fields)))
            self.fields = None
        if self.fields is None and tag not in _INLINE:
            for at, text in enumerate(self.text.split("\n") if tag not in ("script", "style") else (), self.line):
                self.items += line_items(plain(text), at, self.blank) if text.strip() else []
            self.items += [Break.END] * (tag == "table")
            self.text, self.line = "", self.getpos()[0]

    def handle_data(self, data: str) -> None:
        if self.fields:
            self.fields[-1] += data
        else:
            self.text += data
