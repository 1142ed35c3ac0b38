"""A filled figure as a panel: its lines, and each number on a disc."""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.draw import scene
from magicenum.formats.draw.scene import Dot, Label, Panel, Primitive, Strokes
from magicenum.formats.draw.styles import fitted, number_text
from magicenum.model.cells import MAX_SEARCHED_CELLS
from magicenum.model.errors import TooLargeError
from magicenum.model.figures import Figure

_SPACING, _RADIUS, _CAPTION = 58, 19, 26


def figure_panel(grid: NDArray[Any], figure: Figure, sums: bool) -> Panel:
    """With `sums`, the usual sum stands below it, and the lines that have another are red."""
    if not figure.places:
        raise TooLargeError(f"A cube is drawn with up to {MAX_SEARCHED_CELLS:,} cells, not {grid.size:,}.")
    cells = grid.ravel().tolist()
    places = np.array(figure.places) * _SPACING
    places += _RADIUS + 2 - places.min(axis=0)
    width, height = places.max(axis=0) + _RADIUS + 2
    totals: list[Fraction | None] = [None] * len(figure.lines)
    if sums and None not in cells:
        totals = [Fraction(sum(size * cells[cell] for cell, size in terms), of) for terms, of, *_ in figure.lines]
    usual = Counter(totals).most_common(1)[0][0]
    shapes: list[Primitive] = []
    for line, total in zip(figure.lines, totals, strict=True):
        members = [cell for cell, _ in line.terms]
        # A line from one layer to another, or between opposite cells, would run across the cells between them.
        layers = {cell // len(grid) ** 2 for cell in members}
        is_flat = grid.ndim < 3 or (len(members) == len(grid) and len(layers) == 1)
        if is_flat or total != usual:
            shapes.append(Strokes(places[members][None], 2, scene.RULE if total == usual else scene.RED))
    texts = ["" if value is None else number_text(value) for value in cells]
    size = fitted(0.9 * _RADIUS, 1.7 * _RADIUS, texts)
    shapes += [Dot(x, y, _RADIUS, scene.PALE) for x, y in places.tolist()]
    shapes += [Label(x, y, size, scene.INK, text) for (x, y), text in zip(places.tolist(), texts, strict=True) if text]
    if usual is None:
        return Panel(width, height, shapes)
    caption = f"sum {number_text(usual.numerator)}" + f"/{usual.denominator}" * (usual.denominator > 1)
    shapes.append(Label(width / 2, height + _CAPTION / 2, fitted(15, width, [caption]), scene.BLUE, caption))
    return Panel(width, height + _CAPTION, shapes)
