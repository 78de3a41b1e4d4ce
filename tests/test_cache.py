"""The cache that estimators and explorers share."""

import pickle
from unittest.mock import Mock

import pytest

from fuzzynb.cache import Cache


@pytest.mark.parametrize("value", [7, None])
def test_a_value_is_computed_once_for_equal_keys(value):
    cache = Cache()
    compute = Mock(return_value=value)
    assert cache.get_or_compute("fit", compute, key=[1, 2]) == value
    assert cache.get_or_compute("fit", compute, key=[1, 2]) == value
    assert compute.call_count == 1


def test_only_the_latest_key_of_a_name_is_stored():
    cache = Cache()
    compute = Mock(side_effect=["first", "second", "third"])
    values = [cache.get_or_compute("fit", compute, key) for key in (1, 2, 1)]
    assert values == ["first", "second", "third"]


def test_names_are_independent():
    cache = Cache()
    cache.get_or_compute("graph", lambda: "edges")
    cache.get_or_compute("fit", lambda: "model", key=2)
    assert cache.get_entry("graph") == (None, "edges")
    assert cache.get_entry("fit") == (2, "model")
    assert cache.get_entry("scene") is None


def test_a_failed_computation_keeps_the_previous_entry():
    cache = Cache()
    cache.get_or_compute("fit", lambda: "model", key=1)
    with pytest.raises(ValueError, match="invalid"):
        cache.get_or_compute("fit", Mock(side_effect=ValueError("invalid")), key=2)
    assert cache.get_entry("fit") == (1, "model")


def test_a_copy_shares_values_but_changes_independently():
    cache = Cache()
    value = cache.get_or_compute("fit", list, key=1)
    duplicate = cache.copy()
    assert duplicate.get_or_compute("fit", list, key=1) is value
    assert duplicate.get_or_compute("fit", list, key=2) is not value
    assert cache.get_or_compute("fit", list, key=1) is value


def test_pickling_keeps_the_entries():
    cache = Cache()
    cache.get_or_compute("fit", lambda: "model", key=1)
    assert pickle.loads(pickle.dumps(cache)).get_entry("fit") == (1, "model")
