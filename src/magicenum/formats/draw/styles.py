"""One grid as a panel of shapes, in each style."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.formats.draw import scene
from magicenum.formats.draw.scene import Box, Dot, Label, Panel, Primitive, Raster, Strokes
from magicenum.model.errors import MAX_PRINTED_DIGITS, UNPRINTABLE, InputError

MAX_NUMBERED_ORDER = 32
"""Above this, only the numbers style shows numbers. No rectangle has so many cells."""

_CELL, _CAPTION = 48, 32
_LARGE_SIDE = 960
_HEAT = np.array([(255, 250, 229), (253, 212, 124), (240, 136, 74), (186, 54, 85), (74, 20, 92)])
_WATER = np.array([(176, 220, 247), (96, 174, 232), (24, 100, 180), (10, 48, 112)])
_DRY = (246, 240, 226)
_DARK = 375  # Where red, green and blue add up to no more, white text is the clearer.

Cell = tuple[int, ...]


class Ruled:
    """A square or a rectangle, and where its cells lie in a panel."""

    def __init__(self, values: NDArray[Any], texts: dict[Cell, str] | None, side: float, top: float = 0) -> None:
        """`texts` has the cells that are not blank, or is None if they are too small for numbers."""
        self.values, self.is_numbered, self.texts, self.side, self.top = (
            values,
            texts is not None,
            texts or {},
            side,
            top,
        )
        self.height, self.width = (side * length for length in values.shape)

    def centre(self, row: Any, column: Any) -> tuple[Any, Any]:
        return (column + 0.5) * self.side, self.top + (row + 0.5) * self.side

    def box(self, row: int, column: int, colour: str) -> Box:
        return Box(*self.centre(row - 0.5, column - 0.5), self.side, colour)

    def font_size(self, size: float, room: float = 0.82) -> float:
        """Both are shares of a cell's side."""
        return fitted(size * self.side, room * self.side, self.texts.values())

    def rules(self) -> Iterator[Primitive]:
        right, top, bottom = self.width, self.top, self.top + self.height
        down, across = (self.side * np.arange(1, length) for length in self.values.shape)
        if inner := [[(0, top + at), (right, top + at)] for at in down] + [[(at, top), (at, bottom)] for at in across]:
            yield Strokes(np.array(inner), 1, scene.RULE)
        yield Strokes(np.array([[(0, top), (right, top), (right, bottom), (0, bottom), (0, top)]]), 2, scene.INK)


def texts_of(values: NDArray[Any]) -> dict[Cell, str]:
    cells = zip(np.ndindex(*values.shape), values.ravel().tolist(), strict=True)
    return {cell: number_text(value) for cell, value in cells if value is not None}


def panel(values: NDArray[Any], style: str, sums: bool) -> Panel:
    if style != "numbers" and values.size > MAX_NUMBERED_ORDER**2:
        grid, margin, shapes = Ruled(values, None, _LARGE_SIDE / len(values)), 0, []
    else:
        texts = texts_of(values)
        side = min(max([_CELL, *(10 * len(text) for text in texts.values())]), 3 * _CELL)
        margin = side if sums and len(texts) == values.size else 0
        grid = Ruled(values, texts, side, 0.7 * margin)
        shapes = list(grid.rules())
    shapes += [*STYLES[style](grid), *(_sums(grid) if margin else ())]
    return Panel(grid.width + margin, grid.height + 1.4 * margin + _CAPTION * (style == "water"), shapes)


def _numbers(grid: Ruled) -> Iterator[Primitive]:
    size = grid.font_size(0.44)
    return (Label(*grid.centre(*cell), size, scene.INK, text) for cell, text in grid.texts.items())


def _heat(grid: Ruled) -> Iterator[Primitive]:
    given = np.ma.compressed(grid.values)
    least, greatest = (int(given.min()), int(given.max())) if given.size else (0, 0)
    exact = np.ma.filled(grid.values, least).astype(np.int64 if max(-least, greatest) < 2**62 else object)
    pixels = _shades((exact - least) / max(greatest - least, 1), _HEAT)
    pixels[np.ma.getmaskarray(grid.values)] = 255
    return _painted(grid, pixels, {})


def _water(grid: Ruled) -> Iterator[Primitive]:
    """Blue darkens with the depth as a share of the values' range, so that the squares of a sheet can be compared."""
    depths = _depths(grid.values)
    pixels = _shades(depths / max(int(grid.values.max()) - int(grid.values.min()), 1), _WATER)
    pixels[depths == 0] = _DRY
    caption, foot = f"water {number_text(depths.sum())}", 2 * grid.top + grid.height + 0.6 * _CAPTION
    yield Label(grid.width / 2, foot, fitted(16, grid.width, [caption]), scene.BLUE, caption)
    yield from _painted(grid, pixels, {cell: f"+{depths[cell]}" for cell in grid.texts if depths[cell]})


def _depths(grid: NDArray[Any]) -> NDArray[Any]:
    """The water on each cell, in Python's integers. Flooding only compares, so it is done on the values' ranks."""
    values, ranks = np.unique(np.asarray(grid).ravel(), return_inverse=True)
    ground, levels = np.ascontiguousarray(ranks, np.int64), np.empty(grid.size, np.int64)
    addresses = ground.ctypes.data + ground.itemsize * np.arange(grid.size, dtype=np.uintp)
    _native.load("machine").water_levels(addresses, grid.shape[1], levels)
    exact = values.astype(object)
    depths: NDArray[Any] = exact[levels] - exact[ground]
    return depths.reshape(grid.shape)


def _shades(shares: NDArray[Any], colours: NDArray[Any]) -> NDArray[np.uint8]:
    """For each share from 0 to 1, the colour so far along these."""
    stops, shares = np.linspace(0, 1, len(colours)), shares.astype(float)
    return np.stack([np.interp(shares, stops, channel).round().astype(np.uint8) for channel in colours.T], axis=-1)


def _painted(grid: Ruled, pixels: NDArray[np.uint8], notes: dict[Cell, str]) -> Iterator[Primitive]:
    """Each number on its cell's colour, with any note below it."""
    if not grid.is_numbered:
        yield Raster(grid.width, pixels)
    size = grid.font_size(0.4)
    small = fitted(0.65 * size, 0.82 * grid.side, notes.values())
    for (row, column), text in grid.texts.items():
        paint, note = pixels[row, column].tobytes(), notes.get((row, column))
        colour = scene.INK if sum(paint) > _DARK else scene.PAPER
        yield grid.box(row, column, f"#{paint.hex()}")
        yield Label(*grid.centre(row - 0.14 * bool(note), column), size, colour, text)
        if note:
            yield Label(*grid.centre(row + 0.25, column), small, colour, note)


def _path(grid: Ruled) -> Iterator[Primitive]:
    cells = _ascending(grid)
    yield Strokes(np.stack(grid.centre(*cells.T), axis=-1)[None], grid.side / 28, scene.BLUE)
    yield from _nodes(grid, {tuple(cells[0].tolist()): scene.BLUE, tuple(cells[-1].tolist()): scene.RED})


def _pairs(grid: Ruled) -> Iterator[Primitive]:
    cells = _ascending(grid)
    values = grid.values[cells[:, 0], cells[:, 1]].tolist()
    unpaired: dict[int, list[int]] = {}
    pairs = []
    for index, value in enumerate(values):
        if partners := unpaired.get(values[0] + values[-1] - value):
            pairs.append((partners.pop(), index))
        else:
            unpaired.setdefault(value, []).append(index)
    if pairs:
        arcs = _arcs(cells[np.array(pairs)], len(grid.values))
        yield Strokes(np.stack(grid.centre(arcs[..., 0], arcs[..., 1]), axis=-1), grid.side / 24, scene.BLUE)
    yield from _nodes(grid, {})


def _arcs(ends: NDArray[Any], order: int) -> NDArray[Any]:
    """Lines between cells, bent outward where they would run through another cell and seem to end there."""
    start, along = ends[:, 0], ends[:, 1] - ends[:, 0]
    across = along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None]
    outward = np.sign(((start - (order - 1) / 2) * across).sum(axis=1).round(6))
    # A line through the middle stays straight only if it is symmetric about it.
    outward[(outward == 0) & (ends.sum(axis=1) != order - 1).any(axis=1)] = 1
    steps = np.gcd(*along.T)
    bulge = outward * (steps > 1) * (0.22 + 0.25 * steps / order)
    t = np.linspace(0, 1, 13 if order <= MAX_NUMBERED_ORDER else 2)[:, None]
    arcs: NDArray[Any] = start[:, None] + t * along[:, None] + 4 * t * (1 - t) * (bulge[:, None] * across)[:, None]
    return arcs


def _ascending(grid: Ruled) -> NDArray[Any]:
    """The (row, column) of each cell, from the least value to the greatest."""
    return np.stack(np.divmod(np.argsort(grid.values, axis=None, kind="stable"), len(grid.values)), axis=-1)


def _nodes(grid: Ruled, marked: dict[Cell, str]) -> Iterator[Primitive]:
    """Each number on a disc, so that no line runs through it."""
    if not grid.is_numbered:
        yield from (Dot(*grid.centre(*cell), 5, colour) for cell, colour in marked.items())
    size = grid.font_size(0.24, 0.6)
    radius = size * (0.2 + max([2, *map(len, grid.texts.values())]) * scene.LETTER_WIDTH / 2)
    for cell, text in grid.texts.items():
        yield Dot(*grid.centre(*cell), radius, marked.get(cell, scene.PALE))
        yield Label(*grid.centre(*cell), size, scene.PAPER if cell in marked else scene.INK, text)


def _sums(grid: Ruled) -> Iterator[Primitive]:
    """Each sum at the end of its line, in red if it is not the commonest."""
    square, order = grid.values.astype(object), len(grid.values)
    places = [(row, order) for row in range(order)] + [(order - 0.15, column) for column in range(order)]
    places += [(order - 0.15, order), (-0.85, order)]
    sums = list(map(number_text, [*square.sum(axis=1), *square.sum(axis=0), square.trace(), square[::-1].trace()]))
    usual, size = max(sums, key=sums.count), fitted(0.3 * grid.side, 0.85 * grid.side, sums)
    for place, total in zip(places, sums, strict=True):
        yield Label(*grid.centre(*place), size, scene.BLUE if total == usual else scene.RED, total)


def fitted(size: float, room: float, texts: Iterable[str]) -> float:
    """The size of font, or a smaller one at which the texts have room."""
    return min(size, room / (max([1, *map(len, texts)]) * scene.LETTER_WIDTH))


def number_text(value: int) -> str:
    if abs(value) >= UNPRINTABLE:
        raise InputError(f"A picture shows numbers of up to {MAX_PRINTED_DIGITS:,} digits.")
    return str(value).replace("-", "−")


STYLES = {"numbers": _numbers, "heat": _heat, "path": _path, "pairs": _pairs, "water": _water}
