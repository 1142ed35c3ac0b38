from functools import partial
from pathlib import Path
from typing import Any

import click

from magicenum.cli.options import json_option, output_options, seed_option, where_option
from magicenum.cli.problem import (
    engine_option,
    make_problem,
    problems_of_grids,
    read_problem_of_any_order,
    rule_options,
    unique_option,
)
from magicenum.cli.reading import GridCommand, read_clue_grids, reading_options
from magicenum.cli.searching import search_options
from magicenum.model.errors import InputError
from magicenum.model.numbers import whole_number
from magicenum.model.problem import Problem
from magicenum.verbs.options import Settings


@click.command("complete", cls=GridCommand)
@click.argument("file", required=False, metavar="[FILE|GRID]")
@click.option("--all", "list_all", is_flag=True, help="Write every completion.")
@click.option("--limit", type=int, metavar="K", help="Write up to K completions.")
@click.option("--count", is_flag=True, help="Say how many completions there are.")
@click.option("--sort", is_flag=True, help="The least completion; with --all or --limit, in ascending order.")
@where_option
@rule_options
@click.option("--problem", "problem_file", metavar="FILE", help="A TOML problem file, in place of the rules above.")
@reading_options
@unique_option
@seed_option
@output_options
@engine_option
@search_options("threads", "timeout", "force")
@json_option
@click.pass_context
def command(
    context: click.Context,
    /,
    list_all: bool,
    limit: int | None,
    count: bool,
    sort: bool,
    where: str | None,
    unique: bool,
    seed: int | None,
    format: str | None,
    output: str | None,
    engine: str,
    settings: Settings,
    as_json: bool,
    **description: Any,
) -> None:
    """Fill in the blanks of each grid in FILE, or prove that it cannot be done.

    FILE may be - for standard input, a grid such as '8 _ 6/_ 5 _/_ _ _', or an order such as 9 for an empty grid.
    With --values any, every integer is allowed.
    """
    from magicenum.cli.completing import Presenter
    from magicenum.formats.write import choose_format

    several, writes = list_all or limit is not None, format or output
    if count and (several or writes):
        raise InputError("--count prints one number, so it cannot go with --all, --limit, --format or -o.")
    if (unique or engine != "auto") and not (count or several):
        raise InputError("--unique and --engine apply only with --all or --count.")
    if seed is not None and (count or several):
        raise InputError("--seed picks one completion, so it cannot go with --all, --limit or --count.")
    if as_json and (several or writes):
        raise InputError("--json reports one completion or a count; for squares in JSON, use --format jsonl.")
    if sort and count:
        raise InputError("--count prints one number, so it has nothing to --sort.")
    problems = _read(settings, not several, **description)
    none_listed = description["values"] is None and description["problem_file"] is None and where is None
    show = Presenter(none_listed, sort, where, choose_format(format, output), output, as_json, settings)
    if count:
        job = partial(show.count, unique, engine)
    elif several:
        job = partial(show.every, unique, engine, None if limit is None else whole_number(limit, "The limit", least=1))
    else:
        job = partial(show.one, seed)
    context.exit(show.each(problems, job))


def _read(
    settings: Settings,
    several: bool,
    file: str | None,
    order: int | None,
    blank: str | None,
    problem_file: str | None,
    **rules: Any,
) -> list[Problem]:
    if file is not None and order is None and file.isdecimal() and len(file) < 9 and not Path(file).exists():
        order, file = int(file), None
    if problem_file is not None:
        problem = read_problem_of_any_order(
            settings, None if order is None else str(order), None, blank, problem_file, **rules
        )
        if file is None:
            return [problem]
        from magicenum.verbs.clues import with_puzzle

        grids = read_clue_grids(
            file, shape=problem.shape, blank=blank, values=problem.values or problem.endless or "any", several=several
        )
        return [with_puzzle(problem, grid, True, settings) for grid in grids]
    if file is not None:
        return problems_of_grids(settings, file, order, blank, rules, several)
    if order is None and rules["figure"] is None:
        raise InputError("Give a file with the grid, - for standard input, or an order for an empty grid.")
    return [make_problem(settings, order, **rules)]
