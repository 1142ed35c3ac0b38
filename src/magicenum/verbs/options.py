"""The options that the searches share: their names, their help and their checks.

A verb takes `**options: Unpack[SearchOptions]`, shows them in its help with `@documents(SearchOptions)`, and turns
them into Settings with `settings_of(options)`. Verbs that run in pieces take one of the longer lists instead.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from magicenum.control import Control, ProgressFunction
from magicenum.engines.base import USUAL_MEMORY
from magicenum.model.errors import InputError, quoted
from magicenum.model.numbers import whole_number
from magicenum.run.settings import Settings as Settings

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from threading import Event

MAX_THREADS = 4096
MAX_SHARDS = 10**18

Verb = TypeVar("Verb", bound=Callable[..., Any])


class SearchOptions(TypedDict, total=False):
    """
    threads:  by default, the cores that this process may use.
    progress: True for a bar on standard error, or a function to call with the fraction done.
    timeout:  seconds after which to raise TimeLimitError.
    cancel:   a threading.Event. Once it is set, CancelledError is raised.
    """

    threads: int | None
    progress: bool | ProgressFunction | None
    timeout: float | None
    cancel: Event | None


class PieceOptions(SearchOptions, total=False):
    """
    force:    start even if the search is predicted to take over a day; or go on from a checkpoint that a known
              fault of an earlier release could have touched.
    executor: a concurrent.futures.Executor, or a Dask client, to search on in place of threads.
    """

    force: bool
    executor: Executor | None


class ShardOptions(PieceOptions, total=False):
    """
    shard:    (i, n) does only part i, from 0, of n disjoint parts that make up the whole.
    """

    shard: tuple[int, int] | None


class CountOptions(ShardOptions, total=False):
    """
    checkpoint: a file that is saved every second, and from which the same call resumes.
    memory:   the GB that an engine's tables may take in each process; 2 by default.
    """

    checkpoint: str | os.PathLike[str] | None
    memory: float | None


def documents(kind: type) -> Callable[[Verb], Verb]:
    """A decorator that ends a verb's docstring with the options of this kind."""
    kinds = (SearchOptions, PieceOptions, ShardOptions, CountOptions)

    def document(verb: Verb) -> Verb:
        if verb.__doc__:
            listed = "".join(str(each.__doc__).rstrip() for each in kinds[: kinds.index(kind) + 1])
            verb.__doc__ = f"{verb.__doc__.rstrip()}\n{listed}\n"
        return verb

    return document


def settings_of(options: Mapping[str, Any], kind: type = SearchOptions) -> Settings:
    """A verb's `**options`, checked. A keyword that is not of this kind is a TypeError, as in any other call."""
    for name in options:
        if name not in kind.__annotations__:
            known = ", ".join(kind.__annotations__)
            raise TypeError(f"Unexpected keyword argument {name!r}; the options of this search are {known}.")
    return make_settings(**options)


def make_settings(**options: Unpack[CountOptions]) -> Settings:
    """The options, checked. The timeout counts from now."""
    threads, shard = options.get("threads"), options.get("shard")
    checkpoint, executor = options.get("checkpoint"), options.get("executor")
    threads = available_cores() if threads is None else whole_number(threads, "The number of threads", least=1)
    if threads > MAX_THREADS:
        raise InputError(f"The number of threads must be at most {MAX_THREADS}, not {quoted(threads)}.")
    shard = None if shard is None else _checked_shard(shard)
    path = None if checkpoint is None else _checkpoint_path(checkpoint, shard)
    executor = None if executor is None else _checked_executor(executor)
    control = Control(options.get("timeout"), options.get("cancel"), options.get("progress", False))
    memory = _in_bytes(options.get("memory"))
    return Settings(control, threads, options.get("force", False), shard, path, executor, memory)


def on_cluster(address: str, settings: Settings, tell: Callable[[str], None]) -> AbstractContextManager[Settings]:
    """The settings with the executor of the Dask scheduler at this address. `tell` hears why there is a wait."""
    from magicenum.run.cluster import connected

    if not address.strip():
        raise InputError("--dask needs the address of a scheduler, such as tcp://127.0.0.1:8786.")
    return connected(address, settings, tell)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_seed(seed: int | None) -> int | None:
    return None if seed is None else whole_number(seed, "The seed", least=0)


def with_shard(path: str, shard: tuple[int, int] | None) -> str:
    """The path with {shard} filled in."""
    if shard is None and "{shard}" in path:
        raise InputError(f"The path {quoted(path)} has {{shard}} in it, but there is no --shard.")
    return path if shard is None else path.replace("{shard}", str(shard[0]))


def _in_bytes(gigabytes: Any) -> int:
    if gigabytes is None:
        return USUAL_MEMORY
    from magicenum.verbs.numbers import exact_value

    if (size := exact_value(gigabytes)) is None or not 2 * 10**8 <= size * 10**9 <= 10**15:
        raise InputError(f"The memory must be a number of GB from 0.2 to 1,000,000, not {quoted(gigabytes)}.")
    return round(size * 10**9)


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


def _checked_executor(executor: Any) -> Executor:
    if hasattr(executor, "get_executor"):  # A Dask client, whose own futures are of another kind.
        executor = executor.get_executor()
    if type(executor).__module__ == "distributed.cfexecutor":
        from magicenum.run.cluster import DaskExecutor

        return DaskExecutor(executor._client, **executor._kwargs)
    if isinstance(executor, type) or not callable(getattr(executor, "submit", None)):
        raise InputError(f"The executor must be a concurrent.futures.Executor, not {quoted(executor)}.")
    return executor  # type: ignore[no-any-return]
