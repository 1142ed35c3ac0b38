import sys
import warnings
from contextlib import closing
from typing import Any

import click

from magicenum.cli.options import output_options, quiet_option, threads_option, timeout_option
from magicenum.cli.output import notice, show_progress
from magicenum.cli.problem import engine_option, force_option, problem_options, read_problem, unique_option


@click.command("stream")
@problem_options
@unique_option
@click.option("--sort", is_flag=True, help="In lexicographic order.")
@click.option("--limit", type=int, metavar="K", help="Stop after K squares.")
@output_options
@engine_option
@threads_option
@timeout_option
@force_option
@quiet_option
def command(
    unique: bool,
    sort: bool,
    limit: int | None,
    format: str | None,
    output: str | None,
    engine: str,
    threads: int | None,
    timeout: float | None,
    force: bool,
    quiet: bool,
    **description: Any,
) -> None:
    """Write the squares of an order, a family or a problem of your own."""
    from magicenum.api.streaming import Stream, value_dtype
    from magicenum.compiler.obstacles import Impossible
    from magicenum.formats.files import is_device_or_pipe, is_standard_stream
    from magicenum.formats.write import choose_format, write_squares
    from magicenum.search.settings import make_settings

    if quiet:
        warnings.simplefilter("ignore")
    format = choose_format(format, output)
    to_file = output is not None and not is_standard_stream(output) and not is_device_or_pipe(output)
    # A bar would be drawn among the squares if they go to the terminal, directly or through a pager.
    own_terminal = to_file or not (sys.stdout.isatty() or (is_standard_stream(output) and not sys.stdout.seekable()))
    settings = make_settings(threads, show_progress(quiet) and own_terminal, timeout, force)
    problem = read_problem(**description)
    stream = Stream(problem, unique, sort, limit, engine, settings)
    if to_file:
        stream.refuse_if_endless()
    assert problem.values
    width = max(len(str(problem.values[0])), len(str(problem.values[-1])))
    with closing(stream.batches(None)) as batches:
        write_squares(batches, problem.shape, output, format, dtype=value_dtype(problem, None), width=width)
    if isinstance(stream.job, Impossible) and not quiet:
        notice(f"There are none, because {stream.job.reason}.")
