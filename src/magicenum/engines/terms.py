"""The terms of a sequence, one at a time, by the engines that know no formula."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from magicenum.algebra.motions import pairs_moved
from magicenum.engines.base import Request
from magicenum.engines.choose import choose, cost
from magicenum.engines.questions import Question
from magicenum.model.cells import cell_name
from magicenum.model.endless import values_up_to
from magicenum.model.errors import Impossible, InputError, TooLargeError
from magicenum.model.problem import Problem, restated


class PlannedCount(NamedTuple):
    """One count, which has been planned."""

    seconds: float
    engine: str
    value: Callable[[], int]


def term_at(question: Question, n: int, engine: str = "auto") -> PlannedCount:
    """By this engine if it will take the count, or else by the cheapest."""
    problem, isometries = question.problem, question.isometries
    if question.over == "sum":
        problem = restated(problem, sum=n)
    else:
        values = values_up_to(problem.endless, n) if problem.endless else [v for v in problem.values or () if v <= n]
        if len(values) < (1 if problem.repeats else problem.size):
            return PlannedCount(0.0, engine, lambda: 0)
        problem = restated(problem, values=values)
    if len(isometries) < 2 or question.has_every_motion:
        return _planned(question, problem, engine, unique=len(isometries) > 1)
    # Burnside's lemma: the mean number of squares that an isometry leaves as they are.
    has_repeats = problem.repeats or len(set(problem.values or ())) < len(problem.values or ())
    kinds = Counter(map(pairs_moved, isometries if has_repeats else isometries[:1]))
    parts = [(times, _planned(question, _with_equal_cells(problem, pairs), engine)) for pairs, times in kinds.items()]
    return PlannedCount(
        sum(part.seconds for _, part in parts),
        parts[0][1].engine,
        lambda: sum(times * part.value() for times, part in parts) // len(isometries),
    )


def _planned(question: Question, problem: Problem, engine: str, unique: bool = False) -> PlannedCount:
    request, offer = Request(problem, unique=unique, memory=question.memory, may_use_formula=False), None
    if engine != "auto":
        with suppress(InputError, TooLargeError):
            offer = choose(request._replace(engine=engine), question.control)
    name, search = offer or choose(request, question.control)
    if isinstance(search, Impossible):
        return PlannedCount(0.0, engine, lambda: 0)
    return PlannedCount(cost(search), name, lambda: question.run(search))


def _with_equal_cells(problem: Problem, pairs: Sequence[tuple[int, int]]) -> Problem:
    equal = (f"{cell_name(one)} = {cell_name(other)}" for one, other in pairs)
    return restated(problem, equations=[*problem.equations, *equal])
