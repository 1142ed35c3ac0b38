"""One count as a term of a sequence: a Search whose only piece derives the formula."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from magicenum.algebra.group import Group
from magicenum.algebra.motions import preserving_motions
from magicenum.algebra.pool import require_values
from magicenum.control import Control, Stop
from magicenum.engines.base import Counts, Cut, Name, Request, Search
from magicenum.engines.cone.derivation import derivation
from magicenum.engines.cone.engine import plain_seconds, progression_of
from magicenum.engines.questions import Derivation, Question
from magicenum.model.cells import Permutation
from magicenum.model.endless import largest_value
from magicenum.model.errors import CancelledError, EnvironmentFailure, Impossible, TooLargeError
from magicenum.model.problem import Problem, has_sum, restated, rule_equations


def prepare(request: Request, control: Control) -> "ConeSearch | Impossible":
    problem = request.problem
    isometries: Sequence[Permutation] = (tuple(range(problem.size)),)
    if request.unique and problem.endless:
        isometries = control.during("planning", preserving_motions, problem, False)
    elif request.unique:
        from magicenum.algebra.symmetry import Symmetry
        from magicenum.algebra.system import linear_system

        if isinstance(system := control.during("planning", linear_system, problem), Impossible):
            return system
        isometries = control.during("planning", lambda: Symmetry(system).isometries)
    has_rivals = request.engine == "auto" and request.cut is None and not problem.endless
    rival_seconds = min(request.rival_seconds, plain_seconds(problem)) if has_rivals else math.inf
    question, _ = _as_a_term(request, isometries, control, Stop())
    values = progression_of(problem)._replace(steps=None) if question.over == "largest" else None
    try:
        plan = derivation(question._replace(rival_seconds=None if request.cut else rival_seconds), values)
    except EnvironmentFailure as failure:
        if not has_rivals:
            raise
        raise TooLargeError(str(failure)) from None  # The others can do without Normaliz.
    return ConeSearch(request, Group((), isometries), plan.seconds * (request.shard[0] == 0), plan)


@dataclass
class ConeSearch(Search):
    derivation: Derivation

    @property
    def is_shared(self) -> bool:
        return False

    @property
    def cut(self) -> Cut:
        return {"algorithm": "cone"}

    def parts(self, name: Name) -> Sequence[Name]:
        return [] if name or self.request.shard[0] else [(0,)]

    def is_piece(self, name: Name) -> bool:
        return bool(name)

    def can_split(self, name: Name) -> bool:
        return False

    def counter(self) -> Callable[[Name, Stop], Counts]:
        def count(_: Name, stop: Stop) -> Counts:
            isometries = self.group.isometries
            question, n = _as_a_term(self.request, isometries, Control(progress=lambda _: _heed(stop)), stop)
            try:
                return {None: self.derivation.derive(question).term(n) // len(isometries)}
            except CancelledError:
                return {}

        return count


def _as_a_term(
    request: Request, isometries: Sequence[Permutation], control: Control, stop: Stop
) -> tuple[Question, int]:
    """A sequence, and the n whose term is the count."""
    problem, run = request.problem, partial(_count_here, control=control, stop=stop)
    question, values = (
        Question(problem, "largest", run, control, request.memory, 1, isometries),
        progression_of(problem),
    )
    # The sum becomes the variable if it leaves no use for greater values, and otherwise the greatest value does.
    kind = "odd:" if values.least % 2 else "even:"
    endless = f"{kind * (values.step == 2)}{values.least}.."
    if isinstance(problem.sum, int) and has_sum(problem) and values.step <= 2 and _is_unbound(problem, endless):
        return question._replace(problem=restated(problem, values=endless, sum=None), over="sum"), problem.sum
    return question, require_values(problem)[-1]


def _is_unbound(problem: Problem, endless: str) -> bool:
    """Whether greater values than it has would give no more squares with its sum."""
    assert isinstance(problem.sum, int)
    if not problem.values:
        return True
    largest = largest_value(endless, problem.size, problem.repeats, rule_equations(problem), problem.sum)
    return largest is not None and largest < problem.values[-1] + progression_of(problem).step


def _heed(stop: Stop) -> None:
    if stop.poll():
        raise CancelledError("The search was cancelled.")


def _count_here(search: Search, control: Control, stop: Stop) -> int:
    """Another engine's count, on this thread."""

    def pieces(parent: Name) -> Iterator[Name]:
        for name in search.parts(parent):
            yield from [name] if search.is_piece(name) else pieces(name)

    search.load(control)
    count, total = search.counter(), Counter[object]()
    for name in pieces(()):
        total.update(count(name, stop))
        _heed(stop)
    counts: Counts = dict(total)  # type: ignore[arg-type]
    return sum((search.recipe.counts(counts) if search.recipe else counts).values())
