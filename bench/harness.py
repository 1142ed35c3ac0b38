"""What the benchmarks share: clocks, the yardstick, and a table of goals as ratios within one run."""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Timing(NamedTuple):
    result: Any
    wall: float
    cpu: float


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(job: Callable[[], Any], repeat: int = 1) -> Timing:
    """The quickest of `repeat` calls, with the result of the last."""
    times = []
    for _ in range(repeat):
        result = None  # Its memory is used again. In a virtual machine, untouched memory can cost 2 ms a megabyte.
        cpu, wall = cpu_seconds(), time.perf_counter()
        result = job()
        times.append((time.perf_counter() - wall, cpu_seconds() - cpu))
    return Timing(result, *min(times))


def python(*arguments: object, env: Mapping[str, str] | None = None, repeat: int = 1) -> Timing:
    """Time a whole Python process; the result is its standard output."""
    command = [sys.executable, *map(str, arguments)]
    environment = {**os.environ, **(env or {})}
    return timed(lambda: subprocess.check_output(command, env=environment, text=True).strip(), repeat)


def magicenum(*arguments: object, env: Mapping[str, str] | None = None, repeat: int = 1) -> Timing:
    return python("-m", "magicenum", *arguments, env=env, repeat=repeat)


def expect(what: str, found: object, wanted: object) -> None:
    """A time counts only if the answer is right."""
    if found != wanted:
        sys.exit(f"wrong answer for {what}: {found!r}, not {wanted!r}")


def add_yardstick_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--yardstick",
        type=Path,
        metavar="PROGRAM",
        help="an outside program that counts the unique squares of order 5 and prints that number first",
    )


def yardstick_seconds(program: Path | None) -> float | None:
    """The CPU time Y of the outside baseline, if one was given."""
    if program is None:
        print("no --yardstick: goals that are ratios to it are skipped")
        return None
    run = timed(lambda: subprocess.check_output([program.resolve()], text=True))
    expect("the yardstick", run.result.split()[0], "275305224")
    print(f"yardstick: Y = {run.cpu:.1f} s of CPU")
    return run.cpu


class Goals:
    """Prints each figure beside its goal, and remembers the misses for the exit status."""

    def __init__(self) -> None:
        self.missed = 0

    def note(self, job: str, figure: str) -> None:
        print(f"{job:<58}\t{figure}", flush=True)

    def at_least(self, job: str, figure: float, goal: float, unit: str = "×") -> None:
        self._judge(
            job, f"{figure:,.{0 if figure >= 100 else 1}f}{unit} (goal: at least {goal:,g}{unit})", figure >= goal
        )

    def at_most(self, job: str, figure: float, goal: float, unit: str = " s") -> None:
        self._judge(job, f"{figure:,.3f}{unit} (goal: at most {goal:,g}{unit})", figure <= goal)

    def faster_than(self, job: str, seconds: float, baseline: float | None, goal: float) -> None:
        """`seconds` must be at most baseline / goal; without a baseline it is only printed."""
        self.note(job, f"{seconds:.4g} s")
        if baseline is not None:
            self.at_least("  times faster than the baseline", baseline / seconds, goal)

    def finish(self) -> None:
        sys.exit(f"{self.missed} goals missed" if self.missed else 0)

    def _judge(self, job: str, figure: str, met: bool) -> None:
        self.missed += not met
        self.note(job, figure if met else f"{figure} MISSED")


def run_parts(parser: argparse.ArgumentParser, *parts: Callable[[Goals, argparse.Namespace], None]) -> None:
    """Run the parts that the command line names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(by_name)}")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(by_name):
        parser.error(f"there is no part {unknown.pop()}")
    goals = Goals()
    for name in options.parts or by_name:
        by_name[name](goals, options)
    goals.finish()
