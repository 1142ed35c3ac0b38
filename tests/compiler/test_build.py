"""Compiling on demand, in real processes."""

import os
import signal
import subprocess
import sys
import time

import pytest

COMMAND = [sys.executable, "-m", "magicenum", "count", "4", "-f", "compact", "--engine", "loops"]


def start(cache, *extra, **environment):
    environment = {**os.environ, "MAGICENUM_CACHE": str(cache), **environment}
    pipe = subprocess.PIPE
    return subprocess.Popen([*COMMAND, *extra], env=environment, stdout=pipe, stderr=pipe, text=True, process_group=0)


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def test_two_processes_at_once_then_the_cache_then_a_damaged_entry(tmp_path):
    assert [finish(process) for process in [start(tmp_path), start(tmp_path)]] == [(0, "384\n", "")] * 2
    entries = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert {path.suffix for path in entries} == {".so"}

    assert finish(start(tmp_path)) == (0, "384\n", "")
    assert {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()} == entries

    for path in entries:
        path.write_bytes(path.read_bytes()[:9000])
    assert finish(start(tmp_path)) == (0, "384\n", "")
    assert all(path.stat().st_size > 9000 for path in tmp_path.iterdir())


def test_a_kill_in_mid_compile(tmp_path):
    process = start(tmp_path)
    while not list(tmp_path.glob("building-*/*.c")):
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    finish(process)
    (abandoned,) = tmp_path.iterdir()
    os.utime(abandoned, (0, 0))
    assert finish(start(tmp_path)) == (0, "384\n", "")
    assert not abandoned.exists()


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()  # Unlike a read-only folder, this stops root too.
    assert finish(start(tmp_path / "file" / "cache")) == (0, "384\n", "")


@pytest.mark.parametrize(("compiler", "message"), [("no-such-compiler", "install GCC or Clang"), ("false", "failed")])
def test_a_missing_or_broken_compiler(tmp_path, compiler, message):
    status, out, err = finish(start(tmp_path, CC=compiler))
    assert (status, out, err.count("\n")) == (4, "", 1)
    assert message in err


def test_auto_stays_with_the_table_kernel_when_there_is_no_compiler(monkeypatch):
    from magicenum import Problem
    from magicenum.search.job import make_job

    small, large = Problem(4, "compact"), Problem(5, "semimagic", clues={"c1": 1, "c2": 2, "c7": 3, "c8": 25})
    monkeypatch.setattr("magicenum.search.job.WORTH_COMPILING_SECONDS", 1e-3)
    assert (make_job(small).engine_name, make_job(large).engine_name) == ("table", "loops")
    monkeypatch.setenv("CC", "no-such-compiler")
    assert make_job(large).engine_name == "table"
