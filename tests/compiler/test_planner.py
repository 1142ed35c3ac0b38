import random
import tomllib
from itertools import product

import pytest

from magicenum import Problem
from magicenum.algebra.formula import make_formula
from magicenum.algebra.solve import _first_never_whole
from magicenum.algebra.system import linear_system
from magicenum.compiler.generate import LOOP_ORDERS, planned_loop_orders
from magicenum.compiler.pipeline import Compiler


def test_the_planner_finds_cheap_orders():
    assert Compiler(linear_system(Problem(4))).best_plan(thorough=True).forecast.nodes <= 3_800
    assert Compiler(linear_system(Problem(5))).best_plan(most_nodes=10**8).forecast.nodes < 1.1e10


@pytest.mark.slow
def test_the_planner_finds_a_cheap_order_without_the_complement():
    compiler = Compiler(linear_system(Problem(5)))
    compiler.complement = False
    assert compiler.plan(compiler.best_plan().loops, samples=100_000).forecast.nodes < 1.1e10


def test_planning_is_repeatable():
    first, second = (Compiler(linear_system(Problem(5, clues={"c2": 7}))).best_plan(10**7) for _ in range(2))
    assert first == second


@pytest.mark.slow
def test_the_checked_in_loop_orders_are_as_good_as_the_planners():
    """They need not be the same, as a stored cut with other loops would have to compile a kernel."""
    stored, planned = tomllib.loads(LOOP_ORDERS.read_text()), tomllib.loads(planned_loop_orders())
    assert stored.keys() == planned.keys()
    for name, order in stored.items():
        assert sum(order["nodes"]) == pytest.approx(sum(planned[name]["nodes"]), rel=0.2), name


def test_the_test_for_integer_solutions_matches_trying_every_residue():
    chance, outcomes = random.Random(1), set()
    for _ in range(400):
        forced = [
            make_formula(3 + row, chance.randrange(6), {cell: chance.randrange(-3, 4) for cell in range(3)}, divisor)
            for row, divisor in enumerate(chance.choices([2, 3, 4, 6], k=3))
        ]
        solvable = any(
            all((f.constant + sum(k * point[cell] for cell, k in f.terms)) % f.divisor == 0 for f in forced)
            for point in product(range(12), repeat=3)
        )
        assert (_first_never_whole(range(3), forced) is None) == solvable
        outcomes.add(solvable)
    assert outcomes == {True, False}


def test_samples_that_all_took_the_last_child_do_not_pass_for_a_tiny_search():
    # The first five levels never prune, so an even selection gave every parent its largest value, and none went on.
    loops = (16, 18, 0, 6, 9, 10, 11, 8, 15, 22, 1, 2, 3, 4, 7, 14, 21, 28)
    plan = Compiler(linear_system(Problem(7, "concentric"))).plan(loops, samples=12_800)
    published = 8 * 3_835_791_613_181_952_000
    assert published / 20 < plan.predicted_squares < published * 20
