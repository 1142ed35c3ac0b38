from itertools import islice
from random import Random

import numpy as np
import pytest

import magicenum as me
from magicenum import Problem
from magicenum._native.swaps import Beam
from magicenum.engines.swaps import finding
from magicenum.engines.swaps.beam import BeamPlanner
from magicenum.engines.swaps.layout import layout_of


def blanked(order, blanks, seed=1, method="genetic"):
    square = me.make(order, method, seed=seed).ravel().tolist()
    return {f"c{cell + 1}": square[cell] for cell in Random(seed).sample(range(order**2), order**2 - blanks)}


def assert_completes(square, clues):
    order = len(square)
    assert sorted(square.ravel()) == list(range(1, order**2 + 1))
    assert {*square.sum(0), *square.sum(1), square.trace(), square[::-1].trace()} == {order * (order**2 + 1) // 2}
    assert all(square.flat[int(name[1:]) - 1] == value for name, value in clues.items())


@pytest.mark.parametrize(("order", "blanks"), [(9, 35), (12, 50), (12, 66), (20, 360), (20, 60), (100, 9000)])
def test_grids_that_propagation_alone_does_not_finish(order, blanks):
    clues = blanked(order, blanks)
    assert_completes(np.asarray(me.complete(Problem(order, clues=clues), timeout=120)), clues)


def test_a_seed_settles_a_large_completion():
    one, same, other = (me.complete(30, seed=seed).tolist() for seed in (1, 1, 2))
    assert one == same != other


def test_a_large_associative_square():
    square = np.asarray(me.complete(Problem(17, "associative", clues={"c2": 7}), timeout=120))
    assert_completes(square, {"c2": 7})
    assert (square + square[::-1, ::-1] == 290).all()


@pytest.mark.parametrize("search", [finding._beams, finding._annealings, finding._dealings])
@pytest.mark.parametrize(
    "problem",
    [Problem(4, "semimagic", clues={"c1": 3, "c6": 9}), Problem(4, "semimagic", values=[*range(1, 9)] * 2)],
    ids=repr,
)
def test_each_search_finds_only_squares_that_a_stream_has(search, problem):
    layout, every = layout_of(problem), {square.tobytes() for square in me.squares(problem).astype(np.int64)}
    found = list(islice((slots for slots in search(layout, Random(1)) if slots is not None), 3))
    assert len(found) == 3 and {square.tobytes() for square in layout.squares(np.array(found))} <= every


def test_a_beam_that_drops_nothing_finds_a_square_exactly_if_there_is_one():
    generator, outcomes = Random(1), []
    for _ in range(30):
        clues = dict(
            zip(
                (f"c{cell}" for cell in generator.sample(range(1, 17), 3)),
                generator.sample(range(1, 17), 3),
                strict=True,
            )
        )
        problem = Problem(4, clues=clues)
        if hasattr(layout := layout_of(problem), "targets"):
            outcomes.append(any(slots is not None for slots in finding._beams(layout, generator)))
            assert outcomes[-1] == (me.count(problem, engine="propagate") > 0)
    assert set(outcomes) == {True, False}


ORDER_6 = [
    "11 8 28 26 21 17 14 35 18 6 34 4 27 32 3 16 2 31 33 15 10 19 5 29 1 9 22 20 36 23 25 12 30 24 13 7",
    "8 30 17 33 7 16 31 23 2 24 11 20 28 6 26 10 19 22 29 4 36 1 27 14 12 35 5 9 32 18 3 13 25 34 15 21",
    "35 14 3 11 20 28 10 4 33 36 1 27 16 30 13 32 15 5 6 21 24 23 25 12 26 8 29 7 19 22 18 34 9 2 31 17",
    "31 2 9 28 33 8 13 36 5 10 23 24 35 21 7 25 3 20 16 17 34 4 22 18 1 6 26 32 19 27 15 29 30 12 11 14",
]


@pytest.mark.parametrize("seed", range(4))
def test_a_beam_forecasts_about_as_many_squares_as_there_are_in_any_order_of_the_lines(seed):
    square = list(map(int, ORDER_6[seed].split()))
    problem = Problem(6, clues={f"c{cell + 1}": square[cell] for cell in Random(seed).sample(range(36), 14)})
    layout = layout_of(problem)
    lines = Random(seed).sample(range(len(layout.targets)), len(layout.targets))
    beam = Beam(BeamPlanner(layout).plan(lines), 300_000, 1.0, 1)
    beam.advance(10**15)
    assert beam.found and 1 / 10 < 2**beam.forecast / me.count(problem, engine="propagate") < 10


def test_none_is_said_of_a_large_grid_only_with_a_reason(cli):
    status, out, err = cli("complete", 20, "--row", "1=" + ",".join([*map(str, range(1, 19)), "_", "_"]))
    assert (status, out) == (1, "") and "the clues leave" in err
    assert me.complete(18, "pandiagonal", timeout=120) is None


@pytest.mark.parametrize(
    "options",
    [
        {"family": "bimagic"},
        {"family": "antimagic"},
        {"family": "latin"},
        {"family": "bordered"},
        {"family": "multiplicative", "values": "1..500"},
        {"equations": "c1 < c2", "values": "primes:3..3000"},
        {"repeats": True, "values": "1..50"},
    ],
    ids=repr,
)
def test_rules_that_swaps_do_not_honour_are_refused(options):
    with pytest.raises(me.TooLargeError, match="swaps, which cannot take"):
        me.complete(Problem(20, **options), timeout=30)


def test_make_searches_where_no_method_applies():
    square = me.make(8, family="bimagic", first=0, timeout=300)
    assert sorted(square.ravel()) == list(range(64))
    for grid in (square, square**2):
        assert len({*grid.sum(0), *grid.sum(1), grid.trace(), grid[::-1].trace()}) == 1
