"""The PROBLEM arguments that most commands take."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from magicenum.cli.options import family_option, together
from magicenum.cli.reading import blank_option, read_clue_grids, square_shape, with_sum
from magicenum.model.cells import cell_name
from magicenum.model.errors import InputError, quoted
from magicenum.model.problem import Problem

if TYPE_CHECKING:
    from magicenum.api.options import Settings

rule_options = together(
    family_option,
    click.option("--values", metavar="SPEC", help="Such as 1..9,12,primes:20..50,odd:1..9. [default: 1..n²]"),
    click.option("--repeats", is_flag=True, help="Let every value be used any number of times."),
    click.option("--sum", "magic_sum", metavar="S|unknown", help="The magic sum."),
    click.option("--clue", "clue_texts", multiple=True, metavar="CELL=SPEC", help="Such as c13=13 or r1c3=odd:1..25."),
    click.option("--row", "row_texts", multiple=True, metavar="ROW=A,B,...", help="A row's clues; _ is a blank."),
    click.option("--equation", "equations", multiple=True, metavar="TEXT", help='Such as "c1+c5=26".'),
)
problem_options = together(
    click.argument("order", required=False),
    rule_options,
    click.option("--clues", "clue_file", metavar="FILE", help="A grid with blanks, whose numbers are clues."),
    blank_option,
    click.option("--problem", "problem_file", metavar="FILE", help="A TOML problem file, in place of all the above."),
)
unique_option = click.option("--unique", is_flag=True, help="One square of each class under rotation and reflection.")
engine_option = click.option("--engine", default="auto", metavar="NAME", help="auto, or one that `explain` lists.")
force_option = click.option("--force", is_flag=True, help="Start even if it is predicted to take over a day.")


def read_problem(
    settings: Settings | None,
    order: str | None,
    clue_file: str | None,
    blank: str | None,
    problem_file: str | None,
    **rules: Any,
) -> Problem:
    """The Problem that `problem_options` describe. Listing its values heeds the timeout of the `settings`."""
    if problem_file is not None:
        if order is not None or clue_file is not None or any(rules.values()):
            raise InputError("--problem describes the whole problem, so it takes no order and no other rule.")
        from magicenum.formats import problem_file as toml

        return _heeding(settings, partial(toml.parse_problem, *toml.problem_text(problem_file)))
    side = None if order is None else parse_integer(order, "The order")
    if clue_file is not None:
        (puzzle,) = read_clue_grids(clue_file, shape=square_shape(side), blank=blank, values=rules["values"])
        return make_problem(settings, len(puzzle.cells), puzzle.whole_cells(), **with_sum(rules, puzzle))
    if side is None:
        raise InputError("Give an order, such as 4, or a problem file with --problem.")
    return make_problem(settings, side, None, **rules)


def make_problem(
    settings: Settings | None,
    order: int,
    grid: Sequence[Sequence[int | None]] | None,
    *,
    families: Sequence[str],
    values: str | None,
    repeats: bool,
    magic_sum: str | None,
    clue_texts: Sequence[str],
    row_texts: Sequence[str],
    equations: Sequence[str],
) -> Problem:
    """The Problem that `rule_options` describe, with the numbers of `grid` as further clues."""
    Problem(order)  # A bad order comes before anything that is measured against it.
    given = (value for row in grid or () for value in row)
    clues: list[tuple[str, str | int]] = [(cell_name(cell), v) for cell, v in enumerate(given) if v is not None]
    clues += [split_assignment(text, "--clue", "c13=13") for text in clue_texts]
    clues += [clue for text in row_texts for clue in _row_clues(text, order)]
    build = partial(
        Problem,
        order,
        families or None,
        values=values,
        repeats=repeats,
        sum=None if magic_sum is None else "unknown" if magic_sum == "unknown" else parse_integer(magic_sum, "The sum"),
        clues=clues or None,
        equations=equations,
    )
    return _heeding(settings, build) if values or clue_texts or equations else build()


def _heeding(settings: Settings | None, build: Callable[[], Problem]) -> Problem:
    return settings.control.during("listing the values", build) if settings else build()


def _row_clues(text: str, order: int) -> Iterator[tuple[str, int]]:
    row, listed = split_assignment(text, "--row", "1=22,12,18,87")
    number = parse_integer(row.strip().removeprefix("r"), "The row's number")
    entries = [entry.strip() for entry in (listed.split(",") if "," in listed else listed.split())]
    if not 1 <= number <= order:
        raise InputError(f"Row {number} is off the grid, whose rows are 1 to {order}.")
    if len(entries) != order:
        raise InputError(f"Row {number} needs {order} entries, not {len(entries)}; write _ for a blank.")
    for column, entry in enumerate(entries, start=1):
        if entry not in ("", "_", ".", "?", "*"):
            yield f"r{number}c{column}", parse_integer(entry, "A row's entry")


def split_assignment(text: str, option: str, example: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{option} needs the form {example}, not {quoted(text)}.")
    return name, value


def parse_integer(text: str, what: str) -> int:
    try:
        return int(text.replace("−", "-"))
    except ValueError:
        raise InputError(f"{what} must be a whole number, not {quoted(text)}.") from None
