import json
from pathlib import Path

import pytest

import magicenum as me
from magicenum.verbs.merge import merge


@pytest.fixture
def record(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, shard, *arguments):
        Path(name).write_text(cli("count", *(arguments or [4]), "--shard", shard).out)
        return name

    return write


def test_records_add_up_in_any_order_and_layout(cli, record):
    names = [record(f"r{index}", f"{index}/3", 4, "--unique") for index in (2, 0, 1)]
    assert cli("merge", *names) == (0, "880\n", "")
    assert cli("merge", "-", stdin="".join(Path(name).read_text() for name in names)).out == "880\n"
    pretty = json.dumps(json.loads(Path("r0").read_text()), indent=2, sort_keys=True)
    Path("r0").write_text(pretty, encoding="utf-16", newline="\r\n")
    assert json.loads(cli("merge", *names, "--json").out) == {"count": 880, "unique": True, "shards": 3}


def test_tables_add_up(cli, record):
    problem = (3, "--values", "1..12", "--by", "S")
    names = [record(f"r{index}", f"{index}/2", *problem) for index in range(2)]
    assert cli("merge", *names).out == cli("count", *problem).out
    assert merge(names) == me.count_by(me.Problem(3, values="1..12"), by="S")


def test_finished_checkpoints_serve_as_records(tmp_path):
    for index in range(2):
        me.count(4, shard=(index, 2), checkpoint=tmp_path / "{shard}.json")
    assert merge(tmp_path.glob("*.json")) == 7040


def test_missing_and_doubled_shards_are_named(cli, record):
    names = [record(name, f"{index}/8") for name, index in zip("abcd", (0, 2, 2, 6), strict=True)]
    causes = "of 8, shard 2 ('b', 'c') is doubled; of 8, shards 1,3-5,7 are missing"
    assert cli("merge", *names) == (2, "", f"magicenum: There is no total: {causes}.\n")
    odd = [record(f"odd{index}", f"{index}/60", 3) for index in range(1, 60, 2)]
    assert f"shards {','.join(map(str, range(0, 60, 2)))} are missing" in cli("merge", *odd).err
    assert "shards 1-999999999 are missing" in cli("merge", record("vast", "0/1000000000")).err


@pytest.mark.parametrize(
    ("shard", "arguments", "cause"),
    [
        ("0/3", (4, "-f", "pandiagonal"), "is from another problem"),
        ("0/3", (4, "--unique"), "is from a count that differs in --unique"),
        ("0/4", (4,), "is cut differently, into 4 shards"),
        ("0/3", (4, "--engine", "series"), "is cut differently"),
    ],
)
def test_the_odd_one_out_is_named(cli, record, shard, arguments, cause):
    status, out, err = cli("merge", record("odd", shard, *arguments), record("b", "1/3"), record("c", "2/3"))
    assert (status, out) == (2, "") and f"'odd' {cause}" in err and "shard 0 is missing" in err


def test_files_that_are_no_records_are_named(cli, record):
    good = Path(record("good", "0/1")).read_text()
    Path("empty").touch()
    Path("short").write_text(good[:99])
    Path("edited").write_text(good.replace("7040", "7048"))
    cli("count", 5, "--checkpoint", "unfinished", "--timeout", 1e-9, "--threads", 1)
    cli("stream", 3, "-o", "squares", "--checkpoint", "stream")
    status, out, err = cli("merge", "good", "empty", "short", "squares", "edited", "unfinished", "stream", "absent")
    assert (status, out) == (2, "")
    for cause in (
        "'empty' is empty",
        "each of 'short', 'squares' is damaged",
        "'edited' is damaged: its checksum",
        "'unfinished' is the checkpoint of a count that has not finished",
        "'stream' is the checkpoint of a stream",
        "'absent' cannot be read",
    ):
        assert cause in err


@pytest.mark.parametrize("paths", [[], [880], None])
def test_merge_needs_paths(paths):
    with pytest.raises(me.InputError):
        merge(paths)
