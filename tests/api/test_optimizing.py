import json
import threading
from fractions import Fraction

import numpy as np
import pytest

import magicenum as me
from famous import all_of_order_4


def test_the_least_square_of_primes():
    seen = []
    best = me.optimize(me.Problem(3, values="primes:1..500"), minimize="S", on_best=seen.append)
    assert (best.value, best.proved) == (177, True)
    assert me.standard_form(best.square).tolist() == [[17, 89, 71], [113, 59, 5], [47, 29, 101]]
    values = [each.value for each in seen]
    assert values == sorted(set(values), reverse=True) and values[-1] == 177


@pytest.mark.parametrize("seed", range(12))
def test_order_4_against_the_whole_list(seed):
    chance, squares = np.random.default_rng(seed), all_of_order_4().reshape(-1, 16).astype(np.int64)
    factors, aim = chance.integers(-9, 10, 16), chance.integers(-2, 20, 16)
    text = "+".join(f"{factor}*c{cell}" for cell, factor in enumerate(factors, start=1))
    assert me.optimize(4, maximize=text).value == (squares @ factors).max()
    assert me.optimize(4, nearest=aim.reshape(4, 4)).value == abs(squares - aim).sum(axis=1).min()


def test_values_near_the_limit_are_still_exact():
    values = [0, *range(10**15 - 12, 10**15 + 1)]
    best = me.optimize(me.Problem(3, values=values), minimize="(S - 7*c1)/2 + 1")
    assert best.value == min(
        Fraction(int(s[0].sum() - 7 * s[0, 0]), 2) + 1 for s in me.squares(me.Problem(3, values=values))
    )


def test_blanks_are_free():
    assert me.optimize(3, nearest="9 _ _/_ _ _/_ _ 2").value == 1


def test_a_timeout_gives_the_best_so_far_and_cancelling_raises():
    aim = np.arange(1, 101).reshape(10, 10)
    best = me.optimize(10, nearest=aim, timeout=1.5)
    assert me.check(best.square).normal and me.check(best.square) and not best.proved
    assert best.value == abs(best.square - aim).sum()
    cancel = threading.Event()
    with pytest.raises(me.CancelledError):
        me.optimize(10, nearest=aim, cancel=cancel, on_best=lambda _: cancel.set())


def test_command_line(cli):
    assert cli("optimize", "--nearest", "4 9 2/3 5 7/8 1 4")[:2] == (0, "4 9 2 3 5 7 8 1 6\n")
    record = json.loads(cli("optimize", "--figure", "polygon:3,3", "--maximize", "S/5", "--json").out)
    assert (record["value"], record["proved"], sorted(record["square"][::2])) == ("12/5", True, [4, 5, 6])
    assert cli("optimize", 2, "--minimize", "c1").status == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([3], "exactly one of"),
        ([3, "--minimize", "c1", "--maximize", "c2"], "exactly one of"),
        ([3, "--minimize", "c1*c2"], "The expression 'c1*c2' is not linear"),
        ([3, "--minimize", "c1 < 3"], "unexpected '<'"),
        ([3, "-f", "latin", "--minimize", "S"], "no magic sum"),
        ([3, "--values", "any", "--minimize", "S"], "list of values"),
        ([17, "--minimize", "c1"], "up to order 16"),
        ([3, "--nearest", "1 2/3 4"], "3×3"),
        (["--nearest", f"{10**16}  1/1 1"], "outside the limits"),
    ],
)
def test_bad_input(cli, arguments, cause):
    status, out, err = cli("optimize", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err, err
