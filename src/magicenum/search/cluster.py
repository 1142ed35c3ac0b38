"""The executor of a Dask scheduler that the user has started."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from magicenum.model.errors import EnvironmentFailure, InputError, MagicEnumError, quoted
from magicenum.search.settings import Settings
from magicenum.search.sharing.remote import release, require_same_release

CONNECT_SECONDS = 5
_POLL_SECONDS = 0.2


@contextmanager
def connected(address: str, settings: Settings, tell: Callable[[str], None]) -> Iterator[Settings]:
    """The settings with the cluster's executor and its number of threads."""
    if not address.strip():
        raise InputError("--dask needs the address of a scheduler, such as tcp://127.0.0.1:8786.")
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise EnvironmentFailure("--dask needs Dask: pip install 'dask[distributed]'.") from None

    wait = min(CONNECT_SECONDS, settings.timeout or CONNECT_SECONDS)
    with _without_logs():
        try:
            client = distributed.Client(address, timeout=wait, set_as_default=False)
        except (ValueError, TypeError):
            raise InputError(f"{quoted(address)} is not an address such as tcp://127.0.0.1:8786.") from None
        except Exception as error:
            raise EnvironmentFailure(f"No Dask scheduler answered at {quoted(address)} within {wait:g} s.") from error
        try:
            threads = _ready_threads(client, settings, tell)
            yield settings._replace(executor=client.get_executor(pure=False), threads=threads)
        except EnvironmentFailure as error:
            if client.status == "running":
                raise
            saved = f"; the search is saved in {settings.checkpoint!r}" if settings.checkpoint else ""
            raise EnvironmentFailure(f"The Dask scheduler at {quoted(address)} is gone{saved}.") from error
        finally:
            with suppress(Exception):
                client.close(timeout=2)


def _ready_threads(client: Any, settings: Settings, tell: Callable[[str], None]) -> int:
    """Wait for a worker, and check those that are there. Each task checks again, for those that come later."""

    def their_release() -> str | None:  # A local function travels whole, so it runs where magicenum is missing.
        try:
            from magicenum.search.sharing import remote
        except ImportError:
            return None
        return remote.release()

    try:
        if not client.nthreads():
            tell("The Dask scheduler has no workers yet; waiting for one.")
        while not (threads := sum(client.nthreads().values())):
            settings.check_time()
            time.sleep(_POLL_SECONDS)
        releases = client.run(their_release, on_error="ignore")
        on_scheduler = client.run_on_scheduler(their_release)
    except MagicEnumError:
        raise
    except Exception as error:
        raise EnvironmentFailure(f"The Dask cluster failed ({type(error).__name__}) before any work began.") from error
    if on_scheduler is None:
        raise EnvironmentFailure("The Dask scheduler cannot import magicenum, which it needs to read the tasks.")
    for worker, found in releases.items():
        if found is None:
            raise EnvironmentFailure(f"The worker at {worker} cannot import magicenum; install the same version there.")
        require_same_release(f"The worker at {worker}", found, release())
    return int(threads)


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask logs tracebacks for failures that reach us too, and get one sentence."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(before)
