"""The one list of engines, and the choice among them."""

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from magicenum.algebra.pool import require_values
from magicenum.control import Control
from magicenum.engines.base import Ability, Engine, Listing, Request, Search
from magicenum.engines.guesses import AT_ONCE
from magicenum.model.errors import Impossible, InputError, MagicEnumError, TooLargeError, unknown_name
from magicenum.model.features import first_unhonoured
from magicenum.model.problem import Problem

ENGINES = (
    "loops",
    "table",
    "series",
    "coefficient",
    "cone",
    "fixed",
    "rising",
    "swaps",
    "digits",
    "propagate",
)
"""Each is a folder whose `engine.py` has an ENGINE. It is imported only when it is asked."""
_COVERED = {"propagate": ("fixed", "propagate")}
"""The two name their cuts alike, and shards and checkpoints that were begun under the one name may be either's."""
_TASKS: dict[Ability, str] = {
    "count": "count squares",
    "unique": "count with --unique",
    "by": "count with --by",
    "evaluate": "work an expression out on each square",
    "list": "stream squares",
    "sort": "sort squares",
    "find": "look for one square",
    "prove none": "prove that there is no square",
    "improve": "improve a square",
    "bound": "bound the best value",
    "estimate": "estimate a count",
    "draw": "draw squares without counting them",
    "formula": "derive a formula",
}
_NEEDED: dict[str, Ability] = {"count": "count", "sample": "list", "stream": "list", "sort": "sort"}

HOPELESS_SECONDS = 1e7
"""Nobody reads a stream that long to its end, so only the wait for its first squares matters."""


class Offer(NamedTuple):
    engine: str
    search: Search | Impossible


_brief_offers: dict[Request, Offer] = {}
"""Choosing would take longer than these searches do. They are of the few built-in problems."""


def find_engine(name: str) -> Engine:
    path = f"magicenum.engines.{name}.engine"
    engine: Engine = getattr(sys.modules.get(path), "ENGINE", None) or import_module(path).ENGINE  # Turns ask often.
    return engine


def choose(request: Request, control: Control) -> Offer:
    """The cheapest engine that takes the request. The choice never depends on threads or on the kernel cache."""
    if (named := by_name(request, control)) is request:
        return _choose(request, control)
    if request.cut is None:
        return _choose(named, control)
    with suppress(InputError, TooLargeError):  # A checkpoint may have been cut for the equations as they were typed.
        if isinstance((offer := _choose(named, control)).search, Search):
            return offer
    return _choose(request, control)


def by_name(request: Request, control: Control) -> Request:
    """The same request, with whatever families and clues its problem's equations spell out."""
    if not request.problem._equations:
        return request
    from magicenum.algebra.recognition import recognised

    problem = control.during("planning", recognised, request.problem)
    return request if problem == request.problem else request._replace(problem=problem)


def _choose(request: Request, control: Control) -> Offer:
    if request.cut is None and (known := _brief_offers.get(request)):
        return known
    if tried := _unlisted(request, control) or _tried(request, control):
        return tried
    best = _cheapest(request, control)
    if (
        request.cut is None
        and request.limit is None
        and request.shard == (0, 1)
        and isinstance(best.search, Search)
        and best.search.is_brief
    ):
        _brief_offers[request] = best
    return best


def able_to(ability: Ability, problem: Problem, engine: str = "auto") -> dict[str, Engine]:
    """The engines that have the ability and honour the problem, of those that the user's choice leaves open.

    If there is none, the error is that of the last one which has the ability.
    """
    names = _named(engine)
    having = (name for name in names if ability in find_engine(name).abilities)
    if able := {name: find_engine(name) for name in having if not inability(name, problem)}:
        return able
    nearest = max(reversed(names), key=lambda name: ability in find_engine(name).abilities)
    raise inability(nearest, problem, ability) or AssertionError


def unhonoured_by(ability: Ability, problem: Problem, engine: str = "auto") -> dict[str, str]:
    """For each engine that has the ability but does not honour the problem, the phrase for what it cannot take."""
    engines = {name: find_engine(name) for name in _named(engine) if ability in find_engine(name).abilities}
    return {name: phrase for name, each in engines.items() if (phrase := first_unhonoured(problem, each.features))}


def inability(name: str, problem: Problem, *abilities: Ability) -> InputError | None:
    """The error for an ability that the engine lacks, or for a feature of the problem that it does not honour."""
    engine = find_engine(name)
    if lacking := [ability for ability in abilities if ability not in engine.abilities]:
        return InputError(f"The {name} engine cannot {_TASKS[lacking[0]]}; it {engine.scope}.")
    if phrase := first_unhonoured(problem, engine.features):
        return InputError(f"The {name} engine cannot search {phrase}; it {engine.scope}.")
    return None


def refusal(name: str, request: Request) -> MagicEnumError | None:
    """Why the engine will not take the request, if it will not."""
    wanted = {_NEEDED[request.verb]: True, "unique": request.unique, "by": request.by is not None}
    wanted["evaluate"] = bool(request.where or (request.by and request.linear_key is None))
    return inability(name, request.problem, *filter(wanted.get, wanted)) or find_engine(name).refusal(request)


def prepare(name: str, request: Request, control: Control) -> Search | Impossible:
    search = find_engine(name).prepare(request, control)
    if search is None:
        raise _cannot_repeat()
    if request.cut and isinstance(search, Search) and control.during("planning", lambda: search.cut) != request.cut:
        raise _cannot_repeat()
    is_counted = request.verb in ("count", "sample") and cost(search) <= HOPELESS_SECONDS
    if is_counted and isinstance(search, Listing) and search.looks_at_squares and not search.is_brief:
        # No engine's own forecast includes working expressions out on its squares.
        search.seconds += request.slowness * control.during("planning", search.sieve(search.group).forecast)
    return search


def cost(search: Search | Impossible) -> float:
    """The predicted CPU time until the caller has what it wants."""
    if isinstance(search, Impossible):
        return 0.0
    seconds, limit = search.seconds, search.request.limit
    if isinstance(search, Listing) and search.request.verb in ("stream", "sort"):
        seconds *= limit / search.squares if limit is not None and limit < search.squares else 1
        seconds = min(seconds, HOPELESS_SECONDS)
    return search.setup_seconds + seconds


def named_engines(request: Request) -> Iterator[str]:
    """Those that the user's choice, and a checkpoint's cut, leave open."""
    names = _named(request.engine)
    if request.cut is None:
        return iter(names)
    algorithm = request.cut["algorithm"]
    if readers := [name for name in names if find_engine(name).algorithm == algorithm]:
        return iter(readers)
    if algorithm not in ENGINES:
        raise _cannot_repeat()
    raise InputError(f"The checkpoint was made by the {algorithm} engine, so --engine {request.engine} cannot go on.")


def _named(engine: str) -> tuple[str, ...]:
    if engine != "auto" and engine not in ENGINES:
        raise unknown_name("engine", engine, ("auto", *ENGINES))
    return ENGINES if engine == "auto" else _COVERED.get(engine, (engine,))


def _unlisted(request: Request, control: Control) -> Offer | None:
    """A sum that leaves too many endless values to list is for an engine that needs no list, if one takes it."""
    if request.problem.endless and isinstance(request.problem.sum, int):
        for name in named_engines(request):
            if not (error := refusal(name, request)):
                return Offer(name, prepare(name, request, control))
            if not isinstance(error, InputError):
                raise error
    return None


def _tried(request: Request, control: Control) -> Offer | None:
    """Clues can leave so little to search that a short trial ends the job. Shards must agree, so they make none."""
    if request.problem.clues and request.engine == "auto" and request.cut is None and request.shard == (0, 1):
        require_values(request.problem)
        for name in ENGINES:
            if not inability(name, request.problem) and (search := find_engine(name).trial(request, control)):
                return Offer(name, search)
    return None


def _cheapest(request: Request, control: Control) -> Offer:
    """Engines plan in the order of their guesses, for as long as those are better than the best offer."""
    names = list(named_engines(request))
    require_values(request.problem)
    is_hasty = request.verb == "count" and request.cut is None
    offers: dict[str, Search | Impossible] = {}
    errors: dict[str, MagicEnumError] = {}
    too_large: list[str] = []
    enough = math.inf

    def against(rivals: Iterable[str]) -> Request:
        return request._replace(rival_seconds=min([request.rival_seconds, *(cost(offers[name]) for name in rivals)]))

    for guess, name in _by_guess(names, request):
        if guess >= enough and (offers or too_large):
            break
        asked = against(offers)
        if find_engine(name).plans_in_stages:
            asked = request._replace(rival_seconds=0) if is_hasty else request
        if error := refusal(name, asked):
            errors[name] = error
            continue
        try:
            offers[name] = search = prepare(name, asked, control)
        except TooLargeError as error:  # Some limits show only in the planning.
            errors[name] = error
            too_large.append(name)
            continue
        if isinstance(search, Impossible) or search.is_brief:
            return Offer(name, search)
        # A limit does not end the asking, so that it seldom changes which squares come first.
        enough = min(enough, max(cost(search), search.seconds))
    if not offers:
        raise errors[min(too_large, key=names.index, default=names[-1])]
    staged = [name for name in offers if is_hasty and find_engine(name).plans_in_stages]
    for name in staged:
        offers[name] = prepare(name, against(offers.keys() - staged), control)
    return min((Offer(name, offers[name]) for name in names if name in offers), key=lambda offer: cost(offer.search))


def _by_guess(names: list[str], request: Request) -> Iterator[tuple[float, str]]:
    """An engine that is ready at once does not wait for the rest to be imported."""
    later = []
    for name in names:
        if (guess := find_engine(name).guess(request) if names[1:] else AT_ONCE) <= AT_ONCE:
            yield AT_ONCE, name
        else:
            later.append((guess, name))
    yield from sorted(later, key=lambda guessed: guessed[0])


def _cannot_repeat() -> InputError:
    return InputError(
        "The checkpoint cuts the search in a way that this release cannot repeat; "
        "finish it with the release that made it."
    )
