"""The task that an executor's workers run.

Every release keeps this module's path, its two public functions and their arguments. So a worker of one release can
read a task from another, and answer that they differ.
"""

import pickle
import threading
import time
import zlib
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from magicenum.control import Control, Stop
from magicenum.engines.base import Name
from magicenum.model.errors import EnvironmentFailure

PIECE_SECONDS = 0.5
TASK_BYTES = 1 << 23
_preparing = threading.Lock()


@cache
def release() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("magicenum")
    except PackageNotFoundError:
        return "from a source folder"


def run_task(
    sender: str, payload: bytes, names: list[Name | None], seconds: float, label: str
) -> tuple[list[Any], float, bool]:
    """The results of as many pieces as there is time for, the time taken, and whether the next one was too large.

    `label` is unique, or Dask would take a task for an equal one that it has just cancelled.
    """
    if sender != release():
        raise EnvironmentFailure(f"A worker has magicenum {release()}, but this is {sender}; the versions must agree.")
    with _preparing:  # One thread compiles the kernel for all.
        search_piece, can_split = _prepared(payload)
    started, size = time.monotonic(), 0
    results: list[Any] = []
    for name in names:
        stop = Stop(PIECE_SECONDS if name and can_split(name) else None)
        result = name and search_piece(name, stop)
        if stop.is_set():
            return results, time.monotonic() - started, True
        results.append(result)
        size += getattr(result, "nbytes", 0)
        if time.monotonic() - started > seconds or size > TASK_BYTES:
            break
    return results, time.monotonic() - started, False


@lru_cache(maxsize=8)
def _prepared(payload: bytes) -> tuple[Callable[[Name, Stop], Any], Callable[[Name], bool]]:
    search, work, may_split = pickle.loads(zlib.decompress(payload))
    search.load(Control())
    return work(search), search.can_split if may_split else lambda name: False
