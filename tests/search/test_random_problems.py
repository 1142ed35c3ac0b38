"""On random small problems, every kernel must match brute force."""

import warnings
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import magicenum as me
from brute_force import Case, solutions, standard_forms
from famous import all_of_order_4
from magicenum import _native
from magicenum._native.targets import TARGETS
from magicenum.algebra.system import linear_system
from magicenum.compiler import build, lanes
from magicenum.compiler.emit import emit
from magicenum.compiler.holding import Style
from magicenum.compiler.orders import random_order
from magicenum.compiler.pipeline import Compiler
from magicenum.control import Stop
from magicenum.engines.images import Expander
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.model.errors import Impossible
from planted_cases import planted_case
from random_cases import cases, collect


@settings(max_examples=150)
@given(cases())
def test_the_public_functions_match_brute_force(case):
    problem, expected = case.problem(), solutions(case)
    size = case.order**2
    assert me.count(problem) == len(expected)
    assert me.squares(problem, sort=True).reshape(-1, size).tolist() == expected.tolist()
    assert me.count_by(problem, by="c2") == Counter(expected[:, 1].tolist())
    assert me.count_by(problem, by="S") == Counter(expected[:, : case.order].sum(axis=1).tolist())
    with warnings.catch_warnings(action="ignore"):
        classes = standard_forms(case, expected)
        assert me.count(problem, unique=True) == len(classes)
        assert sorted(map(tuple, me.squares(problem, unique=True).reshape(-1, size).tolist())) == classes


@pytest.mark.parametrize("engine", ["auto", "table"])
@pytest.mark.parametrize(
    "equation",
    [({6: 3, 9: 2, 5: 3}, 91), ({0: 2, 12: 3, 15: 2}, 75), ({1: 2, 2: 1, 13: 2}, 41), ({9: -2, 10: -1, 6: -2}, -56)],
)
def test_equations_that_relate_two_cells_through_a_divisor(equation, engine):
    case = Case(4, "magic", [*range(1, 17)], equations=[equation])
    assert me.count(case.problem(), engine=engine) == len(solutions(case)) > 0


def test_huge_coefficients_in_compiled_loops():
    """The first says that c1 <= 13. The second says that c1 < c3, and in 32 bits its products overflow."""
    past_32_bits = me.Problem(3, values="1..40", equations="3000000000c1 + c2 <= 40000000000")
    assert me.count(past_32_bits, engine="loops") == 1816
    squares, wrapping = all_of_order_4(), me.Problem(4, equations="200000000c1 + c2 <= 200000001c3")
    assert me.count(wrapping, engine="loops") == (squares[:, 0, 0] < squares[:, 0, 2]).sum()


@settings(max_examples=40)
@given(cases(), st.booleans())
def test_sorting_block_by_block_matches_brute_force(case, unique):
    expected = solutions(case)
    expected = list(map(list, standard_forms(case, expected))) if unique else expected.tolist()
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
        patch.setattr("magicenum.run.stream.BYTES_SORTED_AT_ONCE", 0)
        patch.setattr("magicenum.compiler.pipeline.SQUARES_PER_BLOCK", 4)
        assert me.squares(case.problem(), sort=True, unique=unique).reshape(-1, case.order**2).tolist() == expected


@pytest.mark.parametrize("count", [40, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["sorted list", "masks", "narrow lanes", "wide lanes"])
def test_compiled_kernels_match_brute_force(kind, count, tmp_path, monkeypatch):
    """All the kernels go into one module, under random loop orders as well as planned ones."""
    style = Style(masks=kind != "sorted list", lanes="lanes" in kind)
    targets = _native.usable_instruction_sets() if style.lanes else ["portable"]
    if not (targets := [name for name in targets if kind != "wide lanes" or TARGETS[name].widest_lane == 64]):
        pytest.skip("this CPU has no lanes of 64 bits")
    monkeypatch.setattr("magicenum.compiler.plan.FEWEST_NODES_IN_LANES", 0)
    plans, expected = {}, {}
    huge = [planted_case("magic", seed, huge=True) for seed in range(count // 5)]
    for number, case in enumerate([*collect(count), Case(3, "magic", [*range(1, 12), 60]), *huge]):
        system = linear_system(case.problem())
        if not isinstance(system, Impossible) and (kind != "narrow lanes" or system.pool.highest <= 32):
            compiler = Compiler(system, masks=style.masks)
            plan = compiler.plan(random_order(system, number)) if number % 2 else compiler.best_plan()
            if style.lanes and not (compiler.masks and lanes.lower_to_lanes(plan._replace(cut=number % 3), 64)):
                continue
            plans[f"case{number}"] = plan._replace(cut=min(number % 3, len(plan.levels)))
            expected[f"case{number}"] = (
                solutions(case).tolist() if type(case) is Case else [*map(list, case.solutions())]
            )
    if kind == "wide lanes":
        plans["wide"] = Compiler(linear_system(me.Problem(3, values=[*range(1, 10), 60]))).best_plan()
    source, kernels, flags = emit(plans, style), {}, dict(build.FLAGS)
    for target in targets:
        name = f"{kind.replace(' ', '_')}_{count}_{target}"
        monkeypatch.setitem(build.FLAGS, _native.instruction_set(), [*flags[target], "-O0"])
        (folder := tmp_path / target).mkdir()
        kernels[target] = build._import_module(name, build._compile(folder, name, source, build.c_compiler())).KERNELS

    assert sum(map(bool, expected.values())) >= 6
    for (label, squares), target in product(expected.items(), targets):
        plan = plans[label]
        engine, expander = (
            LoopKernel(plan, kernels[target][label], style),
            Expander(plan.group, plan.pool, unique=False),
        )
        found, counted = [], 0
        for piece in engine.pieces():
            blocks = []
            engine.run(piece, Stop(), blocks.append)
            found += [
                row for block in blocks for part in expander.expand(block, piece[0] == 0) for row in part.tolist()
            ]
            counted += engine.run(piece, Stop()).found * plan.group.order * (2 - piece[0])
        assert sorted([plan.pool.to_user(value) for value in row] for row in found) == squares, label
        assert counted == len(squares), label
