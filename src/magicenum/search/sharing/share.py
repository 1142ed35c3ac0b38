"""One shard's part of a search. A search that is not sharded is shard 0 of 1."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from magicenum.algebra.group import Group
from magicenum.compiler.builtin import find_builtin
from magicenum.compiler.plan import Plan
from magicenum.engines.loops.kernel import LoopEngine, predicted_seconds
from magicenum.model.errors import EnvironmentFailure, TooLargeError
from magicenum.model.problem import Problem, highest_power
from magicenum.search.engine import Piece
from magicenum.search.job import WORTH_COMPILING_SECONDS, Job, fastest_style, make_job
from magicenum.search.sharing.cut import Cut, Name, Span, covers, digest, next_seat


@dataclass
class Share(ABC):
    """The fields are all that another process needs. No kernel is compiled until `job` is asked for."""

    problem: Problem
    cut: Cut
    shard: tuple[int, int]

    @cached_property
    @abstractmethod
    def job(self) -> Job: ...

    @property
    @abstractmethod
    def group(self) -> Group: ...

    @property
    @abstractmethod
    def predicted_squares(self) -> int: ...

    @property
    @abstractmethod
    def seconds(self) -> float:
        """The predicted CPU time."""

    @abstractmethod
    def piece(self, name: Name) -> Piece: ...

    @abstractmethod
    def names(self, finished: Sequence[Span] = ()) -> Iterator[Name]:
        """The pieces that are left, in ascending order."""

    @abstractmethod
    def fraction(self, name: Name) -> float:
        """Roughly how much of the work lies up to this piece."""

    def spans(self, finished: Sequence[Span] = ()) -> Iterator[Span]:
        """For each piece that is left, the span that ends with it and holds no other."""
        after: Name = ()
        for name in self.names(finished):
            yield after, name
            after = name


@dataclass
class LoopShare(Share):
    plan: Plan
    engine: str
    limit: int | None = None

    @cached_property
    def job(self) -> Job:
        plan, engine = self.plan, self._engine()
        name = "table" if engine.kernel is None else "loops"
        return Job(self.problem, engine, name, plan.pool, plan.group, plan.magic_sum, plan.predicted_squares, False)

    @property
    def group(self) -> Group:
        return self.plan.group

    @property
    def predicted_squares(self) -> int:
        return self.plan.predicted_squares // self.shard[1]

    @property
    def seconds(self) -> float:
        return predicted_seconds(self.plan, None if self.engine == "table" else fastest_style()) / self.shard[1]

    def piece(self, name: Name) -> Piece:
        return Piece(name[1:], name[0] == 0)

    def names(self, finished: Sequence[Span] = ()) -> Iterator[Name]:
        return self._walk((), self.shard[0], self.cut.depth, finished)

    def fraction(self, name: Name) -> float:
        return max(0, bisect_right(self._landmarks, name) - 1) / max(1, len(self._landmarks))

    @cached_property
    def _landmarks(self) -> list[Name]:
        return list(self._walk((), self.shard[0], min(self.cut.depth, self.plan.forecast.depth_of_pieces()), ()))

    @cached_property
    def _table(self) -> LoopEngine:
        return LoopEngine(self.plan)

    def _walk(self, parent: Name, seat: int, depth: int, finished: Sequence[Span]) -> Iterator[Name]:
        if parent:
            children = [(parent[0], *part.prefix) for part in self._table.subdivide(self.piece(parent), len(parent))]
        else:
            children = [(int(not mirrored),) for _, mirrored in self.plan.halves()]
        if not children:
            yield parent  # Empty, but a long barren stretch must not keep the caller from saving or stopping.
        seats, kept, *_ = (self.shard[1], *self.cut.seats, *[1] * depth)[len(parent) :]
        for name in children:
            place = next_seat(seat, seats, name) if seats > kept else seat
            if place >= kept or any(covers(span, name) for span in finished):
                continue
            if len(name) > depth:
                yield name
            else:
                yield from self._walk(name, place, depth, finished)

    def _engine(self) -> LoopEngine:
        from magicenum.compiler.build import load_kernel

        plan, style = self.plan, fastest_style()
        built_in = find_builtin(self.problem, self.cut.goal)
        if self.engine != "table" and built_in and built_in.plan == plan:
            return LoopEngine(plan, built_in.kernel, style)
        if self.engine == "loops":
            return LoopEngine(plan, load_kernel(plan, style), style)
        seconds = predicted_seconds(plan, None) / self.shard[1]
        if self.limit is not None and self.limit < self.predicted_squares:
            seconds *= self.limit / self.predicted_squares
        if self.engine == "auto" and seconds > WORTH_COMPILING_SECONDS:
            with suppress(EnvironmentFailure, TooLargeError):
                return LoopEngine(plan, load_kernel(plan, style), style)
        return self._table


class SeriesShare(Share):
    """The series engine's own pieces, dealt out to and fro, since they tend to get smaller along the list."""

    @cached_property
    def job(self) -> Job:
        job = make_job(self.problem, "series")
        assert isinstance(job, Job)
        return job

    @property
    def group(self) -> Group:
        return self.job.group

    @property
    def predicted_squares(self) -> int:
        return self.job.predicted_squares // self.shard[1]

    @property
    def seconds(self) -> float:
        return self.job.engine.seconds / self.shard[1]

    def piece(self, name: Name) -> Piece:
        return self._pieces[name[0]]

    def names(self, finished: Sequence[Span] = ()) -> Iterator[Name]:
        index, shards = self.shard
        isometries = (index, 2 * shards - 1 - index)
        names = ((place,) for place in range(len(self._pieces)) if place % (2 * shards) in isometries)
        return (name for name in names if not any(covers(span, name) for span in finished))

    def fraction(self, name: Name) -> float:
        return name[0] / len(self._pieces) if name else 0

    def digest(self) -> str:
        """A piece names series by their ranks, so the ranking is part of its meaning."""
        from magicenum.engines.series.listing import ranked_series

        assert self.problem.order
        ranking = list(ranked_series(self.problem.order, highest_power(self.problem)))
        return digest([ranking, list(self._pieces), self.job.group.order])

    @cached_property
    def _pieces(self) -> Sequence[Piece]:
        return self.job.engine.pieces()
