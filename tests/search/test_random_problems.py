"""Random small problems, aimed at where symmetry meets clues and repeats: every kernel must match brute force."""

import warnings
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import magicenum as me
from brute_force import Case, solutions, standard_forms
from famous import all_of_order_4
from magicenum._native import instruction_set
from magicenum.algebra.system import prepare
from magicenum.compiler import build, lanes
from magicenum.compiler.emit import emit
from magicenum.compiler.holding import Style
from magicenum.compiler.orders import random_order
from magicenum.compiler.pipeline import Compiler
from magicenum.control import Stop
from magicenum.engines.images import Expander
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.model.errors import Impossible


@st.composite
def cases(draw):
    """Rules are drawn around a planted square, so that most problems have solutions."""
    kind = draw(st.sampled_from(["normal", "normal", "pool", "pool", "listed", "repeats", "few values"]))
    if kind in ("normal", "few values"):
        order, planted = 4, all_of_order_4()[draw(st.integers(0, 7039))].ravel()
        family = draw(st.sampled_from(["magic", "magic", "magic", "pandiagonal", "associative"]))
        planted = planted if kind == "normal" else (planted - 1) // 4
        values = sorted(planted.tolist())
    else:
        order, family = 3, draw(st.sampled_from(["magic", "semimagic", "associative"]))
        a, b = (1, draw(st.integers(3, 5))) if kind == "pool" else (draw(st.integers(0, 2)), draw(st.integers(1, 2)))
        planted = np.array([-b, a + b, -a, b - a, 0, a - b, a, -a - b, b])
        extra = draw(st.lists(st.integers(-9, 9), max_size=5))
        values = [*planted.tolist(), *extra, *([-value for value in extra] if draw(st.booleans()) else [])]
        values = sorted(values if kind == "listed" else set(values))[-12 if kind == "repeats" else None :]
        far = draw(st.sampled_from([[], [], [30], [200]])) if kind != "repeats" else []
        scale, shift = draw(st.sampled_from([(1, 0), (1, 10), (3, -7)]))
        planted, values = planted * scale + shift, [value * scale + shift for value in values + far]
    case = Case(order, family, values, repeats=kind == "repeats")
    if order == 3 and (case.repeats or draw(st.booleans())):
        case.total = int(planted[:3].sum())

    grid = np.arange(order**2).reshape(order, order)
    images = [turn.ravel() for turn in (grid, grid.T, grid[::-1], grid[::-1, ::-1], grid[::-1, ::-1].T)]
    cells = st.integers(0, order**2 - 1)
    for cell in draw(st.lists(cells, max_size=2, unique=True)):
        pair = {cell, int(draw(st.sampled_from(images))[cell])}
        some = {int(planted[one]) for one in pair} | set(draw(st.lists(st.sampled_from(values), max_size=6)))
        some |= {values[0] + values[-1] - value for value in some} if draw(st.booleans()) else set()
        case.clues |= dict.fromkeys(pair, sorted(some))
    for _ in range(draw(st.integers(0, 2))):
        terms = draw(st.dictionaries(cells, st.sampled_from([1, 1, -1, 2, 3]), min_size=1, max_size=3))
        if draw(st.booleans()):
            image = draw(st.sampled_from(images))
            terms |= {int(image[cell]): coefficient for cell, coefficient in terms.items()}
        case.equations.append((terms, int(sum(k * planted[cell] for cell, k in terms.items()))))
    return case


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


@settings(max_examples=40)
@given(cases(), st.booleans())
def test_sorting_block_by_block_matches_brute_force(case, unique):
    expected = solutions(case)
    expected = list(map(list, standard_forms(case, expected))) if unique else expected.tolist()
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
        patch.setattr("magicenum.search.stream.BYTES_SORTED_AT_ONCE", 0)
        patch.setattr("magicenum.compiler.pipeline.SQUARES_PER_BLOCK", 4)
        assert me.squares(case.problem(), sort=True, unique=unique).reshape(-1, case.order**2).tolist() == expected


def collect(count):
    collected = []

    @settings(max_examples=count)
    @given(cases())
    def gather(case):
        collected.append(case)

    gather()
    return collected


@pytest.mark.parametrize("count", [40, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["sorted list", "masks", "narrow lanes", "wide lanes"])
def test_compiled_kernels_match_brute_force(kind, count, tmp_path, monkeypatch):
    """All the kernels go into one module, under random loop orders as well as planned ones."""
    style = Style(masks=kind != "sorted list", lanes="lanes" in kind)
    if style.lanes and instruction_set() != "avx2":
        pytest.skip("this CPU has no vector kernels")
    monkeypatch.setattr("magicenum.compiler.plan.FEWEST_NODES_IN_LANES", 0)
    plans, expected = {}, {}
    for number, case in enumerate([*collect(count), Case(3, "magic", [*range(1, 12), 60])]):
        system = prepare(case.problem())
        if not isinstance(system, Impossible) and (kind != "narrow lanes" or system.pool.highest <= 32):
            compiler = Compiler(system, masks=style.masks)
            plan = compiler.plan(random_order(system, number)) if number % 2 else compiler.best_plan()
            if style.lanes and not (compiler.masks and lanes.lower_to_lanes(plan._replace(cut=number % 3), 64)):
                continue
            plans[f"case{number}"] = plan._replace(cut=min(number % 3, len(plan.levels)))
            expected[f"case{number}"] = solutions(case).tolist()
    if kind == "wide lanes":
        plans["wide"] = Compiler(prepare(me.Problem(3, values=[*range(1, 10), 60]))).best_plan()
    name = f"{kind.replace(' ', '_')}_{count}"
    monkeypatch.setitem(build.FLAGS, "portable", ["-O0"])
    monkeypatch.setitem(build.FLAGS, "avx2", [*build.FLAGS["avx2"], "-O0"])
    library = build._compile(tmp_path, name, emit(plans, style), style, build.c_compiler())
    kernels = build._import_module(name, library).KERNELS

    assert sum(map(bool, expected.values())) >= 6
    for label, squares in expected.items():
        plan = plans[label]
        engine, expander = LoopKernel(plan, kernels[label], style), Expander(plan.group, plan.pool, unique=False)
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
