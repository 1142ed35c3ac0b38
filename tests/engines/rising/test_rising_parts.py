"""The pieces of the rising engine, each against a plain search."""

from itertools import combinations, islice, permutations
from random import Random

import numpy as np
import pytest

import magicenum as me
from magicenum.algebra.dealing import arrangements
from magicenum.engines.rising.lines import sum_lines
from magicenum.engines.rising.residues import Residues
from magicenum.engines.rising.stock import Stock


def magic_lines(order):
    grid = np.arange(order * order).reshape(order, order)
    return [line.tolist() for line in (*grid, *grid.T, grid.diagonal(), grid[::-1].diagonal())]


@pytest.mark.parametrize("seed", range(20))
def test_every_set_with_the_total_comes_once(seed):
    generator = Random(seed)
    items, count = sorted(generator.choices(range(-5, 25), k=12)), generator.randint(1, 7)
    for total in (sum(generator.sample(items, count)), generator.randint(-20, 150)):
        found = Stock(items).sets(count, total, generator if seed % 2 else None)
        sets = [tuple(items[place] for place in places) for places in found if places]
        assert sorted(sets) == sorted({each for each in combinations(items, count) if sum(each) == total})


def test_fields_prune_no_set():
    generator = Random(1)
    items = sorted(
        (generator.randrange(8) << 16) + (generator.randrange(3) << 8) + generator.randrange(3) for _ in range(14)
    )
    for _ in range(30):
        total = sum(generator.sample(items, 6))
        assert list(filter(None, Stock(items, 0x8080).sets(6, total))) == list(
            filter(None, Stock(items).sets(6, total))
        )


@pytest.mark.parametrize("modulus", [2, 3, 4])
@pytest.mark.parametrize("order", [3, 4])
def test_residues_against_every_placing(order, modulus):
    on_line = np.array([np.isin(np.arange(order**2), line) for line in magic_lines(order)], int)
    residues, verdicts = Residues(sum_lines(me.Problem(order, values="1..99")), modulus, 1), set()
    for offsets in [(), (1,), (1, 1), (1, modulus - 1), (1, 1, 1), (1, 1, modulus - 1)]:
        places = np.array(list(permutations(range(order**2), len(offsets))), int)
        sums = (order + (on_line[:, places] * offsets).sum(axis=2)) % modulus
        chosen = [1] * (order**2 - len(offsets)) + [1 + offset for offset in offsets]
        for level in range(modulus):
            verdicts.add(expected := bool((sums == level).all(axis=0).any()))
            assert residues.allows(level, chosen) == expected, (offsets, level)
    assert verdicts == {False, True}


@pytest.mark.parametrize("order", [12, 13, 30])
def test_dealing_arranges_values_that_lie_far_apart(order):
    generator, lines = Random(order), magic_lines(order)
    addends = sorted([0, *generator.sample(range(1, 20 * order**3), order**2 - 1)])
    addends[-1] += -sum(addends) % order
    total = sum(addends) // order
    turns = arrangements(list(map(np.array, lines)), [total] * len(lines), addends, generator)
    items = next(slots for slots in islice(turns, 200) if slots is not None).argsort()
    assert sorted(items) == list(range(order**2))
    assert {sum(addends[items[cell]] for cell in line) for line in lines} == {total}


def test_dealing_gives_up_on_lines_that_leave_no_swaps():
    lines = list(map(np.array, [[0], [1, 2], [0, 1], [1]]))
    assert list(islice(arrangements(lines, [0, 3, 1, 2], [0, 1, 2], Random(0)), 5)) == []
