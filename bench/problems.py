"""The goals for users' own problems, as whole processes with a cold cache: python bench/problems.py [PART ...]"""

import argparse
import json
import tempfile

from harness import Goals, Timing, expect, magicenum, run_parts, timed
from magicenum.compiler.build import load_kernel
from magicenum.compiler.builtin import load_builtin
from magicenum.compiler.holding import Style
from magicenum.control import Stop
from magicenum.engines.loops.kernel import LoopKernel

SAGRADA = "1,14,14,4,11,7,6,9,8,10,10,5,13,2,3,15"
PUBLISHED = [
    ("8 -f franklin --unique", 1_105_920, 15),
    ("8 -f most-perfect --unique", 368_640, 15),
    ("5 -f concentric --unique", 174_240, 15),
    ("6 -f pandiagonal", 0, 2),
    ("6 -f associative", 0, 2),
    ("3 --values 5,17,29,47,59,71,89,101,113", 8, 1.5),
    (f"4 --values {SAGRADA}", 1_696, 1.5),
    ("4 --values 1..100 --row 1=22,12,18,87", 632_094, 3),
]
# Nothing is published for these, so each is checked against other loop orders.
SLOWEST_SMALL = [
    f"4 -f semimagic --values {SAGRADA}",
    "4 -f semimagic --values 1..15,12",
    "4 -f semimagic --values 1..4,101..104,1001..1004,1101..1104",
    "4 -f semimagic --values 1..4,101..104,1001..1003,1003,1101..1103,1105",
]


def cold(*arguments: object) -> Timing:
    with tempfile.TemporaryDirectory() as cache:
        return magicenum(*arguments, "--quiet", env={"MAGICENUM_CACHE": cache})


def small(goals: Goals, _: argparse.Namespace) -> None:
    for arguments, count, limit in PUBLISHED:
        run = cold("count", *arguments.split())
        expect(arguments, int(run.result), count)
        goals.at_most(f"count {arguments}"[:58], run.wall, limit)
    for arguments in SLOWEST_SMALL:
        run = cold("count", *arguments.split())
        rows = json.loads(magicenum("profile", *arguments.split(), "--engine", "table", "--json").result)
        expect(arguments, {row["count"] for row in rows if not row["estimated"]}, {int(run.result)})
        goals.at_most(f"count {arguments}"[:58], run.wall, 1.5)


def table_kernel(goals: Goals, _: argparse.Namespace) -> None:
    plan = load_builtin("magic_5", "portable").plan
    pieces = LoopKernel(plan).pieces()[::50]
    compiled, table = (
        timed(lambda engine=engine: [engine.run(piece, Stop()).found for piece in pieces])
        for engine in (LoopKernel(plan, load_kernel(plan, Style())), LoopKernel(plan))
    )
    expect("the table kernel", table.result, compiled.result)
    goals.at_most("the table kernel against a compiled one without lanes, order 5", table.cpu / compiled.cpu, 3, "×")


if __name__ == "__main__":
    run_parts(argparse.ArgumentParser(description=__doc__), small, table_kernel)
