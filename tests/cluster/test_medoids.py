import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, cosine, squareform
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score as ari

import fuzzynb as fz
from fuzzynb.cluster.prototypes.dissimilarity import Gower
from fuzzynb.metrics.unimodality import compute_explained_variance

IRIS = load_iris().data


def test_gower_distances_equal_those_of_r_daisy():
    levels = pd.Categorical(["lo", "hi", "mid", "lo", None], ["lo", "mid", "hi"], ordered=True)
    table = pd.DataFrame(
        {
            "a": [1.5, 3, None, 7, 2],
            "b": [*"xyx", None, "z"],
            "c": levels,
            "d": [10, 10, 40, 25, -5],
        }
    ).assign(e=1)
    daisy = [0.4545454545, 0.2916666667, 0.3333333333, 0.3560606061, 0.5416666667]
    daisy += [0.5151515152, 0.3787878788, 0.2777777778, 0.6666666667, 0.5252525253]
    gower = Gower(table)
    assert_allclose(gower(gower.encode(table), gower.encode(table)), squareform(daisy), atol=1e-9)


def test_a_nearly_crisp_fit_has_the_medoids_of_r_pam():
    model = fz.FuzzyCMedoids(3, q=1.01, n_init=20, random_state=0).fit(IRIS)
    assert sorted(model.medoid_indices_ + 1) == [8, 79, 113]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
def test_each_medoid_is_the_best_row_and_a_precomputed_matrix_agrees(metric):
    D = cdist(IRIS, IRIS, metric.replace("manhattan", "cityblock")).clip(0)
    model = fz.FuzzyCMedoids(3, metric=metric, n_init=30, random_state=0).fit(IRIS)
    costs = model.memberships_.T**model.q_ @ D
    assert_allclose(costs[range(3), model.medoid_indices_], costs.min(axis=1))
    assert model.objective_ == pytest.approx(costs.min(axis=1).sum())
    given = fz.FuzzyCMedoids(3, metric="precomputed", n_init=30, random_state=0).fit(D)
    assert ari(given.labels_, model.labels_) > 0.9
    assert_array_equal(given.predict(D[:7]), given.labels_[:7])


def test_many_mixed_rows_need_no_square_matrix():
    X, y = make_blobs(50_000, centers=[(0, 0), (9, 0), (0, 9)], random_state=0)
    table = pd.DataFrame(X, columns=["a", "b"]).assign(kind=np.array([*"xxy"])[y])
    tracemalloc.start()
    model = fz.FuzzyCMedoids(3, metric="gower", random_state=0).fit(table)
    assert tracemalloc.get_traced_memory()[1] < 200e6
    tracemalloc.stop()
    assert ari(y, model.labels_) > 0.99
    assert model.predict(table[:1].assign(kind="new")).shape == (1,)


def test_an_earlier_iteration_is_a_shorter_run():
    X = np.random.default_rng(0).normal(size=(200, 2))
    whole = fz.FuzzyCMedoids(5, n_init=1, random_state=0).fit(X)
    short = fz.FuzzyCMedoids(5, n_init=1, max_iter=0, random_state=0).fit(X)
    assert whole.medoid_indices_.tolist() != short.medoid_indices_.tolist()
    assert whole.at(0, X).medoid_indices_.tolist() == short.medoid_indices_.tolist()
    np.testing.assert_allclose(whole.at(0, X).memberships_, short.memberships_)


def test_a_function_as_metric_equals_its_matrix():
    def compute_chebyshev(a, b):
        return abs(a - b).max()

    X = np.random.default_rng(0).normal(size=(90, 3)) + np.arange(90)[:, None] % 3 * 4
    D = cdist(X, X, "chebyshev")
    model = fz.FuzzyCMedoids(3, metric=compute_chebyshev, random_state=0).fit(X)
    given = fz.FuzzyCMedoids(3, metric="precomputed", random_state=0).fit(D)
    assert sorted(model.medoid_indices_) == sorted(given.medoid_indices_)
    assert_allclose(model.distances(X), D)
    assert_allclose(model.dissimilarities(X), D[:, model.medoid_indices_])
    assert_allclose(model.squared_distances(X), D[:, model.medoid_indices_] ** 2)
    first, second = np.sort(D[:, model.medoid_indices_])[:, :2].T
    assert model.score(X) == pytest.approx(np.mean(1 - first / second))
    with pytest.raises(ValueError, match="metric must return finite"):
        fz.FuzzyCMedoids(metric=lambda a, b: np.nan).fit(X)


def test_stability_and_sweep_use_the_estimators_distance():
    X = np.random.default_rng(0).normal(size=(120, 3)) + np.arange(120)[:, None] % 3 * 4
    D = cdist(X, X, "chebyshev")
    by_matrix = fz.FuzzyCMedoids(3, metric="precomputed", random_state=0)
    by_function = fz.FuzzyCMedoids(3, metric=lambda a, b: abs(a - b).max(), random_state=0)
    assert fz.metrics.cluster_stability(D, by_matrix).min() > 0.9
    silhouettes = [
        fz.metrics.sweep(data, [3], model).fuzzy_silhouette[3]
        for data, model in ((D, by_matrix), (X, by_function))
    ]
    assert silhouettes[0] == pytest.approx(silhouettes[1])
    with pytest.raises(ValueError, match="precomputed distance"):
        fz.metrics.no_clusters_test(D, by_matrix)


def test_explained_variance_uses_the_estimators_distance():
    X = np.random.default_rng(0).normal(size=(60, 3))
    directions = X / np.linalg.norm(X, axis=1, keepdims=True)
    by_direction = fz.FuzzyCMedoids(
        3, metric=lambda a, b: (2 * cosine(a, b)) ** 0.5, random_state=0
    )
    labels = by_direction.fit_predict(X)
    within = sum(directions[labels == j].var(axis=0).sum() * np.mean(labels == j) for j in range(3))
    expected = 1 - within / directions.var(axis=0).sum()
    assert compute_explained_variance(by_direction, X) == pytest.approx(expected)
