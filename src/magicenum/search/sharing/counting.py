"""Counts a share of a search, on threads or an executor, saving as it goes."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem
from magicenum.progress_bar import reporting
from magicenum.search.counting import Counted, Key, Tally, piece_counter, ways_forward
from magicenum.search.settings import Settings
from magicenum.search.sharing.cut import Name, Span, joined
from magicenum.search.sharing.opening import cut_of, new_share
from magicenum.search.sharing.remote import results_of
from magicenum.search.sharing.share import Share
from magicenum.store.checkpoint import Checkpoint, opened
from magicenum.store.records import SHARD, count_task, cut_fields, heading, read_tally, sealed, tally_fields


@dataclass
class Counting:
    """What to do with each piece."""

    unique: bool
    by: int | None

    def __call__(self, share: Share) -> Callable[[Name, bytearray], Tally]:
        count_piece = piece_counter(share.job, self.unique, self.by)
        return lambda name, stop: count_piece(share.piece(name), stop)


class _Progress(NamedTuple):
    """It is replaced whole, so that an interrupt at any moment finds the two in step."""

    finished: tuple[Span, ...]
    tally: Tally

    def including(self, results: list[tuple[Span, Tally]]) -> "_Progress":
        total: Counter[Key] = Counter(self.tally)
        for _, tally in results:
            total.update(tally)
        return _Progress(joined([*self.finished, *(span for span, _ in results)]), total)


def count_share(problem: Problem, engine: str, settings: Settings, unique: bool, by: int | None) -> Counted:
    shard = settings.shard or (0, 1)
    head = heading(problem, count_task(problem, unique, by), shard)
    with opened(settings.checkpoint, head) as checkpoint:
        if checkpoint and checkpoint.stored:
            share = checkpoint.share(problem, engine)
            progress = _Progress(checkpoint.finished, read_tally(checkpoint.stored))
        else:
            share, progress = new_share(problem, engine, shard), _Progress((), {})
            if isinstance(share, Share):
                settings.refuse_if_endless(share.seconds, ways_forward(share.problem), resumable=True)
        if not (checkpoint and checkpoint.stored and checkpoint.stored["complete"]):
            progress = _finish(share, Counting(unique, by), settings, progress, checkpoint)
    record = sealed(SHARD, head | {"cut": cut_fields(cut_of(share))} | tally_fields(progress.tally))
    return Counted(progress.tally, share if isinstance(share, Impossible) else share.group, record)


def _finish(
    share: Share | Impossible, work: Counting, settings: Settings, progress: _Progress, checkpoint: Checkpoint | None
) -> _Progress:
    def save(complete: bool) -> None:
        if checkpoint:
            fields = {"cut": cut_fields(cut_of(share)), "finished": progress.finished, "complete": complete}
            checkpoint.save(fields | tally_fields(progress.tally))

    if isinstance(share, Impossible):
        save(True)
        return progress
    complete = False
    ticks = results_of(share, work, share.spans(progress.finished), settings)
    save(False)
    try:
        with reporting(settings.progress, "counting") as report, closing(ticks):
            for tick, results in enumerate(ticks):
                progress = progress.including(results)
                if checkpoint and checkpoint.is_due:
                    save(False)
                if settings.progress:
                    report(share.fraction(progress.finished[-1][1] if progress.finished else ()))
                if tick:  # So a run with nothing left to do ends, however late it began.
                    settings.check_time()
            complete = True
            report(1.0)
    finally:
        save(complete)
    return progress
