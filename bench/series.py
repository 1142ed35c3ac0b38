"""The series engine: order 5, the multimagic searches, and a projection for order 6."""

import argparse
import random
from collections.abc import Sequence

import numpy as np

from harness import Goals, add_yardstick_option, expect, magicenum, python, timed, yardstick_seconds
from magicenum import Problem, _native
from magicenum.control import Stop
from magicenum.engines.series.engine import kernel_for

ORDER_6_SQUARES = 17_753_889_197_660_635_632
ORDER_6_ORBIT = 192 // 8
YEAR = 365.25 * 86_400
BATCHES = "import magicenum as me; print(sum(map(len, me.batches(5, unique=True, threads=1))))"


def order_5(goals: Goals, baseline: float | None, compare: bool) -> None:
    count = magicenum("count", 5, "--unique", "--threads", 1, repeat=3)
    expect("order 5", count.result, "275305224")
    goals.faster_than("count 5", count.cpu, baseline, 15)
    both = magicenum("count", 5, "--unique", "--threads", 2, repeat=3)
    expect("order 5 on two threads", both.result, "275305224")
    goals.note("count 5 --threads 2, wall time", f"{both.wall:.3g} s")
    if compare:
        loops = magicenum("count", 5, "--unique", "--threads", 1, "--engine", "loops")
        expect("order 5 by loops", loops.result, "275305224")
        goals.note("count 5 --engine loops", f"{loops.cpu:.3g} s, {loops.cpu / count.cpu:.1f}× as long")
        portable = magicenum("count", 5, "--unique", "--threads", 1, env={"MAGICENUM_KERNEL": "portable"})
        expect("order 5 without AVX2", portable.result, "275305224")
        goals.note("count 5, portable kernel", f"{portable.cpu:.3g} s")

    semimagic = magicenum("count", 5, "-f", "semimagic", "--unique", "--threads", 1, repeat=3)
    expect("semi-magic order 5", semimagic.result, "579043051200")
    goals.faster_than("count 5 -f semimagic", semimagic.cpu, baseline, 20)
    batches = python("-c", BATCHES)
    expect("the batches of order 5", batches.result, "275305224")
    goals.faster_than("all 275,305,224 through batches", batches.cpu, baseline, 6)


def multimagic(goals: Goals) -> None:
    seven = magicenum("count", 7, "-f", "bimagic", "--threads", 1)
    expect("bimagic order 7", seven.result, "0")
    goals.at_most("count 7 -f bimagic", seven.cpu, 10)
    eight = magicenum("stream", 8, "-f", "bimagic", "--limit", 1, "--threads", 1)
    square = np.array(eight.result.split(), int).reshape(8, 8)
    lines = np.array([*square, *square.T, square.diagonal(), square[::-1].diagonal()])
    expect("its values", sorted(square.flat), list(range(1, 65)))
    expect("its sums", (set(lines.sum(axis=1)), set((lines**2).sum(axis=1))), ({260}, {11_180}))
    goals.at_most("the first bimagic square of order 8", eight.cpu, 60)


def random_rows(series: Sequence[int], rows: int, generator: random.Random) -> tuple[int, ...]:
    """The ranks of some disjoint series. The first is the last-ranked of a square's 12 lines, so it is a high one."""
    ranks = [max(generator.sample(range(len(series)), 12))]
    while len(ranks) < rows:
        taken = sum(series[rank] for rank in ranks)
        ranks.append(generator.choice([rank for rank in range(ranks[0]) if not series[rank] & taken]))
    return tuple(ranks)


def order_6(goals: Goals) -> None:
    """Time whole pieces, each with four given rows, and scale by the work that random paths predict for them all."""
    search, generator = kernel_for(Problem(6)), random.Random(0)
    prefixes = [random_rows(search.series, 4, generator) for _ in range(20)]
    native = _native.load("series_lines")
    run = timed(lambda: [native.search(6, True, search.series, prefix, Stop()) for prefix in prefixes])
    found, work = np.sum(run.result, axis=0)
    orbits, all_work = search.estimate(paths=50_000)
    ratio = orbits * ORDER_6_ORBIT / ORDER_6_SQUARES
    expect(f"the estimate of order 6, at {ratio:.2f} of the published count, being near it", 0.8 < ratio < 1.25, True)
    goals.note("order 6: unique squares counted in a second", f"{found * ORDER_6_ORBIT / run.cpu:,.0f}")
    goals.note("order 6: estimated count / published count", f"{ratio:.2f}")
    goals.note("order 6: core-years for the whole count", f"{all_work * run.cpu / work / YEAR:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_yardstick_option(parser)
    parser.add_argument("--compare", action="store_true", help="also time the loops and the portable kernel")
    arguments = parser.parse_args()
    goals = Goals()
    order_5(goals, yardstick_seconds(arguments.yardstick), arguments.compare)
    multimagic(goals)
    order_6(goals)
    goals.finish()


if __name__ == "__main__":
    main()
