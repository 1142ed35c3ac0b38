"""Presentation that the commands share. Data goes to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence

import click

from magicenum.formats.tables import format_table


def notice(sentence: str) -> None:
    click.echo(f"magicenum: {sentence}", err=True)


def show_progress(quiet: bool) -> bool:
    return not quiet and sys.stderr.isatty()


def print_json(record: object) -> None:
    click.echo(json.dumps(record))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> None:
    click.echo(format_table(header, rows, align))
