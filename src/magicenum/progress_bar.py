"""A progress bar on standard error, for work that takes over a second."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from magicenum.model.errors import InputError, quoted

if TYPE_CHECKING:
    from rich.progress import Progress

Report = Callable[[float], object]
"""Called now and then with the fraction of the work that is done."""

DELAY_SECONDS = 1.0
REDRAW_SECONDS = 0.1


def check_progress(progress: object) -> None:
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise InputError(f"progress must be True, False or a function, not {quoted(progress)}.")


@contextmanager
def reporting(progress: bool | Report | None, title: str) -> Iterator[Report]:
    """What a `progress` argument asks for: a bar (True), the user's function, or nothing."""
    check_progress(progress)
    if progress is not True:
        yield progress or (lambda fraction: None)
        return
    bar = _Bar(title)
    try:
        yield bar.update
    finally:
        bar.close()


class _Bar:
    """Draws only when it is updated, so it needs no thread; Rich is imported only if it appears."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.next_redraw = time.monotonic() + DELAY_SECONDS
        self.display: Progress | None = None

    def update(self, fraction: float) -> None:
        if time.monotonic() < self.next_redraw:
            return
        if self.display is None:
            self.display = _new_display()
            self.display.add_task(self.title, total=1, completed=fraction)  # type: ignore[arg-type]
            self.display.start()
        self.display.update(self.display.task_ids[0], completed=fraction, refresh=True)
        self.next_redraw = time.monotonic() + REDRAW_SECONDS

    def close(self) -> None:
        if self.display is not None:
            self.display.stop()


def _new_display() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(
        *Progress.get_default_columns(),
        "left",
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        speed_estimate_period=600,
    )
