import math
from collections import Counter
from itertools import chain, islice, takewhile, zip_longest
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brute_force import clue, fillings
from magicenum import Problem, TooLargeError
from magicenum import count as count_by_engine
from magicenum.control import Control
from magicenum.engines.players import Board, News
from magicenum.engines.propagate.grid import whole_grid
from magicenum.engines.propagate.probing import probed
from magicenum.engines.propagate.solver import _finders, _searching
from magicenum.engines.weights import Survey
from magicenum.model.problem import allowed_values, rule_equations

PFEFFERMANN = (
    "56 34 8 57 18 47 9 31 33 20 54 48 7 29 59 10 26 43 13 23 64 38 4 49 19 5 35 30 53 12 46 60 "
    "15 25 63 2 41 24 50 40 6 55 17 11 36 58 32 45 61 16 42 52 27 1 39 22 44 62 28 37 14 51 21 3"
)
TURNS = 6_000  # Turns are fixed amounts of work, so this limit does not depend on the machine.


def turns_of(problem, seed=0):
    players = _finders(Board("find", problem, seed, Control()))
    for news in chain.from_iterable(zip_longest(*(player.play(seed, 0) for player in players), fillvalue=News())):
        yield news
        if news.last:
            return


def every(problem):
    return list(dict.fromkeys(square for news in turns_of(problem) for square in news.squares))


def first(problem, seed=0):
    return next(square for news in islice(turns_of(problem, seed), TURNS) for square in news.squares)


def count(problem):
    return count_by_engine(problem, engine="propagate")


def brute_force(problem, candidates=None):
    """The grids that obey the clues and the linear rules. S is as stated, or as its first equation has it."""
    rows = np.zeros((len(equations := list(rule_equations(problem))), problem.size + 2), object)
    for row, (terms, times, constant, _) in zip(rows, equations, strict=True):
        row[[*dict(terms), -2, -1]] = *dict(terms).values(), times, constant
    stated = [np.array([0] * problem.size + [1, -problem.sum])] if isinstance(problem.sum, int) else []
    of_sum = next((row for row in [*stated, *rows] if row[-2]), None)
    rows = [(row * of_sum[-2] - of_sum * row[-2] if row[-2] else row).astype(np.int64) for row in rows]
    tests = [(np.flatnonzero(row[:-2]).tolist(), lambda grids, row=row: grids @ row[:-2] == row[-1]) for row in rows]
    tests += [clue(cell, *values) for cell, values in allowed_values(problem).items()]
    stock = problem.values * (problem.size if problem.repeats else 1)
    return list(map(tuple, fillings(problem.size, stock, tests, candidates).tolist()))


def assert_solves(problem, square):
    assert brute_force(problem, np.array([square])) == [square]
    assert set(square) <= set(problem.values) if problem.repeats else Counter(square) <= Counter(problem.values)


def with_blanks(square, blanks, seed=0):
    cells = Random(seed).sample(range(len(square)), len(square) - blanks)
    return {f"c{cell + 1}": square[cell] for cell in cells}


@st.composite
def small_problems(draw):
    """Mostly built around a hidden grid, so that many have solutions."""
    size = draw(st.integers(1, 6))
    repeats = draw(st.booleans())
    scale, offset = draw(st.sampled_from([(1, 0), (3, 1), (10**6, 0), (10**12, -(10**14))]))
    counts = (1, 4) if repeats else (size, size + 1)
    small = draw(st.lists(st.integers(-4, 8), min_size=counts[0], max_size=counts[1]))
    values = [offset + scale * value for value in small]
    hidden = draw(st.permutations(values * size if repeats else values))[:size]
    magic_sum = draw(st.integers(-3, 12)) * scale
    equations = []
    for _ in range(draw(st.integers(0, 4))):
        factors = draw(st.lists(st.sampled_from([0, 1, 1, -1, 2, -3]), min_size=size, max_size=size))
        times, error = draw(st.sampled_from([0, 0, 1, 2])), draw(st.sampled_from([0, 0, 0, 0, 0, 1, scale]))
        constant = sum(map(int.__mul__, factors, hidden)) - times * magic_sum + error
        left = " + ".join(f"{factor}*c{cell + 1}" for cell, factor in enumerate(factors))
        equations.append(f"{left} = {times}*S + {constant}")
    some_values = st.lists(st.sampled_from([*values, 99]), min_size=1, max_size=3)
    clues = draw(st.dictionaries(st.integers(1, size).map("c{}".format), some_values, max_size=3))
    given_sum = draw(st.sampled_from([None, "unknown", magic_sum]))
    return Problem(
        shape=[size], family=[], values=values, repeats=repeats, sum=given_sum, clues=clues, equations=equations
    )


@pytest.mark.parametrize("examples", [120, pytest.param(400, marks=pytest.mark.slow)])
def test_small_problems_agree_with_brute_force(examples):
    @settings(max_examples=examples)
    @given(small_problems())
    def agrees(problem):
        expected = brute_force(problem)
        assert sorted(every(problem)) == expected
        assert count(problem) == len(expected)

    agrees()


@settings(max_examples=25)
@given(
    st.sampled_from(["semimagic", "magic", "associative", "pandiagonal"]),
    st.lists(st.integers(-3, 4), min_size=1, max_size=3),
    st.sampled_from([None, 0, 3]),
    st.dictionaries(st.sampled_from(["c1", "c2", "c5"]), st.integers(-1, 2), max_size=1),
)
def test_squares_with_repeats_agree_with_brute_force(family, values, magic_sum, clues):
    problem = Problem(3, family, values=values, repeats=True, sum=magic_sum, clues=clues)
    assert sorted(every(problem)) == brute_force(problem)


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (Problem(1), 1),
        (Problem(2), 0),
        (Problem(3), 8),
        (Problem(3, "semimagic"), 72),
        (Problem(3, "pandiagonal"), 0),
        pytest.param(Problem(4), 7040, marks=pytest.mark.slow),
        (Problem(4, sum=35), 0),
        (Problem(4, "most-perfect"), 384),
        (Problem(4, "ultramagic"), 0),
        (Problem(4, "bimagic"), 0),
        (Problem(5, "ultramagic"), 128),
        (Problem(5, "pandiagonal", clues={"c1": 1}), 28_800 // 25),
        (Problem(5, "bordered", clues={"c7": 10}), 8 * 2880 // 4),  # The inner square has it in one of four corners.
        pytest.param(Problem(5, "bordered"), 8 * 2880, marks=pytest.mark.slow),
        (Problem(7, "compact"), 0),
        (Problem(3, values="5,17,29,47,59,71,89,101,113"), 8),
        (Problem(4, values="1,14,14,4,11,7,6,9,8,10,10,5,13,2,3,15"), 1696),
        (Problem(4, values=[1, 2, 3, 4] * 4), 256),
        (Problem(4, values="0..5", repeats=True, sum=5), 1904),
    ],
    ids=repr,
)
def test_published_counts(problem, expected):
    squares = every(problem)
    assert len(squares) == len(set(squares)) == expected == count(problem)


def test_values_beyond_one_word():
    assert count(Problem(4, values="1..100", clues={"c1": 22, "c2": 12, "c3": 18, "c4": 87})) == 632_094


def test_the_exhaustive_search_meets_no_completion_twice():
    turns = _searching(whole_grid(Problem(4)), None)
    squares = [
        square for news in takewhile(lambda news: news.squares or not news.last, turns) for square in news.squares
    ]
    assert len(squares) == len(set(squares)) == 7040


@pytest.mark.parametrize(
    "problem",
    [
        *(Problem(order) for order in range(3, 17)),
        *(Problem(order, "pandiagonal") for order in (4, 5)),
        *(Problem(order, "associative") for order in (7, 8, 12)),
        Problem(8, "most-perfect"),
        *(Problem(order, "bordered") for order in (6, 9, 11, 12)),
        Problem(8, "franklin"),
        Problem(11, "concentric"),
        Problem(8, values="primes:3..3000"),
        Problem(12, values="0..9", repeats=True),
        Problem(5, values="1..20000", sum=1500),
    ],
    ids=lambda problem: repr(problem)[:50],
)
def test_sparse_grids_are_completed(problem):
    assert_solves(problem, first(problem))


@pytest.mark.parametrize(("order", "blanks"), [(7, 26), (9, 30), (9, 44), (12, 40), (12, 75)])
def test_half_filled_grids_are_completed(order, blanks):
    problem = Problem(order, clues=with_blanks(first(Problem(order), seed=5), blanks))
    assert_solves(problem, first(problem))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (7, -1000)])
def test_bimagic_rules_single_out_pfeffermanns_square(scale, offset):
    square = tuple(scale * int(value) + offset for value in PFEFFERMANN.split())
    clues = with_blanks(square, 32)
    assert every(Problem(8, "bimagic", values=square, clues=clues)) == [square]
    assert first(Problem(8, values=square, clues=clues)) != square


def test_a_seed_fixes_the_completion():
    assert first(Problem(7), seed=1) == first(Problem(7), seed=1) != first(Problem(7), seed=2)


def test_sums_that_would_overflow_are_refused():
    with pytest.raises(TooLargeError, match="2\\^61"):
        every(Problem(shape=[3], family=[], values=[0, 1, 10**15], equations="100000*c1 + c2 = c3"))


@pytest.mark.slow
def test_long_paths_that_try_only_some_values_are_unbiased():
    problem = Problem(shape=(3,), family=[], values="1..100000", equations="c1 < c2 < c3")
    result = probed(Survey("estimate", problem, 1, Control(), samples=100))
    assert abs(float(result.mean) / math.comb(100_000, 3) - 1) < 4 * result.relative_error < 0.6
