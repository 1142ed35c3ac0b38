import os
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from magicenum.cli.making import numbers_in, parse_numbers, print_conditions, walk_options
from magicenum.cli.options import family_option, output_options, quiet_option, seed_option, timeout_option
from magicenum.cli.output import notice, print_table, show_progress
from magicenum.formats.files import is_standard_stream
from magicenum.model.errors import InputError, quoted

if TYPE_CHECKING:
    from magicenum.api.making import Request
    from magicenum.construct.grids import Square


@click.command("make")
@click.argument("order", type=int)
@click.option("-m", "--method", metavar="METHOD", help="One of those that `methods` lists. [default: matlab]")
@family_option
@walk_options
@click.option("--abc", metavar="A,B,C", callback=parse_numbers, help="The numbers in Lucas's formulas.")
@click.option("--multiples", metavar="ROW|FILE", help="An auxiliary row or square for la-hire or euler: 0, n, 2n, ...")
@click.option("--units", metavar="ROW|FILE", help="The other auxiliary row or square: 1, 2, 3, ...")
@click.option("--auxiliary", metavar="FILE", help="Both auxiliary squares, multiples first, as `split` writes them.")
@seed_option
@timeout_option
@click.option("--explain", is_flag=True, help="First show the auxiliary squares, step conditions or formulas.")
@output_options
@quiet_option
def command(
    order: int,
    method: str | None,
    families: tuple[str, ...],
    auxiliary: str | None,
    seed: int | None,
    timeout: float | None,
    explain: bool,
    format: str | None,
    output: str | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Make one square by a classical method, or by any that gives a family."""
    from magicenum.api.making import Request
    from magicenum.formats.write import choose_format, write_squares

    beside_explanation = explain and is_standard_stream(output)
    format = choose_format(format or ("grid" if beside_explanation else None), output)
    if beside_explanation and format == "npy":
        raise InputError("An explanation cannot share standard output with the npy format; add -o FILE.npy.")
    options |= _auxiliaries(options["multiples"], options["units"], auxiliary)
    request = Request(order, method, families, seed, **options)
    if not quiet:
        verdict = [request.walk.verdict] if request.walk and (request.options or request.random) and not explain else []
        for sentence in dict.fromkeys([*request.cautions(), *verdict]):
            notice(sentence)
    square = request.make(timeout, show_progress(quiet))
    if explain:
        _explain(request, square)
    if beside_explanation:
        click.echo()
    write_squares([square[None]], square.shape, output, format)


def _auxiliaries(multiples: str | None, units: str | None, both: str | None) -> dict[str, Any]:
    if both is not None and (multiples or units):
        raise InputError("--auxiliary gives both squares, so it cannot go with --multiples or --units.")
    if both is not None:
        return dict(zip(("multiples", "units"), _read(both, 2), strict=True))
    given = {"multiples": multiples, "units": units}
    return {name: _row_or_square(name, text) for name, text in given.items() if text is not None}


def _row_or_square(name: str, text: str) -> "list[int] | Square":
    if row := numbers_in(text):
        return row
    if not (is_standard_stream(text) or os.path.lexists(text)):
        raise InputError(f"--{name} takes a row of whole numbers or a file, but {quoted(text)} is neither.")
    return _read(text, 1)[0]


def _read(path: str, count: int) -> list["Square"]:
    from magicenum.formats.read import read_batches, source_name

    squares = list(islice(chain.from_iterable(read_batches(path, single=count == 1)), count + 1))
    if len(squares) != count:
        raise InputError(
            f"There must be exactly {'one square' if count == 1 else 'two squares'} in {source_name(path)}."
        )
    return squares


def _explain(request: "Request", square: "Square") -> None:
    from magicenum.construct.auxiliary import split
    from magicenum.construct.lucas import NORMAL_ABC, formulas
    from magicenum.formats.write import write_squares

    name, order = request.method.name, request.order
    click.echo(f"{name}: {request.method.idea}")
    if request.walk:
        print_conditions(request.walk)
    elif name == "lucas":
        top, *rows = formulas()
        print_table(top, rows, "<<<")
        click.echo("with a = {}, b = {}, c = {}".format(*request.options.get("abc", NORMAL_ABC)))
    elif name in ("la-hire", "euler"):
        quotient, remainder = split(square)
        parts = {f"Q, in {order}Q + R + 1": quotient, "R": remainder}
        if name == "la-hire":
            parts = {"multiples": order * quotient, "units": remainder + 1}
        for title, part in parts.items():
            click.echo(f"\n{title}:")
            write_squares([part[None]], part.shape, format="grid")
