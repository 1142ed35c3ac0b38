"""The few shapes that every picture is made of. Lengths are in CSS pixels, from the top left."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

A4 = (210 / 25.4 * 96, 297 / 25.4 * 96)
INK, FAINT, RULE, PAPER = "#1b1f24", "#5f6b76", "#aab3bc", "#ffffff"
BLUE, PALE, RED = "#1f66b3", "#dbe9f8", "#c8321e"
LETTER_WIDTH = 0.64  # Of a digit, as a share of the font's size, in the widest of the usual fonts.
BASELINE = 0.36  # How far a digit's foot is below its middle, likewise.


class Box(NamedTuple):
    x: float
    y: float
    side: float
    colour: str


class Raster(NamedTuple):
    """It fills a square from its panel's corner."""

    side: float
    pixels: NDArray[np.uint8]


class Strokes(NamedTuple):
    points: NDArray[np.float64]
    """(lines, points, 2)"""
    width: float
    colour: str


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str


class Label(NamedTuple):
    """Text whose middle, start or end is at a point."""

    x: float
    y: float
    size: float
    colour: str
    text: str
    anchor: str = "middle"


Primitive = Box | Raster | Strokes | Dot | Label
_LAYERS = {Box: 0, Raster: 0, Strokes: 1, Dot: 2, Label: 3}


class Panel(NamedTuple):
    width: float
    height: float
    shapes: list[Primitive]

    def layered(self) -> list[Primitive]:
        return sorted(self.shapes, key=lambda shape: _LAYERS[type(shape)])


class Page(NamedTuple):
    width: float
    height: float
    title: str
    panels: list[tuple[float, float, Panel]]
    """Each with the place of its top left corner."""
