"""Lexicographic order at order 5, in bounded memory.

The series search is so much quicker than its squares are many that it can be run again and again. Each pass keeps
the squares that begin with a range of pairs of values, as keys of 8 bytes; a piece then sorts its own.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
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
from magicenum.engines.images import Expander, elements_of
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.engines.loops.plans import goal_of
from magicenum.engines.shards import dealt
from magicenum.model.errors import Impossible

if TYPE_CHECKING:
    from magicenum.engines.base import Deliver

KEYS_PER_PASS = 36_000_000
_PAIRS, _BUCKETS_PER_PAIR = 1024, 64
_FIRST_PAIRS = 4
"""So many make the first pass, which also finds out how many squares the others have."""
_SAMPLE_STEP = 256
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
        by_loops = self._loops and not self._passes.has_delivered
        squares = self._by_loops(name, stop) if by_loops else self._by_passes(name, stop)
        if len(squares):
            self._passes.has_delivered = True
            if deliver:
                deliver(squares)
        return len(squares)

    def _by_loops(self, name: Name, stop: Stop) -> NDArray[Any]:
        """Any pass takes a whole search, so the first squares come sooner this way."""
        assert self._loops
        parts = [np.empty((0, 25), np.int8)]
        self._loops.run((1, *name), stop, parts.append)
        squares = np.concatenate(parts)
        return squares[np.lexsort(squares.T[::-1])]

    def _by_passes(self, name: Name, stop: Stop) -> NDArray[Any]:
        keys = self._passes.take(first := _first_bucket(name), stop)
        squares = np.empty((sum(map(len, keys)) // 8 + 1, 25), np.int8)[:-1]
        done, kernel = 0, _native.load("series_keys")
        for bucket, part in enumerate(keys, first):
            if part:
                kernel.write_in_order(part, bucket, sum(self._values) // 5, squares[done:])
                done += len(part) // 8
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
    pieces_left: list[Name]
    """Of the whole search."""
    chunks: dict[int, list[bytes]] = field(default_factory=dict)
    searchers: int = 0
    sample: list[tuple[NDArray[Any], bool]] = field(default_factory=list)
    """Some representatives, and whether they stand for their complements."""


class Passes:
    """The keys that are waiting to be sorted. Threads that need the next pass search it together."""

    def __init__(self, search: SortedSearch) -> None:
        self._whole, self._request, self._pool = search.whole, search.request, pool_of(search.request.problem)
        self._wanted = {_first_bucket(name) for name in _pieces(search)}
        self._changed = threading.Condition()
        self._waiting: dict[int, list[list[bytes]]] = {}
        """For the first of each piece's two buckets, the keys of both."""
        self.has_delivered = False
        self._running: _Pass | None = None
        self._squares_by_pair: NDArray[np.intp] | None = None

    def take(self, bucket: int, stop: Stop) -> list[bytearray]:
        """The keys of a piece's buckets, or nothing if it is stopped. To ask again costs another pass."""
        while not stop.poll():
            with self._changed:
                if bucket in self._waiting:
                    return [bytearray().join(chunks) for chunks in self._waiting.pop(bucket)]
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
                    self._end(running)
        return []

    def _begin(self, pair: int) -> _Pass:
        kept = range((pair - _PAIRS_KEPT_BEHIND) * _BUCKETS_PER_PAIR, pair * _BUCKETS_PER_PAIR)
        self._waiting = {bucket: chunks for bucket, chunks in self._waiting.items() if bucket in kept}
        count = _FIRST_PAIRS
        if self._squares_by_pair is not None:
            count = int((self._squares_by_pair[pair:].cumsum() <= KEYS_PER_PASS * self._request.shard[1]).sum())
        return _Pass(range(pair, min(pair + max(count, 1), _PAIRS)), list(_pieces(self._whole)))

    def _search(self, running: _Pass, stop: Stop) -> None:
        def keep(bucket: int, keys: bytes) -> None:
            if bucket & ~1 in self._wanted:
                running.chunks.setdefault(bucket, []).append(keys)  # Unlike a defaultdict, this is one step.

        def deal(mirrored: bool, squares: NDArray[Any]) -> None:
            dealer.deal(squares, mirrored)
            if self._squares_by_pair is None:
                running.sample.append((squares[_SAMPLE_STEP // 2 :: _SAMPLE_STEP].copy(), mirrored))

        group, pairs = self._whole.group, running.pairs
        # With distinct values, the first cell that an isometry moves says which of two squares is the less.
        moves = {next((cell, to) for cell, to in enumerate(each) if cell != to) for each in group.isometries[1:]}
        dealer = _native.load("series_keys").Dealer(
            elements_of(group),
            moves if self._request.unique else (),
            1 + self._pool.highest,
            pairs.start,
            pairs.stop,
            keep,
        )
        while not stop.poll():
            with self._changed:
                if not running.pieces_left:
                    break
                name = running.pieces_left.pop()
            self._whole.find(name, Stop(), partial(deal, self._whole.is_mirrored(name)))  # It takes milliseconds.
        dealer.finish()

    def _end(self, running: _Pass) -> None:
        buckets = range(running.pairs.start * _BUCKETS_PER_PAIR, running.pairs.stop * _BUCKETS_PER_PAIR, 2)
        for bucket in self._wanted.intersection(buckets):
            self._waiting[bucket] = [running.chunks.pop(bucket, []), running.chunks.pop(bucket + 1, [])]
        if self._squares_by_pair is None:
            expander = Expander(self._whole.group, self._pool, self._request.unique)
            self._squares_by_pair = np.zeros(_PAIRS, np.intp)
            for mirrored in (False, True):
                sample = [np.empty((0, 25), np.int8), *(part for part, kind in running.sample if kind == mirrored)]
                for squares in expander.expand(np.concatenate(sample), mirrored):
                    pairs = 32 * squares[:, 0].astype(np.intp) + squares[:, 1] - 33
                    self._squares_by_pair += _SAMPLE_STEP * np.bincount(pairs, minlength=_PAIRS)
        self._running = None
        self._changed.notify_all()


def _first_bucket(name: Name) -> int:
    return ((name[0] - 1) * 32 + name[1] - 1) * _BUCKETS_PER_PAIR + 2 * (name[2] - 1)


def _pieces(search: Search, name: Name = ()) -> Iterator[Name]:
    for part in search.parts(name):
        yield from [part] if search.is_piece(part) else _pieces(search, part)
