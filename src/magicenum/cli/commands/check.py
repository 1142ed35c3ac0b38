import sys
from collections import Counter
from functools import cache

import click

from magicenum.cli.options import family_option, json_option
from magicenum.cli.output import long_numbers, print_json, print_table
from magicenum.cli.problem import figure_option, figure_or_file
from magicenum.cli.reading import GridCommand, reading_options, source_of, square_shape
from magicenum.model.cells import Shape
from magicenum.model.families import find_families
from magicenum.model.problem import Problem, restated


@click.command("check", cls=GridCommand)
@click.argument("file", metavar="FILE|GRID")
@family_option
@figure_option
@click.option("--equation", "equations", multiple=True, metavar="TEXT", help='One more rule, such as "c1 < c2".')
@click.option("--problem", "problem_file", metavar="FILE", help="Check every rule of a TOML problem file.")
@reading_options
@click.option("--show", multiple=True, metavar="EXPR", help="Also give the value of this, such as det; repeatable.")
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
    show: tuple[str, ...],
    summary: bool,
    as_json: bool,
    quiet: bool,
) -> None:
    """Say what each square in FILE is, and which lines fail.

    The exit status is 1 if any square is not magic, or with -f, is not in those families. FILE may be -, or a
    square such as '8 1 6/3 5 7/4 9 2'.
    """
    from magicenum.verbs.findings import Presentation, against_families, against_rules, filled_batches, with_values

    # The reader limits a cell's digits, but a sum of cubes has three times as many.
    click.get_current_context().with_resource(long_numbers())
    problem = figure_or_file(figure, problem_file, order, families)

    @cache
    def rules(shape: Shape) -> Problem:
        stated = problem or Problem(shape=shape, family=families or None, values="any", repeats=True)
        return restated(stated, equations=[*stated.equations, *equations])

    # A misspelt name is refused before any wait for input.
    asked = find_families(families if families and not problem else "magic")
    wanted: Presentation = "nothing" if quiet else "counts" if summary else "json" if as_json else "text"
    all_hold, counts, printed, held = True, Counter[str](), 0, list[str]()
    for batch in filled_batches(source_of(file), problem.shape if problem else square_shape(order), blank):
        if problem or equations:
            found = against_rules(batch, rules(batch.shape[1:]), wanted)
        else:
            found = against_families(batch, asked, wanted)
        found = with_values(found, batch, show, problem, wanted) if show else found
        all_hold &= found.all_hold
        counts.update(found.counts)
        held += found.entries
        if as_json or printed + len(held) > 1:  # The first waits, as squares are numbered only if there are several.
            _print(held if as_json else [f"{number}. {entry}" for number, entry in enumerate(held, printed + 1)])
            printed, held = printed + len(held), []
    _print(held)
    if wanted == "counts" and as_json:
        print_json(counts)
    elif wanted == "counts":
        first, *others = ((name, str(count)) for name, count in counts.items() if count)
        print_table(first, others, "<>")
    raise click.exceptions.Exit(0 if all_hold else 1)


def _print(entries: list[str]) -> None:
    sys.stdout.buffer.write("\n".join([*entries, ""]).encode())
    sys.stdout.buffer.flush()
