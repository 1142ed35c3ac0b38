"""Files in format version 1, which every release must read. Never regenerate them.

Their loop orders are not the planner's, as if an earlier release had made them.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import magicenum as me
from magicenum.api.merging import merge
from magicenum.compiler import pipeline
from magicenum.search.sharing.records import CHECKPOINT, sealed


@pytest.fixture(autouse=True)
def stored_files(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("version_1"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def stored(name):
    return json.loads(Path(name).read_text())


@pytest.mark.parametrize(("name", "engine"), [("count-loops.json", "table"), ("count-series.json", "auto")])
def test_a_count_resumes(name, engine):
    cut = stored(name)["cut"]
    assert me.count(5, unique=True, checkpoint=name, engine=engine) == 275_305_224
    assert stored(name)["cut"] == cut


@pytest.mark.parametrize("look_ahead", [True, False])
def test_a_shard_resumes_and_merges_whatever_the_pruning(monkeypatch, look_ahead):
    lay_out = pipeline.lay_out
    monkeypatch.setattr(pipeline, "lay_out", lambda *plan, **how: lay_out(*plan, **how | {"look_ahead": look_ahead}))
    me.count_by(4, by="c1", shard=(2, 3), checkpoint="shard-2-unfinished.json")
    table = merge(["shard-0.json", "shard-1.json", "shard-2-unfinished.json"])
    assert table == me.count_by(4, by="c1") and sum(table.values()) == 7040


def test_a_stream_resumes(cli):
    (partial,) = Path().glob("*.partial")
    begun = partial.read_bytes()[: stored("stream.json")["written"]["bytes"]]
    assert cli("stream", 4, "--unique", "-o", "squares.csv", "--checkpoint", "stream.json").status == 0
    assert Path("squares.csv").read_bytes().startswith(begun)
    written = np.loadtxt("squares.csv", int, delimiter=",").tolist()
    assert sorted(written) == me.squares(4, unique=True, sort=True).reshape(880, 16).tolist()


@pytest.mark.parametrize("name", ["count-loops.json", "count-series.json"])
def test_a_cut_that_cannot_be_repeated_is_refused(name):
    fields = {key: value for key, value in stored(name).items() if key != "checksum"}
    fields["cut"]["digest"] = "0" * 32
    Path(name).write_text(before := json.dumps(sealed(CHECKPOINT, fields)))
    with pytest.raises(me.InputError, match="cannot repeat"):
        me.count(5, unique=True, checkpoint=name)
    assert Path(name).read_text() == before


def test_a_shard_of_series_resumes_and_merges():
    me.count(5, unique=True, shard=(1, 2), checkpoint="series-1-unfinished.json")
    assert merge(["series-0.json", "series-1-unfinished.json"]) == 275_305_224
