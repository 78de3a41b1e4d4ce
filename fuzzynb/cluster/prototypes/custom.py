"""A variant of c-means from the user's own functions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Floats, Ints, require_number
from fuzzynb.cluster.cmeans import MAX_Q, Spheres, memberships, require_q
from fuzzynb.cluster.prototypes.base import Init, PrototypeEstimator
from fuzzynb.cluster.prototypes.blocks import Block, Samples
from fuzzynb.cluster.prototypes.convergence import MembershipCriterion
from fuzzynb.cluster.prototypes.fitting import Options, fit_prototypes
from fuzzynb.cluster.prototypes.loop import Assignment, Geometry, Rule
from fuzzynb.inputs import Data, RandomState
from fuzzynb.preprocessing.normalization import IDENTITY, Frame

DistanceFunction = Callable[[Floats, Floats], ArrayLike]
MembershipFunction = Callable[[Floats], ArrayLike]
CenterFunction = Callable[[Floats, Floats, Floats], ArrayLike]


def call_checked(
    name: str, function: Callable[..., ArrayLike], shape: tuple[int, ...], *arguments: Floats
) -> Floats:
    """Call a user's function on copies of the arguments, and reject an unusable result."""
    result = np.array(function(*(argument.copy() for argument in arguments)))
    if result.shape != shape:
        raise ValueError(f"{name} must return an array of shape {shape}, not {result.shape}.")
    result = result.astype(float, copy=False)
    if len(invalid := np.argwhere(~np.isfinite(result))):
        row, column = invalid[0]
        raise ValueError(f"{name} returned {result[row, column]} at row {row}, column {column}.")
    return result


@dataclass(frozen=True, eq=False)
class CustomGeometry(Geometry):
    """The user's functions get all the samples at once, in their order."""

    centers: Floats
    compute_distances: DistanceFunction | None
    compute_centers: CenterFunction | None
    width = 0

    def compute_dissimilarities(self, block: Block) -> Floats:
        if self.compute_distances is None:
            return Spheres(self.centers).compute_dissimilarities(block)
        shape = len(block), len(self.centers)
        return call_checked(
            "compute_distances", self.compute_distances, shape, block.X, self.centers
        )

    def run_e_step(self, block: Block, rule: Rule) -> tuple[Assignment, Assignment]:
        assignment = rule.assign(self.compute_dissimilarities(block))
        return assignment, assignment

    def update(self, statistics: list[Assignment], blocks: list[Block]) -> Self:
        (assignment,) = statistics
        (block,) = blocks
        if self.compute_centers is None:
            sums = block.compute_sums(assignment.weights)
            return replace(self, centers=Spheres(self.centers).update([sums], blocks).centers)
        arguments = block.X, assignment.memberships, self.centers
        centers = call_checked(
            "compute_centers", self.compute_centers, self.centers.shape, *arguments
        )
        return replace(self, centers=centers)

    def permute(self, order: Ints) -> Self:
        return replace(self, centers=self.centers[order])


@dataclass(frozen=True)
class CustomRule(Rule):
    function: MembershipFunction | None
    q: float

    def compute_memberships(self, D: Floats) -> Floats:
        if self.function is None:
            if D.min() < -1e-9 * D.max():
                raise ValueError(f"compute_distances returned {D.min():g}, which is negative.")
            return memberships(D.clip(0), self.q)  # rounding can leave a distance just below 0
        U = call_checked("compute_memberships", self.function, D.shape, D)
        if U.min() < 0:
            raise ValueError(f"compute_memberships returned {U.min():g}, which is negative.")
        return U

    def assign(self, D: Floats) -> Assignment:
        U = self.compute_memberships(D)
        weights = U**self.q
        return Assignment(U, weights, np.vecdot(weights, D))


class PrototypeClustering(PrototypeEstimator):
    """Your own variant of c-means: replace any of its three equations with a plain function.

    The functions work in the data's own units, and get all the samples at once. The estimator adds
    initialization, convergence, the history of the run, and scikit-learn's interface.

    Parameters
    ----------
    n_clusters : int
    compute_distances : function, optional
        ``compute_distances(X, centers)`` gives (n_samples, n_clusters). It takes the place of the
        squared Euclidean distance, and `predict` gives the cluster where it is least.
    compute_memberships : function, optional
        ``compute_memberships(distances)`` gives the same shape. By default, those of c-means.
    compute_centers : function, optional
        ``compute_centers(X, memberships, centers)`` gives the new centres. By default, the means
        under the weights u^q.
    q : float
        The exponent in those defaults and in the objective. With `compute_memberships` it may be 1.
    tol, max_iter, init, n_init, random_state
        As in `FuzzyCMeans`. No iteration is accelerated.

    Attributes
    ----------
    objective_ : float
        Σ u^q · distance, by which `n_init` runs are compared. Your variant may minimize another.
    cluster_centers_, memberships_, labels_, steps_, n_iter_, converged_
        As in `FuzzyCMeans`.

    Examples
    --------
    >>> from scipy.special import softmax
    >>> def compute_memberships(distances):  # entropy-regularized c-means
    ...     return softmax(-distances / 2, axis=1)
    >>> model = fz.PrototypeClustering(2, None, compute_memberships, q=1, init=[[0], [9]])
    >>> model.fit([[0], [1], [8], [9]]).cluster_centers_.round(2).tolist()
    [[0.5], [8.5]]
    """

    def __init__(
        self,
        n_clusters: int = 3,
        compute_distances: DistanceFunction | None = None,
        compute_memberships: MembershipFunction | None = None,
        compute_centers: CenterFunction | None = None,
        *,
        q: float = 2.0,
        tol: float = 1e-5,
        max_iter: int = 300,
        init: Init = "k-means++",
        n_init: int = 1,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.compute_distances = compute_distances
        self.compute_memberships = compute_memberships
        self.compute_centers = compute_centers
        self.q = q
        self.tol = tol
        self.max_iter = max_iter
        self.init = init
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Data, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A weight counts as that many repeats of its row."""
        if sample_weight is not None and self.compute_centers is not None:
            raise ValueError("compute_centers takes no sample_weight. Apply the weights inside it.")
        if self.compute_memberships is None:
            self.q_ = require_q(self.q)
        else:
            self.q_ = require_number("q", self.q, at_least=1, at_most=MAX_Q)
        criterion = MembershipCriterion(require_number("tol", self.tol, at_least=0))
        options = Options(type(self).__name__, criterion, self.max_iter)
        data = self._read_training_data(X, sample_weight)
        initial: list[Geometry] = [
            CustomGeometry(centers, self.compute_distances, self.compute_centers)
            for centers in self._initialize_centers(data, self.n_init)
        ]
        rule = CustomRule(self.compute_memberships, self.q_)
        return self._store_result(fit_prototypes(data, initial, rule, options))

    @property
    def metric(self) -> str:
        """The value "custom" tells the metrics that the distance is not Euclidean."""
        return "euclidean" if self.compute_distances is None else "custom"

    def _fit_frame(self, samples: Samples) -> Frame:
        return IDENTITY  # the user's functions take the data in its own units
