import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzynb.widgets.settings import Auto, Choice, Setting, Slider, Span, Switch, apply_changes

DECLARED = {
    "k": Slider("k", 3, "k", (1, 9, 1)),
    "q": Slider("q", "auto", "q", (1.05, 5.0, 0.05), auto=Auto()),
    "init": Choice("init", "a", "init", ["a", "b"]),
    "field": Switch("field", True, "field"),
    "start": Setting(
        "start", reset_by=("k",), implies=lambda rows: {"k": len(rows)} if rows else {}
    ),
}
DEFAULTS = {name: setting.default for name, setting in DECLARED.items()}


def test_a_change_resets_and_implies_the_settings_that_depend_on_it():
    started = apply_changes(DECLARED, DEFAULTS, {"start": np.array([[0], [1]])})
    assert started == DEFAULTS | {"start": [[0], [1]], "k": 2}
    assert apply_changes(DECLARED, started, {"k": 2, "q": 2})["start"] == [[0], [1]]
    assert apply_changes(DECLARED, started, {"k": 4})["start"] is None
    assert apply_changes(DECLARED, DEFAULTS, started) == started


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"k": 2.5}, "k must be a whole number"),
        ({"q": "high"}, "q must be a finite number"),
        ({"init": "c"}, "init must be one of"),
        ({"field": "no"}, "field must be True or False"),
        ({"radius": 1}, "No setting is named"),
    ],
)
def test_an_invalid_change_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        apply_changes(DECLARED, DEFAULTS, changes)


def test_stops_have_no_rounding_error():
    assert Span(0.1, 0.7, 0.1).list_stops() == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]


@given(value=st.floats(-20, 20))
def test_a_widened_span_covers_the_value_and_keeps_its_stops(value):
    span = Span(1.05, 5.0, 0.05)
    widened = span.widen(value)
    assert widened.low - 1e-9 <= value <= widened.high + 1e-9
    assert set(span.list_stops()) <= set(widened.list_stops())
