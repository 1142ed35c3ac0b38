import json
import re
import subprocess
import sys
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


@pytest.mark.parametrize("text", ["water", "det", "c1*c6 - c2^2", "abs(c1 - c7)/c3", "magic_diagonals + c1 % 3"])
def test_any_expression_against_the_whole_list(text):
    values = me.evaluate(text, all_of_order_4())
    for goal, expected in (("maximize", values.max()), ("minimize", values.min())):
        best = me.optimize(4, **{goal: text})
        assert (best.value, best.proved, best.bound) == (expected, True, expected) and best.proof
        assert me.evaluate(text, best.square) == expected


def test_the_search_of_every_square_settles_what_no_listing_is_asked_about(monkeypatch):
    monkeypatch.setattr("magicenum.run.listed._EARLY_SECONDS", 10**9)
    problem = me.Problem(4, "latin", clues={"c1": 1, "c2": 2})
    best = me.optimize(problem, maximize="det")
    assert (best.value, best.proof) == (max(me.evaluate("det", me.squares(problem))), "a search of every possibility")


@pytest.mark.parametrize("where", ["c1 < c2 and c6 = 7", "det != 0 and c2 % 2 = 0", "water > 12", "pandiagonal"])
@pytest.mark.parametrize("text", ["3c1 - c7 + c12", "c1*c2"])
def test_a_condition_against_the_whole_list(text, where, monkeypatch):
    monkeypatch.setattr("magicenum.engines.propagate.narrowing._SYMMETRY_SECONDS", 0)
    kept = all_of_order_4()[me.evaluate(where, all_of_order_4()) != 0]
    best = me.optimize(4, minimize=text, where=where)
    assert (best.value, best.proved) == (me.evaluate(text, kept).min(), True) and me.evaluate(where, best.square)


def test_a_condition_on_endless_values():
    squares = me.squares(me.Problem(3, values="primes:2..300"))
    kept = squares[(squares[:, 0, 0] * squares[:, 0, 1]) % 10 == 7]
    best = me.optimize(me.Problem(3, values="primes:2.."), minimize="S", where="c1 * c2 % 10 = 7")
    assert (best.value, best.proved) == (kept[:, 0].sum(axis=1).min(), True) and 2 * best.value < 3 * 300
    with pytest.raises(me.ImpossibleError):
        me.optimize(4, minimize="c1", where="water > 15")


@pytest.mark.parametrize("seed", [0, *(pytest.param(each, marks=pytest.mark.slow) for each in range(1, 8))])
def test_long_proofs_against_a_full_listing(seed, monkeypatch):
    """They outlast the joining of symmetry, aims and copies. Branch and bound must end them by itself."""
    monkeypatch.setattr("magicenum.verbs.optimize.listing", lambda *_: [])
    chance, problem = np.random.default_rng(seed), me.Problem(5, "associative")
    squares = np.asarray(me.squares(problem), np.int64).reshape(-1, 25)
    factors, aim = chance.integers(-9, 10, 25), chance.permutation(25) + 1
    text = "+".join(f"{factor}*c{cell}" for cell, factor in enumerate(factors, start=1))
    best, nearest = me.optimize(problem, minimize=text), me.optimize(problem, nearest=aim.reshape(5, 5))
    assert (best.value, best.proof) == ((squares @ factors).min(), "branch and bound")
    assert (nearest.value, nearest.proof) == (abs(squares - aim).sum(axis=1).min(), "branch and bound")


@pytest.mark.slow
def test_the_most_water_at_order_5():
    best = me.optimize(5, maximize="water")
    assert (best.value, best.proof) == (69, "a listing of every square")  # OEIS A201126


def test_sums_that_must_make_a_run_against_a_table():
    best = me.optimize(4, "antimagic", maximize="c1 + c2 + c3")
    assert best.proved and best.value == max(me.count_by(4, "antimagic", by="c1 + c2 + c3"))
    assert repr(best).endswith(f"\n{best.value}, proved best")


def test_orders_past_branch_and_bound():
    best = me.optimize(20, maximize="3c1 + 2c10 - c19", timeout=60)
    assert (best.value, best.proof) == (3 * 400 + 2 * 399 - 1, "the range of the values") and me.check(best.square)


@pytest.mark.parametrize("problem", [me.Problem(2, values="1.."), me.Problem(4, values="odd:1..", clues={"c1": 2})])
def test_endless_values_with_no_square(problem):
    with pytest.raises(me.ImpossibleError):
        me.optimize(problem, minimize="S", timeout=60)


def test_a_search_that_may_never_end_says_so_and_keeps_its_best(tmp_path):
    path = tmp_path / "best.txt"
    command = [sys.executable, "-m", "magicenum", "optimize", "7", "--maximize", "water", "-o", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            warning, standing = process.stderr.readline(), process.stderr.readline()
        finally:
            process.kill()
    told = int(re.fullmatch(r"magicenum: The best so far is (\d+); none is better than \d+.\n", standing)[1])
    (square,) = me.read(path)
    assert "may never end" in warning and me.check(square) and me.evaluate("water", square) >= told


def test_a_timeout_without_a_square_gives_the_bound():
    with pytest.raises(me.TimeLimitError, match=r"none is better than \d+"):
        me.optimize(me.Problem(3, values="squares:1.."), minimize="S", timeout=2)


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
    assert best.value == abs(best.square - aim).sum() > best.bound
    cancel = threading.Event()
    with pytest.raises(me.CancelledError):
        me.optimize(10, nearest=aim, cancel=cancel, on_best=lambda _: cancel.set())


def test_command_line(cli):
    assert cli("optimize", "--nearest", "4 9 2/3 5 7/8 1 4")[:2] == (0, "4 9 2 3 5 7 8 1 6\n")
    record = json.loads(cli("optimize", "--figure", "polygon:3,3", "--maximize", "S/5", "--json").out)
    assert (record["value"], record["proved"], sorted(record["square"][::2])) == ("12/5", True, [4, 5, 6])
    assert (record["bound"], record["proof"]) == ("12/5", "branch and bound")
    assert cli("optimize", 2, "--minimize", "c1").status == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([3], "exactly one of"),
        ([3, "--minimize", "c1", "--maximize", "c2"], "exactly one of"),
        ([3, "--minimize", "c1 *"], "ends too early"),
        ([3, "--minimize", "1/(c5 - 5)"], "divides by zero"),
        ([3, "--minimize", "c1", "--where", "wet"], "wet"),
        ([3, "--values", "primes:2..", "--minimize", "c1"], "no search can bound them"),
        ([3, "--values", "primes:2..", "--maximize", "S"], "no search can bound them"),
        ([3, "--values", "primes:2..", "--maximize", "smallest"], "no search can bound them"),
        ([3, "-f", "latin", "--minimize", "S"], "no magic sum"),
        ([3, "--values", "any", "--minimize", "S"], "list of values"),
        ([101, "--minimize", "c1"], "up to order 100"),
        ([3, "--nearest", "1 2/3 4"], "3×3"),
        (["--nearest", f"{10**16}  1/1 1"], "outside the limits"),
    ],
)
def test_bad_input(cli, arguments, cause):
    status, out, err = cli("optimize", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err, err
