"""The executor of a Dask scheduler that the user has started."""

import asyncio
import logging
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.metadata import version
from typing import Any

from magicenum.control import Control
from magicenum.model.errors import EnvironmentFailure, InputError, MagicEnumError, TimeLimitError, quoted
from magicenum.run.settings import Settings
from magicenum.run.store.records import this_release

CONNECT_SECONDS = 5
ANSWER_SECONDS = 30
_POLL_SECONDS = 0.2


class DaskExecutor(Executor):
    """In place of Dask's own, whose future never ends if its result cannot be fetched."""

    def __init__(self, client: Any, **options: Any) -> None:
        # A pure task would be taken for an equal one that has just been cancelled.
        self._client, self._options = client, options | {"pure": False}

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        task = self._client.submit(function, *arguments, **self._options)

        async def fetch() -> Any:
            try:
                return await task
            except CancelledError:  # Left alone, asyncio would hand it on as its own, which is no Exception.
                raise asyncio.CancelledError from None
            finally:
                task.release()

        return asyncio.run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)


@contextmanager
def connected(address: str, settings: Settings, tell: Callable[[str], None]) -> Iterator[Settings]:
    """The settings with the cluster's executor and its number of threads."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise EnvironmentFailure("--dask needs Dask: pip install 'dask[distributed]'.") from None

    with _without_logs():
        client = _connect(distributed, address, min(CONNECT_SECONDS, settings.control.timeout or CONNECT_SECONDS))
        try:
            threads = _ready_threads(client, settings.control, tell)
            yield settings._replace(executor=DaskExecutor(client), threads=threads)
        except EnvironmentFailure as error:
            if client.status == "running":
                raise
            saved = f"; the search is saved in {settings.checkpoint!r}" if settings.checkpoint else ""
            raise EnvironmentFailure(f"The Dask scheduler at {quoted(address)} is gone{saved}.") from error
        finally:
            with suppress(Exception):
                client.close(timeout=2)


def _connect(distributed: Any, address: str, seconds: float) -> Any:
    if address.strip().lower().startswith(("tls://", "wss://")):
        try:
            context = distributed.Security().get_connection_args("client")["ssl_context"]
        except (OSError, ValueError) as error:
            raise InputError(f"The TLS certificates in Dask's configuration cannot be read ({error}).") from None
        if context is None:
            raise InputError(
                f"{quoted(address)} needs TLS certificates; name them in Dask's setting distributed.comm.tls."
            )
    try:
        with warnings.catch_warnings(action="ignore"):  # Dask's own table of versions; ours come next.
            return distributed.Client(address, timeout=seconds, set_as_default=False)
    except (ValueError, TypeError):
        raise InputError(f"{quoted(address)} is not an address such as tcp://127.0.0.1:8786.") from None
    except Exception as error:
        raise EnvironmentFailure(f"No Dask scheduler answered at {quoted(address)} within {seconds:g} s.") from error


def _ready_threads(client: Any, control: Control, tell: Callable[[str], None]) -> int:
    """Wait for a worker, and check those that are there. Each task checks again, for those that come later."""

    def ask(question: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return Control(ANSWER_SECONDS, progress=lambda _: control.check()).during("", question, *arguments)
        except TimeLimitError:
            control.check()
            raise EnvironmentFailure(f"Part of the Dask cluster has not answered for {ANSWER_SECONDS} s.") from None
        except MagicEnumError:
            raise
        except Exception as error:
            raise EnvironmentFailure(
                f"The Dask cluster failed ({type(error).__name__}) before any work began."
            ) from error

    if not ask(client.nthreads):
        tell("The Dask scheduler has no workers yet; waiting for one.")
    while not (threads := sum(ask(client.nthreads).values())):
        control.check()
        time.sleep(_POLL_SECONDS)
    ask(_require_same_python, client)
    ask(_require_same_release, client)
    return int(threads)


def _require_same_python(client: Any) -> None:
    """This comes first, and sends no code: Dask does not work across versions of Python, and may crash."""
    versions = client.get_versions()
    workers = {f"The worker at {address}": found for address, found in versions["workers"].items()}

    def python_of(found: Any) -> str:
        return ".".join(found["host"]["python"].split(".")[:2])

    for subject, found in ({"The Dask scheduler": versions["scheduler"]} | workers).items():
        if (theirs := python_of(found)) != (ours := python_of(versions["client"])):
            raise EnvironmentFailure(f"{subject} runs Python {theirs}, but this is {ours}; the versions must agree.")


def _require_same_release(client: Any) -> None:
    """The question is a function of the standard library, so that a worker with any release, or none, can answer."""
    for address, found in client.run(version, "magicenum", on_error="return").items():
        if found != (ours := this_release()):
            theirs = f"magicenum {found}" if isinstance(found, str) else "no magicenum"
            raise EnvironmentFailure(
                f"The worker at {address} has {theirs}, but this is {ours}; the versions must agree."
            )


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask logs tracebacks for failures that reach us too, and get one sentence."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(before)
