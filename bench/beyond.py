"""The goals past order 5: python bench/beyond.py [PART ...]. The ultramagic part takes about half an hour."""

import argparse
import subprocess
import sys
import tempfile
from contextlib import suppress

import magicenum as me
from harness import Goals, expect, magicenum, run_parts, timed

# Order 6 is Mino's exact count; 7 and 8 are Trump's estimates.
PUBLISHED = [(6, 17_753_889_197_660_635_632, 0.3), (7, 3.79809e34, 2), (8, 5.2225e54, 10)]


def estimates(goals: Goals, _: argparse.Namespace) -> None:
    for order, published, limit in PUBLISHED:
        result = me.estimate(order, unique=True, seconds=60, threads=2)
        goals.at_most(f"order {order}, {result}: error", 100 * result.stderr / result.estimate, limit, "%")
        goals.at_most("  off the published figure by", abs(result.estimate - published) / result.stderr, 3, " errors")


def ultramagic(goals: Goals, _: argparse.Namespace) -> None:
    def killed_and_resumed() -> str:
        with tempfile.TemporaryDirectory() as folder:
            arguments = ["count", "7", "-f", "ultramagic", "--unique", "--checkpoint", f"{folder}/saved.json"]
            with suppress(subprocess.TimeoutExpired):
                subprocess.run([sys.executable, "-m", "magicenum", *arguments], timeout=240)
            return magicenum(*arguments).result

    run = timed(killed_and_resumed)
    expect("ultramagic order 7", run.result, "20190684")
    goals.at_most(f"ultramagic order 7 with a kill ({run.wall / 60:.0f} minutes), CPU", run.cpu / 60, 120, " minutes")


if __name__ == "__main__":
    run_parts(argparse.ArgumentParser(description=__doc__), estimates, ultramagic)
