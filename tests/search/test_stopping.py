"""A timeout or a cancelling ends every phase. How soon is measured by bench/stopping.py."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

import magicenum as me
from magicenum.engines.loops.plans import planned
from magicenum.progress_bar import ProgressBar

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
    "profile": lambda problem, tmp, **stop: me.profile(problem, **stop),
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
    with pytest.raises(me.TimeLimitError, match="timeout"):
        verb(me.Problem(3, values="5..15"), timeout=1, progress=heard.append)
    assert stuck.began.is_set() and not stuck.ended and set(heard) == {0}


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
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"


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
    status, out, err = cli(command, *problem, "--timeout", 0.3)
    assert (status, out) == (3, "") and "0.3 s" in err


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
