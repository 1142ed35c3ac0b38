"""How a search is to be run, as opposed to what it searches for."""

import os
import time
from typing import NamedTuple

from magicenum.formats.progress import Report, check_progress
from magicenum.model.errors import InputError, TimeLimitError, TooLargeError
from magicenum.model.numbers import time_limit, whole_number

MAX_THREADS = 4096
DAY = 86_400


class Settings(NamedTuple):
    threads: int
    progress: bool | Report | None
    timeout: float | None
    force: bool
    started: float

    def check_time(self) -> None:
        if self.timeout is not None and time.monotonic() - self.started > self.timeout:
            raise TimeLimitError(f"The search did not finish within the timeout of {self.timeout:g} s.")

    def refuse_if_endless(self, cpu_seconds: float, way_forward: str) -> None:
        """A job with a timeout is never endless."""
        if cpu_seconds / self.threads > DAY and not self.force and self.timeout is None:
            threads = f"{self.threads} thread{'s' * (self.threads > 1)}"
            duration = rough_duration(cpu_seconds / self.threads)
            raise TooLargeError(f"This would take about {duration} on {threads}; {way_forward}, or add --force.")


def make_settings(
    threads: int | None = None,
    progress: bool | Report | None = False,
    timeout: float | None = None,
    force: bool = False,
) -> Settings:
    check_progress(progress)
    threads = available_cores() if threads is None else whole_number(threads, "The number of threads", least=1)
    if threads > MAX_THREADS:
        raise InputError(f"The number of threads must be at most {MAX_THREADS}, not {threads}.")
    return Settings(threads, progress, time_limit(timeout), force, time.monotonic())


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def rough_duration(seconds: float) -> str:
    units = (("years", 365.25 * DAY), ("days", DAY), ("hours", 3600), ("minutes", 60))
    unit, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    amount = float(f"{seconds / length:.2g}")
    return f"{amount:,g} {unit}" if amount < 1e6 else f"{amount:.1e} {unit}"
