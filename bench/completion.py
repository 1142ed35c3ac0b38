"""Completing squares, whole process, against CP-SAT on one worker.

    python bench/completion.py [--data FOLDER] [--cap SECONDS] [--only NAME]

FOLDER holds the .dat files of CSPLib problem 19 (Gilles Pesant, CC BY 4.0). Without it, twenty instances of the
same kind are made: random squares of order 9, of which 10 or 50 cells are drawn, some of them twice.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from harness import Goals, expect, magicenum, python

Clues = dict[int, int]


def read_instance(path: Path) -> tuple[int, Clues]:
    order, _, *numbers = map(int, path.read_text().split())
    triples = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
    return order, {(row - 1) * order + column - 1: value for row, column, value in triples}


def make_instance(folder: Path, order: int, cells: list[int], seed: int) -> Path:
    square = magicenum("complete", order, "--seed", seed, "--quiet").result.split()
    lines = [f"{cell // order + 1} {cell % order + 1} {square[cell]}" for cell in cells]
    path = folder / f"order{order}-filled{len(cells)}-{seed}.dat"
    path.write_text("\n".join([f"{order} {len(cells)}", *lines, ""]))
    return path


def made_instances(folder: Path) -> Iterator[Path]:
    for seed in range(1, 21):
        yield make_instance(folder, 9, Random(seed).choices(range(81), k=10 if seed <= 10 else 50), seed)


def lines_of(order: int) -> list[range]:
    rows = [range(row * order, (row + 1) * order) for row in range(order)]
    columns = [range(column, order**2, order) for column in range(order)]
    return [*rows, *columns, range(0, order**2, order + 1), range(order - 1, order**2 - 1, order - 1)]


def check(path: Path, square: list[int]) -> None:
    order, clues = read_instance(path)
    expect(f"the values of {path.name}", sorted(square), list(range(1, order**2 + 1)))
    expect(f"the clues of {path.name}", {cell: square[cell] for cell in clues}, clues)
    sums = {sum(square[cell] for cell in line) for line in lines_of(order)}
    expect(f"the sums of {path.name}", sums, {order * (order**2 + 1) // 2})


def solve_with_cp_sat(path: Path, cap: float) -> list[int] | None:
    from ortools.sat.python import cp_model

    order, clues = read_instance(path)
    model = cp_model.CpModel()
    cells = [model.new_int_var(clues.get(cell, 1), clues.get(cell, order**2), "") for cell in range(order**2)]
    model.add_all_different(cells)
    for line in lines_of(order):
        model.add(sum(cells[cell] for cell in line) == order * (order**2 + 1) // 2)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, cap
    found = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return [solver.value(cell) for cell in cells] if found else None


def our_seconds(path: Path) -> float:
    run = magicenum("complete", path, "--quiet")
    check(path, list(map(int, run.result.split())))
    return run.wall


def compare(goals: Goals, paths: list[Path], cap: float) -> None:
    with_peer = cap > 0 and find_spec("ortools") is not None
    if not with_peer:
        print("no ortools, or --cap 0: the comparison with CP-SAT is skipped")
    our_total = peer_total = 0.0
    for path in paths:
        our_total += (ours := our_seconds(path))
        figure = f"{ours:.3f} s"
        if with_peer:
            peer = python(__file__, "--peer", path, "--cap", cap)
            peer_total += peer.wall
            if square := json.loads(peer.result):
                check(path, square)
            figure += f"   CP-SAT {peer.wall:.2f} s{'' if square else ', unsolved'}"
        goals.note(path.name, figure)
    goals.faster_than(f"all {len(paths)} instances", our_total, peer_total or None, 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="a folder of .dat instances")
    parser.add_argument("--cap", type=float, default=15, help="CP-SAT's seconds for each instance; 0 skips it")
    parser.add_argument("--only", metavar="NAME", help="time only the instance with this file name")
    parser.add_argument("--peer", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        print(json.dumps(solve_with_cp_sat(options.peer, options.cap)))
        return

    goals = Goals()
    with TemporaryDirectory() as name:
        folder = Path(name)
        paths = sorted(options.data.glob("*.dat") if options.data else made_instances(folder))
        paths = [path for path in paths if options.only in (None, path.name)]
        if not paths:
            sys.exit("there are no such instances")
        compare(goals, paths, options.cap)
        if not options.only:
            small = [make_instance(folder, 5, Random(seed).sample(range(25), 8), seed) for seed in range(10)]
            goals.at_most("order 5 from 8 clues, the slowest of 10", max(map(our_seconds, small)), 1.5)
            empty = [make_instance(folder, order, [], 0) for order in range(3, 13)]
            goals.note("empty grids of orders 3 to 12, the slowest", f"{max(map(our_seconds, empty)):.3f} s")
    goals.finish()


if __name__ == "__main__":
    main()
