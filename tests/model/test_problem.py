import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import magicenum as me
from magicenum import Problem
from magicenum.model.equation_parser import parse_equations
from magicenum.model.values import parse_values


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("-2..1, 7,7,", (-2, -1, 0, 1, 7, 7)),
        ("primes:1..12", (2, 3, 5, 7, 11)),
        ("odd:-3..2,even:3..6", (-3, -1, 1, 4, 6)),
        ("−1 .. +1", (-1, 0, 1)),
        (np.array([[3, 1], [2, 2]], np.int8), (1, 2, 2, 3)),
    ],
)
def test_values(spec, values):
    assert parse_values(spec) == values


def test_overlapping_ranges_warn():
    with pytest.warns(UserWarning, match="overlap"):
        assert parse_values("1..3,3..4") == (1, 2, 3, 3, 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c1+c5=26", [(((0, 1), (4, 1)), 0, 26)]),
        ("2c1 − 3(r2c1 - 1) == S/2", [(((0, 4), (4, -6)), 1, -6)]),
        ("c1 = c2*0.5 = -(-c3)", [(((0, 2), (1, -1)), 0, 0), (((0, 1), (2, -1)), 0, 0)]),
    ],
)
def test_equations(text, expected):
    assert [equation[:3] for equation in parse_equations(text, (4, 4))] == expected


@given(st.text("c12rS+-*/()=. ^x²", max_size=14) | st.text(max_size=20))
def test_junk_raises_only_our_own_error(text):
    for options in ({"equations": [text]}, {"values": text}, {"clues": {text: 1}}):
        try:
            assert Problem(3, **options).size == 9
        except me.InputError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"equations": ["c1*c2 = 6"]}, "not linear"),
        ({"equations": ["c1^2 = 4"]}, "not linear"),
        ({"equations": ["6/c1 = 2"]}, "not linear"),
        ({"equations": ["c1 + c2"]}, "no equals sign"),
        ({"equations": ["c17 = 1"]}, "off the grid"),
        ({"equations": ["__import__('os').getcwd() = 1"]}, "unexpected|not a cell"),
        ({"equations": ["(" * 500 + "c1" + ")" * 500 + " = 1"]}, "nested"),
        ({"equations": ["c1 = c2"] * 2001}, "limit"),
        ({"clues": {"r5c1": 1}}, "off the grid"),
        ({"clues": {"c1": 1, "r1c1": 2}}, "disagree"),
        ({"clues": [[1, 2], [3, 4]]}, "length 2 where 4"),
        ({"values": "1..15"}, "too few"),
        ({"values": "9..1"}, "backwards"),
        ({"values": range(10**12)}, "limit"),
        ({"values": "primes:1..1000000000000"}, "limit"),
        ({"values": [10**16] * 16}, "limits"),
        ({"values": [1.5] * 16}, "whole number"),
        ({"sum": "any"}, "sum"),
        ({"shape": [2, 8]}, "either an order or a shape"),
    ],
)
def test_bad_problems(options, message):
    with pytest.raises(me.InputError, match=message):
        Problem(4, **options)


def test_clues_may_be_a_grid():
    expected = Problem(3, clues={"c1": 8, "r2c2": 5})
    assert Problem(3, clues=[[8, None, None], [None, 5, None], [None] * 3]) == expected
    assert Problem(3, clues=np.ma.masked_equal(np.diag([8, 5, 0]), 0)) == expected


def test_a_problem_is_a_value():
    problem = Problem(4, ["Pan-diagonal"], values="1..20", sum=40, clues={"c1": "1..3"}, equations=["c2 = 2c1"])
    assert {pickle.loads(pickle.dumps(problem))} == {problem}
    assert (
        repr(problem)
        == "Problem(4, 'pandiagonal', values='1..20', sum=40, clues={'c1': '1..3'}, equations=['c2 = 2c1'])"
    )
    with pytest.raises(AttributeError):
        problem.sum = 1
