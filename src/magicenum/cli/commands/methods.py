import click

from magicenum.cli.options import json_option
from magicenum.cli.output import print_json, print_table


@click.command("methods")
@json_option
def command(as_json: bool) -> None:
    """List the methods of `make`, their orders and what each guarantees."""
    from magicenum.verbs.working import describe_methods

    methods = describe_methods()
    if as_json:
        print_json(methods)
    else:
        rows = [(each["name"], each["orders"], "yes" if each["seed"] else "no", each["guarantees"]) for each in methods]
        print_table(("name", "orders", "seed", "guarantees"), rows, "<<<<")
