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
from magicenum.formats.draw.scene import Box, Dot, Label, Page, Primitive, Raster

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
        for style, group in groupby(map(_markup, panel.layered()), key=lambda markup: markup[0]):
            yield f"<g {style}>{''.join(element for _, element in group)}</g>"
        yield "</g>"
    yield "</svg>"


def _markup(shape: Primitive) -> tuple[str, str]:
    """The attributes that it may share with its neighbours, and its element."""
    match shape:
        case Box(x, y, side, colour):
            return f'fill="{colour}"', f'<rect x="{x:g}" y="{y:g}" width="{side:g}" height="{side:g}"/>'
        case Dot(x, y, radius, colour):
            return f'fill="{colour}"', f'<circle cx="{x:g}" cy="{y:g}" r="{radius:.3g}"/>'
        case Label(x, y, size, colour, text, anchor):
            style = f'fill="{colour}" font-size="{size:.3g}"' + f' text-anchor="{anchor}"' * (anchor != "middle")
            return style, f'<text x="{x:g}" y="{y + size * scene.BASELINE:.1f}">{escape(text)}</text>'
        case Raster(side, pixels):
            link = "data:image/png;base64," + base64.b64encode(_png(pixels)).decode()
            style = 'image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
            return style, f'<image width="{side:g}" height="{side:g}" href="{link}"/>'
    starts = range(0, shape.points.shape[1] - 1, _POINTS_AT_ONCE)
    parts = (line[start : start + _POINTS_AT_ONCE + 1] for line in shape.points.tolist() for start in starts)
    return f'fill="none" stroke="{shape.colour}" stroke-width="{shape.width:.3g}"', "".join(map(_polyline, parts))


def _polyline(points: list[list[float]]) -> str:
    return '<polyline points="' + " ".join(f"{x:.1f},{y:.1f}" for x, y in points) + '"/>'


def _png(pixels: NDArray[np.uint8]) -> bytes:
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # Each row begins with its filter type, 0.
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows.data), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
