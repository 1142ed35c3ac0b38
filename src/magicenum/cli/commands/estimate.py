from dataclasses import asdict
from typing import Any

import click

from magicenum.cli.options import json_option, quiet_option, seed_option, threads_option, timeout_option
from magicenum.cli.output import print_json, show_progress
from magicenum.cli.problem import problem_options, read_problem, unique_option


@click.command("estimate")
@problem_options
@unique_option
@click.option("--seconds", type=float, metavar="S", help="How long to sample for. [default: 10]")
@click.option("--samples", type=int, metavar="K", help="Follow K partial squares instead; repeatable with --seed.")
@seed_option
@threads_option
@timeout_option
@quiet_option
@json_option
def command(
    unique: bool,
    seconds: float | None,
    samples: int | None,
    seed: int | None,
    threads: int | None,
    timeout: float | None,
    quiet: bool,
    as_json: bool,
    **description: Any,
) -> None:
    """Estimate a count that is too large to search, with its standard error."""
    from magicenum.api.estimating import run_estimate
    from magicenum.api.options import make_settings

    settings = make_settings(threads, show_progress(quiet), timeout)
    result = run_estimate(read_problem(settings, **description), unique, seconds, samples, seed, settings)
    if as_json:
        print_json(asdict(result))
    else:
        click.echo(repr(result))
