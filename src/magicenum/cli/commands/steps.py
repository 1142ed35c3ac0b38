from typing import Any

import click

from magicenum.cli.options import json_option
from magicenum.cli.output import print_json
from magicenum.cli.walks import walk_options


@click.command("steps")
@click.argument("order", type=int)
@click.option("-m", "--method", default="step", metavar="METHOD", help="Whose defaults to use: step or knight.")
@walk_options
@json_option
@click.pass_context
def command(context: click.Context, /, order: int, method: str, as_json: bool, **options: Any) -> None:
    """Tell what kind of square a walk gives, without making it."""
    from magicenum.verbs.make import check_steps
    from magicenum.verbs.working import conditions_text

    walk = check_steps(order, method, **options)
    if as_json:
        record = {"order": walk.order, "start": walk.start, "step": walk.step, "break": walk.jump}
        print_json(record | {"families": walk.families, "conditions": [each._asdict() for each in walk.conditions]})
    else:
        click.echo(conditions_text(walk))
    context.exit(0 if walk.families else 1)
