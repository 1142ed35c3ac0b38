import json
import math

import numpy as np
import pytest

import magicenum as me
from magicenum import Problem
from magicenum.engines.swaps.layout import layout_of
from magicenum.engines.weights import summarised
from magicenum.verbs.estimate import Estimate


def by_swaps(problem, samples=300, **options):
    return me.estimate(problem, engine="swaps", samples=samples, seed=1, threads=1, **options)


@pytest.mark.parametrize(
    ("problem", "published"),
    [
        (Problem(6), 17_753_889_197_660_635_632),
        (Problem(10), 2.4149e110),
        (Problem(7, "semimagic"), 4.2848e38),
        (Problem(7, "associative"), 1_125_154_039_419_854_784),
        (Problem(5, clues={"c13": 1}), 4_365_792),
    ],
    ids=repr,
)
def test_published_counts(problem, published):
    result = by_swaps(problem, unique=True)
    assert abs(result.estimate - published) < 3.5 * result.stderr < 0.3 * published
    assert result.reliable and 100 < result.effective_samples < result.samples == 300


@pytest.mark.slow
def test_a_time_in_place_of_a_number_of_runs():
    result = me.estimate(5, engine="swaps", seconds=5, seed=1)
    assert abs(result.estimate - 2_202_441_792) < 5 * result.stderr < result.estimate / 3


@pytest.mark.parametrize(
    "problem",
    [
        Problem(4, values="1..18"),
        Problem(4, values=[*range(1, 9)] * 2),
        Problem(4, "associative", values="odd:-15..15"),
        Problem(4, "semimagic", equations="2*c1 - c6 = 3"),
        Problem(figure="star:6"),
    ],
    ids=repr,
)
def test_own_problems_agree_with_their_counts(problem):
    result = by_swaps(problem, 1000)
    assert abs(result.estimate - me.count(problem)) < 3.5 * result.stderr < 0.2 * result.estimate


def test_no_equations_leave_nothing_to_sample():
    assert repr(by_swaps(Problem(shape=(5,), family=[], values="1..7"))) == "2,520"


def test_a_seed_settles_the_result_for_any_number_of_threads():
    one, two, other = (
        me.estimate(5, samples=200, engine="swaps", seed=seed, threads=t) for seed, t in ((7, 1), (7, 2), (8, 2))
    )
    assert one == two
    assert one.estimate != other.estimate


def test_numbers_past_a_float_print_and_serialise(cli):
    huge = Estimate(math.inf, math.inf, 200, 1, 744 + math.log10(1.75), 0.02, 150, True)
    assert repr(huge) == "1.750e744 ± 0.035e744"
    record = json.loads(cli("estimate", 15, "-f", "semimagic", "--samples", 200, "--seed", 1, "--json").out)
    assert record["estimate"] is record["stderr"] is None and record["reliable"]
    assert 308 < record["log10"] < math.lgamma(15**2 + 1) / math.log(10)


def test_a_chain_that_does_not_mix_gives_no_number():
    with pytest.raises(me.TimeLimitError, match="not mix"):
        me.estimate(8, "franklin", engine="swaps", seconds=0.3)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (Problem(4, values="0..9", repeats=True), "repeated values"),
        (Problem(7, "bordered"), "bordered"),
        (Problem(5, clues={"c1": "1..5"}), "several values"),
        (Problem(4, values=[1, *range(1, 18)]), "listed twice"),
        (Problem(41), "1,600"),
    ],
    ids=repr,
)
def test_what_swaps_cannot_honour_is_refused(problem, message):
    with pytest.raises(me.InputError, match=message):
        by_swaps(problem)


@pytest.mark.parametrize(
    ("options", "kept"),
    [({}, 8), ({"clues": {"c1": 5}}, 2), ({"equations": "c1 + c17 = 99"}, 2), ({"equations": "c1 = c2 + 1"}, 1)],
)
def test_isometries_of_a_large_square(options, kept):
    assert len(layout_of(problem := Problem(17, **options)).isometries(problem)) == kept


def test_heavy_weights_are_marked():
    even, heavy = (summarised(np.random.default_rng(1).normal(0, sigma, 200), 200) for sigma in (0.3, 2))
    assert even.reliable and float(even.mean) == pytest.approx(math.exp(0.3**2 / 2), rel=0.1)
    assert not heavy.reliable and heavy.effective_samples < 50
    with pytest.warns(UserWarning, match="unreliable"):
        assert not me.estimate(7, "concentric", engine="loops", samples=4000, seed=1).reliable
