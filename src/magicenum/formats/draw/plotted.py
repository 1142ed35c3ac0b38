"""Pages as PNG or PDF, with Matplotlib."""

from collections.abc import Iterable
from functools import lru_cache
from threading import Lock
from typing import Any, BinaryIO

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

from magicenum.formats.draw.scene import A4, BASELINE, Box, Dot, Label, Page, Raster, Strokes

_PIXELS_PER_INCH, _POINTS_PER_INCH = 96, 72
_LONGEST_SIDE = 8_000
_FONT_SIZE = text_to_path.FONT_SCALE
_STYLE: Any = ["default", {"pdf.fonttype": 42}]  # The user's own settings could crop the page or call for LaTeX.
_IN_USE = Lock()  # Matplotlib's settings and fonts are shared by all threads.


def write_png(page: Page, file: BinaryIO) -> None:
    zoom = min(2, _LONGEST_SIDE / max(page.width, page.height))
    with _IN_USE, style.context(_STYLE):
        _Drawing(page, 1, "png").save(file, _PIXELS_PER_INCH * zoom)


def write_pdf(pages: Iterable[Page], file: BinaryIO, paper: tuple[float, float] = A4) -> None:
    with _IN_USE, style.context(_STYLE), PdfPages(file, metadata={"CreationDate": None}) as document:
        for page in pages:
            _Drawing(page, min(paper[0] / page.width, paper[1] / page.height), "pdf").save(document, 300)


class _Drawing(Artist):
    """A page's shapes go straight to the renderer, which is hundreds of times faster than an artist for each."""

    def __init__(self, page: Page, scale: float, kind: str) -> None:
        super().__init__()
        self.page, self.inches, self.kind = page, scale / _PIXELS_PER_INCH, kind

    def save(self, file: Any, dpi: float) -> None:
        figure = Figure((self.page.width * self.inches, self.page.height * self.inches))
        figure.add_artist(self)
        figure.savefig(file, format=self.kind, dpi=dpi)

    def draw(self, renderer: Any) -> None:
        pen, points = renderer.new_gc(), self.inches * _POINTS_PER_INCH
        pen.set_capstyle("round")
        dots = renderer.points_to_pixels(points)
        for x, y, panel in self.page.panels:
            placed = Affine2D().translate(x, y - self.page.height).scale(dots, -dots)
            for shape in panel.layered():
                if isinstance(shape, Raster):
                    frame = Bbox(placed.transform([(0, shape.side), (shape.side, 0)]))
                    BboxImage(frame, data=shape.pixels, figure=self.figure).draw(renderer)
                    continue
                pen.set_foreground(shape.colour)
                pen.set_linewidth(shape.width * points if isinstance(shape, Strokes) else 0)
                if isinstance(shape, Strokes):
                    for line in shape.points:
                        renderer.draw_path(pen, Path(line), placed)
                elif isinstance(shape, Label) and self.kind == "pdf":  # As text, it can be searched and read aloud.
                    foot = placed.transform((shape.x - _lead(shape) * shape.size, shape.y + BASELINE * shape.size))
                    renderer.draw_text(pen, *foot, shape.text, _font(shape.size * points), 0, ismath=False)
                else:
                    own = Affine2D().scale(shape[2]).translate(shape.x, shape.y)
                    renderer.draw_path(pen, _outline(shape), own + placed, to_rgba(shape.colour))
        pen.restore()


def _outline(shape: Box | Dot | Label) -> Path:
    """The shape at size 1 and at the origin."""
    if isinstance(shape, Label):
        return _letters(shape.text, _lead(shape))
    return Path.unit_circle() if isinstance(shape, Dot) else Path.unit_rectangle()


def _lead(label: Label) -> float:
    """How far the text begins before its point, at size 1."""
    return _width(label.text) * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]


@lru_cache(1 << 12)
def _width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, _font(_FONT_SIZE), ismath=False)[0] / _FONT_SIZE


@lru_cache(1 << 12)
def _letters(text: str, lead: float) -> Path:
    """To fill these takes a seventh as long as to set the text."""
    vertices, codes = text_to_path.get_text_path(_font(_FONT_SIZE), text, ismath=False)
    return Path((np.reshape(vertices, (-1, 2)) / _FONT_SIZE - (lead, BASELINE)) * (1, -1), codes or None)


_font = lru_cache(lambda size: FontProperties(size=size))
