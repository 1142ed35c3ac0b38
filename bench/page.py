"""Measure the figures of docs/benchmarks.md afresh and write them there, in 20 minutes: python bench/page.py"""

import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from magicenum._native import instruction_set
from magicenum.verbs.options import available_cores

BENCH = Path(__file__).parent
PAGE, MARK = BENCH.parent / "docs" / "benchmarks.md", "<!-- bench/page.py writes all that follows. -->"
# Each command has patterns for the jobs that the page shows. A job that misses its goal is shown in any case.
SECTIONS = {
    "Order 5": {
        "order_5.py": ["engine auto", "loops, avx", r"c1\+c2=", "through batches", "in order"],
        "method.py switches": ["."],
        "expressions.py": ["c1<c2", "--by (det|rank|water)"],
    },
    "Small jobs": {
        "small_jobs.py gecode latency": [r"count\(4\)", "first square,", "magicenum count 4"],
        "method.py compiling profiles": ["compiling", r"profile \d, cold"],
        "kernels.py table many_values": ["count 5, table", "--sum 202"],
        "checking.py many_squares": ["order 4, (in memory|csv)"],
    },
    "Past order 5": {
        "series.py number multimagic order_6": ["series 200", "bimagic", "core-years"],
        "records.py associative_7 concentric_8 associative_8 large_sum figures": ["projected", "repeats", "rectangle"],
        "estimates.py estimates --share 0.08 --orders 6,8,10,20": ["order (6|8|20),"],
    },
    "Hard squares": {
        "hard.py --peer-seconds 2": ["least prime sum", "6 -f pandiagonal", "maximize water", "magic [34], "],
        "water.py records": ["water (418|797)"],
        "constructions.py --only bimagic": ["make (8|81) "],
        "completion.py shares --orders 12 --shares 35 --cap 0": ["."],
    },
    "Sequences": {
        "sequences.py": ["repeats, 4:", "star:6", "7 -f semimagic", "5 -f magic"],
        "oeis.py": ["last listed term"],
    },
    "Beside CP-SAT": {
        "completion.py csplib --cap 3": ["grids of order 9"],
        "rules.py enumerating optimising --peer-seconds 2": ["star:9|cube:3|^latin", "nearest to a", "corners"],
    },
}


def output(command: str) -> str:
    """A wrong answer ends the run, but a missed goal does not."""
    run = subprocess.run([sys.executable, *command.split()], cwd=BENCH, capture_output=True, text=True)
    if run.returncode and not run.stderr.rstrip().endswith("goals missed"):
        sys.exit(f"{command} failed: {run.stderr}")
    return run.stdout


def figures(printed: str) -> list[tuple[str, str]]:
    """Each job that a script printed, with its figures. A goal is kept only if it was missed."""
    jobs: list[tuple[str, list[str]]] = []
    for job, figure in re.findall(r"(?m)^(.*?) *\t(.*)$", printed):
        shown = figure.replace(") MISSED", ", missed)") if "MISSED" in figure else re.sub(r" \(goal.*", "", figure)
        shown = re.sub(r"\.0+(?!\d)", "", shown)
        if job.startswith("  times faster"):
            jobs[-1][1].append(shown + job.removeprefix("  times").removesuffix(" than the baseline"))
        elif job.startswith(" "):  # It is about the job before.
            jobs[-1][1].append(f"{job.strip()} {shown}")
        else:
            jobs.append((job, [shown]))
    return [(job, "; ".join(parts)) for job, parts in jobs]


def section(title: str, commands: dict[str, list[str]]) -> list[str]:
    lines = ["", f"## {title}", "", "; ".join(f"`{command}`" for command in commands), ""]
    lines += ["| job | figure |", "| --- | --- |"]
    for command, wanted in commands.items():
        found = figures(output(command))
        for pattern in wanted:
            if not any(re.search(pattern, job) for job, _ in found):
                print(f"{command} has no job like {pattern!r}", file=sys.stderr)
        for job, figure in found:
            if "missed)" in figure or any(re.search(pattern, job) for pattern in wanted):
                lines.append(f"| {job} | {figure} |")
    return lines


def machine() -> str:
    described = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", described.read_text()) if described.exists() else None
    peer = f"OR-Tools {version('ortools')}"
    parts = [model[1] if model else platform.machine(), f"{available_cores()} cores", f"`{instruction_set()}` kernels"]
    return f"Machine: {', '.join(parts)}, Python {platform.python_version()}, {peer}."


if __name__ == "__main__":
    lines = [MARK, "", machine()]
    for title, commands in SECTIONS.items():
        lines += section(title, commands)
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + "\n".join([*lines, ""]))
