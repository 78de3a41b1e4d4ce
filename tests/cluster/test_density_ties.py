"""Tied rows in the density engine: rounded values, exact copies and copies with slight noise."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import fuzzynb as fz
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.space import space_of

each_method = pytest.mark.parametrize(
    "model", [fz.DensityPeaks(), fz.FuzzyFusion(random_state=0)], ids=["peaks", "fusion"]
)
SEEDS = range(10, 14)


def make_blobs_on_axis(rng, n_clusters, size, n_features, sd, distance):
    y = np.repeat(range(n_clusters), size)
    X = rng.normal(0, sd, (len(y), n_features))
    X[:, 0] += distance * y
    return X, y


def make_rounded_blobs(rng, size=100, n_features=1, sd=0.8):
    X, y = make_blobs_on_axis(rng, 4, size, n_features, sd, distance=40)
    return X.round(), y


def make_copies(rng, n_features=2, copy_counts=(8,), noise=1e-4):
    X, y = make_blobs_on_axis(rng, 3, 20, n_features, sd=1, distance=15)
    rows = np.repeat(range(len(X)), rng.choice(copy_counts, len(X)))
    return rng.normal(X[rows], noise), y[rows]


def assert_recovered(model, X, y):
    assert adjusted_rand_score(y, model.fit_predict(X)) == 1


@each_method
@pytest.mark.parametrize(
    ("size", "n_features", "sd"),
    [(25, 1, 0.8), (100, 1, 0.8), (2000, 1, 0.8), (100, 1, 0.3), (100, 2, 0.8), (100, 4, 0.8)],
)
def test_rounded_blobs_are_recovered(model, size, n_features, sd):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        assert_recovered(model, *make_rounded_blobs(rng, size, n_features, sd))


@each_method
@pytest.mark.parametrize("n_features", [1, 2, 5])
@pytest.mark.parametrize(
    ("copy_counts", "noise"),
    [([3], 0), ([2], 1e-3), ([8], 1e-4), ([30], 0), (range(1, 10), 0), (range(1, 10), 1e-4)],
)
def test_blobs_of_copied_rows_are_recovered(model, n_features, copy_counts, noise):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        assert_recovered(model, *make_copies(rng, n_features, copy_counts, noise))


@each_method
@pytest.mark.parametrize("noise", [0, 1e-5])
def test_a_few_repeated_points_are_clusters(model, noise):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        y = np.repeat(range(6), rng.integers(10, 60, 6))
        assert_recovered(model, rng.normal(rng.normal(size=(6, 3))[y], noise), y)


UNIMODAL_SAMPLERS = {
    "small counts": lambda rng, shape: rng.poisson(3, shape),
    "large counts": lambda rng, shape: rng.poisson(20, shape),
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
    "ratings in unequal units": lambda rng, shape: (
        rng.integers(1, 6, shape) * [1, 3, 2][: shape[1]]
    ),
    "bootstrap sample": lambda rng, shape: rng.choice(rng.normal(size=shape), shape[0]),
    "full grid": lambda rng, shape: np.argwhere(np.ones([7] * shape[1])),
}


@each_method
@pytest.mark.parametrize("name", UNIMODAL_SAMPLERS)
def test_unimodal_tied_rows_are_one_cluster(model, name):
    rng = np.random.default_rng(10)
    shapes = [(n_rows, n_features) for n_rows in (200, 500, 1000, 3000) for n_features in (1, 2, 3)]
    counts = [model.fit(UNIMODAL_SAMPLERS[name](rng, shape)).n_clusters_ for shape in shapes]
    assert counts.count(1) >= 0.9 * len(counts)


@each_method
@pytest.mark.parametrize("make_data", [make_rounded_blobs, make_copies])
def test_row_order_units_and_repetition_do_not_matter(model, make_data):
    rng = np.random.default_rng(10)
    X, y = make_data(rng)
    rows = rng.permutation(np.repeat(range(len(X)), 3))
    assert_recovered(model, 1e-7 * X[rows] + 1e-3, y[rows])


@pytest.mark.parametrize("make_data", [make_rounded_blobs, make_copies])
def test_ties_are_found_under_other_metrics(make_data):
    X, y = make_data(np.random.default_rng(10))
    assert_recovered(fz.DensityPeaks(metric="precomputed"), cdist(X, X), y)
    numbers = fz.FuzzyArray.triangular(X - 3, X, X + 3)
    assert_recovered(fz.DensityPeaks(metric="alpha_cut"), numbers, y)


@pytest.mark.parametrize("noise", [0, 1e-8, 1e-4])
def test_copies_share_one_node(noise):
    X, _ = make_copies(np.random.default_rng(10), n_features=3, noise=noise)
    graph = NeighborGraph(space_of(X))
    assert adjusted_rand_score(np.repeat(range(60), 8), graph.row_nodes) == 1
    assert_array_equal(graph.multiplicities, 8)
    assert_array_equal(graph.weights, 1)


def test_many_tight_blobs_are_not_copies():
    X, y = make_blobs_on_axis(np.random.default_rng(10), 20, 30, 2, sd=1, distance=300)
    assert_recovered(fz.DensityPeaks(), X, y)


@each_method
def test_tight_blobs_of_over_ten_rows_are_not_copies(model):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        assert_recovered(model, *make_blobs_on_axis(rng, 12, 20, 3, sd=0.001, distance=10))


@each_method
def test_a_distant_repeated_row_is_a_cluster(model):
    for seed in SEEDS:
        x = np.r_[np.random.default_rng(seed).normal(20, 3, 1000), [500] * 40]
        labels = model.fit_predict(x[:, None])
        assert_array_equal(labels == labels[-1], x == 500)
