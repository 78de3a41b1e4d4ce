"""The terms of the score, against direct computations."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

import fuzzynb as fz


def compute_reference_cut(X, labels):
    distances, neighbors = NearestNeighbors(n_neighbors=10).fit(X).kneighbors()
    radii = distances[:, 2]
    is_cut = [
        labels[i] != labels[neighbors[i, j]]
        for i, j in product(range(len(X)), range(10))
        if distances[i, j] <= radii[i] + radii[neighbors[i, j]]
    ]
    return np.mean(is_cut)


@pytest.mark.parametrize(("column_count", "exponent"), [(2, 0.2), (5, 1)])
def test_the_terms_of_the_best_candidate(column_count, exponent):
    centers = 5 * np.eye(3, column_count)
    X, _ = make_blobs([60, 100, 140], centers=centers, random_state=0)
    model = fz.AutoCluster(3).fit(X)
    prepared = model.prepared(X)
    labels = model.labels_
    best = model.candidates_.iloc[0]

    assert best.gini == pytest.approx(np.mean(labels[:, None] != labels))
    assert best.silhouette == pytest.approx(silhouette_score(prepared, labels))
    assert best.cut == pytest.approx(compute_reference_cut(prepared, labels))
    assert best.cut > 0
    is_mixture = isinstance(model.estimator_, fz.GathGeva)
    expected_entropy = entropy(model.memberships_, axis=1).mean() if is_mixture else 0
    assert best.entropy == pytest.approx(expected_entropy, abs=0.005)

    table = model.candidates_
    compactness = 0.5 * (table.silhouette - table.entropy)
    np.testing.assert_allclose(table.score, table.gini + compactness - 1.3 * table.cut**exponent)


def test_the_search_tries_every_k_near_the_best():
    X, _ = make_blobs(600, centers=4 * np.eye(7), random_state=0)
    table = fz.AutoCluster().fit(X).candidates_
    assert table.n_clusters[0] == 7
    assert set(table.n_clusters) >= set(range(4, 11))
