"""Presentation that the commands share. Data goes to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence

import click


def notice(sentence: str) -> None:
    click.echo(f"magicenum: {sentence}", err=True)


def show_progress(quiet: bool) -> bool:
    return not quiet and sys.stderr.isatty()


def print_json(record: object) -> None:
    click.echo(json.dumps(record))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> None:
    """Plain aligned columns; `align` has a < or a > for each."""
    table = [list(header), *([str(entry) for entry in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        entries = (f"{entry:{side}{width}}" for entry, side, width in zip(row, align, widths, strict=True))
        click.echo("  ".join(entries).rstrip())
