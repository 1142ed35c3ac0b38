"""The table kernel and those of every instruction set must find the same squares."""

import random

import numpy as np
import pytest

from magicenum import Problem, _native
from magicenum.algebra.system import linear_system
from magicenum.compiler.build import generator_hash
from magicenum.compiler.builtin import load_builtin
from magicenum.compiler.holding import fastest_style
from magicenum.compiler.lanes import lower_to_lanes
from magicenum.compiler.pipeline import Compiler
from magicenum.control import Stop
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.model.cells import parse_cells

TARGETS = _native.usable_instruction_sets()


def found_in(engine, pieces):
    blocks = []
    streamed = sum(engine.run(piece, Stop(), blocks.append).found for piece in pieces)
    assert streamed == sum(engine.run(piece, Stop()).found for piece in pieces) == sum(map(len, blocks))
    return sorted(bytes(row) for block in blocks for row in block)


def random_pieces(engine, depth, count):
    chance, pieces = random.Random(5), []
    while len(pieces) < count:
        piece = ()
        while len(piece) <= depth and (parts := engine.parts(piece)):
            piece = chance.choice(parts)
        pieces.append(piece)
    return pieces


@pytest.mark.parametrize("target", TARGETS)
def test_the_built_kernels_are_not_stale(target):
    assert generator_hash() == _native.load("loops", target).GENERATOR_HASH, "the generator has changed: reinstall"


@pytest.mark.parametrize("name", sorted(_native.load("loops", "portable").KERNELS))
def test_built_in_kernels_agree(name, monkeypatch):
    plan = load_builtin(name, "portable").plan
    table = LoopKernel(plan)
    depth = min(plan.scalar_depth, plan.cut + 2) if "sorted" in name else plan.cut  # A sort's own pieces are large.
    pieces = random_pieces(table, depth, 5) if plan.cut else table.pieces()
    expected = found_in(table, pieces)
    assert expected
    for target in TARGETS:
        assert found_in(LoopKernel(plan, load_builtin(name, target).kernel), pieces) == expected
        monkeypatch.setattr(_native, "instruction_set", lambda target=target: target)
        assert found_in(LoopKernel(plan, None, fastest_style(plan.pool, target)), pieces) == expected


@pytest.mark.parametrize("target", TARGETS)
def test_images_agree_with_numpy(target):
    chance = np.random.default_rng(1)
    for size, dtype in ((9, np.int8), (25, np.int8), (32, np.int8), (36, np.int8), (16, np.int64)):
        squares = np.array([chance.permutation(size) for _ in range(5)], dtype)
        choices = np.array([[chance.permutation(size)] for _ in range(12)], np.uint8)[:8]
        out = np.zeros((44, size), dtype)[:40]
        _native.load("images", target).images(squares, choices, out)
        assert np.array_equal(out, squares[:, choices[:, 0]].reshape(-1, size))


INEQUALITIES = ["c2 + c7 > c12 + 3", "c16 != c9 + 1", "c14 <= 2*c15", "c8 != 2*c3"]
LIMITS = {  # By the bits of a lane: the problem, its loops, its cut, and whether it has pairs whose bytes wrap.
    64: [
        (Problem(7, "ultramagic"), "c1 c13 c19 c5 c22 c24 c6 c15 c10 c7 c14 c2", 5, True),
        (Problem(4, values="1..64"), None, 5, False),
    ],
    32: [
        (Problem(4, values="1..32", clues={"c5": "odd:1..31", "c15": "3..30"}), None, 4, False),
        (Problem(4, values="1..24", equations=INEQUALITIES), "c1 c2 c3 c4 c5 c6 c7 c9", 3, False),
    ],
}


@pytest.mark.parametrize("bits", LIMITS)
def test_lanes_at_their_limits(bits, compiled):
    plans = {}
    for number, (problem, loops, cut, wraps) in enumerate(LIMITS[bits]):
        compiler = Compiler(linear_system(problem))
        plan = compiler.best_plan(most_nodes=1) if loops is None else compiler.plan(parse_cells(loops, problem.shape))
        plans[f"case{number}"] = plan = plan._replace(cut=cut)
        lanes = lower_to_lanes(plan, bits)
        assert (lanes.paired, lanes.exact) == (wraps, not wraps)
    style = fastest_style(plan.pool, _native.instruction_set())
    for name, kernel in compiled(f"limits_{bits}", plans, style).items():
        table = LoopKernel(plan := plans[name])
        pieces = random_pieces(table, plan.cut, 100)
        assert (expected := found_in(table, pieces))
        for each in (None, kernel):
            assert found_in(LoopKernel(plan, each, style), pieces) == expected
