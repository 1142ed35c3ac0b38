"""Doubles hold the kernel's sums only just. Residues that are all large and of one sign show any overflow."""

import math

import numpy as np
import pytest

import magicenum as me
from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.coefficient.method import Workspace
from magicenum.engines.coefficient.modular import primes_for
from magicenum.engines.coefficient.tables import SignLayout
from magicenum.engines.coefficient.witness import require_exact_kernel

(PRIME,) = primes_for(1, 1)


@pytest.fixture(params=_native.usable_instruction_sets())
def kernel(request, monkeypatch):
    monkeypatch.setattr(_native, "instruction_set", lambda: request.param)
    return _native.load("coefficient")


def large(lane):
    return PRIME // 2 - 2 * lane**5 * 1_000_003 - 1


def centred(residue):
    return (residue + PRIME // 2) % PRIME - PRIME // 2


def symmetric_factor(signs, degree, power, workspace):
    """In terms of y = (1 - x) / 2, every coefficient up to the degree is large."""
    layout, half = SignLayout(signs, 0), pow(2, -1, PRIME)
    sizes = range(degree + 1)
    in_x = [(-1) ** j * sum(math.comb(signs - j, size - j) * half**size for size in sizes[j:]) for j in sizes]
    rows = [[centred(each * large(lane)) for lane in range(workspace.lanes)] for each in in_x]
    table = np.repeat(np.array(rows, float), [math.comb(signs, size) for size in sizes], axis=0)
    scratch = workspace.vectors(degree, layout.scratch_rows(degree, 1, 0))
    return degree, 1, power, np.zeros((0, 1), np.int32), np.zeros(0), table, scratch


@pytest.mark.parametrize(
    ("signs", "dense", "shape"), [(20, 7, [(3, 1), (7, 3)]), (17, 7, [(8, 4)]), (12, 4, [(2, 2), (5, 1), (4, 2)])]
)
def test_the_sum_over_signs(kernel, signs, dense, shape):
    workspace, sums = Workspace(), np.zeros(kernel.LANES)
    factors = [symmetric_factor(signs, degree, power, workspace) for degree, power in shape]
    kernel.patterns(factors, signs, dense, [PRIME], True, sums, Stop())
    total = sum(
        (-1) ** minuses
        * math.comb(signs, minuses)
        * math.prod(sum(math.comb(minuses, size) for size in range(degree + 1)) ** power for degree, power in shape)
        for minuses in range(signs + 1)
    )
    expected = [total * large(lane) ** sum(power for _, power in shape) % PRIME for lane in range(kernel.LANES)]
    assert [int(each) % PRIME for each in sums] == expected and all(expected)


@pytest.mark.parametrize("terms", [1, 9, 48, 49, 252])
@pytest.mark.parametrize("sign", [1, -1])
def test_long_sums_of_products(kernel, terms, sign):
    row, sums = np.array([[[large(lane) for lane in range(kernel.LANES)]] * terms], float), np.zeros(kernel.LANES)
    kernel.permanents(row, sign * row, np.zeros((1, 2), np.int32), np.zeros((1, terms, 2), np.int32), PRIME, sums)
    assert [int(each) % PRIME for each in sums] == [sign * terms * large(k) ** 2 % PRIME for k in range(kernel.LANES)]


@pytest.mark.parametrize("loop", ["paths", "permanents", "patterns"])
def test_a_kernel_that_gives_only_zeros_gives_no_count(kernel, loop, monkeypatch):
    require_exact_kernel(PRIME, Workspace())
    monkeypatch.setattr(kernel, loop, lambda *_: None)
    with pytest.raises(me.EnvironmentFailure, match="not exact"):
        me.count(5, "associative", engine="coefficient")
