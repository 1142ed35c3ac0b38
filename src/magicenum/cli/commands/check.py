from functools import cache

import click

from magicenum.cli.options import family_option, json_option
from magicenum.cli.output import long_numbers
from magicenum.cli.problem import figure_option, figure_or_file
from magicenum.cli.reading import GridCommand, reading_options, source_of, square_shape
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, restated


@click.command("check", cls=GridCommand)
@click.argument("file", metavar="FILE|GRID")
@family_option
@figure_option
@click.option("--equation", "equations", multiple=True, metavar="TEXT", help='One more rule, such as "c1 < c2".')
@click.option("--problem", "problem_file", metavar="FILE", help="Check every rule of a TOML problem file.")
@reading_options
@click.option("--summary", is_flag=True, help="Only say how many squares have each property.")
@json_option
@click.option("-q", "--quiet", is_flag=True, help="Print nothing; the exit status tells.")
def command(
    file: str,
    families: tuple[str, ...],
    figure: str | None,
    equations: tuple[str, ...],
    problem_file: str | None,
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
    from magicenum.cli.verdicts import Listing, Summary, checked_batches, judge_all

    # The reader limits a cell's digits, but a sum of cubes has three times as many.
    click.get_current_context().with_resource(long_numbers())
    if (problem := figure_or_file(figure, problem_file, order)) and families:
        raise InputError("A figure or a problem file carries its own rules, so it takes no family.")
    if problem or equations:

        @cache
        def rules(shape: Shape) -> Problem:
            stated = problem or Problem(shape=shape, family=families or None, values="any", repeats=True)
            return restated(stated, equations=[*stated.equations, *equations])

        show = ("json summary" if as_json else "summary") if summary else "json" if as_json else "text"
        shape = problem.shape if problem else square_shape(order)
        all_hold = judge_all(source_of(file), rules, shape, blank, None if quiet else show)
        raise click.exceptions.Exit(0 if all_hold else 1)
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
