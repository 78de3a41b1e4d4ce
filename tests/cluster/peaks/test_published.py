"""The published method against the paper's steps on a full matrix."""

from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from fuzzynb import DensityPeaks, fuzzy_distances
from fuzzynb.cluster.density.arrays import rank_descending
from fuzzynb.cluster.peaks import assign, count_centers, cutoff, cutoff_rank, space_of
from fuzzynb.data import simulation

# The package attribute `cutoff` is the function, which hides the module.
cutoff_module = import_module("fuzzynb.cluster.peaks.cutoff")


def run_reference(D, t, k, tie_break):
    """Transcribe the paper's steps for the distance matrix D, in its notation."""
    n = len(D)
    d_c = np.sort(D[np.triu_indices(n, 1)])[round(n * (n - 1) / 2 * t) - 1]
    rho = np.array([np.exp(-((np.delete(D[r], r) / d_c) ** 2)).sum() for r in range(n)])
    # An isolated pair is equally dense but for rounding, so either may come first.
    order = np.lexsort((tie_break, -np.log(rho + 1e-300).round(8)))
    delta = np.zeros(n)
    parent = np.full(n, -1)
    for rank, r in enumerate(order[1:], 1):
        parent[r] = order[D[r, order[:rank]].argmin()]
        delta[r] = D[r, parent[r]]
    delta[order[0]] = delta.max()
    centers = np.argsort(-rho * delta)[:k]
    labels = np.full(n, -1)
    labels[centers] = range(k)
    for r in order:
        if labels[r] < 0:
            labels[r] = labels[parent[r]]
    parent[centers] = -1
    return d_c, rho, delta, parent, labels


def assert_matches_reference(model, D):
    tie_break = rank_descending(model.density_)
    d_c, rho, delta, parent, labels = run_reference(D, model.t_, model.n_clusters, tie_break)
    assert model.cutoff_ == pytest.approx(d_c, rel=1e-9)
    np.testing.assert_allclose(model.density_, rho, rtol=1e-7, atol=1e-300)
    np.testing.assert_allclose(model.delta_, delta, rtol=1e-9)
    np.testing.assert_allclose(model.gamma_, rho * delta, rtol=1e-7, atol=1e-290)
    np.testing.assert_array_equal(model.parent_, parent)
    np.testing.assert_array_equal(model.labels_, labels)


@pytest.mark.parametrize(("n", "d"), [(60, 1), (300, 2), (1500, 2), (1100, 20)])
@pytest.mark.parametrize("t", [0.01, 0.04, 0.6])
def test_points(n, d, t):
    X, _ = make_blobs(n, d, centers=4, random_state=n)
    assert_matches_reference(DensityPeaks(4, t=t, method="published").fit(X), squareform(pdist(X)))


def test_clusters_a_million_widths_apart():
    X, _ = make_blobs(600, 12, centers=3, center_box=(-1e6, 1e6), random_state=0)
    assert_matches_reference(DensityPeaks(3, method="published").fit(X), squareform(pdist(X)))


def test_a_far_sample_keeps_its_tiny_density():
    X = np.r_[np.linspace(0, 1, 255) ** 1.1, np.linspace(1.5, 1.6, 255), 1.63][:, None]
    X[254] = 1.2
    model = DensityPeaks(2, t=0.1, method="published").fit(X)
    rho = run_reference(squareform(pdist(X)), 0.1, 2, range(len(X)))[1]
    assert 0 < rho[254] < 1e-20
    np.testing.assert_allclose(model.density_, rho, rtol=1e-7)


@pytest.mark.parametrize("number", [1, 3])
@pytest.mark.parametrize("metric", ["auto", "alpha_cut", "euclidean", "precomputed"])
def test_fuzzy_numbers(number, metric):
    numbers, _ = simulation(number, random_state=0)
    D = fuzzy_distances(numbers, metric="alpha_cut" if metric == "alpha_cut" else "membership")
    if metric == "euclidean":
        D = squareform(pdist(numbers.centers))
    model = DensityPeaks(3, method="published", metric=metric)
    model.fit(D if metric == "precomputed" else numbers)
    assert (model.t_, model.metric_) == (0.02, metric.replace("auto", "membership"))
    assert_matches_reference(model, D)


@given(st.integers(0, 999), st.floats(0.001, 1), st.sampled_from([0, 1, 9]))
def test_cutoff_is_exact_with_a_poor_pilot_sample_and_little_storage(seed, t, decimals):
    X = np.unique(np.random.default_rng(seed).normal(0, 8, (400, 2)).round(decimals), axis=0)
    distances = np.sort(pdist(X))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cutoff_module, "PILOT_SAMPLE_SIZE", 20)
        patch.setattr(cutoff_module, "MAX_STORED_DISTANCES", 500)
        actual = cutoff(space_of(X), t)
    assert actual == pytest.approx(distances[cutoff_rank(len(distances), t) - 1], rel=1e-9)


def test_small_equations():
    assert [cutoff_rank(19_900, 0.04), cutoff_rank(10, 0.27), cutoff_rank(3, 0.02)] == [796, 3, 1]
    assert count_centers(np.array([1, 9, 0.5, 8, 7.5])) == 3
    assert assign(np.array([-1, 0, 1, 2, 0]), np.array([2, 4])).tolist() == [-1, -1, 0, 0, 1]


def test_a_zero_cutoff_becomes_that_of_the_differing_pairs():
    X, y = make_blobs(40, centers=[(0, 0), (9, 0)], random_state=0)
    repeated = X.repeat(20, axis=0)
    assert np.quantile(pdist(repeated), 0.02) == 0
    model = DensityPeaks(2, method="published").fit(repeated)
    assert model.cutoff_ == pytest.approx(np.sort(pdist(X))[15])
    assert adjusted_rand_score(y.repeat(20), model.labels_) == 1
