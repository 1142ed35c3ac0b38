import json
import math
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context

import pytest

import magicenum as me
from brute_force import solutions, standard_forms
from magicenum._native.targets import TARGETS
from magicenum.control import Control
from magicenum.engines.base import Request
from magicenum.engines.choose import choose
from magicenum.engines.coefficient.modular import PRIME_LIMIT, primes_for
from magicenum.engines.coefficient.search import planned
from magicenum.model.expressions.parser import parse
from magicenum.run.store.records import SHARD, sealed
from magicenum.run.totals import count_search
from magicenum.verbs.options import make_settings
from random_cases import collect
from search.overruns import overrun

pytestmark = pytest.mark.filterwarnings("ignore:Of the 8")

BORDERS = {5: 10, 6: 140, 7: 185, 8: 28_490, 9: 3_568, 10: 4_117_006, 11: 68_166, 12: 695_025_466, 13: 1_324_149}
"""The numbers of borders, up to symmetry and the order of a side's cells (OEIS A091990)."""
SLOW = pytest.mark.slow


def count(problem, *family, **options):
    return me.count(problem, *family, engine="coefficient", **options)


def with_repeats(order, total):
    return me.Problem(order, values=f"0..{total}", repeats=True, sum=total)


def bordered(order):
    if order < 5:
        return {3: 1, 4: 880}[order]
    return bordered(order - 2) * 8 * BORDERS[order] * math.factorial(order - 2) ** 2


@pytest.mark.parametrize(
    ("order", "family", "published"),
    [
        (5, "associative", 48_544),
        (5, "concentric", 174_240),
        (6, "concentric", 736_347_893_760),
        pytest.param(7, "concentric", 3_835_791_613_181_952_000, marks=SLOW),
        *(pytest.param(order, "bordered", bordered(order), marks=[SLOW] * (order > 10)) for order in BORDERS),
    ],
)
def test_published_counts(order, family, published):
    assert count(order, family, unique=True) == published


@pytest.mark.parametrize(
    ("order", "published"), [(5, [1, 20, 449, 6_792, 67_063]), (6, [1, 96, 14_763, 957_936, 33_177_456]), (7, [1, 656])]
)
def test_published_counts_with_repeats(order, published):
    assert [count(with_repeats(order, total)) for total in range(len(published))] == published


def test_counts_with_the_sum_2_that_follow_from_a321722_and_a007016():
    assert [count(with_repeats(order, 2)) for order in (7, 8)] == [657_370, 39_927_640]


@pytest.mark.parametrize(
    ("figure", "unique", "published"),
    [
        ("polygon:3,10", True, math.factorial(8) ** 3 * 4_279_366_371),  # OEIS A342467
        ("rectangle:3x11", False, math.factorial(3) * math.factorial(11) * 260_213_034),
        pytest.param("rectangle:4x6", False, math.factorial(4) * math.factorial(6) * 22_342_501, marks=SLOW),
    ],
)
def test_a_figure_is_one_count(figure, unique, published):
    offer = choose(Request(me.Problem(figure=figure), unique=unique, engine="coefficient"), Control())
    assert len(offer.search.methods) == 1 and count_search(offer.search, make_settings()).total == published


@pytest.mark.parametrize("unique", [False, True])
def test_a_table_with_an_unknown_sum_matches_the_loops(unique):
    problem = me.Problem(figure="polygon:3,4", values="1..11")
    found, expected = (me.count_by(problem, by="c2", unique=unique, engine=name) for name in ("coefficient", "table"))
    assert found == expected and len(found) > 1


def test_many_equations_that_follow_from_the_others_are_no_obstacle():
    problem = me.Problem(4, "compact", values=[*range(1, 9)] * 2)
    assert count(problem) == me.count(problem, engine="table") > 0


@pytest.mark.parametrize("problem", [me.Problem(figure="polygon:3,4"), with_repeats(5, 9)], ids=str)
def test_a_plan_without_the_short_cuts_can_be_repeated(problem):
    plain = planned(Request(problem), short_cuts=False)
    repeated = choose(Request(problem, cut=plain.cut), Control()).search
    assert repeated.cut == plain.cut and count_search(repeated, make_settings()).total == count(problem)


def test_the_primes_are_those_that_sympy_finds():
    from sympy import isprime

    for modulus in (1, 20, 801):
        candidates = range(PRIME_LIMIT // modulus * modulus + 1, 0, -modulus)
        assert primes_for(modulus, 40) == tuple(islice(filter(isprime, candidates), 40))


@pytest.mark.parametrize("examples", [10, pytest.param(30, marks=SLOW)])
def test_random_problems_match_brute_force(examples):
    for number, case in enumerate(collect(examples)):
        problem, unique, expected = case.problem(), bool(number % 2), solutions(case)
        squares = standard_forms(case, expected) if unique else expected.tolist()
        options = {"unique": unique, "engine": "coefficient", "threads": 1}
        assert me.count(problem, **options) == len(squares), problem
        if cell := number % 5:
            assert me.count_by(problem, by=f"c{cell}", **options) == Counter(each[cell - 1] for each in squares), (
                problem
            )
        else:
            assert me.count_by(problem, by="S", **options) == Counter(sum(each[: case.order]) for each in squares), (
                problem
            )


@pytest.mark.parametrize(
    ("problem", "by"),
    [
        (with_repeats(5, 3), "c13"),
        (with_repeats(4, 4), "c2"),
        (me.Problem(4, "associative"), "c6"),
        pytest.param(me.Problem(5, "concentric"), "c7", marks=SLOW),
    ],
    ids=str,
)
@pytest.mark.parametrize("unique", [False, True])
def test_tables_match_the_loops(problem, by, unique):
    found, expected = (me.count_by(problem, by=by, unique=unique, engine=name) for name in ("coefficient", "table"))
    assert found == expected and len(found) > 1


@pytest.mark.parametrize("by", ["S", "c1", "c1 - 2*c2"])
def test_cases_that_are_complements_are_counted_once(by):
    problem = me.Problem(3, "semimagic", values="0..2", repeats=True)
    request = Request(problem, by=(parse(by, problem),))
    assert len(planned(request).methods) < len(planned(request, short_cuts=False).methods)
    assert me.count_by(problem, by=by, engine="coefficient") == me.count_by(problem, by=by, engine="table")


def test_a_second_route_has_other_primes_and_the_same_count():
    first, second = (planned(Request(me.Problem(10, "bordered"), unique=True), route) for route in (0, 1))
    for usual, other in zip(first.methods, second.methods, strict=True):
        assert set(usual.primes).isdisjoint(other.primes)
    assert count_search(second, make_settings()).counts == {None: bordered(10)}


@pytest.fixture
def many_pieces(monkeypatch):
    """Quick counts are cut and shared as long ones are."""
    monkeypatch.setattr("magicenum.engines.coefficient.search._UNSHARED_SECONDS", 0)
    monkeypatch.setattr("magicenum.engines.coefficient.search._PIECE_SECONDS", 0.004)
    monkeypatch.setattr("magicenum.engines.coefficient.search._FAN", 3)


def records(cli, folder, arguments, shards):
    for index in range(shards):
        command = ("count", *arguments.split(), "--engine", "coefficient", "--shard", f"{index}/{shards}")
        assert cli(*command, "-o", folder / "part-{shard}") == (0, "", "")
    return sorted(folder.glob("part-*"))


@pytest.mark.parametrize(
    ("arguments", "shards", "total"),
    [
        ("5 -f associative --unique", 3, 48_544),
        ("9 -f bordered --unique", 5, bordered(9)),
        ("5 --values 0..4 --repeats --sum 4 --by c1", 2, 67_063),
    ],
)
def test_shards_of_residues_merge(cli, tmp_path, many_pieces, arguments, shards, total):
    files = records(cli, tmp_path, arguments, shards)
    assert sum(bool(json.loads(file.read_text())["residues"]) for file in files) >= 2
    assert json.loads(cli("merge", *files, "--json").out)["count"] == total
    assert "is missing" in cli("merge", *files[1:]).err


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        (lambda record: record["residues"].update({"0": record["residues"]["0"] + 2**47}), 4, "fail their check"),
        (lambda record: record["residues"].update({"7": 1}), 2, "damaged"),
        (lambda record: record["cut"].update(terms=[[None, 1, [3]]]), 2, "damaged"),
    ],
)
def test_a_wrong_residue_gives_no_total(cli, tmp_path, many_pieces, change, status, words):
    files = records(cli, tmp_path, "5 -f associative", 2)
    record = json.loads(files[0].read_text())
    change(record)
    del record["checksum"]
    files[0].write_text(json.dumps(sealed(SHARD, record)))
    merged = cli("merge", *files)
    assert (merged.status, merged.out) == (status, "") and words in merged.err


def test_python_never_passes_a_residue_off_as_a_count(tmp_path, many_pieces):
    with pytest.raises(me.InputError, match="give each shard a checkpoint"):
        count(5, "associative", shard=(0, 2))
    for index in (0, 1, 1):
        with pytest.warns(UserWarning, match="merge"):
            assert count(5, "associative", shard=(index, 2), checkpoint=tmp_path / "{shard}") is None
    assert me.merge([tmp_path / "0", tmp_path / "1"]) == 8 * 48_544


def test_a_count_resumes_with_other_memory_and_finer_pieces(tmp_path, many_pieces, monkeypatch):
    cancel, path = threading.Event(), tmp_path / "saved"
    monkeypatch.setattr("magicenum.threads.TICK_SECONDS", 0.001)
    with pytest.raises(me.CancelledError, match="is saved"):
        count(5, "associative", checkpoint=path, threads=1, cancel=cancel, progress=lambda done: done and cancel.set())
    stored = json.loads(path.read_text())
    assert stored["residues"] and stored["finished"] and not stored["complete"]
    failed = overrun(monkeypatch, {0, 1})
    assert me.count(5, "associative", checkpoint=path, memory=3) == 8 * 48_544 and failed
    assert "residues" not in json.loads(path.read_text()) and me.merge(path) == 8 * 48_544


def test_a_count_resumes_from_before_its_first_piece(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(AttributeError):
        patch.delattr("magicenum.run.settings.Settings.load")
        count(5, "associative", checkpoint=tmp_path / "saved")
    assert json.loads((tmp_path / "saved").read_text())["residues"] == {}
    monkeypatch.setattr("magicenum.run.store.checkpoint.Checkpoint.is_due", True)
    assert count(5, "associative", checkpoint=tmp_path / "saved") == 8 * 48_544


def test_another_process_makes_the_tables_again():
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert count(5, "associative", executor=executor) == 8 * 48_544
        assert count(9, "bordered", executor=executor, unique=True) == bordered(9)


@pytest.mark.parametrize(("order", "family", "timeout"), [(7, "associative", 0.8), (8, "concentric", 0.3)])
def test_a_timeout_ends_the_tables_and_the_counting(order, family, timeout):
    with pytest.raises(me.TimeLimitError):
        count(order, family, timeout=timeout, threads=1)
    assert not [thread for thread in threading.enumerate() if thread.name == "magicenum"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("8 -f associative --threads 1", 3, "years on 1 thread"),
        ("6 --engine coefficient", 3, "years of CPU time"),
        ("8 -f concentric --engine coefficient --memory 0.5", 3, "--memory allows 0.5 GB"),
        ("3 --values 1..5000 --engine coefficient", 3, "up to 4,096 different values"),
        ("3 --values 1..9,1000000000000000 --engine coefficient", 3, "coefficient engine"),
        ("4 --memory 0", 2, "number of GB"),
    ],
)
def test_what_is_out_of_reach_is_refused(cli, arguments, status, words):
    outcome = cli("count", *arguments.split())
    assert (outcome.status, outcome.out) == (status, "") and words in outcome.err


def test_explain_gives_the_memory():
    (row,) = [row for row in me.explain(9, "bordered") if row["chosen"]]
    assert row["engine"] == "coefficient" and "GB" in row["reason"]


@pytest.mark.parametrize("problem", [me.Problem(7, "concentric"), with_repeats(6, 9)], ids=str)
@pytest.mark.parametrize("instruction_set", TARGETS)
def test_auto_does_not_plan_loops_that_cannot_win(problem, instruction_set, monkeypatch):
    monkeypatch.setattr(Request, "instruction_set", instruction_set)
    monkeypatch.delattr("magicenum.engines.loops.plans.planned")
    assert choose(Request(problem), Control()).engine == "coefficient"


def test_auto_counts_shards_by_coefficients_too(cli):
    assert json.loads(cli("count", 7, "-f", "bordered", "--shard", "0/3").out)["cut"]["algorithm"] == "coefficient"


def test_quick_counts_do_not_wait_for_this_engine():
    script = "import sys, magicenum as me; me.count(4); me.count(5, 'pandiagonal'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "sympy", "magicenum.engines.coefficient.search"}.intersection(modules)
