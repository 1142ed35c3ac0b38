"""Sorting order 5 in passes, against a sort of everything at once and against the loops."""

import gc
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

import magicenum as me
from magicenum import _native
from magicenum.control import Control, Stop
from magicenum.engines.base import Request
from magicenum.engines.choose import choose
from magicenum.engines.images import elements_of
from magicenum.formats.write import SquareWriter

pytestmark = pytest.mark.filterwarnings("ignore:Of the 8")


def small_problem(**rules):
    """Its values are so uneven that a search takes a fraction of the usual time."""
    return me.Problem(5, values=[*range(1, 21), *range(28, 33)], **rules)


@pytest.fixture
def in_passes(monkeypatch):
    monkeypatch.setattr("magicenum.run.stream.BYTES_SORTED_AT_ONCE", 0)
    monkeypatch.setattr("magicenum.engines.series.passes.KEYS_PER_PASS", 400_000)


@cache
def in_order(problem, unique):
    squares = me.squares(problem, unique=unique, dtype="i1", engine="series").reshape(-1, 25)
    return squares[np.lexsort(squares.T[::-1])].reshape(-1, 5, 5)


@pytest.mark.parametrize("unique", [False, True])
@pytest.mark.parametrize("clues", [{"c13": 1, "c3": "2..4"}, {"c13": 30, "c1": "4..5", "c25": "4..5"}], ids=str)
def test_passes_give_the_order_of_one_sort(in_passes, clues, unique):
    problem = small_problem(clues=clues)
    found = me.squares(problem, unique=unique, sort=True, dtype="i1", engine="series", threads=3)
    assert len(found) > 1000 and np.array_equal(found, in_order(problem, unique))


def test_no_keys_are_lost_when_a_collection_lets_another_thread_run(in_passes):
    problem, thresholds = small_problem(clues={"c13": 1, "c3": "2..4"}), gc.get_threshold()
    expected = in_order(problem, False)
    gc.callbacks.append(lambda *_: time.sleep(3e-3))
    gc.set_threshold(100, 10**6)
    try:
        found = me.squares(problem, sort=True, dtype="i1", engine="series", threads=3)
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.pop()
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("target", _native.usable_instruction_sets())
@pytest.mark.parametrize("unique", [False, True])
def test_keys_keep_every_image_in_a_range_of_pairs(target, unique):
    squares = me.squares(5, "associative", limit=3000, dtype="i1").reshape(-1, 25)
    images = elements_of(choose(Request(me.Problem(5)), Control()).search.group)
    comparisons = [(0, 4), (0, 20), (0, 24), (1, 5)] if unique else []
    buckets, kernel = {bucket: [] for bucket in range(64 * 40, 64 * 300)}, _native.load("series_keys", target)
    dealer = kernel.Dealer(images, comparisons, 26, 40, 300, buckets)
    dealer.deal(True, squares)
    dealer.finish()
    found = []
    for bucket in filter(buckets.get, buckets):
        keys = bytearray().join(buckets[bucket])
        kernel.write_in_order(keys, bucket, 65, out := np.empty((len(keys) // 8 + 1, 25), np.int8))
        found += out[:-1].tolist()
    every = np.concatenate([squares, 26 - squares])[:, images].reshape(-1, 25).tolist()
    every = [each for each in every if 40 <= 32 * each[0] + each[1] - 33 < 300]
    assert found == sorted(each for each in every if all(each[a] < each[b] for a, b in comparisons)) != []


def test_the_first_squares_of_order_5_are_those_of_the_loops():
    assert choose(Request(me.Problem(5), "sort", unique=True), Control()).engine == "series"
    series, loops = (me.squares(5, unique=True, sort=True, limit=200_000, engine=name) for name in ("series", "loops"))
    assert np.array_equal(series, loops)


def test_a_piece_that_is_asked_for_again_has_its_squares_again():
    search = choose(Request(small_problem(clues={"c13": 1}), "sort", engine="series"), Control()).search
    assert search.find((5, 9, 30), Stop()) == search.find((5, 9, 30), Stop()) > 0


def test_shards_on_an_executor_and_a_resumed_file_have_every_square(in_passes, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    problem = small_problem(clues={"c13": 30, "c1": "4..5", "c25": "4..5"})
    expected = in_order(problem, False)
    with ThreadPoolExecutor(2) as executor:
        shards = [me.squares(problem, sort=True, engine="series", shard=(i, 2), executor=executor) for i in range(2)]
    assert sorted(itertools.chain(*(shard.tolist() for shard in shards))) == expected.tolist() and all(map(len, shards))

    def fail_in_time(self, squares, write=SquareWriter.write, calls=itertools.count()):  # noqa: B008
        if next(calls) == 20:
            raise KeyboardInterrupt
        write(self, squares)

    monkeypatch.setattr(SquareWriter, "write", fail_in_time)
    command = "stream 5 --values 1..20,28..32 --clue c13=30 --clue c1=4..5 --clue c25=4..5 --sort --engine series"
    assert [cli(*command.split(), "-o", "all.npy", "--checkpoint", "saved").status for _ in range(2)] == [130, 0]
    assert np.array_equal(np.load("all.npy"), expected)


@pytest.mark.slow
def test_all_of_order_5_comes_in_order():
    count, last = 0, b""
    for batch in me.batches(5, unique=True, sort=True, dtype="int8"):
        rows = batch.reshape(-1, 25).view("S25").ravel()
        assert last < rows[0] and (rows[:-1] < rows[1:]).all()
        count, last = count + len(rows), rows[-1]
    assert count == 275_305_224
