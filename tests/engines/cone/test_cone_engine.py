"""The cone engine as a counter, its routes against each other, and the process that Normaliz runs in."""

import os
import select
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

import magicenum as me
from magicenum.algebra.generating import simplified
from magicenum.control import Control
from magicenum.engines.base import USUAL_MEMORY, Request
from magicenum.engines.choose import choose
from magicenum.engines.cone import faces
from magicenum.engines.cone.engine import progression_of
from magicenum.engines.cone.normaliz import Normaliz
from magicenum.engines.cone.region import region_of

pytestmark = pytest.mark.filterwarnings("ignore:Of the 8")

FROM_0 = {"values": "0..", "repeats": True}


def cone_of(problem, over="sum"):
    return region_of(problem, progression_of(problem), over).polyhedra[0]


def chosen(problem):
    return choose(Request(problem), Control()).engine


def children(parent):
    """Those that are workers."""
    listed = (path.read_text().split() for path in Path(f"/proc/{parent}/task").glob("*/children"))
    return [child for each in listed for child in each if b"worker.py" in Path(f"/proc/{child}/cmdline").read_bytes()]


@pytest.mark.parametrize("total", [27, 10**6, 10**30 + 1])
def test_any_sum_is_counted(total):
    """The quasi-polynomial of Beck, Cohen, Cuomo and Gribelyuk."""
    coefficients = [1, 14, 89, 330, *([779, 1186, 1051, 390] if total % 2 else [784, 1216, 1136, 480])]
    expected = sum(each * total**power for power, each in enumerate(reversed(coefficients))) // 480
    assert me.count(me.Problem(4, sum=total, **FROM_0)) == expected


def test_auto_takes_it_only_where_it_is_cheapest():
    assert chosen(me.Problem(4, sum=99, **FROM_0)) == chosen(me.Problem(4, sum=10**6, **FROM_0)) == "cone"
    assert chosen(me.Problem(4, sum=3, **FROM_0)) != "cone"


SEARCHED = [
    me.Problem(4, values="0..3", repeats=True),
    me.Problem(3, "semimagic", values="0..3", repeats=True, sum=5),
    me.Problem(3, values=range(5, 60, 3), sum=96),
    me.Problem(3, "semimagic", sum=9, clues={"c1": 3}, **FROM_0),
    me.Problem(3, values="odd:1..", sum=45, equations="c1 != c9 + 4"),
    me.Problem(3, sum=9, clues={"c1": 3}, **FROM_0),  # More motions keep it at this sum than at any other.
    me.Problem(figure="hexagon:3", values="1..", repeats=True, sum=9),
    me.Problem(figure="star:5", sum=6, **FROM_0),
    me.Problem(2, [], values="0..6", repeats=True, equations=["c1 + c2 = 2S", "c3 + c4 <= 3S"]),
    me.Problem(shape=[5], lines=[[1, 2, 3], [3, 4, 5]], values="1..9"),
]


@pytest.mark.parametrize(
    ("problem", "unique"),
    [
        pytest.param(problem, unique, marks=[pytest.mark.slow] * (number % 2 != unique))
        for number, problem in enumerate(SEARCHED)
        for unique in (False, True)
    ],
    ids=str,
)
def test_it_agrees_with_a_search(problem, unique):
    assert me.count(problem, unique=unique, engine="cone") == me.count(problem, unique=unique, engine="table")


def test_a_count_from_a_fit_runs_on_an_executor():
    with ThreadPoolExecutor(1) as executor:
        problem = me.Problem(5, "semimagic", sum=17, **FROM_0)
        assert me.count(problem, engine="cone", executor=executor) == 98_137_852_369_965  # A003438


@pytest.mark.parametrize("family", ["magic", pytest.param("semimagic", marks=pytest.mark.slow)])
def test_peeled_faces_add_up_to_the_cone(family, monkeypatch):
    monkeypatch.setattr(faces.Faces, "_seconds", lambda _, face, paths: 4.0 ** face.bit_count() / 1e7)
    normaliz, cone = Normaliz(Control(), USUAL_MEMORY, threads=2), cone_of(me.Problem(4, family, **FROM_0))
    peeling = faces.Faces(cone, *normaliz.rays([cone], None)).peeling()
    assert len(peeling.steps) > 2
    peeled = peeling.function(normaliz.functions(list(peeling.leaves.values())))
    assert simplified(peeled) == simplified(*normaliz.functions([cone]))


ENDLESS_JOB = me.Problem(7, **FROM_0)


def test_normaliz_heeds_a_timeout_and_its_allowance():
    with pytest.raises(me.TimeLimitError):
        me.sequence(ENDLESS_JOB, formula=True, force=True, timeout=0.3)
    with pytest.raises(me.TooLargeError, match="could not even find"):
        Normaliz(Control(), USUAL_MEMORY).rays([cone_of(ENDLESS_JOB)], 0.1)
    assert not children(os.getpid())


def test_normaliz_is_cancelled():
    cancel = Event()
    with pytest.raises(me.CancelledError):
        me.sequence(ENDLESS_JOB, basis=True, cancel=cancel, progress=lambda _: children(os.getpid()) and cancel.set())
    assert not children(os.getpid())


def test_normaliz_heeds_the_limit_on_memory():
    with pytest.raises(me.TooLargeError, match=r"more than the 0\.02 GB"):
        Normaliz(Control(timeout=120), 2 * 10**7).functions([cone_of(me.Problem(5, "semimagic", **FROM_0))])


def test_normaliz_ends_with_a_parent_that_is_killed():
    arguments = ["sequence", "7", "--values", "0..", "--repeats", "--basis", "--threads", "1"]
    with subprocess.Popen([sys.executable, "-m", "magicenum", *arguments]) as parent:
        try:
            while not ((found := children(parent.pid)) and "normaliz" in Path(f"/proc/{found[0]}/maps").read_text()):
                assert parent.poll() is None
                time.sleep(0.02)
            worker = os.pidfd_open(int(found[0]))
        finally:
            parent.kill()
    assert select.select([worker], [], [], 30)[0]
    os.close(worker)


def test_large_coefficients_do_not_overflow():
    """In 64 bits, Normaliz gives rays with negative cells."""
    problem = me.Problem(2, [], equations=f"{2**32}*c4 + c2 - c3 - c1 <= {2**32 - 5}", **FROM_0)
    (rays,) = Normaliz(Control(), USUAL_MEMORY).rays([cone_of(problem, "largest")], None)
    assert min(map(min, rays)) == 0
