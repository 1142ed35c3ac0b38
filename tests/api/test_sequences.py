"""Sequences and their formulas, against published figures and brute force."""

import json
import random
import sys
from collections import Counter
from itertools import accumulate, combinations_with_replacement

import numpy as np
import pytest
import sympy

import magicenum as me
from brute_force import Case, solutions, standard_forms
from magicenum.algebra.generating import GeneratingFunction
from magicenum.engines.cone.normaliz import Normaliz
from magicenum.model.problem import restated

pytestmark = pytest.mark.filterwarnings("ignore:Of the 8")

FROM_0 = {"values": "0..", "repeats": True}
MAGIC_4 = me.Problem(4, **FROM_0)
MAGIC_4_FLAGS = (4, "--values", "0..", "--repeats")
SLOW = pytest.mark.slow


@pytest.fixture
def no_normaliz(monkeypatch):
    monkeypatch.setitem(sys.modules, "PyNormaliz", None)


@pytest.mark.parametrize(
    ("problem", "options", "published"),
    [
        (MAGIC_4, {}, {0: 1, 4: 675, 27: 36_151_864}),  # A093199
        (me.Problem(4, "pandiagonal", **FROM_0), {}, {59: 0, 60: 308_481}),  # A014820
        (me.Problem(4, "semimagic", **FROM_0), {}, {3: 2_008, 23: 3_706_873_040}),  # A001496
        (me.Problem(5, "semimagic", **FROM_0), {}, {2: 6_210, 17: 98_137_852_369_965}),  # A003438
        (3, {"over": "largest"}, {8: 0, 9: 8, 50: 15_776}),  # A108576
        (me.Problem(figure="polygon:3,3", values="1.."), {"unique": True}, {55: 5_071}),  # A380853
        (me.Problem(4, "pandiagonal", values="1.."), {"unique": True}, {32: 0, 34: 48}),  # A027567
        pytest.param(me.Problem(5, **FROM_0), {}, {22: 7_213_267_409_435}, marks=SLOW),  # A111158
        pytest.param(me.Problem(6, "semimagic", **FROM_0), {}, {16: 85_604_721_304_213_863_531}, marks=SLOW),  # A003439
    ],
    ids=str,
)
def test_formulas_give_the_published_terms(problem, options, published):
    formula = me.sequence(problem, formula=True, **options).formula
    assert {n: formula(n) for n in published} == published


QUICK_SEEDS = (2, 4, 11, 23, 28)
"""Between them: no squares, an equation, <= and !=, and `unique` with distinct values and with a clue."""
RELATIONS = {"<": np.less, "<=": np.less_equal, "!=": np.not_equal}


def random_case(seed):
    """A problem of order 3 with endless values, and all its squares whose values are among the first."""
    draw = random.Random(seed)
    repeats, least, step = draw.random() < 0.7, draw.randint(-2, 2), draw.choice([1, 1, 2])
    family = draw.choice(["magic", "semimagic"] if repeats else ["magic"])
    values = [least + step * k for k in range(6 if family == "semimagic" else 22)]
    case = Case(3, family, values, repeats)
    if draw.random() < 0.4:
        some = sorted(draw.sample(values[:12], draw.choice([1, 2, 4])))
        case.clues = dict.fromkeys(draw.choice([[0], [4], [0, 8]]), some)
    if draw.random() < 0.3:
        terms = {cell: draw.choice([1, -1, 2]) for cell in draw.sample(range(9), 2)}
        case.equations.append((terms, draw.randint(0, 4)))
    spec = f"{('even:', 'odd:')[least % 2] * (step == 2)}{least}.."
    problem, squares = restated(case.problem(), values=spec), solutions(case)
    if has_inequality := draw.random() < 0.4:
        (one, other), sign, gap = draw.sample(range(9), 2), draw.choice(list(RELATIONS)), draw.randint(0, 2)
        problem = restated(problem, equations=[*problem.equations, f"c{one + 1} {sign} c{other + 1} + {gap}"])
        squares = squares[RELATIONS[sign](squares[:, one], squares[:, other] + gap)]
    unique = not has_inequality and draw.random() < 0.6
    return problem, unique, values, np.reshape(standard_forms(case, squares) if unique else squares, (-1, 9))


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[SLOW] * (seed not in QUICK_SEEDS)) for seed in range(150)])
def test_formulas_and_terms_match_brute_force(seed):
    problem, unique, values, squares = random_case(seed)
    by_sum, by_largest = Counter(squares[:, :3].sum(axis=1).tolist()), Counter(squares.max(axis=1).tolist())
    sums, tops = range(3 * values[0] - 1, values[-1] + 2 * values[0] + 1), range(values[0] - 1, values[-1] + 1)
    for over, wanted, expected in (
        ("sum", sums, [by_sum[n] for n in sums]),
        ("largest", tops, [*accumulate(by_largest[n] for n in tops)]),
    ):
        found = me.sequence(problem, over=over, terms=wanted[-3:], unique=unique, formula=True)
        assert list(found.values()) == expected[-3:], (problem, over)
        assert list(map(found.formula, wanted)) == expected, (problem, over)


def test_the_forms_of_a_formula_agree():
    found = me.sequence(3, terms="0..80", formula=True)
    formula, (t, n) = found.formula, sympy.symbols("t n")
    below = sympy.prod(1 - t**exponent for exponent in formula.denominator)
    series = sum(count * t**power for power, count in found.items())
    assert sympy.Poly(series * below, t).all_coeffs()[::-1][:81] == (formula.numerator + [0] * 81)[:81]
    assert sympy.expand(formula.generating_function * below) == sympy.Poly(formula.numerator[::-1], t).as_expr()
    assert formula.valid_from == 1 and formula.quasi_polynomial.subs(n, 0) != found[0]
    assert [formula.quasi_polynomial.subs(n, k) for k in range(1, 40)] == [found[k] for k in range(1, 40)]
    far = 3 * 10**30
    assert formula(far) == sum(c * far**power for power, c in enumerate(formula.polynomials[far % formula.period]))

    function, _, *cases = formula.format().split("\n")
    assert sympy.simplify(sympy.sympify(function.split(" = ")[1]) - formula.generating_function) == 0
    assert cases.pop() == "a(n) = 0 otherwise"
    for case in cases:
        value, condition = case.removeprefix("a(n) = ").split(" if n mod ")
        modulus, remainders = condition.split(" = ")
        for k in (int(modulus) + int(rest) for rest in remainders.split(", ")):
            assert sympy.sympify(value).subs(n, k) == found[k]


def test_terms_may_begin_below_0_or_far_above():
    low = me.sequence(me.Problem(3, values="-1..", repeats=True), terms="-4..0", formula=True)
    assert (low, low.formula.shift) == ({-4: 0, -3: 1, -2: 0, -1: 0, 0: 5}, -3)
    high = me.sequence(me.Problem(3, values=f"{10**12}..", repeats=True), formula=True).formula
    assert (high.numerator, high.shift, high(3 * 10**12 + 3)) == (low.formula.numerator, 3 * 10**12, 5)


def test_finite_values_give_a_polynomial():
    problem = me.Problem(3, values="0..5", repeats=True)
    formula = me.sequence(problem, formula=True).formula
    assert formula.denominator == []
    assert {n: count for n, count in enumerate(formula.numerator) if count} == me.count_by(problem, by="S")


def test_the_basis_makes_every_square():
    basis = me.sequence(MAGIC_4, basis=True).basis
    assert basis.shape == (20, 4, 4)
    ones, twos = (basis[basis[:, 0].sum(axis=1) == total].reshape(-1, 16) for total in (1, 2))
    made = {*(tuple(a + b) for a, b in combinations_with_replacement(ones, 2)), *map(tuple, twos)}
    case = Case(4, "magic", [0, 1, 2], repeats=True, total=2)
    assert made == set(map(tuple, solutions(case)))
    forms = me.sequence(MAGIC_4, basis=True, unique=True).basis.reshape(-1, 16)
    assert sorted(map(tuple, forms.tolist())) == standard_forms(case, basis.reshape(-1, 16))


@pytest.mark.parametrize(
    ("problem", "over", "terms", "reason"),
    [
        (me.Problem(4, values="1.."), "sum", {33: 0, 34: 7_040}, "with distinct values"),
        (me.Problem(3, "latin", values="1.."), "largest", {2: 0, 3: 12}, "the latin family"),
        (me.Problem(3, values="primes:2.."), "sum", {176: 0, 177: 8}, "evenly spaced"),
    ],
    ids=str,
)
def test_terms_come_where_there_is_no_formula(problem, over, terms, reason):
    heard = {}
    with pytest.warns(UserWarning, match=f"No formula is in reach: .*{reason}"):
        found = me.sequence(
            problem, over=over, terms=range(min(terms), max(terms) + 1), formula=True, on_term=heard.__setitem__
        )
    assert found == heard == terms and found.formula is None
    with pytest.raises(me.MagicEnumError, match=reason):
        me.sequence(problem, over=over, formula=True)


def test_a_wrong_formula_is_never_shown(monkeypatch):
    wrong = GeneratingFunction((1, 4, 18, 36, 51), (1, 1, 1, 1, 2, 2, 2, 2))
    monkeypatch.setattr(Normaliz, "functions", lambda *_: [wrong])
    with pytest.raises(me.EnvironmentFailure, match=r"gives 676 at 4, but the \w+ engine counts 675"):
        me.sequence(MAGIC_4, terms="0..1000")


def test_without_normaliz_the_terms_still_come(cli, no_normaliz):
    assert cli("sequence", 3, "--over", "largest", "--terms", "1..50").out.endswith("\n50 15776\n")
    for flag in ("--formula", "--basis"):
        status, out, err = cli("sequence", *MAGIC_4_FLAGS, "--terms", "0..3", flag)
        assert (status, out) == (4, "") and "pip install PyNormaliz" in err
    assert cli("count", *MAGIC_4_FLAGS, "--sum", 4)[:2] == (0, "675\n")
    assert "pip install PyNormaliz" in cli("count", *MAGIC_4_FLAGS, "--sum", 10**6).err


def test_the_command(cli):
    assert cli("sequence", *MAGIC_4_FLAGS, "--terms", "0..3") == (0, "0 1\n1 8\n2 48\n3 200\n", "")
    lines = cli("sequence", *MAGIC_4_FLAGS, "--terms", 4, "--formula", "--basis").out.splitlines()
    assert lines[0] == "4 675" and len(lines) == 24 and all(line.startswith("# ") for line in lines[1:])
    record = json.loads(cli("sequence", 3, *MAGIC_4_FLAGS[1:], "--terms", "2..3", "--formula", "--json").out)
    assert record == {
        "terms": {"2": 0, "3": 5},
        "numerator": [1, 0, 0, 2, 0, 0, 1],
        "denominator": [3, 3, 3],
        "shift": 0,
        "period": 3,
        "valid_from": -2,
        "polynomials": [["1", "2/3", "2/9"], ["0"] * 3, ["0"] * 3],  # MacMahon
    }
    latex = cli("sequence", 3, *MAGIC_4_FLAGS[1:], "--formula", "--format", "latex").out
    assert r"\frac{1 + 2 t^{3} + t^{6}}{(1 - t^{3})^{3}}" in latex
    assert r"\frac{2 n^{2} + 6 n + 9}{9} & n \equiv 0 \pmod{3}" in latex


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("3", "Say which terms"),
        ("3 --terms 5..2", "run backwards"),
        ("3 --terms 5..", "rising range"),
        ("3 --terms 0..99999999999999999999999", "the limit"),
        ("3 --terms 0..5 --sum 15", "no --sum"),
        ("3 --terms 0..5 --values any", "list of values"),
        ("3 --terms 0..5 -f latin", "no magic sum"),
        ("3 --terms 0..5 --format latex", "--formula"),
        ("3 --basis", "sum of any two squares"),
        ("3 --basis --values 0.. --repeats --clue c1=2", "sum of any two squares"),
    ],
)
def test_bad_input(cli, arguments, words):
    status, out, err = cli("sequence", *arguments.split())
    assert (status, out) == (2, "") and words in err


def test_a_sum_that_bounds_no_cell_is_refused():
    with pytest.raises(me.InputError, match="does not bound every cell"):
        me.sequence(me.Problem(shape=[3], family=[], equations="c1 + c2 = S", **FROM_0), formula=True)


def test_repeats_without_values_get_a_note(cli):
    assert cli("count", 3, "--repeats", "--sum", 6).err.startswith("magicenum: The values are 1..9;")
    assert "The values are 1..;" in cli("sequence", 3, "--repeats", "--terms", 6).err
    for flags in (["--repeats", "-q"], ["--repeats", "--values", "1..9"], []):
        assert cli("count", 3, "--sum", 15, *flags).err == ""
