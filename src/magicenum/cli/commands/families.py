import click

from magicenum.cli.options import json_option
from magicenum.cli.output import print_json, print_table
from magicenum.model.families import FAMILIES


@click.command("families")
@json_option
def command(as_json: bool) -> None:
    """List the families of squares and their definitions."""
    header = ("name", "orders", "definition")
    rows = [(family.name, family.orders, family.definition) for family in FAMILIES.values()]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(header, rows, "<<<")
