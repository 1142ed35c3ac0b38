from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from magicenum.formats.numerals import Notation, notation_of, numeral_of_float, parse_numeral


@pytest.mark.parametrize(
    ("cells", "value", "text"),
    [
        ("8 -1", "-3", "-3"),
        ("8.0 1.0", "3", "3"),
        ("8 −1", "-3/2", "−3/2"),
        ("0.8 1", "3/2", "1.5"),
        ("0.8 1", "2", "2"),
        ("0.50 0.25", "2", "2.00"),
        ("0,8 0,6", "-1/40", "-0,025"),
        ("0.8 0.6", "1/3", "1/3"),
        ("2/3 1/2", "5/4", "5/4"),
        ("1½ ¾", "9/4", "2¼"),
    ],
)
def test_answers_are_written_as_the_clues_are(cells, value, text):
    assert notation_of(map(parse_numeral, cells.split())).write(Fraction(value)) == text


@given(st.fractions(), st.sampled_from([Notation(), Notation(".", 2), Notation(None, 0, "−", True)]))
def test_what_is_written_is_read_back(value, notation):
    assert parse_numeral(notation.write(value)) == value


@pytest.mark.parametrize(
    ("value", "meant"), [(0.1, "1/10"), (0.1 + 0.2, "3/10"), (5 / 12, "5/12"), (-2.0, "-2"), (1e-7, "1/10000000")]
)
def test_a_float_is_the_number_that_was_meant(value, meant):
    assert numeral_of_float(value) == Fraction(meant)
