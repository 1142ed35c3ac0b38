"""Checks on the arguments of a Problem, which each give what it stores."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

from magicenum.model.cells import MAX_CELLS, MAX_SEARCHED_CELLS, MAX_SWAPPED_ORDER, NumberedLines, Shape
from magicenum.model.equations import Comparison, Equation
from magicenum.model.errors import InputError, printable, quoted
from magicenum.model.families import find_families
from magicenum.model.numbers import whole_number
from magicenum.model.values import ValuesLike, parse_values

MAX_EQUATIONS = 2_000
MAX_SEARCHED_DIMENSIONS = 5
"""A cube of six has 46,080 rotations and reflections, which are too many to list."""

FamilyLike = str | Iterable[str]


def side_of(shape: Shape) -> int | None:
    return shape[0] if len(shape) == 2 and shape[0] == shape[1] else None


def parse_shape(order: int | None, shape: Sequence[int] | None) -> Shape:
    if (order is None) == (shape is None):
        raise InputError("A problem needs either an order or a shape, or else a figure or lines.")
    if shape is None:
        side = whole_number(order, "The order", least=1)
        if side > MAX_SWAPPED_ORDER:
            raise InputError(f"Problems go up to order {MAX_SWAPPED_ORDER}, not {side}; `make` builds larger squares.")
        return (side, side)
    if not isinstance(shape, Sequence) or not 1 <= len(shape) <= 8:
        raise InputError(f"The shape must list one to eight sides, such as [3, 5], not {quoted(shape)}.")
    sides = tuple(whole_number(side, "A side of the shape", least=1) for side in shape)
    if math.prod(sides) > (MAX_SEARCHED_CELLS if side_of(sides) else MAX_CELLS):
        raise InputError(f"Problems have up to {MAX_CELLS} cells, but this shape has {printable(math.prod(sides)):,}.")
    return sides


def parse_grid_of_lines(
    order: int | None, shape: Sequence[int] | None, figure: object, lines: object
) -> tuple[Shape, str | None, NumberedLines]:
    from magicenum.model.figures import figure_shape, parse_figure, parse_lines

    if figure is not None:
        if any(other is not None for other in (order, shape, lines)):
            raise InputError("A figure has its own cells and lines, so it takes no order, shape or lines.")
        return figure_shape(name := parse_figure(figure)), name, ()
    parsed = parse_lines(lines)
    used = {cell for line in parsed for cell in line}
    if order is None and shape is None:
        if unused := set(range(1, max(used))) - used:
            raise InputError(f"Cell {min(unused)} is on no line; if that is meant, give the shape [{max(used)}] too.")
        return (max(used),), None, parsed
    if max(used) > math.prod(grid := parse_shape(order, shape)):
        raise InputError(f"A line has cell {max(used)}, but the grid has only {math.prod(grid)} cells.")
    return grid, None, parsed


def parse_families(names: FamilyLike, shape: Shape) -> tuple[str, ...]:
    families = find_families(names)
    for family in families:
        if (order := side_of(shape)) is None:
            raise InputError(
                f"The {family.name} family needs a square, so the shape {list(shape)} "
                "needs an empty list of families and equations of its own."
            )
        family.require_order(order)
    return tuple(family.name for family in families)


def parse_figure_families(names: FamilyLike | None, figure: str | None) -> tuple[str, ...]:
    """A plain magic cube has none, as other figures do, so that it is one problem however it is spelt."""
    from magicenum.model.cubes import CUBE_FAMILIES
    from magicenum.model.figures import is_cube

    found = tuple(family.name for family in find_families(() if names is None else names))
    for name in found:
        if not (figure and is_cube(figure)):
            raise InputError(f"The {name} family is for squares; a figure has lines of its own.")
        if name not in CUBE_FAMILIES:
            raise InputError(f"The {name} family is for squares; a cube takes {', '.join(CUBE_FAMILIES)}.")
    return () if "magic" in found and set(found) <= {"semimagic", "magic"} else found


def require_searchable_figure(figure: str, shape: Shape, values: ValuesLike | None) -> None:
    """Only a check needs no list of values, so only it may be of a larger cube."""
    if not _is_any(values) and (math.prod(shape) > MAX_SEARCHED_CELLS or len(shape) > MAX_SEARCHED_DIMENSIONS):
        raise InputError(
            f"Problems have up to {MAX_SEARCHED_CELLS:,} cells in {MAX_SEARCHED_DIMENSIONS} dimensions, "
            f"so only `make` and `check` take {figure}."
        )


def parse_pool(values: ValuesLike | None, size: int, repeats: bool) -> tuple[int, ...] | None:
    if values is None:
        return tuple(range(1, size + 1))
    if _is_any(values):
        return None
    pool = parse_values(values)
    if not pool:
        raise InputError("The list of values is empty.")
    if len(pool) < size and not repeats:
        raise InputError(f"{len(pool)} values are too few for {size} cells; add more, or allow --repeats.")
    return tuple(dict.fromkeys(pool)) if repeats else pool


def _is_any(values: ValuesLike | None) -> bool:
    return isinstance(values, str) and values.strip().lower() == "any"


def parse_own_equations(texts: str | Iterable[str], shape: Shape) -> tuple[Equation | Comparison, ...]:
    if isinstance(texts, tuple | list) and not texts:
        return ()
    from magicenum.model.equation_parser import equation_texts, parse_equations  # Its fractions would slow every start.

    listed = list(islice(equation_texts(texts), MAX_EQUATIONS + 1))
    # Counting the signs is far quicker than parsing.
    joined = " ".join(text for text in listed if isinstance(text, str))
    if sum(map(joined.count, "=<>≤≥≠")) - sum(map(joined.count, ("==", "<=", ">="))) > MAX_EQUATIONS:
        raise InputError(f"There are more than {MAX_EQUATIONS:,} equations, which is the limit.")
    return tuple(equation for text in listed for equation in parse_equations(text, shape))
