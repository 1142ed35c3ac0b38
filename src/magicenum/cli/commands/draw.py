from typing import Any

import click

from magicenum.cli.options import writable
from magicenum.cli.reading import reading_options, square_shape


@click.command("draw")
@click.argument("file")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    callback=writable,
    help="An .svg file; with the plot extra, .png or .pdf.",
)
@click.option("--style", default="numbers", metavar="STYLE", help="numbers, heat, path or pairs. [default: numbers]")
@click.option("--title", metavar="TEXT", help="A heading above the picture.")
@click.option("--sums/--no-sums", default=None, help="Show the line sums. [default: in the numbers style]")
@click.option("--columns", type=int, metavar="K", help="How many squares stand side by side.")
@click.option("--limit", type=int, metavar="K", help="Draw only the first K squares.")
@reading_options
def command(file: str, output: str, order: int | None, blank: str | None, **options: Any) -> None:
    """Draw the squares or puzzles in FILE, as one picture or as pages to print.

    Several squares are numbered, and blanks are left empty. FILE may be -.
    """
    from magicenum.api.drawing import draw
    from magicenum.formats.read import read_batches

    draw(read_batches(file, shape=square_shape(order), blank=blank), output, **options)
