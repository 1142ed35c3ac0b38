import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from magicenum import InputError, Problem, _native, count
from magicenum.control import Control, Stop
from magicenum.engines.base import Request
from magicenum.engines.series.lines import LineKernel
from magicenum.engines.series.offer import prepare
from magicenum.engines.series.search import kernel_for, line_sums_of

TARGETS = _native.usable_instruction_sets()


def search_of(problem, target=None):
    search = prepare(Request(problem), Control())
    search.kernel = kernel_for(line_sums_of(problem), target)
    return search


def representatives(engine, pieces=None):
    return sum(engine.find(piece, Stop()) * (1 + engine.is_mirrored(piece)) for piece in pieces or engine.parts(()))


def delivered(engine, pieces, order, limit=None):
    """The squares of some pieces, with the complements that they stand for."""
    stop, found = Stop(), [np.empty((0, order * order), np.int8)]
    for piece in pieces:

        def keep(batch, piece=piece):
            assert batch.dtype == np.int8 and 0 < len(batch) <= 15_000
            if not stop.is_set():  # At order 6 the rest of a frame has a million more.
                found.extend([batch, order * order + 1 - batch] if engine.is_mirrored(piece) else [batch])
            if limit is not None and sum(map(len, found)) >= limit:
                stop.set()

        engine.find(piece, stop, keep)
        if stop.is_set():
            break
    return np.concatenate(found).reshape(-1, order, order).astype(np.int64)


def lines(squares, diagonals):
    both = [squares.diagonal(axis1=1, axis2=2)[:, None], squares[:, ::-1].diagonal(axis1=1, axis2=2)[:, None]]
    return np.concatenate([squares, squares.transpose(0, 2, 1), *(both if diagonals else [])], axis=1)


def assert_valid_and_of_different_orbits(squares, diagonals=True, power=1):
    order = squares.shape[1]
    values = np.arange(1, order * order + 1)
    assert len(squares) and (np.sort(squares.reshape(len(squares), -1)) == values).all()
    for p in range(1, power + 1):
        assert ((lines(squares, diagonals) ** p).sum(axis=2) * order == (values**p).sum()).all()
    assert len(orbits_of(squares, diagonals)) == len(squares)


def orbits_of(squares, diagonals=True):
    """The group keeps the set of rows and columns, and the set of diagonals."""
    order = squares.shape[1]
    masks = (np.uint64(1) << (lines(squares, diagonals) - 1).astype(np.uint64)).sum(axis=2)
    masks = np.hstack([np.sort(masks[:, : 2 * order]), np.sort(masks[:, 2 * order :])])
    return np.unique(masks.view(f"S{masks[0].nbytes}"))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("order", "family", "unique", "group"),
    [(3, "magic", 1, 8), (4, "magic", 880, 32), (3, "semimagic", 9, 72), (4, "semimagic", 68_688, 1152)],
)
def test_small_orders_give_one_square_of_each_orbit(order, family, unique, group, target):
    engine = search_of(Problem(order, family), target)
    squares = delivered(engine, engine.parts(()), order)
    assert representatives(engine) * group == len(squares) * group == unique * 8
    assert_valid_and_of_different_orbits(squares, diagonals=family == "magic")


@pytest.mark.parametrize("family", ["semimagic", "magic", "bimagic", "trimagic"])
def test_order_1_has_one_square_and_order_2_none(family):
    assert [count(order, family, engine="series") for order in (1, 2)] == [1, 0]


@pytest.mark.parametrize(
    ("family", "unique", "group"), [("magic", 275_305_224, 32), ("semimagic", 579_043_051_200, 28_800)]
)
def test_order_5_counts(family, unique, group):
    assert representatives(search_of(Problem(5, family))) * group == unique * 8


@pytest.mark.slow
def test_the_general_kernel_and_the_portable_one_count_order_5_too():
    kernel = LineKernel(line_sums_of(Problem(5)))
    found = sum(kernel.search(piece.prefix, (), Stop(), None) * (1 + piece.mirrored) for piece in kernel.pieces)
    assert found * 4 == representatives(search_of(Problem(5), "portable")) * 4 == 275_305_224


@pytest.mark.parametrize("family", ["magic", "semimagic"])
def test_order_5_delivers_what_it_counts_on_every_instruction_set(family):
    engines = [search_of(Problem(5, family), target) for target in TARGETS]
    every = engines[0].parts(())
    pieces = [*every[5::700], *[piece for piece in every if not engines[0].is_mirrored(piece)][:6], *every[-6:]]
    first, *others = (delivered(engine, pieces, 5) for engine in engines)
    assert_valid_and_of_different_orbits(first, diagonals=family == "magic")
    assert len({orbits_of(each, family == "magic").tobytes() for each in (first, *others)}) == 1
    assert {representatives(engine, pieces) for engine in engines} == {len(first)}


@pytest.mark.parametrize(("order", "family"), [*((order, "bimagic") for order in range(3, 8)), (8, "trimagic")])
def test_there_are_no_small_multimagic_squares(order, family):
    assert count(order, family, engine="series") == 0


@pytest.mark.parametrize(("order", "family", "power"), [(6, "magic", 1), (6, "semimagic", 1), (8, "bimagic", 2)])
def test_larger_orders_yield_squares(order, family, power):
    engine = search_of(Problem(order, family))
    squares = delivered(engine, engine.parts(()), order, limit=100)
    assert len(squares) >= 100
    assert_valid_and_of_different_orbits(squares, family != "semimagic", power)
    assert engine.seconds > 30 * 86_400


def test_random_paths_estimate_the_published_count_of_order_6():
    estimate = kernel_for(line_sums_of(Problem(6))).estimate(20_000)[0] * 192 / 8
    assert estimate == pytest.approx(17_753_889_197_660_635_632, rel=0.4)


def test_a_long_piece_stops_when_asked():
    engine, stop = search_of(Problem(6)), Stop()
    worker = threading.Thread(target=engine.find, args=((100,), stop), daemon=True)
    worker.start()
    time.sleep(0.05)
    assert worker.is_alive()
    stop.set()
    worker.join(5)
    assert not worker.is_alive()


@pytest.mark.parametrize("order", [4, 5])
def test_an_error_in_the_receiver_reaches_the_caller(order):
    engine = search_of(Problem(order))
    with pytest.raises(ZeroDivisionError):
        for piece in engine.parts(()):
            engine.find(piece, Stop(), lambda batch: 1 / 0)


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (Problem(shape=(3, 5), family=[]), "without a family"),
        (Problem(4, values="1..4", repeats=True), "repeated values"),
        (Problem(4, values=[1, 2, 3, 4] * 4), "repeated values"),
        (Problem(4, values="1..100"), "too many"),
        (Problem(6, "semimagic", clues={"c1": 1}), "up to order 5"),
        (Problem(4, "bimagic", values=[*range(15), 10**14]), "64 bits"),
        (Problem(8), "up to order 7"),
        (Problem(9, "bimagic"), "up to order 8"),
    ],
)
def test_refusals_name_the_cause(problem, cause):
    with pytest.raises(InputError, match=cause):
        count(problem, engine="series")


def test_families_combine_into_the_strictest():
    assert representatives(search_of(Problem(4, ["semimagic", "magic"]))) == 220
    assert representatives(search_of(Problem(4, ["semimagic", "bimagic"]))) == 0


def test_counting_imports_neither_numpy_nor_sympy():
    script = """
import sys, magicenum
magicenum.count(4), magicenum.count(4, engine="series"), magicenum.count(5, "semimagic")
print({"numpy", "sympy", "rich", "jinja2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("problem", "places"),
    [
        (Problem(4), range(86)),
        (Problem(4, "semimagic"), range(86)),
        (Problem(5), [0, 7, 1290]),
        (Problem(6), [32_133 - 6008]),
        (Problem(8, "bimagic"), [943, 1020]),
    ],
)
def test_a_piece_cut_as_finely_as_can_be_has_the_same_squares_in_the_same_order(problem, places):
    search = search_of(problem)

    def leaves(name):
        return [leaf for part in search.parts(name) for leaf in leaves(part)] if search.can_split(name) else [name]

    pieces = [(place,) for place in places]
    finest = [leaf for piece in pieces for leaf in leaves(piece)]
    assert len(finest) > len(pieces)
    whole, cut = ([], [])
    for names, blocks in ((pieces, whole), (finest, cut)):
        for name in names:
            search.find(name, Stop(), blocks.append)
    assert np.array_equal(np.concatenate(whole), np.concatenate(cut))
