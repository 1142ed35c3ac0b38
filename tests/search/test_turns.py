"""The scheduler of work that may stop at any time, and the verbs that stand on it."""

import json
import subprocess
import sys
import threading
from itertools import islice
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import magicenum as me
from famous import all_of_order_4
from magicenum.control import Control
from magicenum.engines import choose
from magicenum.engines.base import Engine
from magicenum.engines.players import Board, News, Player, Team
from magicenum.model.objectives import expression
from magicenum.run import aims, turns

LO_SHU = (8, 1, 6, 3, 5, 7, 4, 9, 2)


@pytest.fixture
def early(monkeypatch):
    """Threads, copies and aims come at once, as they do in a long job."""
    monkeypatch.setattr(turns, "_ROUNDS_WITHOUT_THREADS", 0)
    monkeypatch.setattr(turns, "_DOUBLINGS_SECONDS", (0.02, 0.07))
    monkeypatch.setattr(aims, "_JOINS_SECONDS", 0.01)


def with_engine(monkeypatch, *players):
    engine = Engine("toy", {"find"}, set(), "", teams={"find": lambda _: [Team("toy", lambda: players)]})
    monkeypatch.setitem(sys.modules, "magicenum.engines.toy.engine", SimpleNamespace(ENGINE=engine))
    monkeypatch.setattr(choose, "ENGINES", ("toy", *choose.ENGINES))


def test_every_turn_brings_the_same_news_on_any_number_of_threads(early):
    def news(threads, seed=1):
        board = Board("find", me.Problem(6, clues={"c1": 3, "c8": 30}), seed, Control(), threads)
        heard = list(islice(turns.Turns(board), 60))
        assert board.gambled and len({each.squares[0] for each in heard if each.squares}) > 10
        return heard

    assert news(1) == news(2) == news(7) != news(1, seed=2)


def test_a_seed_fixes_a_hard_completion(early):
    square = me.make(9, "genetic", seed=1).ravel().tolist()
    problem = me.Problem(9, clues={f"c{cell + 1}": square[cell] for cell in Random(1).sample(range(81), 40)})
    one, *others = (me.complete(problem, seed=3, threads=threads).tolist() for threads in (1, 2, 5))
    assert others == [one, one]


def test_a_seed_fixes_every_step_to_the_best(early):
    def steps(threads, seed=1):
        seen = []
        best = me.optimize(5, maximize="c1+c5+c21+c25", seed=seed, threads=threads, on_best=seen.append)
        assert (best.value, best.proved) == (78, True)
        return [each.square.tolist() for each in seen]

    assert steps(1) == steps(2) == steps(6) != steps(1, seed=2)


@pytest.mark.filterwarnings("ignore:The estimate is unreliable")
def test_a_seed_fixes_an_estimate_by_paths():
    one, two = (me.estimate(4, "antimagic", samples=3000, seed=1, threads=threads) for threads in (1, 3))
    assert one == two and abs(one.estimate - 299_710 * 32) < 4 * one.stderr


def test_a_long_job_gives_every_thread_a_player(early, monkeypatch):
    barrier = threading.Barrier(4, timeout=60)

    def play(seed, copy):
        yield from [News()] * (7 if copy == 0 else 0)  # Until all four copies are there.
        barrier.wait()
        yield News([LO_SHU])

    with_engine(monkeypatch, Player(play, has_copies=True))
    monkeypatch.setattr(turns, "_DOUBLINGS_SECONDS", (0.07, 0.07))
    monkeypatch.setattr(choose, "ENGINES", ("toy",))
    assert me.complete(3, threads=4).ravel().tolist() == list(LO_SHU)


def test_a_small_job_starts_no_thread_and_loads_no_sympy():
    program = """if True:
        import sys, threading
        import magicenum as me
        threading.Thread.start = None
        me.complete(9, threads=4), me.complete("12 _ 27/_ _ 6/_ 18 _"), me.solve("9 _ 7/_ 6 _/_ _ _", threads=4)
        me.puzzle(4, givens=4, seed=1, threads=4), me.optimize(3, maximize="c1", threads=4)
        assert me.count(me.Problem(4, clues={"c1": 1}), threads=4) == 416
        assert "sympy" not in sys.modules
    """
    assert (all_of_order_4()[:, 0, 0] == 1).sum() == 416
    subprocess.run([sys.executable, "-Wignore", "-c", program], check=True)


def test_a_new_finder_serves_every_verb_and_is_not_trusted(monkeypatch):
    with_engine(monkeypatch, Player(lambda *_: iter([News([tuple(range(1, 10))])])))
    for verb in (
        me.complete,
        me.puzzle,
        lambda _: me.solve("_ _ _/_ _ _/_ _ _"),
        lambda n: me.optimize(n, minimize="c1"),
    ):
        with pytest.raises(AssertionError, match="row 1"):
            verb(3)


@pytest.mark.parametrize(("text", "maximize"), [("(3*c1 - 2*c6 + 1)/2", True), ("S/3 + c2", False), ("c1 + c4", True)])
def test_aims_alone_reach_the_best(text, maximize):
    problem = me.Problem(4, values="2,5,8,11,14,17,20,23,26,29,32,35,38,41,44,47")
    squares = all_of_order_4().reshape(-1, 16).astype(int) * 3 - 1
    board = Board("improve", problem, 1, Control(), objective=expression(text, problem, maximize))
    scores = {square: board.score(square) for square in map(tuple, squares.tolist())}
    board.best = max(scores, key=scores.get)
    board.floor = next(news.floor for news in turns.Turns(board, engine="propagate") if news.floor is not None)
    board.best = max(scores, key=scores.get)
    assert all((score - board.floor) % board.step == 0 <= score - board.floor for score in scores.values())
    for news in islice(aims._aim_again_and_again(board, board.objective.linear, 1, 0), 2000):
        for square in news.squares:
            assert scores[square] < scores[board.best]
            board.best = square
        if scores[board.best] == min(scores.values()):
            return
    pytest.fail("the best was not reached")


def test_a_list_that_could_be_silent_begins_with_what_the_finders_meet(cli, monkeypatch):
    squares = np.array(cli("complete", 7, "-f", "antimagic", "--limit", 3).out.split(), int).reshape(3, 7, 7)
    for square in squares:
        sums = sorted([*square.sum(0), *square.sum(1), square.trace(), square[::-1].trace()])
        assert sums == [*range(sums[0], sums[0] + 16)] and sorted(square.flat) == [*range(1, 50)]
    monkeypatch.setattr("magicenum.run.first_squares.may_be_silent", lambda _: True)
    monkeypatch.setattr("magicenum.run.first_squares._MOST_FOUND_FIRST", 50)
    every = {" ".join(map(str, square.flat)) for square in all_of_order_4()}
    for options, wanted in ((["--all"], 7040), (["--limit", 7000], 7000), (["--limit", 50], 50)):
        lines = cli("complete", 4, *options).out.splitlines()
        assert len(lines) == len(every.intersection(lines)) == wanted


def test_optimize_takes_threads_and_a_seed(cli):
    one, two = (cli("optimize", 4, "--maximize", "c1+c2", "--seed", 5, "--threads", threads) for threads in (1, 2))
    assert one == two and np.array(one.out.split(), int)[:2].sum() == 31
    assert cli("optimize", 4, "--maximize", "c1", "--seed", -1).status == 2


@pytest.mark.parametrize(
    ("problem", "verb", "chosen"),
    [
        (me.Problem(5), "complete", ["swaps", "digits", "propagate"]),
        (me.Problem(20), "complete", ["swaps", "digits"]),
        (me.Problem(8, "bimagic"), "puzzle", ["digits", "propagate"]),
        (me.Problem(4), "optimize", ["swaps", "digits", "propagate"]),
        (me.Problem(6), "estimate", ["loops", "swaps", "propagate"]),
        (me.Problem(20), "estimate", ["swaps"]),
        (me.Problem(4), "stream", ["loops"]),
        (me.Problem(4, "latin"), "sample", ["fixed"]),
        (me.Problem(8, "bimagic"), "make", ["digits", "propagate"]),
        (me.Problem(figure="star:6"), "make", ["swaps", "propagate"]),
        (me.Problem(4, values="0..", repeats=True), "sequence", ["cone"]),
    ],
    ids=str,
)
def test_explain_shows_the_choice_of_any_verb(problem, verb, chosen):
    rows = me.explain(problem, verb=verb)
    assert [row["engine"] for row in rows if row["chosen"]] == chosen
    assert all(row["reason"] for row in rows if not row["accepts"])


@pytest.mark.parametrize("family", ["magic", "pandiagonal", "concentric"])
def test_explain_names_the_method_that_make_uses(family):
    (row,) = me.explain(7, family, verb="make")
    assert (me.make(7, row["engine"]) == me.make(7, family=family)).all()


@pytest.mark.parametrize("family", ["magic", "heterosquare"])
def test_explain_accepts_the_engines_that_count_the_terms_of_a_sequence(family):
    def counts(engine):
        try:
            return me.count(me.Problem(3, family, values="1..10"), engine=engine) > 0
        except (me.InputError, me.TooLargeError):
            return False

    rows = [row for row in me.explain(3, family, verb="sequence", over="largest") if row["engine"] != "cone"]
    assert [row["accepts"] for row in rows] == [counts(row["engine"]) for row in rows]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("--verb make --clue c1=1", "only an order"), ("--over largest", "--over"), ("--verb check", "no choice")],
)
def test_explain_refuses_what_the_verb_does_not_take(cli, arguments, cause):
    status, _, err = cli("explain", 4, *arguments.split())
    assert status == 2 and cause in err


def test_the_verb_of_the_command(cli):
    assert json.loads(cli("explain", 4, "--verb", "complete", "--json").out) == me.explain(4, verb="complete")
    assert json.loads(cli("explain", 3, "--verb", "sequence", "--json").out) == me.explain(3, verb="sequence")
    status, _, err = cli("explain", 4, "--verb", "compleet")
    assert status == 2 and "complete" in err
