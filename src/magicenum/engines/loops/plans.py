"""The Plan for a request: built in, newly planned, or rebuilt from a stored cut."""

from functools import lru_cache

from magicenum.algebra.obstacles import find_obstacle
from magicenum.algebra.pool import pool_of
from magicenum.compiler.builtin import find_builtin
from magicenum.compiler.holding import lane_bits
from magicenum.compiler.plan import Goal, Plan
from magicenum.control import Control
from magicenum.engines.base import Request
from magicenum.engines.shards import are_ring_sizes
from magicenum.model.cells import cell_name
from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem

_LIMITED_NODES = 10**8
"""A stream with a limit is planned as if it were no longer than this."""
_FORECAST_SAMPLES = 8192
_STAGES = ((_LIMITED_NODES, 64), (10**10, 4))
"""The nodes that a plan is made for, and the most times that further care has been seen to shorten it."""
_MOST_NODES_PER_SECOND = 2e9
"""In lanes of 32 bits."""


def goal_of(request: Request) -> Goal:
    return "any" if request.verb != "sort" else "sorted_unique" if request.unique else "sorted"


def plan_for(request: Request, control: Control) -> Plan | Impossible | None:
    """None if the request's cut is not one that this release can repeat."""
    problem, goal, cut = request.problem, goal_of(request), request.cut
    # Shards that differ only in their limits must still agree on the pieces.
    limited = request.limit is not None and request.shard[1] == 1
    built_in = find_builtin(problem, goal)
    if cut is None and built_in:
        return built_in.plan
    if cut is None:
        most_a_second = _MOST_NODES_PER_SECOND * 32 / lane_bits(pool_of(problem))
        rival_nodes = request.rival_seconds * request.shard[1] * most_a_second
        if limited:
            return control.during("planning", planned, problem, goal, _LIMITED_NODES)
        return control.during("planning", _in_stages, problem, goal, rival_nodes)

    cells = {cell_name(cell): cell for cell in range(problem.size)}
    try:
        loops = tuple(cells[name] for name in cut["loops"])
        split = None if cut["split"] is None else cells[cut["split"]]
        if cut["depth"] not in range(len(loops) + 1) or not are_ring_sizes(cut["seats"], cut["depth"] + 1):
            return None
    except (KeyError, TypeError):
        return None
    # A count need not wait for the planner. A stream does, as the order of its squares follows the forecast.
    usual = plan_for(request._replace(cut=None), control) if built_in or request.verb != "count" else None
    if isinstance(usual, Plan) and (usual.loops, usual.split) == (loops, split):
        return usual
    return control.during("planning", _rebuilt, problem, goal, loops, split)


def _in_stages(problem: Problem, goal: Goal, rival_nodes: float) -> Plan | Impossible:
    """With more care only while the plan could still win. So a winner is the same whatever its rival.

    The compiler takes no more care past 1e14 nodes, as such a search is refused.
    """
    for most_nodes, gain in _STAGES:
        plan = planned(problem, goal, most_nodes)
        if isinstance(plan, Impossible) or not 10 * most_nodes <= plan.forecast.nodes <= min(gain * rival_nodes, 1e14):
            return plan
    return planned(problem, goal)


@lru_cache(maxsize=32)
def planned(problem: Problem, goal: Goal = "any", most_nodes: int | None = None) -> Plan | Impossible:
    if obstacle := find_obstacle(problem):  # It does not wait for NumPy.
        return obstacle
    from magicenum.algebra.system import linear_system
    from magicenum.compiler.pipeline import Compiler

    system = linear_system(problem)
    return system if isinstance(system, Impossible) else Compiler(system, goal).best_plan(most_nodes)


@lru_cache(maxsize=1)
def _rebuilt(problem: Problem, goal: Goal, loops: tuple[int, ...], split: int | None) -> Plan | Impossible | None:
    from magicenum.algebra.system import linear_system
    from magicenum.compiler.layout import independent_cells
    from magicenum.compiler.pipeline import Compiler

    system = linear_system(problem)
    if isinstance(system, Impossible):
        return system
    if independent_cells(system, loops) != loops:
        return None
    compiler = Compiler(system, goal)
    plan = compiler.plan(loops, samples=_FORECAST_SAMPLES)
    if split is not None and not (compiler.complement and len(plan.group.orbit(split)) == 1):
        return None
    return plan._replace(split=split)
