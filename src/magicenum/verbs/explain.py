"""explain: what each engine makes of a problem, and which are chosen."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Unpack

from magicenum.algebra.pool import require_values
from magicenum.control import Control
from magicenum.engines import choose
from magicenum.engines.base import Request
from magicenum.engines.guesses import LAST_RESORT
from magicenum.engines.questions import Over
from magicenum.formats.measurements import rough_seconds
from magicenum.formats.tables import format_table
from magicenum.model.durations import rough_duration
from magicenum.model.endless import first_values
from magicenum.model.errors import EnvironmentFailure, Impossible, InputError, TooLargeError, unknown_name
from magicenum.model.problem import FamilyLike, Problem, as_problem_of_any_order, require_searchable, restated
from magicenum.run.job import best_offer, count_motions, narrowed
from magicenum.verbs.options import SearchOptions, Settings, documents, make_settings, settings_of
from magicenum.verbs.requests import request_for
from magicenum.verbs.sequence import question_for, sequence_problem, way_to_formula

_IN_PIECES: dict[str, Literal["count", "stream", "sample"]] = {"count": "count", "stream": "stream", "sample": "sample"}
_IN_TURNS: dict[str, Literal["find", "estimate"]] = {
    "complete": "find",
    "solve": "find",
    "puzzle": "find",
    "optimize": "find",
    "make": "find",
    "estimate": "estimate",
}
_VERBS = (*_IN_PIECES, *_IN_TURNS, "sequence")
_PATIENCE_SECONDS = 16.0
"""Engines plan as if the best offer were at least this, so that they give a forecast even when they cannot win."""


class _Row(NamedTuple):
    engine: str
    accepts: bool
    reason: str | None
    seconds: float | None
    chosen: bool


class Explanation(list[dict[str, Any]]):
    """A dict for each engine, with the keys engine, accepts, reason, seconds and chosen. It prints as a table."""

    def __repr__(self) -> str:
        rows = [
            (row["engine"], _forecast(row["seconds"]), "chosen" if row["chosen"] else "yes" if row["accepts"] else "no")
            for row in self
        ]
        table = format_table(("engine", "CPU time", "takes it"), rows, "<><")
        reasons = dict.fromkeys(row["reason"] for row in self if row["reason"])
        notes = (f"{', '.join(row['engine'] for row in self if row['reason'] == text)}: {text}" for text in reasons)
        return "\n".join([table, *([""] if reasons else []), *notes])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))


@documents(SearchOptions)
def explain(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    verb: str = "count",
    unique: bool = False,
    where: str | None = None,
    by: str | Sequence[str] | None = None,
    over: Literal["sum", "largest"] | None = None,
    memory: float | None = None,
    **options: Unpack[SearchOptions],
) -> Explanation:
    """Which engines would take the problem, why the others would not, and which are chosen.

    It is a list with a dict for each engine: its name as "engine", whether it "accepts" the problem, a "reason" or
    None, the predicted CPU "seconds" or None, and whether it is "chosen". The other arguments are those of `count_by`.

    verb: count, stream or sample, which choose one engine; or complete, solve, puzzle, optimize, make or estimate,
          where all that are chosen take turns, and there is no forecast; or sequence, whose forecast is for a formula.
          If make needs no search, the one dict names its method in place of an engine.
    over: as for `sequence`.
    """
    settings = settings_of(options)._replace(memory=make_settings(memory=memory).memory)
    rules = (sequence_problem if verb == "sequence" else as_problem_of_any_order)(problem, family)
    return run_explain(rules, verb, unique, settings, where, by, over)


def run_explain(
    problem: Problem,
    verb: str,
    unique: bool,
    settings: Settings,
    where: str | None = None,
    by: str | Sequence[str] | None = None,
    over: Over | None = None,
) -> Explanation:
    control = settings.control
    if not (isinstance(verb, str) and verb in _VERBS):
        raise unknown_name("choice of engines for", verb, _VERBS)
    if verb not in ("complete", "optimize", "make", "estimate"):
        require_searchable(problem)
    if (by and verb != "count") or (where and verb not in _IN_PIECES):
        raise InputError("explain takes --by only for count, and --where only for count, stream and sample.")
    if over and verb != "sequence":
        raise InputError("explain takes --over only for sequence.")
    if unique:
        count_motions(problem, control)
    if verb in _IN_PIECES:
        request = request_for(problem, _IN_PIECES[verb], settings, unique, where=where, by=by or None)
        if isinstance(narrower := narrowed(request, control), Impossible):
            reason = f"There are no squares, because {narrower.reason}."
            return Explanation(_Row(name, True, reason, 0.0, False)._asdict() for name in choose.ENGINES)
        best = best_offer(request := choose.by_name(narrower[0], control), control)
        if not isinstance(best.search, Impossible):
            request = request._replace(problem=best.search.request.problem, where=best.search.request.where)
        rows = [_offered(name, request, control, best) for name in choose.ENGINES]
    elif verb == "sequence":
        rows = _for_a_sequence(problem, over or "sum", unique, settings)
    elif verb == "make" and (method := _method_of_make(problem)):
        rows = [_Row(method, True, "It is a construction, so no engine is asked.", None, True)]
    else:
        require_values(problem)
        choose.able_to(_IN_TURNS[verb], problem)  # It refuses what no engine takes.
        rows = [_in_turns(name, problem, verb, control) for name in choose.ENGINES]
    return Explanation(row._asdict() for row in rows)


def _method_of_make(problem: Problem) -> str | None:
    from magicenum.verbs.make import construction_for

    order, families, figure = None if problem.figure else problem.order, problem.families, problem.figure
    if not (figure or (order and families)) or problem != Problem(order, families, figure=figure):
        raise InputError("For make, explain takes only an order or a figure, and families; complete takes other rules.")
    method = construction_for(order, None, families, None, figure).method
    return method.name if method else None


def _for_a_sequence(problem: Problem, over: Over, unique: bool, settings: Settings) -> list[_Row]:
    question = question_for(problem, over, unique, settings)
    term = restated(problem, values=first_values(problem.endless, problem.size + 1)) if problem.endless else problem

    def row(name: str) -> _Row:
        if "formula" in choose.find_engine(name).abilities:
            try:
                seconds = way_to_formula(question, settings).seconds
            except (InputError, TooLargeError, EnvironmentFailure) as error:
                return _Row(name, False, str(error), None, False)
            reason = "Its formula gives the terms, unless it is quicker to count those that are wanted."
            return _Row(name, True, reason, seconds, True)
        if refusal := choose.refusal(name, Request(term)):
            return _Row(name, False, str(refusal), None, False)
        return _Row(name, True, "It counts a term, if `count` would choose it for that term.", None, False)

    return [*map(row, choose.ENGINES)]


def _in_turns(name: str, problem: Problem, verb: str, control: Control) -> _Row:
    from magicenum.engines.weights import Survey
    from magicenum.run.listed import LISTING_SECONDS, may_be_listed

    task, engine = _IN_TURNS[verb], choose.find_engine(name)
    if inability := choose.inability(name, problem, task):
        may_list = task == "find" and may_be_listed(problem) and "list" in engine.abilities
        if not may_list or "find" in choose.find_engine(engine.algorithm).abilities:
            return _Row(name, False, str(inability), None, False)
        if refusal := choose.refusal(name, Request(problem, "sample")):
            return _Row(name, False, str(refusal), None, False)
        reason = f"After {LISTING_SECONDS:g} s it may take over, if it is the quickest to list the squares."
        return _Row(name, True, reason, None, False)
    team = engine.teams[task](Survey(task, problem, 0, control))[0]
    if isinstance(formed := team.form(), str):
        return _Row(name, False, f"It cannot take {formed}.", None, False)
    if isinstance(formed, Impossible):
        reason = f"There are no squares, because {formed.reason}."
    elif task == "estimate":
        reason = "The estimators are tried in turn, and the first that is not beaten gives the result."
    else:
        wanted = ["find", "prove none", *(["improve", "bound"] if verb == "optimize" else [])]
        start = f"after {team.joins:g} s" if team.joins else "from the start"
        reason = f"It takes turns {start}, and can: {', '.join(each for each in wanted if each in engine.abilities)}."
    return _Row(name, True, reason, None, True)


def _offered(name: str, request: Request, control: Control, best: choose.Offer) -> _Row:
    if refusal := choose.refusal(name, request):
        return _Row(name, False, str(refusal), None, False)
    chosen, least = name == best.engine, choose.cost(best.search)
    asked = request._replace(rival_seconds=max(least, _PATIENCE_SECONDS))
    try:
        search = best.search if chosen or isinstance(best.search, Impossible) else choose.prepare(name, asked, control)
    except (InputError, TooLargeError) as error:  # Some limits show only in the planning.
        return _Row(name, False, str(error), None, False)
    reason = None
    if isinstance(search, Impossible):
        reason = f"There are no squares, because {search.reason}."
    elif not chosen and choose.find_engine(name).guess(request) == LAST_RESORT:
        reason = "It is a last resort for this job, asked only if no other engine takes it."
    elif not chosen and choose.cost(search) < least:
        reason = f"It is not asked, as the {best.engine} engine is quick enough."
    elif search.memory:
        reason = f"It needs about {search.memory / 1e9:.2g} GB of memory."
    elif search.setup_seconds:
        reason = f"That includes {search.setup_seconds:g} s to compile a kernel, which is then kept."
    return _Row(name, True, reason, choose.cost(search), chosen)


def _forecast(seconds: float | None) -> str:
    return "" if seconds is None else rough_seconds(seconds) if seconds < 120 else rough_duration(seconds)
