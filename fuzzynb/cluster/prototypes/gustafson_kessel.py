"""Gustafson-Kessel: c-means in which each cluster learns the shape of its own ellipsoid."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.cmeans import FuzzyRule
from fuzzynb.cluster.collapse import safe_q
from fuzzynb.cluster.prototypes.base import Init, PrototypeEstimator
from fuzzynb.cluster.prototypes.blocks import TINY, Block
from fuzzynb.cluster.prototypes.ellipsoids import Direct, Ellipsoids, Moments, compute_width
from fuzzynb.cluster.prototypes.fitting import Result, fit_prototypes, fit_with_fuzzifier
from fuzzynb.cluster.prototypes.loop import Assignment, Geometry, Rule
from fuzzynb.cluster.prototypes.noise import (
    add_noise_cluster,
    drop_outliers,
)
from fuzzynb.inputs import Data, RandomState

MIN_VARIANCE_RATIO = 1e-6  # of a cluster's least variance to its greatest, so flat ones are usable
SCREENING_TOL = 1e-3  # at which the initializations are compared
RANK_TOLERANCE = 1e-12  # a direction with less of the standardized variance is rounding error


def compute_whitening_basis(X: Floats, weights: Floats | None = None) -> Floats:
    """Return columns that map the data to a spherical distribution of the same volume.

    Directions in which the data does not vary are left out, so a constant or repeated column
    changes nothing, and MIN_VARIANCE_RATIO means the same in any units.
    """
    covariance = np.atleast_2d(np.cov(X.T, aweights=weights, bias=True))
    spreads = np.sqrt(covariance.diagonal())
    spreads[spreads == 0] = 1
    variances, axes = np.linalg.eigh(covariance / np.outer(spreads, spreads))
    spanned = variances > RANK_TOLERANCE
    if not spanned.any():
        return np.eye(X.shape[1])
    axes = axes[:, spanned]
    lengths = np.sqrt(variances[spanned])
    volume = np.abs(np.linalg.qr(spreads[:, None] * axes * lengths).R.diagonal())
    return axes / spreads[:, None] / lengths * np.exp(np.log(volume).mean())


def compute_metric_factors(covariances: Floats, basis: Floats) -> Floats:
    """Return matrices F with |F (x − c)|² = det(S)^(1/n) (x − c)ᵀ S⁻¹ (x − c), one for each S."""
    variances, axes = np.linalg.eigh(basis.T @ covariances @ basis)
    variances = np.maximum(variances, np.maximum(MIN_VARIANCE_RATIO * variances[:, -1:], TINY))
    volumes = np.exp(np.log(variances).mean(axis=1, keepdims=True))
    return (basis @ (axes * np.sqrt(volumes / variances)[:, None, :])).mT


@dataclass(frozen=True, eq=False)
class EqualVolumeEllipsoids(Geometry):
    """Clusters shaped by Sⱼ = Σᵢ uᵢⱼ^q (xᵢ − cⱼ)(xᵢ − cⱼ)ᵀ / Σᵢ uᵢⱼ^q, all of equal volume."""

    centers: Floats
    covariances: Floats
    factors: Floats
    basis: Floats
    ridge: Floats  # a diagonal matrix that makes each covariance invertible

    @property
    def width(self) -> int:
        return compute_width(*self.centers.shape)

    @cached_property
    def _ellipsoids(self) -> Ellipsoids:
        return Ellipsoids(self.centers, self.covariances + self.ridge, self.factors)

    def compute_dissimilarities(self, block: Block) -> Floats:
        return self._rescale(self._ellipsoids.measure(block))

    def _rescale(self, measurement: Direct) -> Floats:
        """With missing values, bring Mahalanobis distances to equal volume and to all features."""
        observed = measurement.block.observed
        if observed is None:
            return measurement.squared_distances
        F = self.factors
        volumes = np.trace(F @ self._ellipsoids.covariances @ F.mT, axis1=1, axis2=2) / F.shape[1]
        observed_fractions = np.maximum(observed.mean(axis=1, keepdims=True), TINY)
        return volumes * measurement.squared_distances / observed_fractions

    def run_e_step(self, block: Block, rule: Rule) -> tuple[Assignment, Moments]:
        measurement = self._ellipsoids.measure(block)
        assignment = rule.assign(self._rescale(measurement))
        return assignment, measurement.compute_moments(assignment.weights)

    def update(self, statistics: list[Moments], blocks: list[Block]) -> Self:
        centers, scatters, sizes = self._ellipsoids.estimate(statistics, blocks)
        return self._rebuild(centers, scatters / np.maximum(sizes, TINY)[:, None, None])

    def extrapolate(self, previous: Self, factor: float) -> Self:
        """Extrapolate the shapes too. (I + βΔ) S (I + βΔ)ᵀ cannot lose positive definiteness."""
        centers = self.centers + factor * (self.centers - previous.centers)
        change = np.linalg.solve(
            self._ellipsoids.covariances, self.covariances - previous.covariances
        )
        stretch = np.eye(len(self.ridge)) + factor / 2 * change
        return self._rebuild(centers, stretch.mT @ self.covariances @ stretch)

    def _rebuild(self, centers: Floats, covariances: Floats) -> Self:
        factors = compute_metric_factors(covariances, self.basis)
        return replace(self, centers=centers, covariances=covariances, factors=factors)

    def permute(self, order: Ints) -> Self:
        return replace(
            self,
            centers=self.centers[order],
            covariances=self.covariances[order],
            factors=self.factors[order],
        )


class GustafsonKessel(PrototypeEstimator):
    """C-means with an adaptive Mahalanobis distance, for long, tilted clusters.

    Parameters
    ----------
    n_clusters, q, noise, missing, tol, max_iter, init, n_init, accelerate, random_state
        As in `FuzzyCMeans`. The objective has more local minima, so it tries more initializations.

    Attributes
    ----------
    covariances_ : array of shape (n_clusters, n_features, n_features)
    covariance_history_ : array
        The same at the start and after each iteration. The rest are as in `FuzzyCMeans`.

    References
    ----------
    D. E. Gustafson and W. C. Kessel, "Fuzzy clustering with a fuzzy covariance matrix", IEEE
    Conference on Decision and Control (1979).

    Examples
    --------
    >>> X, y = fz.data.EXAMPLES["Cigars"]()
    >>> fz.metrics.accuracy(y, fz.GustafsonKessel(3, random_state=0).fit_predict(X)) > 0.98
    True
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        q: float | str = "auto",
        noise: bool = False,
        missing: str = "error",
        tol: float = 1e-5,
        max_iter: int = 300,
        init: Init = "k-means++",
        n_init: int = 3,
        accelerate: bool | str = "auto",
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.q = q
        self.noise = noise
        self.missing = missing
        self.tol = tol
        self.max_iter = max_iter
        self.init = init
        self.n_init = n_init
        self.accelerate = accelerate
        self.random_state = random_state

    def fit(self, X: Data, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A weight counts as that many repeats of its row."""
        options = self._build_options(self.tol, self.accelerate, SCREENING_TOL)
        data = self._read_training_data(X, sample_weight)
        centers = self._initialize_centers(data, self.n_init)
        inliers = drop_outliers(data.samples, centers[0]) if self.noise else data.samples
        basis = compute_whitening_basis(inliers.filled, inliers.weights)
        variances = inliers.filled.var(axis=0)
        ridge = np.diag(MIN_VARIANCE_RATIO * np.where(variances > 0, variances, 1))
        identities = np.tile(np.eye(len(ridge)), (self.n_clusters, 1, 1))  # so d² is Euclidean
        initial: list[Geometry] = [
            EqualVolumeEllipsoids(each, 0 * identities, identities, basis, ridge)
            for each in centers
        ]

        def estimate_q() -> float:
            # Coinciding clusters have one shape, so the bound is that of the whitened data.
            return safe_q(inliers.filled @ basis, inliers.weights)

        def fit_at(q: float) -> Result:
            rule: Rule = FuzzyRule(q)
            if self.noise:
                rule = add_noise_cluster(rule, data.coreset, initial)
            return fit_prototypes(data, initial, rule, options)

        return self._store_result(fit_with_fuzzifier(self.q, estimate_q, fit_at))

    @property
    def covariance_history_(self) -> Floats:
        covariances = np.array([step.prototypes.covariances for step in self._run.steps])
        return covariances * self._run.frame.scale * self._run.frame.scale

    @property
    def covariances_(self) -> Floats:
        scale = self._run.frame.scale
        return self._run.steps[-1].prototypes.covariances * scale * scale
