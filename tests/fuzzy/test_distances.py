"""Compare the closed-form distances with quadrature of independently implemented definitions."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.spatial.distance import cdist

from fuzzynb.fuzzy import CAUCHY_LOWEST_ALPHA, METRICS, SHAPES, FuzzyArray, fuzzy_distances

SMOOTH_KINDS = ("normal", "cauchy")
KIND_PAIRS = list(combinations_with_replacement(SHAPES, 2))
FINITE_DISTANCE_KINDS = [kind for kind in SHAPES if kind != "cauchy"]


def sample_parameters(kind, n, rng):
    """Return n rows of parameters. Alternate rows are integers, to cause ties and zero widths."""
    values = rng.uniform(0, 4, (n, len(SHAPES[kind].parameters)))
    values[::2] = values[::2].round()
    return values if kind in SMOOTH_KINDS else np.sort(values) + rng.integers(-2, 3, (n, 1))


def get_vertices(kind, p):
    indices = {"triangular": (0, 1, 1, 2), "interval": (0, 0, 1, 1)}.get(kind, range(4))
    return [p[i] for i in indices]


def compute_membership(kind, p, x):
    if kind in SMOOTH_KINDS:
        z = (x - p[0]) / p[1] if p[1] else math.inf
        return math.exp(-z * z) if kind == "normal" else 1 / (1 + z * z)
    a, b, c, d = get_vertices(kind, p)
    if not a < x < d:
        return 0
    if x < b:
        return (x - a) / (b - a)
    return 1 if x <= c else (d - x) / (d - c)


def compute_alpha_cut(kind, p, alpha):
    if kind in SMOOTH_KINDS:
        half_width = p[1] * math.sqrt(-math.log(alpha) if kind == "normal" else 1 / alpha - 1)
        return np.array([p[0] - half_width, p[0] + half_width])
    a, b, c, d = get_vertices(kind, p)
    return np.array([a + alpha * (b - a), d - alpha * (d - c)])


def integrate_membership_distance(kind1, p1, kind2, p2):
    knots = {-math.inf, math.inf}
    for kind, p in [(kind1, p1), (kind2, p2)]:
        knots |= {p[0] + z * p[1] for z in (-30, -5, 0, 5, 30)} if kind in SMOOTH_KINDS else set(p)

    def compute_squared_difference(x):
        return (compute_membership(kind1, p1, x) - compute_membership(kind2, p2, x)) ** 2

    integrals = [
        quad(compute_squared_difference, a, b, epsabs=1e-13, epsrel=1e-12)[0]
        for a, b in pairwise(sorted(knots))
    ]
    return math.sqrt(sum(integrals))


def integrate_alpha_cut_distance(kind1, p1, kind2, p2, min_alpha=0):
    def compute_squared_difference(alpha):
        return np.mean(
            (compute_alpha_cut(kind1, p1, alpha) - compute_alpha_cut(kind2, p2, alpha)) ** 2
        )

    integral = quad(
        compute_squared_difference, min_alpha, 1, epsabs=1e-11, epsrel=1e-11, limit=200
    )[0]
    return math.sqrt(integral / (1 - min_alpha))


def make_mixed_array(n, rng, scale=1.0, shift=0.0, kinds=FINITE_DISTANCE_KINDS):
    columns = []
    for kind in kinds:
        # Multiples of 1/1024 have no rounding error when shifted.
        values = np.round(sample_parameters(kind, n, rng) * 1024) / 1024 * scale
        values[:, : 1 if kind in SMOOTH_KINDS else None] += shift
        columns.append(FuzzyArray.of(kind, *values.T))
    return FuzzyArray.hstack(columns)


def compute_distance(first, second, metric):
    return fuzzy_distances(FuzzyArray.of(*first), FuzzyArray.of(*second), metric).item()


@pytest.mark.parametrize(("kind1", "kind2"), KIND_PAIRS)
def test_equation_6_equals_quadrature(kind1, kind2):
    rng = np.random.default_rng(0)
    P = sample_parameters(kind1, 14, rng)
    Q = sample_parameters(kind2, 12, rng)
    A = FuzzyArray.of(kind1, *P.T)
    B = FuzzyArray.of(kind2, *Q.T)
    expected = np.array([[integrate_membership_distance(kind1, p, kind2, q) for q in Q] for p in P])
    assert fuzzy_distances(A, B, "membership") == pytest.approx(expected, abs=1e-10)
    assert fuzzy_distances(B, A, "membership") == pytest.approx(expected.T, abs=1e-10)


@pytest.mark.parametrize(("kind1", "kind2"), [pair for pair in KIND_PAIRS if "cauchy" not in pair])
def test_alpha_cut_distance_equals_quadrature(kind1, kind2):
    rng = np.random.default_rng(1)
    P = sample_parameters(kind1, 6, rng)
    Q = sample_parameters(kind2, 4, rng)
    A = FuzzyArray.of(kind1, *P.T)
    B = FuzzyArray.of(kind2, *Q.T)
    expected = np.array([[integrate_alpha_cut_distance(kind1, p, kind2, q) for q in Q] for p in P])
    assert fuzzy_distances(A, B) == pytest.approx(expected, abs=1e-9)
    assert fuzzy_distances(B, A) == pytest.approx(expected.T, abs=1e-9)


@pytest.mark.parametrize(
    ("first", "second", "membership", "alpha_cut"),
    [
        (("normal", 0, 1), ("normal", 1, 1), 0.9931169989305, 1),
        (("normal", 160, 2), ("normal", 168, 3), 2.494723389681, 8.062257748299),
        (("normal", 0, 1), ("normal", 100, 1), 1.583233487086, 100),
        (("triangular", 0, 1, 4), ("triangular", 2, 5, 6), 1.539600717839, 3.055050463304),
        (("trapezoidal", 0, 1, 3, 6), ("trapezoidal", 2, 4, 5, 6), 1.545603082583, 1.957890020745),
        (("interval", 0, 1), ("interval", 5, 9), 2.236067977500, 6.670832032063),
        (("normal", 0, 1), ("triangular", -1, 0, 2), 0.3441886540111, 0.3385825748051),
    ],
)
def test_known_values(first, second, membership, alpha_cut):
    assert compute_distance(first, second, "membership") == pytest.approx(membership, rel=1e-11)
    assert compute_distance(first, second, "alpha_cut") == pytest.approx(alpha_cut, rel=1e-11)


@pytest.mark.parametrize("kind", SMOOTH_KINDS)
@pytest.mark.parametrize("edge_width", [1e-12, 1e-6, 1e-3, 4e-3, 0.1])
def test_smooth_shape_against_a_steep_trapezoid_equals_quadrature(kind, edge_width):
    p = (0.3, 0.3 + edge_width, 2, 2 + edge_width)
    expected = integrate_membership_distance(kind, (0, 1), "trapezoidal", p)
    assert compute_distance((kind, 0, 1), ("trapezoidal", *p), "membership") == pytest.approx(
        expected, 1e-11
    )


@pytest.mark.parametrize(
    ("kind", "shift_derivative_norm", "width_derivative_norm"),
    [  # the norms of the membership function's derivatives by mu and by the width, at width 1
        ("normal", (math.pi / 2) ** 0.25, (0.75 * math.sqrt(math.pi / 2)) ** 0.5),
        ("cauchy", math.sqrt(math.pi) / 2, math.sqrt(math.pi) / 2),
    ],
)
def test_nearly_equal_smooth_shapes_keep_relative_precision(
    kind, shift_derivative_norm, width_derivative_norm
):
    h = 2.0**-45
    assert compute_distance((kind, 0, 1), (kind, h, 1), "membership") / h == pytest.approx(
        shift_derivative_norm, 1e-12
    )
    assert compute_distance((kind, 0, 1), (kind, 0, 1 + h), "membership") / h == pytest.approx(
        width_derivative_norm, 1e-12
    )


@pytest.mark.parametrize("kind", ["triangular", "trapezoidal", "interval"])
def test_nearly_equal_polygons_match_exact_fractions(kind):
    rng = np.random.default_rng(2)
    for _ in range(20):
        p = np.sort(rng.uniform(0, 4, len(SHAPES[kind].parameters)))
        q = p + rng.normal(0, 1e-13, len(p))
        exact_p = [Fraction(x) for x in p]
        exact_q = [Fraction(x) for x in q]
        exact = 0
        for a, b in pairwise(sorted(exact_p + exact_q)):  # Milne's rule is exact for parabolas
            xs = [a + (b - a) * i / 4 for i in (1, 2, 3)]
            u, v, w = (
                (compute_membership(kind, exact_p, x) - compute_membership(kind, exact_q, x)) ** 2
                for x in xs
            )
            exact += (b - a) * (2 * u - v + 2 * w) / 3
        assert compute_distance((kind, *p), (kind, *q), "membership") ** 2 / exact == pytest.approx(
            1, 1e-11
        )


def test_narrow_distant_numbers_keep_relative_precision():
    width = 2.0**-20
    distant = ("triangular", 1e9 - width, 1e9, 1e9 + width)
    assert compute_distance(
        ("triangular", -width, 0, width), distant, "membership"
    ) == pytest.approx(math.sqrt(4 * width / 3), rel=1e-12)


def test_column_distances_combine_as_in_equations_5_and_6():
    A = make_mixed_array(8, np.random.default_rng(3), kinds=SHAPES)
    column_distances = np.array([fuzzy_distances(A[:, j], metric="membership") for j in range(5)])
    assert fuzzy_distances(A, metric="membership_sum") == pytest.approx(
        column_distances.sum(axis=0)
    )
    assert fuzzy_distances(A, metric="membership") == pytest.approx(
        np.linalg.norm(column_distances, axis=0)
    )


@pytest.mark.parametrize("metric", METRICS)
@given(seed=st.integers(0, 10_000))
def test_every_distance_is_a_metric(metric, seed):
    A = make_mixed_array(
        12,
        np.random.default_rng(seed),
        kinds=FINITE_DISTANCE_KINDS if metric == "alpha_cut" else SHAPES,
    )
    D = fuzzy_distances(A, metric=metric)
    assert np.array_equal(D, D.T)
    assert not D.diagonal().any()
    assert np.all(D[:, None, :] <= D[:, :, None] + D[None, :, :] + 1e-12)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    ("scale", "shift"), [(1, 1e9), (1e-150, 0), (1e150, 0), (1e-300, 0), (1e300, 0)]
)
@pytest.mark.filterwarnings("error")
def test_shifts_and_scales(metric, scale, shift):
    def compute_distances(scale, shift):
        kinds = FINITE_DISTANCE_KINDS if metric == "alpha_cut" else list(SHAPES)
        A = make_mixed_array(10, np.random.default_rng(4), scale, shift, kinds)
        return np.hstack([fuzzy_distances(A, B, metric) for B in (A, A[:, ::-1])])

    distance_scale = scale if metric == "alpha_cut" else math.sqrt(scale)
    assert compute_distances(scale, shift) / distance_scale == pytest.approx(
        compute_distances(1, 0), abs=1e-11
    )


@pytest.mark.parametrize("metric", METRICS)
def test_tiles_cover_the_matrix(metric):
    A = make_mixed_array(900, np.random.default_rng(5), kinds=["normal", "triangular"])
    D = fuzzy_distances(A, metric=metric)
    np.testing.assert_allclose(D, fuzzy_distances(A, A, metric), atol=1e-12)
    np.testing.assert_allclose(D[[3, 899]], fuzzy_distances(A[[3, 899]], A, metric), atol=1e-12)
    assert fuzzy_distances(A[:0], A, metric).shape == (0, 900)


def test_coordinates_are_euclidean_for_the_alpha_cut_distance():
    A = make_mixed_array(30, np.random.default_rng(6))
    assert cdist(A.coordinates(), A.coordinates()) == pytest.approx(fuzzy_distances(A))


def test_cauchy_coordinates_exclude_the_lowest_alpha_levels():
    Z = FuzzyArray.cauchy([0, 3], [1, 2]).coordinates()
    expected = integrate_alpha_cut_distance("cauchy", (0, 1), "cauchy", (3, 2), CAUCHY_LOWEST_ALPHA)
    assert np.linalg.norm(Z[0] - Z[1]) == pytest.approx(expected)


def test_cauchy_alpha_cut_distance_raises_only_where_it_diverges():
    assert compute_distance(("cauchy", 0, 2), ("cauchy", 3, 2), "alpha_cut") == 3
    assert compute_distance(("cauchy", 0, 0), ("normal", 3, 4), "alpha_cut") == 5
    for other in [("cauchy", 3, 2), ("normal", 0, 1), ("interval", 0, 1)]:
        with pytest.raises(ValueError, match=r'infinite in column .x0.*metric="membership"'):
            compute_distance(("cauchy", 0, 1), other, "alpha_cut")


def test_invalid_arguments_raise_descriptive_errors():
    A = FuzzyArray.normal([[0, 1]], 1)
    with pytest.raises(ValueError, match="metric must be one of"):
        fuzzy_distances(A, metric="euclidean")
    with pytest.raises(ValueError, match="A has 2 columns but B has 1"):
        fuzzy_distances(A, A[:, 0])
    with pytest.raises(ValueError, match="needs FuzzyArrays"):
        fuzzy_distances(np.eye(2))
