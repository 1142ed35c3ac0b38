"""The options of every command that reads a file of squares or clues."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import click

from magicenum.cli.options import Decorator, together
from magicenum.model.cells import Shape
from magicenum.model.numbers import whole_number
from magicenum.model.values import parse_values

if TYPE_CHECKING:
    from magicenum.formats.read import Source

blank_option: Decorator = click.option(
    "--blank",
    metavar="0|none|MARK",
    help="What marks a blank besides _ . ? * and an empty cell. [default: in clues 0, unless it is a value]",
)
order_option: Decorator = click.option(
    "--order", type=int, metavar="N", help="The order of the squares in FILE, where its layout leaves that in doubt."
)
reading_options = together(order_option, blank_option)


class GridCommand(click.Command):
    """A command whose GRID argument may begin with a minus sign, which would otherwise be taken for an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        valued = {name for each in self.params if not getattr(each, "is_flag", False) for name in each.opts}
        spaced = [
            f" {text}" if re.match(r"-[0-9.\s¼-¾⅐-⅞].*[\s,;|/]", text) and before not in valued else text
            for before, text in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, spaced)


def source_of(argument: str) -> Source:
    """What a FILE|GRID|- argument is to be read from."""
    from magicenum.formats.read.source import typed_or_named

    return typed_or_named(argument)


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
