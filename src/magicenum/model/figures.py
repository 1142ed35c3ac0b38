"""Figures other than squares, as data: cells, lines, a place for each cell, and the motions that keep them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from magicenum.model.cells import MAX_CELLS, MAX_SEARCHED_CELLS, NumberedLines, Permutation, Shape, cell_name
from magicenum.model.cubes import cube_lines
from magicenum.model.equations import Equation
from magicenum.model.errors import InputError, quoted, text_of, unknown_name
from magicenum.model.numbers import whole_number

MAX_LINES = 500
MAX_CUBE_CELLS = 10**6
MAX_DIMENSIONS = 8

Place = tuple[float, float]
"""Across and down, in a picture whose nearest cells are 1 apart."""


class Figure(NamedTuple):
    shape: Shape
    lines: tuple[Equation, ...]
    """The terms of each are in the order in which the line passes through its cells."""
    places: tuple[Place, ...]
    moves: tuple[Permutation, ...] | None
    """They generate its rotations and reflections. None stands for every permutation that keeps the lines."""


def rectangle(height: int, width: int) -> Figure:
    """A row has the sum S, and a column the same mean."""
    cells, common = list(product(range(height), range(width))), math.gcd(height, width)
    lines = [_line(f"row {r + 1}", range(r * width, (r + 1) * width)) for r in range(height)]
    for column in range(width):
        terms = tuple((cell, width // common) for cell in range(column, len(cells), width))
        lines.append(Equation(terms, height // common, 0, f"column {column + 1}"))
    moves = [_moved(cells, lambda r, c: (height - 1 - r, c)), _moved(cells, lambda r, c: (r, width - 1 - c))]
    moves += [_moved(cells, lambda r, c: (c, r))] if height == width else []
    return Figure((height, width), tuple(lines), tuple((c, r) for r, c in cells), tuple(moves))


def cube(n: int, dimensions: int = 3, families: Iterable[str] = ()) -> Figure:
    """Its layers are drawn side by side, n to a row. One that is too large to search has only its lines."""
    shape, lines = (n,) * dimensions, tuple(cube_lines(n, dimensions, families))
    if n**dimensions > MAX_SEARCHED_CELLS:
        return Figure(shape, lines, (), ())
    cells, last = list(product(range(n), repeat=dimensions)), n - 1
    moves = (
        _moved(cells, lambda first, *others: (*others, first)),
        _moved(cells, lambda *axes: (*axes[:-2], axes[-1], last - axes[-2])),
        _moved(cells, lambda first, *others: (last - first, *others)),
    )
    places = ((z * (n + 0.5) + c, cell // n**3 * (n + 0.5) + r) for cell, (*_, z, r, c) in enumerate(cells))
    return Figure(shape, lines, tuple(places), moves)


def star(points: int) -> Figure:
    """Each line skips one point. The cells go clockwise from the top, a point and a crossing in turn."""
    size = 2 * points
    lines = [_named([(first + step) % size for step in (0, 1, 3, 4)]) for first in range(0, size, 2)]
    inner = math.cos(2 * math.pi / points) / math.cos(math.pi / points)
    return _ring(lines, [_on_circle(cell / size, inner if cell % 2 else 1) for cell in range(size)], 2)


def hexagon(side: int) -> Figure:
    """The cells go by rows."""
    span = range(1 - side, side)
    cells = [(r, q, -r - q) for r in span for q in span if -r - q in span]
    lines = [
        _named([cell for cell, axes in enumerate(cells) if axes[axis] == level]) for axis in range(3) for level in span
    ]
    moves = (_moved(cells, lambda r, q, s: (-q, -s, -r)), _moved(cells, lambda r, q, s: (r, s, q)))
    return Figure((len(cells),), tuple(lines), tuple((q + r / 2, r * math.sqrt(0.75)) for r, q, _ in cells), moves)


def polygon(sides: int, length: int) -> Figure:
    """The cells go clockwise from the top corner."""
    step = length - 1
    size = sides * step
    lines = [_line(f"side {side + 1}", ((side * step + i) % size for i in range(length))) for side in range(sides)]
    places = []
    for side, i in product(range(sides), range(step)):
        (x, y), (next_x, next_y) = _on_circle(side / sides), _on_circle((side + 1) / sides)
        places.append((x + (next_x - x) * i / step, y + (next_y - y) * i / step))
    return _ring(lines, places, step)


class _Kind(NamedTuple):
    build: Callable[..., Figure]
    shape: Callable[..., Shape]
    example: str
    least: dict[str, int]
    """What each number counts, and how many there must be."""
    separator: str = ","
    usual_last: int | None = None
    """The last number, if it may be left out."""
    most_cells: int = MAX_CELLS


FIGURES = {
    "rectangle": _Kind(rectangle, lambda m, n: (m, n), "3x5", {"row": 1, "column": 1}, "x"),
    "cube": _Kind(cube, lambda n, d=3: (n,) * d, "3 or cube:3,4", {"layer": 2, "dimension": 3}, ",", 3, MAX_CUBE_CELLS),
    "star": _Kind(star, lambda n: (2 * n,), "6", {"point": 5}),
    "hexagon": _Kind(hexagon, lambda n: (3 * n * (n - 1) + 1,), "3", {"cell on a side": 1}),
    "polygon": _Kind(polygon, lambda sides, n: (sides * (n - 1),), "3,4", {"side": 3, "cell on a side": 2}),
}


def parse_figure(text: object) -> str:
    """The usual spelling of a figure's name, such as rectangle:3x5."""
    name, _, sizes = "".join(text_of(text).lower().split()).partition(":")
    if name not in FIGURES:
        raise unknown_name("figure", name if sizes else text, FIGURES)
    kind, parts = FIGURES[name], re.split("[x×,]", sizes)
    if kind.usual_last and len(parts) < len(kind.least):
        parts.append(str(kind.usual_last))
    if len(parts) != len(kind.least) or not all(re.fullmatch("[0-9]{1,9}", part) for part in parts):
        raise InputError(f"A {name} is written as in {name}:{kind.example}, not {quoted(text)}.")
    numbers = list(map(int, parts))
    for number, (what, least) in zip(numbers, kind.least.items(), strict=True):
        if number < least:
            counted = re.sub(r"^\w+", r"\g<0>s", what) if least > 1 else what
            raise InputError(f"A {name} needs at least {least} {counted}, not {number}.")
    if kind.build is cube and numbers[1] > MAX_DIMENSIONS:
        raise InputError(f"A cube has up to {MAX_DIMENSIONS} dimensions, not {numbers[1]:,}.")
    if (size := math.prod(kind.shape(*numbers))) > kind.most_cells:
        raise InputError(f"A {name} has up to {kind.most_cells:,} cells, but this one has {size:,}.")
    spelt = numbers[:-1] if numbers[-1] == kind.usual_last else numbers
    return f"{name}:{kind.separator.join(map(str, spelt))}"


def parse_lines(lines: Any) -> NumberedLines:
    listed = list(islice(lines, MAX_LINES + 1)) if _is_list(lines) else []
    if not listed or not all(map(_is_list, listed)):
        raise InputError(f"The lines must be lists of cells, such as [[1, 2, 3], [3, 4, 5]], not {quoted(lines)}.")
    if len(listed) > MAX_LINES:
        raise InputError(f"There are more than {MAX_LINES} lines, which is the limit.")
    parsed = []
    for number, line in enumerate(listed, start=1):
        cells = tuple(whole_number(cell, f"A cell of line {number}", least=1) for cell in islice(line, MAX_CELLS + 1))
        if not cells:
            raise InputError(f"Line {number} has no cells.")
        if max(cells) > MAX_CELLS:
            raise InputError(f"Problems have up to {MAX_CELLS} cells, but line {number} has cell {quoted(max(cells))}.")
        if len(set(cells)) < len(cells):
            raise InputError(f"Line {number} has cell {Counter(cells).most_common(1)[0][0]} twice.")
        parsed.append(cells)
    return tuple(parsed)


def is_cube(name: str) -> bool:
    """This and the next two are for a name that `parse_figure` gave."""
    return _parts(name)[0].build is cube


def figure_shape(name: str) -> Shape:
    kind, numbers = _parts(name)
    return kind.shape(*numbers)


@lru_cache(maxsize=4)  # The largest cube takes 130 MB.
def named_figure(name: str, families: tuple[str, ...] = ()) -> Figure:
    kind, numbers = _parts(name)
    return kind.build(*numbers, families=families) if families else kind.build(*numbers)


@lru_cache(maxsize=32)
def figure_of_lines(lines: NumberedLines, shape: Shape) -> Figure:
    """Its cells lie as the shape has them, if that has rows, and otherwise on a circle."""
    size = math.prod(shape)
    equations = (_line(f"line {number}", (cell - 1 for cell in line)) for number, line in enumerate(lines, start=1))
    places: Sequence[Place] = [(cell % shape[-1], cell // shape[-1]) for cell in range(size)]
    if len(shape) == 1:
        places = _spaced([_on_circle(cell / size) for cell in range(size)])
    return Figure(shape, tuple(equations), tuple(places), None)


def generated(moves: Sequence[Permutation], enough: float = math.inf) -> tuple[Permutation, ...]:
    """The permutations that these generate, the identity first; it stops once it has more than enough."""
    found = [tuple(range(len(moves[0])))]
    seen = set(found)
    for known in found:
        for move in moves:
            if (each := tuple(map(known.__getitem__, move))) not in seen:
                found.append(each)
                seen.add(each)
        if len(found) > enough:
            break
    return tuple(found)


def _parts(name: str) -> tuple[_Kind, list[int]]:
    kind, _, sizes = name.partition(":")
    return FIGURES[kind], list(map(int, sizes.split(FIGURES[kind].separator)))


def _is_list(items: object) -> bool:
    return isinstance(items, Iterable) and not isinstance(items, str | bytes | dict) and getattr(items, "ndim", 1) > 0


def _line(label: str, cells: Iterable[int]) -> Equation:
    return Equation(tuple((cell, 1) for cell in cells), 1, 0, label)


def _named(cells: Sequence[int]) -> Equation:
    return _line(f"the line from {cell_name(cells[0])} to {cell_name(cells[-1])}", cells)


def _moved(cells: Sequence[tuple[int, ...]], move: Callable[..., tuple[int, ...]]) -> Permutation:
    index = {cell: number for number, cell in enumerate(cells)}
    return tuple(index[move(*cell)] for cell in cells)


def _ring(lines: Sequence[Equation], places: Sequence[Place], step: int) -> Figure:
    """A figure whose cells go round, and look the same after so many steps."""
    size = len(places)
    turn, mirror = tuple((cell + step) % size for cell in range(size)), tuple(-cell % size for cell in range(size))
    return Figure((size,), tuple(lines), _spaced(places), (turn, mirror))


def _on_circle(turns: float, radius: float = 1) -> Place:
    return radius * math.sin(2 * math.pi * turns), -radius * math.cos(2 * math.pi * turns)


def _spaced(ring: Sequence[Place]) -> tuple[Place, ...]:
    gaps = (math.dist(place, other) for index, place in enumerate(ring) for other in ring[index + 1 : index + 3])
    nearest = min(gaps, default=1)
    return tuple((x / nearest, y / nearest) for x, y in ring)
