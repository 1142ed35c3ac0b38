"""Spoil or insert any one cell or line of a file that reads: the result shows the change, or the reader names it."""

import io
import json
import re
from itertools import islice
from random import Random

import pytest

import magicenum as me
from famous import DURER, LO_SHU

SQUARES = [LO_SHU, LO_SHU[::-1], [row[::-1] for row in LO_SHU]], [DURER, DURER[::-1]]
SLIPS = ["77", "-3", "2.5", "undefined", "n/a", "#REF!", "5x5", "1O", "x", "#", "-", "_", ""]
SLIPS += ["1,5", "(2)", "TRUE", "8?"]


def flat(square):
    return [cell for row in square for cell in row]


def with_totals(square):
    total = sum(square[0])
    return [*([*row, total] for row in square), [total] * (len(square) + 1)]


def layouts(squares):
    """Each is a separator and its lines: text as it stands, or a list of the cells that may be spoilt."""
    names = [f"c{at + 1}" for at in range(len(flat(squares[0])))]
    for mark in (" ", ",", ";", "\t"):
        yield mark, [line for square in squares for line in (*square, "")]
        yield mark, [line for square in squares for line in square]
        yield mark, [line for at, square in enumerate(squares, 1) for line in (f"Square {at}", *square)]
        yield mark, [line for square in squares for line in (*with_totals(square), "")]
        yield mark, list(map(flat, squares * 3))
    yield ",", [",".join(names), *map(flat, squares)]
    yield ",", [",".join([*names, "sum"]), *([*flat(square), sum(square[0])] for square in squares)]
    yield ",", [",".join("ABCD"[: len(squares[0])]), *squares[0]]
    yield " | ", [line for square in squares for line in (*square, "")]


LAYOUTS = [layout for squares in SQUARES for layout in layouts(squares)]


def outcome(text):
    try:
        return [grid.tolist() for grid in me.read(io.StringIO(text))]
    except me.InputError as error:
        return str(error)


def text_of(mark, lines):
    return "".join(f"{line if isinstance(line, str) else mark.join(map(str, line))}\n" for line in lines)


def assert_noticed(before, after, line):
    """No square goes missing, and a message points at the grid that was changed."""
    assert isinstance(before, list) and after != before
    if isinstance(after, str):
        assert abs(int(re.search("line ([0-9]+)", after)[1]) - line) <= 12, after
    else:
        assert sum(len(grid) ** 2 for grid in after) >= sum(len(grid) ** 2 for grid in before)


def spoilt_lines(row, change, random):
    """What stands in the row's place; nothing if the change would be a harmless one."""
    if change.endswith("cell"):
        place, slip = random.randrange(len(row)), random.choice(SLIPS)
        may_be_blank = change == "cell" and len(row) not in (5, 10, 17) and row[-1] != row[-2]
        may_leave_out_total = slip in ("", "_") and sum(row[:-1]) == row[-1]
        if may_leave_out_total or (slip in ("", "_", "#") and not may_be_blank):
            return []
        return [[*row[:place], slip, *row[place + (change == "cell") :]]]
    spoilt = [random.choice([cell, random.choice([*filter(None, SLIPS)])]) for cell in row]
    if spoilt[0] in ("#", "-") or sum(isinstance(cell, int) for cell in spoilt) < min(3, len(row) - 1):
        return []
    if change == "new line":
        return [spoilt, row]
    return [spoilt] if spoilt[:-1] != row[:-1] and len(set(row)) > 1 else []


@pytest.mark.parametrize("change", ["cell", "new cell", "line", "new line"])
@pytest.mark.parametrize("count", [6, pytest.param(30, marks=pytest.mark.slow)])
def test_a_change_to_a_table_is_never_passed_over(change, count):
    random = Random(change)
    for mark, lines in LAYOUTS:
        before, rows = outcome(text_of(mark, lines)), [at for at, line in enumerate(lines) if isinstance(line, list)]
        tries = ((at, spoilt_lines(lines[at], change, random)) for at in random.choices(rows, k=20 * count))
        for at, changed in islice((each for each in tries if each[1]), count):
            assert_noticed(before, outcome(text_of(mark, [*lines[:at], *changed, *lines[at + 1 :]])), at + 1)


@pytest.mark.parametrize("squares", SQUARES, ids=len)
@pytest.mark.parametrize("form", ["list", "flat", "record", "cells"])
@pytest.mark.parametrize("one_list", [False, True])
def test_a_change_to_json_is_never_passed_over(squares, form, one_list):
    def saved(squares):
        values = {
            "list": squares,
            "flat": map(flat, squares),
            "record": ({"name": "a square", "square": square} for square in squares),
            "cells": ({f"c{at}": cell for at, cell in enumerate(flat(square))} for square in squares),
        }[form]
        return json.dumps(list(values)) if one_list else "\n".join(map(json.dumps, values))

    before, random = outcome(saved(squares)), Random(f"{squares}{form}{one_list}")
    for _ in range(19):
        changed = json.loads(json.dumps(squares))
        row = random.choice(random.choice(changed))
        place, slip = random.randrange(len(row)), random.choice([77, None, True, "oops", [], 2.5])
        row[place : place + random.randrange(2)] = [slip] * random.choice([1, len(row)])
        assert_noticed(before, outcome(saved(changed)), 1)
