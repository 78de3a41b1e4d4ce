"""Fuzzy c-means as an estimator."""

from typing import Self

from numpy.typing import ArrayLike

from fuzzynb.cluster.cmeans import FuzzyRule, Spheres
from fuzzynb.cluster.collapse import safe_q
from fuzzynb.cluster.prototypes.base import Init, PrototypeEstimator
from fuzzynb.cluster.prototypes.fitting import Result, fit_prototypes, fit_with_fuzzifier
from fuzzynb.cluster.prototypes.loop import Geometry, Rule
from fuzzynb.cluster.prototypes.noise import add_noise_cluster, drop_outliers
from fuzzynb.inputs import Data, RandomState


class FuzzyCMeans(PrototypeEstimator):
    """Fuzzy c-means, for round clusters that overlap.

    Parameters
    ----------
    n_clusters : int
        At most the number of distinct points.
    q : float above 1 and at most 100, or "auto"
        The fuzzifier. "auto" is 2, or less where centres would collapse onto one another.
    noise : bool
        Add a noise cluster, which takes the outliers so that they move no centre.
    missing : {"error", "partial"}
        "partial" clusters a row with missing values on the values that it has.
    tol : float
        Stop when no membership changes by this much. 0 runs exactly `max_iter` iterations.
    max_iter : int
        A run that it cuts short raises a `ConvergenceWarning`.
    init : "k-means++", "random" or array of shape (n_clusters, n_features)
        "random" takes data points.
    n_init : int
        How many initializations to try. The lowest objective wins.
    accelerate : bool or "auto"
        Move the centres with momentum, and on large data compare the initializations on a
        subsample. Without it, every iteration is the textbook's. "auto" is True if `init` is
        "k-means++" and `tol` is above 0.
    random_state : int, generator or None
        NumPy's global state is never used.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    fuzzy_centers_ : FuzzyArray or None
        The centres as fuzzy numbers, after a fit on a `FuzzyArray`.
    memberships_ : array of shape (n_samples, n_clusters)
        With `noise_`, each row sums to 1.
    labels_ : array of shape (n_samples,)
        The cluster of each sample's largest membership.
    noise_, outliers_ : arrays of shape (n_samples,)
        The membership of the noise cluster, and whether it is the largest. 0 without `noise`.
    q_, objective_ : float
        The q that was used, and J at the end.
    n_iter_ : int
    converged_, collapsed_ : bool
        Whether the run converged, and whether some centres coincide.
    center_history_, objective_history_, steps_ : sequences
        The start, and then one entry for each iteration.

    References
    ----------
    J. C. Bezdek, Pattern Recognition with Fuzzy Objective Function Algorithms (1981). For `noise`,
    R. N. Davé, Pattern Recognition Letters 12 (1991). For `missing`, R. J. Hathaway and J. C.
    Bezdek, "Fuzzy c-means clustering of incomplete data", IEEE Trans. SMC B 31 (2001).

    Examples
    --------
    >>> model = fz.FuzzyCMeans(2, init=[[0], [9]]).fit([[0], [1], [4], [8], [9]])
    >>> model.memberships_[2].round(2).tolist()
    [0.71, 0.29]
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
        n_init: int = 1,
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
        options = self._build_options(self.tol, self.accelerate)
        data = self._read_training_data(X, sample_weight)
        centers = self._initialize_centers(data, self.n_init)
        initial: list[Geometry] = [Spheres(each) for each in centers]

        def estimate_q() -> float:
            inliers = drop_outliers(data.samples, centers[0]) if self.noise else data.samples
            return safe_q(inliers.filled, inliers.weights)

        def fit_at(q: float) -> Result:
            rule: Rule = FuzzyRule(q)
            if self.noise:
                rule = add_noise_cluster(rule, data.coreset, initial)
            return fit_prototypes(data, initial, rule, options)

        return self._store_result(fit_with_fuzzifier(self.q, estimate_q, fit_at))
