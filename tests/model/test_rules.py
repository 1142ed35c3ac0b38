import math

import numpy as np
import pytest

import magicenum as me
from magicenum.engines.propagate import rules
from rule_cases import square_lines


@pytest.mark.parametrize(
    ("order", "family", "count"),
    [
        (4, "latin", 576),
        (5, "latin", 161_280),
        (4, "diagonal-latin", 48),
        (5, "diagonal-latin", 960),
        (6, "latin", 812_851_200),
        (3, "antimagic", 0),
        (4, "antimagic", 32 * 299_710),  # The published classes are those of the 32 permutations that keep the lines.
        (3, "heterosquare", 8 * 3_120),
        (4, ["latin", "diagonal-latin"], 48),  # The stricter rule holds, whichever is named first.
        (4, ["diagonal-latin", "latin"], 48),
        (3, ["heterosquare", "antimagic"], 0),
        (3, ["antimagic", "heterosquare"], 0),
    ],
)
def test_published_counts(order, family, count):
    assert me.count(order, family) == count


def test_the_least_multiplicative_square():
    found = me.squares(me.Problem(3, "multiplicative", values="1..36"), unique=True)
    assert min(found.tolist(), key=lambda square: math.prod(square[0])) == [[2, 9, 12], [36, 6, 1], [3, 4, 18]]


def test_products_are_exact_where_logarithms_collide(monkeypatch):
    problem = me.Problem(3, "multiplicative", values="1..7", repeats=True)
    expected = me.count(problem)
    monkeypatch.setattr(rules, "_LOGARITHM_BITS", 2)  # Then 5 * 5 passes for 2 * 2 * 6.
    rules.logarithms.cache_clear()
    try:
        assert me.count(problem) == expected
    finally:
        rules.logarithms.cache_clear()


@pytest.mark.parametrize("order", [5, 8])
def test_large_squares_are_completed(order):
    cells = np.ravel(me.complete(order, "antimagic"))
    sums = sorted(cells[line].sum() for line in square_lines(order))
    assert sums == list(range(sums[0], sums[0] + 2 * order + 2))
    cells = np.ravel(me.complete(order, "diagonal-latin"))
    assert all(sorted(cells[line]) == list(range(1, order + 1)) for line in square_lines(order))


def test_squares_as_values():
    assert me.Problem(2, values="squares:2..30").values == (4, 9, 16, 25)
    assert me.Problem(1, values="squares:-5..1").values == (0, 1)
    euler = np.array([[68, 29, 41, 37], [17, 31, 79, 32], [59, 28, 23, 61], [11, 77, 8, 49]]) ** 2
    grid = np.ma.masked_where(np.arange(16).reshape(4, 4) > 4, euler)
    assert me.complete(grid, values="squares:1..6400").tolist() == euler.tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"equations": "c1 != c2 != c3"}, "!= more than once"),
        ({"equations": "c1 => c2"}, "unexpected '>'"),
        ({"equations": ["c1 < c2 ≤ c3"] * 1001}, "more than 2,000"),
        ({"family": "latin", "equations": "S < 5"}, "has no magic sum"),
        ({"family": "antimagic", "sum": 15}, "has no magic sum"),
        ({"family": "multiplicative", "values": "0..8"}, "positive values, not 0"),
    ],
)
def test_bad_rules(arguments, cause):
    with pytest.raises(me.InputError, match=cause):
        me.Problem(3, **arguments)


def test_chains_and_signs():
    assert me.squares(me.Problem(3, equations=["c1 < c3 ≤ c7", "c2 ≠ 1"])).tolist() == [
        [[2, 9, 4], [7, 5, 3], [6, 1, 8]]
    ]


@pytest.mark.parametrize(
    "command",
    [
        ["formulas", 3, "--equation", "c1<c2"],
        ["formulas", 3, "-f", "latin"],
        ["count", 3, "--equation", "c1<c2", "--engine", "coefficient"],
        ["count", 4, "-f", "magic", "-f", "latin", "--engine", "series"],
        ["count", 3, "-f", "antimagic", "--engine", "table"],
        ["profile", 3, "-f", "heterosquare"],
        ["solve", "1 _ _/_ _ _/_ _ _", "-f", "latin"],
        ["puzzle", 4, "-f", "latin", "--difficulty", "easy"],
        ["complete", 3, "--values", "any", "--equation", "c1<c2"],
    ],
)
def test_what_cannot_honour_a_rule_refuses_it(cli, command):
    status, out, err = cli(*command)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_check(cli):
    assert cli("check", "-f", "multiplicative", "2 9 12/36 6 1/3 4 18").out.startswith("multiplicative: order 3")
    assert cli("check", "-f", "antimagic", "2 15 5 13/16 3 7 12/9 8 14 1/6 4 11 10").status == 0
    assert cli("check", "-f", "diagonal-latin", "1 2/2 1").out.splitlines()[1:] == [
        "  the main diagonal has 1 more than once",
        "  the antidiagonal has 2 more than once",
    ]
    huge = [[2**40, 2**40], [2**40, 2**41]]  # In 64 bits every product would be 0.
    assert not me.check(huge, "multiplicative")
    assert cli("check", "8 1 6/3 5 7/4 9 2", "--equation", "c1 < c2")[:2] == (
        1,
        "not a solution: sum 15, normal\n  c1 < c2 does not hold\n",
    )


@pytest.mark.parametrize(
    ("order", "family", "classes"), [(5, "lozenge", 87_864), (5, "bent-diagonal", 1_096_100), (4, "axial", 304)]
)
@pytest.mark.filterwarnings("ignore:Of the 8")
def test_counts_of_families_that_were_typed_as_equations(order, family, classes):
    """The axial squares of order 4 are Dudeney's type VI."""
    assert me.count(order, family, unique=True, engine="table") == classes


def test_a_lozenge_is_never_judged_by_its_sums_alone():
    assert me.check(me.make(5, "lozenge"), "lozenge")
    assert "row 1 has 17 in a corner, which is for even values" in repr(me.check(me.make(5), "lozenge"))
    assert not me.check(me.make(5), problem=me.Problem(5, "lozenge", values="any"))
    assert me.complete("9 2 7/4 6 8/5 10 3", "lozenge") is None
    with pytest.raises(me.InputError, match="list of values"):
        me.complete("9 2 7/4 6 8/5 10 _", "lozenge", values="any")
