"""A problem made ready to search, and the choice of its engine."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from magicenum import _native
from magicenum.algebra.formula import Formula
from magicenum.algebra.group import Group
from magicenum.algebra.obstacles import find_obstacle
from magicenum.algebra.pool import Pool
from magicenum.compiler.builtin import find_builtin
from magicenum.compiler.holding import Style
from magicenum.compiler.plan import Goal, Plan
from magicenum.engines.loops.kernel import LoopEngine, predicted_seconds
from magicenum.model.errors import EnvironmentFailure, Impossible, InputError, TooLargeError, unknown_name
from magicenum.model.problem import Problem, highest_power
from magicenum.search.choose_series import series_engine
from magicenum.search.engine import Engine

ENGINES = ("auto", "loops", "table", "series")
WORTH_COMPILING_SECONDS = 5.0
"""A compile takes about three seconds, and saves at least half of the table kernel's time."""
HOPELESS_SECONDS = 1e7
_LIMITED_NODES = 10**8
"""A stream with a limit is planned as if it were no longer than this."""
_PLANS_KEPT = 32
_plans: dict[tuple[Problem, Goal, bool], Plan | Impossible] = {}


class Job(NamedTuple):
    problem: Problem
    engine: Engine
    engine_name: str
    """The one in use: loops, table, series or sieve."""
    pool: Pool
    group: Group
    magic_sum: Formula | None
    predicted_squares: int
    """A rough figure; 0 also stands for "too rare to sample"."""
    built_in: bool

    @property
    def is_brief(self) -> bool:
        """Whether it is sure to end before a thread could start."""
        return self.built_in and self.engine.seconds < 1e-3


def make_job(
    problem: Problem,
    engine: str = "auto",
    goal: Goal = "any",
    limit: int | None = None,
    tick: Callable[[], object] = lambda: None,
) -> Job | Impossible:
    """`limit` is how many squares will be wanted, if not all. The choice never depends on threads or on the cache."""
    if engine not in ENGINES:
        raise unknown_name("engine", engine, ENGINES)
    if engine in ("loops", "table") and highest_power(problem) > 1:
        raise InputError(f"The {engine} engine takes linear equations only; a multimagic family needs --engine series.")
    if engine in ("auto", "series") and goal == "any" and (series := series_engine(problem, engine == "series")):
        return _series_job(problem, series)

    built_in = find_builtin(problem, goal)
    plan = built_in.plan if built_in else planned(problem, goal, limit is not None, tick)
    if isinstance(plan, Impossible):
        return plan
    if built_in and engine != "table":
        loops = _builtin_engine(problem, goal, _native.instruction_set())
    elif engine == "auto" and goal == "any" and (sieve := _sieve_engine(problem, plan, limit)):
        return Job(problem, sieve, "sieve", plan.pool, plan.group, plan.magic_sum, plan.predicted_squares, False)
    else:
        loops = _loop_engine(plan, engine, limit)
    name = "table" if loops.kernel is None else "loops"
    return Job(problem, loops, name, plan.pool, plan.group, plan.magic_sum, plan.predicted_squares, bool(built_in))


def planned(
    problem: Problem, goal: Goal = "any", limited: bool = False, tick: Callable[[], object] = lambda: None
) -> Plan | Impossible:
    plan = _plans.get((problem, goal, limited)) or find_obstacle(problem)  # Neither waits for SymPy.
    if plan is None:
        from magicenum.algebra.system import prepare
        from magicenum.compiler.pipeline import Compiler

        system = prepare(problem)
        most_nodes = _LIMITED_NODES if limited else None
        plan = system if isinstance(system, Impossible) else Compiler(system, goal).best_plan(most_nodes, tick=tick)
        if len(_plans) >= _PLANS_KEPT:
            _plans.clear()
        _plans[problem, goal, limited] = plan
    return plan


def fastest_style() -> Style:
    return Style(lanes=_native.instruction_set() == "avx2")


@cache
def _builtin_engine(problem: Problem, goal: Goal, variant: str) -> LoopEngine:
    built_in = find_builtin(problem, goal)
    assert built_in and isinstance(built_in.plan, Plan)
    return LoopEngine(built_in.plan, built_in.kernel, Style(lanes=variant == "avx2"))


def _loop_engine(plan: Plan, engine: str, limit: int | None) -> LoopEngine:
    from magicenum.compiler.build import load_kernel

    style = fastest_style()
    if engine == "loops":
        return LoopEngine(plan, load_kernel(plan, style), style)
    if engine == "auto" and WORTH_COMPILING_SECONDS < _table_seconds(plan, limit) < HOPELESS_SECONDS:
        with suppress(EnvironmentFailure, TooLargeError):
            return LoopEngine(plan, load_kernel(plan, style), style)
    return LoopEngine(plan)


def _sieve_engine(problem: Problem, plan: Plan, limit: int | None) -> Engine | None:
    """It takes about as long as a compile does, so it is used wherever it can take a compile's place."""
    if _table_seconds(plan, limit) <= WORTH_COMPILING_SECONDS:
        return None
    from magicenum.search.sieve import SieveEngine, sieve_tests

    if (tests := sieve_tests(problem, plan)) is None:
        return None
    whole = make_job(Problem(problem.order))
    assert isinstance(whole, Job)
    return SieveEngine(problem, plan, tests, whole.engine, whole.group)


def _table_seconds(plan: Plan, limit: int | None) -> float:
    wanted = limit / plan.predicted_squares if limit is not None and limit < plan.predicted_squares else 1
    return wanted * predicted_seconds(plan, None)


def _series_job(problem: Problem, engine: Engine) -> Job | Impossible:
    if built_in := find_builtin(problem):
        plan = built_in.plan
        if isinstance(plan, Impossible):
            return plan
        return Job(problem, engine, "series", plan.pool, plan.group, plan.magic_sum, plan.predicted_squares, True)

    from magicenum.algebra.symmetry import Symmetry
    from magicenum.algebra.system import prepare

    system = prepare(problem)
    if isinstance(system, Impossible):
        return system
    return Job(problem, engine, "series", system.pool, Symmetry(system).group(()), system.magic_sum, 0, False)
