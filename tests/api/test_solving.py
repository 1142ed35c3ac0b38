import io
import re
import threading
from fractions import Fraction
from itertools import chain, product
from random import Random

import numpy as np
import pytest
import sympy

import magicenum as me
from construct.properties import belongs
from famous import all_of_order_4
from magicenum.engines.players import News
from magicenum.engines.propagate import solver
from magicenum.verbs.filler import readings, tidy


def rows(text):
    return [[None if cell == "_" else cell for cell in row.split()] for row in text.split("|")]


def lines(square):
    square = np.array(square, object)
    return [*square, *square.T, square.diagonal(), square[::-1].diagonal()]


def assert_answers(solution, puzzle):
    assert {sum(line) for line in lines(solution.square)} == {solution.sum}
    for given, found in zip(np.ravel(np.array(puzzle, object)), solution.square.ravel().tolist(), strict=True):
        assert given is None or Fraction(given) == found


def blanked(square, generator, givens):
    shown = generator.sample(range(np.size(square)), givens)
    cells = [value if cell in shown else None for cell, value in enumerate(np.ravel(square).tolist())]
    return np.array(cells, object).reshape(np.shape(square)).tolist(), shown


@pytest.mark.parametrize(
    ("puzzle", "answer", "total", "values"),
    [
        ("8 _ 6|_ _ _|_ _ _", "8 1 6|3 5 7|4 9 2", "15", "normal"),
        ("9 _ 7|_ 6 _|_ _ _", "9 2 7|4 6 8|5 10 3", "18", "distinct"),
        ("_ 0 _|_ _ _|6 _ 2", "14 0 10|4 8 12|6 16 2", "24", "distinct"),
        ("-1 _ -3|_ -4 _|_ _ _", "-1 -8 -3|-6 -4 -2|-5 0 -7", "-12", "distinct"),
        ("−1 _ −3|_ −4 _|_ _ _", "-1 -8 -3|-6 -4 -2|-5 0 -7", "-12", "distinct"),
        ("0.8 _ 0.6|_ 0.5 _|_ _ _", "0.8 0.1 0.6|0.3 0.5 0.7|0.4 0.9 0.2", "1.5", "any"),
        ("2/3 _ 1/2|_ 5/12 _|_ _ _", "2/3 1/12 1/2|1/4 5/12 7/12|1/3 3/4 1/6", "5/4", "any"),
        ("1 2 3|4 _ _|_ _ _", "1 2 3|4 2 0|1 2 3", "6", "any"),
        ("1 2 4|_ _ _|_ _ _", "1 2 4|16/3 7/3 -2/3|2/3 8/3 11/3", "7", "any"),
        ("7 _|_ _", "7 7|7 7", "14", "any"),
    ],
)
def test_answers_are_in_the_puzzles_notation(puzzle, answer, total, values):
    solution = me.solve(rows(puzzle))
    assert [list(map(str, row)) for row in solution.square.tolist()] == rows(answer)
    assert (str(solution.sum), solution.values, solution.only) == (total, values, True)


def test_order_3_matches_every_square_in_a_box():
    """Any square of order 3 is c + aA + bB. Two clues leave a line of them, and the box holds several on it."""
    a, b, c = (np.array(part)[:, None] for part in zip(*product(range(-20, 21), repeat=3), strict=True))
    every = c + a * np.array([0, 1, -1, -1, 0, 1, 1, -1, 0]) + b * np.array([-1, 1, 0, 1, 0, -1, 0, -1, 1])
    ordered = np.sort(every, axis=1)
    kinds = {"normal": (ordered == np.arange(1, 10)).all(axis=1), "distinct": np.diff(ordered).all(axis=1)}
    generator, seen = Random(0), set()
    for _ in range(150):
        puzzle, shown = blanked(
            np.reshape([generator.randint(1, 9) for _ in range(9)], (3, 3)), generator, generator.choice([2, 3, 3, 4])
        )
        fits = (every[:, shown] == np.ravel(puzzle)[shown].astype(int)).all(axis=1)
        solution = me.solve(puzzle)
        seen.add((solution.values, solution.only))
        if reading := next((name for name, kind in kinds.items() if (fits & kind).any()), None):
            assert (solution.values, solution.only) == (reading, (fits & kinds[reading]).sum() == 1), puzzle
            assert len(set(solution.square.ravel())) == 9 and solution.square.dtype == np.int64
        else:
            assert solution.values in ("any", None), puzzle
            assert solution or not fits.any()
        if solution:
            assert_answers(solution, puzzle)
    assert seen == {*product(["normal", "distinct", "any"], [True, False]), (None, None)}


def test_order_4_matches_the_list_of_all_squares():
    table, generator, seen = all_of_order_4().reshape(-1, 16), Random(1), set()
    for _ in range(60):
        puzzle, shown = blanked(generator.choice(table).reshape(4, 4), generator, generator.randint(2, 7))
        fits = table[(table[:, shown] == np.ravel(puzzle)[shown].astype(int)).all(axis=1)].tolist()
        solution = me.solve(puzzle)
        assert (solution.values, solution.only) == ("normal", len(fits) == 1)
        assert solution.square.ravel().tolist() in fits
        seen.add(solution.only)
    assert seen == {True, False}


def test_other_numbers_match_linear_algebra():
    generator, seen = Random(2), set()
    for _ in range(40):
        order = generator.choice([4, 5])
        numbers = [Fraction(generator.randint(20, 90), generator.choice([1, 1, 1, 1, 1, 4])) for _ in range(order**2)]
        puzzle, _ = blanked(
            np.reshape(numbers, (order, order)), generator, order * (order - 2) + generator.randint(-2, 1)
        )
        cells = [sympy.Dummy() if cell is None else sympy.Rational(cell) for cell in np.ravel(puzzle)]
        first, *others = map(sum, lines(np.reshape(cells, (order, order))))
        found = sympy.linsolve([first - other for other in others], [cell for cell in cells if cell.is_Symbol])
        solution = me.solve(puzzle)
        assert solution.only == (not found.free_symbols if found else None), puzzle
        seen.add(solution.only)
        if solution:
            assert_answers(solution, puzzle)
    assert seen == {True, False, None}


@pytest.mark.parametrize("seconds", [0.8, 0], ids=["by searching", "by algebra"])
@pytest.mark.parametrize(("order", "family"), [(4, "magic"), (5, "pandiagonal"), (6, "magic"), (8, "compact")])
def test_one_of_infinitely_many_has_distinct_whole_numbers(monkeypatch, seconds, order, family):
    monkeypatch.setattr(tidy, "_SECONDS_PER_KIND", seconds)
    puzzle, _ = blanked(3 * me.make(order, family=family) + 100, Random(3), 3)
    solution = me.solve(puzzle, family)
    assert (solution.values, solution.only, len(set(solution.square.ravel()))) == ("distinct", False, order**2)
    assert_answers(solution, puzzle)
    assert belongs(solution.square.tolist(), family)


@pytest.mark.parametrize(
    ("puzzle", "total", "numbers"),
    [
        ("_ _ _|_ _ _|_ _ _", 30, range(6, 15)),
        ("40 _ _|_ 25 _|_ _ _", None, range(5, 50, 5)),
        ("20 _ _ 17|_ _ _ _|_ _ _ _|_ _ _ 5", None, range(5, 21)),
    ],
)
def test_evenly_spaced_numbers_are_preferred(puzzle, total, numbers):
    square = me.solve(rows(puzzle), sum=total).square
    assert sorted(square.ravel()) == list(numbers)


def test_a_birthday_square_has_no_negative_number():
    assert me.solve("22 12 18 87/_ _ _ _/_ _ _ _/_ _ _ _").square.min() > 0


def test_large_numbers_stay_exact():
    big = 10**40
    assert me.solve([[big + 9, None, big + 7], [None, big + 6, None], [None] * 3]).square[2, 1] == big + 10
    with pytest.raises(me.InputError, match="100 digits"):
        me.solve([[10**100, None], [None, None]])


def test_listed_values_are_the_only_ones_tried():
    puzzle = "9 _ _/_ _ 8/_ _ _"
    solution = me.solve(puzzle, values="2..10")
    assert (solution.values, solution.only, solution.square[0].tolist()) == ("listed", True, [9, 2, 7])
    assert not me.solve(puzzle, values="3..11", sum=22)
    assert "9 does not go with" in me.solve(puzzle, values="10..20").verdict
    assert "1.5 does not go with" in me.solve(puzzle, values="2..10", sum=1.5).verdict
    assert me.solve("8 _ _/_ 5 _/_ _ _", values="any").values == "distinct"


def test_a_family_that_is_not_linear_keeps_to_its_values():
    assert "--values" in me.solve("9 _ 7/_ 6 _/_ _ _", "bimagic").verdict
    with pytest.raises(me.InputError, match="list of values"):
        me.solve("9 _ 7/_ 6 _/_ _ _", "bimagic", values="any")


@pytest.mark.parametrize(
    ("puzzle", "reason"),
    [
        ("8 1 6/3 5 8/4 9 _", "row 1 makes the sum 15, but row 2 adds up to 16, not 15"),
        ("8 1 6/3 _ 8/_ 9 _", "row 1 makes the sum 15 and r2c2 must be 4, but column 2 adds up to 14, not 15"),
    ],
)
def test_a_misprint_is_named(puzzle, reason):
    solution = me.solve(puzzle)
    assert (bool(solution), solution.square, solution.verdict) == (False, None, f"There is no answer: {reason}.")


def test_only_is_unknown_when_the_proof_is_cut_short(monkeypatch):
    def slow_to_prove(grid, seed, real=solver._searching):
        """The first square comes a second of work before anything else."""
        return chain([News([tuple(me.make(4).ravel().tolist())])], [News()] * 100, real(grid, seed))

    monkeypatch.setattr(solver, "_searching", slow_to_prove)
    one, several = "16 2 3 _/5 11 _ _/_ _ _ _/_ 14 _ _", "16 _ _ _/_ _ _ _/_ _ _ _/_ _ _ _"
    assert (me.solve(one).only, me.solve(several).only) == (True, False)
    monkeypatch.setattr(readings, "RIVAL_SECONDS", 0.1)
    assert me.solve(one).only is None and "cut short" in me.solve(one).verdict


def test_several_puzzles_give_a_list():
    solutions = me.solve(io.StringIO("8 _ 6\n_ _ _\n_ _ _\n\n9 _ 7\n_ 6 _\n_ _ _\n"))
    assert [solution.sum for solution in solutions] == [15, 18]
    assert len(me.solve(me.puzzle(4, size=1, seed=0))) == 1


def test_a_solution_prints_as_a_grid_and_serves_as_an_array():
    solution = me.solve("9 _ 7/_ 6 _/_ _ _")
    assert repr(solution).startswith(" 9  2  7\n 4  6  8\n 5 10  3\nThis is the only answer with distinct whole")
    assert me.check(solution).sum == 18


def test_it_heeds_the_timeout_and_cancel():
    empty, cancel = [[None] * 16] * 16, threading.Event()
    with pytest.raises(me.TimeLimitError):
        me.solve(empty, "trimagic", timeout=0.2)
    with pytest.raises(me.CancelledError):
        me.solve(empty, "trimagic", cancel=cancel, progress=lambda _: cancel.set())


def worked_out(text):
    """The value of the arithmetic that ends a step, and the value that the step gives for it."""
    working, value = re.search(r"(?:: |, so )([-−+×÷ ()0-9./]+) = (\S+)$", text).groups()
    python = re.sub(r"[0-9./]+", lambda number: f"Fraction('{number[0]}')", working)
    return eval(python.translate(str.maketrans("−×÷", "-*/"))), Fraction(value)


@pytest.mark.parametrize(
    ("order", "family", "scale"),
    [
        (3, "magic", 1),
        (3, "magic", Fraction(-1, 12)),
        (4, "magic", 1),
        (4, "most-perfect", -2),
        (5, "magic", 1),
        (5, "associative", 1),
        (5, "concentric", 3),
    ],
)
def test_the_steps_are_true_and_fill_the_grid(order, family, scale):
    generator = Random(4)
    for seed in range(12):
        square = me.complete(order, family, seed=seed).astype(object) * scale
        puzzle, _ = blanked(square, generator, generator.randint(2, order * (order - 2) + 1))
        solution = me.solve(puzzle, family, explain=True)
        for step in solution.steps:
            assert step.value == (solution.sum if step.cell is None else solution.square[step.cell]), step
            assert step.guess == ("guess" in step.text)
            if not (step.guess or re.search("unused|other place|it is", step.text)):
                assert worked_out(step.text) == (step.value, step.value), step
            if step.cell:
                assert puzzle[step.cell[0]][step.cell[1]] is None
                puzzle[step.cell[0]][step.cell[1]] = step.value
        assert puzzle == solution.square.tolist()
        assert solution.only or any(step.guess for step in solution.steps)


def test_what_is_deduced_holds_in_every_square_that_fits():
    table, generator, kinds = all_of_order_4(), Random(5), set()
    for _ in range(60):
        puzzle, shown = blanked(generator.choice(table), generator, generator.randint(3, 6))
        fits = table[(table.reshape(-1, 16)[:, shown] == np.ravel(puzzle)[shown].astype(int)).all(axis=1)]
        for step in me.solve(puzzle, explain=True).steps:
            if step.cell:
                agree = fits[:, *step.cell] == step.value
                assert step.guess or agree.all(), step
                fits = fits[agree]
                kinds.update(re.findall("that fits|other place|take away|guess", step.text))
    assert len(kinds) == 4


def test_the_centre_of_order_3_gives_the_sum():
    first, second, *_ = me.solve("9 _ 7/_ 6 _/_ _ _", explain=True).steps
    assert first.text.endswith("the sum = 3 × r2c2, so 3 × 6 = 18")
    assert (second.text, second.cell, second.uses) == (
        "r1c2 from row 1: 18 − 9 − 7 = 2",
        (0, 1),
        ((0, 0), (0, 1), (0, 2)),
    )
