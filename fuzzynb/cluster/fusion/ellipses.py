"""Main ellipses and the Mahalanobis distance-like function, in any dimension (section 3)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Bools, Floats, numeric, require_number
from fuzzynb.inputs import to_points, validate_weights
from fuzzynb.preprocessing.normalization import Frame

RANK_TOLERANCE = 1e-7  # an axis shorter than this fraction of the longest is rounding error


@dataclass(frozen=True, eq=False)
class Ellipse:
    """``E(c, σ) = {x : d_M(c, x; S) ≤ σ²}``, held as the axes of the covariance matrix S.

    A flat cluster is measured in the subspace that it spans, so a constant column changes nothing,
    and whatever lies off that subspace is very far away.

    Parameters
    ----------
    center : array of shape (n_features,)
    spreads : array of shape (n_features,)
        The square roots of the eigenvalues of S, largest first.
    axes : array of shape (n_features, n_features)
        The unit eigenvectors of S, in columns.
    inflation : float
        α of Algorithm 1. A main ellipse has 1.

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import Ellipse
    >>> ellipse = Ellipse.of([0, 0], [[8, 0], [0, 2]])
    >>> ellipse.semi_axes, ellipse.elongation
    (array([4., 2.]), 3.0)
    """

    center: Floats
    spreads: Floats
    axes: Floats
    inflation: float = 1.0

    @classmethod
    def of(cls, center: ArrayLike, covariance: ArrayLike) -> Self:
        """The main ellipse of a cluster with this centre and covariance matrix."""
        variances, axes = np.linalg.eigh(np.asarray(covariance, dtype=float))
        spreads = np.sqrt(np.maximum(variances[::-1], 0))
        return cls(np.asarray(center, dtype=float), spreads, axes[:, ::-1])

    def from_unit(self, frame: Frame) -> "Ellipse":
        """The same ellipse, taken from a frame's coordinates to the data's."""
        center = frame.from_unit(self.center)
        return Ellipse(center, self.spreads * frame.scale, self.axes, self.inflation)

    @property
    def covariance(self) -> Floats:
        """S, of shape (n_features, n_features)."""
        return (self.axes * self.spreads**2) @ self.axes.T

    @cached_property
    def rank(self) -> int:
        """The rank of S: the dimension of the subspace that the cluster spans."""
        return int(np.count_nonzero(self.spreads > RANK_TOLERANCE * self.spreads[0]))

    @cached_property
    def _geometric_mean_spread(self) -> float:
        if self.rank == 0:
            return 0.0
        return math.exp(np.log(self.spreads[: self.rank]).mean())

    @property
    def sigma(self) -> float:
        """The Mahalanobis radius: σ² = mean of d_M(c, a; S) = n det(S)^(1/n)."""
        return self.inflation * math.sqrt(self.rank) * self._geometric_mean_spread

    @property
    def semi_axes(self) -> Floats:
        """Half the length of each axis, longest first."""
        return self.inflation * math.sqrt(self.rank) * self.spreads

    @property
    def direction(self) -> Floats:
        """v_max, the unit vector along the longest axis."""
        return self.axes[:, 0]

    @property
    def elongation(self) -> float:
        """δ = (λ_max − λ_min) / λ_min: 0 for a circle, infinite for a line segment."""
        if self.rank < 2:
            return math.inf if 0 < self.rank < len(self.center) else 0.0
        return float((self.spreads[0] / self.spreads[self.rank - 1]) ** 2 - 1)

    @cached_property
    def rounding(self) -> Floats:
        """The whitening matrix that maps the ellipse to a ball of the same volume."""
        if self.rank == 0:
            return self.axes
        spreads = np.maximum(self.spreads, RANK_TOLERANCE * self.spreads[0])
        return self.axes * (self._geometric_mean_spread / spreads)

    def contains(self, X: ArrayLike) -> Bools:
        """Which points lie inside. The paper calls the others peripheral."""
        return _compute_mahalanobis_radii(X, self) <= self.sigma * (1 + 1e-12)

    def outline(self, n_points: int = 65, plane: ArrayLike | None = None) -> Floats:
        """The closed outline of the projection onto two directions, the columns of `plane`.

        By default these are the first two features.
        """
        basis = np.eye(len(self.center), 2) if plane is None else np.asarray(plane, dtype=float)
        projected_axes = basis.T @ (self.axes * self.semi_axes)
        rotation, lengths, _ = np.linalg.svd(projected_axes, full_matrices=False)
        angles = np.linspace(0, 2 * np.pi, n_points)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])[:, : len(lengths)]
        return self.center @ basis + (circle * lengths) @ rotation.T


def _compute_mahalanobis_radii(X: ArrayLike, ellipse: Ellipse) -> Floats:
    """Return √d_M from the centre. Unlike a sum of squares, `hypot` cannot overflow."""
    whitened = (np.asarray(X) - ellipse.center) @ ellipse.rounding
    return np.hypot.reduce(whitened, axis=-1, initial=0)


def mahalanobis(u: ArrayLike, v: ArrayLike, covariance: ArrayLike) -> Floats:
    """``d_M(u, v; S) = det(S)^(1/n) (u − v)ᵀ S⁻¹ (u − v)``, for one point or rows of points.

    It is a squared length. In the plane the factor is the paper's √det S.

    Parameters
    ----------
    u, v : array of shape (n_features,) or (n_samples, n_features)
    covariance : array of shape (n_features, n_features)

    Returns
    -------
    float or array of shape (n_samples,)

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import mahalanobis
    >>> mahalanobis([[1, 0], [0, 1]], [0, 0], [[4, 0], [0, 1]])
    array([0.5, 2. ])
    """
    offsets = numeric(u, "u") - numeric(v, "v")
    ellipse = Ellipse.of(np.zeros(offsets.shape[-1]), numeric(covariance, "covariance"))
    return _compute_mahalanobis_radii(offsets, ellipse) ** 2


def compute_moments(X: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Return the mean c = Σ w a / Σ w and the covariance S = Σ w (a − c)(a − c)ᵀ / Σ w."""
    weights = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    origin = X[weights.argmax()]  # with a data point as origin, equal values cancel exactly
    offsets = X - origin
    mean_offset = weights @ offsets
    offsets -= mean_offset
    return origin + mean_offset, (offsets.T * weights) @ offsets


def main_ellipse(X: ArrayLike, weights: ArrayLike | None = None) -> Ellipse:
    """The main Mahalanobis circle of some points, each counted once or by its weight.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    weights : array of shape (n_samples,), optional

    Returns
    -------
    Ellipse

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import main_ellipse
    >>> main_ellipse([[-2, 0], [2, 0], [0, -1], [0, 1]]).semi_axes
    array([2., 1.])
    """
    samples = to_points(X)
    frame = Frame.fit(samples)
    center, covariance = compute_moments(
        frame.to_unit(samples), validate_weights(weights, len(samples))
    )
    return Ellipse.of(center, covariance).from_unit(frame)


def fuzzy_ellipses(X: ArrayLike, memberships: ArrayLike, q: float) -> list[Ellipse]:
    """Step 2 of Algorithm 2: each cluster's main ellipse, with the weights uᵢⱼ^q.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    memberships : array of shape (n_samples, n_clusters)
    q : float

    Returns
    -------
    list of Ellipse

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 4.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import fuzzy_ellipses
    >>> ellipses = fuzzy_ellipses([[0], [10]], [[1, 0], [0.5, 0.5]], q=2)
    >>> [ellipse.center for ellipse in ellipses]
    [array([2.]), array([10.])]
    """
    samples = to_points(X)
    U = numeric(memberships, "memberships")
    if U.ndim != 2 or len(U) != len(samples):
        raise ValueError(f"memberships has shape {U.shape}, but X has {len(samples)} rows.")
    if not U.any(axis=0).all():
        raise ValueError(f"Column {U.any(axis=0).argmin()} of memberships is an empty cluster.")
    return [main_ellipse(samples, (column / column.max()) ** q) for column in U.T]


def compute_center_distances(ellipses: Sequence[Ellipse]) -> Floats:
    """√d_M(c_r, c_s; S_r) in row r and column s."""
    centers = np.array([ellipse.center for ellipse in ellipses])
    whitenings = np.array([ellipse.rounding for ellipse in ellipses])
    offsets = centers - centers[:, None]
    unit = np.abs(offsets).max() or 1.0  # dividing first keeps the squares from overflowing
    return unit * np.linalg.norm((offsets / unit) @ whitenings, axis=2)


def mahalanobis_davies_bouldin(ellipses: Sequence[Ellipse]) -> float:
    """Step 3: ``DB = mean over r of max over s ≠ r of (σ_r² + σ_s²) / D_rs``. Lower is better.

    ``D_rs = max(d_M(c_r, c_s; S_r), d_M(c_r, c_s; S_s))``.

    Parameters
    ----------
    ellipses : list of Ellipse

    Returns
    -------
    float
        NaN for one cluster, which has no index.

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 4.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import Ellipse, mahalanobis_davies_bouldin
    >>> round(mahalanobis_davies_bouldin([Ellipse.of([x, 0], np.eye(2)) for x in (0, 4)]), 2)
    0.25
    """
    if len(ellipses) < 2:
        return math.nan
    sigmas = np.array([ellipse.sigma for ellipse in ellipses])
    distances = compute_center_distances(ellipses)
    separations = np.maximum(distances, distances.T)
    ratios = np.full_like(separations, np.inf)
    np.divide(np.hypot.outer(sigmas, sigmas), separations, out=ratios, where=separations > 0)
    np.fill_diagonal(ratios, 0)
    return float(np.mean(ratios.max(axis=1) ** 2))


@dataclass(frozen=True, eq=False)
class Growth:
    """One iteration of Algorithm 1: the ellipse so far, and the core points still outside it.

    Parameters
    ----------
    ellipse : Ellipse
    outside : array of shape (n_outside, n_features)

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import enclosing_steps
    >>> next(enclosing_steps(*fz.data.ellipse_pairs()["b"])).reason
    'Points of the main ellipses still outside: 44. It grows.'
    """

    ellipse: Ellipse
    outside: Floats

    @property
    def reason(self) -> str:
        """Why the ellipse grows or stops, in words."""
        if len(self.outside):
            return f"Points of the main ellipses still outside: {len(self.outside)}. It grows."
        return "Every point of the two main ellipses is inside, so it stops."


def enclosing_steps(first: ArrayLike, second: ArrayLike, step: float = 0.01) -> Iterator[Growth]:
    """Algorithm 1: inflate the main ellipse of two clusters' union, by `step` at a time.

    It stops once it holds every point that lies in its own cluster's main ellipse.

    Parameters
    ----------
    first, second : array of shape (n_samples, n_features)
    step : float
        What each iteration adds to the inflation α, which starts at 1.

    Yields
    ------
    Growth

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import enclosing_steps
    >>> growths = enclosing_steps(*fz.data.ellipse_pairs()["b"], step=0.1)
    >>> [len(growth.outside) for growth in growths]
    [44, 28, 14, 7, 1, 0]
    """
    step = require_number("step", step, at_least=1e-6)
    clusters = [to_points(first), to_points(second)]
    if clusters[0].shape[1] != clusters[1].shape[1]:
        raise ValueError(
            "first and second must have the same number of features, "
            f"but have {clusters[0].shape[1]} and {clusters[1].shape[1]}."
        )
    union = main_ellipse(np.vstack(clusters))
    core_points = np.vstack([X[main_ellipse(X).contains(X)] for X in clusters])
    radii = _compute_mahalanobis_radii(core_points, union)
    for iteration in count():
        ellipse = Ellipse(union.center, union.spreads, union.axes, 1 + iteration * step)
        # At rank 0 all points coincide, and no inflation would make σ positive.
        is_outside = (radii >= ellipse.sigma) & (union.rank > 0)
        yield Growth(ellipse, core_points[is_outside])
        if not is_outside.any():
            return


def enclosing_ellipse(first: ArrayLike, second: ArrayLike, step: float = 0.01) -> Ellipse:
    """The final ellipse of Algorithm 1.

    Parameters
    ----------
    first, second, step
        As in `enclosing_steps`.

    Returns
    -------
    Ellipse

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import enclosing_ellipse
    >>> round(enclosing_ellipse(*fz.data.ellipse_pairs()["b"]).inflation, 2)
    1.49
    """
    for growth in enclosing_steps(first, second, step):
        ellipse = growth.ellipse
    return ellipse
