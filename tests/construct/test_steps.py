from itertools import product
from random import Random

import pytest

from construct.properties import belongs, is_normal, magic, pandiagonal, semimagic, walk
from magicenum import InputError
from magicenum.verbs.make import check_steps, make

KINDS = ("semimagic", "magic", "pandiagonal", "associative", "ultramagic")


def assert_foretold(n, start, step, jump):
    rows, foretold = walk(n, start, step, jump), check_steps(n, start=start, step=step, jump=jump)
    assert foretold.conditions[0].holds == (rows is not None)
    assert foretold.families == tuple(kind for kind in KINDS if rows and semimagic(rows) and belongs(rows, kind))
    if foretold.families:
        assert make(n, "step", start=start, step=step, jump=jump).tolist() == rows
    return bool(foretold.families)


@pytest.mark.filterwarnings("ignore:.*only a semi-magic")
@pytest.mark.parametrize(
    ("n", "every_start"),
    [(3, True), (5, False), (9, False), *(pytest.param(n, True, marks=pytest.mark.slow) for n in (5, 7, 9))],
)
def test_conditions_against_brute_force_over_all_steps(n, every_start):
    starts, random = list(product(range(1, n + 1), repeat=2)), Random(n)
    for step, jump in product(product(range(-(n // 2), n // 2 + 1), repeat=2), repeat=2):
        # Moving the start only shifts the square, so it cannot make a walk semi-magic.
        if assert_foretold(n, (1, 1), step, jump):
            for start in starts if every_start else random.sample(starts, 2):
                assert_foretold(n, start, step, jump)


@pytest.mark.parametrize(
    ("n", "step", "jump", "reason"),
    [
        (5, (1, 1), (1, 2), "semi-magic square at order 5: .* L-H must be coprime to 5, but it is 0"),
        (5, (1, 2), (2, 4), "not fill the square .* HM-KL must"),
        (9, (1, 2), (0, -1), "M-K must be coprime to 9, but it is -3"),
    ],
)
def test_refusals_name_the_condition(n, step, jump, reason):
    with pytest.raises(InputError, match=reason):
        make(n, step=step, jump=jump)


def test_semimagic_comes_with_a_notice_and_a_better_start():
    with pytest.warns(UserWarning, match="only a semi-magic square.* from 1,3 it is magic"):
        rows = make(5, start=(1, 1)).tolist()
    assert semimagic(rows) and not magic(rows)
    with pytest.raises(InputError, match="would be semimagic, but not magic"):
        make(5, "step", start=(1, 1), family="magic")


def test_a_walk_can_earn_a_family():
    assert pandiagonal(make(7, family="pandiagonal", step=(1, 3), jump=(0, 1)).tolist())
    assert pandiagonal(make(7, family="pandiagonal", start=(2, 2)).tolist())


def test_knight_defaults():
    assert make(7, "knight", start=(1, 1)).tolist() == walk(7, (1, 1), (1, 2), (0, -1))
    assert check_steps(9, "knight")[2:] == ((1, 2), (2, 0))
    for n, step in product((3, 5, 9, 15, 35), [(2, 1), (-2, 1), (-1, -2), (2, -1)]):
        rows = make(n, "knight", step=step).tolist()
        assert is_normal(rows) and belongs(rows, "ultramagic" if n % 3 else "associative")


@pytest.mark.parametrize("n", [5, 9, 15])
def test_a_move_that_is_left_out_is_chosen_to_work(n):
    for move in product((-2, -1, 1, 2, 4), repeat=2):
        assert magic(make(n, step=move).tolist())
    for move in [(0, 1), (0, -1), (-1, 0), (2, 0), (1, 3)]:
        assert magic(make(n, jump=move).tolist())


def test_huge_steps_wrap():
    assert make(5, step=(10**30 - 1, 1)).tolist() == make(5).tolist()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"start": (0, 1)}, "off the square"),
        ({"start": (1, 6)}, "off the square"),
        ({"step": 1}, "two whole numbers"),
        ({"jump": (1, 0.5)}, "The break must be two whole numbers"),
        ({"method": "knight", "step": (1, 1)}, "not a knight's move"),
        ({"method": "bachet", "jump": (1, 1)}, "takes no break; that is for knight and step"),
    ],
)
def test_bad_settings(options, reason):
    with pytest.raises(InputError, match=reason):
        make(5, **options)
