"""Every verb, on every engine in the list and under every option, must match brute force.

A new engine falls under this by joining the list, and a new kind of rule by joining `random_cases`.
"""

import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import magicenum as me
from brute_force import Case, solutions, standard_forms
from magicenum.engines.base import Request
from magicenum.engines.choose import able_to, refusal
from magicenum.formats.write import SquareWriter
from magicenum.verbs.options import make_settings
from magicenum.verbs.requests import request_for
from magicenum.verbs.stream import write_stream
from plain_expressions import BY_A_CELL
from random_cases import collect
from search.overruns import overrun

pytestmark = pytest.mark.filterwarnings("ignore:Of the 8")

OPTIONS = ["plain", "threads", "shards", "checkpoint", "executor", "all at once"]
NORMAL = [Case(3, "magic", [*range(1, 10)]), Case(3, "semimagic", [*range(1, 10)]), Case(4, "magic", [*range(1, 17)])]
TOP_ROWS = {0: [1], 1: [2], 2: [13], 3: [24], 4: [25], 5: [3], 6: [22], 7: [19]}
OF_ORDER_5 = Case(5, "magic", [*range(1, 26)], clues=TOP_ROWS | {12: [*range(8, 20)]}, equations=[({8: 1, 9: 1}, 21)])
COUNTERS = list(able_to("count", OF_ORDER_5.problem()))
"""The engine for sums that differ meets brute force in test_figures_and_rules.py."""
# Those that take seconds whatever the problem, to compile or to search all of order 5, get only a few.
MOST_CASES = {"loops": 4}


@cache
def solved_cases():
    return [(case, solutions(case)) for case in [*NORMAL, *collect(16)]]


def cases_for(engine, verb, option):
    """Each option gets its own share of the random cases, and `unique` for every other one."""
    cases = solved_cases()
    chosen = cases[: len(NORMAL)] + cases[len(NORMAL) + OPTIONS.index(option) % 2 :: 2]
    taken = [each for each in chosen if engine == "auto" or not refusal(engine, Request(each[0].problem(), verb))]
    if not taken:
        taken = [solved_order_5()]
        if refusal(engine, Request(OF_ORDER_5.problem(), verb)):
            assert verb != "count", "no case suits this engine"
            pytest.skip("this engine only counts")
    for number, (case, squares) in enumerate(taken[: MOST_CASES.get(engine)], OPTIONS.index(option)):
        unique = bool(number % 2)
        yield case.problem(), unique, standard_forms(case, squares) if unique else list(map(tuple, squares.tolist()))


@cache
def solved_order_5():
    return OF_ORDER_5, solutions(OF_ORDER_5)


@contextmanager
def runs(option):
    """The keyword arguments of each of the calls that make up one search. Some of its pieces turn out too long."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(2) as executor,
        pytest.MonkeyPatch.context() as patch,
    ):
        overrun(patch, {0, 2})
        each = {
            "threads": {"threads": 3},
            "checkpoint": {"checkpoint": f"{folder}/saved"},
            "executor": {"executor": executor},
        }
        if option == "all at once":
            each[option] = {"threads": 1, "executor": executor, "checkpoint": f"{folder}/saved-{{shard}}"}
        shards = [(index, 3) for index in range(3)] if option in ("shards", "all at once") else [None]
        yield [each.get(option, {}) | ({"shard": shard} if shard else {}) for shard in shards]


def rows(squares):
    return list(map(tuple, np.reshape(squares, (len(squares), -1)).tolist())) if len(squares) else []


def interrupted_once(patch):
    write = SquareWriter.write

    def write_and_stop(self, batch):
        write(self, batch)
        patch.setattr(SquareWriter, "write", write)
        raise KeyboardInterrupt

    patch.setattr(SquareWriter, "write", write_and_stop)


def streamed(problem, unique, sort, engine, options, patch):
    if "checkpoint" not in options:
        return rows(me.squares(problem, unique=unique, sort=sort, engine=engine, **options))
    output = str(Path(options["checkpoint"]).with_name("squares.npy"))
    interrupted_once(patch)
    for _ in range(2):
        with suppress(KeyboardInterrupt):
            settings = make_settings(**options)
            write_stream(request_for(problem, "stream", settings, unique, engine), sort, settings, output, "npy")
    return rows(np.load(output))


def ways(options):
    """Some engines take seconds whatever the option, and the first and last options cover the others."""
    lengthy = ("loops", "series", "coefficient", "propagate")
    every = [
        pytest.param(engine, option, marks=[pytest.mark.slow] * (engine in lengthy and option in options[1:-1]))
        for engine, option in product(["auto", *COUNTERS], options)
    ]
    return pytest.mark.parametrize(("engine", "option"), every)


every_way = ways(OPTIONS)


@every_way
def test_count(engine, option):
    for number, (problem, unique, expected) in enumerate(cases_for(engine, "count", option)):
        by = number % 3 and not refusal("table" if engine == "auto" else engine, Request(problem, by=BY_A_CELL))
        with runs(option) as calls:
            if by:
                found = (me.count_by(problem, by="c2", unique=unique, engine=engine, **call) for call in calls)
                assert sum(map(Counter, found), Counter()) == Counter(square[1] for square in expected), problem
            else:
                assert sum(me.count(problem, unique=unique, engine=engine, **call) for call in calls) == len(expected)


@every_way
def test_stream(engine, option, monkeypatch):
    for number, (problem, unique, expected) in enumerate(cases_for(engine, "stream", option)):
        sort = number % 3 == 1
        with runs(option) as calls:
            parts = [streamed(problem, unique, sort, engine, call, monkeypatch) for call in calls]
        assert sorted(square for part in parts for square in part) == expected, problem
        assert not sort or all(part == sorted(part) for part in parts), problem


@pytest.mark.parametrize("option", OPTIONS)
def test_sort_by_blocks(option, monkeypatch):
    monkeypatch.setattr("magicenum.run.stream.BYTES_SORTED_AT_ONCE", 0)
    monkeypatch.setattr("magicenum.compiler.pipeline.SQUARES_PER_BLOCK", 40)
    for problem, unique, expected in cases_for("table", "sort", option):
        with runs(option) as calls:
            parts = [streamed(problem, unique, True, "table", call, monkeypatch) for call in calls]
        assert all(part == sorted(part) for part in parts), problem
        assert sorted(square for part in parts for square in part) == expected, problem


@ways(["plain", "threads", "executor"])
def test_sample(engine, option):
    """With 25 draws for each square, the chance that one is missed is negligible."""
    for problem, unique, expected in cases_for(engine, "sample", option):
        with runs(option) as (call,):
            options = {"size": 25 * len(expected) + 1, "seed": 1, "unique": unique, "engine": engine} | call
            if expected:
                assert sorted(set(rows(me.sample(problem, **options)))) == expected, problem
            else:
                with pytest.raises(me.ImpossibleError):
                    me.sample(problem, **options)


@pytest.mark.parametrize(("engine", "option"), [*product(["auto", *COUNTERS], ["plain", "threads"])])
def test_complete(cli, tmp_path, engine, option):
    for problem, unique, expected in cases_for(engine, "stream", option):
        clues = ", ".join(f"{cell} = {list(values)}" for cell, values in problem.clues.items())
        (tmp_path / "problem").write_text(
            f"order = {problem.order}\nfamilies = {list(problem.families)}\nvalues = {list(problem.values)}\n"
            f"repeats = {str(problem.repeats).lower()}\nequations = {list(problem.equations)}\nclues = {{ {clues} }}\n"
            + f"sum = {problem.sum}\n"
            * (problem.sum is not None)
        )
        command = ["complete", "--problem", tmp_path / "problem", "--engine", engine, *["--unique"] * unique]
        command += ["--threads", 3] * (option == "threads")
        assert cli(*command, "--count")[:2] == (0, f"{len(expected)}\n"), problem
        status, out, _ = cli(*command, "--all")
        assert status == (0 if expected else 1)
        assert sorted(tuple(map(int, line.split())) for line in out.splitlines()) == expected, problem
        if not unique:
            one = me.complete(problem)
            assert tuple(one.ravel().tolist()) in expected if expected else one is None
