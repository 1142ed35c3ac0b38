"""count and count_by: how many squares there are."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Unpack

from magicenum.control import Control
from magicenum.engines.base import Key, Request, Search
from magicenum.engines.choose import ENGINES, choose, cost, find_engine
from magicenum.engines.guesses import AT_ONCE
from magicenum.model.errors import EnvironmentFailure, Impossible, InputError, TooLargeError
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.run.job import open_search
from magicenum.run.totals import Counted as Counted
from magicenum.run.totals import count_pieces, count_search
from magicenum.verbs.options import CountOptions, Settings, documents, settings_of
from magicenum.verbs.requests import UpTo, request_for


@documents(CountOptions)
def count(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    unique: bool = False,
    where: str | None = None,
    up_to: UpTo = (),
    engine: str = "auto",
    verify: bool = False,
    **options: Unpack[CountOptions],
) -> "int | Any":  # Any stands for None, so that a type checker does not make every caller test for it.
    """How many squares there are.

    A shard of a long count may have only residues. With a checkpoint it then returns None, and `merge` adds them up.

    problem:  an order, or a Problem.
    family:   with an order, a family or a list of families that must all hold; "magic" by default.
    unique:   count one square of each class under rotation and reflection.
    where:    a condition such as "det = 0" or "c1 < c2 and not associative"; with `unique`, on the standard form.
    up_to:    "rules", "shifts", "complement" or several: as `unique`, with classes that these motions widen.
    engine:   "auto", or the name of one that `explain` lists.
    verify:   count again in another way, and raise EnvironmentFailure if the two differ.
    """
    settings = settings_of(options, CountOptions)
    request = request_for(as_problem(problem, family), "count", settings, unique, engine, where, up_to)
    counted = run_count(request, verify, settings)
    return counted.total if counted.residues is None else None


@documents(CountOptions)
def count_by(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    by: str | Sequence[str],
    unique: bool = False,
    where: str | None = None,
    up_to: UpTo = (),
    engine: str = "auto",
    verify: bool = False,
    **options: Unpack[CountOptions],
) -> dict[Key, int] | Any:
    """{value: count} for an expression such as "c13", "S" or "rank", in ascending order and without zeros.

    With several expressions the keys are tuples. With `unique`, it looks at each standard form. The other arguments
    are those of `count`.
    """
    settings = settings_of(options, CountOptions)
    request = request_for(as_problem(problem, family), "count", settings, unique, engine, where, up_to, by=by or "")
    counted = run_count(request, verify, settings)
    return counted.table if counted.residues is None else None


def run_count(request: Request, verify: bool, settings: Settings, keeps_record: bool = False) -> Counted:
    if request.up_to and not (request.where or request.by or settings.shard or settings.checkpoint):
        from magicenum.run.classes import class_size

        if size := settings.control.during("planning", class_size, request.problem, request.up_to):
            everything = run_count(request._replace(unique=False, up_to=()), verify, settings)
            return everything._replace(counts={None: everything.total // size}, class_size=None)
    counted = _verified(request, settings) if verify else count_pieces(request, settings, keeps_record)
    return counted._replace(class_size=None) if request.where or request.up_to else counted


def _verified(request: Request, settings: Settings) -> Counted:
    """Both searches are planned before either starts, so that a refusal comes at once."""
    if settings.shard or settings.checkpoint:
        raise InputError("--verify does the whole count twice, so it takes no --shard and no --checkpoint.")
    control = settings.control
    if isinstance(first := open_search(request, control), Impossible):
        return count_search(first, settings)
    settings.refuse_if_endless(cost(first), "spread it over machines with --shard in place of --verify")
    way, second = _second_search(first, control)
    settings.refuse_if_endless(cost(first) + cost(second), "leave out --verify")

    def half(before: float) -> Settings:
        part = Control(progress=lambda done: control.report(before + done / 2))
        return settings._replace(control=part, force=True)  # The length of both has been judged.

    with control.phase("counting twice"):
        counted, again = count_search(first, half(0)), count_search(second, half(0.5))
    if (counted.total, counted.table) != (again.total, again.table):
        found = f"{again.total:,}, not {counted.total:,}" if again.total != counted.total else "another table"
        raise EnvironmentFailure(
            f"A second count, by {way}, gave {found}; magicenum or this machine is at fault, so there is no count."
        )
    return counted._replace(verified_by=way)


def _second_search(first: Search, control: Control) -> tuple[str, Search | Impossible]:
    """Its own second route if it has one, or else the cheapest engine of another algorithm; and a phrase for that."""
    algorithm = control.during("planning", lambda: first.cut["algorithm"])
    if second_route := getattr(first, "second_route", None):
        return f"a second route of the {algorithm} engine", control.during("planning", second_route)
    best, least = None, math.inf
    for name in ENGINES:
        if find_engine(name).algorithm != algorithm and least > AT_ONCE:
            with suppress(InputError, TooLargeError, EnvironmentFailure):  # It does not take this count.
                offer = choose(first.request._replace(engine=name, rival_seconds=least), control)
                if cost(offer.search) < least:
                    best, least = offer, cost(offer.search)
    if best is None:
        raise InputError(f"Only the {algorithm} engine takes this count, and in one way, so --verify has no other.")
    return f"the {best.engine} engine", best.search
