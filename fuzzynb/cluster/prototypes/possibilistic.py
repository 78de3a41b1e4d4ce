"""Possibilistic c-means: how typical a sample is of a cluster, whatever the other clusters are."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Floats, Ints, require_number
from fuzzynb.cluster.cmeans import FuzzyRule, Spheres
from fuzzynb.cluster.collapse import safe_q
from fuzzynb.cluster.prototypes.base import Init, PrototypeEstimator
from fuzzynb.cluster.prototypes.blocks import TINY, Samples
from fuzzynb.cluster.prototypes.fitting import Result, fit_prototypes, fit_with_fuzzifier
from fuzzynb.cluster.prototypes.loop import Assignment, Geometry, Rule
from fuzzynb.cluster.prototypes.noise import (
    NoiseRule,
    add_noise_cluster,
    drop_outliers,
    run_pilot,
)
from fuzzynb.inputs import Data, RandomState


def compute_typicalities(d2: Floats, spreads: Floats) -> Floats:
    """tᵢⱼ = 1 / (1 + d²ᵢⱼ / γⱼ), where γⱼ is the mean d² within cluster j."""
    T = d2 + spreads
    return np.divide(spreads, T, out=T)


def estimate_spreads(coreset: Samples, initial: Geometry, rule: Rule) -> Floats:
    """Return γ, the weighted mean d² within each cluster after a pilot run."""
    d2 = run_pilot(coreset, initial, rule).compute_dissimilarities(coreset.block)
    weights = coreset.block.apply_weights(rule.assign(d2).weights)
    spreads = (weights * d2).sum(axis=0) / np.maximum(weights.sum(axis=0), TINY)
    return np.maximum(spreads, TINY)


@dataclass(frozen=True, eq=False)
class PossibilisticRule(Rule):
    """The update weight is u^q + b t². Typicality alone would let the clusters coincide."""

    fuzzy: NoiseRule
    spreads: Floats  # γ
    typicality_weight: float  # b

    @property
    def noise_distance(self) -> float:
        return self.fuzzy.noise_distance

    def compute_memberships(self, d2: Floats) -> Floats:
        return self.fuzzy.rule.compute_memberships(d2)

    def assign(self, d2: Floats) -> Assignment:
        """At the best t, a sample's term b (t² d² + γ (1 − t)²) equals b γ (1 − t)."""
        fuzzy = self.fuzzy.assign(d2)
        T = compute_typicalities(d2, self.spreads)
        costs = fuzzy.costs + self.typicality_weight * (self.spreads.sum() - T @ self.spreads)
        weights = np.square(T, out=T)
        weights *= self.typicality_weight
        weights += fuzzy.weights
        return Assignment(fuzzy.memberships, weights, costs)

    def permute(self, order: Ints) -> Self:
        return replace(self, spreads=self.spreads[order])


class PossibilisticCMeans(PrototypeEstimator):
    """Possibilistic fuzzy c-means, which also says how typical each sample is of each cluster.

    Memberships sum to 1 however far away a point is. Typicalities do not. So that a far point wins
    no centre of its own, the memberships in the update are those of `noise=True`.

    Parameters
    ----------
    n_clusters : int
    typicality_weight : float, at least 0
        b: the weight of the typicalities in a centre, where the memberships have 1. With much more,
        clusters that overlap drift together.
    q, missing, tol, max_iter, init, accelerate, random_state
        As in `FuzzyCMeans`.

    Attributes
    ----------
    typicalities_ : array of shape (n_samples, n_clusters)
        From 0 to 1, and ½ at a cluster's usual distance. The rest are as in `FuzzyCMeans`.

    References
    ----------
    N. R. Pal, K. Pal, J. M. Keller and J. C. Bezdek, "A possibilistic fuzzy c-means clustering
    algorithm", IEEE Transactions on Fuzzy Systems 13 (2005), with a = 1 and η = 2.

    Examples
    --------
    >>> X, _ = fz.data.EXAMPLES["Three blobs"]()
    >>> model = fz.PossibilisticCMeans(3, random_state=0).fit(X)
    >>> model.predict_typicalities([[100, 100]]).round(2).tolist()
    [[0.0, 0.0, 0.0]]
    """

    noise = True

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        q: float | str = "auto",
        typicality_weight: float = 0.2,
        missing: str = "error",
        tol: float = 1e-5,
        max_iter: int = 300,
        init: Init = "k-means++",
        accelerate: bool | str = "auto",
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.q = q
        self.typicality_weight = typicality_weight
        self.missing = missing
        self.tol = tol
        self.max_iter = max_iter
        self.init = init
        self.accelerate = accelerate
        self.random_state = random_state

    def fit(self, X: Data, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A weight counts as that many repeats of its row."""
        weight = require_number("typicality_weight", self.typicality_weight, at_least=0)
        options = self._build_options(self.tol, self.accelerate)
        data = self._read_training_data(X, sample_weight)
        initial = Spheres(self._initialize_centers(data)[0])

        def estimate_q() -> float:
            inliers = drop_outliers(data.samples, initial.centers)
            return safe_q(inliers.filled, inliers.weights)

        def fit_at(q: float) -> Result:
            fuzzy = add_noise_cluster(FuzzyRule(q), data.coreset, [initial])
            spreads = estimate_spreads(data.coreset, initial, fuzzy)
            return fit_prototypes(
                data, [initial], PossibilisticRule(fuzzy, spreads, weight), options
            )

        return self._store_result(fit_with_fuzzifier(self.q, estimate_q, fit_at))

    def _compute_typicalities(self, d2: Floats) -> Floats:
        assert isinstance(self._run.rule, PossibilisticRule)
        return compute_typicalities(d2, self._run.rule.spreads)

    def _store_rows(self, result: Result) -> None:
        super()._store_rows(result)
        self.typicalities_ = result.run.map_dissimilarities(
            self._compute_typicalities, result.blocks
        )

    def _permute(self, order: Ints) -> Self:
        new = super()._permute(order)
        new.typicalities_ = self.typicalities_.take(order, axis=1)
        return new

    def predict_typicalities(self, X: Data, iteration: int = -1) -> Floats:
        """How typical new samples are of each cluster, of shape (n_samples, n_clusters)."""
        return self._map_rows(self._compute_typicalities, X, iteration)
