"""Circles, ellipses and the criteria, against the paper's formulas written out plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from fuzzynb.cluster import fusion
from fuzzynb.data.ellipse_pairs import ellipse_cloud, ellipse_pairs

TABLE_1 = {"1": "--+--+", "2": "-+++++", "3": "+++---", "3'": "+++--+", "4": "-++--+"}
circles = st.builds(
    lambda x, y, sigma: fusion.Circle(np.array([x, y]) / 7, sigma / 5),
    st.integers(-40, 40),
    st.integers(-40, 40),
    st.floats(0.1, 20),
)


def make_gaussian(seed, n_features=2):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(200, n_features)) @ rng.normal(size=(n_features,) * 2) + seed % 5


def compute_d_m(u, v, S):
    offsets = np.atleast_2d(u - v)
    return np.linalg.det(S) ** (1 / len(S)) * np.sum(offsets @ np.linalg.inv(S) * offsets, axis=1)


def test_all_thirty_signs_of_table_1():
    columns = [fusion.all_criteria(*pair) for pair in ellipse_pairs().values()]
    for criterion, expected in TABLE_1.items():
        signs = ["+" if column[criterion] else "-" for column in columns]
        assert "".join(signs) == expected


def test_a_main_circle_holds_63_percent_of_an_isotropic_gaussian():
    X = np.random.default_rng(0).normal(3, 2, (40_000, 2))
    circle = fusion.main_circle(X)
    inside = np.linalg.norm(X - circle.center, axis=1) <= circle.sigma
    assert inside.mean() == pytest.approx(1 - 1 / np.e, abs=0.005)


@given(circles, circles)
def test_lemma_1_conditions_are_equivalent_even_for_nested_circles(first, second):
    overlap = first.sigma + second.sigma - np.linalg.norm(first.center - second.center)
    if abs(overlap) > 1e-9:
        assert set(fusion.lemma_1(first, second).values()) == {overlap > 0}
    outer = fusion.enclosing_circle(first, second)
    extents = [np.linalg.norm(each.center - outer.center) + each.sigma for each in (first, second)]
    assert max(extents) == pytest.approx(outer.sigma)


@given(st.integers(0, 1000), st.integers(1, 5))
def test_the_radius_is_the_mean_distance_in_any_dimension(seed, n_features):
    X = make_gaussian(seed, n_features)
    center = X.mean(axis=0)
    S = np.atleast_2d(np.cov(X.T, bias=True))
    assert_allclose(fusion.mahalanobis(X, center, S), compute_d_m(X, center, S), rtol=1e-6)
    assert fusion.main_ellipse(X).sigma ** 2 == pytest.approx(compute_d_m(X, center, S).mean())


def test_kappa_and_angle_of_known_ellipses():
    first = fusion.main_ellipse(ellipse_cloud((0, 0), (4, 1), 0))
    second = fusion.main_ellipse(ellipse_cloud((6, 0), (1, 1), 0))
    assert fusion.kappa(first, second) == pytest.approx(2 + 1 - 6 / 2)
    rotated = fusion.main_ellipse(ellipse_cloud((0, 0), (3, 1), 110))
    assert fusion.angle(first, rotated) == pytest.approx(70)


@pytest.mark.parametrize("seed", range(4))
def test_algorithm_1_stops_at_the_first_ellipse_around_all_core_points(seed):
    clusters = make_gaussian(seed), make_gaussian(seed + 12)
    core_points = np.vstack([X[fusion.main_ellipse(X).contains(X)] for X in clusters])
    union = np.vstack(clusters)
    center = union.mean(axis=0)
    S = np.cov(union.T, bias=True)
    min_inflation = np.sqrt(
        compute_d_m(core_points, center, S).max() / compute_d_m(union, center, S).mean()
    )
    assert (
        min_inflation
        < fusion.enclosing_ellipse(*clusters, step=0.01).inflation
        <= min_inflation + 0.01
    )


def test_the_slack_bridges_a_gap_of_just_its_own_width():
    first, second = map(fusion.main_ellipse, ellipse_pairs()["a"])
    gap = -fusion.kappa(first, second)
    assert fusion.criterion_2(first, second, 1.01 * gap)
    assert not fusion.criterion_2(first, second, 0.99 * gap)


def test_algorithm_1_rejects_different_feature_counts():
    with pytest.raises(ValueError, match="but have 2 and 3"):
        fusion.enclosing_ellipse(make_gaussian(0), make_gaussian(0, n_features=3))
