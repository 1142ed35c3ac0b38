"""Writes a stream to a file or to standard output; under a checkpoint, in such a way that it can resume."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.pool import pool_of, require_values
from magicenum.engines.base import Request
from magicenum.formats.files import explaining_failure, fills_a_disk, is_ordinary_file, publish, writable_target
from magicenum.formats.write import SquareWriter, write_squares
from magicenum.model.digest import digest
from magicenum.model.errors import Impossible, InputError
from magicenum.model.problem import Problem
from magicenum.run.pieces import Outcome, Span
from magicenum.run.resuming import resumed
from magicenum.run.settings import Settings
from magicenum.run.sorting import Sorter, in_batches
from magicenum.run.store.checkpoint import Checkpoint
from magicenum.run.store.partial import GoodLength, PartialFile, reaches
from magicenum.run.store.records import stream_heading
from magicenum.run.stream import Stream, converter, least_dtype


def write_file(
    request: Request, sort: bool, settings: Settings, output: str | None, format: str, dtype: np.dtype[Any] | None
) -> Impossible | None:
    """Returns why there are no squares, if that was seen without a search. `dtype` is what was asked for, if any."""
    writer = _writer_for(request.problem, format, dtype)
    if settings.checkpoint is None:
        stream = Stream(request, sort, settings)
        _refuse_if_too_large(stream, writer, output)
        with closing(stream.batches(writer.dtype)) as batches:
            write_squares(batches, writer.shape, output, format, dtype=writer.dtype, width=writer.width)
        return stream.search if isinstance(stream.search, Impossible) else None

    if output is None or not is_ordinary_file(output):
        raise InputError("A stream can resume only in an ordinary file, so --checkpoint needs -o FILE.")
    heading = stream_heading(request, sort, format)
    with resumed(request, settings, heading) as checkpoint, explaining_failure(repr(output)):
        assert checkpoint
        target = writable_target(output)
        stem = f"{target.name[:200]}.{digest(heading)[:8]}"
        partial, unsorted = target.with_name(f"{stem}.partial"), target.with_name(f"{stem}.unsorted")
        if checkpoint.cut and format == "npy":
            writer = _writer_for(request.problem, format, _stored_dtype(checkpoint, dtype))
        obstacle = None
        if checkpoint.cut and checkpoint.stored["complete"]:
            if reaches(target, checkpoint.stored["written"], writer, exactly=True):
                return None
            if not reaches(partial, checkpoint.stored["written"], writer, exactly=True):
                checkpoint.start_again()  # The file has been moved or changed.
                writer = _writer_for(request.problem, format, dtype)
        if not (checkpoint.cut and checkpoint.stored["complete"]):
            stream = Stream(request, sort, settings, checkpoint)
            if not checkpoint.cut:
                _refuse_if_too_large(stream, writer, output)
            _Writing(stream, checkpoint, writer).run(partial, unsorted)
            obstacle = stream.search if isinstance(stream.search, Impossible) else None
        unsorted.unlink(missing_ok=True)
        publish(partial, target)
        return obstacle


def _writer_for(problem: Problem, format: str, dtype: np.dtype[Any] | None) -> SquareWriter:
    """Its grids' columns suit all of the problem's values. Text is made fastest from the smallest dtype."""
    values = require_values(problem)
    held = least_dtype(problem) if format != "npy" else np.int64 if dtype is None else dtype
    return SquareWriter(format, problem.shape, held, max(len(str(values[end])) for end in (0, -1)))


def _stored_dtype(checkpoint: Checkpoint, asked: np.dtype[Any] | None) -> np.dtype[Any]:
    stored: np.dtype[Any] = np.dtype(checkpoint.stored["dtype"])
    if asked is not None and asked != stored:
        raise InputError(
            f"The checkpoint {checkpoint.name} is of a stream in {stored}, not {asked}; "
            "leave out --dtype, or delete the checkpoint to start again."
        )
    return stored


def _refuse_if_too_large(stream: Stream, writer: SquareWriter, output: str | None) -> None:
    if fills_a_disk(output):
        stream.refuse_if_endless(resumable=True)
    if output is not None and is_ordinary_file(output):
        least = least_dtype(stream.request.problem)
        smaller = f"add --dtype {least}, " if least.itemsize < writer.dtype.itemsize else ""
        stream.settings.refuse_if_no_room(
            writer.least_bytes(stream.predicted_squares), output, f"{smaller}set a --limit"
        )


class _Within(NamedTuple):
    """How far the images of a piece have been written. One representative can have billions."""

    start: GoodLength
    batches: int
    arrays: tuple[NDArray[Any], NDArray[Any]] | str
    """The representatives and the last batch, or their digest. Kernels differ in the order of a piece's squares."""

    @property
    def digest(self) -> str:
        if isinstance(self.arrays, str):
            return self.arrays
        return sha256(b"".join(array.tobytes() for array in self.arrays)).hexdigest()[:32]


class _Progress(NamedTuple):
    """It is replaced whole, so that an interrupt at any moment finds its parts in step."""

    finished: tuple[Span, ...]
    written: GoodLength
    unsorted: GoodLength
    """Of the file that keeps what is waiting to be sorted."""
    within: _Within | None = None
    complete: bool = False


class _Full(Exception):
    """The limit has been reached."""


class _Writing:
    def __init__(self, stream: Stream, checkpoint: Checkpoint, writer: SquareWriter) -> None:
        self.stream, self.checkpoint, self.writer = stream, checkpoint, writer
        self.convert = converter(stream.request.problem, least_dtype(stream.request.problem))

    def run(self, partial: Path, unsorted: Path) -> None:
        stream, stored = self.stream, self.checkpoint.stored if self.checkpoint.cut else {}
        raw = SquareWriter("npy", self.writer.shape, least_dtype(stream.request.problem).newbyteorder("<"))
        files = [(partial, self.writer, stored.get("written")), (unsorted, raw, stored.get("unsorted"))]
        for path, writer, written in files:
            if written and written["squares"] and not reaches(path, written, writer):
                raise InputError(
                    f"The checkpoint {self.checkpoint.name} goes on from {str(path)!r}, which is missing or changed; "
                    "give the same -o as before, or delete the checkpoint to start again."
                )
        with ExitStack() as stack:
            self.file = stack.enter_context(closing(PartialFile(*files[0])))
            self.waiting = stack.enter_context(closing(PartialFile(*files[1]))) if stream.sort else None
            within = stored.get("within")
            self.progress = _Progress(
                self.checkpoint.finished if stored else (),
                self.file.mark,
                self.waiting.mark if self.waiting else GoodLength(0, 0),
                within and _Within(GoodLength(within["squares"], within["bytes"]), within["batches"], within["digest"]),
            )
            stack.callback(self._save)
            self._save()
            try:
                if not isinstance(stream.search, Impossible) and stream.request.limit != self.writer.squares:
                    self._write_pieces()
            except _Full:
                pass
            self.writer.finish()
            self.progress = _Progress((), self.file.mark, GoodLength(0, 0), complete=True)

    def _write_pieces(self) -> None:
        sorter = self._resumed_sorter()
        with closing(self.stream.outcomes(self.progress.finished)) as outcomes:
            for outcome in outcomes:
                finished = (((), outcome.piece.name),)
                if outcome.piece.empty and not sorter.parts:
                    self.progress = self.progress._replace(finished=finished)
                elif self.waiting:
                    self._sort(outcome, finished, sorter, self.waiting)
                else:
                    self._write_images(outcome)
                    self.progress = self.progress._replace(finished=finished, written=self.file.mark, within=None)
                self._save_if_due()
        self._write(sorter.drain())

    def _write_images(self, outcome: Outcome) -> None:
        within, skipped = self.progress.within, 0
        if within:
            last = next(self.stream.images(outcome, within.batches - 1), None)
            if last is not None and within._replace(arrays=(outcome.result, last)).digest == within.digest:
                skipped = within.batches
            else:
                self.progress = self.progress._replace(written=within.start, within=None)
                self._save()
                self.file.cut_back(within.start)
        start = within.start if within else self.file.mark
        for number, batch in enumerate(self.stream.images(outcome, skipped), skipped + 1):
            self._write([batch] if len(batch) else [])
            within = _Within(start, number, (outcome.result, batch))
            self.progress = self.progress._replace(written=self.file.mark, within=within)
            self._save_if_due()

    def _sort(self, outcome: Outcome, finished: tuple[Span, ...], sorter: Sorter, waiting: PartialFile) -> None:
        known = len(sorter.parts)
        if not self.stream.gather(outcome, sorter):
            for squares in sorter.parts[known:]:
                waiting.writer.write(self.convert(squares))
            self.progress = self.progress._replace(finished=finished, unsorted=waiting.mark)
            return
        self._write(sorter.drain())
        self.progress = _Progress(finished, self.file.mark, GoodLength(0, 0))
        if waiting.mark.squares:
            self._save()
            waiting.cut_back(GoodLength(0, 0))

    def _resumed_sorter(self) -> Sorter:
        sorter, problem = self.stream.new_sorter(), self.stream.request.problem
        if self.waiting and self.waiting.mark.squares:
            pool = pool_of(problem)
            for squares in in_batches(self.waiting.read().reshape(-1, problem.size)):
                sorter.add((squares.astype(np.int64) - pool.offset) // pool.stride)
        return sorter

    def _write(self, batches: Iterable[NDArray[Any]]) -> None:
        limit = self.stream.request.limit
        for batch in batches:
            self.writer.write(self.convert(batch[: None if limit is None else limit - self.writer.squares]))
            if self.writer.squares == limit:
                raise _Full
            self.stream.settings.control.check()

    def _save_if_due(self) -> None:
        if self.checkpoint.is_due:
            self._save()

    def _save(self) -> None:
        finished, written, unsorted, within, complete = self.progress
        fields: dict[str, Any] = {"written": self.file.vouch_for(written)}
        if self.writer.format == "npy":
            fields["dtype"] = self.writer.dtype.str
        if self.waiting and unsorted.squares:
            fields["unsorted"] = self.waiting.vouch_for(unsorted)
        if within:
            fields["within"] = within.start._asdict() | {"batches": within.batches, "digest": within.digest}
        search = self.stream.search
        self.checkpoint.save(None if isinstance(search, Impossible) else search.cut, finished, complete, fields)
