import sys
import time
import warnings
from typing import Any

import click

from magicenum.api.counting import in_order, open_job, parse_by, tally
from magicenum.cli.options import json_option, quiet_option, threads_option, timeout_option
from magicenum.cli.output import notice, print_json, print_table, show_progress
from magicenum.cli.problem import engine_option, force_option, problem_options, read_problem, unique_option
from magicenum.compiler.obstacles import Impossible
from magicenum.search.job import Job
from magicenum.search.settings import make_settings


@click.command("count")
@problem_options
@unique_option
@click.option("--by", metavar="CELL|S", help="Count for each value of a cell, or for each sum.")
@engine_option
@threads_option
@timeout_option
@force_option
@quiet_option
@json_option
def command(
    unique: bool,
    by: str | None,
    engine: str,
    threads: int | None,
    timeout: float | None,
    force: bool,
    quiet: bool,
    as_json: bool,
    **description: Any,
) -> None:
    """Count the squares of an order, a family or a problem of your own."""
    if quiet:
        warnings.simplefilter("ignore")
    settings = make_settings(threads, show_progress(quiet), timeout, force)
    problem = read_problem(**description)
    unknown = None if by is None else parse_by(by, problem)
    job = open_job(problem, engine, unique)
    counts = tally(job, settings, unique, unknown)
    total, seconds = sum(counts.values()), time.monotonic() - settings.started

    if as_json:
        table = {} if by is None else {"by": by, "counts": {str(value): n for value, n in in_order(counts).items()}}
        print_json({"count": total, "unique": unique, "seconds": round(seconds, 6), **table})
    elif by is not None:
        print_table((by, "count"), in_order(counts).items(), ">>")
    else:
        click.echo(total)
    if isinstance(job, Impossible) and not quiet:
        notice(f"There are none, because {job.reason}.")
    elif isinstance(job, Job) and not quiet and sys.stderr.isatty():
        click.echo(f"{_both_conventions(job, total, unique)}; {seconds:.2f} s", err=True)


def _both_conventions(job: Job, total: int, unique: bool) -> str:
    turns = len(job.group.turns)
    if not job.group.includes_turns or turns == 1:
        return f"{total:,} {'unique' if unique else 'in all'}"
    everything = total * turns if unique else total
    return f"{everything:,} in all, {everything // turns:,} up to rotation and reflection"
