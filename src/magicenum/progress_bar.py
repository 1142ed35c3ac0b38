"""A progress bar on standard error, for work that takes over a second."""

import time
from typing import TYPE_CHECKING

from magicenum.model.durations import rough_duration

if TYPE_CHECKING:
    from rich.progress import Progress

DELAY_SECONDS = 1.0
REDRAW_SECONDS = 0.1


class ProgressBar:
    """Draws only when it is updated, so it needs no thread; Rich is imported only if it appears."""

    def __init__(self, title: str, started: float) -> None:
        """`started` is when the whole call began, of which this may be a later phase."""
        self.title = title
        self.next_redraw = started + DELAY_SECONDS
        self.first: tuple[float, float] | None = None
        self.display: Progress | None = None

    def update(self, done: float) -> None:
        now = time.monotonic()
        began, done_before = self.first = self.first or (now, done)
        if now < self.next_redraw:
            return
        left = f"{now - began:.0f} s so far"
        if done > done_before and now - began > DELAY_SECONDS / 2:
            left = f"about {rough_duration((1 - done) * (now - began) / (done - done_before))} left"
        if self.display is None:
            self.display = _new_display()
            self.display.add_task(self.title, total=None)
        # Without a total the bar pulses, which suits work that cannot say how far it is.
        self.display.update(self.display.task_ids[0], total=1 if done else None, completed=done, left=left)
        self.display.start()
        self.display.refresh()
        self.next_redraw = time.monotonic() + REDRAW_SECONDS

    def close(self) -> None:
        if self.display is not None:
            self.display.stop()


def _new_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    return Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        "{task.fields[left]}",
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
