"""Threads that work through pieces. However the caller leaves, they have stopped by the time it has."""

import atexit
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from operator import length_hint
from typing import Any, Generic, TypeVar

from magicenum.control import Stop
from magicenum.model.errors import EnvironmentFailure

Item = TypeVar("Item")
Result = TypeVar("Result")

TICK_SECONDS = 0.05
_BYTES_WAITING = 1 << 22
"""A piece whose output is not being read pauses when it has this much."""


class Crew:
    def __init__(self) -> None:
        self.stop = Stop()
        self.changed = threading.Condition()
        self.threads: list[threading.Thread] = []
        self.running = 0
        self.error: BaseException | None = None

    @contextmanager
    def working(self, count: int, work: Callable[[], None]) -> Iterator[None]:
        # An iterator that is still alive at exit must not leave threads inside a kernel.
        atexit.register(self.dismiss)
        try:
            self.running = count
            for _ in range(count):
                self.threads.append(threading.Thread(target=self._run, args=[work], name="magicenum", daemon=True))
                try:
                    self.threads[-1].start()
                except RuntimeError as error:
                    raise EnvironmentFailure(f"The system would not start {count} threads.") from error
            yield
        finally:
            self.dismiss()
            atexit.unregister(self.dismiss)

    def dismiss(self) -> None:
        with self.changed:
            self.stop.set()
            self.changed.notify_all()
        # The garbage collector can close an abandoned iterator on one of its own workers.
        if threading.current_thread() not in self.threads:
            for thread in self.threads:
                if thread.is_alive():
                    thread.join()

    def wait_for(self, ready: Callable[[], object]) -> None:
        """Wait for at most one tick, and raise what any worker raised."""
        with self.changed:
            self.changed.wait_for(lambda: self.error or ready(), TICK_SECONDS)
        if self.error:
            raise self.error

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self.error = error
        finally:
            with self.changed:
                self.running -= 1
                self.changed.notify_all()


def as_finished(
    task: Callable[[Item, Stop], Result], items: Iterable[Item], threads: int
) -> Generator[list[tuple[Item, Result]], None, None]:
    """Every tick, the results that have come in. Waking for each piece would take time from the workers."""
    crew = Crew()
    waiting, taking = iter(items), threading.Lock()
    finished: deque[tuple[Item, Result]] = deque()

    def work() -> None:
        while not crew.stop.is_set():
            with taking:
                item = next(waiting, None)
            if item is None:
                return
            finished.append((item, task(item, crew.stop)))

    with crew.working(min(threads, length_hint(items, threads)), work):
        while crew.running or finished or crew.error:
            crew.wait_for(lambda: not crew.running)
            yield [finished.popleft() for _ in range(len(finished))]


class _Channel(Generic[Item]):
    """The output of one piece."""

    def __init__(self, item: Item, crew: Crew) -> None:
        self.item, self.crew = item, crew
        self.blocks: deque[Any] = deque()
        self.bytes_waiting = 0

    def put(self, block: Any) -> None:
        with self.crew.changed:
            self.crew.changed.wait_for(lambda: self.bytes_waiting < _BYTES_WAITING or self.crew.stop.is_set())
            self.blocks.append(block)
            self.bytes_waiting += getattr(block, "nbytes", 0)
            self.crew.changed.notify_all()


def in_order(
    task: Callable[[Item, Stop, Callable[[Any], None]], object],
    items: Iterable[Item],
    threads: int,
    tick: Callable[[], object],
) -> Generator[tuple[Item, Any], None, None]:
    """The arrays that each task delivers and then None, item by item, whatever the number of threads."""
    crew = Crew()
    waiting = iter(items)
    window: deque[_Channel[Item]] = deque()

    def work() -> None:
        while True:
            with crew.changed:
                crew.changed.wait_for(lambda: len(window) < 2 * threads + 2 or crew.stop.is_set())
                if crew.stop.is_set() or (item := next(waiting, None)) is None:
                    return
                window.append(channel := _Channel(item, crew))
            task(channel.item, crew.stop, channel.put)
            channel.put(None)

    with crew.working(min(threads, length_hint(items, threads)), work):
        while crew.running or window or crew.error:
            crew.wait_for(lambda: window[0].blocks if window else not crew.running)
            tick()
            if window and window[0].blocks:
                with crew.changed:
                    channel = window[0]
                    block = channel.blocks.popleft()
                    channel.bytes_waiting -= getattr(block, "nbytes", 0)
                    if block is None:
                        window.popleft()
                    crew.changed.notify_all()
                yield channel.item, block
