"""Pages as PNG or PDF, with Matplotlib."""

from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np
from matplotlib import style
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


def write_png(page: Page, file: BinaryIO) -> None:
    zoom = min(2, _LONGEST_SIDE / max(page.width, page.height))
    with style.context("default"):  # The user's own settings could crop the page or call for LaTeX.
        _figure(page, 1).savefig(file, format="png", dpi=_PIXELS_PER_INCH * zoom)


def write_pdf(pages: list[Page], file: BinaryIO) -> None:
    with style.context("default"), PdfPages(file, metadata={"CreationDate": None}) as document:
        for page in pages:
            _figure(page, min(A4[0] / page.width, A4[1] / page.height)).savefig(document, format="pdf", dpi=300)


def _figure(page: Page, scale: float) -> Figure:
    figure = Figure((page.width * scale / _PIXELS_PER_INCH, page.height * scale / _PIXELS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1))
    lines: list[tuple[Any, float, str]] = []
    filled: dict[type, list[tuple[Path, str]]] = {Box: [], Dot: [], Label: []}
    for x, y, panel in page.panels:
        for shape in panel.shapes:
            if isinstance(shape, Strokes):
                width = shape.width * scale * _POINTS_PER_INCH / _PIXELS_PER_INCH
                lines += [(line, width, shape.colour) for line in shape.points + np.array((x, y))]
            elif isinstance(shape, Raster):
                axes.imshow(shape.pixels, extent=(x, x + shape.side, y + shape.side, y), aspect="auto")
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
    axes.set(xlim=(0, page.width), ylim=(page.height, 0))
    axes.set_axis_off()
    return figure


def _outline(shape: Box | Dot | Label) -> Path:
    """The shape at size 1 and at the origin."""
    if isinstance(shape, Label):
        return _letters(shape.text)
    return Path.unit_circle() if isinstance(shape, Dot) else Path.unit_rectangle()


@lru_cache(1 << 12)
def _letters(text: str) -> Path:
    font = FontProperties(size=text_to_path.FONT_SCALE)
    vertices, codes = text_to_path.get_text_path(font, text, ismath=False)
    width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
    centred = (np.reshape(vertices, (-1, 2)) - (width / 2, 0)) / text_to_path.FONT_SCALE
    return Path(centred * (1, -1) + (0, scene.BASELINE), codes or None)
