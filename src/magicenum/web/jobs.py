"""Work that takes a while. Its reply is lines of JSON, and it stops when the page stops listening."""

import ctypes
import gc
import json
import logging
import time
from collections.abc import Callable, Iterator
from threading import BoundedSemaphore, Event, Thread
from typing import Any

from flask import Response
from werkzeug.exceptions import ServiceUnavailable

import magicenum as me

MOST_AT_ONCE = 4
_TICK_SECONDS = 0.1
_BRIEF_SECONDS = 0.5
"""A shorter job leaves too little behind to be worth a collection."""

Action = Callable[..., dict[str, Any]]
"""Takes the keywords `progress` and `cancel`, as every search does."""


class Jobs:
    def __init__(self) -> None:
        self.slots = BoundedSemaphore(MOST_AT_ONCE)
        self.running: dict[Thread, Event] = {}

    def start(self, work: Action, seconds: float) -> Response:
        """Lines of {"progress"}, and then one of {"result"} or {"error"}."""
        if not self.slots.acquire(timeout=1):
            raise ServiceUnavailable(f"{MOST_AT_ONCE} jobs are running already; stop one, or wait for it.")
        cancel, progress, outcome = Event(), {"progress": 0.0}, dict[str, Any]()
        started = time.monotonic()

        def run() -> None:
            try:
                outcome["result"] = work(progress=lambda done: progress.update(progress=done), cancel=cancel)
            except me.CancelledError:
                outcome["error"] = f"The page gives up after {seconds:g} seconds; the command line has no such limit."
            except me.MagicEnumError as error:
                outcome["error"] = str(error)
            except Exception:
                logging.exception("A job failed.")
                outcome["error"] = "Something went wrong; the terminal that runs magicenum has the details."
            finally:
                if time.monotonic() > started + _BRIEF_SECONDS:
                    _give_back_memory()
                del self.running[thread]
                self.slots.release()

        def lines() -> Iterator[str]:
            # Only a write shows that the page has gone, so progress is sent even when it has not changed.
            thread.join(_TICK_SECONDS)
            while thread.is_alive():
                if time.monotonic() > started + seconds:
                    cancel.set()
                yield json.dumps(progress) + "\n"
                thread.join(_TICK_SECONDS)
            yield json.dumps(outcome) + "\n"

        thread = Thread(target=run, name="magicenum page", daemon=True)
        self.running[thread] = cancel
        thread.start()
        response = Response(lines(), mimetype="application/x-ndjson")
        response.call_on_close(cancel.set)
        return response

    def stop(self) -> None:
        running = self.running.copy()
        for cancel in running.values():
            cancel.set()
        for thread in running:
            thread.join(1)


def _give_back_memory() -> None:
    """A job's tables can fill a gigabyte, and an idle server would hold on to them."""
    gc.collect()  # It goes by the number of new objects, not their size, so it may not come by itself.
    # glibc keeps what a thread has freed in that thread's arena, and the next job's threads may be given others.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
