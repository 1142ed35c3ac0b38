"""How far the constructions reach: time and memory near order 2,000, the genetic search against CP-SAT, multimagic
squares and cubes.
"""

import argparse
import statistics
import time
import tracemalloc
from functools import partial
from importlib.util import find_spec
from itertools import product
from random import Random

import numpy as np

import magicenum as me
from harness import Goals, expect, magicenum, timed
from magicenum.construct.catalogue import METHODS
from magicenum.verbs.make import make

SEEDS = range(1, 6)


def line_sums(grid):
    """Those of a square or a cube, along the axes and the long diagonals."""
    span, signs = np.arange(len(grid)), product((1, -1), repeat=grid.ndim)
    sums = {total for axis in range(grid.ndim) for total in grid.sum(axis).ravel().tolist()}
    return sums | {int(grid[tuple(span[::sign] for sign in each)].sum()) for each in signs}


def expect_magic(what, grid):
    expect(f"the sums of {what}", line_sums(grid), {len(grid) * (grid.size + 1) // 2})
    expect(f"the values of {what}", np.bincount(grid.ravel(), minlength=grid.size + 1)[1:].all(), True)


def seconds_to_make(n, name, **options):
    run = timed(partial(make, n, name, **options))
    expect_magic(f"{name} {n}", run.result)
    return run.wall


def best_seconds(n, name):
    """Each square is freed before the next: memory that was never touched is slow in a virtual machine."""
    return min(seconds_to_make(n, name) for _ in range(2))


def direct(goals):
    for name, method in METHODS.items():
        # A method may work differently at odd, singly even and doubly even orders.
        for n in (n for n in (2000, 2001, 2002) if method.orders.include(n) and n <= method.orders.largest):
            seconds = best_seconds(n, name)
            goals.at_most(f"{name}, order {n}", seconds, 0.5)
            tracemalloc.start()
            size = make(n, name).nbytes
            goals.at_most("  peak memory over the result's", tracemalloc.get_traced_memory()[1] / size, 4, "×")
            tracemalloc.stop()


def growth(goals):
    """Both sizes are past the caches, and past the size up to which the allocator recycles memory."""
    for name, method in METHODS.items():
        if method.orders.largest > 6000:
            small = next(filter(method.orders.include, range(3000, 3008)))
            ratio = best_seconds(small + 3000, name) / best_seconds(small, name)
            goals.at_most(f"{name}: power of n in the time, from {small} to {small + 3000}", np.log2(ratio), 2.5, "")


def cp_sat_seconds(n, seed, cap):
    """The usual model on one worker: all different, and 2n + 2 sums. A run that is cut off counts as the cap."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    cells = np.array([model.new_int_var(1, n * n, "") for _ in range(n * n)], object).reshape(n, n)
    model.add_all_different(cells.ravel().tolist())
    for line in (*cells, *cells.T, cells.diagonal(), cells[::-1].diagonal()):
        model.add(sum(line) == n * (n * n + 1) // 2)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
    solver.parameters.max_time_in_seconds = cap
    started = time.perf_counter()
    status = solver.solve(model)
    seconds = time.perf_counter() - started
    if status != cp_model.UNKNOWN:
        expect_magic("CP-SAT's square", np.vectorize(solver.value)(cells))
    return min(seconds, cap)


def genetic(goals, cap):
    ours = statistics.median(seconds_to_make(10, "genetic", seed=seed) for seed in SEEDS)
    theirs = None
    if find_spec("ortools"):
        runs = [cp_sat_seconds(10, seed, cap) for seed in SEEDS]
        theirs = statistics.median(runs)
        goals.note("CP-SAT, order 10, median of 5 seeds", f"{theirs:.4g} s ({runs.count(cap)} cut off at {cap:g} s)")
    else:
        print("OR-Tools is not installed: the comparison with CP-SAT is skipped")
    goals.faster_than("genetic, order 10, median of 5 seeds", ours, theirs, 10)
    goals.at_most(
        "genetic, order 30, slowest of 100 seeds", max(seconds_to_make(30, "genetic", seed=k) for k in range(100)), 60
    )
    for n in (100, 500):
        goals.note(f"genetic, order {n}", f"{seconds_to_make(n, 'genetic', seed=1):.3g} s")


def grid_of_command(shape, *arguments):
    """The grid, which must be magic, and the seconds of the whole process."""
    run = magicenum(*arguments)
    expect_magic(" ".join(map(str, arguments)), grid := np.array(run.result.split(), np.int64).reshape(shape))
    return grid, run.wall


def bimagic(goals):
    for n in (8, 9, 16, 25, 27, 32, 49, 64, 81):
        runs = [grid_of_command((n, n), "make", n, "-f", "bimagic", "--seed", seed) for seed in SEEDS]
        expect(f"the sums of squares at order {n}", {len(line_sums(square**2)) for square, _ in runs}, {1})
        goals.at_most(f"make {n} -f bimagic, slowest of 5 seeds", max(seconds for _, seconds in runs), 2)


def cubes(goals):
    seconds, side = max((grid_of_command((n,) * 3, "make", "--figure", f"cube:{n}")[1], n) for n in range(3, 101))
    goals.at_most(f"make --figure cube:N, N from 3 to 100, slowest ({side})", seconds, 2)
    for n in (4, 5):
        generator, times = Random(n), []
        # Every cell and every value, in random pairs.
        for cell, value in enumerate(generator.sample(range(1, n**3 + 1), n**3)):
            run = timed(partial(me.complete, me.Problem(figure=f"cube:{n}", clues={f"c{cell + 1}": value})))
            expect_magic(f"cube:{n}", run.result)
            expect("the clue", run.result.flat[cell], value)
            times.append((run.wall, f"c{cell + 1}={value}"))
        _, seconds = grid_of_command((n,) * 3, "complete", "--figure", f"cube:{n}", "--clue", max(times)[1], "--quiet")
        goals.at_most(f"complete --figure cube:{n}, slowest of {n**3} single clues", seconds, 10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["direct", "growth", "genetic", "bimagic", "cubes"])
    parser.add_argument("--cap", type=float, default=20, metavar="SECONDS", help="for each run of CP-SAT")
    arguments = parser.parse_args()
    goals = Goals()
    parts = {"direct": direct, "growth": growth, "genetic": partial(genetic, cap=arguments.cap)}
    for name, part in (parts | {"bimagic": bimagic, "cubes": cubes}).items():
        if arguments.only in (None, name):
            part(goals)
    goals.finish()


if __name__ == "__main__":
    main()
