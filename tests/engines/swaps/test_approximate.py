from collections import Counter

import numpy as np
import pytest

import magicenum as me
from magicenum import Problem


def assert_fits(seen, expected):
    """Pearson's statistic is within four standard deviations of its mean."""
    freedom = np.count_nonzero(expected) - 1
    assert not seen[expected == 0].any()
    assert ((seen - expected)[expected > 0] ** 2 / expected[expected > 0]).sum() < freedom + 4 * (2 * freedom) ** 0.5


def nearly(problem, size, **options):
    return me.sample(problem, size=size, approximate=True, seed=1, threads=1, **options)


def test_order_4_by_classes():
    classes = [square.tobytes() for square in me.squares(4, unique=True).astype(np.int64)]
    drawn = Counter(square.tobytes() for square in nearly(4, 2640, unique=True))
    assert drawn.keys() <= set(classes)
    assert_fits(np.array([drawn[each] for each in classes]), np.full(880, 3.0))


@pytest.mark.parametrize("cell", [13, pytest.param(1, marks=pytest.mark.slow), pytest.param(2, marks=pytest.mark.slow)])
def test_order_5_by_cells(cell):
    drawn = nearly(5, 600).reshape(-1, 25)[:, cell - 1]
    counts = np.array(list(me.count_by(5, by=f"c{cell}").values()))
    assert_fits(np.bincount(drawn, minlength=26)[1:], counts / counts.sum() * len(drawn))


@pytest.mark.parametrize(("order", "family"), [(6, "magic"), (17, "associative")])
def test_large_squares_belong_to_their_family(order, family):
    for square in nearly(Problem(order, family, clues={"c1": 5}), 2):
        assert sorted(square.ravel()) == list(range(1, order**2 + 1)) and square[0, 0] == 5
        assert {*square.sum(0), *square.sum(1), square.trace(), square[::-1].trace()} == {order * (order**2 + 1) // 2}
        assert family == "magic" or (square + square[::-1, ::-1] == order**2 + 1).all()


def test_pairs_with_no_other_rule_are_shuffled():
    drawn = nearly(Problem(shape=(4,), family=[], equations=["c1 + c2 = 5", "c3 + c4 = 5"]), 400)
    assert_fits(np.unique(drawn, axis=0, return_counts=True)[1], np.full(8, 50.0))


def test_the_command_says_that_they_are_approximate(cli):
    status, out, err = cli("sample", 6, "--approximate", "--size", 3, "--seed", 1, "--threads", 2)
    assert status == 0 and "nearly uniform" in err
    assert np.array_equal(np.array(out.split(), int).reshape(3, 6, 6), nearly(6, 3))
    assert nearly(6, 0).shape == (0, 6, 6)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ((8, "-f", "bimagic"), 2, "bimagic"),
        ((5, "--equation", "c1 < c2"), 2, "cannot take"),
        ((41,), 2, "1,600"),
        ((6, "--engine", "loops"), 2, "no other engine"),
        ((6, "-f", "pandiagonal"), 1, "no such square"),
        ((7, "-f", "ultramagic"), 3, "do not mix"),
    ],
)
def test_refusals(cli, arguments, status, cause):
    outcome = cli("sample", *arguments, "--approximate", "--seed", 1)
    assert outcome[:2] == (status, "") and cause in outcome.err
