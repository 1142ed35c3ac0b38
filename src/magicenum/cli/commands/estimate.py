from dataclasses import asdict
from typing import Any

import click

from magicenum.cli.options import json_option, quiet_option, seed_option, threads_option
from magicenum.cli.output import print_json, show_progress
from magicenum.cli.problem import problem_options, read_problem, unique_option


@click.command("estimate")
@problem_options
@unique_option
@click.option("--seconds", type=float, metavar="S", help="How long to sample for. [default: 10]")
@click.option("--samples", type=int, metavar="K", help="Follow K partial squares instead; repeatable with --seed.")
@seed_option
@threads_option
@quiet_option
@json_option
def command(
    unique: bool,
    seconds: float | None,
    samples: int | None,
    seed: int | None,
    threads: int | None,
    quiet: bool,
    as_json: bool,
    **description: Any,
) -> None:
    """Estimate a count that is too large to search, with its standard error."""
    from magicenum.api.estimating import estimate

    problem, progress = read_problem(**description), show_progress(quiet)
    result = estimate(
        problem, unique=unique, seconds=seconds, samples=samples, seed=seed, threads=threads, progress=progress
    )
    if as_json:
        print_json(asdict(result))
    else:
        click.echo(repr(result))
