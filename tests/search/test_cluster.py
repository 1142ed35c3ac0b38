"""Against a real scheduler and real workers, each a process of its own on loopback."""

import json
import os
import signal
import socket
import sys
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager

import pytest

import magicenum as me
from magicenum.run.cluster import ANSWER_SECONDS
from search.overruns import expire
from search.processes import Dask, magicenum, saved, wait_until

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, stack, folder, settings=None):
        self.folder, file = folder, folder / "scheduler.json"
        scheduler = Dask("scheduler", "--port", 0, "--scheduler-file", file, *LOOPBACK, settings=settings)
        self.scheduler = stack.enter_context(scheduler)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), self.scheduler)
        self.address = json.loads(file.read_text())["address"]
        self.watcher = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def size(self):
        return len(self.watcher.nthreads())

    @contextmanager
    def worker(self, first_on_path=None):
        """One more worker, which the scheduler knows of during the block and not after it."""
        before = self.size()
        arguments = ("worker", self.address, "--no-nanny", "--nthreads", 1, "--local-directory", self.folder)
        try:
            with Dask(*arguments, *LOOPBACK, first_on_path=first_on_path) as process:
                wait_until(lambda: self.size() > before, process)
                yield process
        finally:
            if self.scheduler.poll() is None:
                wait_until(lambda: self.size() <= before, self.scheduler)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """It has one sound worker, and gives up on a task as soon as a worker dies with it."""
    with ExitStack() as stack:
        cluster = Cluster(stack, tmp_path_factory.mktemp("dask"), {"distributed.scheduler.allowed-failures": 0})
        cluster.sound_worker = stack.enter_context(cluster.worker())
        yield cluster


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def calls_of(patch, name):
    """A list that grows with each call of this method of Dask's clients."""
    calls, real = [], getattr(distributed.Client, name)
    patch.setattr(distributed.Client, name, lambda *arguments: calls.append(name) or real(*arguments))
    return calls


def test_a_count_waits_for_a_worker_outlives_one_and_resumes_after_the_scheduler(cli, stack, tmp_path, monkeypatch):
    cluster = Cluster(stack, tmp_path)
    with monkeypatch.context() as patch:
        polls = calls_of(patch, "nthreads")
        expire(patch, 600, lambda: len(polls) > 2)
        status, _, err = cli("count", 4, "--dask", cluster.address, "--timeout", 600)
    assert status == 3 and "no workers yet" in err

    doomed, _ = (stack.enter_context(cluster.worker()) for _ in range(2))
    assert cli("stream", 4, "--dask", cluster.address) == cli("stream", 4)
    with distributed.Client(cluster.address) as client:
        assert me.count(4, executor=client) == me.count(4, executor=client.get_executor()) == 7040

    path = tmp_path / "worker-killed"
    with magicenum("count", 5, "--unique", "--dask", cluster.address, "--checkpoint", path) as process:
        wait_until(lambda: saved(path)["count"] > 30_000_000, process)
        doomed.kill()
        assert not saved(path)["complete"]
        assert process.communicate(timeout=120) == ("275305224\n", "")

    path = tmp_path / "scheduler-killed"
    with magicenum("count", 5, "--unique", "--dask", cluster.address, "--checkpoint", path) as process:
        wait_until(lambda: saved(path)["count"] > 30_000_000, process)
        cluster.scheduler.kill()
        out, err = process.communicate(timeout=120)
    assert (process.returncode, out) == (4, "")
    assert err == f"magicenum: The Dask scheduler at '{cluster.address}' is gone; the search is saved in '{path}'.\n"
    assert cli("count", 5, "--unique", "--checkpoint", path).out == "275305224\n"


def test_a_result_that_cannot_be_fetched_is_worked_out_again_but_not_for_ever(cli, cluster, monkeypatch):
    gather, failures = distributed.Client._gather, []

    async def failing(self, *arguments, **options):
        if failures:
            raise failures.pop()
        return await gather(self, *arguments, **options)

    monkeypatch.setattr(distributed.Client, "_gather", failing)
    with distributed.Client(cluster.address) as client:
        for executor in (client, client.get_executor()):
            failures.append(distributed.comm.CommClosedError("lost"))
            assert me.count(4, executor=executor, timeout=60) == 7040 and not failures
    failures += [distributed.comm.CommClosedError("lost")] * 1000
    outcome = cli("count", 4, "--dask", cluster.address, "--timeout", 60)
    assert outcome == (4, "", "magicenum: The executor failed (CommClosedError: lost).\n")


def test_a_task_that_dask_cancels_is_one_sentence(cli, cluster, monkeypatch):
    async def cancelled(*_, **__):
        raise CancelledError

    monkeypatch.setattr(distributed.Client, "_gather", cancelled)
    outcome = cli("count", 4, "--dask", cluster.address, "--timeout", 60)
    assert outcome == (4, "", "magicenum: The executor was shut down, or its scheduler is gone.\n")


def test_a_worker_of_another_version(cli, cluster, tmp_path):
    (metadata := tmp_path / "other" / "magicenum-0.0.1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: magicenum\nVersion: 0.0.1\n")
    with cluster.worker(first_on_path=metadata.parent):
        status, out, err = cli("count", 4, "--dask", cluster.address)
    assert (status, out) == (4, "") and "has magicenum 0.0.1" in err and err.count("\n") == 1


def test_a_worker_without_the_package(cli, stack, tmp_path):
    cluster = Cluster(stack, tmp_path)  # A sound worker could take every task.
    (broken := tmp_path / "broken").mkdir()
    (broken / "magicenum.py").write_text("raise ImportError")
    with cluster.worker(first_on_path=broken):
        status, _, err = cli("count", 4, "--dask", cluster.address, "--timeout", 60)
    assert status == 4 and "cannot import magicenum" in err


def test_an_unreachable_scheduler_is_one_sentence(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
    sentence = f"magicenum: No Dask scheduler answered at '{address}' within 0.1 s.\n"
    assert cli("count", 4, "--dask", address, "--timeout", 0.1) == (4, "", sentence)


@pytest.mark.parametrize("address", ["", "tcp://127.0.0.1:port", "nonsense://127.0.0.1"])
def test_a_malformed_address_is_bad_input(cli, address):
    status, _, err = cli("count", 4, "--dask", address)
    assert status == 2 and "such as tcp://" in err


def test_without_dask_the_package_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = cli("count", 4, "--dask", "tcp://127.0.0.1:0")
    assert status == 4 and "dask[distributed]" in err


def test_another_python_is_found_before_any_code_is_sent(cli, cluster, monkeypatch):
    system = distributed.versions.get_system_info() | {"python": "3.99.0.final.0"}
    monkeypatch.setattr(distributed.versions, "get_system_info", lambda: system)
    for sender in ("run", "run_on_scheduler", "submit"):
        monkeypatch.setattr(distributed.Client, sender, lambda *_, **__: pytest.fail("code was sent"))
    status, out, err = cli("count", 4, "--dask", cluster.address)
    assert (status, out, err.count("\n")) == (4, "", 1) and "but this is 3.99" in err


@pytest.mark.parametrize(("limit", "status", "words"), [(600, 3, "timeout"), (ANSWER_SECONDS, 4, "has not answered")])
def test_a_frozen_worker_does_not_hold_up_the_check(cli, cluster, stack, monkeypatch, limit, status, words):
    os.kill(cluster.sound_worker.pid, signal.SIGSTOP)
    stack.callback(os.kill, cluster.sound_worker.pid, signal.SIGCONT)
    questions = calls_of(monkeypatch, "get_versions")
    expire(monkeypatch, limit, lambda: questions)
    outcome = cli("count", 4, "--dask", cluster.address, "--timeout", 600)
    assert outcome.status == status and words in outcome.err


def test_a_task_that_dask_gives_up_on_is_sent_again(cluster, tmp_path):
    assert cluster.watcher.run_on_scheduler(lambda dask_scheduler: dask_scheduler.allowed_failures) == 0
    path = tmp_path / "saved"
    with (
        cluster.worker() as doomed,
        magicenum("count", 5, "--unique", "--dask", cluster.address, "--checkpoint", path) as process,
    ):
        wait_until(lambda: saved(path)["count"] > 30_000_000, process)
        doomed.kill()
        assert process.communicate(timeout=120) == ("275305224\n", "")


def test_tls_without_certificates_says_so(cli):
    status, _, err = cli("count", 4, "--dask", "tls://127.0.0.1:0")
    assert (status, err.count("\n")) == (2, 1) and "certificates" in err
