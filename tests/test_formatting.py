import math

from hypothesis import given
from hypothesis import strategies as st

from fuzzynb.formatting import format_distinctly


@given(
    limit=st.floats(1e-3, 1e3),
    difference=st.floats(1e-9, 1) | st.floats(-0.5, -1e-9),
    notation=st.sampled_from("fg"),
)
def test_the_texts_compare_as_the_numbers_do(limit, difference, notation):
    value_text, limit_text = format_distinctly(limit * (1 + difference), limit, 2, notation)
    assert (float(value_text) - float(limit_text)) * difference > 0


def test_digits_are_added_only_where_they_are_needed():
    assert format_distinctly(3.5032, 3.5) == ("3.503", "3.500")
    assert format_distinctly(64.7, 65, 0) == ("64.7", "65.0")
    assert format_distinctly(4.5, 3.4) == ("4.50", "3.40")
    assert format_distinctly(0.1 + 0.2, 0.3) == ("0.30", "0.30")
    assert format_distinctly(math.nan, 1) == ("nan", "1.00")
    assert format_distinctly(math.inf, 1) == ("inf", "1.00")
