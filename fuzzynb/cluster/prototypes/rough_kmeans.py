"""Rough k-means as an estimator."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Bools, Floats, is_auto, require_number
from fuzzynb.cluster.prototypes.base import (
    Init,
    PrototypeEstimator,
    find_nearest,
    is_default_init,
    resolve_acceleration,
)
from fuzzynb.cluster.prototypes.blocks import TINY
from fuzzynb.cluster.prototypes.convergence import CenterCriterion
from fuzzynb.cluster.prototypes.fitting import Options, Result, Run, fit_prototypes
from fuzzynb.cluster.rough import RoughRule, RoughSpheres
from fuzzynb.inputs import Data, RandomState

BOUNDARY_FRACTION = 0.1  # of the samples, which threshold="auto" puts in a boundary at the start
MAX_AUTO_THRESHOLD = 1.3  # so that well-separated clusters get no boundary
CENTER_TOLERANCE = 0.002  # of a typical distance: less than one sample moves a cluster of hundreds


def estimate_threshold(d2: Floats, weights: Floats | None = None) -> float:
    """Return the ratio, rounded up to 0.01, that puts BOUNDARY_FRACTION in a boundary."""
    if d2.shape[1] < 2:
        return 1.0
    first, second = np.sort(d2, axis=1)[:, :2].T
    ratios = first / np.maximum(second, TINY)
    ratio = np.quantile(ratios, 1 - BOUNDARY_FRACTION, weights=weights, method="inverted_cdf")
    threshold = np.clip(ratio, MAX_AUTO_THRESHOLD**-2, 0.999) ** -0.5
    return math.ceil(100 * threshold - 1e-9) / 100


class RoughKMeans(PrototypeEstimator):
    """Rough k-means. With ``threshold=1`` it is k-means.

    Parameters
    ----------
    n_clusters : int
    threshold : float, at least 1, or "auto"
        A point is in a boundary when a second centre is within this ratio of the nearest. "auto"
        starts with about a tenth of the points there, and is at most 1.3.
    lower_weight : float from 0 to 1
        The lower approximation's weight in a centre. The boundary has the rest. If one of the two
        is empty, the other decides.
    init, max_iter, random_state
        As in `FuzzyCMeans`.
    accelerate : bool or "auto"
        Begin on a subsample of large data, and stop when no centre would move by 0.2% of a
        typical distance. "auto" is True if `init` is "k-means++".

    Attributes
    ----------
    lower_, upper_ : bool array of shape (n_samples, n_clusters)
    memberships_ : array of shape (n_samples, n_clusters)
        Equal shares among a sample's upper approximations.
    labels_ : array of shape (n_samples,)
        The nearest centre.
    objective_ : float
        The sum of squared distances to the nearest centre.
    threshold_ : float
        The ratio that was used. The centres and the history are as in `FuzzyCMeans`.

    References
    ----------
    P. Lingras and C. West, "Interval set clustering of web users with rough k-means", Journal of
    Intelligent Information Systems 23 (2004). The ratio test is G. Peters's, "Some refinements of
    rough k-means clustering", Pattern Recognition 39 (2006).

    Examples
    --------
    >>> model = fz.RoughKMeans(2, threshold=2, init=[[0], [10]]).fit([[0], [1], [5], [9], [10]])
    >>> model.memberships_[2].tolist()
    [0.5, 0.5]
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        threshold: float | str = "auto",
        lower_weight: float = 0.7,
        init: Init = "k-means++",
        max_iter: int = 300,
        accelerate: bool | str = "auto",
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.lower_weight = lower_weight
        self.init = init
        self.max_iter = max_iter
        self.accelerate = accelerate
        self.random_state = random_state

    def fit(self, X: Data, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A weight counts as that many repeats of its row."""
        lower_weight = require_number("lower_weight", self.lower_weight, at_least=0, at_most=1)
        accelerate = resolve_acceleration(self.accelerate, is_default_init(self.init))
        criterion = CenterCriterion(CENTER_TOLERANCE if accelerate else 0)
        # Momentum steps are judged by the objective, and rough k-means minimizes none.
        options = Options(type(self).__name__, criterion, self.max_iter, subsample=accelerate)
        data = self._read_training_data(X, sample_weight)
        initial = RoughSpheres(self._initialize_centers(data)[0], lower_weight)
        if is_auto(self.threshold):
            d2 = initial.compute_dissimilarities(data.coreset.block)
            self.threshold_ = estimate_threshold(d2, data.coreset.weights)
        else:
            self.threshold_ = require_number("threshold", self.threshold, at_least=1)
        return self._store_result(
            fit_prototypes(data, [initial], RoughRule(self.threshold_), options)
        )

    def _store_run(self, run: Run) -> None:
        super()._store_run(run)
        self.n_iter_ = min(len(run.steps), self.max_iter)  # as in KMeans, the last check counts

    def _store_rows(self, result: Result) -> None:
        self.memberships_ = result.memberships
        self.labels_ = result.run.map_dissimilarities(find_nearest, result.blocks)

    @property
    def lower_(self) -> Bools:
        return self.memberships_ == 1

    @property
    def upper_(self) -> Bools:
        return self.memberships_ > 0
