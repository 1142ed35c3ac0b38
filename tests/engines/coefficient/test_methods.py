"""Every method that the planner can offer must be right, and not only the one that it would choose."""

import math
from collections import Counter
from dataclasses import replace

import pytest

import magicenum as me
from brute_force import solutions
from magicenum import _native
from magicenum.algebra.system import linear_system
from magicenum.control import Stop
from magicenum.engines.base import USUAL_MEMORY, Request
from magicenum.engines.coefficient.cases import Cases
from magicenum.engines.coefficient.listing import listed
from magicenum.engines.coefficient.method import Workspace
from magicenum.engines.coefficient.modular import PRIME_LIMIT, SPARE_BITS
from magicenum.engines.coefficient.plan import candidates
from magicenum.engines.coefficient.signs import Signs
from magicenum.engines.coefficient.sweep import SweepMethod
from magicenum.engines.coefficient.sweep_plans import line_sweeps, with_diagram
from magicenum.engines.coefficient.tables import SignLayout
from magicenum.model.errors import Impossible
from random_cases import collect


def cases_of(problem, at_once=False):
    system = linear_system(problem)
    identity = [tuple(range(problem.size))]
    return (
        []
        if isinstance(system, Impossible)
        else list(Cases(Request(problem), system, identity, lambda _: None, at_once))
    )


def count_with(method):
    method.load()
    modulus = math.prod(method.primes)
    count = method.evaluate(range(method.units), Stop(), Workspace()) % modulus
    assert count <= method.bound and not count % method.divisor and max(method.primes) <= PRIME_LIMIT
    assert modulus * method.divisor > method.bound << SPARE_BITS
    return count * method.weight


def kind(method):
    if isinstance(method, SweepMethod):
        frequencies = method.frequencies
        return method.order, "one-sided" if frequencies.one_sided else "two-sided" if frequencies.equations else "exact"
    return type(method.factors[0] if isinstance(method, Signs) else method).__name__


def quick_methods(part, seconds, route=0):
    for method in [
        *listed(part, route),
        *candidates(part, USUAL_MEMORY, route),
        *line_sweeps(part, route, seconds, 10**5),
    ]:
        if method.cost.total_seconds < seconds and (
            ready := with_diagram(method) if isinstance(method, SweepMethod) else method
        ):
            yield ready


def count_every_way(problem, seconds, used, route=0, at_once=False):
    """None if some part has no quick method."""
    total = 0
    for case in cases_of(problem, at_once):
        counts = []
        for part in case.parts:
            found = {(kind(method), count_with(method)) for method in quick_methods(part, seconds, route)}
            used.update(name for name, _ in found)
            if not found:
                return None
            assert len({count for _, count in found}) == 1, (problem, found)
            counts.append(found.pop()[1])
        total += math.prod(counts)
    return total


def rectangle(height, width, pairs=False, sums=None, **rules):
    size = height * width
    lines = [range(row * width, (row + 1) * width) for row in range(height)]
    lines += [range(column, size, width) for column in range(width)]
    lines += [(cell, size - 1 - cell) for cell in range((size + 1) // 2)] * pairs
    doubled = sums or size + 1
    equations = [" + ".join(f"2*c{cell + 1}" for cell in line) + f" = {doubled * len(line)}" for line in lines]
    return me.Problem(shape=[height, width], family=[], equations=equations, **rules)


@pytest.mark.parametrize(("examples", "least"), [(16, 6), pytest.param(40, 15, marks=pytest.mark.slow)])
def test_all_the_methods_match_brute_force(examples, least):
    used, compared = Counter(), 0
    for number, case in enumerate(collect(examples)):
        if len(cases_of(case.problem())) < 6:
            count = count_every_way(case.problem(), 0.02, used, route=number % 2)
            assert count in (None, len(solutions(case))), case
            compared += bool(count)
    assert compared >= least and {"Listed", ("slots", "exact"), ("values", "exact")} <= set(used)


SMALL = [
    (rectangle(3, 5), {"LineFactor", "Listed", ("lines", "one-sided")}),
    (rectangle(3, 4, values="1..13", sums=14), {"LineFactor", ("lines", "one-sided")}),
    (rectangle(3, 7, pairs=True), {"LineFactor"}),
    (rectangle(3, 3, pairs=True, values="1..15", sums=16), {"LineFactor"}),
    (me.Problem(4, "associative", clues={"c2": "1..9"}), {"LineFactor"}),
    (me.Problem(5, "concentric"), {"Block"}),
    (me.Problem(5, "concentric", values="1..29", sum=75, clues={"c2": "1..20"}), {"Block"}),
    (me.Problem(5, "bordered", values="odd:1..49"), {("values", "exact"), ("values", "two-sided")}),
    (me.Problem(4, values="0..5", repeats=True, sum=7), {("slots", "one-sided")}),
    (me.Problem(5, "associative", values="-1..1", repeats=True), {("slots", "two-sided")}),
]
LARGER = [
    (rectangle(3, 5, pairs=True, values="1..19", sums=20), {"LineFactor"}),
    (me.Problem(5, "associative", clues={"c1": 3}), {"LineFactor"}),
]


@pytest.mark.parametrize(
    ("problem", "wanted", "seconds"),
    [*((*each, 0.1) for each in SMALL), *(pytest.param(*each, 0.4, marks=pytest.mark.slow) for each in SMALL + LARGER)],
)
def test_all_the_methods_match_the_loops(problem, wanted, seconds):
    used = Counter()
    assert count_every_way(problem, seconds, used) == me.count(problem, engine="table") > 0
    assert wanted <= set(used)


@pytest.mark.parametrize(
    "problem",
    [
        me.Problem(figure="polygon:3,6"),
        me.Problem(figure="polygon:3,5", values="1..11,14,20", clues={"c2": "1..5"}),
        me.Problem(figure="polygon:4,3", values="odd:-3..15"),
        me.Problem(figure="rectangle:2x3", values="0..6", repeats=True),
        me.Problem(3, "semimagic", values=[*range(6)] * 2, equations="2*c1 + c2 = S + 1"),
        me.Problem(shape=[4], family=[], values="1..9", equations=["c1 + c2 = 2S", "c3 - c4 = 3S - 9"]),
    ],
    ids=range(6),
)
def test_an_unknown_sum_at_once_matches_the_loops(problem):
    assert len(cases_of(problem, at_once=True)) == 1 < len(cases_of(problem))
    assert count_every_way(problem, 0.1, Counter(), at_once=True) == me.count(problem, engine="table") > 0


@pytest.mark.parametrize(("values", "moves"), [("1..12", 12), ("1..11,13", 6)])
def test_reversals_are_used_only_where_they_keep_the_values(values, moves):
    problem = me.Problem(figure="polygon:3,5", values=values)
    ((part,),) = (case.parts for case in cases_of(problem, at_once=True))
    (sweep, *_) = (each for each in candidates(part, USUAL_MEMORY, 0) if kind(each) == ("values", "one-sided"))
    frequencies = sweep.frequencies.with_reversals(part)
    assert len(frequencies.moves) == moves
    assert count_with(with_diagram(replace(sweep, frequencies=frequencies))) == me.count(problem, engine="table")


def test_like_steps_are_merged_without_changing_the_count():
    ((part,),) = (case.parts for case in cases_of(me.Problem(6, values="0..4", repeats=True, sum=4)))
    sweep = min(candidates(part, USUAL_MEMORY, 0), key=lambda each: each.cost)
    merged, plain = (with_diagram(sweep, short_cuts=short_cuts) for short_cuts in (True, False))
    assert merged.diagram.products > plain.diagram.products == 0 and merged.diagram.paths == plain.diagram.paths
    assert count_with(merged) == count_with(plain) == 33_177_456  # OEIS A216039


def lines_for(problem):
    ((part,),) = (case.parts for case in cases_of(problem))
    return min(
        (each for each in candidates(part, USUAL_MEMORY, 0) if kind(each) == "LineFactor"), key=lambda each: each.cost
    )


def test_the_layout_of_the_signs_does_not_matter():
    """Three like rows, as in associative order 7, through every depth of the kernel."""
    method = lines_for(rectangle(7, 5, pairs=True))
    assert [factor.power for factor in method.factors] == [1, 3]
    narrow = replace(method, frequencies=method.frequencies._replace(modulus=3))
    signs = method.layout.signs
    found = {
        count_with(replace(narrow, layout=SignLayout(running, signs - running), bound=2**70))
        for running in range(6, signs + 1)
    }
    assert len(found) == 1 and found != {0}


@pytest.mark.parametrize(
    ("problem", "count"),
    [
        (me.Problem(5, "associative"), 8 * 48_544),
        (me.Problem(5, "concentric"), 8 * 174_240),
        (me.Problem(6, values="0..3", repeats=True, sum=3), 957_936),
    ],
    ids=str,
)
@pytest.mark.parametrize("target", _native.usable_instruction_sets())
def test_every_instruction_set_agrees(monkeypatch, problem, count, target):
    monkeypatch.setattr(_native, "instruction_set", lambda: target)
    assert me.count(problem, engine="coefficient") == count
