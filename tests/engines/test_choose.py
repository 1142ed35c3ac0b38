import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from math import inf
from types import SimpleNamespace

import pytest

import magicenum as me
from magicenum.algebra.group import Group
from magicenum.control import Control
from magicenum.engines import choose
from magicenum.engines.base import Engine, Request, Search
from magicenum.engines.shards import dealt
from magicenum.model import families


def chosen(problem):
    (name,) = [row["engine"] for row in me.explain(problem) if row["chosen"]]
    return name


@pytest.mark.parametrize(
    ("problem", "engine"),
    [
        (me.Problem(4), "loops"),
        (me.Problem(4, values="2..17"), "table"),
        (me.Problem(5), "series"),
        (me.Problem(5, clues={"c1": 1}), "series"),
        (me.Problem(5, clues={"c1": 1, "c2": 12, "c13": 13}), "table"),
        (me.Problem(4, values="1..100", sum=202), "loops"),
        pytest.param(me.Problem(7, "ultramagic"), "loops", marks=pytest.mark.slow),
        (me.Problem(6, "concentric"), "coefficient"),
        (me.Problem(7, "associative"), "coefficient"),
        (me.Problem(6, values="0..4", repeats=True, sum=4), "coefficient"),
        (me.Problem(8, "bimagic"), "series"),
        (me.Problem(8, "bimagic", clues={"c1": 1}), "series"),
        (me.Problem(9, "bimagic"), "propagate"),
    ],
    ids=str,
)
def test_explain_shows_the_cheapest_engine_and_why_others_refuse(problem, engine):
    rows = me.explain(problem)
    assert [list(row) for row in rows] == [["engine", "accepts", "reason", "seconds", "chosen"]] * len(choose.ENGINES)
    (best,) = [row for row in rows if row["chosen"]]
    rivals = [row["seconds"] for row in rows if row["accepts"] and "last resort" not in (row["reason"] or "")]
    assert best["engine"] == engine and best["seconds"] == min(rivals)
    for row in rows:
        if not row["accepts"]:
            with pytest.raises(me.MagicEnumError) as caught:
                me.count(problem, engine=row["engine"])
            assert (str(caught.value), row["seconds"]) == (row["reason"], None)


def test_a_trial_ends_a_small_job_with_clues_before_anything_is_planned():
    problem = me.Problem(5, clues={"c1": 17, "c2": 24, "c3": 1, "c7": 5, "c9": 14, "c13": 13})
    assert chosen(problem) == "propagate"
    assert me.count(problem) == len(me.squares(problem)) == me.count(problem, engine="table") > 0


def test_loops_that_cannot_win_are_not_planned_with_care(monkeypatch):
    from magicenum.compiler.planner import Planner

    widths, search = [], Planner.search
    monkeypatch.setattr(Planner, "search", lambda *given: widths.append(given[1].width) or search(*given))
    assert (
        chosen(me.Problem(figure="polygon:3,11"))
        == chosen(me.Problem(7, "concentric", values="2..50"))
        == "coefficient"
    )
    assert 0 < max(widths) <= 4


@pytest.mark.parametrize(
    ("offers", "asked", "winner"),
    [
        ({"a": (1, 9), "b": (0.2, 5), "c": (6, 0)}, "ba", "b"),
        ({"a": (1, 2), "b": (0.2, 0.9), "c": (0.5, 0.7)}, "bc", "c"),
        ({"a": (inf, 0), "b": (1, 1e12)}, "b", "b"),
        ({"a": (inf, 7), "b": (inf, 3)}, "a", "a"),
        ({"a": (0.2, None), "b": (1, 50), "c": (inf, 0)}, "ab", "b"),
        ({"a": (0.2, None), "b": (inf, 0)}, "a", None),
    ],
)
def test_engines_plan_while_their_guesses_beat_the_best_offer(monkeypatch, offers, asked, winner):
    """Each has a guess and a forecast, which is None if it finds the problem too large as it plans."""
    planned = []

    def engine(name, guess, seconds):
        def prepare(request, control):
            planned.append(name)
            if seconds is None:
                raise me.TooLargeError(name)
            return Permuting(request, Group((), ()), seconds)

        return Engine(name, frozenset({"count"}), frozenset(), "", prepare, guess=lambda request: guess)

    monkeypatch.setattr(choose, "ENGINES", tuple(offers))
    monkeypatch.setattr(choose, "find_engine", lambda name: engine(name, *offers[name]))
    with nullcontext() if winner else pytest.raises(me.TooLargeError, match="a"):
        assert choose.choose(Request(me.Problem(3)), Control()).engine == winner
    assert "".join(planned) == asked


def test_the_command(cli):
    assert json.loads(cli("explain", 4, "--json").out) == me.explain(4)
    status, out, _ = cli("explain", 6, "-f", "pandiagonal")
    assert status == 0 and "There are no squares, because" in out


def test_the_sieve_is_kept_under_a_checkpoint_and_in_shards(tmp_path):
    problem = me.Problem(5, clues={"c13": 1})
    for index in range(2):
        me.count(problem, unique=True, shard=(index, 2), checkpoint=tmp_path / "{shard}")
    assert json.loads((tmp_path / "0").read_text())["cut"]["algorithm"] == "series"
    assert me.merge([tmp_path / "0", tmp_path / "1"]) == 4_365_792


def test_many_shards_of_the_sieve_add_up():
    problem = me.Problem(5, clues={"c13": 1})
    assert sum(me.count(problem, unique=True, engine="series", shard=(index, 20)) for index in range(20)) == 4_365_792


def test_count_takes_a_bimagic_square_with_clues(cli):
    square = me.squares(8, "bimagic", limit=1)[0].ravel().tolist()
    clues = [f"--clue=c{cell + 1}={square[cell]}" for cell in range(64) if cell % 3]
    counted = cli("count", 8, "-f", "bimagic", *clues)
    assert counted == cli("complete", 8, "-f", "bimagic", *clues, "--count") and int(counted.out) >= 1
    assert " ".join(map(str, square)) in cli("stream", 8, "-f", "bimagic", *clues).out


@pytest.mark.parametrize("equations", [["c1+c2=2S"], ["c1+c2=2S", "c2-c1=1"], ["c1+c2=4S+1", "2S=c1"]])
def test_every_verb_lets_the_sum_be_a_fraction(equations):
    problem = me.Problem(shape=[2], family=[], equations=equations)
    expected = [[1, 2], [2, 1]] if len(equations) == 1 else [[1, 2]]
    for engine in ("table", "propagate"):
        assert me.squares(problem, sort=True, engine=engine).tolist() == expected
        assert me.count_by(problem, by="S", engine=engine) == {
            Fraction(3 if "=2S" in equations[0] else 1, 2): len(expected)
        }
    assert me.complete(problem).tolist() in expected and me.sample(problem).tolist() in expected
    assert me.estimate(problem, samples=200).estimate == len(expected)
    solved = me.formulas(problem)
    assert solved.at(dict.fromkeys(solved.free, 1)).tolist() == [1, 2]


def test_any_integers_let_the_sum_be_a_fraction(cli):
    problem = me.Problem(shape=[2], family=[], values="any", equations=["c1+c2=2S", "c2-c1=1"])
    assert me.formulas(problem).at(S=Fraction(3, 2)).tolist() == [1, 2]
    with pytest.raises(me.InputError, match="infinitely many"):
        me.complete(problem)
    assert me.complete(me.Problem(shape=[2], family=[], values="any", equations="c1+c2=2S", clues=[1, 2])).tolist() == [
        1,
        2,
    ]


VERBS = [me.count, me.squares, me.sample, me.complete, me.puzzle, me.estimate, me.profile, me.formulas, me.explain]


@pytest.mark.parametrize("verb", VERBS)
def test_a_rule_that_nothing_knows_is_refused(verb):
    problem = me.Problem(4)
    vars(problem)["_parities"] = ("c1 is odd",)
    choose._brief_offers.clear()  # This stand-in is equal to a plain problem, as a real field would not let it be.
    with pytest.raises(me.InputError, match="a problem with parities"):
        verb(problem)


@pytest.mark.parametrize("verb", VERBS)
def test_a_family_with_a_rule_that_nothing_knows_is_refused(verb, monkeypatch):
    class Stricter(families.Family):
        _fields = (*families.Family._fields, "different_along_lines")

        def __iter__(self):
            return iter((*super().__iter__(), True))

    monkeypatch.setitem(families.FAMILIES, "stricter", Stricter(*families.FAMILIES["magic"]._replace(name="stricter")))
    monkeypatch.setitem(families._SPELLINGS, "stricter", "stricter")
    with pytest.raises(me.InputError, match="the stricter family"):
        verb(me.Problem(4, "stricter"))


@dataclass
class Permuting(Search):
    """Counts the semi-magic squares of order 3 by their first value, and could not list them."""

    @property
    def cut(self):
        return {"algorithm": "toy"}

    def parts(self, name):
        return dealt([(value,) for value in range(1, 10)], self.request.shard, (1,))

    def is_piece(self, name):
        return True

    def can_split(self, name):
        return False

    def counter(self):
        def count(name, stop):
            squares = (name + rest for rest in permutations(set(range(1, 10)) - set(name)))
            return {None: sum(all(sum(s[3 * i : 3 * i + 3]) == sum(s[i::3]) == 15 for i in range(3)) for s in squares)}

        return count


def test_an_engine_that_only_counts_needs_one_module_and_one_line(monkeypatch, tmp_path):
    engine = Engine(
        "toy",
        frozenset({"count"}),
        frozenset(),
        "only counts",
        lambda request, _: Permuting(request, Group((), ()), 0.0),
    )
    monkeypatch.setitem(sys.modules, "magicenum.engines.toy.engine", SimpleNamespace(ENGINE=engine))
    monkeypatch.setitem(sys.modules, __name__, SimpleNamespace(Permuting=Permuting))
    monkeypatch.setattr(choose, "ENGINES", ("toy", *choose.ENGINES))
    monkeypatch.setattr(choose, "_brief_offers", {})
    assert chosen(me.Problem(3, "semimagic")) == "toy"
    with ThreadPoolExecutor(2) as executor:
        for index in range(2):
            me.count(3, "semimagic", shard=(index, 2), checkpoint=tmp_path / "{shard}", executor=executor)
    assert me.merge([tmp_path / "0", tmp_path / "1"]) == len(me.squares(3, "semimagic")) == 72
    with pytest.raises(me.InputError, match="cannot stream squares"):
        me.squares(3, "semimagic", engine="toy")
    with pytest.raises(me.InputError, match="--unique"):
        me.count(3, "semimagic", engine="toy", unique=True)
