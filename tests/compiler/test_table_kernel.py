"""The table kernel's lanes, masks of 128 bits, and counts that add up their last loop."""

import random
from itertools import product

import numpy as np
import pytest

import magicenum as me
from brute_force import Case, solutions
from magicenum import _native
from magicenum.algebra.system import linear_system
from magicenum.compiler.holding import Style, fastest_style
from magicenum.compiler.lanes import lower_to_lanes
from magicenum.compiler.orders import random_order
from magicenum.compiler.pipeline import Compiler
from magicenum.compiler.plan import Forecast
from magicenum.control import Stop
from magicenum.engines.images import Expander
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.model.errors import Impossible
from random_cases import collect

TARGETS = _native.usable_instruction_sets()


@pytest.fixture(autouse=True)
def lanes_for_small_searches(monkeypatch):
    monkeypatch.setattr("magicenum.compiler.plan.FEWEST_NODES_IN_LANES", 0)


def roomy_case(highest, seed):
    """Values to spare, from 1 to `highest`, in three runs so that many lines have one sum."""
    chance, middle = random.Random(seed), highest // 2
    values = [*range(1, 6), *range(middle - 2, middle + 4), *range(highest - 4, highest + 1)]
    total = highest + middle + chance.randrange(3)
    clues = {chance.randrange(9): chance.sample(values, 9)} if seed % 2 else {}
    return Case(3, "semimagic", values, total=total, clues=clues)


def plan_of(case, number):
    """A random loop order, with a forecast that says that the last loop is worth adding up, or that it is not."""
    if isinstance(system := linear_system(case.problem()), Impossible):
        return None
    loops = random_order(system, number)
    sizes = tuple(range(len(loops)))
    plan = Compiler(system).plan(loops, Forecast(sizes if number % 4 else sizes[::-1]))
    return plan._replace(cut=min(number % 3, len(loops)))


def check(kernel, expected):
    plan, found, counted = kernel.plan, [], 0
    expander = Expander(plan.group, plan.pool, unique=False)
    for piece in kernel.pieces():
        blocks = []
        kernel.run(piece, Stop(), blocks.append)
        found += [row for block in blocks for part in expander.expand(block, piece[0] == 0) for row in part.tolist()]
        counted += kernel.run(piece, Stop()).found * plan.group.order * (2 - piece[0])
    assert sorted([plan.pool.to_user(value) for value in row] for row in found) == expected.tolist()
    assert counted == len(expected)


def test_the_table_kernel_matches_brute_force(monkeypatch):
    roomy = [roomy_case(highest, seed) for highest, seed in product((31, 32, 33, 64, 65, 127, 128), range(6))]
    in_lanes = added_up = 0
    for number, case in enumerate([*roomy, *collect(25)]):
        if plan := plan_of(case, number):
            expected = solutions(case)
            assert len(expected) or case not in roomy
            lanes = plan.pool.distinct and plan.pool.highest <= 64 and lower_to_lanes(plan, 64, streams=False)
            in_lanes += bool(lanes)
            added_up += bool(lanes) and lanes.sweeps[-1].level != plan.levels[-1]
            for target in TARGETS:
                monkeypatch.setattr(_native, "instruction_set", lambda target=target: target)
                check(LoopKernel(plan, None, fastest_style(plan.pool, target)), expected)
    assert in_lanes >= 15 and added_up >= 5


@pytest.mark.parametrize("highest", [32, 64, 128])
def test_compiled_counts_that_add_up_match_brute_force(highest, compiled):
    cases = {f"case{seed}": roomy_case(highest, seed) for seed in range(1, 4)}
    plans = {name: plan_of(case, number) for number, (name, case) in enumerate(cases.items(), 1)}
    assert any(plan.collisions for plan in plans.values())
    style = fastest_style(plans["case1"].pool, _native.instruction_set())._replace(streams=False)
    for name, kernel in compiled(f"adding_{highest}", plans, style).items():
        check(LoopKernel(plans[name], kernel, style), solutions(cases[name]))


@pytest.mark.parametrize("values", ["1..20", "1..40", "1..100"])
def test_the_nodes_of_an_added_up_loop_are_those_that_it_would_try(values):
    problem = me.Problem(4, values=values, sum=40 + len(values))
    plan = Compiler(linear_system(problem)).plan((0, 3, 15, 5, 6, 1, 4), Forecast(tuple(range(7))))._replace(cut=2)
    assert plan.collisions
    kernel = LoopKernel(plan, None, fastest_style(plan.pool, _native.instruction_set())._replace(counters=True))
    piece = kernel.pieces()[3]
    added, tried = kernel.run(piece, Stop()), kernel.run(piece, Stop(), lambda _: None)
    assert added.counters(7) == tried.counters(7)
    assert 0 < added.found == added.counters(7)[1][-1] < added.counters(7)[0][-1]


@pytest.mark.parametrize("depth", [3, 5, 6, 7])
def test_pieces_of_the_values_to_100_agree_with_the_sorted_list(depth):
    plan = Compiler(linear_system(me.Problem(4, values="1..100", sum=202))).plan((0, 3, 15, 5, 6, 1, 4), samples=64)
    wide, listed = LoopKernel(plan, None, Style(wide=True)), LoopKernel(plan)
    assert wide.values.masks and not listed.values.masks and plan.collisions
    chance, total = random.Random(depth), 0
    for _ in range(3 if depth == 3 else 20):
        piece = ()
        while len(piece) <= depth and (parts := listed.parts(piece)):
            assert wide.parts(piece) == parts
            piece = chance.choice(parts[:15] if len(piece) == 1 else parts)  # The corner is the least of eight.
        found = listed.run(piece, Stop()).found
        assert wide.run(piece, Stop()).found == found
        total += found
    assert total


def test_every_verb_takes_the_value_128():
    case = roomy_case(128, 0)
    problem, expected = case.problem(), solutions(case)
    assert me.squares(problem, sort=True, engine="table").reshape(-1, 9).tolist() == expected.tolist()
    assert me.count_by(problem, by="c1", engine="table") == dict(
        zip(*np.unique(expected[:, 0], return_counts=True), strict=True)
    )
    assert me.sample(problem, engine="table", seed=1).ravel().tolist() in expected.tolist()
    assert {row.count for row in me.profile(problem)} == {len(expected)}
    sampled = me.profile(problem, seconds=1e-9)[0]
    assert sampled.estimated and sampled.nodes == pytest.approx(me.profile(problem)[0].nodes, rel=0.5)
