import platform

import click

from magicenum.cli.options import json_option
from magicenum.cli.output import print_json


@click.command("info")
@json_option
def command(as_json: bool) -> None:
    """Show the version, the kernels in use and the cache folder."""
    from importlib.metadata import version

    from magicenum._native import instruction_set
    from magicenum.compiler.build import c_compiler, cache_folder
    from magicenum.search.settings import available_cores

    facts = {
        "version": version("magicenum"),
        "python": platform.python_version(),
        "kernel": instruction_set(),
        "threads": available_cores(),
        "compiler": " ".join(c_compiler() or ()) or None,
        "cache": str(cache_folder()),
    }
    if as_json:
        print_json(facts)
    else:
        for name, fact in facts.items():
            click.echo(f"{name:<9} {fact or 'none found'}")
