import click

from magicenum.cli.options import family_option, json_option
from magicenum.cli.output import long_numbers
from magicenum.cli.reading import GridCommand, reading_options, source_of, square_shape


@click.command("check", cls=GridCommand)
@click.argument("file", metavar="FILE|GRID")
@family_option
@reading_options
@click.option("--summary", is_flag=True, help="Only say how many squares have each property.")
@json_option
@click.option("-q", "--quiet", is_flag=True, help="Print nothing; the exit status tells.")
def command(
    file: str,
    families: tuple[str, ...],
    order: int | None,
    blank: str | None,
    summary: bool,
    as_json: bool,
    quiet: bool,
) -> None:
    """Say what each square in FILE is, and which lines fail.

    The exit status is 1 if any square is not magic, or with -f, is not in those families. FILE may be -, or a
    square such as '8 1 6/3 5 7/4 9 2'.
    """
    from magicenum.cli.verdicts import Listing, Summary, checked_batches

    # The reader limits a cell's digits, but a sum of cubes has three times as many.
    click.get_current_context().with_resource(long_numbers())
    printer = (Summary if summary else Listing)(as_json)
    all_hold = True
    for reports in checked_batches(source_of(file), families or ("magic",), square_shape(order), blank):
        all_hold &= bool(reports)
        if not quiet:
            printer.add(reports)
    if not quiet:
        printer.finish()
    if not all_hold:
        raise click.exceptions.Exit(1)
