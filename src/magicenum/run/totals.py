"""Adds up the counts of a problem's pieces, or of one shard's, saving as it goes if there is a checkpoint."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from magicenum.control import Stop
from magicenum.engines.base import Counts, Cut, Key, Name, Request, Search
from magicenum.engines.choose import named_engines
from magicenum.model.errors import Impossible, warn
from magicenum.model.problem import highest_power
from magicenum.run.job import open_search, open_share
from magicenum.run.outcomes import outcomes
from magicenum.run.pieces import Outcome, Span, Traversal, by_value, joined
from magicenum.run.settings import Settings

if TYPE_CHECKING:
    from magicenum.run.store.checkpoint import Checkpoint


class Counted(NamedTuple):
    counts: Counts
    obstacle: Impossible | None = None
    """Why there are no squares, if that was seen without a search."""
    class_size: int | None = None
    """How many squares each class of `unique` has, if that is known to be the same for all."""
    record: dict[str, Any] | None = None
    """What `merge` needs of a shard."""
    residues: Counts | None = None
    """What a shard has in place of counts, if its search has a recipe."""
    verified_by: str | None = None
    """The way in which a second count gave the same, as a phrase."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def table(self) -> dict[Key, int]:
        return by_value(self.counts)


class _Progress(NamedTuple):
    """It is replaced whole, so that an interrupt at any moment finds the two in step."""

    finished: tuple[Span, ...]
    counts: Counts

    def including(self, results: list[Outcome]) -> _Progress:
        spans = joined([*self.finished, *(piece[:2] for piece, _ in results)])
        return _Progress(spans, _added([self.counts, *(counts for _, counts in results if counts)]))


def count_pieces(request: Request, settings: Settings, keeps_record: bool = False) -> Counted:
    """Unless the caller `keeps_record`, it wants a number, which not every shard has."""
    if settings.checkpoint is None and settings.shard is None:
        return count_search(open_search(request, settings.control), settings)
    from magicenum.run.resuming import resumed
    from magicenum.run.store import records

    heading = records.count_heading(request)
    cut: Cut | None
    with resumed(request, settings, heading) as checkpoint:
        if checkpoint and checkpoint.cut and checkpoint.stored["complete"]:
            named_engines(request._replace(cut=checkpoint.cut))
            counted = Counted(checkpoint.counts, residues=checkpoint.residues)
            cut = checkpoint.cut
        else:
            control, keeps_residues = settings.control, checkpoint or keeps_record
            search = open_search(request, control, checkpoint) if keeps_residues else open_share(request, control)
            counted = count_search(search, settings, checkpoint)
            cut = search.cut if isinstance(search, Search) else None
    if counted.residues is not None and not keeps_record:
        warn("This shard has residues and no count of its own, so it returns None; pass the checkpoints to merge.")
    origin = checkpoint.origin if checkpoint else {}
    return counted._replace(record=records.shard_record(origin | heading, cut, counted.counts, counted.residues))


def count_search(search: Search | Impossible, settings: Settings, checkpoint: Checkpoint | None = None) -> Counted:
    if isinstance(search, Impossible):
        if checkpoint and not checkpoint.stored:
            checkpoint.save_count(None, (), True, {})
        return Counted({}, search)
    progress = _Progress((), {})
    if checkpoint and checkpoint.cut:
        so_far = checkpoint.counts if checkpoint.residues is None else checkpoint.residues
        progress = _Progress(checkpoint.finished, so_far)
    elif not search.is_brief:
        estimate = "use `estimate` for a rough count, " if highest_power(search.request.problem) == 1 else ""
        settings.refuse_if_endless(search.seconds, f"{estimate}spread it over machines with --shard", resumable=True)

    control, traversal, complete = settings.control, Traversal(search, progress.finished), False

    def results() -> tuple[Counts, Counts | None]:
        """The counts, or else the residues."""
        if (recipe := search.recipe) and (search.is_shared or not complete):
            return {}, progress.counts
        return recipe.counts(progress.counts) if recipe else progress.counts, None

    def save() -> None:
        if checkpoint:
            checkpoint.save_count(search.cut, progress.finished, complete, *results())

    save()
    settings.load(search)
    try:
        with control.phase("counting"), closing(outcomes(traversal, _counter, settings)) as ticks:
            for tick, returned in enumerate(ticks):
                progress = progress.including(returned)
                if checkpoint and checkpoint.is_due:
                    save()
                if tick:  # So a run with next to nothing left to do ends, however late it began.
                    control.report(
                        traversal.fraction(progress.finished[-1][1]) if control.progress and progress.finished else 0
                    )
            complete = True
            control.report(1.0)
    finally:
        save()
    (counts, residues), group = results(), search.group
    has_whole_classes = group.includes_isometries and not search.request.where
    return Counted(counts, None, len(group.isometries) if has_whole_classes else None, None, residues)


def _added(parts: Sequence[Counts]) -> Counts:
    total: dict[Key | None, int] = {}
    for counts in parts:
        if not isinstance(counts, dict):
            from magicenum.evaluator.frequencies import LazyCounts

            return LazyCounts.added(parts)
        for value, times in counts.items():
            total[value] = total.get(value, 0) + times
    return total


def _counter(search: Search) -> Callable[[Name, Stop], Counts]:
    return search.counter()
