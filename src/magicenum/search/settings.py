"""How a search is to be run, as opposed to what it searches for."""

import os
import time
from typing import TYPE_CHECKING, Any, NamedTuple

from magicenum.model.errors import InputError, TimeLimitError, TooLargeError, quoted
from magicenum.model.numbers import time_limit, whole_number
from magicenum.progress_bar import Report, check_progress

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_THREADS = 4096
MAX_SHARDS = 10**18
DAY = 86_400


class Settings(NamedTuple):
    threads: int
    progress: bool | Report | None
    timeout: float | None
    force: bool
    started: float
    shard: tuple[int, int] | None = None
    checkpoint: str | None = None
    executor: "Executor | None" = None

    @property
    def is_shared(self) -> bool:
        """Whether the search needs the `sharing` package."""
        return not (self.shard is None and self.checkpoint is None and self.executor is None)

    def check_time(self) -> None:
        if self.timeout is not None and time.monotonic() - self.started > self.timeout:
            raise TimeLimitError(f"The search did not finish within the timeout of {self.timeout:g} s.")

    def refuse_if_endless(self, cpu_seconds: float, way_forward: str, resumable: bool = False) -> None:
        """A job with a timeout is never endless."""
        if cpu_seconds / self.threads > DAY and not self.force and self.timeout is None:
            threads = f"{self.threads} thread{'s' * (self.threads > 1)}"
            duration = rough_duration(cpu_seconds / self.threads)
            subject = "This" if self.shard is None else "This shard"
            insist = "--force" if self.checkpoint or not resumable else "--force and a --checkpoint"
            raise TooLargeError(f"{subject} would take about {duration} on {threads}; {way_forward}, or add {insist}.")

    def refuse_if_no_room(self, size: int, path: str | os.PathLike[str]) -> None:
        """`size` is a rough forecast in bytes, so only a file that is sure to fill the disk is refused."""
        disk = os.statvfs(os.path.dirname(os.path.realpath(path)))  # noqa: PTH120
        free = disk.f_bavail * disk.f_frsize
        if disk.f_blocks and size > 2 * free and not self.force and self.timeout is None:
            raise TooLargeError(
                f"The file would take about {size / 1e9:.2g} GB, and its disk has {free / 1e9:.3g} GB free; "
                "set a --limit, spread it over machines with --shard, or add --force."
            )


def make_settings(
    threads: int | None = None,
    progress: bool | Report | None = False,
    timeout: float | None = None,
    force: bool = False,
    shard: tuple[int, int] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    executor: "Executor | None" = None,
) -> Settings:
    check_progress(progress)
    threads = available_cores() if threads is None else whole_number(threads, "The number of threads", least=1)
    if threads > MAX_THREADS:
        raise InputError(f"The number of threads must be at most {MAX_THREADS}, not {threads}.")
    shard = None if shard is None else _checked_shard(shard)
    path = None if checkpoint is None else _checkpoint_path(checkpoint, shard)
    executor = None if executor is None else _checked_executor(executor)
    return Settings(threads, progress, time_limit(timeout), force, time.monotonic(), shard, path, executor)


def with_shard(path: str, shard: tuple[int, int] | None) -> str:
    """The path with {shard} filled in."""
    if shard is None and "{shard}" in path:
        raise InputError(f"The path {quoted(path)} has {{shard}} in it, but there is no --shard.")
    return path if shard is None else path.replace("{shard}", str(shard[0]))


def _checked_shard(shard: Any) -> tuple[int, int]:
    if not isinstance(shard, tuple | list) or len(shard) != 2:
        raise InputError(f"The shard must be a pair such as (0, 8), not {quoted(shard)}.")
    index = whole_number(shard[0], "The shard's number", least=0)
    shards = whole_number(shard[1], "The number of shards", least=1)
    if shards > MAX_SHARDS:
        raise InputError(f"The number of shards must be at most 10^18, not {quoted(shards)}.")
    if index >= shards:
        raise InputError(f"Shards count from 0, so those of {shards} are 0 to {shards - 1}, not {quoted(index)}.")
    return index, shards


def _checkpoint_path(checkpoint: Any, shard: tuple[int, int] | None) -> str:
    from magicenum.formats.files import is_device_or_pipe

    path = os.fspath(checkpoint) if isinstance(checkpoint, os.PathLike) else checkpoint
    if not isinstance(path, str) or path in ("", "-") or "\0" in path or is_device_or_pipe(path):
        raise InputError(f"The checkpoint must be the path of an ordinary file, not {quoted(path)}.")
    return with_shard(path, shard)


def _checked_executor(executor: Any) -> "Executor":
    if hasattr(executor, "get_executor"):  # A Dask client, whose own futures are of another kind.
        executor = executor.get_executor()
    if isinstance(executor, type) or not callable(getattr(executor, "submit", None)):
        raise InputError(f"The executor must be a concurrent.futures.Executor, not {quoted(executor)}.")
    return executor  # type: ignore[no-any-return]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def rough_duration(seconds: float) -> str:
    units = (("years", 365.25 * DAY), ("days", DAY), ("hours", 3600), ("minutes", 60))
    unit, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    amount = float(f"{seconds / length:.2g}")
    return f"{amount:,g} {unit}" if amount < 1e6 else f"{amount:.1e} {unit}"
