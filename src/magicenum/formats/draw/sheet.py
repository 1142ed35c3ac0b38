"""Panels laid out on pages, under a title."""

import math
import re
import textwrap
import unicodedata

from magicenum.formats.draw import scene
from magicenum.formats.draw.scene import A4, Label, Page, Panel, Primitive

_MARGIN, _GAP, _CAPTION = 24, 32, 26
PRINT_MARGIN = 56
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # XML allows few of these.


def lay_out(panels: list[Panel], title: str, columns: int | None, paged: bool) -> list[Page]:
    """One page that fits its contents, or pages shaped like A4. Several panels are numbered."""
    title = plain_text(title)
    caption = _CAPTION if len(panels) > 1 else 0
    step_x = max(panel.width for panel in panels) + _GAP
    step_y = max(panel.height for panel in panels) + _GAP + caption
    across = max(1, int((A4[0] - 2 * PRINT_MARGIN + _GAP) // step_x))
    # A long sheet grows in both directions, to about the shape of upright paper.
    upright = round(math.sqrt(len(panels) * step_y / step_x * A4[0] / A4[1]))
    columns = min(len(panels), columns or (across if paged else max(across, upright)))
    content = columns * step_x - _GAP
    width = max(A4[0], content * A4[0] / (A4[0] - 2 * PRINT_MARGIN)) if paged else content + 2 * _MARGIN
    width = max(width, 280 if title else 0)
    margin = width * PRINT_MARGIN / A4[0] if paged else _MARGIN
    heading = paragraph(title, width - 2 * margin, max(18, (width - 2 * margin) / 32), "middle")
    top = margin + heading.height + (_GAP / 4 if title else 0)
    rows = math.ceil(len(panels) / columns)
    if paged:
        rows = max(1, int((width * A4[1] / A4[0] - top - margin + _GAP) // step_y))
    height = max(top + rows * step_y - _GAP + margin, width * A4[1] / A4[0] if paged else 0)
    pages = []
    for index, panel in enumerate(panels):
        row, column = divmod(index % (rows * columns), columns)
        if not row and not column:
            pages.append(Page(width, height, title, [(margin, margin, heading)] if title else []))
        number = [Label(0, -13, 13, scene.FAINT, f"No. {index + 1}", "start")] if caption else []
        x, y = (width - content) / 2 + column * step_x, top + caption + row * step_y
        pages[-1].panels.append((x, y, panel._replace(shapes=[*panel.shapes, *number])))
    return pages


def plain_text(text: str) -> str:
    """On one line, and without control characters."""
    return " ".join(_NOT_TEXT.sub(" ", text).split())


def paragraph(text: str, width: float, size: float, anchor: str, letter: float = scene.LETTER_WIDTH) -> Panel:
    """The text in lines, which are set to the "start" or the "middle". A letter's width is a share of the size."""
    is_wide = any(unicodedata.east_asian_width(each) in "WF" for each in text)
    lines = textwrap.wrap(text, int(width / (size * (1 if is_wide else letter))))
    x = width / 2 if anchor == "middle" else 0
    shapes: list[Primitive] = [
        Label(x, size * (0.7 + 1.45 * index), size, scene.INK, line, anchor) for index, line in enumerate(lines)
    ]
    return Panel(width, 1.45 * size * len(lines), shapes)
