from random import Random

import numpy as np
import pytest

from famous import all_of_order_4
from magicenum import Problem, TooLargeError, squares
from magicenum.control import Control
from magicenum.verbs.filler.setter import Setter


def all_of_order_3():
    return list(map(tuple, squares(3).reshape(-1, 9).tolist()))


@pytest.mark.parametrize("givens", [None, 3, 4, 9, 16])
def test_exactly_one_of_all_squares_fits_each_puzzle(givens):
    table = all_of_order_4().reshape(-1, 16)
    answers = (tuple(table[row].tolist()) for row in Random(1).sample(range(len(table)), len(table)))
    assert len(table) == 7040
    setter = Setter(Problem(4), givens, Random(2), Control())
    for _ in range(3):
        answer, shown = setter.make(answers)
        cells = list(shown)
        assert table[(table[:, cells] == np.array(answer)[cells]).all(axis=1)].tolist() == [list(answer)]
        assert len(shown) == givens if givens else len(shown) <= 7


def test_puzzles_differ_until_there_are_no_more():
    answers = all_of_order_3()
    setter = Setter(Problem(3), 9, Random(0), Control())
    assert sorted(setter.make(iter(answers)).answer for _ in answers) == sorted(answers)
    with pytest.raises(TooLargeError, match="only 8 different"):
        setter.make(iter(answers))


def test_too_few_givens_report_the_fewest_reached():
    with pytest.raises(TooLargeError, match="fewest reached was 2"):
        Setter(Problem(3), 1, Random(0), Control()).make(iter(all_of_order_3()))
