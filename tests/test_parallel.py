import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import fuzzynb as fz
from fuzzynb import parallel


@pytest.mark.parametrize("name", ["FuzzyCMeans", "GustafsonKessel", "GathGeva", "RoughKMeans"])
def test_results_do_not_depend_on_the_thread_count(monkeypatch, name):
    X = np.random.default_rng(0).normal(size=(70_000, 3)) + np.arange(70_000)[:, None] % 4 * 3
    models = []
    for count in (1, 2, 3):
        monkeypatch.setattr(parallel, "count_threads", lambda count=count: count)
        models.append(getattr(fz, name)(4, random_state=0).fit(X))
    for model in models[1:]:
        assert_array_equal(model.center_history_, models[0].center_history_)
        assert_array_equal(model.memberships_, models[0].memberships_)


@pytest.mark.parametrize(("item_count", "expected_threads"), [(3, 1), (40, 2)])
def test_only_enough_work_starts_a_thread(monkeypatch, item_count, expected_threads):
    monkeypatch.setattr(parallel, "count_threads", lambda: 2)
    results = parallel.map_in_threads(lambda i: (i, threading.get_ident()), range(item_count))
    items, threads = zip(*results, strict=True)
    assert items == tuple(range(item_count))
    assert len(set(threads)) == expected_threads


def test_the_thread_count_obeys_its_limits(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with threadpool_limits(8):
        assert parallel.count_threads() == 3
    with threadpool_limits(1):
        assert parallel.count_threads() == 1
    monkeypatch.setattr(sys, "platform", "emscripten")
    assert parallel.count_threads() == 1
