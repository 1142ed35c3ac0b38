import json

import pytest

import magicenum as me
from magicenum import Problem


@pytest.mark.parametrize(
    ("order", "published"), [(5, 275_305_224), (6, 17_753_889_197_660_635_632), (7, 3.79809e34), (8, 5.2225e54)]
)
def test_published_counts(order, published):
    result = me.estimate(order, unique=True, samples=20_000, seed=1)
    assert abs(result.estimate - published) < 3 * result.stderr < 0.25 * published


@pytest.mark.parametrize(
    ("problem", "count"),
    [
        (Problem(4), 7_040),
        pytest.param(Problem(4, "semimagic"), 549_504, marks=pytest.mark.slow),
        pytest.param(Problem(5), 2_202_441_792, marks=pytest.mark.slow),
        pytest.param(
            Problem(4, values="1..100", clues={"c1": 22, "c2": 12, "c3": 18, "c4": 87}), 632_094, marks=pytest.mark.slow
        ),
    ],
    ids=repr,
)
def test_the_95_per_cent_interval_covers_the_truth(problem, count):
    results = [me.estimate(problem, samples=600, seed=seed, threads=1) for seed in range(200)]
    assert 180 <= sum(abs(result.estimate - count) < 1.96 * result.stderr for result in results) <= 198


@pytest.mark.parametrize(
    "problem", [Problem(3, values="1..400"), Problem(4, values="0..9", sum=9, repeats=True)], ids=repr
)
def test_large_pools_and_repeats_are_unbiased(problem):
    result = me.estimate(problem, samples=40_000, seed=3)
    assert abs(result.estimate - me.count(problem)) < 4 * result.stderr < 0.1 * result.estimate


def test_a_seed_settles_the_result_for_any_number_of_threads():
    one, two, other = (me.estimate(5, samples=2_000, seed=seed, threads=t) for seed, t in ((7, 1), (7, 2), (8, 2)))
    assert one == two
    assert one.estimate != other.estimate


def test_small_and_impossible_problems_are_exact(cli):
    assert repr(me.estimate(3, seconds=5)) == "8"
    assert json.loads(cli("estimate", 6, "-f", "associative", "--json").out)["estimate"] == 0


def test_no_square_reached_is_not_zero(cli):
    outcome = cli("estimate", 7, "-f", "ultramagic", "--samples", 200, "--seed", 1)
    assert (outcome.status, outcome.out) == (3, "")
    assert "reached a square" in outcome.err


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("bimagic", {"engine": "loops"}, "linear"),
        ("magic", {"seconds": 1, "samples": 900}, "not both"),
        ("magic", {"samples": 3}, "at least"),
    ],
)
def test_bad_arguments(family, options, message):
    with pytest.raises(me.InputError, match=message):
        me.estimate(8, family, **options)
