"""Compiling on demand, in real processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import magicenum as me
from magicenum.compiler import build

COMMAND = [sys.executable, "-m", "magicenum", "count", "4", "-f", "compact", "--engine", "loops"]


def start(cache):
    environment = {**os.environ, "MAGICENUM_CACHE": str(cache)}
    pipe = subprocess.PIPE
    return subprocess.Popen(COMMAND, env=environment, stdout=pipe, stderr=pipe, text=True, process_group=0)


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def test_two_processes_at_once_then_the_cache_then_a_damaged_entry_and_a_kill_in_mid_compile(tmp_path):
    assert [finish(process) for process in [start(tmp_path), start(tmp_path)]] == [(0, "384\n", "")] * 2
    entries = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert {path.suffix for path in entries} == {".so"}

    assert finish(start(tmp_path)) == (0, "384\n", "")
    assert {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()} == entries

    for path in entries:
        path.write_bytes(path.read_bytes()[:9000])
    process = start(tmp_path)
    while not list(tmp_path.glob("building-*/*.c")):
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    finish(process)
    (folder,) = tmp_path.iterdir()
    (abandoned := folder.with_name(f"{folder.name}-old")).mkdir()  # The compiler may still be writing to the other.
    (abandoned / "kernel.c").touch()
    os.utime(abandoned, (0, 0))
    assert finish(start(tmp_path)) == (0, "384\n", "")
    assert not abandoned.exists()
    assert [path.stat().st_size > 9000 for path in tmp_path.glob("*.so")] == [True]


def test_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # Unlike a read-only folder, this stops root too.
    monkeypatch.setenv("MAGICENUM_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(build, "_loaded", {})
    assert me.count(3, "lozenge", engine="loops") == 8 and build._loaded


@pytest.mark.parametrize(
    ("compiler", "message"),
    [("no-such-compiler", "install GCC or Clang"), ("false", "failed"), ('gcc "', "unclosed quote")],
)
def test_a_missing_or_broken_compiler(cli, monkeypatch, compiler, message):
    monkeypatch.setenv("CC", compiler)
    status, out, err = cli(*COMMAND[3:])
    assert (status, out, err.count("\n")) == (4, "", 1)
    assert message in err


def test_auto_stays_with_the_table_kernel_when_there_is_no_compiler(monkeypatch):
    def chosen(problem):
        return next(row["engine"] for row in me.explain(problem) if row["chosen"])

    small, large = me.Problem(4, "compact"), me.Problem(5, "semimagic", clues={"c1": 1, "c2": 2, "c7": 3, "c8": 25})
    assert chosen(small) == "table"
    monkeypatch.setattr("magicenum.engines.loops.search.COMPILE_SECONDS", 1e-3)
    assert chosen(large) == "loops"
    counted = me.count(large, engine="table")
    monkeypatch.setattr(build, "_CYTHON", "")  # Only the C compiler's failure matters here.
    monkeypatch.setenv("CC", "false")
    with pytest.warns(UserWarning, match="compiler failed on a kernel.*goes on with the table kernel"):
        assert chosen(large) == "loops" and me.count(large) == counted
    for compiler in ("no-such-compiler", 'gcc "'):
        monkeypatch.setenv("CC", compiler)
        assert chosen(large) == "table"


def test_no_kernel_compiles_with_inexact_floats(tmp_path, monkeypatch):
    for flag in ("-ffast-math", "-ffinite-math-only"):
        with pytest.raises(me.EnvironmentFailure, match="needs exact IEEE arithmetic"):
            build._compile(tmp_path, "inexact", "from basics cimport address", [*build.c_compiler(), flag])
        monkeypatch.setattr(build, "_CYTHON", "")  # The C file is there now.


def test_setup_names_flags_that_it_cannot_split():
    command, root = [sys.executable, "setup.py", "--version"], Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, env=os.environ | {"CFLAGS": '-O2 "'}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and done.stderr.startswith("CFLAGS is")


@pytest.mark.parametrize("problem", [(4,), (5, "associative")])
def test_a_built_in_kernel_serves_shards_without_a_compiler(monkeypatch, problem):
    monkeypatch.setenv("CC", "no-such-compiler")
    assert sum(me.count(*problem, engine="loops", shard=(index, 3)) for index in range(3)) == me.count(*problem)


@pytest.mark.parametrize("package", ["model", "algebra", "compiler"])
def test_the_cache_key_covers_all_that_makes_a_kernel(tmp_path, monkeypatch, package):
    shutil.copytree(build._PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("_native", "__pycache__"))
    monkeypatch.setattr(build, "_PACKAGE", tmp_path / "copy")
    assert build.generator_hash.__wrapped__() == build.generator_hash()
    (tmp_path / "copy" / package / "__init__.py").write_text("# changed")
    assert build.generator_hash.__wrapped__() != build.generator_hash()
