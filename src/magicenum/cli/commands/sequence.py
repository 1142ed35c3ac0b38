import sys
from typing import Any, Literal

import click

from magicenum.cli.options import json_option
from magicenum.cli.output import long_numbers, note, notice, print_json
from magicenum.cli.problem import problem_options, read_problem, unique_option
from magicenum.cli.searching import search_options
from magicenum.formats.counting_formula import NOTATIONS
from magicenum.model.errors import InputError, MagicEnumError
from magicenum.model.problem import Problem
from magicenum.verbs.options import Settings
from magicenum.verbs.sequence import USUAL_VALUES, Sequence, run_sequence


@click.command("sequence")
@problem_options
@click.option("--over", type=click.Choice(["sum", "largest"]), default="sum", help="What n is. [default: sum]")
@click.option("--terms", metavar="A..B", help="The n to count for.")
@unique_option
@click.option("--formula", is_flag=True, help="Also give the generating function and the quasi-polynomial.")
@click.option("--format", "notation", type=click.Choice(NOTATIONS), help="Of the formula. [default: text]")
@click.option("--basis", is_flag=True, help="Also give the squares that are no sum of two others.")
@search_options("threads", "timeout", "force", memory="What Normaliz or an engine may take in a process. [default: 2]")
@json_option
def command(
    over: Literal["sum", "largest"],
    terms: str | None,
    unique: bool,
    formula: bool,
    notation: str | None,
    basis: bool,
    settings: Settings,
    as_json: bool,
    **description: Any,
) -> None:
    """Count the squares with each sum n, or with no value above n, as an OEIS b-file.

    Here the values are 1.. by default, with no end.
    """
    if notation and (as_json or not formula):
        raise InputError("--format is for a --formula, without --json.")
    problem = read_sequence_problem(settings, description)
    with long_numbers():
        found = Sequence()
        on_term = found.__setitem__ if as_json else _print_term
        try:
            result = run_sequence(problem, over, terms, unique, formula, basis, on_term, notice, settings)
            record = settings.control.during("writing the formula", result.to_dict) if as_json else None
        except (MagicEnumError, KeyboardInterrupt):
            if found:  # They may have taken hours, and a b-file would have kept them.
                print_json(found.to_dict())
            raise
        if record:
            print_json(record)
            return
        lines = []
        if result.formula:
            text = settings.control.during("writing the formula", result.formula.format, notation or "text")
            lines += text.split("\n")
        if result.basis is not None:
            lines += [" ".join(map(str, square.flat)) for square in result.basis]
    for line in lines:
        click.echo(line if terms is None else f"# {line}")


def read_sequence_problem(settings: Settings, description: dict[str, Any]) -> Problem:
    is_usual = description["values"] is None and description["problem_file"] is None
    problem = read_problem(settings, **description | ({"values": USUAL_VALUES} if is_usual else {}))
    if is_usual and problem.repeats:
        note(f"The values are {USUAL_VALUES}; --values gives others, such as 0.. to count from 0.")
    return problem


def _print_term(n: int, count: int) -> None:
    sys.stdout.write(f"{n} {count}\n")
    sys.stdout.flush()
