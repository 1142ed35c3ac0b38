"""Input past a limit gets one short sentence, and what is merely large still works."""

import io
import math
from fractions import Fraction

import numpy as np
import pytest

import magicenum as me
from magicenum.model import clues
from magicenum.model.numbers import time_limit
from magicenum.model.problem import allowed_values

LO_SHU = [[8, 1, 6], [3, 5, 7], [4, 9, 2]]
huge = pytest.mark.parametrize("n", [10**4000, 10**5000], ids=["printable", "unprintable"])

REFUSED = {
    "order": lambda n: me.count(n),
    "negative order": lambda n: me.count(-n),
    "fraction": lambda n: me.count(Fraction(n, 3)),
    "threads": lambda n: me.count(4, threads=n),
    "engine": lambda n: me.count(4, engine=n),
    "negative timeout": lambda n: me.count(4, timeout=-n),
    "shards": lambda n: me.count(4, shard=(0, n)),
    "shard": lambda n: me.count(4, shard=(n, 2)),
    "value": lambda n: me.Problem(4, values=[n]),
    "range": lambda n: me.Problem(4, clues={"c1": range(n)}),
    "clue": lambda n: me.Problem(4, clues={"c1": n}),
    "clued cell": lambda n: me.Problem(4, clues={n: 1}),
    "sides": lambda n: me.Problem(shape=[n, n]),
    "shape": lambda n: me.Problem(shape=[n] * 9),
    "free cell": lambda n: me.formulas(3, free=[n]),
    "grid": lambda n: me.complete([[n, 0], [0, 0]]),
    "puzzles": lambda n: me.puzzle(3, size=n),
    "make": lambda n: me.make(n),
    "method": lambda n: me.make(5, n),
    "negative seed": lambda n: me.make(5, seed=-n),
    "step": lambda n: me.make(5, step=(n, 1), jump=(1, n)),
    "start": lambda n: me.make(5, start=(n, 1)),
    "lucas": lambda n: me.make(3, abc=(1, 3, n)),
    "check_steps": lambda n: me.check_steps(n),
    "series": lambda n: me.series(n),
    "power": lambda n: me.series(4, power=n),
    "read": lambda n: me.read(io.StringIO("1 2\n3 4"), order=n),
    "problem path": lambda n: me.read_problem(n),
    "style": lambda n: me.draw(LO_SHU, style=n),
}


@huge
@pytest.mark.parametrize("name", REFUSED)
def test_huge_numbers_get_a_short_sentence(name, n):
    with pytest.raises(me.TooLargeError if name in ("make", "series") else me.InputError) as caught:
        REFUSED[name](n)
    assert len(str(caught.value)) < 300


@pytest.mark.parametrize("exponent", [100, 4000, 5000])
def test_a_huge_number_is_shown_by_its_size(exponent):
    with pytest.raises(me.InputError, match=rf"at least 1, not -1\.25e\+{exponent}\.$"):
        me.count(-125 * 10 ** (exponent - 2))
    with pytest.raises(me.TooLargeError, match=rf"^Order 9\.99e\+{exponent} is"):
        me.make(9999 * 10 ** (exponent - 3))


@huge
def test_huge_numbers_that_do_no_harm(n):
    assert len(me.squares(3, limit=n)) == 8
    assert me.count(4, timeout=n) == 7040
    assert me.check(me.make(5, seed=n))
    assert me.check(me.sample(3, seed=n))
    assert me.estimate(4, seed=n, samples=2000).seed == n
    assert np.array_equal(me.make(5, step=(n + 1, 1)), me.make(5, step=(1, 1)))
    assert me.check_steps(n + 1).verdict.endswith("magic square.")
    assert me.formulas(3).at(c1=n, c2=1)[0, 0] == n
    assert me.draw(LO_SHU, limit=n, columns=n) == me.draw(LO_SHU)
    assert repr(me.check([[n, 1], [2, 3]], "bimagic")).startswith("not bimagic")
    assert repr(me.check([[n]])).startswith("magic: order 1, sum 1")


def test_a_timeout_beyond_floats_is_endless():
    assert time_limit(10**400) == time_limit(Fraction(10**400, 3)) == math.inf


def test_numbers_that_must_be_printed_whole():
    assert me.count(me.Problem(4, sum=10**4300 - 1)) == 0
    with pytest.raises(me.InputError, match="4,300 digits"):
        me.Problem(4, sum=-(10**4300))
    with pytest.raises(me.InputError, match="4,300 digits"):
        me.draw([[10**4300]])


@pytest.mark.parametrize("clue", ["1..100000", "0,2..100000", range(1, 100_001)])
def test_equal_clues_are_held_once(clue):
    problem = me.Problem(16, values="1..100000", clues={f"c{cell}": clue for cell in range(1, 257)})
    for held in (problem.clues, allowed_values(problem)):
        assert len(held) == 256
        assert [len(values) for values in {id(values): values for values in held.values()}.values()] == [100_000]


def test_different_clues_have_a_limit():
    with pytest.raises(me.InputError, match="15,000,000 values"):
        me.Problem(16, clues={f"c{cell}": f"{cell}..100000" for cell in range(1, 257)})


def test_only_what_is_left_to_a_cell_counts(monkeypatch):
    monkeypatch.setattr(clues, "MAX_CLUE_VALUES", 4)
    entries = [(cell, f"{low}..50") for low in range(1, 20) for cell in ("c1", "c2")]
    entries += [("c1", "odd:1..25"), ("c2", [25, 23, 21, 19, 19])]
    assert me.Problem(4, clues=entries).clues == dict.fromkeys(["c1", "c2"], (19, 21, 23, 25))
    with pytest.raises(me.InputError, match="different clues"):
        me.Problem(4, clues=[*entries, ("c3", 1)])


@pytest.mark.parametrize("values", ["0..100000", "primes:999999996100000..1000000000000000", range(100_001)])
def test_one_clue_has_the_limit_of_the_values(values):
    with pytest.raises(me.InputError, match="100,000 values"):
        me.Problem(4, clues={"c1": values})


def test_the_most_primes():
    assert len(me.Problem(4, values="primes:1..1299709").values) == 100_000


@pytest.mark.parametrize("sign", ["=", "=="])
def test_each_link_of_a_chain_is_an_equation(sign):
    assert me.Problem(4, equations="c1" + f"{sign}1" * 2000).equations
    with pytest.raises(me.InputError, match="2,000 equations"):
        me.Problem(4, equations="c1" + f"{sign}1" * 2001)


def test_lists_of_clues_cannot_ask_for_endless_blanks():
    with pytest.raises(me.InputError, match=r"line 401: .* 200,000,000 blanks"):
        me.read(io.StringIO("1000 0\n\n" * 1000))
