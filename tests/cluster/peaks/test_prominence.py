"""The default method finds the right clusters, and their number."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from fuzzynb import DensityPeaks
from fuzzynb.data import simulation
from fuzzynb.metrics import accuracy

GRID = [(6 * i, 6 * j) for i in range(5) for j in range(5)]
TRIANGLE = [(0, 0), (9, 0), (4, 8)]


def make_ratings(random_state):
    X, y = make_blobs(
        600, centers=[(1, 2, 5), (4, 5, 1)], cluster_std=0.7, random_state=random_state
    )
    return X.round().clip(1, 5), y


CASES = {
    "moons": lambda **seed: make_moons(400, noise=0.07, **seed),
    "rings": lambda **seed: make_circles(800, noise=0.03, factor=0.5, **seed),
    "many": lambda **seed: make_blobs(2500, centers=GRID, **seed),
    "sizes": lambda **seed: make_blobs([2000, 200, 20], centers=TRIANGLE, **seed),
    "densities": lambda **seed: make_blobs(
        600, centers=TRIANGLE, cluster_std=[0.1, 0.5, 1.5], **seed
    ),
    "small": lambda **seed: make_blobs(18, centers=TRIANGLE, cluster_std=0.5, **seed),
    "one feature": lambda **seed: make_blobs(300, centers=[[0], [9], [18]], **seed),
    "64 features": lambda **seed: make_blobs(400, 64, centers=5, **seed),
    "ratings": make_ratings,
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("seed", range(3))
def test_finds_the_clusters(name, seed):
    X, y = CASES[name](random_state=seed)
    model = DensityPeaks().fit(X)
    assert model.n_clusters_ == y.max() + 1
    assert adjusted_rand_score(y, model.labels_) > 0.95


def test_large_scales_detect_a_shallow_valley():
    X, y = make_blobs(3000, centers=[(0, 0), (3.5, 0)], random_state=0)
    assert accuracy(y, DensityPeaks().fit_predict(X)) > 0.94


@pytest.mark.parametrize("number", [1, 2, 3])
def test_simulations(number):
    has_true_count = []
    scores = []
    for seed in range(40):
        numbers, y = simulation(number, random_state=seed)
        model = DensityPeaks().fit(numbers)
        has_true_count.append(model.n_clusters_ == y.max() + 1)
        scores.append(accuracy(y, model.retune(n_clusters=y.max() + 1).labels_))
    assert np.mean(has_true_count) >= 0.95
    assert np.mean(scores) >= 0.985


@pytest.mark.parametrize("n_features", [1, 2, 3, 6, 30])
def test_one_blob_is_one_cluster(n_features):
    blobs = np.random.default_rng(n_features).normal(size=(40, 300, n_features))
    assert np.mean([DensityPeaks().fit(X).n_clusters_ == 1 for X in blobs]) >= 0.9


def test_iris():
    X, y = load_iris(return_X_y=True)
    assert accuracy(y, DensityPeaks(3).fit_predict(X)) >= 0.89


@pytest.mark.parametrize("n_clusters", [None, 3])
@pytest.mark.parametrize(
    "outliers",
    [
        [(1e9, 0), (-80, 40), (30, -500)],
        [(50, 50), (50.1, 50), (50, 50.1), (50.1, 50.1)],
        [(x, 0) for x in np.linspace(2, 7, 6)],
    ],
)
def test_outliers_neither_form_nor_join_clusters(outliers, n_clusters):
    X, y = make_blobs(300, centers=TRIANGLE, cluster_std=0.7, random_state=0)
    model = DensityPeaks(n_clusters).fit(np.r_[X, outliers])
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(y, model.labels_[:300]) == 1


def test_too_few_clusters_join_the_nearest():
    X, y = make_blobs(600, centers=[(0, 0), (30, 0), (500, 0)], random_state=0)
    assert adjusted_rand_score(y == 2, DensityPeaks(2).fit_predict(X)) == 1


def test_repeating_every_row_changes_nothing():
    X, _ = make_moons(200, noise=0.07, random_state=0)
    once = DensityPeaks().fit(X)
    repeated = DensityPeaks().fit(X.repeat(30, axis=0))
    np.testing.assert_array_equal(repeated.labels_, once.labels_.repeat(30))


def test_point_masses_are_clusters_but_an_ordinal_scale_has_a_density():
    point_masses = np.repeat([(0, 0), (5, 5), (10, 10)], [50, 30, 40], axis=0)
    assert sorted(np.bincount(DensityPeaks().fit_predict(point_masses))) == [30, 40, 50]
    scale = np.arange(1, 6)[:, None]
    assert DensityPeaks().fit(scale.repeat([10, 60, 150, 60, 10], axis=0)).n_clusters_ == 1
    assert DensityPeaks().fit(scale.repeat([150, 60, 4, 60, 150], axis=0)).n_clusters_ == 2


def test_t_is_the_fraction_of_neighbors_and_smooths_small_clusters_away():
    X, _ = make_blobs([480, 480, 40], centers=TRIANGLE, random_state=0)
    auto = DensityPeaks().fit(X)
    assert (auto.t_, auto.n_clusters_) == (0.008, 3)
    np.testing.assert_array_equal(DensityPeaks(t=auto.t_).fit(X).prominence_, auto.prominence_)
    for t in (0.1, 0.3):  # the second exceeds the stored neighbours
        model = auto.retune(t=t)
        assert model.n_clusters_ == 2
        is_neighbor = np.linalg.norm(X[:, None] - X, axis=2) <= model.cutoff_
        assert np.median(is_neighbor.mean(axis=1)) == pytest.approx(t, rel=0.15)


def test_centers_are_the_peaks_above_the_threshold():
    model = DensityPeaks().fit(make_blobs(500, centers=TRIANGLE, random_state=0)[0])
    assert set(model.center_indices_) == set(np.flatnonzero(model.prominence_ > model.threshold_))
    assert np.count_nonzero(model.prominence_) == len(model.merges_) + 1
    for merge in model.merges_:
        assert model.prominence_[merge.peak] == merge.prominence
        assert model.density_[merge.into] >= model.density_[merge.peak]
    assert np.all(np.diff(model.prominence_[model.retune(n_clusters=8).center_indices_]) <= 0)
