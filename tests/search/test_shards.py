import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import magicenum as me
from magicenum.control import Control
from magicenum.engines.base import Request
from magicenum.engines.choose import choose
from magicenum.engines.loops import cut
from magicenum.run.pieces import Traversal

REPEATS = me.Problem(4, values=[1, 2, 3, 4] * 4)


@pytest.mark.parametrize(
    ("problem", "unique", "total"),
    [
        (1, False, 1),
        (3, False, 8),
        (4, True, 880),
        (me.Problem(5, "pandiagonal"), True, 3600),
        (me.Problem(4, values=[1, 14, 14, 4, 11, 7, 6, 9, 8, 10, 10, 5, 13, 2, 3, 15]), False, 1696),
        (REPEATS, True, 38),
        (me.Problem(6, "associative"), False, 0),
    ],
)
@pytest.mark.parametrize("shards", [1, 3])
def test_shards_are_disjoint_and_complete(problem, unique, total, shards):
    parts = [me.squares(problem, unique=unique, shard=(index, shards)) for index in range(shards)]
    assert [len(part) for part in parts] == [me.count(problem, unique=unique, shard=(i, shards)) for i in range(shards)]
    together = np.concatenate(parts)
    assert len(together) == len(np.unique(together, axis=0)) == total


def test_a_ring_that_shrinks_in_steps_gives_each_piece_one_owner(monkeypatch):
    monkeypatch.setattr(cut, "PIECES_PER_SHARD", (4, 4))
    assert len(set(choose(Request(me.Problem(4), shard=(0, 37)), Control()).search.cut["seats"])) > 2
    assert sum(me.count(4, shard=(index, 37)) for index in range(37)) == 7040


@pytest.mark.parametrize("shards", [12, pytest.param(40, marks=pytest.mark.slow)])
def test_order_5_is_shared_evenly(shards):
    counts = np.array([me.count(5, unique=True, shard=(index, shards)) for index in range(shards)])
    assert counts.sum() == 275_305_224
    assert np.abs(counts / counts.mean() - 1).max() < 0.2


@pytest.mark.parametrize("problem", [("5", "--shard", "3/16"), ("5", "-f", "associative", "--shard", "1/3")])
def test_a_shard_is_the_same_without_vectors_or_a_compiler(cli, problem):
    plain = os.environ | {"MAGICENUM_KERNEL": "portable", "CC": "no-such-compiler"}
    command = [sys.executable, "-m", "magicenum", "count", *problem, "--threads", "3"]
    assert subprocess.check_output(command, env=plain, text=True) == cli("count", *problem).out


def test_a_shard_of_residues_never_passes_for_a_count(cli, tmp_path, monkeypatch):
    """Here `auto` takes the coefficient engine, which is made to share even so short a count."""
    monkeypatch.setattr("magicenum.engines.coefficient.search._UNSHARED_SECONDS", 0)
    monkeypatch.setattr("magicenum.engines.coefficient.engine.SOON", 0)
    problem, total = me.Problem(4, values="0..5", repeats=True, sum=5), 1904  # OEIS A093199
    record = json.loads(cli("count", 4, "--values", "0..5", "--repeats", "--sum", 5, "--shard", "0/2").out)
    assert record["residues"] and "count" not in record and "counts" not in record
    assert sum(me.count(problem, shard=(index, 2)) for index in range(2)) == total
    for index in (0, 1, 1):
        with pytest.warns(UserWarning, match="merge"):
            assert me.count(problem, shard=(index, 2), checkpoint=tmp_path / "all-{shard}") is None
            assert me.count_by(problem, by="c1", shard=(index, 2), checkpoint=tmp_path / "by-{shard}") is None
    assert me.merge(tmp_path.glob("all-*")) == sum(me.merge(tmp_path.glob("by-*")).values()) == total


def test_one_shard_of_a_trillion_is_listed_lazily():
    traversal = Traversal(choose(Request(me.Problem(6), shard=(7, 10**12)), Control()).search)
    names = list(islice((piece.name for piece in traversal if not piece.empty), 100))
    assert len(names) == 100 and names == sorted(names)


@pytest.mark.parametrize("shard", [(), ("--shard", "0/1000")])
def test_the_refusal_names_the_ways_forward(cli, tmp_path, shard):
    status, _, err = cli("count", 6, *shard)
    assert status == 3 and all(way in err for way in ("estimate", "--shard", "--checkpoint", "--force"))
    assert cli("count", 6, *shard, "--checkpoint", tmp_path / "saved").status == 3
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("status", "seconds", "requeued"),
    [(3, 14_001, True), (3, 2, False), (0, 14_001, False), (4, 14_001, False)],
)
def test_the_slurm_script_requeues_only_after_a_timeout(status, seconds, requeued):
    page = (Path(__file__).parents[2] / "docs" / "long-runs.md").read_text()
    script = page[page.index("#!/bin/bash") :].partition("```")[0]
    stand_ins = f'magicenum() {{ SECONDS={seconds}; return {status}; }}; scontrol() {{ echo "$@"; }}\n'
    environment = os.environ | {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "5"}
    result = subprocess.run(["bash", "-c", stand_ins + script], env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (status, "requeue 7_5\n" * requeued)


def test_paths_take_the_number_of_the_shard(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for shard in ("0/2", "1/2"):
        cli("stream", 4, "--shard", shard, "-o", "part-{shard}.npy", "--checkpoint", "stream-{shard}")
        cli("count", 4, "--shard", shard, "-o", "record-{shard}", "--checkpoint", "count-{shard}")
    lengths = [len(np.load(f"part-{index}.npy")) for index in range(2)]
    assert lengths == [json.loads((tmp_path / f"record-{index}").read_text())["count"] for index in range(2)]
    assert sum(lengths) == 7040 and len(list(tmp_path.iterdir())) == 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--shard", "4/4"), "0 to 3, not 4"),
        (("--shard", "0/0"), "at least 1"),
        (("--shard", "-1/4"), "the form I/N"),
        (("--shard", "/4"), "the form I/N"),
        (("--shard", f"0/{10**19}"), "at most"),
        (("--shard", "0/2", "-o", "nowhere/record"), "folder does not exist"),
        (("-o", "record"), "--shard"),
    ],
)
def test_bad_shards_are_refused(cli, arguments, cause):
    status, out, err = cli("count", 4, *arguments)
    assert (status, out) == (2, "") and cause in err


@pytest.mark.parametrize("shard", ["0/2", (0,), (0.5, 2), (-1, 2)])
def test_a_shard_is_a_pair_of_whole_numbers(shard):
    with pytest.raises(me.InputError, match="shard"):
        me.count(4, shard=shard)
