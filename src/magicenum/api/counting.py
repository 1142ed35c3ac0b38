"""count and count_by."""

from fractions import Fraction
from typing import TYPE_CHECKING

from magicenum.algebra.group import Group
from magicenum.model.cells import parse_cell
from magicenum.model.errors import Impossible, InputError, warn
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.progress_bar import Report
from magicenum.search.counting import Counted, Tally, count_squares
from magicenum.search.job import Job, make_job
from magicenum.search.settings import Settings, make_settings

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from magicenum.formats.files import PathLike


def count(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    unique: bool = False,
    threads: int | None = None,
    engine: str = "auto",
    progress: bool | Report = False,
    timeout: float | None = None,
    force: bool = False,
    shard: tuple[int, int] | None = None,
    checkpoint: "PathLike | None" = None,
    executor: "Executor | None" = None,
) -> int:
    """How many squares there are, found by searching.

    problem:  an order, or a Problem.
    family:   with an order, a family or a list of families that must all hold; "magic" by default.
    unique:   count one square of each class under rotation and reflection.
    threads:  by default, the cores that this process may use.
    engine:   "auto", "loops", "table" or "series".
    progress: True for a bar on standard error, or a function to call with the fraction done.
    timeout:  seconds after which to raise TimeLimitError.
    force:    start even if the search is predicted to take over a day.
    shard:    (i, n) counts only part i, from 0, of n parts that add up to the whole.
    checkpoint: a file that is saved every second, and from which the same call resumes.
    executor: a concurrent.futures.Executor, or a Dask client, to search on in place of threads.
    """
    settings = make_settings(threads, progress, timeout, force, shard, checkpoint, executor)
    return sum(run_count(as_problem(problem, family), engine, settings, unique).tally.values())


def count_by(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    by: str,
    unique: bool = False,
    threads: int | None = None,
    engine: str = "auto",
    progress: bool | Report = False,
    timeout: float | None = None,
    force: bool = False,
    shard: tuple[int, int] | None = None,
    checkpoint: "PathLike | None" = None,
    executor: "Executor | None" = None,
) -> dict[int | Fraction, int]:
    """{value: count} for a cell such as "c13" or for the sum "S", in ascending order and without zeros.

    With `unique`, it is the cell of each standard form. The other arguments are those of `count`.
    """
    settings = make_settings(threads, progress, timeout, force, shard, checkpoint, executor)
    problem = as_problem(problem, family)
    unknown = parse_by(by, problem)
    return in_order(run_count(problem, engine, settings, unique, unknown).tally)


def run_count(problem: Problem, engine: str, settings: Settings, unique: bool, by: int | None = None) -> Counted:
    if not settings.is_shared:
        job = open_job(problem, engine, unique, settings)
        return Counted(tally(job, settings, unique, by), job if isinstance(job, Impossible) else job.group)
    from magicenum.search.sharing.counting import count_share

    require_square(problem, unique)
    counted = count_share(problem, engine, settings, unique, by)
    if unique and isinstance(counted.group, Group):
        warn_of_fewer_isometries(problem, counted.group)
    return counted


def open_job(
    problem: Problem, engine: str, unique: bool, settings: Settings, limit: int | None = None
) -> Job | Impossible:
    require_square(problem, unique)
    job = make_job(problem, engine, limit=limit, tick=settings.check_time)
    if unique and isinstance(job, Job):
        warn_of_fewer_isometries(problem, job.group)
    return job


def require_square(problem: Problem, unique: bool) -> None:
    if unique and problem.order is None:
        raise InputError(f"unique is for squares only, and the shape {list(problem.shape)} is not one.")


def warn_of_fewer_isometries(problem: Problem, group: Group) -> None:
    if problem.size > 1 and (isometries := len(group.isometries)) < 8:
        kept = "none but the identity preserves" if isometries == 1 else f"only {isometries} preserve"
        warn(f"Of the 8 rotations and reflections, {kept} this problem, so unique merges squares by no others.")


def tally(job: Job | Impossible, settings: Settings, unique: bool, by: int | None = None) -> Tally:
    return {} if isinstance(job, Impossible) else count_squares(job, settings, unique, by)


def parse_by(by: str, problem: Problem) -> int:
    return problem.size if str(by).strip().lower() in ("s", "sum") else parse_cell(by, problem.shape)


def in_order(counts: Tally) -> dict[int | Fraction, int]:
    return dict(sorted((value, times) for value, times in counts.items() if value is not None and times))
