"""sequence: a problem's counts by sum or by largest value, and the formula that gives them all."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, Unpack

from magicenum.algebra.generating import GeneratingFunction
from magicenum.algebra.motions import preserving_motions
from magicenum.algebra.pool import require_values
from magicenum.engines.base import Engine
from magicenum.engines.choose import able_to
from magicenum.engines.questions import Derivation, Over, Question
from magicenum.engines.terms import PlannedCount, term_at
from magicenum.formats.counting_formula import CountingFormula
from magicenum.model.durations import DAY, rough_duration
from magicenum.model.endless import is_among
from magicenum.model.errors import EnvironmentFailure, InputError, TooLargeError, quoted, unknown_name, warn
from magicenum.model.problem import FamilyLike, Problem, as_problem, has_sum
from magicenum.run.job import count_motions
from magicenum.run.totals import count_search
from magicenum.verbs.options import SearchOptions, Settings, documents, make_settings, settings_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

USUAL_VALUES = "1.."
"""A sequence of the usual 1 to n² would soon end."""
MAX_TERMS = 1_000_000
_TERM_SECONDS = 0.02
"""To plan the easiest term."""
_WORTH_A_FORMULA_SECONDS, _PATIENCE = 0.3, 8
_CHECK_SECONDS = 0.5
_CHECKED = (0, 1, 2, 4)
"""Which of the terms that are not 0."""
_TERMS_AT_ONCE = 1_000


class Sequence(dict[int, int]):
    """{n: count}, with the `formula` and the `basis` if they were asked for."""

    formula: CountingFormula | None = None
    basis: NDArray[np.int64] | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        record: dict[str, Any] = {"terms": {str(n): count for n, count in self.items()}}
        record |= self.formula.to_dict() if self.formula else {}
        return record if self.basis is None else record | {"basis": self.basis.tolist()}


@documents(SearchOptions)
def sequence(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    over: Literal["sum", "largest"] = "sum",
    terms: str | range | None = None,
    unique: bool = False,
    formula: bool = False,
    basis: bool = False,
    on_term: Callable[[int, int], object] | None = None,
    force: bool = False,
    memory: float | None = None,
    **options: Unpack[SearchOptions],
) -> Sequence:
    """{n: count}: how many squares have the sum n, or have no value above n.

    problem:  a Problem, such as Problem(4, values="0..", repeats=True); or an order, for distinct values from 1.
    over:     "sum" or "largest".
    terms:    the n that are wanted, as a range or as text such as "0..20".
    formula:  give the result a `formula`, which is proved and checked. If none is in reach, a warning says why.
    basis:    give it a `basis`: the array of the squares that are no sum of two others.
    on_term:  is called with each n and its count, as they are found.
    The other arguments are those of `count`.
    """
    settings = settings_of(options)._replace(force=force, memory=make_settings(memory=memory).memory)
    if not (on_term is None or callable(on_term)):
        raise InputError(f"on_term must be a function, not {quoted(on_term)}.")
    return run_sequence(sequence_problem(problem, family), over, terms, unique, formula, basis, on_term, warn, settings)


def sequence_problem(problem: int | Problem, family: FamilyLike | None) -> Problem:
    if not isinstance(problem, Problem):
        problem, family = Problem(problem, family, values=USUAL_VALUES), None
    return as_problem(problem, family)


def run_sequence(
    problem: Problem,
    over: Over,
    terms: str | range | None,
    unique: bool,
    formula: bool,
    basis: bool,
    on_term: Callable[[int, int], object] | None,
    tell: Callable[[str], None],
    settings: Settings,
) -> Sequence:
    """`tell` hears why there is no formula."""
    if terms is None and not (formula or basis):
        raise InputError("Say which terms are wanted, as in --terms 0..20, or ask for the --formula.")
    wanted, result = _parse_terms(terms), Sequence()
    finder = _Finder(question_for(problem, over, unique, settings), settings)
    if basis:
        result.basis = _basis(finder.question)
    if formula:
        finder.plan(math.inf)
        if isinstance(finder.obstacle, EnvironmentFailure):
            raise finder.obstacle
        if finder.obstacle:
            formula = False
            _explain(finder.obstacle, tell if wanted else None)
    for n, count in finder.terms(wanted):
        result[n] = count
        if on_term:
            on_term(n, count)
        settings.control.report(len(result) / (len(wanted) + 1))
    if formula and (function := finder.function()):
        result.formula = CountingFormula(function)
    elif formula and finder.obstacle:
        _explain(finder.obstacle, tell if wanted else None)
    settings.control.report(1.0)
    return result


class _Finder:
    """Counts term by term, until a formula would be quicker than the terms that are left."""

    def __init__(self, question: Question, settings: Settings) -> None:
        self.question, self._settings = question, settings
        self._derivation: Derivation | None = None
        self._function: GeneratingFunction | None = None
        self._planned_for = _WORTH_A_FORMULA_SECONDS / _PATIENCE
        self.obstacle: Exception | None = None
        """Why there is no formula."""

    def terms(self, wanted: range) -> Iterator[tuple[int, int]]:
        count, problem = 0, self.question.problem
        for done, n in enumerate(wanted):
            # Over the largest value, a term is that of n - 1 unless n is a value.
            if not done or wanted.step > 1 or self.question.over == "sum" or _is_a_value(n, problem):
                if isinstance(way := self._quickest(n, len(wanted) - done), GeneratingFunction):
                    yield from _in_stretches(way, wanted[done:])
                    return
                count = self._counted(n, way)
            yield n, count

    def _quickest(self, n: int, terms_left: int) -> GeneratingFunction | PlannedCount:
        if function := self._function_within(_TERM_SECONDS * terms_left):
            return function
        try:
            term = term_at(self.question, n)
        except (InputError, TooLargeError):
            if function := self._function_within(math.inf):
                return function
            if isinstance(self.obstacle, EnvironmentFailure):  # A formula might well have given it.
                raise self.obstacle from None
            raise
        return self._function_within((_TERM_SECONDS + term.seconds) * terms_left) or term

    def plan(self, rival_seconds: float) -> None:
        """Look for a way to a formula, with an effort to suit what it could save."""
        self._planned_for = rival_seconds
        try:
            self._derivation, self.obstacle = way_to_formula(self.question, self._settings, rival_seconds), None
        except (InputError, TooLargeError, EnvironmentFailure) as error:
            self.obstacle = error

    def function(self) -> GeneratingFunction | None:
        """The one that has been planned, derived and checked; or None, with an obstacle."""
        if derivation := self._derivation:
            self._derivation = None
            try:
                with self._settings.control.phase("deriving the formula"):
                    total, classes = derivation.derive(self.question), max(1, len(self.question.isometries))
                    function = total._replace(numerator=tuple(each // classes for each in total.numerator))
                    self._check(function, derivation)
                self._function = function
            except (InputError, TooLargeError) as error:
                self.obstacle, self._planned_for = error, math.inf
        return self._function

    def _function_within(self, seconds: float) -> GeneratingFunction | None:
        if not self._derivation and seconds > _PATIENCE * self._planned_for:
            self.plan(seconds)
        return self.function() if self._derivation and self._derivation.seconds < seconds else None

    def _check(self, function: GeneratingFunction, derivation: Derivation) -> None:
        """Against the first terms that did not go into it, and one that should be 0: as many as are cheap, or one."""
        start = derivation.terms_used.stop if derivation.terms_used else function.shift
        span = range(start, start + len(function.numerator) + (1 + max(_CHECKED)) * max([1, *function.denominator]))
        found = [n for n, count in zip(span, function.terms(span), strict=True) if count] or [*span[:: len(span) - 1]]
        chosen = [found[place] for place in _CHECKED if place < len(found)]
        first = term_at(self.question, chosen[0])
        self._confirm(function, chosen[0], first)
        for n in (function.shift - 1, *chosen[1:]):
            try:
                term = term_at(self.question, n, first.engine if derivation.terms_used else "auto")
            except (InputError, TooLargeError):
                return
            if term.seconds > max(_CHECK_SECONDS, derivation.seconds / 20):
                return
            self._confirm(function, n, term)

    def _confirm(self, function: GeneratingFunction, n: int, term: PlannedCount) -> None:
        if (count := self._counted(n, term)) != (given := function.term(n)):
            raise EnvironmentFailure(
                f"The formula gives {given:,} at {n}, but the {term.engine} engine counts {count:,}; "
                "magicenum, Normaliz or this machine is at fault, so there is no formula."
            )

    def _counted(self, n: int, term: PlannedCount) -> int:
        self._settings.refuse_if_endless(term.seconds, f"it is term {n}, so stop before that")
        with self._settings.control.phase(f"counting term {n}"):
            return term.value()


def question_for(problem: Problem, over: Over, unique: bool, settings: Settings) -> Question:
    if not (isinstance(over, str) and over in ("sum", "largest")):
        raise unknown_name("kind of sequence", over, ("sum", "largest"))
    if not problem.endless:
        require_values(problem)
    if over == "sum" and isinstance(problem.sum, int):
        raise InputError("A sequence over the sum goes through the sums, so it takes --terms and no --sum.")
    if over == "sum" and not has_sum(problem):
        raise InputError("This problem has no magic sum; --over largest counts its squares by their largest value.")
    control = settings.control.without_progress()
    each_term = settings._replace(control=control, force=True)  # Its length has been judged.
    question = Question(
        problem, over, lambda search: count_search(search, each_term).total, control, settings.memory, settings.threads
    )
    if not unique:
        return question
    motions = count_motions(problem, control)
    isometries = control.during("planning", preserving_motions, problem, over == "sum")
    if len(isometries) < motions:
        warn(f"Of the {motions:,} symmetries, the rules keep {len(isometries)}, so unique merges squares by no others.")
    return question._replace(isometries=isometries, has_every_motion=len(isometries) == motions)


def way_to_formula(question: Question, settings: Settings, rival_seconds: float = math.inf) -> Derivation:
    derivation = _engine(question.problem).derivation
    assert derivation
    limit = None if settings.force and rival_seconds == math.inf else rival_seconds
    offer = derivation(question._replace(rival_seconds=limit))
    if offer.seconds / settings.threads > DAY and not settings.force:
        raise TooLargeError(f"It would take about {rough_duration(offer.seconds)} of CPU time.")
    return offer


def _is_a_value(n: int, problem: Problem) -> bool:
    return is_among(problem.endless, n) if problem.endless else n in (problem.values or ())


def _parse_terms(terms: object) -> range:
    if isinstance(terms, str) and (match := re.fullmatch(r"(-?[0-9]{1,30})(?:\.\.(-?[0-9]{1,30}))?", terms.strip())):
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            raise InputError(f"The terms {first}..{last} run backwards; write {last}..{first}.")
        terms = range(first, last + 1)
    if terms is not None and not (isinstance(terms, range) and terms.step > 0):
        raise InputError(f"The terms must be a rising range, such as 0..20, not {quoted(terms)}.")
    if terms is not None and terms[MAX_TERMS:]:
        raise InputError(f"There are more than {MAX_TERMS:,} terms, which is the limit.")
    return terms or range(0)


def _engine(problem: Problem) -> Engine:
    return next(iter(able_to("formula", problem).values()))


def _basis(question: Question) -> NDArray[np.int64]:
    """In order of their totals; with `unique`, the standard forms."""
    import numpy as np

    find = _engine(question.problem).basis
    assert find
    motions = question.isometries or [tuple(range(question.problem.size))]
    squares = {min(tuple(square[cell] for cell in motion) for motion in motions) for square in find(question)}
    if max(map(max, squares), default=0) >= 2**63:
        raise TooLargeError("The basis has values of 2^63 or more, which is the limit.")
    return np.array(sorted(squares, key=lambda each: (sum(each), each)), np.int64).reshape(-1, *question.problem.shape)


def _in_stretches(function: GeneratingFunction, wanted: range) -> Iterator[tuple[int, int]]:
    """Each is longer than the last, so that the first terms come at once."""
    length = _TERMS_AT_ONCE
    while wanted:
        yield from zip(wanted[:length], function.terms(wanted[:length]), strict=True)
        wanted, length = wanted[length:], 4 * length


def _explain(obstacle: Exception, tell: Callable[[str], None] | None) -> None:
    """Say why there is no formula. With no terms to give in its place, that is an error."""
    reason = str(obstacle)
    sentence = f"No formula is in reach: {reason if reason.startswith('Normaliz') else reason[0].lower() + reason[1:]}"
    if tell is None:
        raise type(obstacle)(sentence)
    tell(sentence)
