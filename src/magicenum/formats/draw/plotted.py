"""Pages as PNG or PDF, with Matplotlib."""

from collections.abc import Iterable
from functools import cache, lru_cache
from threading import Lock
from typing import Any, BinaryIO

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from magicenum.formats.draw import scene
from magicenum.formats.draw.scene import Box, Dot, Label, Page, Raster, Strokes
from magicenum.formats.draw.sheet import A4

_PIXELS_PER_INCH, _POINTS_PER_INCH = 96, 72
_LONGEST_SIDE = 8_000
_STYLE: Any = ["default", {"pdf.fonttype": 42}]  # The user's own settings could crop the page or call for LaTeX.
_IN_USE = Lock()  # Matplotlib's settings and fonts are shared by all threads.


def write_png(page: Page, file: BinaryIO) -> None:
    zoom = min(2, _LONGEST_SIDE / max(page.width, page.height))
    with _IN_USE, style.context(_STYLE):
        _figure(page, 1, letters_as_text=False).savefig(file, format="png", dpi=_PIXELS_PER_INCH * zoom)


def write_pdf(pages: Iterable[Page], file: BinaryIO, paper: tuple[float, float] = A4) -> None:
    with _IN_USE, style.context(_STYLE), PdfPages(file, metadata={"CreationDate": None}) as document:
        for page in pages:
            scale = min(paper[0] / page.width, paper[1] / page.height)
            _figure(page, scale, letters_as_text=True).savefig(document, format="pdf", dpi=300)


class _Texts(Artist):
    """Labels as text that can be searched and read aloud. The renderer is told that none of it is mathematics."""

    def __init__(self, labels: list[Label], scale: float) -> None:
        super().__init__()
        self.labels, self.points_per_pixel = labels, scale * _POINTS_PER_INCH / _PIXELS_PER_INCH
        self.set_zorder(scene.LAYERS[Label])

    def draw(self, renderer: Any) -> None:
        context, font = renderer.new_gc(), cache(lambda size: FontProperties(size=size * self.points_per_pixel))
        feet = [(each.x - _lead(each) * each.size, each.y + scene.BASELINE * each.size) for each in self.labels]
        for label, (x, y) in zip(self.labels, self.get_transform().transform(feet), strict=True):
            context.set_foreground(label.colour)
            renderer.draw_text(context, x, y, label.text, font(label.size), 0, ismath=False)
        context.restore()


def _figure(page: Page, scale: float, letters_as_text: bool) -> Figure:
    figure = Figure((page.width * scale / _PIXELS_PER_INCH, page.height * scale / _PIXELS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1))
    lines: list[tuple[Any, float, str]] = []
    filled: dict[type, list[tuple[Path, str]]] = {Box: [], Dot: [], Label: []}
    texts = []
    for x, y, panel in page.panels:
        for shape in panel.shapes:
            if isinstance(shape, Strokes):
                width = shape.width * scale * _POINTS_PER_INCH / _PIXELS_PER_INCH
                lines += [(line, width, shape.colour) for line in shape.points + np.array((x, y))]
            elif isinstance(shape, Raster):
                axes.imshow(shape.pixels, extent=(x, x + shape.side, y + shape.side, y), aspect="auto")
            elif isinstance(shape, Label) and letters_as_text:
                texts.append(shape._replace(x=x + shape.x, y=y + shape.y))
            else:
                outline = _outline(shape)
                vertices = np.asarray(outline.vertices) * shape[2] + (x + shape.x, y + shape.y)
                filled[type(shape)].append((Path(vertices, outline.codes), shape.colour))
    # A few collections draw hundreds of times faster than an artist for each shape.
    for kind, shapes in filled.items():
        if shapes:
            paths, colours = zip(*shapes, strict=True)
            collection = PathCollection(paths, facecolors=colours, linewidths=0, zorder=scene.LAYERS[kind])
            axes.add_collection(collection, autolim=False)
    if lines:
        segments, widths, colours = zip(*lines, strict=True)
        ends: dict[str, Any] = {"capstyle": "round", "joinstyle": "round", "zorder": scene.LAYERS[Strokes]}
        axes.add_collection(LineCollection(segments, linewidths=widths, colors=colours, **ends), autolim=False)
    if texts:
        axes.add_artist(_Texts(texts, scale))
    axes.set(xlim=(0, page.width), ylim=(page.height, 0))
    axes.set_axis_off()
    return figure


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
    font = FontProperties(size=text_to_path.FONT_SCALE)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / text_to_path.FONT_SCALE


@lru_cache(1 << 12)
def _letters(text: str, lead: float) -> Path:
    vertices, codes = text_to_path.get_text_path(FontProperties(size=text_to_path.FONT_SCALE), text, ismath=False)
    placed = np.reshape(vertices, (-1, 2)) / text_to_path.FONT_SCALE - (lead, 0)
    return Path(placed * (1, -1) + (0, scene.BASELINE), codes or None)
