from typing import Any

import click

from magicenum.cli.method import method_options
from magicenum.cli.problem import problem_options, read_problem


@click.command("kernel")
@problem_options
@click.option("--loops", metavar="CELLS", help="The loop order. [default: the planner's]")
@method_options
def command(loops: str | None, symmetry: bool, masks: bool, lanes: bool, plain: bool, **description: Any) -> None:
    """Print the Cython that is generated for a problem."""
    from magicenum.api.profiling import open_compiler, planned_loops
    from magicenum.compiler.emit import emit
    from magicenum.compiler.holding import Style
    from magicenum.compiler.orders import given_order
    from magicenum.model.cells import parse_cells

    problem = read_problem(**description)
    symmetry, masks = symmetry and not plain, masks and not plain
    compiler = open_compiler(problem, False, symmetry, masks)
    if loops is None:
        order = planned_loops(problem, compiler, symmetry and masks)
    else:
        order = given_order(compiler.system, parse_cells(loops, problem.shape))
    click.echo(emit({"search": compiler.plan(order)}, Style(masks, lanes and masks)), nl=False)
