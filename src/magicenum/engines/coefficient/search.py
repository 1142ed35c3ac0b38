"""The methods of all the parts as one Search, whose pieces give residues."""

from __future__ import annotations

import math
import threading
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, islice

from magicenum import _native
from magicenum.algebra.group import Group
from magicenum.algebra.residues import Congruence, Recipe, Term
from magicenum.algebra.symmetry import Symmetry, listed_group
from magicenum.algebra.system import linear_system
from magicenum.control import TICK_SECONDS, Control, Stop
from magicenum.engines.base import Counts, Cut, Name, Request, Search
from magicenum.engines.coefficient.cases import Cases
from magicenum.engines.coefficient.method import BATCH, CountingMethod, Workspace
from magicenum.engines.coefficient.parts import Part
from magicenum.engines.coefficient.plan import BASE_BYTES, out_of_reach, plan
from magicenum.engines.coefficient.sweep import SweepMethod
from magicenum.engines.coefficient.witness import require_exact_kernel
from magicenum.model.digest import digest
from magicenum.model.durations import rough_duration
from magicenum.model.errors import Impossible, TooLargeError

_PIECE_SECONDS = 0.25
_FAN = 1000
_UNSHARED_SECONDS = 1.0
"""A count that is shorter is left to shard 0, so that such shards give plain numbers."""
_MOST_PLANNING_SECONDS = (15, 120)
"""For `auto`, and where the user or a checkpoint names the engine."""
_LEAST_PLANNING_SECONDS = 0.002
"""For a part."""
_HOPELESS_SECONDS = 1e11
_PARTS_ALWAYS_PLANNED = 4
_SLOWDOWN = {"avx512": 1.0, "avx2": 1.5, "neon": 2.5, "portable": 7.0}
"""Not that of other kernels: without fused multiply-adds, residues are multiplied one at a time."""


def prepare(request: Request, control: Control) -> CoefficientSearch | Impossible | None:
    if not request.cut:
        return control.during("planning", planned, request)
    if type(memory := request.cut.get("memory")) is not int:
        return None
    return control.during("planning", _repeated, request._replace(memory=memory))


def _repeated(request: Request) -> CoefficientSearch | Impossible:
    with suppress(TooLargeError):
        if isinstance(search := planned(request), Impossible) or search.cut == request.cut:
            return search
    return planned(request, short_cuts=False)


def planned(request: Request, route: int = 0, short_cuts: bool = True) -> CoefficientSearch | Impossible:
    if isinstance(system := linear_system(request.problem), Impossible):
        return system
    isometries = Symmetry(system).isometries
    is_listed = system.pool.distinct and isinstance(isometries, tuple)
    group = listed_group(isometries, isometries) if is_listed else Group((), isometries)
    cases = partial(Cases, request, system, isometries if request.unique else isometries[:1], mirrors=short_cuts)
    if short_cuts and _is_sooner_at_once(request, cases):
        try:
            return _planned(request, group, partial(cases, at_once=True), route, short_cuts)
        except _OverBudget:
            raise
        except TooLargeError:  # The tables for one sum are smaller.
            pass
    return _planned(request, group, cases, route, short_cuts)


def _is_sooner_at_once(request: Request, cases: Callable[..., Cases]) -> bool:
    """For an unknown sum. No rival has a say in it, so that a checkpoint is planned alike."""

    def first_seconds(at_once: bool) -> float:
        first = islice(cases(_Budget(Request(request.problem)).spend_on_cases, at_once), 1)
        try:
            methods = [plan(part, request.memory, rival_seconds=0) for case in first for part in case.parts]
        except TooLargeError:
            return math.inf
        return sum(method.cost.total_seconds + _planning_seconds(method) for method in methods)

    by_value = cases(lambda _: None)
    if by_value.by_sum or by_value.sums < 2:
        return False
    seconds = first_seconds(True)  # The first sum is the middle one, which costs about twice the mean.
    return seconds < by_value.sums * _LEAST_PLANNING_SECONDS or seconds < first_seconds(False) * by_value.sums / 2


def _planning_seconds(method: CountingMethod) -> float:
    return _LEAST_PLANNING_SECONDS if method.cost.total_seconds < 0.01 else 0.1


def _planned(
    request: Request, group: Group, make_cases: Callable[..., Cases], route: int, short_cuts: bool
) -> CoefficientSearch:
    budget = _Budget(request)
    cases = make_cases(budget.spend_on_cases)
    methods: dict[Part, CountingMethod] = {}
    numbers: dict[Part, int] = {}
    weights: Counter[tuple[str | None, tuple[int, ...]]] = Counter()
    for key, weight, parts in cases:
        for part in parts:
            if part not in methods:
                numbers[part] = len(methods)
                methods[part] = budget.spend_on(plan(part, request.memory, route, budget.rival_seconds, short_cuts))
        times = weight * math.prod(methods[part].weight for part in parts)
        weights[None if key is None else str(key), tuple(sorted(map(numbers.__getitem__, parts)))] += times
    recipe = Recipe(
        [Congruence(math.prod(method.primes), method.bound, method.divisor) for method in methods.values()],
        [Term(key, weight, list(factors)) for (key, factors), weight in weights.items()],
        len(cases.isometries),
    )
    search = CoefficientSearch(request, group, 0.0, list(methods.values()), recipe)
    seconds = sum(method.cost.seconds for method in methods.values()) * _SLOWDOWN[request.instruction_set]
    if search.memory > request.memory:
        raise out_of_reach(seconds + search.setup_seconds, search.memory, request.memory)
    search.seconds = seconds / request.shard[1] if search.is_shared else seconds
    return search


class _OverBudget(TooLargeError):
    pass


class _Budget:
    """Counts the planning's own work, without a clock, so as to give up where it costs more than it could save."""

    def __init__(self, request: Request) -> None:
        problem = request.problem
        self.rival_seconds = min(request.rival_seconds * request.shard[1], _HOPELESS_SECONDS)
        self._left = min(
            _MOST_PLANNING_SECONDS[request.engine != "auto" or request.cut is not None], self.rival_seconds / 8
        )
        self._case_seconds = 5e-4 + 1e-6 * problem.size * len(problem.values or ())
        self._costs: list[float] = []

    def spend_on_cases(self, cases: int) -> None:
        self._left -= cases * self._case_seconds
        if self._left < 0:
            raise _OverBudget(
                "The coefficient engine would have to split this count into too many cases; "
                "a --sum, or leaving out --unique or --by, makes fewer."
            )

    def spend_on(self, method: CountingMethod) -> CountingMethod:
        self._costs.append(seconds := method.cost.total_seconds)
        self.rival_seconds -= seconds
        if self.rival_seconds < 0 and len(self._costs) > _PARTS_ALWAYS_PLANNED:
            raise _OverBudget(f"The coefficient engine would need over {rough_duration(sum(self._costs))} of CPU time.")
        self._left -= _planning_seconds(method) + method.cost.setup_seconds * isinstance(method, SweepMethod)
        return method


@dataclass
class CoefficientSearch(Search):
    """The methods' units are cut into stretches of about equal time, which are dealt to the shards in turn.

    A name begins with the digits of one of the shard's stretches. Each further number halves it.
    """

    methods: list[CountingMethod]
    formula: Recipe

    @property
    def setup_seconds(self) -> float:
        return sum(method.cost.setup_seconds for method in self.methods)

    @property
    def memory(self) -> int:
        most = max((method.cost.least_bytes - method.cost.shared_bytes for method in self.methods), default=0)
        return BASE_BYTES + self._shared_bytes + most

    @property
    def recipe(self) -> Recipe | None:
        return self.formula if self.is_shared or self.request.shard[0] == 0 else None

    @property
    def is_shared(self) -> bool:
        return self.request.shard[1] > 1 and sum(method.cost.seconds for method in self.methods) > _UNSHARED_SECONDS

    @cached_property
    def cut(self) -> Cut:
        meaning = [[method.meaning for method in self.methods], self._ends, self.is_shared]
        return {
            "algorithm": "coefficient",
            "memory": self.request.memory,
            "digest": digest(meaning),
            **self.formula.fields,
        }

    def second_route(self) -> Search | Impossible:
        """The same count with other primes and moduli, and by another method or in another order."""
        return planned(self.request._replace(engine="coefficient", rival_seconds=math.inf), route=1)

    def parts(self, name: Name) -> Sequence[Name]:
        if len(name) >= self._digits:
            return [(*name, 0), (*name, 1)]
        step = _FAN ** (self._digits - len(name) - 1)
        left = -(-self._count // step) - _number(name) * _FAN
        return [(*name, digit) for digit in range(min(left, _FAN))]

    def is_piece(self, name: Name) -> bool:
        return len(name) >= self._digits

    def can_split(self, name: Name) -> bool:
        units = self._units(name)[1]
        return units.stop - units.start > 1

    def load(self, control: Control) -> None:
        _native.load("coefficient")
        if self._count:
            control.during("making tables", lambda: [method.load() for method in self.methods])

    def counter(self) -> Callable[[Name, Stop], Counts]:
        # Threads for which there is no room wait their turn.
        spare = self.request.memory - BASE_BYTES - self._shared_bytes
        room, idle = threading.Semaphore(max(1, spare // max(1, self._thread_bytes))), deque[Workspace]()

        def count(name: Name, stop: Stop) -> Counts:
            while not room.acquire(timeout=TICK_SECONDS):
                if stop.poll():
                    return {}
            try:
                workspace = idle.pop()
            except IndexError:
                workspace = Workspace()
            try:
                number, units = self._units(name)
                method = self.methods[number]
                require_exact_kernel(method.primes[0], workspace)
                return {number: method.evaluate(units, stop, workspace) % math.prod(method.primes)}
            finally:
                idle.append(workspace)
                room.release()

        return count

    def _units(self, name: Name) -> tuple[int, range]:
        index, shards = self.request.shard if self.is_shared else (0, 1)
        stretch = _number(name[: self._digits]) * shards + index
        number = bisect_right(self._ends, stretch) - 1
        first, stretches = self._ends[number], self._ends[number + 1] - self._ends[number]
        start, end = ((stretch - first + each) * self.methods[number].units // stretches for each in (0, 1))
        for half in name[self._digits :]:
            start, end = ((start + end) // 2, end) if half else (start, (start + end) // 2)
        return number, range(start, end)

    @cached_property
    def _ends(self) -> list[int]:
        """Where each method's stretches begin, and where the last one's end."""
        wanted = (math.ceil(float(f"{method.cost.seconds / _PIECE_SECONDS:.3g}")) for method in self.methods)
        stretches = (max(1, min(each, method.units)) for each, method in zip(wanted, self.methods, strict=True))
        return [*accumulate(stretches, initial=0)]

    @cached_property
    def _count(self) -> int:
        """Of the shard's stretches."""
        index, shards = self.request.shard
        return -((index - self._ends[-1]) // shards) if self.is_shared else self._ends[-1] * (index == 0)

    @cached_property
    def _digits(self) -> int:
        return next(digits for digits in range(1, 100) if _FAN**digits >= self._count)

    @property
    def _shared_bytes(self) -> int:
        return sum(method.cost.shared_bytes for method in self.methods)

    @property
    def _thread_bytes(self) -> int:
        """A CPU with shorter vectors has smaller tables."""
        most = max((method.cost.thread_bytes for method in self.methods), default=0)
        return most * int(_native.load("coefficient").LANES) // BATCH


def _number(digits: Name) -> int:
    return sum(digit * int(_FAN**place) for place, digit in enumerate(reversed(digits)))
