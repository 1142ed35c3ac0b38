"""The options of every command that reads a file of squares or clues."""

from typing import Any

import click

from magicenum.cli.options import Decorator, together
from magicenum.model.cells import Shape
from magicenum.model.numbers import whole_number
from magicenum.model.values import parse_values

blank_option: Decorator = click.option(
    "--blank",
    metavar="0|none|MARK",
    help="What marks a blank besides _ . ? * and an empty cell. [default: in clues 0, unless it is a value]",
)
order_option: Decorator = click.option(
    "--order", type=int, metavar="N", help="The order of the squares in FILE, where its layout leaves that in doubt."
)
reading_options = together(order_option, blank_option)


def square_shape(order: int | None) -> Shape | None:
    return None if order is None else (whole_number(order, "The order", least=1),) * 2


def read_clue_grid(file: str, *, shape: Shape | None = None, blank: str | None = None, values: Any = None) -> Any:
    """The one grid in FILE or `-`, as a masked array.

    `values` is what --values or a Problem holds: a SPEC, "any" or integers; None means 1 to the number of cells.
    """
    from magicenum.formats.read import read_clues

    any_value = isinstance(values, str) and values.strip().lower() == "any"
    zero_is_value = any_value or (values is not None and 0 in parse_values(values))
    return read_clues(file, shape=shape, blank=blank, zero_is_value=zero_is_value)
