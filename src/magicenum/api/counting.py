"""count and count_by."""

import warnings
from fractions import Fraction

from magicenum.compiler.obstacles import Impossible
from magicenum.formats.progress import Report
from magicenum.model.cells import parse_cell
from magicenum.model.errors import InputError
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.search.counting import Tally, count_squares
from magicenum.search.job import Job, make_job
from magicenum.search.settings import Settings, make_settings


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
    """
    settings = make_settings(threads, progress, timeout, force)
    job = open_job(as_problem(problem, family), engine, unique)
    return sum(tally(job, settings, unique).values())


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
) -> dict[int | Fraction, int]:
    """{value: count} for a cell such as "c13" or for the sum "S", in ascending order and without zeros.

    With `unique`, it is the cell of each standard form. The other arguments are those of `count`.
    """
    settings = make_settings(threads, progress, timeout, force)
    problem = as_problem(problem, family)
    unknown = parse_by(by, problem)
    return in_order(tally(open_job(problem, engine, unique), settings, unique, unknown))


def open_job(problem: Problem, engine: str, unique: bool, limit: int | None = None) -> Job | Impossible:
    if unique and problem.order is None:
        raise InputError(f"unique is for squares only, and the shape {list(problem.shape)} is not one.")
    job = make_job(problem, engine, limit=limit)
    if unique and isinstance(job, Job) and problem.size > 1 and (turns := len(job.group.turns)) < 8:
        kept = "none but the identity preserves" if turns == 1 else f"only {turns} preserve"
        warnings.warn(
            f"Of the 8 rotations and reflections, {kept} this problem, so unique merges squares by no others.",
            stacklevel=3,
        )
    return job


def tally(job: Job | Impossible, settings: Settings, unique: bool, by: int | None = None) -> Tally:
    return {} if isinstance(job, Impossible) else count_squares(job, settings, unique, by)


def parse_by(by: str, problem: Problem) -> int:
    return problem.size if str(by).strip().lower() in ("s", "sum") else parse_cell(by, problem.shape)


def in_order(counts: Tally) -> dict[int | Fraction, int]:
    return dict(sorted((value, times) for value, times in counts.items() if value is not None and times))
