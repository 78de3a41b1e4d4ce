"""The behaviour that both methods of DensityPeaks share."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from fuzzynb import DensityPeaks, FuzzyArray
from fuzzynb.cluster.density.space import EuclideanSpace
from fuzzynb.data import simulation

each_method = pytest.mark.parametrize("method", ["prominence", "published"])
X, Y = make_blobs(240, centers=[(0, 0), (6, 0), (3, 6)], random_state=0)
IRIS = load_iris().data


def assert_consistent(model, data):
    rows = np.arange(len(model.labels_))
    np.testing.assert_array_equal(model.labels_[model.center_indices_], range(model.n_clusters_))
    assert set(model.labels_) == set(range(model.n_clusters_))
    assert np.isfinite([model.density_, model.delta_, model.gamma_]).all()
    assert 0 < model.cutoff_ < np.inf
    children = rows[model.parent_ >= 0]
    parents = model.parent_[children]
    assert np.all(model.parent_[model.center_indices_] == -1)
    assert np.all(model.density_[parents] >= model.density_[children] * (1 - 1e-9))
    np.testing.assert_array_equal(model.labels_[parents], model.labels_[children])
    np.testing.assert_allclose(model.memberships_.sum(axis=1), 1)
    np.testing.assert_array_equal(model.memberships_.argmax(axis=1), model.labels_)
    np.testing.assert_array_equal(model.predict(data), model.labels_)
    np.testing.assert_allclose(model.predict_proba(data), model.memberships_)


@each_method
@pytest.mark.parametrize("metric", ["auto", "precomputed"])
def test_scikit_learn_conventions(method, metric):
    expected_failures = {
        "check_clustering": "passes points although the estimator asks for distances"
    }
    check_estimator(
        DensityPeaks(method=method, metric=metric),
        expected_failed_checks=expected_failures if metric == "precomputed" else None,
        on_skip=None,
    )


@each_method
@given(st.integers(0, 9999), st.integers(1, 60), st.sampled_from([1, 2, 11]), st.booleans())
def test_any_small_data_gives_exactly_the_requested_clusters(
    method, seed, n_samples, n_features, rounded
):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(n_samples, n_features)).round(0 if rounded else 12)
    model = DensityPeaks(method=method, t=rng.choice([0.001, 0.1, 1]) if seed % 2 else "auto")
    assert_consistent(model.fit(data), data)
    distinct = np.unique(data[::-1] + 0.0, axis=0, return_index=True)[1]
    n_clusters = rng.integers(1, len(distinct), endpoint=True)
    center_rows = n_samples - 1 - rng.permutation(distinct)[:n_clusters]
    for other in (model.retune(n_clusters=n_clusters), model.retune(centers=center_rows)):
        assert other.n_clusters_ == n_clusters
        assert_consistent(other, data)


@each_method
@pytest.mark.parametrize("data", [[[1.0]], [[0], [1]], [[0], [1], [5]], np.ones((30, 2))])
def test_degenerate_data_gives_a_consistent_model(method, data):
    assert_consistent(DensityPeaks(method=method).fit(data), data)


def test_the_two_nearest_of_three_points_share_a_cluster():
    a, b, c = DensityPeaks(2).fit_predict([[0], [1], [50]])
    assert a == b != c


@pytest.mark.parametrize(
    ("method", "data"),
    [
        ("published", X),
        ("published", IRIS),
        *(("prominence", data) for data in (X, IRIS, X.round())),
    ],
)
@pytest.mark.parametrize("n_clusters", [None, 3])
def test_unit_origin_and_constant_columns_do_not_matter(method, data, n_clusters):
    model = DensityPeaks(n_clusters, method=method)
    expected = model.fit_predict(data)
    changed = [data * scale for scale in (1e-150, 1e-7, 3, 1e150)]
    changed += [data + 1e9, np.c_[data, np.full(len(data), 7)], data.astype(np.float32)]
    for other in changed:
        assert adjusted_rand_score(expected, model.fit_predict(other)) == 1


@each_method
def test_precomputed_distances_equal_points(method):
    data = np.r_[X, X[:40]]
    queries = X[:50] + 0.3
    euclidean = DensityPeaks(3, method=method).fit(data)
    precomputed = DensityPeaks(3, method=method, metric="precomputed").fit(cdist(data, data))
    np.testing.assert_array_equal(precomputed.labels_, euclidean.labels_)
    np.testing.assert_allclose(precomputed.gamma_, euclidean.gamma_, rtol=1e-6)
    np.testing.assert_allclose(
        precomputed.predict_proba(cdist(queries, data)), euclidean.predict_proba(queries)
    )
    assert precomputed.score(cdist(queries, data)) == euclidean.score(queries)


def test_delta_of_the_default_is_the_distance_to_a_denser_sample():
    model = DensityPeaks().fit(X)
    expected = np.where(model.density_ > model.density_[:, None], cdist(X, X), np.inf).min(axis=1)
    expected[expected.argmax()] = np.sort(expected)[-2]
    np.testing.assert_allclose(model.delta_, expected)


@each_method
@pytest.mark.parametrize("metric", ["auto", "membership", "alpha_cut", "euclidean"])
def test_fuzzy_numbers(method, metric):
    numbers, y = simulation(1, random_state=0)
    model = DensityPeaks(2, method=method, metric=metric).fit(numbers)
    assert adjusted_rand_score(y, model.labels_) > 0.85
    assert_consistent(model, numbers)
    with pytest.raises(ValueError, match="FuzzyArray with columns"):
        model.predict(numbers.centers)


@each_method
def test_eq_6_treats_crisp_numbers_as_equal(method):
    numbers = FuzzyArray.interval(X[:20], X[:20])
    assert DensityPeaks(method=method, metric="membership").fit(numbers).n_clusters_ == 1


@each_method
def test_memberships_are_soft_between_clusters(method):
    model = DensityPeaks(3, method=method).fit(X)
    max_memberships = model.predict_proba(np.c_[np.linspace(0, 6, 61), np.zeros(61)]).max(axis=1)
    assert max_memberships[0] == max_memberships[-1] == 1
    assert max_memberships[20:40].min() < 0.65
    assert model.predict_proba([[1e200, 0]]).sum() == pytest.approx(1)


@each_method
def test_given_centers_are_used_in_order(method):
    center_rows = cdist([(3, 6), (0, 0), (6, 0)], X).argmin(axis=1)
    model = DensityPeaks(method=method, centers=center_rows).fit(X)
    np.testing.assert_array_equal(model.cluster_centers_, X[center_rows])
    assert_consistent(model, X)
    mode_rows = DensityPeaks(3, method=method).fit(X).center_indices_[::-1]
    assert adjusted_rand_score(Y, model.retune(centers=mode_rows).labels_) > 0.9


def test_any_sample_of_a_cluster_can_be_its_center_under_the_default():
    center_rows = [np.flatnonzero(label == Y)[0] for label in range(3)]
    assert np.mean(DensityPeaks(centers=center_rows).fit_predict(X) == Y) > 0.97


def test_retune_equals_a_fresh_fit_and_leaves_the_original():
    numbers, _ = simulation(3, random_state=0)
    original = DensityPeaks().fit(numbers)
    model = original
    before = pickle.dumps(original.labels_), original.get_params()
    for change in [
        {"t": 0.05},
        {"n_clusters": 5},
        {"method": "published"},
        {"metric": "alpha_cut", "t": "auto"},
        {"n_clusters": None, "centers": [3, 150]},
        {"method": "prominence", "metric": "membership"},
    ]:
        model = model.retune(**change)
        fresh = DensityPeaks(**model.get_params()).fit(numbers)
        assert vars(model).keys() == vars(fresh).keys()
        for name in vars(fresh):
            if name.endswith("_"):
                np.testing.assert_equal(getattr(model, name), getattr(fresh, name))
    assert (pickle.dumps(original.labels_), original.get_params()) == before


@each_method
def test_retuning_n_clusters_computes_no_distance(method, monkeypatch):
    model = DensityPeaks(method=method).fit(X)
    monkeypatch.delattr(EuclideanSpace, "compute_squared_distances")
    monkeypatch.setattr(EuclideanSpace, "find_nearest", None)
    assert model.retune(n_clusters=4).n_clusters_ == 4


@each_method
def test_dataframe_pipeline_and_pickle(method):
    frame = pd.DataFrame(X, columns=["a", "b"])
    pipeline = make_pipeline(StandardScaler(), DensityPeaks(3, method=method)).fit(frame)
    assert adjusted_rand_score(Y, pipeline.predict(frame)) > 0.9
    model = pickle.loads(pickle.dumps(DensityPeaks(3, method=method).fit(frame)))
    assert list(model.retune(t=0.03).feature_names_in_) == ["a", "b"]
    assert_consistent(model, frame)


@each_method
def test_no_square_matrix_is_held(method):
    data = np.random.default_rng(0).normal(size=(8000, 2))
    tracemalloc.start()
    DensityPeaks(method=method, t=0.3).fit(data)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < len(data) ** 2 * 8 / 5


@each_method
@pytest.mark.parametrize(
    ("params", "data", "message"),
    [
        ({"t": 0}, X, "t must be greater than 0"),
        ({"t": 2}, X, "t must be at most 1"),
        ({"n_clusters": 0}, X, "n_clusters must be"),
        ({"n_clusters": 3}, [[0], [0], [1]], "distinct points: X has 2"),
        ({"metric": "cosine"}, X, "metric must be one of"),
        ({"metric": "membership"}, X, "must be a FuzzyArray"),
        ({"metric": "precomputed"}, abs(X), "square"),
        ({"metric": "precomputed"}, [[0, -1], [-1, 0]], "row 0, column 1"),
        ({"metric": "precomputed"}, [[0, 1], [2, 0]], "not symmetric at row 1, column 0"),
        ({"metric": "precomputed"}, [[1, 0.5], [0.5, 1]], "row 0 to itself"),
        ({"centers": []}, X, "one or more row numbers"),
        ({"centers": [0.5]}, X, "row numbers"),
        ({"centers": [240]}, X, "row 240"),
        ({"centers": [0, 1]}, [[0], [0], [1]], "rows 0 and 1"),
        ({"centers": [0, 1], "n_clusters": 3}, X, "names 2 rows"),
        ({}, [[0, 1], [np.nan, 1]], "row 1, column 0"),
    ],
)
def test_errors_name_the_cause(method, params, data, message):
    with pytest.raises(ValueError, match=message):
        DensityPeaks(method=method, **params).fit(data)
