from itertools import product

import pytest
from sympy.combinatorics import Permutation, PermutationGroup

from famous import all_of_order_4
from magicenum import Problem
from magicenum.algebra.symmetry import Symmetry, has_complement
from magicenum.algebra.system import linear_system
from magicenum.compiler.pipeline import Compiler


@pytest.mark.parametrize(
    ("order", "family", "size"),
    [
        (4, "magic", 32),
        (5, "magic", 32),
        (5, "semimagic", 2 * 120 * 120),
        (4, "pandiagonal", 384),
        (5, "pandiagonal", 28_800),
        (5, "associative", 128),
        (5, "concentric", 2_304),
        (8, "franklin", 32_768),
        (7, "ultramagic", 96),
    ],
)
def test_group_sizes(order, family, size):
    group = Symmetry(linear_system(Problem(order, family))).group([])
    assert group.order == size
    assert PermutationGroup([Permutation(list(p)) for link in group.chain for p in link.transversal]).order() == size


def test_the_group_maps_magic_squares_to_magic_squares():
    squares = all_of_order_4().reshape(-1, 16)
    known = set(map(bytes, squares))
    for permutations in product(
        *(link.transversal for link in Symmetry(linear_system(Problem(4))).group([6, 2]).chain)
    ):
        images = squares
        for permutation in permutations:
            images = images[:, permutation]
        assert set(map(bytes, images)) == known


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, True),
        ({"clues": {"c13": 13}}, True),
        ({"equations": ["c1+c2 = 26"]}, True),
        ({"clues": {"c1": "odd:1..25"}}, True),
        ({"clues": {"c13": 12}}, False),
        ({"clues": {"c1": "1..5"}}, False),
        ({"values": "1..24,30"}, False),
        ({"values": "1..25,1"}, False),
        ({"values": "1..26", "sum": 65}, False),
    ],
)
def test_the_complement_applies_only_when_it_preserves_everything(options, expected):
    assert has_complement(linear_system(Problem(5, **options))) == expected


@pytest.mark.parametrize(("family", "split"), [("magic", 12), ("pandiagonal", None), ("semimagic", None)])
def test_the_complement_splits_only_on_a_cell_that_the_group_fixes(family, split):
    assert Compiler(linear_system(Problem(5, family))).best_plan(most_nodes=1).split == split
