"""Counts a job's squares, piece by piece."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from typing import Any, NamedTuple

from magicenum.algebra.group import Group
from magicenum.control import Stop
from magicenum.model.errors import Impossible
from magicenum.model.problem import Problem, highest_power
from magicenum.progress_bar import reporting
from magicenum.search.engine import Piece
from magicenum.search.job import Job
from magicenum.search.settings import Settings

Key = int | Fraction | None
Tally = dict[Key, int]
"""The number of squares for each value of a cell or of S; a plain count has the one key None."""

PieceCounter = Callable[[Piece, Stop], Tally]


class Counted(NamedTuple):
    tally: Tally
    group: Group | Impossible
    """The problem's symmetries, or why it has no squares."""
    record: dict[str, Any] | None = None
    """What `merge` needs of a shard."""


def count_squares(job: Job, settings: Settings, unique: bool = False, by: int | None = None) -> Tally:
    """`by` is a cell, or the number of cells for S."""
    count_piece = piece_counter(job, unique, by)
    total: Counter[Key] = Counter()
    with reporting(settings.progress, "counting") as report:
        if job.is_brief:
            for piece in job.engine.pieces():
                total.update(count_piece(piece, Stop()))
            report(1.0)
            return total

        from magicenum.threads import as_finished

        settings.refuse_if_endless(job.engine.seconds, ways_forward(job.problem), resumable=True)
        pieces = job.engine.pieces()
        done = 0
        with closing(as_finished(count_piece, _interleaved(list(pieces)), settings.threads)) as ticks:
            for results in ticks:
                for _, tally in results:
                    total.update(tally)
                done += len(results)
                report(done / len(pieces))
                if done < len(pieces):
                    settings.check_time()
    return total


def ways_forward(problem: Problem) -> str:
    estimate = "use `estimate` for a rough count, " if highest_power(problem) == 1 else ""
    return f"{estimate}spread it over machines with --shard"


def piece_counter(job: Job, unique: bool, by: int | None) -> PieceCounter:
    if by is not None or (unique and not job.group.includes_isometries):
        from magicenum.search.tallies import looking_counter

        return looking_counter(job, unique, by)
    weight = job.group.order // (len(job.group.isometries) if unique else 1)
    return lambda piece, stop: {None: job.engine.search(piece, stop) * weight * (1 + piece.mirrored)}


def _interleaved(pieces: list[Piece]) -> list[Piece]:
    """Neighbours are alike in size, so taking them far apart makes the time left a fair estimate."""
    return [piece for start in range(61) for piece in pieces[start::61]]
