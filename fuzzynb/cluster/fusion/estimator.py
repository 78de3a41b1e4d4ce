"""The estimator: partition the data into pieces, then fuse them by either method."""

import copy
import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from fuzzynb.cache import Cache
from fuzzynb.checks import (
    Bools,
    Floats,
    Ints,
    is_auto,
    numeric,
    require_choice,
    require_count,
    require_number,
)
from fuzzynb.cluster.cmeans import require_q
from fuzzynb.cluster.collapse import USUAL_Q, CollapseWarning
from fuzzynb.cluster.density.constants import MAX_SAMPLE_SIZE
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.space import EuclideanSpace
from fuzzynb.cluster.fusion.chain import ChainFusion
from fuzzynb.cluster.fusion.criteria import MAX_ANGLE
from fuzzynb.cluster.fusion.ellipses import Ellipse
from fuzzynb.cluster.fusion.pieces import INIT_ESTIMATORS, Pieces
from fuzzynb.cluster.fusion.published import PublishedFusion
from fuzzynb.cluster.fusion.steps import FusionMethod, MergeLimits, Verdict
from fuzzynb.fuzzy import FuzzyArray
from fuzzynb.inputs import Data, make_generator, make_seed, require_distinct, validate_points
from fuzzynb.ordering import order_clusters, order_rows
from fuzzynb.preprocessing.normalization import Frame

METHODS = ("chain", "published")
PAPER_N_PIECES = 20  # as in Example 1
MAX_AUTO_PIECES = 500
MAX_PIECES = {"chain": 2000, "published": 300}  # memory grows with the square and the cube
CHAIN_MAX_ITER = 6  # a chain needs its pieces small, not optimal
MERGE_PARAMETERS = {"epsilon", "max_angle", "n_clusters"}  # the pieces do not depend on these


class FuzzyFusion(ClusterMixin, BaseEstimator):
    """Find clusters of any shape, and their number, by fusing many small fuzzy ones.

    Parameters
    ----------
    n_clusters : int or None
        None lets `epsilon` and `max_angle` decide. A number yields exactly that many.
    n_pieces : int or "auto"
        How many clusters to start from. For a chain, "auto" is n^(2/3) up to 500, and the limit is
        2,000. As published, "auto" is 20 and the limit is 300.
    q : float above 1, or "auto"
        The fuzzifier of the pieces. Above 2 it also smooths the valleys that a chain sees.
    epsilon : float or "auto"
        How wide a gap may be bridged. In a chain a gap has no unit: it is a valley's drop in log
        density over the noise level, so sampling noise gives up to 1.2. Its square root is taken
        where one group continues the other's direction. As published it is the distance between two
        main ellipses, and "auto" is the median radius of a piece.
    max_angle : float from 0 to 90
        How sharp a bend may be bridged, in degrees. In a chain, groups side by side meet at 90.
    method : {"chain", "published"}
        "published" is the paper's Algorithm 2, weaknesses included.
    init : "cmeans", "gustafson_kessel" or array of shape (n_samples, n_pieces)
        The algorithm that fits the pieces, or your own memberships in them.
    random_state : int, generator or None

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
    n_clusters_ : int
    cluster_centers_ : array of shape (n_clusters, n_features)
    fuzzy_centers_ : FuzzyArray or None
        The centres as fuzzy numbers, after a fit on a `FuzzyArray`.
    memberships_ : array of shape (n_samples, n_clusters)
        A cluster takes the largest membership among its pieces, and each row is scaled to sum to 1.
    outliers_ : bool array of shape (n_samples,)
        The samples that lie far outside their cluster.
    q_, epsilon_, n_pieces_ : numbers
        The values that were used.
    piece_labels_, piece_memberships_, piece_centers_, piece_ellipses_ : sequences
        The initial partition.
    piece_clusters_ : array of shape (n_pieces,)
        The cluster of each piece.
    n_iter_, objective_ : numbers
        The iterations and the objective J of the initial partition.
    steps_ : list of Step
        One before each merge, and one for the result.

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering".

    Examples
    --------
    >>> X, _ = fz.data.bananas(random_state=0)
    >>> fz.FuzzyFusion(random_state=0).fit(X).n_clusters_
    3
    """

    labels_: Ints
    n_clusters_: int
    piece_clusters_: Ints
    _fusion: FusionMethod

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_pieces: int | str = "auto",
        q: float | str = "auto",
        epsilon: float | str = "auto",
        max_angle: float = MAX_ANGLE,
        method: str = "chain",
        init: str | ArrayLike = "cmeans",
        random_state: int | np.random.Generator | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_pieces = n_pieces
        self.q = q
        self.epsilon = epsilon
        self.max_angle = max_angle
        self.method = method
        self.init = init
        self.random_state = random_state

    def fit(self, X: Data, y: object = None) -> Self:
        """Cluster the rows of an array, DataFrame or `FuzzyArray`."""
        self._check_parameters()
        points = validate_points(self, X)
        self._fuzzy_template = X[:1] if isinstance(X, FuzzyArray) else None
        self._seed = make_seed(self.random_state)
        frame = Frame.fit(points)
        self._space = EuclideanSpace(frame.to_unit(points), frame, "alpha_cut")
        self._data_cache = Cache()  # depends on X alone, so retuned copies share it
        self._fit_pieces()
        self._merge_pieces()
        return self

    def retune(self, **params: object) -> Self:
        """Return a new model on the same data with some parameters changed. This one is unchanged.

        The result is that of a fresh fit, but `epsilon`, `max_angle` and `n_clusters` reuse the
        pieces and take about a millisecond.
        """
        check_is_fitted(self)
        model = copy.copy(self).set_params(**params)
        model._check_parameters()
        changed = {
            name
            for name, value in model.get_params().items()
            if not _is_same_value(value, self._fitted_params[name])
        }
        if "random_state" in changed:
            model._seed = make_seed(model.random_state)
        # A large n_clusters raises the automatic number of pieces.
        if changed - MERGE_PARAMETERS or model._resolve_n_pieces() != self._requested_n_pieces:
            model._fit_pieces()
        model._merge_pieces()
        return model

    def by_size(self) -> Self:
        """Return a copy in which cluster 0 is the largest, 1 the next, and so on."""
        check_is_fitted(self)
        new_labels = order_clusters(self.labels_, self.n_clusters_).argsort()
        model = copy.copy(self)
        model._set_clusters(new_labels[self.piece_clusters_])
        return model

    def at(self, merges: int) -> Self:
        """Return a copy in the state after this many merges."""
        model = copy.copy(self)
        model.steps_ = self.steps_[: merges + 1]
        model._set_clusters(model._label_final_groups())
        return model

    def _check_parameters(self) -> None:
        require_choice("method", self.method, METHODS)
        require_number("max_angle", self.max_angle, at_least=0, at_most=90)
        if isinstance(self.init, str):
            require_choice("init", self.init, INIT_ESTIMATORS)
        if self.n_clusters is not None:
            require_count("n_clusters", self.n_clusters)
        if not is_auto(self.n_pieces):
            require_count("n_pieces", self.n_pieces)
        if not is_auto(self.q):
            require_q(self.q)
        if not is_auto(self.epsilon):
            require_number("epsilon", self.epsilon, at_least=0)

    def _resolve_n_pieces(self) -> int:
        """Return the number of pieces that the parameters request."""
        if not isinstance(self.init, str):
            return np.shape(self.init)[-1] if np.ndim(self.init) else 0
        if not is_auto(self.n_pieces):
            return int(self.n_pieces)
        n_samples = len(self._space)
        if self.method == "published":
            n_pieces = min(PAPER_N_PIECES, max(n_samples // 5, 1))
        else:
            n_pieces = min(MAX_AUTO_PIECES, round(n_samples ** (2 / 3)))
        return max(n_pieces, self.n_clusters or 1)

    def _fit_pieces(self) -> None:
        """Do the slow part of the fit, which does not depend on `MERGE_PARAMETERS`."""
        Z = self._space.Z
        n_pieces = self._resolve_n_pieces()
        self._requested_n_pieces = n_pieces
        require_distinct(Z, self.n_clusters or 1)
        if n_pieces > MAX_PIECES[self.method]:
            raise ValueError(
                f"method={self.method!r} takes at most {MAX_PIECES[self.method]} pieces, "
                f"but this needs {n_pieces}."
            )

        sample_rows = np.arange(len(Z))
        if self.method == "chain" and len(Z) > MAX_SAMPLE_SIZE:
            rng = make_generator(self._seed)
            sample_rows = np.sort(rng.choice(order_rows(Z), MAX_SAMPLE_SIZE, replace=False))
        if isinstance(self.init, str):
            pieces = self._run_init_estimator(self.init, sample_rows, n_pieces)
        else:
            q = USUAL_Q if is_auto(self.q) else float(self.q)
            pieces = Pieces.from_memberships(self._space.frame, Z, sample_rows, self.init, q)

        if self.method == "chain":
            self._fusion = ChainFusion(pieces, self._get_graph())
        else:
            self._fusion = PublishedFusion(pieces)
        self.piece_labels_ = pieces.labels
        self.piece_centers_ = pieces.frame.from_unit(pieces.centers)
        self.n_pieces_ = len(pieces)
        self.q_ = pieces.q
        self.n_iter_ = pieces.n_iter

    def _run_init_estimator(self, init: str, sample_rows: Ints, n_pieces: int) -> Pieces:
        Z = self._space.Z
        if is_auto(self.n_pieces):
            n_pieces = _clip_to_distinct_count(Z, n_pieces)
        require_distinct(Z, n_pieces, "n_pieces")
        n_fitted_pieces = _clip_to_distinct_count(Z[sample_rows], n_pieces)
        model = INIT_ESTIMATORS[init](n_fitted_pieces, q=self.q, random_state=self._seed)
        if self.method == "chain":
            model.set_params(max_iter=CHAIN_MAX_ITER, n_init=1, tol=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            if is_auto(self.q):  # `Pieces.fit` relocates the few centres that may coincide
                warnings.simplefilter("ignore", CollapseWarning)
            return Pieces.fit(self._space.frame, Z, sample_rows, model, n_pieces)

    def _get_graph(self) -> NeighborGraph:
        return self._data_cache.get_or_compute("graph", lambda: NeighborGraph(self._space))

    def _merge_pieces(self) -> None:
        """Do the fast part of the fit, which depends on `MERGE_PARAMETERS`."""
        if (self.n_clusters or 1) > self.n_pieces_:
            raise ValueError(
                f"n_clusters={self.n_clusters} is more than the {self.n_pieces_} pieces that there "
                "are to fuse. Increase n_pieces."
            )
        self.epsilon_ = self._fusion.auto_epsilon if is_auto(self.epsilon) else float(self.epsilon)
        limits = MergeLimits(self.epsilon_, float(self.max_angle), self.n_clusters)
        self.steps_ = list(self._fusion.iter_steps(limits))
        self._fitted_params = self.get_params()
        self._set_clusters(self._label_final_groups())

    def _label_final_groups(self) -> Ints:
        """Return each piece's cluster. The last step's groups are numbered by their first rows."""
        pieces = self._fusion.pieces
        groups = self.steps_[-1].groups
        first_rows = np.full(len(pieces), len(pieces.Z), np.intp)
        np.minimum.at(first_rows, groups, pieces.first_rows)
        _, piece_clusters = np.unique(first_rows[groups], return_inverse=True)
        return piece_clusters

    def _set_clusters(self, piece_clusters: Ints) -> None:
        """Set every attribute that depends on the clusters or on their numbering."""
        pieces = self._fusion.pieces
        self.piece_clusters_ = piece_clusters
        self.n_clusters_ = int(piece_clusters.max()) + 1
        self.labels_ = piece_clusters[pieces.labels]
        in_cluster = np.arange(self.n_clusters_)[:, None] == piece_clusters
        weights = np.where(in_cluster, pieces.sizes, 0)
        centers = weights @ pieces.means / weights.sum(axis=1, keepdims=True)
        self.cluster_centers_ = pieces.frame.from_unit(centers)
        self._result_cache = Cache()

    @property
    def _pieces(self) -> Pieces:
        check_is_fitted(self)
        return self._fusion.pieces

    @property
    def memberships_(self) -> Floats:
        pieces = self._pieces
        return self._result_cache.get_or_compute(
            "memberships", lambda: pieces.compute_memberships(self.piece_clusters_)
        )

    @property
    def piece_memberships_(self) -> Floats:
        """(n_samples, n_pieces). It can be very large, so it is not cached."""
        return self._pieces.compute_memberships(np.arange(self.n_pieces_))

    @property
    def piece_ellipses_(self) -> list[Ellipse]:
        return self._pieces.ellipses

    @property
    def objective_(self) -> float:
        return self._pieces.objective

    @property
    def fuzzy_centers_(self) -> FuzzyArray | None:
        check_is_fitted(self)
        if self._fuzzy_template is None:
            return None
        return self._fuzzy_template.from_coordinates(self.cluster_centers_)

    @property
    def outliers_(self) -> Bools:
        """`predict_outliers` of the training data, computed on access."""
        check_is_fitted(self)
        return self._get_graph().find_outliers(self._space, self.labels_)

    def predict(self, X: Data) -> Ints:
        """Return the cluster of each sample's nearest piece."""
        Z = self._pieces.frame.to_unit(validate_points(self, X, reset=False))
        return self.piece_clusters_[self._pieces.find_nearest(Z)]

    def predict_proba(self, X: Data) -> Floats:
        """Return the memberships of new samples, of shape (n_samples, n_clusters)."""
        Z = self._pieces.frame.to_unit(validate_points(self, X, reset=False))
        return self._pieces.compute_memberships(self.piece_clusters_, Z)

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
        return self._get_graph().compute_neighbor_agreement(queries, self.predict(X), self.labels_)

    def _prepare_queries(self, X: Data) -> EuclideanSpace:
        points = validate_points(self, X, reset=False)
        return self._space.prepare_queries(points)

    def explain(self, first: int, second: int) -> Verdict:
        """Return why two final clusters, given by their labels, were not merged."""
        check_is_fitted(self)
        for label in (first, second):
            if require_count("A label", label, at_least=0) >= self.n_clusters_:
                raise ValueError(
                    f"There is no cluster {label}: the last is {self.n_clusters_ - 1}."
                )
        clusters = self.piece_clusters_.tolist()
        return self.steps_[-1].verdict(clusters.index(first), clusters.index(second))

    def cluster_counts(self, epsilons: ArrayLike) -> Ints:
        """Return the number of clusters at each value of epsilon, with no `n_clusters`."""
        check_is_fitted(self)
        max_angle = self.steps_[-1].limits.max_angle
        return self._fusion.count_clusters(numeric(epsilons, "epsilons"), max_angle)


def _is_same_value(first: object, second: object) -> bool:
    """Compare scalars by value, and arrays and generators by identity."""
    if first is second:
        return True
    return bool(np.isscalar(first) and np.isscalar(second) and first == second)


def _clip_to_distinct_count(Z: Floats, count: int) -> int:
    """Return `count`, or the number of distinct rows of Z if that is less."""
    if len(np.unique(Z[: 4 * count], axis=0)) >= count:  # usually avoids sorting all rows
        return count
    return min(count, len(np.unique(Z, axis=0)))
