import click

from magicenum.cli.options import json_option


@click.command("merge")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@json_option
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Add up the records of `count --shard`, if all are there."""
    from magicenum.api.merging import merge_files
    from magicenum.cli.long_runs import print_count

    merged = merge_files(files)
    print_count(merged.counts, merged.unique, merged.by, as_json, shards=merged.shards)
