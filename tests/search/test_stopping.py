"""A timeout or a cancelling ends every phase. How soon is measured by bench/stopping.py."""

import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from random import Random

import pytest

import magicenum as me
from magicenum.control import Control
from magicenum.engines.loops.plans import planned
from magicenum.engines.series.lines import LineKernel
from magicenum.progress_bar import ProgressBar
from magicenum.threads import as_finished
from magicenum.web import jobs
from search.overruns import expire

PHASES = {
    "solving": "magicenum.algebra.system.solve_equations",
    "symmetry": "magicenum.algebra.symmetry._projection",
    "planning": "magicenum.compiler.planner.Planner.search",
    "compiling": "magicenum.compiler.emit.emit",
}
VERBS = {
    "count": lambda problem, tmp, **stop: me.count(problem, engine="loops", **stop),
    "checkpoint": lambda problem, tmp, **stop: me.count(problem, engine="loops", checkpoint=tmp / "saved", **stop),
    "shard": lambda problem, tmp, **stop: me.count(problem, engine="loops", shard=(1, 2), **stop),
    "squares": lambda problem, tmp, **stop: me.squares(problem, engine="loops", **stop),
    "sample": lambda problem, tmp, **stop: me.sample(problem, engine="loops", **stop),
    "profile": lambda problem, tmp, **stop: me.profile(problem, engine="loops", **stop),
}


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "magicenum"]


class Stuck:
    """Stands in for a phase that takes a minute, unless it is interrupted."""

    def __init__(self):
        self.began, self.ended = threading.Event(), False

    def __call__(self, *_):
        self.began.set()
        for _ in range(6000):
            time.sleep(0.01)
        self.ended = True


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("phase", PHASES)
def test_cancelling_ends_each_phase(monkeypatch, tmp_path, phase, verb):
    planned.cache_clear()
    monkeypatch.setattr(PHASES[phase], stuck := Stuck())
    with pytest.raises(me.CancelledError):
        VERBS[verb](me.Problem(3, values="5..15"), tmp_path, cancel=stuck.began)
    assert not stuck.ended and not workers()


@pytest.mark.parametrize("verb", [me.count, me.squares, me.sample, me.estimate, me.explain, me.profile])
def test_planning_heeds_the_timeout_and_shows_progress(monkeypatch, verb):
    planned.cache_clear()
    monkeypatch.setattr(PHASES["planning"], stuck := Stuck())
    heard = []
    expire(monkeypatch, 600, lambda: (0, True) in heard)
    with pytest.raises(me.TimeLimitError, match="timeout"):
        verb(
            me.Problem(3, values="5..15"), timeout=600, progress=lambda done: heard.append((done, stuck.began.is_set()))
        )
    assert stuck.began.is_set() and not stuck.ended and {done for done, _ in heard} == {0}


def test_a_compiler_that_hangs_is_killed(tmp_path, monkeypatch):
    (tmp_path / "cc").write_text(
        f"#!/bin/sh\nsleep 600 &\necho $! > {tmp_path}/new\nmv {tmp_path}/new {tmp_path}/pid\nwait\n"
    )
    (tmp_path / "cc").chmod(0o755)
    monkeypatch.setenv("CC", str(tmp_path / "cc"))
    cancel = threading.Event()
    with pytest.raises(me.CancelledError):
        me.count(
            4, "compact", engine="loops", cancel=cancel, progress=lambda _: (tmp_path / "pid").exists() and cancel.set()
        )
    psutil = pytest.importorskip("psutil")
    pid = int((tmp_path / "pid").read_text())
    deadline = time.monotonic() + 60  # A signal takes a moment to arrive.
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != "zombie":
            assert time.monotonic() < deadline
            time.sleep(0.01)


def many_equations():
    chance = Random(1)
    lines = (chance.sample(range(1, 257), 8) for _ in range(80))
    square = me.make(16).ravel().tolist()
    sides = ({cell: chance.randint(1, 9) for cell in line} for line in lines)
    totals = {
        "+".join(f"{k}*c{c}" for c, k in side.items()): sum(k * square[c - 1] for c, k in side.items())
        for side in sides
    }
    return [f"--equation={text}={total}" for text, total in totals.items()]


@pytest.mark.parametrize("command", ["count", "stream", "sample", "estimate", "explain", "complete", "puzzle"])
@pytest.mark.parametrize(
    "problem",
    [[3, "--values", "primes:999999997000000..1000000000000000"], [16, *many_equations()]],
    ids=["primes", "equations"],
)
def test_slow_input_heeds_the_timeout(cli, command, problem):
    status, out, err = cli(command, *problem, "--timeout", 0.1)
    assert (status, out) == (3, "") and "0.1 s" in err


def test_an_estimate_keeps_to_its_seconds(cli):
    status, _, err = cli("estimate", 30, "--unique", "--seconds", 0.05)
    assert status == 3 and "estimate" in err


SEARCHES = {
    "count": lambda **stop: me.count(6, force=True, engine="table", **stop),
    "count_by": lambda **stop: me.count_by(6, by="c1", force=True, engine="series", **stop),
    "propagate": lambda **stop: me.count(6, force=True, engine="propagate", **stop),
    "batches": lambda **stop: sum(1 for _ in me.batches(6, **stop)),
    "stream": lambda **stop: sum(1 for _ in me.stream(5, **stop)),
    "sorted": lambda **stop: sum(1 for _ in me.batches(5, sort=True, **stop)),
    "sample": lambda **stop: me.sample(5, engine="table", **stop),
    "uncounted": lambda **stop: me.sample(6, size=10**6, **stop),
    "estimate": lambda **stop: me.estimate(6, seconds=1000, **stop),
    "swaps": lambda **stop: me.estimate(30, seconds=1000, **stop),
    "approximate": lambda **stop: me.sample(8, size=10**5, approximate=True, **stop),
    "complete": lambda **stop: me.complete(16, "trimagic", **stop),
    "puzzle": lambda **stop: me.puzzle(5, size=100_000, **stop),
    "make": lambda **stop: me.make(500, "genetic", **stop),
}


def cancelling_once_under_way():
    cancel = threading.Event()
    calls = []

    def progress(done):
        calls.append(done)
        if done > 0 or len(calls) > 40:
            cancel.set()

    return {"cancel": cancel, "progress": progress}


@pytest.mark.parametrize("name", SEARCHES)
def test_cancelling_ends_each_search(name):
    with pytest.raises(me.CancelledError):
        SEARCHES[name](**cancelling_once_under_way())
    assert not workers()


@pytest.mark.parametrize("name", ["count", "count_by", "batches", "sample"])
def test_cancelling_frees_an_executor(name):
    """Leaving the block waits for its tasks, which would take months if their pieces had no limit."""
    with ThreadPoolExecutor(2) as executor, pytest.raises(me.CancelledError):
        SEARCHES[name](executor=executor, **cancelling_once_under_way())


class Tables:
    pass


@pytest.fixture
def no_collections():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("phase", ["making", "using"])
def test_stopped_work_lets_go_of_its_tables(phase, no_collections):
    begun, held = threading.Event(), weakref.WeakSet()

    def work(_=None, new_stop=lambda: None, deliver=None):
        held.add(tables := Tables())
        begun.set()
        while tables:
            new_stop()
            time.sleep(0.001)

    if phase == "making":
        with pytest.raises(me.CancelledError):
            Control(cancel=begun).during("making tables", work)
    else:
        with closing(as_finished(work, [1], 1)) as ticks:
            next(tick for tick in ticks if begun.is_set())
    for thread in workers():
        thread.join()
    assert begun.is_set() and not held


def test_a_job_of_the_page_leaves_no_tables_behind(monkeypatch, no_collections):
    held = weakref.WeakSet()

    def work(**_):
        held.add(tables := Tables())
        tables.cycle = tables
        raise me.CancelledError

    monkeypatch.setattr(jobs, "_BRIEF_SECONDS", -1)
    assert "gives up" in jobs.Jobs().start(work, 60).get_data(as_text=True) and not held


def test_a_vast_search_with_many_values_is_refused(cli):
    """To try every value at every cell, one path of its forecast would take hours."""
    status, _, err = cli("count", 16, "-f", "multiplicative", "--values", "1..100000")
    assert status == 3 and "years" in err


def test_the_series_of_order_7_are_not_all_made_into_pieces(monkeypatch):
    made, real = [], LineKernel._piece
    monkeypatch.setattr(LineKernel, "_piece", lambda kernel, rank: made.append(rank) or real(kernel, rank))
    assert me.check(me.squares(7, engine="series", limit=1)[0]) and len(made) < 10_000


def test_a_cancelled_count_is_saved(tmp_path):
    with pytest.raises(me.CancelledError, match="is saved in"):
        me.count(5, checkpoint=tmp_path / "saved", **cancelling_once_under_way())
    assert me.count(5, checkpoint=tmp_path / "saved", cancel=threading.Event()) == 8 * 275_305_224


def test_an_event_that_is_set_already_cancels_even_the_briefest_count():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(me.CancelledError):
        me.count(3, cancel=cancel)


@pytest.mark.parametrize("cancel", [True, "now", threading.Event])
def test_only_an_event_will_do(cancel):
    with pytest.raises(me.InputError, match="Event"):
        me.count(3, cancel=cancel)


def test_a_job_of_microseconds_starts_no_thread(monkeypatch):
    monkeypatch.delattr(threading.Thread, "start")
    assert me.count(4, timeout=5, progress=True) == len(me.squares(4, timeout=5)) == 7040


def test_the_time_left_is_in_words(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    bar = ProgressBar("counting", started=0)
    for now, done in ((100, 0), (110, 10 / (17 * 365.25 * 86_400))):
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        bar.update(done)
    bar.close()
    assert "about 17 years left" in capsys.readouterr().err
