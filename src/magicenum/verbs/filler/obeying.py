"""One completion that obeys a condition."""

from contextlib import closing

import numpy as np

from magicenum.engines.base import Listing, Request
from magicenum.evaluator.given import value_on
from magicenum.model.errors import Impossible
from magicenum.model.problem import MAX_CELLS, Problem, require_searchable
from magicenum.run.first_squares import different_squares
from magicenum.run.narrowing import narrowed
from magicenum.run.picking import pick_squares
from magicenum.run.settings import Settings
from magicenum.run.stream import Stream
from magicenum.verbs.filler.search import EXHAUSTED, Completion, verify
from magicenum.verbs.requests import request_for

_LONGEST_LISTING = 60.0
"""In CPU seconds. A listing meets squares a thousand times as fast as the finders do, but they are much alike."""


def with_condition(problem: Problem, where: str, settings: Settings) -> Request | Impossible:
    """Its problem has those parts of the condition that can be rules, and its `where` has any others."""
    narrower = narrowed(request_for(problem, "stream", settings, where=where))
    return narrower if isinstance(narrower, Impossible) else narrower.request


def completion_obeying(request: Request, seed: int | None, sort: bool, settings: Settings) -> Completion | Impossible:
    problem, where = require_searchable(request.problem) if sort else request.problem, request.where
    assert where
    if problem.size <= MAX_CELLS:
        stream = Stream(request._replace(limit=1, rival_seconds=_LONGEST_LISTING), sort, settings)
        if not isinstance(search := stream.search, Listing):
            return search
        if sort or search.seconds < _LONGEST_LISTING:
            if seed is None:
                with closing(stream.batches(np.dtype(np.int64))) as batches:
                    found = next(batches, None)
            else:
                found = pick_squares(search, 1, np.random.default_rng(seed), settings)
            return EXHAUSTED if found is None else _checked(problem, tuple(found.ravel().tolist()))
    with settings.control.phase("searching"):
        squares = (
            each for each in different_squares(problem, seed or 0, settings) if value_on(where.tree, problem, each)
        )
        return _checked(problem, square) if (square := next(squares, None)) else EXHAUSTED


def _checked(problem: Problem, square: tuple[int, ...]) -> Completion:
    verify(problem, square)
    return Completion(square, None)
