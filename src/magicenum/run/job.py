"""The first step of every verb: from a request to the Search that will answer it."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from magicenum.control import Control
from magicenum.engines.base import Listing, Request, Search
from magicenum.engines.choose import HOPELESS_SECONDS, Offer, choose, cost
from magicenum.model.errors import Impossible, InputError, TooLargeError, warn
from magicenum.model.motions import rigid_motions
from magicenum.model.problem import Problem

if TYPE_CHECKING:
    from magicenum.run.store.checkpoint import Checkpoint

_WORTH_WIDENING_SECONDS = 1.0


def open_search(request: Request, control: Control, checkpoint: Checkpoint | None = None) -> Search | Impossible:
    """The Search that a checkpoint has begun, or else the cheapest one."""
    problem = request.problem
    whole = count_motions(problem, control) if request.unique and not request.up_to else 0
    if isinstance(narrower := narrowed(request, control), Impossible):
        return narrower
    request, isometries = narrower
    search = (choose(request._replace(cut=checkpoint.cut), control) if checkpoint else best_offer(request, control))[1]
    if checkpoint and isinstance(search, Search):
        control.during("planning", lambda: search.cut)  # It may take seconds, which a timeout must be able to end.
    if whole and isinstance(search, Search) and (isometries := isometries or len(search.group.isometries)) < whole:
        kept = "none but the identity preserves" if isometries == 1 else f"only {isometries} preserve"
        motions = "permutations that keep the lines" if problem.lines else "rotations and reflections"
        warn(f"Of the {whole:,} {motions}, {kept} this problem, so unique merges squares by no others.")
    return search


def best_offer(request: Request, control: Control) -> Offer:
    """For the request as it is, or else widened. No cut says which, so this is not for a checkpoint or a shard."""
    offer = choose(request, control)
    is_free = request.engine == "auto" and request.shard == (0, 1) and request.verb in ("count", "sample")
    if is_free and request.problem._comparisons and isinstance(search := offer.search, Listing):
        from magicenum.run.narrowing import widened

        is_long = _WORTH_WIDENING_SECONDS < cost(search) < HOPELESS_SECONDS
        if is_long and (wider := control.during("planning", widened, request, search.group.order)):
            with suppress(TooLargeError):
                other = choose(wider._replace(rival_seconds=min(cost(search), request.rival_seconds)), control)
                return other if cost(other.search) < cost(search) / 2 else offer
    return offer


def narrowed(request: Request, control: Control) -> tuple[Request, int] | Impossible:
    """As `narrowing.narrowed`, which a plain request need not wait to import."""
    if not (request.where or request.up_to):
        return request, 0
    from magicenum.run import narrowing

    return control.during("planning", narrowing.narrowed, request)


def open_listing(request: Request, control: Control, checkpoint: Checkpoint | None = None) -> Listing | Impossible:
    """The same, for the verbs that want the squares themselves."""
    search = open_search(request, control, checkpoint)
    assert isinstance(search, Listing | Impossible)
    if isinstance(search, Listing) and search.request.where:
        from magicenum.engines.sifted import Sifted

        return Sifted.of(search)
    return search


def open_share(request: Request, control: Control) -> Search | Impossible:
    """The same, for a shard whose caller wants a count and has nowhere to keep residues."""
    search = open_search(request, control)
    if not (isinstance(search, Search) and search.recipe and search.is_shared):
        return search
    if request.engine == "auto":
        with suppress(TooLargeError):  # Only the engines that list can sample, and their pieces have counts.
            if cost(listing := choose(search.request._replace(verb="sample"), control).search) < HOPELESS_SECONDS:
                return listing
    raise InputError(
        "A shard of this count has residues and no count of its own; "
        "give each shard a checkpoint, and pass those to merge."
    )


def count_motions(problem: Problem, control: Control) -> int:
    """How many permutations `unique` would merge squares by, if no clue or rule were in the way."""
    if problem.lines:
        from magicenum.algebra.symmetry import symmetries_of_lines

        if (count := control.during("planning", symmetries_of_lines, problem).order) > sys.maxsize:
            raise TooLargeError("More than 2^63 permutations keep these lines, which is the limit for unique.")
        return count
    if problem.figure:
        return len(rigid_motions(problem))
    if problem.order is None:
        raise InputError(f"unique is for squares only, or a figure or lines; the shape {list(problem.shape)} is none.")
    return 8 if problem.size > 1 else 1


def require_equal_classes(problem: Problem, subject: str) -> None:
    """For a verb that gets its unique counts by dividing."""
    count_motions(problem, Control())  # It refuses what has no `unique`.
    if problem.repeats or len(set(problem.values or ())) < len(problem.values or ()):
        raise InputError(f"{subject} can give unique counts only for squares of distinct values.")
