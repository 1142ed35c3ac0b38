"""Under every family, with values listed twice, any S and huge coefficients, each engine must match brute force."""

from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

import magicenum as me
from magicenum.algebra.symmetry import Symmetry
from magicenum.algebra.system import linear_system
from magicenum.engines.base import Request
from magicenum.engines.choose import ENGINES, refusal
from magicenum.model.families import FAMILIES
from plain_expressions import BY_A_CELL
from planted_cases import ORDERS, planted_case

pytestmark = pytest.mark.filterwarnings("ignore:Of the 8")

UNCOMPILED = [name for name in ENGINES if name != "loops"]
"""Compiled kernels meet such problems in test_random_problems.py, many to a module."""


def rows(grids):
    return list(map(tuple, np.reshape(grids, (len(grids), -1)).tolist())) if len(grids) else []


def assert_matches_brute_force(case, engines=UNCOMPILED, may_refuse=("coefficient",)):
    problem, everything = case.problem(), case.solutions()
    # Other tests check that no motion is missed.
    case.motions = Symmetry(linear_system(problem)).isometries if everything else []
    assert all(
        {tuple(grid[cell] for cell in motion) for grid in everything} == set(everything) for motion in case.motions
    )
    for unique, expected in ((False, everything), (True, case.classes(everything))):
        for engine in (name for name in engines if not refusal(name, Request(problem, unique=unique, by=BY_A_CELL))):
            options, context = {"unique": unique, "engine": engine, "threads": 1}, (engine, unique, problem)
            with suppress(*[me.TooLargeError] * (engine in may_refuse)):
                assert me.count(problem, **options) == len(expected), context
                if case.sum_of:
                    assert me.count_by(problem, by="S", **options) == Counter(map(case.sum_of, expected)), context
                if engine != "coefficient":
                    assert sorted(rows(me.squares(problem, **options))) == expected, context
    one = me.complete(problem)
    assert tuple(one.ravel().tolist()) in everything if everything else one is None
    if everything and case.sum_of:
        assert me.optimize(problem, maximize="S").value == max(map(case.sum_of, everything))
    return len(everything)


def test_every_family_has_cases():
    assert set(ORDERS) == {None, *FAMILIES}


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 12), marks=pytest.mark.slow)], ids=["few", "many"])
@pytest.mark.parametrize("family", ORDERS)
def test_each_family(family, seeds):
    assert sum(assert_matches_brute_force(planted_case(family, seed, huge=seed % 3 == 2)) for seed in seeds)


@pytest.mark.parametrize("seed", range(40, 50))
def test_sums_that_rotations_change(seed):
    assert assert_matches_brute_force(planted_case(None, seed), ["coefficient"], may_refuse=())


@pytest.mark.parametrize("engine", ["auto", "table", "coefficient", "propagate"])
def test_a_class_is_counted_under_the_sum_of_its_standard_form(engine):
    """The least of the four values is in c1. It is 1 in four of the five sets, and each set makes three classes."""
    problem = me.Problem(2, [], values="1..5", equations="S = c1")
    assert me.count_by(problem, by="S", unique=True, engine=engine) == {1: 12, 2: 3}


@pytest.mark.parametrize("engine", ["auto", "table", "coefficient", "propagate"])
def test_a_bordered_square_holds_the_middle_values_as_often_as_they_are_listed(engine):
    """The inner square would be 1, 1, 3, 3 and five 2s, and no magic square of order 3 is."""
    assert me.count(me.Problem(5, "bordered", values=[*range(5)] * 5), engine=engine) == 0


@pytest.mark.parametrize("far", [40, 120, 200, 70_000])
def test_a_clue_past_a_byte_keeps_its_value(far):
    square = [[far + 1, 0, 2 * far - 1], [2 * far - 2, far, 2], [1, 2 * far, far - 1]]
    problem = me.Problem(3, values=[value for row in square for value in row], clues={"c1": far + 1, "c2": 0})
    assert me.squares(problem, engine="table").tolist() == [square]
