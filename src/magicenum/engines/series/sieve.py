"""The series search with other values or further rules.

For each choice of values it finds all the squares whose lines are series, and tests each one's images. Another rule
breaks most of the symmetry but prunes late, so loops for it can take ten times as long as they do without it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from magicenum._native.targets import TARGETS
from magicenum.algebra.group import Group, Link
from magicenum.algebra.pool import pool_of
from magicenum.algebra.symmetry import Symmetry, listed_group
from magicenum.algebra.system import linear_system
from magicenum.control import Stop
from magicenum.engines.base import Counts, Cut, Listing, Name, Request
from magicenum.engines.images import elements_of
from magicenum.engines.series.frames import diagonals_may_be_wrong
from magicenum.engines.series.listing import LineSums, SeriesPiece
from magicenum.engines.series.search import group_and_sum, has_only_lines, kernel_for, line_sums_of, normal_problem
from magicenum.engines.shards import RingSizes, dealt, ring_sizes
from magicenum.engines.sifting import Sieve
from magicenum.model.cells import Permutation
from magicenum.model.digest import digest
from magicenum.model.equations import Equation
from magicenum.model.errors import Impossible
from magicenum.model.expressions.conditions import own_conditions
from magicenum.model.problem import Problem, allowed_values, rule_equations
from magicenum.model.trees import TRUE, Linear, Tree, all_of, as_tree, conjuncts, parts

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver
    from magicenum.engines.series.cross import CrossKernel
    from magicenum.engines.series.lines import LineKernel

_SECONDS_PER_ORBIT, _SECONDS_PER_TERM = 5e-9, 2e-11
_SECONDS_PER_CHOICE = 0.002
_CHOICES_FORECAST = 3
_PIECES_PER_SHARD = 80


@dataclass
class SieveSearch(Listing):
    """A name is the place of a choice of values, and then a name in its kernel. Complements are tested too."""

    choices: list[tuple[int, ...]]
    twinned: frozenset[int]
    """The places of those that also stand for their complements, which are left out."""
    images: list[Permutation]
    """One from each coset of `group` in that of the lines."""
    rings: RingSizes
    looked_at: float
    """About how many images will be tested."""

    @cached_property
    def cut(self) -> Cut:
        first = self._kernel((0,))
        meaning = [self.choices, list(first.series), list(first.pieces), self.images]
        cut = {"algorithm": "series", "seats": list(self.rings), "digest": digest(meaning)}
        return cut | {"twinned": len(self.twinned)} if self.twinned else cut

    def parts(self, name: Name) -> Sequence[Name]:
        if len(name) < 2:
            numbers: Sequence[int] = range(len(self._kernel(name).pieces if name else self.choices))
        else:
            numbers = self._kernel(name).parts(self._piece(name).prefix, name[2:])
        return dealt([(*name, number) for number in numbers], self.request.shard, self.rings)

    def is_piece(self, name: Name) -> bool:
        return len(name) >= max(2, len(self.rings))

    def can_split(self, name: Name) -> bool:
        return len(name) < 2 or self._kernel(name).can_split(self._piece(name).prefix, name[2:])

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        if deliver:
            return self._of_representatives.sift(partial(self._search, name, stop), self._pair(name), stop, deliver)
        if self._test != TRUE:
            return self._count(self._of_representatives, name, stop).get(None, 0)
        orbits = self._kernel(name).search(self._piece(name).prefix, name[2:], stop, None)
        return orbits * len(self.images) * (2 if self._pair(name) else 1)

    def counter(self) -> Callable[[Name, Stop], Counts]:
        if self.looks_at_squares:  # One program tests the images and looks at those that pass.
            return partial(self._count, self._with_test(self.sieve(self.group)))
        return super().counter()

    def _count(self, sieve: Sieve, name: Name, stop: Stop) -> Counts:
        return sieve.count(partial(self._search, name, stop), self._pair(name), stop)

    def _search(self, name: Name, stop: Stop, deliver: Deliver) -> None:
        """The kernel gives each value's rank among those chosen."""
        values, size = self.choices[name[0]], self.request.problem.size
        table = bytes([0, *values]).ljust(256) if self._highest < 128 else np.array([0, *values])

        def take(ranks: bytearray) -> None:
            if isinstance(table, bytes):
                squares = np.frombuffer(ranks if self._highest == size else ranks.translate(table), np.int8)
            else:
                squares = table.take(np.frombuffer(ranks, np.int8))
            deliver(squares.reshape(-1, size))

        self._kernel(name).search(self._piece(name).prefix, name[2:], stop, take)

    def _with_test(self, sieve: Sieve) -> Sieve:
        """The cosets go at the head of the chain, so that it runs through the whole group of the lines."""
        cosets = [Link(0, tuple(self.images))] if self.images[1:] else []
        group = sieve.group._replace(chain=(*cosets, *sieve.group.chain))
        return replace(sieve, group=group, squares=self.looked_at, where=all_of([self._test, sieve.where]))

    @cached_property
    def _of_representatives(self) -> Sieve:
        return self._with_test(Sieve(self.request.problem, Group((), self.images[:1]), False, 0))

    @cached_property
    def _test(self) -> Tree:
        return _test(self.request.problem, self._kernel((0,)).lines)

    def _pair(self, name: Name) -> int:
        if name[0] in self.twinned:
            return 1 + self._highest
        values = self.choices[name[0]]
        return values[0] + values[-1] if self._piece(name).mirrored else 0

    def _piece(self, name: Name) -> SeriesPiece:
        return self._kernel(name).pieces[name[1]]

    def _kernel(self, name: Name) -> CrossKernel | LineKernel:
        return kernel_for(line_sums_of(self.request.problem, self.choices[name[0]]))

    @cached_property
    def _highest(self) -> int:
        return pool_of(self.request.problem).highest


def prepare_sieve(request: Request) -> SieveSearch | Impossible:
    problem, shards = request.problem, request.shard[1]
    if isinstance(system := linear_system(problem), Impossible):
        return system
    if isinstance(wider := group_and_sum(line_sums_of(problem)), Impossible):
        return wider
    if not (choices := list(_choices(problem))):
        return Impossible(f"no {problem.size} of the values add up to what the rows need")
    every, twinned = len(choices), frozenset[int]()
    if request.cut is None or "twinned" in request.cut:  # Earlier releases searched both.
        choices, twinned = _without_twins(problem, choices)
    group, images = wider[0], [tuple(range(problem.size))]
    if not has_only_lines(problem):
        group, images = _shared_group_and_cosets(group, Symmetry(system))

    sample = [line_sums_of(problem, values) for values in choices[:: -(-len(choices) // _CHOICES_FORECAST)]]
    forecasts = [kernel_for(lines).forecast(request.instruction_set) for lines in sample]
    seconds, orbits = (sum(column) / len(sample) / shards for column in zip(*forecasts, strict=True))
    seconds, orbits = (seconds + _SECONDS_PER_CHOICE / shards) * len(choices), orbits * every
    if rules := list(conjuncts(_test(problem, sample[0]))):
        terms = sum(1 + len(part.terms) for rule in rules for part in parts(rule) if isinstance(part, Linear))
        cost = _SECONDS_PER_ORBIT + len(images) * terms * _SECONDS_PER_TERM
        seconds += orbits * cost * TARGETS[request.instruction_set].slowness
    looked_at, found = orbits * len(images), int(orbits * len(images) * _passing_share(problem, sample[0]))
    kernel = kernel_for(sample[0])
    pieces = len(choices) * len(kernel.pieces)
    is_splittable = kernel.pieces and problem.size > 16
    sizes = [len(choices), pieces, *([pieces * kernel.parts_per_piece] if is_splittable else [])]
    rings = ring_sizes(sizes, shards, _PIECES_PER_SHARD)
    return SieveSearch(
        request, group, seconds, system.magic_sum, found * group.order, choices, twinned, images, rings, looked_at
    )


def _choices(problem: Problem) -> Iterator[tuple[int, ...]]:
    """The sets of the pool's values that could fill the square."""
    pool, order = pool_of(problem), problem.order or 0
    for values in combinations(pool.values, problem.size):
        magic_sum, remainder = divmod(sum(values), order)
        if not remainder and problem.sum in (None, "unknown", pool.offset * order + pool.stride * magic_sum):
            yield values


def _without_twins(problem: Problem, choices: list[tuple[int, ...]]) -> tuple[list[tuple[int, ...]], frozenset[int]]:
    """One of each two choices that are each other's complements, and the others; and the places of the former.

    A choice that is symmetric in itself has no twin, as its kernel already mirrors its pieces.
    """
    pair, known = 1 + pool_of(problem).highest, set(choices)
    twins = {each: tuple(pair - value for value in reversed(each)) for each in choices}
    twins = {
        each: twin for each, twin in twins.items() if twin in known and not line_sums_of(problem, each).has_complement
    }
    kept = [each for each in choices if each <= twins.get(each, each)]
    return kept, frozenset(place for place, each in enumerate(kept) if each in twins)


def _shared_group_and_cosets(wider: Group, symmetry: Symmetry) -> tuple[Group, list[Permutation]]:
    """Images that differ by a symmetry of the problem pass or fail together, so one of each such class is tested."""
    elements = elements_of(wider)
    alike = elements[(symmetry.colouring[elements] == symmetry.colouring).all(axis=1)]
    shared = [each for each in map(tuple, alike.tolist()) if symmetry.preserves(each)]
    tested, seen, table = [], set[bytes](), np.array(shared)
    for each in elements:
        if each.tobytes() not in seen:
            tested.append(tuple(each.tolist()))
            seen.update(image.tobytes() for image in each[table])
    return listed_group(shared, symmetry.isometries), tested


def _untrusted(problem: Problem, lines: LineSums) -> list[Equation]:
    """The equations that the kernel has not seen to."""
    trusted = normal_problem(lines.order, lines.diagonals and not diagonals_may_be_wrong(lines))
    known = {equation[:3] for equation in rule_equations(trusted)}
    return list({each[:3]: each for each in rule_equations(problem) if each[:3] not in known}.values())


def _test(problem: Problem, lines: LineSums) -> Tree:
    return all_of([*map(as_tree, _untrusted(problem, lines)), *own_conditions(problem)])


def _passing_share(problem: Problem, lines: LineSums) -> float:
    """A sum is about as likely to be 0 as anything else in its usual range."""
    pool, share = pool_of(problem), 0.5 ** sum(rule.relation != "!=" for rule in problem._comparisons)
    for own in allowed_values(problem).values():
        share *= len(pool.from_user(own).intersection(lines.values)) / len(lines.values)
    for terms, *_ in _untrusted(problem, lines):
        share /= max(1, math.hypot(*(size for _, size in terms)) * (lines.values[-1] - lines.values[0]))
    return share
