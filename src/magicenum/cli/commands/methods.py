import click

from magicenum.cli.options import json_option
from magicenum.cli.output import print_json, print_table


@click.command("methods")
@json_option
def command(as_json: bool) -> None:
    """List the methods of `make`, their orders and what each guarantees."""
    from magicenum.construct.catalogue import METHODS

    fields = ("name", "idea", "orders", "largest_order", "guarantees", "seed")
    rows = [
        (each.name, each.idea, each.orders.text, each.orders.largest, each.promise, "random" in each.keywords)
        for each in METHODS.values()
    ]
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        shown = [(name, orders, "yes" if seed else "no", promise) for name, _, orders, _, promise, seed in rows]
        print_table(("name", "orders", "seed", "guarantees"), shown, "<<<<")
