"""What count, stream, sample and merge share: --shard, --checkpoint and --dask, and how a count is shown."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from magicenum.api.counting import in_order
from magicenum.cli.options import Decorator, together
from magicenum.cli.output import notice, print_json, print_table
from magicenum.model.errors import InputError, quoted
from magicenum.search.counting import Tally
from magicenum.search.settings import Settings, with_shard


def _parse_shard(context: click.Context, option: Any, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*([0-9]{1,30})\s*/\s*([0-9]{1,30})\s*", text)):
        raise InputError(f"--shard needs the form I/N, such as 0/8, not {quoted(text)}.")
    return int(match[1]), int(match[2])


dask_option: Decorator = click.option(
    "--dask", metavar="ADDRESS", help="Search on the workers of this Dask scheduler, such as tcp://127.0.0.1:8786."
)
long_run_options = together(
    click.option("--shard", metavar="I/N", callback=_parse_shard, help="Do only part I, from 0, of N."),
    click.option("--checkpoint", metavar="FILE", help="Save here every second, and resume from here if it exists."),
    dask_option,
)


def output_path(output: str | None, settings: Settings) -> str | None:
    """The path with {shard} filled in. Its faults are found now, and not after hours of searching."""
    if output is None or output == "-":
        return output
    from magicenum.formats.files import explaining_failure, is_device_or_pipe, writable_target

    output = with_shard(output, settings.shard)
    if not is_device_or_pipe(output):
        with explaining_failure(repr(output)):
            target = writable_target(output)
        if settings.checkpoint is not None and target == Path(os.path.realpath(settings.checkpoint)):
            raise InputError("The output and the checkpoint must be different files.")
    return output


@contextmanager
def long_run(settings: Settings, dask: str | None, quiet: bool) -> Iterator[Settings]:
    """The settings to search with, connected to the cluster if there is one."""
    try:
        if dask is None:
            yield settings
        else:
            from magicenum.search.cluster import connected

            with connected(dask, settings, (lambda sentence: None) if quiet else notice) as on_cluster:
                yield on_cluster
    except KeyboardInterrupt:
        if settings.checkpoint is not None and Path(settings.checkpoint).exists() and not quiet:
            notice(f"The search is saved in {settings.checkpoint!r}, and the same command goes on from there.")
        raise


def print_count(counts: Tally, unique: bool, by: str | None, as_json: bool, **extras: object) -> None:
    total = sum(counts.values())
    if as_json:
        table = {} if by is None else {"by": by, "counts": {str(value): n for value, n in in_order(counts).items()}}
        print_json({"count": total, "unique": unique, **extras, **table})
    elif by is not None:
        print_table((by, "count"), in_order(counts).items(), ">>")
    else:
        click.echo(total)
