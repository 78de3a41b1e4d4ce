"""Fuzzy c-medoids: each cluster is one of the rows, so any distance will do."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fuzzynb.checks import Floats, Ints, require_choice, require_count
from fuzzynb.cluster.cmeans import FuzzyRule
from fuzzynb.cluster.prototypes.base import PrototypeEstimator, find_nearest
from fuzzynb.cluster.prototypes.blocks import Block, Samples, add_in_order
from fuzzynb.cluster.prototypes.convergence import CenterCriterion
from fuzzynb.cluster.prototypes.dissimilarity import METRICS, Gower, Metric, compute_distances
from fuzzynb.cluster.prototypes.fitting import (
    Options,
    Result,
    Run,
    TrainingData,
    fit_prototypes,
    fit_with_fuzzifier,
)
from fuzzynb.cluster.prototypes.initialization import select_seeds
from fuzzynb.cluster.prototypes.loop import Assignment, Geometry, Rule
from fuzzynb.fuzzy import FuzzyArray
from fuzzynb.inputs import (
    Data,
    RandomState,
    make_generator,
    require_distinct,
    validate_points,
    validate_weights,
)
from fuzzynb.preprocessing.normalization import IDENTITY

MAX_CANDIDATES = 2_000  # rows among which the medoids are sought; the others are only labelled
DEFAULT_Q = 1.3  # distances are not squared, so this is as fuzzy as c-means at 1.6


@dataclass(frozen=True, eq=False)
class Medoids(Geometry):
    """Medoids among the candidates. A row of a block holds a sample's distances to all of them."""

    centers: Floats  # each medoid's index, of shape (n_clusters, 1)
    width = 1

    @property
    def indices(self) -> Ints:
        return self.centers[:, 0].astype(np.intp)

    def compute_dissimilarities(self, block: Block) -> Floats:
        return block.X[:, self.indices]

    def run_e_step(self, block: Block, rule: Rule) -> tuple[Assignment, Floats]:
        assignment = rule.assign(self.compute_dissimilarities(block))
        return assignment, block.compute_sums(assignment.weights)

    def update(self, statistics: list[Floats], blocks: list[Block]) -> Self:
        """mⱼ = the candidate m with the least Σᵢ uᵢⱼ^q d(xᵢ, m). No two clusters may have one."""
        costs = add_in_order(statistics)[:, :-1]
        _, indices = linear_sum_assignment(costs)
        return replace(self, centers=indices[:, None].astype(float))

    def permute(self, order: Ints) -> Self:
        return replace(self, centers=self.centers[order])


def draw_candidates(
    table: Floats, weights: Floats, k: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Return the indices of up to MAX_CANDIDATES distinct rows, and the total weight of each."""
    _, first_rows, inverse = np.unique(np.nan_to_num(table, nan=-3), True, True, axis=0)
    totals = np.bincount(inverse, weights)
    eligible = np.flatnonzero(totals)
    size = min(len(eligible), max(MAX_CANDIDATES, k))
    drawn = np.sort(rng.choice(eligible, size, replace=False))
    return first_rows[drawn], totals[drawn]


class FuzzyCMedoids(PrototypeEstimator):
    """Fuzzy c-medoids, for other distances and for tables that mix numbers with categories.

    It lowers J = Σ u^q d, with distances that are not squared. Beyond 2,000 distinct rows the
    medoids come from a random 2,000, so time and memory are linear.

    Parameters
    ----------
    n_clusters : int
    metric : {"euclidean", "manhattan", "cosine", "correlation", "gower", "precomputed"} or function
        "gower" takes text, categories and missing values. With "precomputed", X holds each
        sample's distances to the samples of the fit. A function takes two rows, as in SciPy.
    q, max_iter, n_init, random_state
        As in `FuzzyCMeans`, but q="auto" is 1.3.

    Attributes
    ----------
    medoid_indices_ : array of shape (n_clusters,)
        The rows that stand for the clusters.
    cluster_centers_ : array of shape (n_clusters, n_features)
        Those rows of X. The rest are as in `FuzzyCMeans`.

    References
    ----------
    R. Krishnapuram, A. Joshi, O. Nasraoui and L. Yi, "Low-complexity fuzzy relational clustering
    algorithms for web mining", IEEE Transactions on Fuzzy Systems 9 (2001).

    Examples
    --------
    >>> pets = pd.DataFrame({"kg": [3, 4, 5, 20, 25, 30], "coat": ["fur"] * 3 + ["wool"] * 3})
    >>> model = fz.FuzzyCMedoids(2, metric="gower", random_state=0).fit(pets)
    >>> sorted(model.medoid_indices_.tolist())
    [1, 4]
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        metric: str | Metric = "euclidean",
        q: float | str = "auto",
        max_iter: int = 300,
        n_init: int = 5,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.q = q
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Data, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A weight counts as that many repeats of its row."""
        k = require_count("n_clusters", self.n_clusters)
        n_init = require_count("n_init", self.n_init)
        options = Options(type(self).__name__, CenterCriterion(), self.max_iter)
        rng = make_generator(self.random_state)
        table = self._encode(X, reset=True)
        weights = Samples(table, validate_weights(sample_weight, len(table))).sample_weight
        require_distinct(table[weights > 0], k)
        self._template = X[:1] if isinstance(X, FuzzyArray) else None

        self._candidate_rows, candidate_weights = draw_candidates(table, weights, k, rng)
        self._candidates = table[self._candidate_rows]
        is_mixed = self.metric == "gower" and self._template is None
        self._candidate_values = (np.asarray(X) if is_mixed else table)[self._candidate_rows]
        D = self._measure(self._candidates)
        data = TrainingData(Samples(D, candidate_weights), IDENTITY, k, rng)
        seeds = (select_seeds(lambda i: D[i].T, candidate_weights, k, rng) for _ in range(n_init))
        initial: list[Geometry] = [Medoids(np.array(each, float)[:, None]) for each in seeds]

        def fit_at(q: float) -> Result:
            return fit_prototypes(data, initial, FuzzyRule(q), options)

        self._objective_scale = 1.0
        self._store_result(fit_with_fuzzifier(self.q, lambda: DEFAULT_Q, fit_at))
        costs = self._run.rule.assign(self._label_rows(table)).costs
        self._objective_scale = float(weights @ costs) / (self.objective_ or 1)  # for all rows
        self._store_run(self._run)
        return self

    def _store_run(self, run: Run) -> None:
        super()._store_run(run)
        history = np.array([step.prototypes.indices for step in run.steps])
        self.medoid_indices_ = self._candidate_rows[history[-1]]
        self.center_history_ = self._candidate_values[history]
        self.cluster_centers_ = self.center_history_[-1]
        self.objective_history_ *= self._objective_scale
        self.n_iter_ = max(self.n_iter_, 1)

    def _label_rows(self, table: Floats) -> Floats:
        """Set the attributes of all rows, candidates or not, and return their distances."""
        D = self._measure(table, self._run.steps[-1].prototypes.indices)
        self.memberships_ = self._run.rule.compute_memberships(D)
        self.labels_ = find_nearest(D)
        self.noise_ = np.zeros(len(D))
        self.outliers_ = np.zeros(len(D), bool)
        return D

    def at(self, iteration: int, X: Data) -> Self:
        """A copy, as it stood after an earlier iteration of its fit to X."""
        new = copy(self)
        new._store_run(self._run.truncate(iteration))
        new._label_rows(self._encode(X))
        return new

    def _encode(self, X: Data, reset: bool = False) -> Floats:
        """Return the rows as the numbers that the metric takes."""
        if callable(self.metric):  # it may take NaN, as the padding of a shorter series
            return validate_points(self, X, reset, allow_missing=True)
        if require_choice("metric", self.metric, METRICS) == "gower":
            X = X.coordinates() if isinstance(X, FuzzyArray) else X
            validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
            if reset:
                self._gower = Gower(X)
            return self._gower.encode(X)
        table = validate_points(self, X, reset)
        is_rectangular = reset and table.shape[1] != len(table)
        if self.metric == "precomputed" and (table.min() < 0 or is_rectangular):
            raise ValueError("Precomputed distances must be a square matrix, and not negative.")
        return table

    def _measure(self, table: Floats, candidates: Ints | slice = slice(None)) -> Floats:
        """Return the distances from encoded rows to some candidates."""
        if self.metric == "precomputed":
            return table[:, self._candidate_rows[candidates]]
        return self._compute_distances(table, self._candidates[candidates])

    def _compute_distances(self, A: Floats, B: Floats) -> Floats:
        return self._gower(A, B) if self.metric == "gower" else compute_distances(A, B, self.metric)

    def distances(self, X: Data) -> Floats:
        """The distances among the rows of X, of shape (n_samples, n_samples)."""
        check_is_fitted(self)
        table = self._encode(X)
        return table if self.metric == "precomputed" else self._compute_distances(table, table)

    def _map_rows(
        self, function: Callable[[Floats], NDArray[Any]], X: Data, iteration: int = -1
    ) -> NDArray[Any]:
        check_is_fitted(self)
        indices = self._run.steps[iteration].prototypes.indices
        return function(self._measure(self._encode(X), indices))

    def squared_distances(self, X: Data, iteration: int = -1) -> Floats:
        """The squares of `dissimilarities`, the distances to the medoids of one iteration."""
        return self.dissimilarities(X, iteration) ** 2

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower" or callable(self.metric)
        tags.input_tags.string = self.metric == "gower"
        return tags
