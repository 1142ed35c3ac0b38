"""The share for a new search, or for one whose cut was stored, perhaps by an earlier release."""

from magicenum.compiler.builtin import find_builtin
from magicenum.compiler.plan import Goal, Plan
from magicenum.engines.loops.kernel import LoopEngine
from magicenum.engines.series.engine import refusal
from magicenum.model.errors import Impossible, InputError, unknown_name
from magicenum.model.problem import Problem, highest_power
from magicenum.search.job import ENGINES, make_job, planned
from magicenum.search.sharing.cut import Cut, cut_loops, plan_digest
from magicenum.search.sharing.share import LoopShare, SeriesShare, Share

_FORECAST_SAMPLES = 8192
_MOST_SERIES_SHARDS = 16
"""With more, the 1,300 pieces of order 5 make shards that can be a fifth off the mean."""


def new_share(
    problem: Problem,
    engine: str,
    shard: tuple[int, int],
    goal: Goal = "any",
    streamed: bool = False,
    limit: int | None = None,
) -> Share | Impossible:
    _check_engine(engine)
    if goal == "any" and _goes_by_series(problem, engine, shard[1], streamed):
        return _series_share(problem, shard)
    # The table kernel's job has the plan, and compiles nothing. A multimagic problem is refused in the user's words.
    job = make_job(problem, "table" if highest_power(problem) == 1 else engine, goal)
    if isinstance(job, Impossible):
        return job
    assert isinstance(job.engine, LoopEngine)
    plan = job.engine.plan
    cut = cut_loops(plan, goal, shard[1], plan.predicted_squares if streamed else 0)
    return LoopShare(problem, cut, shard, plan._replace(cut=cut.depth), engine, limit)


def stored_share(
    problem: Problem, engine: str, shard: tuple[int, int], cut: Cut, streamed: bool = False, limit: int | None = None
) -> Share | Impossible | None:
    """None if this release cannot cut the search in the same way."""
    _check_engine(engine)
    if cut.algorithm == "none":
        share = new_share(problem, engine, shard)
        return share if isinstance(share, Impossible) else None
    if engine != "auto" and (engine == "series") != (cut.algorithm == "series"):
        raise InputError(f"The checkpoint was made by the {cut.algorithm} engine, so --engine {engine} cannot go on.")
    if cut.algorithm == "series":
        share = _series_share(problem, shard)
        return share if isinstance(share, Impossible) or share.cut == cut else None
    plan = _stored_plan(problem, cut, streamed)
    if not isinstance(plan, Plan):
        return plan
    plan = plan._replace(cut=cut.depth)
    return LoopShare(problem, cut, shard, plan, engine, limit) if plan_digest(plan) == cut.digest else None


def cut_of(share: Share | Impossible) -> Cut:
    return Cut("none") if isinstance(share, Impossible) else share.cut


def _check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise unknown_name("engine", engine, ENGINES)


def _goes_by_series(problem: Problem, engine: str, shards: int, streamed: bool) -> bool:
    """Series cannot be cut as finely as loops, so they get only what they do in short pieces, or alone can do."""
    if engine != "auto":
        return engine == "series"
    if highest_power(problem) > 1:
        return True
    if problem.order != 5 or shards > _MOST_SERIES_SHARDS or (streamed and problem.families == ("semimagic",)):
        return False
    return refusal(problem) is None


def _series_share(problem: Problem, shard: tuple[int, int]) -> Share | Impossible:
    job = make_job(problem, "series")
    if isinstance(job, Impossible):
        return job
    share = SeriesShare(problem, Cut("series"), shard)
    share.job = job
    share.cut = Cut("series", digest=share.digest())
    return share


def _stored_plan(problem: Problem, cut: Cut, streamed: bool) -> Plan | Impossible | None:
    # A count need not wait for the planner. A stream does, as the order of its squares follows the forecast.
    built_in = find_builtin(problem, cut.goal)
    usual = built_in.plan if built_in else planned(problem, cut.goal) if streamed else None
    if isinstance(usual, Plan) and (usual.loops, usual.split) == (cut.loops, cut.split):
        return usual

    from magicenum.algebra.system import prepare
    from magicenum.compiler.layout import independent_cells
    from magicenum.compiler.pipeline import Compiler

    system = prepare(problem)
    if isinstance(system, Impossible):
        return system
    if independent_cells(system, cut.loops) != cut.loops:
        return None
    compiler = Compiler(system, cut.goal)
    plan = compiler.plan(cut.loops, samples=_FORECAST_SAMPLES)
    if cut.split is not None and not (compiler.complement and len(plan.group.orbit(cut.split)) == 1):
        return None
    return plan._replace(split=cut.split)
