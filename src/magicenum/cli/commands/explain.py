from typing import Any, Literal

import click

from magicenum.cli.commands.sequence import read_sequence_problem
from magicenum.cli.options import json_option, where_option
from magicenum.cli.output import print_json
from magicenum.cli.problem import problem_options, read_problem_of_any_order, unique_option
from magicenum.cli.searching import search_options
from magicenum.verbs.explain import run_explain
from magicenum.verbs.options import Settings


@click.command("explain")
@problem_options
@click.option(
    "--verb", default="count", metavar="VERB", help="Whose choice to show, such as complete. [default: count]"
)
@unique_option
@where_option
@click.option("--by", multiple=True, metavar="EXPR", help="As for count.")
@click.option("--over", type=click.Choice(["sum", "largest"]), help="As for sequence.")
@search_options("timeout", "memory")
@json_option
def command(
    verb: str,
    unique: bool,
    where: str | None,
    by: tuple[str, ...],
    over: Literal["sum", "largest"] | None,
    settings: Settings,
    as_json: bool,
    **description: Any,
) -> None:
    """Show which engines take a problem, their forecasts, and the choice."""
    if verb == "sequence":
        problem = read_sequence_problem(settings, description)
    else:
        problem = read_problem_of_any_order(settings, **description)
    explanation = run_explain(problem, verb, unique, settings, where, by, over)
    if as_json:
        print_json(explanation)
    else:
        click.echo(repr(explanation))
