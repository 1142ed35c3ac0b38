"""Works through a share's pieces on any concurrent.futures.Executor.

Nothing is asked of it but `submit`. The size of a task and the number in flight follow the times that come back.
A task may run twice, as only the result of its one future is ever read.
"""

import pickle
import threading
import time
import uuid
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from magicenum.control import Stop
from magicenum.model.errors import EnvironmentFailure, MagicEnumError
from magicenum.search.settings import Settings
from magicenum.search.sharing.cut import Name, Span
from magicenum.search.sharing.share import Share
from magicenum.threads import TICK_SECONDS, as_finished

Result = TypeVar("Result")
Work = Callable[[Share], Callable[[Name, Stop], Result]]
"""It is pickled. On a worker it is given the share, once, and returns what is called for each piece."""

_TASK_SECONDS = (0.05, 1.0)
_TASKS_WANTED = 100
_TASK_BYTES = 1 << 23
_MOST_PIECES, _MOST_TASKS = 10_000, 20_000
_preparing = threading.Lock()


@cache
def release() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("magicenum")
    except PackageNotFoundError:
        return "from a source folder"


def require_same_release(worker: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise EnvironmentFailure(f"{worker} has magicenum {found}, but this is {wanted}; the versions must agree.")


def run_task(sender: str, parcel: bytes, names: list[Name], seconds: float, label: str) -> tuple[list[Any], float]:
    """On a worker: the results of as many pieces as there is time for, and the time taken.

    Every release keeps this name and these arguments, so that it can tell another that they differ.
    `label` is unique, or Dask would take a task for an equal one that it has just cancelled.
    """
    require_same_release("A worker", release(), sender)
    with _preparing:  # One thread compiles the kernel for all.
        search = _prepared(parcel)
    started, results, size = time.monotonic(), [], 0
    for name in names:
        results.append(search(name, Stop()))
        size += getattr(results[-1], "nbytes", 0)
        if time.monotonic() - started > seconds or size > _TASK_BYTES:
            break
    return results, time.monotonic() - started


@lru_cache(maxsize=8)
def _prepared(parcel: bytes) -> Callable[[Name, Stop], Any]:
    share, work = pickle.loads(zlib.decompress(parcel))
    return work(share)  # type: ignore[no-any-return]


class _Task(NamedTuple):
    spans: list[Span]
    sent: float


def results_of(
    share: Share, work: Work[Result], spans: Iterator[Span], settings: Settings
) -> Generator[list[tuple[Span, Result]], None, None]:
    """The results that have come in at each tick: from the executor, or from threads if there is none."""
    if settings.executor is not None:
        return as_returned(share, work, spans, settings)
    search = work(share)
    return as_finished(lambda span, stop: search(span[1], stop), spans, settings.threads)


def as_returned(
    share: Share,
    work: Work[Result],
    spans: Iterator[Span],
    settings: Settings,
    has_room: Callable[[], bool] = lambda: True,
) -> Generator[list[tuple[Span, Result]], None, None]:
    """The results that have come in, at least every tick. No new piece is sent out unless the caller `has_room`."""
    executor = settings.executor
    assert executor is not None
    parcel = zlib.compress(pickle.dumps((replace(share), work)))
    seconds = min(max(share.seconds / _TASKS_WANTED, _TASK_SECONDS[0]), _TASK_SECONDS[1])
    flying: dict[Future[Any], _Task] = {}
    landed: SimpleQueue[Future[Any]] = SimpleQueue()
    leftovers: deque[list[Span]] = deque()
    window = least_window = 2 * settings.threads
    size = 1
    try:
        while True:
            while len(flying) < window and (leftovers or has_room() or not flying):
                batch = leftovers.popleft() if leftovers else list(islice(spans, size))
                if not batch:
                    break
                arguments = (release(), parcel, [name for _, name in batch], 2 * seconds, uuid.uuid4().hex)
                future = _explaining(executor.submit, run_task, *arguments)
                flying[future] = _Task(batch, time.monotonic())
                future.add_done_callback(landed.put)
            if not flying:
                return
            try:
                future = landed.get(timeout=TICK_SECONDS)
            except Empty:
                yield []
                continue
            task = flying.pop(future)
            results, took = _explaining(future.result)
            size = max(1, min(2 * len(results), int(len(results) * seconds / max(took, 1e-6)), _MOST_PIECES))
            # A task that waited for less time than it ran shows that there are workers to spare.
            waited = time.monotonic() - task.sent - took
            window = min(window + 1, _MOST_TASKS) if waited < took else max(window - 1, least_window)
            rest = task.spans[len(results) :]
            leftovers.extend(rest[start : start + size] for start in range(0, len(rest), size))
            yield list(zip(task.spans, results, strict=False))
    finally:
        for future in flying:
            future.cancel()


def _explaining(call: Callable[..., Result], *arguments: Any) -> Result:
    try:
        return call(*arguments)
    except MagicEnumError:
        raise
    except CancelledError as error:
        raise EnvironmentFailure("The executor was shut down, or its scheduler is gone.") from error
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise EnvironmentFailure(f"The executor failed ({type(error).__name__}: {cause}).") from error
