"""Exactly uniform random squares: count every piece, draw places among all, and fetch the squares at those places.

The search finds one representative of each orbit, and all orbits have one size. So a uniform representative,
moved by a uniform element of the group, is a uniform square.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.group import Group
from magicenum.algebra.pool import pool_of
from magicenum.control import Stop
from magicenum.engines.images import BATCH_CELLS, Expander, is_least
from magicenum.progress_bar import Report, reporting
from magicenum.search.settings import Settings
from magicenum.search.sharing.cut import Name, Span
from magicenum.search.sharing.remote import Work, results_of
from magicenum.search.sharing.share import Share
from magicenum.search.sorting import sorted_squares

Result = TypeVar("Result")

_MOST_SORTED = 200_000
"""So few representatives are sorted at no cost, and then a seed picks the same squares with every kernel."""


def sample_squares(
    share: Share, settings: Settings, unique: bool, size: int, random: np.random.Generator
) -> NDArray[Any] | None:
    """(size, cells) independent draws in the pool's own values, or None if there are no squares."""
    # Where classes differ in size, the candidates are the standard forms themselves, and nothing moves them.
    listed = unique and not share.group.includes_isometries
    with reporting(settings.progress, "sampling") as report:
        found = _each(share, _Counting(listed), share.spans(), settings, lambda done: report(done / 2))
        counts = dict(sorted((name, count) for name, count in found if count))
        if not counts:
            return None
        names = list(counts)
        copies = np.array([1 if listed else 1 + share.piece(name).mirrored for name in names])
        weights = copies * list(counts.values())
        ends = np.cumsum(weights)
        draws = random.integers(ends[-1], size=size)
        order = np.argsort(draws, kind="stable")
        pieces = np.searchsorted(ends, draws[order], side="right")
        places, flipped = np.divmod(draws[order] - (ends - weights)[pieces], copies[pieces])

        hit, firsts = np.unique(pieces, return_index=True)
        wanted = {names[piece]: part for piece, part in zip(hit, np.split(places, firsts[1:]), strict=False)}
        fetching = _Fetching(listed, wanted, sum(counts.values()) <= _MOST_SORTED)
        spans = (((), name) for name in wanted)
        fetched = dict(_each(share, fetching, spans, settings, lambda done: report((1 + done) / 2)))
        report(1.0)

    picked = np.concatenate([fetched[name] for name in wanted])
    picked[flipped == 1] = 1 + pool_of(share.problem).highest - picked[flipped == 1]
    squares = np.empty_like(picked)
    squares[order] = picked
    if not listed:
        step = max(1, BATCH_CELLS // share.problem.size)
        for start in range(0, size, step):
            squares[start : start + step] = _moved(squares[start : start + step], share.group, unique, random)
            settings.check_time()
    return squares


def _moved(squares: NDArray[Any], group: Group, unique: bool, random: np.random.Generator) -> NDArray[Any]:
    for link in group.chain:
        choices = random.integers(len(link.transversal), size=len(squares))
        squares = np.take_along_axis(squares, np.array(link.transversal, np.uint8)[choices], axis=1)
    if not unique:
        return squares
    standard = np.empty_like(squares)
    for isometry in group.isometries:
        turned = squares[:, isometry]
        least = is_least(turned, group.isometries, squares.shape[1])
        standard[least] = turned[least]
    return standard


def _each(
    share: Share, work: Work[Result], spans: Iterator[Span], settings: Settings, report: Report
) -> Iterator[tuple[Name, Result]]:
    furthest: Name = ()
    with closing(results_of(share, work, spans, settings)) as ticks:
        for results in ticks:
            for (_, name), result in results:
                furthest = max(furthest, name)
                yield name, result
            if settings.progress:
                report(share.fraction(furthest))
            settings.check_time()


def _candidates(share: Share, listed: bool) -> Callable[[Name, Stop, Callable[[NDArray[Any]], object]], object]:
    job = share.job
    if not listed:
        return lambda name, stop, deliver: job.engine.search(share.piece(name), stop, deliver)
    expander = Expander(job.group, job.pool, True)

    def search(name: Name, stop: Stop, deliver: Callable[[NDArray[Any]], object]) -> object:
        piece = share.piece(name)
        return job.engine.search(piece, stop, lambda block: [*map(deliver, expander.expand(block, piece.mirrored))])

    return search


@dataclass
class _Counting:
    listed: bool

    def __call__(self, share: Share) -> Callable[[Name, Stop], int]:
        engine, search = share.job.engine, _candidates(share, self.listed)

        def count(name: Name, stop: Stop) -> int:
            if not self.listed:
                return engine.search(share.piece(name), stop)
            sizes: list[int] = []
            search(name, stop, lambda block: sizes.append(len(block)))
            return sum(sizes)

        return count


class _AllFetched(Exception):
    """Ends the search of one piece."""


@dataclass
class _Fetching:
    listed: bool
    places: dict[Name, NDArray[Any]]
    """Ascending, for each piece."""
    sort: bool

    def __call__(self, share: Share) -> Callable[[Name, Stop], NDArray[Any]]:
        search = _candidates(share, self.listed)

        def fetch(name: Name, stop: Stop) -> NDArray[Any]:
            places, parts = self.places[name], [np.empty((0, share.problem.size), np.int8)]
            if self.sort:
                search(name, stop, parts.append)
                return parts[0] if stop.is_set() else sorted_squares(np.concatenate(parts))[places]
            seen = taken = 0

            def pick(block: NDArray[Any]) -> None:
                nonlocal seen, taken
                if places[taken] < seen + len(block):
                    end = int(places.searchsorted(seen + len(block)))
                    parts.append(block[places[taken:end] - seen])
                    taken = end
                if taken == len(places):
                    raise _AllFetched
                seen += len(block)

            with suppress(_AllFetched):
                search(name, stop, pick)
            return np.concatenate(parts)

        return fetch
