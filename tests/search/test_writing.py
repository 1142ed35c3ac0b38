import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import magicenum as me
from famous import all_of_order_4
from magicenum.engines.loops import cut
from magicenum.formats.write import SquareWriter
from magicenum.run import stream, stream_file

ODD = ("--values", "odd:-15..15")


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch, tmp_path):
    monkeypatch.setattr(cut, "NODES_PER_PIECE", 50)
    monkeypatch.chdir(tmp_path)


def interrupted(cli, *command, writes=4):
    """Run until so many batches are written, the last of which is not yet in the checkpoint."""
    really_write, calls = SquareWriter.write, []

    def write_then_stop(self, batch):
        really_write(self, batch)
        calls.append(batch)
        if len(calls) == writes:
            raise me.TimeLimitError("Stopped.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SquareWriter, "write", write_then_stop)
        return cli(*command).status


@pytest.mark.parametrize("format", ["grid", "line", "csv", "jsonl", "npy"])
@pytest.mark.parametrize("options", [(), ("--unique", "--limit", 700), ("--sort", "--limit", 7000, *ODD)])
def test_resuming_gives_the_file_of_a_plain_stream(cli, tmp_path, format, options):
    problem = ("stream", 4, "--engine", "table", "--format", format, *options)
    command = (*problem, "-o", "out", "--checkpoint", "saved")
    (tmp_path / "out").write_text("older")
    for _ in range(2):
        assert interrupted(cli, *command) == 3
        assert (tmp_path / "out").read_text() == "older"
    assert json.loads((tmp_path / "saved").read_text())["unsorted" if "--sort" in options else "written"]["squares"]
    assert cli(*command).status == cli(*problem, "-o", "plain").status == 0
    assert (tmp_path / "out").read_bytes() == (tmp_path / "plain").read_bytes()
    assert {each.name for each in tmp_path.iterdir()} == {"out", "plain", "saved"}


@pytest.mark.parametrize("unique", [(), ("--unique",)])
def test_a_sort_by_blocks_resumes(cli, tmp_path, unique):
    problem = ("stream", 5, "--sort", "--limit", 300_000, *unique)
    command = (*problem, "-o", "out.npy", "--checkpoint", "saved")
    assert interrupted(cli, *command) == 3
    assert json.loads((tmp_path / "saved").read_text())["cut"]["goal"].startswith("sorted")
    assert cli(*command).status == cli(*problem, "-o", "plain.npy").status == 0
    assert (tmp_path / "out.npy").read_bytes() == (tmp_path / "plain.npy").read_bytes()


def test_a_stream_that_works_outwards_from_a_square_resumes(cli, tmp_path):
    problem = ("stream", 7, "--engine", "table", "--limit", 200_000)
    command = (*problem, "-o", "out.npy", "--checkpoint", "saved")
    assert interrupted(cli, *command, writes=3) == 3
    assert json.loads((tmp_path / "saved").read_text())["cut"]["start"]
    assert cli(*command).status == cli(*problem, "-o", "plain.npy").status == 0
    assert (tmp_path / "out.npy").read_bytes() == (tmp_path / "plain.npy").read_bytes()


@pytest.mark.parametrize(
    "command", ["stream 3", "stream 3 --checkpoint saved", "sample 3", "complete 3 --all", "make 3"]
)
def test_an_npy_file_is_int64(cli, command):
    assert cli(*command.split(), "-o", "out.npy").status == 0
    squares = np.load("out.npy")
    assert squares.dtype == np.int64 and ((squares**3).sum(axis=(1, 2)) == 45**2).all()


@pytest.mark.parametrize("options", [("--dtype", "int8"), ("--dtype", "float32", "--sort"), ("--dtype", ">u2")])
def test_a_stream_keeps_the_dtype_that_it_began_with(cli, options):
    command = ("stream", 4, "--engine", "table", "-o", "out.npy", "--checkpoint", "saved", *options[2:])
    assert interrupted(cli, *command, *options[:2]) == 3
    status, _, err = cli(*command, "--dtype", "int64")
    assert status == 2 and f"in {np.dtype(options[1])}, not int64" in err
    assert cli(*command).status == 0
    squares = np.load("out.npy")
    assert squares.dtype == options[1] and np.array_equal(np.unique(squares, axis=0), all_of_order_4())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--values 120..128 --dtype int8 -o out.npy", "int8 cannot hold the values 120 to 128"),
        ("--values -4..4 --dtype uint8 -o out.npy", "cannot hold"),
        ("--values 2041..2049 --dtype float16 -o out.npy", "cannot hold"),
        ("--dtype bool -o out.npy", "cannot hold"),
        ("--dtype object -o out.npy", "integers or floats"),
        ("--dtype small -o out.npy", "not a NumPy dtype"),
        ("--dtype int8 -o out.csv", "is for the npy format"),
    ],
)
def test_a_dtype_that_will_not_do_is_refused(cli, tmp_path, arguments, cause):
    status, _, err = cli("stream", 3, *arguments.split())
    assert (status, err.count("\n")) == (2, 1) and cause in err and not list(tmp_path.iterdir())


def test_a_stream_may_resume_with_another_kernel(cli, monkeypatch):
    monkeypatch.setattr(cut, "NODES_PER_PIECE", 20_000)
    command = ("stream", 5, "-f", "associative", "--unique", "-o", "out.npy", "--checkpoint", "saved")
    assert interrupted(cli, *command, "--engine", "table") == 3
    assert json.loads(Path("saved").read_text())["written"]["squares"] > 0
    assert cli(*command, "--engine", "loops").status == 0
    written = np.load("out.npy")
    assert len(written) == 48_544
    assert np.array_equal(np.unique(written, axis=0), me.squares(5, "associative", unique=True, sort=True))


def test_a_finished_stream_is_not_searched_again_unless_its_file_is_gone(cli, tmp_path, monkeypatch):
    command = ("stream", 4, "-o", "out.csv", "--checkpoint", "saved")
    with monkeypatch.context() as patch:
        patch.setattr(stream_file, "publish", lambda *paths: None)  # As if killed just before the rename.
        cli(*command)
    for _ in range(2):
        assert interrupted(cli, *command, writes=1) == 0
    whole = (tmp_path / "out.csv").read_bytes()
    assert whole.count(b"\n") == 7040
    (tmp_path / "out.csv").unlink()
    assert cli(*command).status == 0 and (tmp_path / "out.csv").read_bytes() == whole


@pytest.mark.parametrize("harm", [lambda data: data[:10], lambda data: data.replace(b"1", b"2"), None])
def test_a_harmed_partial_file_is_refused(cli, tmp_path, harm):
    command = ("stream", 4, "-o", "out.csv", "--checkpoint", "saved")
    interrupted(cli, *command)
    (partial,) = tmp_path.glob("out.csv.*.partial")
    partial.write_bytes(harm(partial.read_bytes())) if harm else partial.unlink()
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    status, _, err = cli(*command)
    assert status == 2 and "missing or changed" in err
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("stream", 4), "needs -o FILE"),
        (("stream", 4, "-o", "/dev/null"), "needs -o FILE"),
        (("stream", 4, "-o", "saved"), "different files"),
        (("stream", 4, "-o", "out.jsonl"), "differs in --format"),
        (("stream", 4, "-o", "out.csv", "--sort", "--limit", 5), "differs in --sort and --limit"),
        (("count", 4), "from a stream, not a count"),
    ],
)
def test_what_cannot_resume_is_refused(cli, tmp_path, arguments, cause):
    interrupted(cli, "stream", 4, "-o", "out.csv", "--checkpoint", "saved")
    before = (tmp_path / "saved").read_bytes()
    status, _, err = cli(*arguments, "--checkpoint", "saved")
    assert status == 2 and cause in err
    assert (tmp_path / "saved").read_bytes() == before


@pytest.mark.parametrize("problem", [(6, "-f", "pandiagonal"), (4, "--limit", 0), (4, "-f", "bimagic", "--sort")])
def test_no_squares_make_an_empty_file(cli, problem):
    for _ in range(2):
        assert cli("stream", *problem, "-o", "out.npy", "--checkpoint", "saved").status == 0
        assert np.load("out.npy").shape == (0, problem[0], problem[0])


@pytest.mark.parametrize("saving", [(), ("--checkpoint", "saved")])
def test_a_file_that_would_fill_the_disk_is_refused(cli, tmp_path, monkeypatch, saving):
    monkeypatch.setattr(os, "statvfs", lambda path: SimpleNamespace(f_blocks=100, f_bavail=10, f_frsize=1000))
    command = ("stream", 4, "-o", "out.npy", *saving)
    status, _, err = cli(*command)
    assert status == 3 and "GB free" in err and not list(tmp_path.iterdir())
    assert cli(*command, "--force").status == 0 and len(np.load("out.npy")) == 7040
    assert "--dtype int8" in err and cli("stream", 4, "-o", "few.npy", "--limit", 900, "--dtype", "int8").status == 0


def test_shards_of_a_sort_by_blocks_are_sorted_and_complete(monkeypatch):
    monkeypatch.setattr(stream, "BYTES_SORTED_AT_ONCE", 0)
    parts = [me.squares(4, sort=True, shard=(index, 2)).reshape(-1, 16).tolist() for index in range(2)]
    assert all(part == sorted(part) for part in parts)
    assert sorted(parts[0] + parts[1]) == me.squares(4, sort=True).reshape(-1, 16).tolist()
