import gc
import threading
from itertools import islice

import numpy as np
import pytest

import magicenum as me
from brute_force import Case, solutions
from famous import all_of_order_4, the_880
from magicenum import Problem


def assert_in_family(squares, family):
    n = squares.shape[1]
    squares = squares.astype(np.int16)
    assert (np.sort(squares.reshape(-1, n * n)) == np.arange(1, n * n + 1)).all()
    sums = [squares.sum(axis=1), squares.sum(axis=2)]
    for shift in range({"semimagic": 0, "pandiagonal": n, "ultramagic": n}.get(family, 1)):
        sums += [np.trace(np.roll(side, shift, axis=2), axis1=1, axis2=2) for side in (squares, squares[:, ::-1])]
    assert all((line == n * (n * n + 1) // 2).all() for line in sums)
    if family in ("associative", "ultramagic"):
        assert (squares + squares[:, ::-1, ::-1] == n * n + 1).all()


def rows(squares):
    return [bytes(square) for square in squares.astype(np.uint8).reshape(len(squares), -1)]


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "magicenum"]


def test_orders_3_and_4_match_independent_searches():
    for family in ("semimagic", "magic"):
        expected = solutions(Case(3, family, list(range(1, 10))))
        assert me.squares(3, family, sort=True).reshape(-1, 9).tolist() == expected.tolist()
    assert np.array_equal(me.squares(4, sort=True), all_of_order_4())
    assert np.array_equal(me.squares(4, sort=True, unique=True), the_880())


@pytest.mark.parametrize("unique", [False, True])
@pytest.mark.parametrize(
    ("order", "family"),
    [(1, "magic"), (4, "semimagic"), (4, "pandiagonal"), (5, "pandiagonal"), (5, "associative"), (5, "ultramagic")],
)
def test_squares_are_valid_distinct_and_as_many_as_counted(order, family, unique):
    squares = me.squares(order, family, unique=unique)
    assert squares.dtype == np.int64
    assert_in_family(squares, family)
    assert len(set(rows(squares))) == len(squares) == me.count(order, family, unique=unique)
    if unique and order > 1:
        assert (squares[:, 0, 0] == squares[:, :: order - 1, :: order - 1].min(axis=(1, 2))).all()
        assert (squares[:, 0, 1] < squares[:, 1, 0]).all()


@pytest.mark.parametrize("unique", [False, True])
def test_a_group_too_large_to_list_is_expanded_lazily(unique):
    squares = me.squares(8, "most-perfect", unique=unique, limit=400_000, dtype=np.int8)
    assert_in_family(squares[::7], "pandiagonal")
    assert len(set(rows(squares))) == (368_640 if unique else 400_000)


@pytest.mark.parametrize("engine", ["auto", "loops"])
def test_the_order_does_not_depend_on_threads(engine):
    first, *others = (me.squares(5, limit=3_000_000, dtype=np.int8, threads=t, engine=engine) for t in (1, 2, 7))
    assert all(np.array_equal(first, other) for other in others)
    assert_in_family(first[::50], "magic")


@pytest.mark.parametrize("unique", [False, True])
@pytest.mark.parametrize("family", ["magic", "semimagic"])
def test_order_5_is_sorted_block_by_block(family, unique):
    squares = me.squares(5, family, sort=True, unique=unique, limit=300_000, dtype=np.int8)
    assert_in_family(squares[::10], family)
    assert rows(squares) == sorted(set(rows(squares)))
    # Nothing is missing: the first top row has as many squares as a search with it as clues finds.
    given = 5 if family == "magic" else 7
    start = squares[0].ravel()[:given]
    clued = me.squares(Problem(5, family, clues={f"c{cell + 1}": value for cell, value in enumerate(start)}), sort=True)
    if not unique:
        assert np.array_equal(squares[: len(clued)], clued)
        assert (squares[len(clued)].ravel()[:given] != start).any()


@pytest.mark.slow
def test_all_of_order_5_comes_sorted():
    last, count = b"", 0
    for batch in me.batches(5, unique=True, sort=True, dtype=np.int8):
        keys = np.ascontiguousarray(batch).reshape(-1, 25).view("S25").ravel()
        assert keys[0] > last
        assert (keys[1:] > keys[:-1]).all()
        last, count = keys[-1], count + len(batch)
    assert count == 275_305_224


@pytest.mark.parametrize(("order", "family"), [(6, "magic"), (7, "magic"), (7, "pandiagonal"), (10, "magic")])
def test_an_endless_stream_starts(order, family):
    squares = me.squares(order, family, limit=2_000)
    assert_in_family(squares, family)
    assert len(set(rows(squares))) == 2_000


def test_arithmetic_on_batches_is_right():
    assert sum(int((batch**2).sum()) for batch in me.batches(4)) == 7040 * sum(value**2 for value in range(1, 17))


def test_dtypes():
    assert next(me.batches(4)).dtype == next(me.batches(4, dtype=None)).dtype == np.int64
    assert next(me.batches(4, dtype=np.float32)).dtype == np.float32
    assert next(me.batches(Problem(3, values="-128..-120"), dtype="int8")).min() == -128
    assert next(me.stream(4)).dtype == np.int64
    with pytest.raises(me.InputError, match="cannot hold"):
        me.batches(Problem(3, values="120..128"), dtype=np.int8)


def test_limits_and_empty_results():
    assert [len(me.squares(4, limit=limit)) for limit in (0, 1, 7039, 10**9)] == [0, 1, 7039, 7040]
    assert me.squares(2).shape == (0, 2, 2)
    assert me.squares(Problem(4, clues={"c1": 1, "c2": 2, "c3": 14}), sort=True).shape == (0, 4, 4)


def test_arrays_handed_out_are_never_overwritten():
    kept = [(batch, batch.copy()) for batch in islice(me.batches(5, engine="loops"), 30)]
    assert all(np.array_equal(*pair) for pair in kept)


def test_squares_refuses_what_cannot_fit():
    with pytest.raises(me.TooLargeError, match="batches"):
        me.squares(5)


def test_what_fits_is_not_refused_for_a_forecast_that_is_too_high(monkeypatch):
    problem = Problem(4, "antimagic")
    monkeypatch.setattr("magicenum.run.stream.memory_budget", lambda: 300_000_000)
    squares = me.squares(problem, unique=True, sort=True, dtype=np.int8)
    keys = squares.reshape(-1, 16).view("S16").ravel()
    assert len(keys) == 4 * 299_710 and (keys[1:] > keys[:-1]).all()  # Cormie and Linek merge by 32 motions, not 8.
    assert len(me.squares(problem, unique=True)) == len(keys)


@pytest.mark.parametrize(
    ("budget", "words"), [(100_000, "About .* too many to sort"), (64_000_000, "These .* too many")]
)
def test_what_cannot_be_sorted_is_refused(monkeypatch, budget, words):
    monkeypatch.setattr("magicenum.run.stream.memory_budget", lambda: budget)
    monkeypatch.setattr("magicenum.run.stream.BYTES_SORTED_AT_ONCE", 10**7)
    with pytest.raises(me.TooLargeError, match=words):
        next(me.batches(4, "antimagic", unique=True, sort=True))


def test_bad_arguments_are_refused_before_the_first_square():
    with pytest.raises(me.InputError, match="limit"):
        me.stream(4, limit=-1)


@pytest.mark.parametrize("options", [{}, {"engine": "loops"}, {"engine": "table"}, {"sort": True}])
def test_a_stream_is_lazy_and_an_abandoned_one_leaves_no_thread(options):
    squares = me.stream(5, threads=3, **options)
    assert not workers()
    next(squares)
    assert workers()
    del squares
    gc.collect()
    assert not workers()


@pytest.mark.parametrize(("first", "step"), [(1, 1), (-7, 1), (-15, 2), (-(10**15), 10**14), (10**15 - 15, 1)])
def test_int64_squares_have_the_users_values(first, step):
    problem = me.Problem(4, values=range(first, first + 16 * step, step))
    assert (me.squares(problem, sort=True) == (all_of_order_4().astype(np.int64) - 1) * step + first).all()
