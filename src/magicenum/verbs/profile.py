"""profile: what each loop order costs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from magicenum._native import instruction_set
from magicenum.algebra.system import LinearSystem, linear_system
from magicenum.compiler.build import load_kernel
from magicenum.compiler.builtin import find_builtin
from magicenum.compiler.holding import fastest_style
from magicenum.compiler.layout import independent_cells
from magicenum.compiler.orders import random_order
from magicenum.compiler.pipeline import Compiler
from magicenum.compiler.plan import Plan
from magicenum.engines.loops.engine import ENGINE
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.engines.loops.measuring import Measurement, measure
from magicenum.formats.files import PathLike
from magicenum.formats.measurements import rough_count, rough_seconds, with_error
from magicenum.formats.tables import format_table
from magicenum.model.cells import cell_name, parse_cells
from magicenum.model.errors import Impossible, ImpossibleError, InputError, quoted, unknown_name
from magicenum.model.features import first_unhonoured
from magicenum.model.lines import diagonals, lines_of_kinds
from magicenum.model.numbers import time_limit, whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.run.job import require_equal_classes
from magicenum.verbs.options import SearchOptions, documents, settings_of

DEFAULT_SECONDS = 15.0
MAX_RANDOM_ORDERS = 100
CellsLike = str | Iterable[str]
LoopOrder = Sequence[int]


@dataclass(frozen=True)
class LevelProfile:
    cell: str
    forced: tuple[str, ...]
    entered: int
    survivors: int


@dataclass(frozen=True)
class OrderProfile:
    """One loop order. If it is `estimated`, its figures come from samples, and the errors are standard errors."""

    name: str
    loops: tuple[str, ...]
    nodes: int
    seconds: float
    count: int | None
    """None if no sample reached a square."""
    estimated: bool
    nodes_stderr: float
    count_stderr: float
    levels: tuple[LevelProfile, ...]
    engine: str
    """Whose time it is: "table" or "loops"."""


class Profile(tuple[OrderProfile, ...]):
    """The loop orders that were compared."""

    def __repr__(self) -> str:
        summary = format_table(("order", "nodes", "CPU time", "count", ""), map(_summary_row, self), "<>>><")
        if any(row.engine == "table" for row in self):
            summary += "\nThe times are the table kernel's. Compiled loops take about half; --engine loops times those."
        return "\n\n".join([summary, *map(_level_table, self)])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))

    def plot(self, path: PathLike) -> None:
        """Draw the nodes at each depth, on a log scale, as PNG, SVG or PDF. It needs the `plot` extra."""
        from magicenum.formats.plots import Curve, plot_nodes

        plot_nodes([Curve(row.name, [level.entered for level in row.levels], row.estimated) for row in self], path)


@documents(SearchOptions)
def profile(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    loops: CellsLike | Iterable[CellsLike] = (),
    random: int = 0,
    seed: int = 0,
    unique: bool = False,
    symmetry: bool = True,
    masks: bool = True,
    lanes: bool = True,
    seconds: float = DEFAULT_SECONDS,
    engine: str = "auto",
    **options: Unpack[SearchOptions],
) -> Profile:
    """Compare the row-major, diagonals-first and planned loop orders, and any others.

    loops:    an order of your own, such as "c1,c16,c6", or a list of them. Rows complete a short one.
    random:   how many random orders to add.
    symmetry, masks, lanes: with all three off, this is the plain method. Lanes need masks.
    seconds:  an order that would take more CPU time than this is sampled instead.
    engine:   "loops" compiles each order. Otherwise all run on the table kernel, which takes about twice as long.
    """
    settings = settings_of(options)
    budget = time_limit(seconds) or DEFAULT_SECONDS
    seed = whole_number(seed, "The seed", least=0)
    if whole_number(random, "The number of random orders", least=0) > MAX_RANDOM_ORDERS:
        raise InputError(f"At most {MAX_RANDOM_ORDERS} random orders can be compared, not {quoted(random)}.")
    if engine not in ("auto", "loops", "table"):
        raise unknown_name("engine for profiles", engine, ("loops", "table"))
    engine = engine.replace("auto", "table")  # One kernel for all the rows, or their times could not be compared.
    problem = as_problem(problem, family)
    own = [parse_cells(cells, problem.shape) for cells in _each_order(loops)]
    control, rows = settings.control, []
    with control.phase("profiling"):
        compiler = control.during("planning", _compiler, problem, unique, symmetry, masks)
        plans = control.during("planning", _plans, compiler, own, random, seed, symmetry and masks)
        style = fastest_style(compiler.system.pool, instruction_set(), masks, lanes)
        style = style._replace(counters=True, streams=False)
        for name, plan in plans.items():
            compiled = None if engine == "table" else control.during("compiling", load_kernel, plan, style)
            kernel = LoopKernel(plan, compiled, style)
            measured = measure(kernel, budget, settings.threads, seed, control.without_progress())
            rows.append(_row(name, plan, measured, unique, engine))
            control.report(len(rows) / len(plans))
    if len(counts := {row.count for row in rows if not row.estimated}) > 1:
        raise AssertionError(f"Loop orders disagree on the count, which is a fault in magicenum: {counts}.")
    return Profile(rows)


def kernel_source(problem: Problem, loops: str | None, symmetry: bool, masks: bool, lanes: bool) -> str:
    """The Cython that is generated for a loop order, or for the planner's."""
    from magicenum.compiler.emit import emit

    cells = None if loops is None else parse_cells(loops, problem.shape)
    compiler = _compiler(problem, False, symmetry, masks)
    order = _planned_loops(compiler, symmetry and masks) if cells is None else _given_loops(compiler.system, cells)
    return emit({"search": compiler.plan(order)}, fastest_style(compiler.system.pool, "avx2", masks, lanes))


def _compiler(problem: Problem, unique: bool, symmetry: bool, masks: bool) -> Compiler:
    if phrase := first_unhonoured(problem, ENGINE.features):
        raise InputError(f"A profile of loops works on linear equations only, and {phrase} has other rules.")
    if unique:
        require_equal_classes(problem, "A profile of loops")
    if isinstance(system := linear_system(problem), Impossible):
        raise ImpossibleError(f"There is nothing to search, because {system.reason}.")
    return Compiler(system, symmetry=symmetry, masks=masks)


def _plans(compiler: Compiler, own: Sequence[LoopOrder], random: int, seed: int, is_usual: bool) -> dict[str, Plan]:
    """The usual loop orders, the user's own and some random ones, by name."""
    system = compiler.system
    given = {f"custom-{number}": _given_loops(system, cells) for number, cells in enumerate(own, start=1)}
    named = {"row-major": independent_cells(system, ())}
    if order := system.problem.order:
        main, anti = lines_of_kinds([diagonals], order)
        named["diagonals-first"] = independent_cells(system, [*main.cells, *anti.cells])
    named |= {"planned": _planned_loops(compiler, is_usual)} | given
    named |= {f"random-{n}": random_order(system, seed * 1000 + n) for n in range(1, random + 1)}
    return {name: compiler.plan(cells) for name, cells in named.items()}


def _given_loops(system: LinearSystem, cells: LoopOrder) -> tuple[int, ...]:
    """A user's first loops, completed by rows."""
    loops = independent_cells(system, cells)
    for place, cell in enumerate(cells):
        if loops[place : place + 1] != (cell,):
            earlier = ", ".join(map(cell_name, cells[:place]))
            how = f"by the loops before it ({earlier})" if place else "from the start"
            raise InputError(f"Cell {system.formulas.label(cell)} cannot be a loop, as it is forced {how}.")
    return loops


def _planned_loops(compiler: Compiler, is_usual: bool) -> tuple[int, ...]:
    """A built-in order was planned for the usual method, with symmetry and masks."""
    built_in = find_builtin(compiler.system.problem) if is_usual else None
    if built_in and isinstance(built_in.plan, Plan):
        return built_in.plan.loops
    return compiler.best_plan(10**9).loops


def _each_order(loops: CellsLike | Iterable[CellsLike]) -> Iterator[CellsLike]:
    """One order or several: "c1,c2" and ["c1", "c2"] are one; ["c1,c2", "c2,c1"] is two."""
    entries: list[Any] = list(loops) if isinstance(loops, Iterable) and not isinstance(loops, str) else [loops]
    if entries and all(isinstance(entry, str) and entry.isalnum() for entry in entries):
        entries = [entries]
    return iter(entries)


def _row(name: str, plan: Plan, measured: Measurement, unique: bool, engine: str) -> OrderProfile:
    (entered, survived), squares, seconds, errors = measured
    classes = len(plan.group.isometries) if unique else 1
    count = int(squares // classes) if errors is None else round(squares / classes) if squares else None
    levels = tuple(
        LevelProfile(cell_name(level.cell), tuple(map(cell_name, level.cells[1:])), *map(round, nodes))
        for level, *nodes in zip(plan.levels, entered.tolist(), survived.tolist(), strict=True)
    )
    loops, nodes = tuple(level.cell for level in levels), round(entered.sum().item())
    nodes_error, error = errors or (0, 0)
    return OrderProfile(name, loops, nodes, seconds, count, bool(errors), nodes_error, error / classes, levels, engine)


def _summary_row(row: OrderProfile) -> Sequence[str]:
    nodes = with_error(row.nodes, row.nodes_stderr) if row.estimated else rough_count(row.nodes)
    count = "none sampled" if row.count is None else with_error(row.count, row.count_stderr)
    return row.name, nodes, rough_seconds(row.seconds), count, "estimated" if row.estimated else ""


def _level_table(row: OrderProfile) -> str:
    lines = (
        (level.cell, rough_count(level.entered), rough_count(level.survivors), " ".join(level.forced))
        for level in row.levels
    )
    table = format_table(("loop", "entered", "survivors", "forces"), lines, "<>><")
    return f"{row.name}{' (estimated)' * row.estimated}\n{table}"
