"""The scikit-learn estimator for both methods."""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fuzzynb.cache import Cache
from fuzzynb.checks import (
    Bools,
    Floats,
    Ints,
    is_auto,
    require_choice,
    require_count,
    require_number,
)
from fuzzynb.cluster.density.arrays import iter_batches
from fuzzynb.cluster.density.constants import MAX_SAMPLE_SIZE
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.merge_tree import Merge
from fuzzynb.cluster.density.space import METRICS, MIN_DISTANCE, Space, space_of
from fuzzynb.cluster.peaks.prominence import ProminencePeaks
from fuzzynb.cluster.peaks.published import PublishedPeaks, gamma
from fuzzynb.fuzzy import FuzzyArray
from fuzzynb.inputs import Data, to_points, validate_points
from fuzzynb.ordering import order_clusters

METHODS = ("prominence", "published")
VOTE_N_NEIGHBORS = 16  # training samples that determine a membership


class DensityPeaks(ClusterMixin, BaseEstimator):
    """Clusters of any shape around peaks of density, for points or fuzzy numbers.

    Parameters
    ----------
    n_clusters : int or None
        How many centres to keep, at most the number of distinct points. None finds the number.
    t : float above 0 and at most 1, or "auto"
        The fraction of samples that count as neighbours. "auto" is 8 neighbours for the default
        method and 0.02 for the published one.
    method : {"prominence", "published"}
        "prominence" keeps the peaks that stand out from sampling noise. "published" is FN-CFSFDP to
        the letter, and ranks samples by γ = ρ · δ.
    metric : {"auto", "euclidean", "alpha_cut", "membership", "precomputed"}
        For fuzzy numbers, "euclidean" is between their centres and "membership" is eq. 6. There
        "auto" is "membership" for the published method and "alpha_cut" for the default.
    centers : list of int, optional
        Rows to use as centres, chosen by the caller. Row ``centers[g]`` gets label g.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
    memberships_ : array of shape (n_samples, n_clusters)
    n_clusters_ : int
    center_indices_ : array of shape (n_clusters,)
        The centres' row numbers.
    cluster_centers_ : array of shape (n_clusters, n_features)
        Those rows. For fuzzy numbers, their coordinates.
    outliers_ : bool array of shape (n_samples,)
        The samples that lie far outside their cluster.
    t_, metric_ : float and str
        The values that were used.
    cutoff_ : float
        d_c, or for the default method the median radius of a neighbourhood.
    density_, delta_, gamma_ : arrays of shape (n_samples,)
        ρ, δ and γ.
    parent_ : array of shape (n_samples,)
        Each sample's parent, a denser sample of the same cluster, or −1.
    prominence_ : array of shape (n_samples,)
        How far each peak stands out, and 0 for other samples. Only the default method has this and
        the next two.
    threshold_ : float
        What a peak's prominence must exceed when `n_clusters` and `centers` are None.
    merges_ : list of Merge
        The merge of each peak but the highest, least prominent first. Each has `peak`, `into`,
        `prominence`, `reason`, `size` and `crossing`.

    References
    ----------
    "A clustering algorithm for fuzzy numbers based on fast search and find of density peaks". It
    extends A. Rodriguez and A. Laio, "Clustering by fast search and find of density peaks", Science
    344 (2014).

    Examples
    --------
    >>> X, _ = fz.data.EXAMPLES["Rings"]()
    >>> np.bincount(fz.DensityPeaks().fit(X).by_size().labels_)
    array([350, 150])
    """

    labels_: Ints
    n_clusters_: int
    center_indices_: Ints
    cluster_centers_: Floats
    merges_: list[Merge]

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        t: float | str = "auto",
        method: str = "prominence",
        metric: str = "auto",
        centers: ArrayLike | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.t = t
        self.method = method
        self.metric = metric
        self.centers = centers

    def fit(self, X: Data, y: object = None) -> Self:
        """Cluster the rows of an array, DataFrame or `FuzzyArray`."""
        array = validate_points(self, X)
        self._data: FuzzyArray | Floats = X if isinstance(X, FuzzyArray) else array.copy()
        self._cache = Cache()
        return self._fit_stored_data()

    def retune(self, **params: object) -> Self:
        """Return a new model on the same data with some parameters changed. This one is unchanged.

        The result equals a fresh fit, but only what depends on those parameters is recomputed.
        """
        check_is_fitted(self, "labels_")
        model = copy(self).set_params(**params)
        model._cache = self._cache.copy()
        return model._fit_stored_data()

    def by_size(self) -> Self:
        """Return a copy in which cluster 0 is the largest, 1 the next, and so on."""
        check_is_fitted(self, "labels_")
        order = order_clusters(self.labels_, self.n_clusters_)
        model = copy(self)
        model.labels_ = order.argsort()[self.labels_]
        model.center_indices_ = self.center_indices_[order]
        model.cluster_centers_ = self.cluster_centers_[order]
        return model

    def _fit_stored_data(self) -> Self:
        require_choice("method", self.method, METHODS)
        metric = self._resolve_metric()
        t = None
        if not is_auto(self.t):
            t = require_number("t", self.t, above=0, at_most=1)
        n_clusters = None
        if self.n_clusters is not None:
            n_clusters = require_count("n_clusters", self.n_clusters)

        cache = self._cache
        space = cache.get_or_compute("space", lambda: space_of(self._data, metric), key=metric)
        first_rows = cache.get_or_compute("first_rows", space.find_first_occurrences, key=metric)
        _require_distinct_rows(n_clusters, first_rows)
        centers = None
        if self.centers is not None:
            centers = _validate_centers(self.centers, n_clusters, first_rows)
        self._space = space
        self.metric_ = metric

        peaks = self._find_peaks(t)
        self.t_ = peaks.t
        self.cutoff_ = peaks.cutoff
        self.density_ = peaks.density.copy()
        self.delta_ = peaks.delta.copy()
        self.gamma_ = gamma(self.density_, self.delta_)
        if isinstance(peaks, ProminencePeaks):
            self.prominence_ = peaks.prominence.copy()
            self.threshold_ = peaks.threshold
            self.merges_ = list(peaks.merges)
        else:  # an earlier fit with the default method may have set these
            for name in ("prominence_", "threshold_", "merges_"):
                self.__dict__.pop(name, None)

        if centers is None:
            centers = peaks.choose_centers(n_clusters).copy()
        self.labels_, self.parent_ = peaks.assign_rows(centers)
        self.parent_[centers] = -1  # also for a centre that duplicates an earlier row
        self.n_clusters_ = len(centers)
        self.center_indices_ = centers
        self.cluster_centers_ = to_points(self._data[centers])
        return self

    def _resolve_metric(self) -> str:
        metric = require_choice("metric", self.metric, ("auto", *METRICS))
        if metric != "auto":
            return metric
        if not isinstance(self._data, FuzzyArray):
            return "euclidean"
        return "membership" if self.method == "published" else "alpha_cut"

    def _find_peaks(self, t: float | None) -> PublishedPeaks | ProminencePeaks:
        """Return the part of the fit that does not depend on `n_clusters` or `centers`."""

        def compute_peaks() -> PublishedPeaks | ProminencePeaks:
            if self.method == "published":
                return PublishedPeaks(self._space, t)
            return ProminencePeaks(self._get_graph(), t)

        return self._cache.get_or_compute(self.method, compute_peaks, key=(self.metric_, t))

    def _get_graph(self) -> NeighborGraph:
        return self._cache.get_or_compute(
            "graph", lambda: NeighborGraph(self._space), key=self.metric_
        )

    @property
    def memberships_(self) -> Floats:
        """`predict_proba` of the training data, computed on access."""
        check_is_fitted(self, "labels_")
        return self._compute_memberships(self._space)

    @property
    def outliers_(self) -> Bools:
        """`predict_outliers` of the training data, computed on access."""
        check_is_fitted(self, "labels_")
        return self._get_graph().find_outliers(self._space, self.labels_)

    def predict(self, X: Data) -> Ints:
        """Return the cluster of the nearest training sample.

        With ``metric="precomputed"``, X holds the distances to the training samples.
        """
        _, labels = self._find_nearest_labels(self._prepare_queries(X), 1)
        return labels[:, 0]

    def predict_proba(self, X: Data) -> Floats:
        """Return each cluster's fraction of a distance-weighted vote of the nearest samples.

        The cluster that `predict` gives is raised to the largest membership if it has less.
        """
        return self._compute_memberships(self._prepare_queries(X))

    def predict_outliers(self, X: Data) -> Bools:
        """Return whether each sample lies far outside the cluster that it is nearest to."""
        queries = self._prepare_queries(X)
        return self._get_graph().find_outliers(queries, self.labels_)

    def score(self, X: Data, y: object = None) -> float:
        """Return the fraction of the samples' 10 nearest training samples in the same cluster.

        It is adjusted for chance: 1 if no neighbourhood crosses a cluster boundary, and 0 for
        random labels or one cluster. Joining well-separated clusters does not lower it.
        """
        queries = self._prepare_queries(X)
        _, labels = self._find_nearest_labels(queries, 1)
        return self._get_graph().compute_neighbor_agreement(queries, labels[:, 0], self.labels_)

    def _prepare_queries(self, X: Data) -> Space:
        check_is_fitted(self, "labels_")
        if isinstance(self._data, FuzzyArray) and getattr(X, "kinds", None) != self._data.kinds:
            raise ValueError(f"X must be a FuzzyArray with columns {self._data.kinds}, as in fit.")
        validate_points(self, X, reset=False)  # checks the number and names of the features
        return self._space.prepare_queries(X)

    def _find_nearest_labels(self, queries: Space, n_neighbors: int) -> tuple[Floats, Ints]:
        """Return the distances to the nearest training samples, and their labels."""
        space = self._space
        labels = self.labels_
        if self.method != "published" and len(space) > MAX_SAMPLE_SIZE:
            graph = self._get_graph()  # the fit labelled every row by its nearest node
            space = graph.space
            labels = labels[graph.node_rows]
        distances, rows = space.find_nearest(queries, min(n_neighbors, len(space)))
        return distances, labels[rows]

    def _compute_memberships(self, queries: Space) -> Floats:
        votes = np.zeros((len(queries), self.n_clusters_))
        for batch in iter_batches(len(queries), 4 * VOTE_N_NEIGHBORS, "Memberships"):
            distances, labels = self._find_nearest_labels(queries[batch], VOTE_N_NEIGHBORS)
            bandwidths = np.median(distances, axis=1, keepdims=True).clip(MIN_DISTANCE)
            scaled_distances = (distances / bandwidths).clip(max=30)  # keeps the squares finite
            weights = np.exp(-(scaled_distances**2))
            batch_votes = votes[batch]
            rows = np.arange(len(labels))
            np.add.at(batch_votes, (rows[:, None], labels), weights)
            # The largest membership must agree with `predict`.
            batch_votes[rows, labels[:, 0]] = batch_votes.max(axis=1) * (1 + 1e-6)
        votes /= votes.sum(axis=1, keepdims=True)
        return votes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_precomputed = self.metric == "precomputed"
        tags.input_tags.pairwise = is_precomputed
        tags.input_tags.positive_only = is_precomputed
        return tags


def _require_distinct_rows(n_clusters: int | None, first_rows: Ints) -> None:
    n_samples = len(first_rows)
    n_distinct = np.count_nonzero(first_rows == np.arange(n_samples))
    if n_clusters is not None and n_clusters > n_distinct:
        raise ValueError(
            f"n_clusters={n_clusters} asks for more clusters than there are distinct points: "
            f"X has {n_distinct} (n_samples={n_samples})."
        )


def _validate_centers(centers: ArrayLike, n_clusters: int | None, first_rows: Ints) -> Ints:
    """Return `centers` as an index array, if it names distinct points of the data."""
    rows = np.array(centers)
    if rows.ndim != 1 or rows.size == 0 or rows.dtype.kind not in "iu":
        raise ValueError(f"centers must be a list of one or more row numbers, not {centers!r}.")
    if n_clusters not in (None, len(rows)):
        raise ValueError(f"n_clusters={n_clusters}, but centers names {len(rows)} rows.")
    seen: dict[int, int] = {}
    for row in rows.tolist():
        if not 0 <= row < len(first_rows):
            raise ValueError(f"centers names row {row}, but X has rows 0 to {len(first_rows) - 1}.")
        first_row = first_rows[row]
        if first_row in seen:
            raise ValueError(f"centers names one point twice: rows {seen[first_row]} and {row}.")
        seen[first_row] = row
    return rows.astype(np.intp)
