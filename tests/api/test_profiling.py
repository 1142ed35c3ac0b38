import json

import pytest

import magicenum as me
from magicenum._native import instruction_set
from magicenum._native.toolchain import FLAGS


def test_order_4(cli, tmp_path):
    outcome = cli("profile", 4, "--loops", "r4c4,c1", "--json", "--plot", tmp_path / "nodes.svg")
    rows = {row["name"]: row for row in json.loads(outcome.out)}
    assert list(rows) == ["row-major", "diagonals-first", "planned", "custom-1"]
    assert {(row["count"], row["estimated"]) for row in rows.values()} == {(7040, False)}
    assert rows["row-major"]["loops"] == ["c1", "c2", "c3", "c5", "c6", "c7", "c9"]
    assert rows["custom-1"]["loops"][:3] == ["c16", "c1", "c2"]
    assert rows["planned"]["nodes"] <= 3800
    assert "<svg" in (tmp_path / "nodes.svg").read_text()
    assert [row.nodes for row in me.profile(4, loops="r4c4,c1")] == [row["nodes"] for row in rows.values()]
    assert {row["engine"] for row in rows.values()} == {"table"}


def test_compiled_loops_visit_the_nodes_that_the_table_kernel_does(monkeypatch):
    """The row-major order runs in lanes, and the planned one in scalar loops."""
    monkeypatch.setitem(FLAGS, instruction_set(), [*FLAGS[instruction_set()], "-O0"])
    compiled, interpreted = (me.profile(4, engine=engine) for engine in ("loops", "table"))
    assert [(row.levels, row.count, row.engine) for row in compiled] == [
        (row.levels, 7040, "loops") for row in interpreted
    ]


def test_a_profile_needs_no_compiler_and_says_whose_times_it_gives(cli, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    outcome = cli("profile", 4)
    assert outcome.status == 0 and "times are the table kernel's" in outcome.out


@pytest.mark.parametrize(
    ("order", "family", "count"),
    [
        (3, "semimagic", 72),
        (4, "semimagic", 549_504),
        (4, "magic", 7_040),
        (4, "associative", 384),
        (4, "most-perfect", 384),
        (5, "pandiagonal", 28_800),
        (5, "associative", 388_352),
        (5, "ultramagic", 128),
        (5, "bordered", 23_040),
    ],
)
def test_every_loop_order_gives_the_same_count(order, family, count):
    rows = me.profile(order, family, random=3, engine="table")
    assert [(row.count, row.estimated) for row in rows] == [(count, False)] * 6


def test_the_plain_method_tries_every_unused_value():
    row_major = me.profile(3, symmetry=False, masks=False, lanes=False, engine="table")[0]
    # The centre is 5, which leaves 8 values for c1; its complement then leaves 6 for c2.
    assert [(level.entered, level.survivors) for level in row_major.levels] == [(8, 8), (48, 8)]


def test_each_switch_saves_nodes():
    switches = [{"symmetry": False, "masks": False}, {"masks": False}, {}]
    plain, symmetric, masked = (me.profile(4, engine="table", **options)[1].nodes for options in switches)
    assert plain > 10 * symmetric > 20 * masked


def test_sampled_nodes_are_near_the_true_ones():
    exact = me.profile(5, "associative", engine="table", symmetry=False, seconds=1e-9)[2]
    true = me.profile(5, "associative", engine="table", symmetry=False, seconds=3)[2]
    assert (exact.estimated, true.estimated) == (True, False)
    assert abs(exact.nodes - true.nodes) < max(0.1 * true.nodes, 4 * exact.nodes_stderr)
    assert 0 < exact.nodes_stderr < 0.1 * true.nodes


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([4, "--loops", "c1,c2,c3,c4"], 2, "c4 (r1c4) cannot be a loop"),
        ([4, "--loops", "c1,c1"], 2, "listed twice"),
        ([4, "--plot", "nodes.txt"], 2, ".png"),
        ([6, "-f", "pandiagonal"], 1, "nothing to search"),
    ],
)
def test_refusals(cli, arguments, status, message):
    outcome = cli("profile", *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_a_users_text_never_reaches_a_kernel(cli):
    source = cli("kernel", 4, "--equation", "c1  +  r1c2 = 17").out
    assert "# equation 1" in source
    assert "r1c2" not in source
