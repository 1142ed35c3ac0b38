"""A page as SVG, with the standard library alone."""

import base64
import struct
import zlib
from collections.abc import Iterator
from html import escape
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.draw import scene
from magicenum.formats.draw.scene import Box, Dot, Label, Page, Primitive, Raster, Strokes

_POINTS_AT_ONCE = 5_000  # XML parsers limit the length of an attribute.


def svg_text(page: Page) -> str:
    return "\n".join(_lines(page)) + "\n"


def _lines(page: Page) -> Iterator[str]:
    size = f'width="{page.width:.0f}" height="{page.height:.0f}"'
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {page.width:.0f} {page.height:.0f}" role="img" '
        'font-family="Helvetica, Arial, sans-serif" text-anchor="middle" '
        'stroke-linecap="round" stroke-linejoin="round">'
    )
    if page.title:
        yield f"<title>{escape(page.title)}</title>"
    yield f'<rect {size} fill="{scene.PAPER}"/>'
    for x, y, panel in page.panels:
        yield f'<g transform="translate({x:g} {y:g})">'
        for style, shapes in groupby(panel.layered(), key=_style):
            yield f"<g {style}>{''.join(map(_element, shapes))}</g>"
        yield "</g>"
    yield "</svg>"


def _style(shape: Primitive) -> str:
    match shape:
        case Strokes():
            return f'fill="none" stroke="{shape.colour}" stroke-width="{shape.width:.3g}"'
        case Label():
            return f'fill="{shape.colour}" font-size="{shape.size:.3g}"'
        case Raster():
            return 'image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
    return f'fill="{shape.colour}"'


def _element(shape: Primitive) -> str:
    match shape:
        case Box(x, y, side, _):
            return f'<rect x="{x:g}" y="{y:g}" width="{side:g}" height="{side:g}"/>'
        case Dot(x, y, radius, _):
            return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:.3g}"/>'
        case Label(x, y, size, _, text, anchor):
            anchored = "" if anchor == "middle" else f' text-anchor="{anchor}"'
            return f'<text x="{x:g}" y="{y + size * scene.BASELINE:.1f}"{anchored}>{escape(text)}</text>'
        case Raster(side, pixels):
            link = "data:image/png;base64," + base64.b64encode(_png(pixels)).decode()
            return f'<image width="{side:g}" height="{side:g}" href="{link}"/>'
    return "".join(
        _polyline(line[start : start + _POINTS_AT_ONCE + 1])
        for line in shape.points.tolist()
        for start in range(0, len(line) - 1, _POINTS_AT_ONCE)
    )


def _polyline(points: list[list[float]]) -> str:
    return '<polyline points="' + " ".join(f"{x:.1f},{y:.1f}" for x, y in points) + '"/>'


def _png(pixels: NDArray[np.uint8]) -> bytes:
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # Each row begins with its filter type, 0.
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows.data), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
