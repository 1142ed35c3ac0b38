"""Lexicographic order at order 5, in bounded memory.

The series search is so much quicker than its squares are many that it can be run again and again. Each pass keeps
the squares that begin with a range of pairs of values, as keys of 8 bytes; a piece then sorts its own.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.algebra.group import Group
from magicenum.algebra.pool import pool_of
from magicenum.compiler.builtin import find_builtin
from magicenum.compiler.plan import Plan
from magicenum.control import TICK_SECONDS, Control, Stop
from magicenum.engines.base import Cut, Listing, Name, Request, Search
from magicenum.engines.images import Expander, elements_of, padded
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.engines.loops.plans import goal_of
from magicenum.engines.shards import dealt
from magicenum.model.errors import Impossible

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver

KEYS_PER_PASS = 36_000_000
_PAIRS, _BUCKETS_PER_PAIR = 1024, 64
_SAMPLE_STEP = 29
_PAIRS_KEPT_BEHIND = 16
"""Other threads may not yet have come for these."""
_SECONDS_PER_KEY, _SEARCHES_PER_PASS = 3e-8, 2.5


def in_passes(request: Request, whole: Search | Impossible | None) -> Search | Impossible | None:
    """`whole` is the unsorted search of all the shards."""
    if not isinstance(whole, Listing):
        return whole
    group, shards = Group((), whole.group.isometries), request.shard[1]
    keys = whole.squares / (len(group.isometries) if request.unique else 1) / shards
    seconds = keys * (whole.seconds * _SEARCHES_PER_PASS / KEYS_PER_PASS + _SECONDS_PER_KEY)
    return SortedSearch(request, group, seconds, whole.magic_sum, whole.squares // shards, whole)


@dataclass
class SortedSearch(Listing):
    """A name is the values of c1, c2 and c3. With `unique`, only the standard forms are found."""

    whole: Listing
    finds_in_order = True
    _has_delivered = False

    @property
    def setup_seconds(self) -> float:
        return self.whole.seconds * _SEARCHES_PER_PASS

    @property
    def block_length(self) -> int:
        return 3

    @cached_property
    def cut(self) -> Cut:
        """Values name the pieces, so they mean the same however the squares are found."""
        return {"algorithm": "series", "goal": goal_of(self.request), "seats": list(self._rings), "digest": ""}

    def parts(self, name: Name) -> Sequence[Name]:
        parts = [(*name, value) for value in self._values if value not in name]
        return dealt(parts, self.request.shard, self._rings)

    def is_piece(self, name: Name) -> bool:
        return len(name) == 3

    def can_split(self, name: Name) -> bool:
        return len(name) < 3

    def load(self, control: Control) -> None:
        control.during("planning", lambda: self._passes)

    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        if self._loops and not self._has_delivered:  # A pass takes a whole search, so the first squares come sooner.
            parts = [np.empty((0, 25), np.int8)]
            self._loops.run((1, *name), stop, parts.append)
            squares = np.concatenate(parts)
            squares = squares[np.lexsort(squares.T[::-1])]
        else:
            squares = self._by_passes(name, stop)
        if deliver and len(squares):
            self._has_delivered = True
            deliver(squares)
        return len(squares)

    def _by_passes(self, name: Name, stop: Stop) -> NDArray[Any]:
        buckets = {bucket: self._passes.take(bucket, stop) for bucket in _buckets(name)}
        squares, done = padded((sum(map(len, buckets.values())) // 8, 25), np.int8), 0
        for bucket, keys in buckets.items():
            _native.load("series_keys").write_in_order(keys, bucket, sum(self._values) // 5, squares[done:])
            done += len(keys) // 8
        return squares

    @cached_property
    def _loops(self) -> LoopKernel | None:
        """The built-in loops for sorting, if the problem has them. They begin with c1, c2 and c3."""
        built_in = find_builtin(self.request.problem, goal_of(self.request))
        return LoopKernel(built_in.plan, built_in.kernel) if built_in and isinstance(built_in.plan, Plan) else None

    @property
    def _rings(self) -> tuple[int, ...]:
        return (self.request.shard[1], self.request.shard[1], 1)

    @cached_property
    def _passes(self) -> Passes:
        return Passes(self)

    @cached_property
    def _values(self) -> tuple[int, ...]:
        return pool_of(self.request.problem).values


@dataclass
class _Pass:
    pairs: range
    buckets: dict[int, list[bytes]]
    pieces_left: list[Name]
    """Of the whole search."""
    searchers: int = 0


class Passes:
    """The keys that are waiting to be sorted. Threads that need the next pass search it together."""

    def __init__(self, search: SortedSearch) -> None:
        self._whole, self._request, self._pool = search.whole, search.request, pool_of(search.request.problem)
        self._wanted = [bucket for name in _pieces(search) for bucket in _buckets(name)]
        self._changed, self._waiting = threading.Condition(), dict[int, list[bytes]]()
        self._running: _Pass | None = None
        self._share = 1 / 8  # The first pass is short, as only its first few squares may be wanted.

    def take(self, bucket: int, stop: Stop) -> bytearray:
        """The keys of a bucket, or none if it is stopped. To ask again costs another pass."""
        while not stop.poll():
            with self._changed:
                if bucket in self._waiting:
                    return bytearray().join(self._waiting.pop(bucket))
                running = self._running = self._running or self._begin(bucket // _BUCKETS_PER_PAIR)
                if running.searchers and not running.pieces_left:
                    self._changed.wait(TICK_SECONDS)
                    continue
                running.searchers += 1
            try:
                self._search(running, stop)
            except BaseException:
                self._running = None  # Some of its keys are lost.
                raise
            with self._changed:
                running.searchers -= 1
                if running is self._running and not running.searchers and not running.pieces_left:
                    self._waiting, self._running = self._waiting | running.buckets, None
                    running.buckets.clear()  # Other threads still hold the pass.
                    self._changed.notify_all()
        return bytearray()

    def _begin(self, first: int) -> _Pass:
        """A pass from this pair on, with about as many pairs as there is room for."""
        room = KEYS_PER_PASS * self._request.shard[1] * self._share
        pairs = range(first, first + max(1, int((self._squares_by_pair[first:].cumsum() <= room).sum())))
        self._share = 1
        kept = range((first - _PAIRS_KEPT_BEHIND) * _BUCKETS_PER_PAIR, first * _BUCKETS_PER_PAIR)
        self._waiting = {bucket: chunks for bucket, chunks in self._waiting.items() if bucket in kept}
        buckets = {bucket: list[bytes]() for bucket in self._wanted if bucket // _BUCKETS_PER_PAIR in pairs}
        return _Pass(pairs, buckets, list(_pieces(self._whole)))

    def _search(self, running: _Pass, stop: Stop) -> None:
        whole, pairs = self._whole, running.pairs
        # With distinct values, the first cell that an isometry moves says which of two squares is the less.
        merged = whole.group.isometries[1:] if self._request.unique else ()
        moves = {next((cell, to) for cell, to in enumerate(each) if cell != to) for each in merged}
        dealer = _native.load("series_keys").Dealer(
            elements_of(whole.group), moves, 1 + self._pool.highest, pairs.start, pairs.stop, running.buckets
        )
        while not stop.poll():
            with self._changed:
                if not running.pieces_left:
                    break
                name = running.pieces_left.pop()
            whole.find(name, Stop(), partial(dealer.deal, whole.is_mirrored(name)))  # It takes milliseconds.
        dealer.finish()

    @cached_property
    def _squares_by_pair(self) -> NDArray[np.intp]:
        """Roughly, from some representatives of some pieces."""
        expander, counts = Expander(self._whole.group, self._pool, self._request.unique), np.zeros(_PAIRS, np.intp)

        def count(mirrored: bool, representatives: NDArray[Any]) -> None:
            for squares in expander.expand(representatives[::_SAMPLE_STEP], mirrored):
                counts[:] += np.bincount(32 * squares[:, 0].astype(np.intp) + squares[:, 1] - 33, minlength=_PAIRS)

        for name in islice(_pieces(self._whole), _SAMPLE_STEP // 2, None, _SAMPLE_STEP):
            self._whole.find(name, Stop(), partial(count, self._whole.is_mirrored(name)))
        return counts * _SAMPLE_STEP**2


def _buckets(name: Name) -> tuple[int, int]:
    first = ((name[0] - 1) * 32 + name[1] - 1) * _BUCKETS_PER_PAIR + 2 * (name[2] - 1)
    return first, first + 1


def _pieces(search: Search, name: Name = ()) -> Iterator[Name]:
    for part in search.parts(name):
        yield from [part] if search.is_piece(part) else _pieces(search, part)
