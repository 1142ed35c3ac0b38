"""Writes a stream to a file under a checkpoint.

The checkpoint marks the end of a piece, never its middle, since kernels differ in the order of a piece's squares.
"""

from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.algebra.pool import pool_of
from magicenum.formats.files import copy_mode, explaining_failure, writable_target
from magicenum.formats.write import SquareWriter
from magicenum.model.errors import Impossible, InputError
from magicenum.search.settings import Settings
from magicenum.search.sharing.cut import Span, digest
from magicenum.search.sharing.opening import cut_of
from magicenum.search.sharing.share import Share
from magicenum.search.sharing.streaming import Request, squares_by_piece
from magicenum.search.streaming import STREAM_WAYS_FORWARD, Batches, as_wanted, in_batches, sorted_in_memory
from magicenum.store.checkpoint import Checkpoint, opened
from magicenum.store.partial import Mark, mark_fields, open_partial, reaches
from magicenum.store.records import Record, cut_fields, heading


def write_resumably(
    request: Request, settings: Settings, output: str, writer: SquareWriter
) -> Share | Impossible | None:
    """Returns what was searched, or None if the file was already whole."""
    task = {"command": "stream", "unique": request.unique, "sort": request.sort, "limit": request.limit}
    head = heading(request.problem, task | {"format": writer.format}, settings.shard or (0, 1))
    with opened(settings.checkpoint, head) as checkpoint, explaining_failure(repr(output)):
        assert checkpoint
        return _Writing(request, settings, checkpoint, writable_target(output), writer).run()


class _Writing:
    def __init__(
        self, request: Request, settings: Settings, checkpoint: Checkpoint, target: Path, writer: SquareWriter
    ) -> None:
        self.request, self.settings, self.checkpoint = request, settings, checkpoint
        self.target, self.writer = target, writer
        self.pool = pool_of(request.problem)
        stem = f"{target.name[:200]}.{digest(checkpoint.heading)[:8]}"
        self.partial, self.unsorted = target.with_name(f"{stem}.partial"), target.with_name(f"{stem}.unsorted")

    def run(self) -> Share | Impossible | None:
        request, checkpoint = self.request, self.checkpoint
        if checkpoint.stored and checkpoint.stored["complete"]:
            if reaches(self.partial, checkpoint.stored["written"], self.writer.header_bytes, exactly=True):
                self._publish()
            if reaches(self.target, checkpoint.stored["written"], self.writer.header_bytes, exactly=True):
                return None
            checkpoint.stored = None  # The file has been moved or changed, so it is made again.
        if checkpoint.stored:
            share = checkpoint.share(request.problem, request.engine, True, request.limit)
        else:
            share = request.new_share(self.settings.shard)
            if isinstance(share, Share):
                self._refuse_if_too_large(share)

        if isinstance(share, Impossible) or request.limit == 0:
            self._write_at_once(share, None)
        elif request.sorts_at_the_end(share):
            raw = SquareWriter("npy", request.problem.shape, self.writer.dtype.newbyteorder("<"))
            self._write_by_piece(share, self.unsorted, raw, None)
            self._write_at_once(share, self._sorted())
        else:
            self._write_by_piece(share, self.partial, self.writer, request.limit)
        self._publish()
        return share

    def _refuse_if_too_large(self, share: Share) -> None:
        squares, limit = self.request.predicted_squares(share), self.request.limit
        if limit is None:
            self.settings.refuse_if_endless(self.request.predicted_seconds(share), STREAM_WAYS_FORWARD)
        size = self.writer.least_bytes(squares if limit is None else min(squares, limit))
        self.settings.refuse_if_no_room(size, self.target)

    def _write_by_piece(self, share: Share, path: Path, writer: SquareWriter, limit: int | None) -> None:
        finished, mark = self.checkpoint.finished, self._resumed_mark(path, writer)
        blocks = squares_by_piece(share, self.request.unique, self.settings, finished)
        with open_partial(path, mark.bytes) as file, closing(blocks):
            writer.begin(file, mark.squares)
            # One assignment, so that an interrupt at any moment finds the three in step.
            state = finished, Mark(mark.squares, file.tell()), False

            def save() -> None:
                self._save(share, state[0], mark_fields(file, state[1], writer.header_bytes), state[2])

            try:
                save()
                for name, squares in blocks:
                    if squares is None:
                        state = (((), name),), Mark(writer.squares, file.tell()), False
                        if self.checkpoint.is_due:
                            save()
                    elif not self._write(writer, squares, limit):
                        break
                writer.finish()
                state = state[0], Mark(writer.squares, file.tell()), path == self.partial
            finally:
                save()

    def _resumed_mark(self, path: Path, writer: SquareWriter) -> Mark:
        written = self.checkpoint.stored["written"] if self.checkpoint.stored else None
        if not written or not written["squares"]:
            return Mark(0, 0)
        if not reaches(path, written, writer.header_bytes):
            raise InputError(
                f"The checkpoint {self.checkpoint.name} goes on from {str(path)!r}, which is missing or changed; "
                "give the same -o as before, or delete the checkpoint to start again."
            )
        return Mark(written["squares"], written["bytes"])

    def _sorted(self) -> Batches:
        squares: Any = np.load(self.unsorted, mmap_mode="r").reshape(-1, self.request.problem.size)
        pool = self.pool
        own_values = ((batch.astype(np.int64) - pool.offset) // pool.stride for batch in in_batches(squares))
        return sorted_in_memory(own_values, pool)

    def _write_at_once(self, share: Share | Impossible, batches: Batches | None) -> None:
        writer = self.writer
        with open_partial(self.partial, 0) as file:
            writer.begin(file)
            for squares in batches or ():
                if not self._write(writer, squares, self.request.limit):
                    break
            writer.finish()
            self._save(share, (), mark_fields(file, Mark(writer.squares, file.tell()), writer.header_bytes), True)

    def _write(self, writer: SquareWriter, squares: NDArray[Any], limit: int | None) -> bool:
        """Whether more are wanted."""
        wanted = squares[: None if limit is None else limit - writer.squares]
        writer.write(as_wanted(wanted, self.pool, writer.dtype, writer.shape))
        return writer.squares != limit

    def _save(self, share: Share | Impossible, finished: tuple[Span, ...], written: Record, complete: bool) -> None:
        cut = cut_fields(cut_of(share))
        self.checkpoint.save({"cut": cut, "finished": finished, "complete": complete, "written": written})

    def _publish(self) -> None:
        self.unsorted.unlink(missing_ok=True)
        copy_mode(self.target, self.partial)
        self.partial.replace(self.target)
