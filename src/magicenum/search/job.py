"""The first step of every verb: from a request to the Search that will answer it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from magicenum.control import Control
from magicenum.engines.base import Listing, Request, Search
from magicenum.engines.choose import choose
from magicenum.model.errors import Impossible, InputError, warn
from magicenum.model.problem import Problem

if TYPE_CHECKING:
    from magicenum.store.checkpoint import Checkpoint


def open_search(request: Request, control: Control, checkpoint: Checkpoint | None = None) -> Search | Impossible:
    """The Search that a checkpoint has begun, or else the cheapest one."""
    problem = request.problem
    require_square(problem, request.unique)
    search = choose(request._replace(cut=checkpoint.cut) if checkpoint else request, control).search
    if request.unique and isinstance(search, Search) and problem.size > 1 and len(search.group.isometries) < 8:
        isometries = len(search.group.isometries)
        kept = "none but the identity preserves" if isometries == 1 else f"only {isometries} preserve"
        warn(f"Of the 8 rotations and reflections, {kept} this problem, so unique merges squares by no others.")
    return search


def open_listing(request: Request, control: Control, checkpoint: Checkpoint | None = None) -> Listing | Impossible:
    """The same, for the verbs that want the squares themselves."""
    search = open_search(request, control, checkpoint)
    assert isinstance(search, Listing | Impossible)
    return search


def require_square(problem: Problem, unique: bool) -> None:
    if unique and problem.order is None:
        raise InputError(f"unique is for squares only, and the shape {list(problem.shape)} is not one.")
