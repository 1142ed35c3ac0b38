import pickle
from itertools import repeat

import numpy as np
import pytest

import magicenum as me
from magicenum.engines.players import News, Player
from magicenum.model.errors import Impossible
from magicenum.verbs.complete import complete, run_complete
from magicenum.verbs.options import make_settings
from magicenum.verbs.puzzle import puzzle

DURER = [[16, 3, 2, 13], [5, 10, 11, 8], [9, 6, 7, 12], [4, 15, 14, 1]]
UNKNOWN_SUM = [[12, None, 27], [None, None, 6], [None, 18, None]]
CORNER = np.array([[16, 3, 2, 13], [5, 10, 0, 0], [9, 0, 0, 0], [0, 0, 0, 0]])


@pytest.mark.parametrize(
    "grid",
    [
        CORNER,
        CORNER.tolist(),
        np.ma.masked_array(DURER, CORNER == 0),
        np.where(CORNER, CORNER, np.nan),
        np.where(CORNER, CORNER, None).tolist(),
        "16 3 2 13/5 10 _ _/9 _ _ _/_ _ _ _",
        [[value or "x" for value in row] for row in CORNER.tolist()],
        me.Problem(4, clues=np.ma.masked_equal(CORNER, 0)),
    ],
)
def test_every_kind_of_blank(grid):
    square = complete(grid)
    assert square.tolist() == DURER and square.dtype == np.int64 and not np.ma.isMaskedArray(square)


def test_zero_is_a_clue_when_it_is_a_value():
    assert complete([[None, 0, None], [2, None, None], [None] * 3], values=iter(range(9))).tolist() == [
        [7, 0, 5],
        [2, 4, 6],
        [3, 8, 1],
    ]


@pytest.mark.filterwarnings("ignore:As ")
def test_given_numbers_and_a_stated_sum_are_kept():
    grid = [[None, 0, None], [None, None, None], [6, None, 2]]
    assert complete(grid).tolist() == [[14, 0, 10], [4, 8, 12], [6, 16, 2]]
    assert complete(grid, blank=0).tolist() == [[8, 3, 4], [1, 5, 9], [6, 7, 2]]
    assert complete(np.where(CORNER, CORNER, -1), blank=-1).tolist() == DURER
    assert complete("Magic sum: 18\n_ 1 _\n_ _ _\n4 _ _").tolist() == [[9, 1, 8], [5, 6, 7], [4, 11, 3]]


def test_results_print_as_grids_and_are_still_arrays():
    square, grid = complete(CORNER), me.read("8 _ _/_ _ _/_ 10 _")[0]
    assert repr(square) == str(square) == "16  3  2 13\n 5 10 11  8\n 9  6  7 12\n 4 15 14  1"
    assert repr(grid) == " 8  _  _\n _  _  _\n _ 10  _"
    assert type(square.sum()) is type(grid.sum()) is np.int64 and repr(square[0]) == "array([16,  3,  2, 13])"
    assert repr(grid[0]).startswith("masked_array(") and pickle.loads(pickle.dumps(grid)).tolist() == grid.tolist()


def test_a_full_square_completes_to_itself():
    assert complete(DURER).tolist() == DURER


@pytest.mark.parametrize(
    ("grid", "options"),
    [
        (2, {}),
        (6, {"family": "pandiagonal"}),
        (10, {"family": "associative"}),
        (6, {"family": "bimagic"}),
        (DURER, {"family": "pandiagonal"}),
        ([[1, 0, 0], [0, 0, 0], [0, 0, 0]], {}),
        (UNKNOWN_SUM, {"values": "1..30"}),
        (UNKNOWN_SUM, {"sum": 60}),
        (me.Problem(3, clues=UNKNOWN_SUM), {}),
    ],
)
def test_none_when_there_is_no_completion(grid, options):
    assert complete(grid, **options) is None


def test_unknown_sum():
    expected = [[12, 24, 27], [36, 21, 6], [15, 18, 30]]
    assert complete(UNKNOWN_SUM, values="any").tolist() == expected
    assert complete(UNKNOWN_SUM, values="1..1000").tolist() == expected
    with pytest.warns(UserWarning, match=r"12 in c1 \(r1c1\) is not among 1..9"):
        assert complete(UNKNOWN_SUM).tolist() == expected


def test_answers_beyond_int64_stay_exact():
    problem = me.Problem(shape=[2], family=[], values="any", clues={"c1": 10**15}, equations="c2 = 1000000*c1")
    assert complete(problem).tolist() == [10**15, 10**21]


@pytest.mark.parametrize(
    ("clues", "only"), [({"c1": 1, "c2": 2, "c3": 13, "c4": 24}, False), ({"c1": 1, "c7": 2, "c13": 3, "c19": 4}, None)]
)
def test_the_counting_engines_take_over_a_stubborn_grid(monkeypatch, clues, only):
    monkeypatch.setattr("magicenum.engines.propagate.solver._searching", lambda *_: repeat(News()))
    monkeypatch.setattr("magicenum.engines.swaps.finding.finders", lambda _: [Player(lambda *_: repeat(News()))])
    outcome, _ = run_complete(me.Problem(5, clues=clues), True, make_settings())
    if only is None:
        assert isinstance(outcome, Impossible)  # The diagonal would need a 55.
    else:
        assert outcome.only is only and outcome.square[:5] == (1, 2, 13, 24, 25)


def test_running_out_of_time_is_not_none():
    with pytest.raises(me.TimeLimitError, match="before a completion was found or ruled out"):
        complete(10, "bimagic", timeout=0.05)


def test_progress_can_stop_the_search():
    def interrupt(fraction):
        assert 0 <= fraction <= 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        complete(10, "bimagic", progress=interrupt)


@pytest.mark.parametrize(
    ("grid", "options", "cause"),
    [
        ([[1, 2], [3]], {}, "not all of one size"),
        ([[1, 2, 3]], {}, "shape"),
        ([DURER, DURER], {}, "One grid"),
        ("grid.txt", {}, "read"),
        ([[1.5, 0], [0, 0]], {}, "whole number"),
        (0, {}, "at least 1"),
        (101, {}, "up to order 100"),
        (17, {"values": "any"}, "up to order 16"),
        (3, {"values": "any"}, "infinitely many"),
        ([[22, 0, 0], [0, 0, 0], [0, 0, 0]], {}, "22 in c1 .* infinitely many"),
        (8, {"values": "any", "family": "bimagic"}, "list of values"),
        (3, {"seed": -1}, "seed"),
        (3, {"timeout": 0}, "timeout"),
        (me.Problem(3), {"values": range(9)}, "carries its own"),
    ],
)
def test_bad_arguments_to_complete(grid, options, cause):
    with pytest.raises(me.InputError, match=cause):
        complete(grid, **options)


@pytest.mark.parametrize(
    ("order", "options", "givens"),
    [
        (3, {}, None),
        (4, {}, 3),
        (5, {}, 8),
        (6, {}, None),
        (5, {"family": "pandiagonal"}, None),
        (4, {"values": "0..3", "repeats": True}, None),
        (3, {"values": "primes:1..200"}, None),
        (4, {"equations": "c1 + c2 = 17"}, 4),
    ],
)
def test_the_planned_search_counts_one_completion_of_a_puzzle(order, options, givens):
    grid = puzzle(me.Problem(order, **options), givens=givens, seed=1)
    assert grid.shape == (order, order) and (grid.count() == givens if givens else grid.count() < grid.size)
    posed = me.Problem(order, clues=grid, **options)
    assert me.squares(posed, engine="table").tolist() == [complete(posed).tolist()]


def test_puzzles_follow_the_seed_and_hide_their_answers():
    grids = puzzle(5, size=20, seed=7)
    assert grids.shape == (20, 5, 5) and len({str(grid) for grid in grids.tolist()}) == 20
    assert grids[0].tolist() == puzzle(5, seed=7).tolist() != puzzle(5, seed=8).tolist()
    assert not grids.data[grids.mask].any()


def test_a_puzzle_shows_the_clues_that_it_was_given():
    grid = puzzle(me.Problem(4, values="1..100", clues={"c1": 22, "c2": 12, "c3": 18, "c4": 87}), seed=1)
    assert grid[0].tolist() == [22, 12, 18, 87]


def test_unique_puzzles_have_unrelated_answers():
    solved = [complete(grid, "pandiagonal") for grid in puzzle(4, "pandiagonal", size=30, unique=True, seed=1)]
    images = {np.rot90(side, turns).tobytes() for each in solved for side in (each, each.T) for turns in range(4)}
    assert len(images) == 8 * 30


@pytest.mark.parametrize(
    ("problem", "options", "cause"),
    [
        (4, {"givens": 17}, "16 cells"),
        (4, {"givens": -1}, "at least 0"),
        (4, {"size": 0}, "at least 1"),
        (4, {"size": 10**9}, "Up to 100,000"),
        (2, {}, "no such square"),
        (me.Problem(4, values="any"), {}, "list of values"),
        (me.Problem(4, clues={"c1": 1, "c2": 2}), {"givens": 1}, "always shown"),
    ],
)
def test_bad_arguments_to_puzzle(problem, options, cause):
    with pytest.raises(me.InputError, match=cause):
        puzzle(problem, **options)
