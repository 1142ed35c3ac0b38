"""The source of the built-in kernels, for setup.py, and the file of loop orders that it starts from."""

import pickle
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

from magicenum.algebra.elimination import Vector
from magicenum.algebra.system import linear_system
from magicenum.compiler.build import generator_hash
from magicenum.compiler.builtin import BUILT_IN_FAMILIES, BUILT_IN_ORDERS, builtin_name
from magicenum.compiler.emit import emit
from magicenum.compiler.holding import Style
from magicenum.compiler.pipeline import Compiler
from magicenum.compiler.plan import Forecast, Goal, Plan
from magicenum.model.cells import cell_name, parse_cell
from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem

LOOP_ORDERS = Path(__file__).with_name("loop_orders.toml")
_HEADER = """\
# The planner's loop orders for the built-in problems, kept here so that a build is quick and reproducible.
# The sizes are rough samples that only choose among methods. To regenerate: scripts/plan-loop-orders
"""
_SORTED_GOALS: tuple[Goal, ...] = ("sorted", "sorted_unique")
_TOO_MANY_TO_SORT_AT_ONCE = 10**7
_NODES_PER_SQUARE_WORTH_LANES = 100


def builtin_source() -> str:
    """The module `loops`, for every instruction set: the kernels, and their plans for use without planning."""
    plans = _builtin_plans()
    searchable = {name: plan for name, plan in plans.items() if isinstance(plan, Plan)}
    entries = "".join(f"    {name!r}: {pickle.dumps(plan, protocol=5)!r},\n" for name, plan in plans.items())
    # Lanes take most of the time to compile. A sort never counts, and where squares are dense it hardly searches.
    for_sorting = {
        name: Style(
            lanes=plan.forecast.nodes > _NODES_PER_SQUARE_WORTH_LANES * plan.forecast.representatives, counts=False
        )
        for name, plan in searchable.items()
        if name.endswith(_SORTED_GOALS)
    }
    kernels = emit(searchable, Style(lanes=True), for_sorting)
    return f"{kernels}\nGENERATOR_HASH = {generator_hash()!r}\nPLANS = {{\n{entries}}}\n"


def planned_loop_orders() -> str:
    """New contents for the file of loop orders, from the planner's greatest effort."""
    sections = [_HEADER]
    for family, order in product(BUILT_IN_FAMILIES, BUILT_IN_ORDERS):
        if not isinstance(system := linear_system(Problem(order, family)), Impossible):
            plan = Compiler(system).best_plan(thorough=True)
            sections.append(_section(builtin_name(family, order), plan))
            for goal in _SORTED_GOALS if plan.predicted_squares > _TOO_MANY_TO_SORT_AT_ONCE else ():
                sorted_plan = Compiler(system, goal).best_plan(thorough=True)
                sections.append(_section(builtin_name(family, order, goal), sorted_plan))
    return "\n".join(sections)


@cache
def _builtin_plans() -> dict[str, Plan | Impossible]:
    return dict(
        entry for family, order in product(BUILT_IN_FAMILIES, BUILT_IN_ORDERS) for entry in _plans(family, order)
    )


def _plans(family: str, order: int) -> Iterator[tuple[str, Plan | Impossible]]:
    system = linear_system(Problem(order, family), reduced_by_sympy)
    if isinstance(system, Impossible):
        yield builtin_name(family, order), system
        return
    orders = tomllib.loads(LOOP_ORDERS.read_text(encoding="utf-8"))
    goals: list[Goal] = ["any", *(goal for goal in _SORTED_GOALS if builtin_name(family, order, goal) in orders)]
    for goal in goals:
        entry = orders[name := builtin_name(family, order, goal)]
        loops = [parse_cell(cell, (order, order)) for cell in entry["loops"].split()]
        forecast = Forecast(tuple(map(int, entry["nodes"])), int(entry["representatives"]))
        yield name, Compiler(system, goal).plan(loops, forecast)


def reduced_by_sympy(rows: list[Vector]) -> dict[int, Vector] | None:
    """The Reduction for the built-in kernels, whose counts therefore check those of the kernels made at run time."""
    from sympy import Matrix

    keys = sorted({key for row in rows for key in row}, reverse=True)
    reduced, _, pivots = Matrix([[row.get(key, 0) for key in keys] for row in rows]).to_DM().rref_den()
    found = {
        keys[pivots[at]]: {keys[c]: int(entry) for c, entry in row.items()} for at, row in reduced.to_dod().items()
    }
    return None if -1 in found else found


def _section(name: str, plan: Plan) -> str:
    def rough(size: int) -> str:
        return f"{size:.1e}".replace("e+0", "e").replace("e+", "e") if size >= 100 else str(size)

    return (
        f'[{name}]\nloops = "{" ".join(map(cell_name, plan.loops))}"\n'
        f"nodes = [{', '.join(map(rough, plan.forecast.entered))}]\n"
        f"representatives = {rough(plan.forecast.representatives)}\n"
    )
