"""Gath-Geva as an estimator. Its equations are in `mixture.py`."""

import math
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from fuzzynb.checks import Floats, require_count, require_number
from fuzzynb.cluster.cmeans import squared_distances
from fuzzynb.cluster.collapse import USUAL_Q
from fuzzynb.cluster.prototypes.base import (
    Init,
    PrototypeEstimator,
    is_default_init,
    resolve_acceleration,
)
from fuzzynb.cluster.prototypes.blocks import Samples, map_rows
from fuzzynb.cluster.prototypes.convergence import MembershipCriterion
from fuzzynb.cluster.prototypes.fitting import (
    Options,
    Result,
    Run,
    fit_prototypes,
    fit_with_fuzzifier,
)
from fuzzynb.cluster.prototypes.initialization import draw_coreset, draw_merged_centers
from fuzzynb.cluster.prototypes.loop import Geometry, Rule, with_centers
from fuzzynb.cluster.prototypes.low_rank import LowRankCovariance, LowRankMixture
from fuzzynb.cluster.prototypes.mixture import (
    DenseMixture,
    Mixture,
    PosteriorRule,
    Shrinkage,
    TDensity,
)
from fuzzynb.cluster.prototypes.noise import add_noise_cluster, compute_fence, drop_outliers
from fuzzynb.fuzzy import FuzzyArray
from fuzzynb.inputs import Data, RandomState
from fuzzynb.preprocessing.normalization import Frame, PrincipalFrame

NOISE_LEVEL = 1e-4  # the fraction of a Gaussian cluster that lies beyond the noise distance
MIN_VARIANCE_RATIO = 1e-9  # of a cluster's variance to its column's, when its samples coincide
LARGE_SAMPLE_SIZE = 5_000  # rows, among which some membership near a boundary is always drifting
SCALE_SAMPLE_SIZE = 5_000  # rows from which the initial width and the variance floor are estimated


def compute_rounding_variance(values: Floats, weights: Floats) -> float:
    """Return h² / 12, for values on a grid of step h. A cluster may not be narrower than that."""
    is_observed = ~np.isnan(values)
    distinct, indices = np.unique(values[is_observed], return_inverse=True)
    if len(distinct) < 2:
        return 0.0
    # h is the median step, where a step to a rare value, such as an outlying one, counts little.
    totals = np.bincount(indices, weights[is_observed])
    steps = np.diff(distinct)
    order = steps.argsort()
    cumulative = np.minimum(totals[:-1], totals[1:])[order].cumsum()
    lower = order[cumulative.searchsorted(cumulative[-1] / 2, side="left")]
    upper = order[cumulative.searchsorted(cumulative[-1] / 2, side="right")]
    median = (steps[lower] + steps[upper]) / 2
    return float(median**2 / 12)


def build_spherical_mixture(
    samples: Samples, inliers: Samples, centers: Floats, density: TDensity, strength: float
) -> Mixture:
    """Return equal spherical components, as wide as the inliers' distances to the centres."""
    sample = draw_coreset(
        inliers[inliers.sample_weight > 0], SCALE_SAMPLE_SIZE, np.random.default_rng(0)
    )
    weights = sample.sample_weight
    offsets = sample.filled - np.average(sample.filled, 0, weights)
    variances = np.average(offsets**2, 0, weights)
    variances[variances == 0] = variances.max() or 1
    floor = MIN_VARIANCE_RATIO * variances
    if strength > 0:
        floor += [compute_rounding_variance(column, weights) for column in sample.X.T]
    shrinkage = Shrinkage(strength, floor)

    k, d = centers.shape
    nearest = squared_distances(sample.block, centers).min(axis=1)
    capped = np.minimum(nearest, compute_fence(nearest, weights))
    variance = np.average(capped, weights=weights) / d + floor.mean()
    mixing_weights = np.full(k, 1 / k)
    n = len(samples)
    if n < d and not samples.has_missing and samples.errors is None:
        component = LowRankCovariance(samples.X, np.full(d, variance), np.zeros((n, n)))
        return LowRankMixture(centers, mixing_weights, density, shrinkage, (component,) * k)
    covariances = np.tile(variance * np.eye(d), (k, 1, 1))
    return DenseMixture(centers, mixing_weights, density, shrinkage, covariances)


def estimate_noise_distance(mixture: Geometry, coreset: Samples) -> float:
    """Return the dissimilarity at which the widest component ends."""
    assert isinstance(mixture, Mixture)
    quantile = chdtri(coreset.X.shape[1], NOISE_LEVEL)
    return float(np.max(mixture.to_dissimilarities(quantile, mixture.measure(coreset.block))))


class GathGeva(PrototypeEstimator):
    """Clusters of unequal size, shape and density, and measurements with error bars.

    The widths of a `FuzzyArray` count as measurement error, so a vague row counts less and gets
    softer memberships. With ``tail=np.inf`` and ``shrinkage=0`` this is a Gaussian mixture.

    Parameters
    ----------
    n_clusters : int
    q : float above 1, or "auto"
        "auto" is 2, where the memberships are probabilities.
    tail : float above 2
        Each cluster is a t density with this many degrees of freedom, so that a skewed column
        claims no cluster of its own. `np.inf` is the paper's Gaussian.
    shrinkage : float, at least 0
        How far each covariance is drawn towards the pooled one. 1 counts as n_features + 2 rows.
    n_components : int, optional
        Fit the mixture to this many principal components. Hundreds of columns then cost little
        more than that many. Centres and covariances are still given in the columns of X.
    noise, missing, tol, max_iter, init, n_init, random_state
        As in `FuzzyCMeans`. The last of several k-means++ initializations suits unequal clusters.
    accelerate : bool or "auto"
        As in `FuzzyCMeans`. Also compare the initializations once the objective changes by under
        2 tol a row, and beyond 5,000 rows stop at tol / 10. "auto" is True unless
        `init` is "random" or `tol` is 0.

    Attributes
    ----------
    covariances_ : array of shape (n_clusters, n_features, n_features)
        Without the measurement errors. `covariance_history_` has one for each iteration.
    weights_ : array of shape (n_clusters,)
        Each cluster's mixing weight.
    objective_ : float
        −2 log likelihood, at q = 2. The rest are as in `FuzzyCMeans`.

    References
    ----------
    I. Gath and A. B. Geva, "Unsupervised optimal fuzzy clustering", IEEE Trans. PAMI 11 (1989). The
    tails are from D. Peel and G. J. McLachlan, "Robust mixture modelling using the t distribution",
    Statistics and Computing 10 (2000).

    Examples
    --------
    >>> X, y = fz.data.EXAMPLES["Unequal blobs"]()
    >>> fz.metrics.accuracy(y, fz.GathGeva(3, random_state=0).fit_predict(X)) > 0.95
    True
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        q: float | str = "auto",
        tail: float = 10.0,
        shrinkage: float = 1.0,
        n_components: int | None = None,
        noise: bool = False,
        missing: str = "error",
        tol: float = 1e-3,
        max_iter: int = 300,
        init: Init = "k-means++",
        n_init: int = 3,
        accelerate: bool | str = "auto",
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.q = q
        self.tail = tail
        self.shrinkage = shrinkage
        self.n_components = n_components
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
        tail = math.inf if self.tail == math.inf else require_number("tail", self.tail, above=2)
        strength = require_number("shrinkage", self.shrinkage, at_least=0)
        tol = require_number("tol", self.tol, at_least=0)
        is_random = isinstance(self.init, str) and self.init == "random"
        accelerate = resolve_acceleration(self.accelerate, not is_random and tol > 0)
        data = self._read_training_data(X, sample_weight)
        is_large = len(data.samples) > LARGE_SAMPLE_SIZE
        options = Options(
            type(self).__name__,
            MembershipCriterion(tol, tol / 10 if accelerate and is_large else 0),
            self.max_iter,
            momentum=accelerate,
            subsample=accelerate,
            screening=MembershipCriterion(0, 2 * tol) if accelerate else None,
        )
        centers = self._initialize_centers(data, self.n_init)
        if len(centers) > 1 and is_default_init(self.init):
            centers[-1] = draw_merged_centers(data.coreset, self.n_clusters, data.rng, self.noise)
        inliers = drop_outliers(data.samples, centers[0]) if self.noise else data.samples
        first = build_spherical_mixture(data.samples, inliers, centers[0], TDensity(tail), strength)
        initial: list[Geometry] = [with_centers(first, each) for each in centers]

        def fit_at(q: float) -> Result:
            rule: Rule = PosteriorRule(q)
            if self.noise:
                rule = add_noise_cluster(rule, data.coreset, initial, estimate_noise_distance)
            return fit_prototypes(data, initial, rule, options)

        self._total_weight = float(data.samples.sample_weight.sum())
        return self._store_result(fit_with_fuzzifier(self.q, lambda: USUAL_Q, fit_at))

    def _read_samples(self, X: Data, reset: bool = False) -> Samples:
        if isinstance(X, FuzzyArray):
            return replace(super()._read_samples(X.centers, reset), errors=X.errors)
        return super()._read_samples(X, reset)

    def _fit_frame(self, samples: Samples) -> Frame:
        if self.n_components is None:
            return super()._fit_frame(samples)
        n_components = require_count("n_components", self.n_components)
        if samples.has_missing:
            raise ValueError(f"n_components={n_components} needs X without missing values.")
        return PrincipalFrame.fit_components(samples.X, n_components, samples.weights)

    def _store_run(self, run: Run) -> None:
        super()._store_run(run)
        objectives = np.array([step.objective for step in run.steps])
        self.objective_history_ = objectives + self._total_weight * self._normalizer
        self.weights_ = run.steps[-1].prototypes.mixing_weights

    @property
    def _density(self) -> TDensity:
        return self._run.steps[0].prototypes.density

    @property
    def _normalizer(self) -> float:
        """What the dissimilarity in the unit frame lacks of −2 log density in the data's units."""
        d = self._run.steps[0].centers.shape[1]
        return self._density.compute_normalizer(d) + 2 * d * math.log(self._run.frame.scale)

    def _get_covariances(self, iteration: int) -> Floats:
        matrices = self._run.steps[iteration].prototypes.covariances
        return self._run.frame.covariances_from_unit(matrices * self._density.variance_ratio)

    @property
    def covariances_(self) -> Floats:
        return self._get_covariances(-1)

    @property
    def covariance_history_(self) -> Floats:
        return np.array([*map(self._get_covariances, range(len(self._run.steps)))])

    @property
    def fuzzy_centers_(self) -> FuzzyArray | None:
        """Normal numbers as wide as the clusters, after a fit on a `FuzzyArray`."""
        if self._template is None:
            return None
        widths = np.sqrt(self.covariances_.diagonal(0, 1, 2))
        return FuzzyArray.normal(self.cluster_centers_, widths, names=self._template.names)

    def dissimilarities(self, X: Data, iteration: int = -1) -> Floats:
        """−2 log(α f(x)) for each cluster's weight α and density f: (n_samples, n_clusters)."""
        return self._map_rows(np.asarray, X, iteration) + self._normalizer

    def squared_distances(self, X: Data, iteration: int = -1) -> Floats:
        """Squared Mahalanobis distances under the covariances: (n_samples, n_clusters)."""
        blocks = self._read_blocks(X)
        mixture = self._run.steps[iteration].prototypes
        return (
            map_rows(lambda block: mixture.measure(block).squared_distances, blocks)
            / self._density.variance_ratio
        )

    def score(self, X: Data, y: None = None) -> float:
        """The mean log likelihood of the samples. Compare it on rows that were not fitted."""
        return float(-PosteriorRule(2).assign(self.dissimilarities(X)).costs.mean() / 2)
