from fractions import Fraction

import pytest

import magicenum as me
from construct.properties import belongs


@pytest.mark.parametrize(
    ("order", "options", "first", "increment"),
    [
        (3, {"sum": 18}, 2, 1),
        (3, {"sum": 0}, -4, 1),
        (3, {"first": 0}, 0, 1),
        (3, {"increment": 5}, 1, 5),
        (4, {"first": 100, "increment": -3}, 100, -3),
        (4, {"sum": 68, "first": 2}, 2, 2),
        (4, {"sum": 64, "increment": 2}, 1, 2),
        (5, {"sum": 325, "first": 5, "increment": 5}, 5, 5),
        (3, {"sum": 1.5}, Fraction(1, 10), Fraction(1, 10)),
        (3, {"first": "1/12", "increment": Fraction(1, 12)}, Fraction(1, 12), Fraction(1, 12)),
        (1, {"sum": 7, "first": 7}, 7, 1),
    ],
)
def test_the_values_take_the_places_of_1_to_n_squared(order, options, first, increment):
    square = me.make(order, **options)
    assert square.tolist() == [[first + (value - 1) * increment for value in row] for row in me.make(order).tolist()]
    assert sum(square[0]) == Fraction(str(options.get("sum", sum(square[0]))))


@pytest.mark.parametrize(
    ("order", "family", "total"),
    [(4, "magic", 35), (4, "magic", 2027), (4, "magic", 10**17 + 1), (5, "pandiagonal", 101), (6, "magic", 1000)],
)
def test_a_sum_that_consecutive_numbers_lack(order, family, total):
    square = me.make(order, family=family, sum=total)
    assert (sum(square[0]), len(set(square.ravel()))) == (total, order**2) and square.min() > 0
    assert belongs(square.tolist(), family)


@pytest.mark.parametrize(
    ("order", "options", "error", "cause"),
    [
        (3, {"sum": 16}, me.ImpossibleError, "try 15 or 18"),
        (4, {"sum": 35, "family": "pandiagonal"}, me.ImpossibleError, "try 34 or 38"),
        (4, {"sum": 35, "method": "euler"}, me.InputError, "nearest sums are 34 and 38"),
        (17, {"sum": 2466}, me.InputError, "nearest sums are 2465 and 2482"),
        (3, {"sum": 20, "first": 1}, me.InputError, "nearest sums are 15 and 27"),
        (3, {"sum": 28, "increment": 2}, me.InputError, "nearest sums are 27 and 30"),
        (3, {"sum": 16, "first": 1, "increment": 1}, me.InputError, "the sum is 15"),
        (3, {"increment": 0}, me.InputError, "same number"),
        (3, {"sum": 15, "first": 5}, me.InputError, "same number"),
        (3, {"first": 2**62}, me.InputError, "64-bit"),
        (3, {"first": 10**5000}, me.InputError, "100 digits"),
        (3, {"first": True}, me.InputError, "must be a number"),
        (3, {"sum": 18, "abc": (1, 3, 5)}, me.InputError, "Lucas"),
        (201, {"increment": 0.5}, me.TooLargeError, "order 200"),
    ],
)
def test_refusals(order, options, error, cause):
    with pytest.raises(error, match=cause):
        me.make(order, **options)
