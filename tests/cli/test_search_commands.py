import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from famous import the_880
from magicenum._native import usable_instruction_sets
from magicenum._native.targets import TARGETS

PROGRAM = [sys.executable, "-m", "magicenum"]


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen([*PROGRAM, *map(str, arguments)], **options)


def test_count_prints_the_integer_alone(cli):
    assert cli("count", 4) == (0, "7040\n", "")
    assert json.loads(cli("count", 4, "--unique", "--json").out)["count"] == 880


def test_a_built_in_count_imports_nothing_heavy():
    script = "import sys; from magicenum.cli.main import run; run(['count', '4']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert modules[0] == "7040"
    assert not {"numpy", "sympy", "rich", "jinja2"}.intersection(modules)


@pytest.mark.parametrize("command", ["stream 4 --sort", "make 5", "check 8,1,6/3,5,7/4,9,2"])
def test_a_short_command_loads_no_random_numbers_and_no_evaluator(command):
    script = f"import sys; from magicenum.cli.main import run; run({command.split()}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    numpy_alone = subprocess.check_output([sys.executable, "-c", "import numpy, sys; print(*sys.modules)"], text=True)
    assert "numpy" in modules
    assert not {"numpy.random", "magicenum.evaluator"} & set(modules) - set(numpy_alone.split())


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        ("3 --values -4..4", 8),
        ("4 --values 1..100 --row 1=22,12,18,87", 632_094),
        ("4 --values 0..5 --repeats --sum 5", 1_904),
        ("3 --row 2=_,5,7 --clue c1=even:1..9", 2),
        ("3 --equation c1+c2=9", 2),
        ("8 -f franklin -f pandiagonal --unique", 368_640),
        ("--clues -", 1),
    ],
)
def test_problem_options(cli, arguments, count):
    assert cli("count", *arguments.split(), stdin="8 1 0\n0 0 0\n0 0 0\n").out == f"{count}\n"


def test_count_by(cli):
    assert cli("count", 3, "--values", "1..10", "--by", "S").out.split() == ["S", "count", "15", "8", "18", "8"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (
            "4 --row 1=22,12,18,87",
            "22, the clue for c1 (r1c1), is not among the values 1..16 (choose others with --values)",
        ),
        ("4 --values 1..100 --row 1=12,12,19,87", "12 is given for c1 (r1c1) and c2 (r1c2)"),
        ("3 --row 1=1,2,3", "row 1 sums to 6, not to 15"),
        ("3 --values 1..8,10", "cannot share equally"),
        ("6 -f pandiagonal", "no integer solution"),
    ],
)
def test_a_count_of_zero_gives_the_reason(cli, arguments, reason):
    status, out, err = cli("count", *arguments.split())
    assert (status, out) == (0, "0\n")
    assert reason in err


def test_formats(cli):
    expected = {
        "grid": "2 7 6\n9 5 1\n4 3 8\n\n2 9 4\n7 5 3\n6 1 8\n",
        "line": "2 7 6 9 5 1 4 3 8\n2 9 4 7 5 3 6 1 8\n",
        "csv": "2,7,6,9,5,1,4,3,8\n2,9,4,7,5,3,6,1,8\n",
        "jsonl": "[[2,7,6],[9,5,1],[4,3,8]]\n[[2,9,4],[7,5,3],[6,1,8]]\n",
    }
    for name, text in expected.items():
        assert cli("stream", 3, "--sort", "--limit", 2, "--format", name).out == text
    wide = cli("stream", 3, "--values", "-1004..-996", "--unique", "--format", "grid").out
    assert wide == "-1003  -998  -999\n -996 -1000 -1004\n-1001 -1002  -997\n"


def test_the_extension_picks_the_format(cli, tmp_path):
    for name in ("a.npy", "a.csv"):
        assert cli("stream", 4, "--unique", "--sort", "-o", tmp_path / name) == (0, "", "")
    assert np.array_equal(np.load(tmp_path / "a.npy"), the_880())
    assert np.array_equal(np.loadtxt(tmp_path / "a.csv", delimiter=",").reshape(-1, 4, 4), the_880())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "a.npy"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("count", 2, "Give an order"),
        ("count four", 2, "whole number"),
        ("count -3", 2, "at least 1"),
        ("count 4 -f pandiagnal", 2, "did you mean 'pandiagonal'?"),
        ("count 4 --uniqe", 2, "--unique"),
        ("count 4 --threads many", 2, "--threads"),
        ("count 4 --clue c1", 2, "c13=13"),
        ("count 4 --clue c1=1 --clue c1=2", 2, "disagree"),
        ("count 4 --row 1=1,2", 2, "needs 4 entries"),
        ("count --problem missing.toml", 2, "no such file"),
        ("cont 4", 2, "did you mean 'count'?"),
        ("stream 4 --format cvs", 2, "did you mean 'csv'?"),
        ("stream 4 -o missing/a.txt", 2, "its folder does not exist"),
        ("stream 4 -o .", 2, "it is a folder"),
        ("stream 4 -o a.xlsx", 2, "cannot be written as .xlsx"),
        ("stream 4 -o /dev/full", 4, "no space left"),
        ("count 6", 3, "years"),
        ("stream 6 -o six.txt", 3, "--limit"),
    ],
)
def test_failures_get_one_sentence(cli, arguments, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*arguments.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert message in outcome.err
    assert not list(tmp_path.iterdir())


def test_families_and_info(cli):
    assert "franklin" in {family["name"] for family in json.loads(cli("families", "--json").out)}


@pytest.mark.parametrize("target", ["portable", "avx2", "avx512", "neon", "sse9"])
def test_an_instruction_set_is_used_if_the_cpu_has_it_and_refused_if_not(target):
    process = start("info", "--json", env={**os.environ, "MAGICENUM_KERNEL": target})
    out, err = process.communicate()
    if target in usable_instruction_sets():
        assert json.loads(out)["kernel"] == target
    else:
        assert process.returncode == 2 and len(err.splitlines()) == 1 and target in str(err)


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists() or os.uname().machine != "x86_64", reason="not x86 Linux")
def test_the_instruction_sets_are_those_that_the_system_lists():
    listed = set(Path("/proc/cpuinfo").read_text().replace("avx512_", "avx512").replace("bmi1", "bmi").split())
    possible = [name for name in ("avx512", "avx2", "portable") if listed.issuperset(TARGETS[name].features)]
    assert usable_instruction_sets() == possible


def test_a_closed_pipe_ends_the_program_quietly():
    with start("stream", 5, "-f", "semimagic") as process:
        assert len(process.stdout.readline().split()) == 25
        process.stdout.close()
        assert (process.stderr.read(), process.wait(timeout=30)) == (b"", 0)


def test_an_endless_stream_is_refused_for_a_redirected_file_but_not_for_a_pipe(tmp_path):
    with (tmp_path / "six.txt").open("wb") as file:
        process = start("stream", 6, stdout=file)
        assert b"--limit" in process.communicate(timeout=60)[1]
    assert process.returncode == 3
    with start("stream", 6) as process:
        assert len(process.stdout.readline().split()) == 36
        process.stdout.close()


def test_an_iterator_that_is_alive_at_exit_does_not_hang():
    script = "import magicenum as me; squares = me.stream(5, 'semimagic', engine='table'); next(squares)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("name", ["old.npy", "old.txt"])
def test_an_interrupt_keeps_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    process = start("stream", 5, "--engine", "table", "--unique", "-o", tmp_path / name)
    while not any(path.stat().st_size > 1000 for path in tmp_path.iterdir()):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=30), process.returncode) == ((b"", b""), 130)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_a_full_disk_keeps_the_old_file(tmp_path):
    (tmp_path / "old.npy").write_text("old")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))  # noqa: E731
    process = start("stream", 4, "-o", tmp_path / "old.npy", preexec_fn=limit)
    assert b"Cannot write" in process.communicate(timeout=30)[1]
    assert process.returncode == 4
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.npy", "old")]


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_stops_the_count():
    screen, terminal = pty.openpty()
    process = start(
        "count", 5, "--engine", "table", "--threads", 2, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    )
    os.close(terminal)
    shown = b""
    while b"left" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=30)[0], process.returncode) == (b"", 130)
    assert b"%" in shown
    os.close(screen)


def test_clues_from_a_file_take_the_sum_in_its_title(cli):
    puzzle = "Magic sum: 18\n_ 1 _\n_ _ _\n4 _ _\n"
    assert cli("stream", "--clues", "-", "--values", "1..20", stdin=puzzle).out == "9 1 8 5 6 7 4 11 3\n"
