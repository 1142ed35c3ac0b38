import os
from itertools import chain, islice
from typing import Any

import click

from magicenum.cli.options import family_option, output_options, seed_option
from magicenum.cli.output import note
from magicenum.cli.problem import figure_option
from magicenum.cli.searching import search_options
from magicenum.cli.walks import numbers_in, parse_numbers, walk_options
from magicenum.formats.files import is_standard_stream
from magicenum.model.errors import InputError, quoted
from magicenum.verbs.options import Settings


@click.command("make")
@click.argument("order", type=int, required=False)
@figure_option
@click.option("-m", "--method", metavar="METHOD", help="One of those that `methods` lists. [default: matlab]")
@family_option
@click.option("--sum", metavar="S", help="The magic sum.")
@click.option("--first", metavar="A", help="The value that stands where 1 would. [default: 1, or what --sum needs]")
@click.option("--increment", metavar="D", help="The gap between one value and the next. [default: 1]")
@walk_options
@click.option("--abc", metavar="A,B,C", callback=parse_numbers, help="The numbers in Lucas's formulas.")
@click.option("--multiples", metavar="ROW|FILE", help="An auxiliary row or square for la-hire or euler: 0, n, 2n, ...")
@click.option("--units", metavar="ROW|FILE", help="The other auxiliary row or square: 1, 2, 3, ...")
@click.option("--auxiliary", metavar="FILE", help="Both auxiliary squares, multiples first, as `split` writes them.")
@seed_option
@click.option("--explain", is_flag=True, help="First show the auxiliary squares, step conditions or formulas.")
@output_options
@search_options("threads", "timeout")
def command(
    order: int | None,
    figure: str | None,
    method: str | None,
    families: tuple[str, ...],
    auxiliary: str | None,
    seed: int | None,
    explain: bool,
    format: str | None,
    output: str | None,
    settings: Settings,
    **options: Any,
) -> None:
    """Make one square, cube or other figure: by a classical method, or by a search."""
    from magicenum.formats.exact import write_exact
    from magicenum.formats.write import choose_format
    from magicenum.verbs.make import construction_for, follow
    from magicenum.verbs.working import working

    beside_explanation, is_named = explain and is_standard_stream(output), format is not None
    format = choose_format(format or ("grid" if beside_explanation else None), output)
    if beside_explanation and format == "npy":
        raise InputError("An explanation cannot share standard output with the npy format; add -o FILE.npy.")
    options |= _auxiliaries(options["multiples"], options["units"], auxiliary)
    construction = construction_for(order, method, families, seed, figure, **options)
    notes = list(construction.cautions())
    if construction.walk and (construction.options or seed is not None) and not explain:
        notes.append(construction.walk.verdict)
    if construction.searches_without_end:
        notes.append(
            f"No construction gives such a {construction.thing}, so it is searched for; --timeout limits that."
        )
    for sentence in dict.fromkeys(notes):
        note(sentence)
    square = follow(construction, settings)
    if explain:
        click.echo("\n".join(working(construction, square)) + "\n" * beside_explanation)
    write_exact([square], output, format)
    if format == "csv" and not is_named and square.ndim > 1 and square.size > 1:
        note("The square is one line of that file, as in any list of squares; --format grid writes a row a line.")


def _auxiliaries(multiples: str | None, units: str | None, both: str | None) -> dict[str, Any]:
    if both is not None and (multiples or units):
        raise InputError("--auxiliary gives both squares, so it cannot go with --multiples or --units.")
    if both is not None:
        return dict(zip(("multiples", "units"), _read(both, 2), strict=True))
    given = {"multiples": multiples, "units": units}
    return {name: _row_or_square(name, text) for name, text in given.items() if text is not None}


def _row_or_square(name: str, text: str) -> Any:
    if row := numbers_in(text):
        return row
    if not (is_standard_stream(text) or os.path.lexists(text)):
        raise InputError(f"--{name} takes a row of whole numbers or a file, but {quoted(text)} is neither.")
    return _read(text, 1)[0]


def _read(path: str, count: int) -> list[Any]:
    from magicenum.formats.read import read_batches, source_name

    squares = list(islice(chain.from_iterable(read_batches(path, single=count == 1)), count + 1))
    if len(squares) != count:
        raise InputError(
            f"There must be exactly {'one square' if count == 1 else 'two squares'} in {source_name(path)}."
        )
    return squares
