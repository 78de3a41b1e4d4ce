"""The silhouette uses the estimator's distance. scikit-learn is the reference."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples, silhouette_score

import fuzzynb as fz

X, LABELS = make_blobs(700, n_features=3, cluster_std=2, random_state=0)
MANHATTAN = cdist(X, X, "cityblock")
TABLE = pd.DataFrame({"x": X[:, 0], "kind": np.array(["a", "b", "c"])[LABELS]}, index=X[:, 1])
GOWER = (cdist(X[:, :1], X[:, :1]) / np.ptp(X[:, 0]) + (LABELS[:, None] != LABELS)) / 2
FUZZY_X = fz.FuzzyArray.normal(X, 1 + abs(X) / 5)
CENTER_INDICES = [
    "xie_beni",
    "fuzzy_davies_bouldin",
    "mahalanobis_davies_bouldin",
    "fuzzy_hypervolume",
]


def compute_manhattan_distances(A, B=None):
    return cdist(A, A if B is None else B, "cityblock")


def compute_expected_silhouette(model, distances):
    if not hasattr(model, "memberships_"):
        return silhouette_score(distances, model.labels_, metric="precomputed")
    second_largest, largest = np.sort(model.memberships_)[:, -2:].T
    silhouettes = silhouette_samples(distances, model.labels_, metric="precomputed")
    return np.average(silhouettes, weights=largest - second_largest)


@pytest.mark.parametrize(
    ("data", "metric"), [(MANHATTAN, "precomputed"), (X, compute_manhattan_distances)]
)
def test_all_indices_uses_the_metric(data, metric):
    labels = np.append(3, LABELS[1:])  # with a singleton
    indices = fz.metrics.all_indices(data, np.eye(4)[labels], metric=metric)
    expected = silhouette_score(X, labels, metric="manhattan")
    assert indices["fuzzy_silhouette"] == pytest.approx(expected)
    assert [name for name, value in indices.items() if np.isnan(value)] == CENTER_INDICES


def test_every_metric_draws_the_same_sample():
    U = np.eye(3)[LABELS]
    expected = fz.metrics.fuzzy_silhouette(X, U, max_samples=100)
    for data, metric in [(X, cdist), (cdist(X, X), "precomputed")]:
        actual = fz.metrics.fuzzy_silhouette(data, U, metric=metric, max_samples=100)
        assert actual == pytest.approx(expected)


@pytest.mark.parametrize(
    ("estimator", "data", "distances"),
    [
        (fz.FuzzyCMedoids(metric="precomputed", random_state=0), MANHATTAN, MANHATTAN),
        (fz.FuzzyCMedoids(metric="manhattan", random_state=0), X, MANHATTAN),
        (fz.FuzzyCMedoids(metric="gower", random_state=0), TABLE, GOWER),
        (fz.DensityPeaks(metric="precomputed"), MANHATTAN, MANHATTAN),
        (
            fz.DensityPeaks(method="published"),
            FUZZY_X,
            fz.fuzzy_distances(FUZZY_X, metric="membership"),
        ),
        (AgglomerativeClustering(metric="manhattan", linkage="average"), X, MANHATTAN),
        (
            AgglomerativeClustering(metric=compute_manhattan_distances, linkage="average"),
            X,
            MANHATTAN,
        ),
    ],
)
def test_sweep_uses_the_estimators_distance(estimator, data, distances):
    table = fz.metrics.sweep(data, [2, 3], estimator)
    model = clone(estimator).set_params(n_clusters=3).fit(data)
    expected = compute_expected_silhouette(model, distances)
    assert table.loc[3, "fuzzy_silhouette"] == pytest.approx(expected)
    assert table[CENTER_INDICES].isna().all(axis=None)
    assert not set(CENTER_INDICES) & set(fz.metrics.best_k(table))


def test_sweep_ignores_the_widths_where_density_peaks_does():
    estimator = fz.DensityPeaks(3, metric="euclidean")
    table = fz.metrics.sweep(FUZZY_X, [3], estimator)
    expected = compute_expected_silhouette(estimator.fit(FUZZY_X), cdist(X, X))
    assert table.loc[3, "fuzzy_silhouette"] == pytest.approx(expected)


class CustomKMeans(KMeans):
    metric = "custom"


@pytest.mark.parametrize(
    ("estimator", "data"),
    [(CustomKMeans(), X), (SpectralClustering(affinity="precomputed"), 1 / (1 + MANHATTAN))],
)
def test_sweep_returns_nan_without_a_distance_between_samples(estimator, data):
    table = fz.metrics.sweep(data, [3], estimator)
    assert table[[*CENTER_INDICES, "fuzzy_silhouette"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("data", "metric", "message"),
    [
        (X, "manhattan", "metric must be"),
        (X, "precomputed", "square matrix"),
        (MANHATTAN + 1, "precomputed", "diagonal of X must be 0"),
        (-MANHATTAN, "precomputed", "negative distance"),
        (X, lambda A, B: 1.0, "must return shape"),
        (X, lambda A, B: -cdist(A, B), "negative distance"),
    ],
)
def test_invalid_distances_are_rejected(data, metric, message):
    with pytest.raises(ValueError, match=message):
        fz.metrics.fuzzy_silhouette(data, np.eye(3)[LABELS], metric=metric)
