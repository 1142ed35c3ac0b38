"""The digits engine gives only true solutions, and finds them from equations however they were stated."""

from contextlib import closing
from itertools import islice, product
from random import Random

import numpy as np
import pytest

import magicenum as me
from brute_force import Case, solutions
from construct.properties import belongs, is_normal, is_normal_cube, magic
from magicenum import Problem
from magicenum.control import Control
from magicenum.engines.digits.forms import Forms
from magicenum.engines.digits.search import prepare
from magicenum.engines.players import Board
from random_cases import collect
from rule_cases import FIGURES, RULES


def squares_of(problem, patience=100, seed=0):
    search = prepare(Board("find", problem, 0, Control()))
    turns = () if isinstance(search, str) else search.play(patience, bool, seed, 0)
    return (square for news in turns for square in news.squares)


def first(problem, seed=0):
    return np.reshape(next(squares_of(problem, seed=seed)), problem.shape)


def test_it_gives_only_what_brute_force_does():
    cases = [(case.problem(), solutions(case).tolist()) for case in collect(40)]
    linear = [case for case in (*FIGURES, *RULES) if "equations" in case.arguments or "figure" in case.arguments]
    found = 0
    for problem, expected in cases + [(case.problem(), case.solutions()) for case in linear]:
        given = set(islice(squares_of(problem, patience=3), 10))
        assert given <= set(map(tuple, expected)), problem
        found += bool(given)
    assert found >= 10


def test_it_meets_every_pandiagonal_square_of_order_4():
    expected = solutions(Case(4, "pandiagonal", [*range(1, 17)])).tolist()
    assert sorted(islice(squares_of(Problem(4, "pandiagonal"), patience=1000), 384)) == list(map(tuple, expected))


@pytest.mark.parametrize(("size", "base"), [(16, 2), (27, 3), (25, 5)])
def test_class_sums_are_those_of_the_classes(size, base):
    forms, weights = Forms(size, base), np.random.default_rng(1).integers(-99, 99, size)
    expected = [np.bincount(forms.classes(form), weights, base).tolist() for form in range(size)]
    assert forms.class_sums(weights).tolist() == expected


@pytest.mark.parametrize(("order", "power"), [*product([8, 9, 16, 25, 27, 32, 49], [2]), (64, 3)])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_multimagic_squares_are_made(order, power, seed):
    square = me.make(order, family="bimagic" if power == 2 else "trimagic", seed=seed, threads=1)
    assert is_normal(square.tolist()) and all(magic((square**each).tolist()) for each in range(1, power + 1))


@pytest.mark.parametrize(
    ("family", "orders"),
    [
        ("pandiagonal", (5, 7, 8, 9, 11, 12, 15, 21)),
        ("ultramagic", (7, 8, 9, 12)),
        ("most-perfect", (8, 12, 16)),
        ("franklin", (8, 16)),
    ],
)
def test_interlocked_families_are_completed_from_a_few_clues(family, orders):
    for order in orders:
        planted = first(Problem(order, family), seed=1).ravel().tolist()
        cells = Random(order).sample(range(order**2), 5)
        square = first(Problem(order, family, clues={f"c{cell + 1}": planted[cell] for cell in cells}))
        assert is_normal(square.tolist()) and belongs(square.tolist(), family), order
        assert square.ravel()[cells].tolist() == [planted[cell] for cell in cells]


@pytest.mark.parametrize("side", [4, 5])
def test_a_cube_is_completed_from_any_one_clue(side):
    generator = Random(side)
    for cell in [0, side**3 // 2, *generator.sample(range(side**3), 6)]:
        value = generator.randint(1, side**3)
        cube = me.complete(Problem(figure=f"cube:{side}", clues={f"c{cell + 1}": value}), threads=1)
        assert cube.flat[cell] == value and is_normal_cube(cube)


def test_lines_that_a_user_writes_serve_as_the_family_does():
    grid = np.arange(1, 82).reshape(9, 9)
    lines = [np.roll(side, shift, axis=1).diagonal() for side in (grid, grid[:, ::-1]) for shift in range(9)]
    equations = [" + ".join(f"c{cell}" for cell in line) + " = S" for line in lines]
    assert belongs(me.complete(9, "semimagic", equations=equations, threads=1).tolist(), "pandiagonal")


@pytest.mark.parametrize(
    "options",
    [
        {"equations": ["c1 + c2 = 20", "c9 + c30 = 77", "c3 < c4 < c5"]},
        {"values": "1..100", "sum": 300},
        {"values": "-50..100", "clues": {"c1": 90}},
        {"values": [10 * tens + units for tens in range(1, 9) for units in range(1, 9)]},
        {"values": "odd:1..127", "clues": {"c1": "1..9", "c2": "100..127"}},
    ],
    ids=lambda options: str(options)[:40],
)
def test_other_values_and_rules(options):
    problem = Problem(8, "pandiagonal", **options)
    assert me.check(first(problem), problem=problem)


def test_streams_puzzles_and_the_best_start_from_its_squares():
    for problem in (Problem(9, "bimagic"), Problem(figure="cube:4")):
        with closing(me.stream(problem, limit=3, threads=1)) as stream:
            squares = np.array(list(stream))
        assert len(np.unique(squares, axis=0)) == 3 and me.check(squares, problem=problem)
    assert me.puzzle(9, "bimagic", givens=60, seed=1, threads=1).count() == 60

    def stop_at_120(best):
        if best.value >= 120:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        me.optimize(Problem(figure="cube:4"), maximize="c1 + c2", on_best=stop_at_120, timeout=60, threads=1)


def test_it_gives_up():
    assert not list(squares_of(Problem(6, "pandiagonal"), patience=5))
    assert not list(squares_of(Problem(10, "bimagic")))
