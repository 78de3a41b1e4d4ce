"""What the estimators of the family share around `fit`: input, fitted attributes and prediction."""

import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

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
from fuzzynb.cluster.cmeans import Spheres
from fuzzynb.cluster.prototypes.blocks import Block, Samples
from fuzzynb.cluster.prototypes.convergence import MembershipCriterion
from fuzzynb.cluster.prototypes.fitting import (
    FuzzyResult,
    Options,
    Result,
    Run,
    TrainingData,
    to_unit,
)
from fuzzynb.cluster.prototypes.initialization import draw_random_centers, draw_spread_centers
from fuzzynb.cluster.prototypes.loop import Step
from fuzzynb.fuzzy import FuzzyArray
from fuzzynb.inputs import (
    Data,
    RandomState,
    make_generator,
    require_distinct,
    validate_points,
    validate_weights,
)
from fuzzynb.ordering import order_clusters
from fuzzynb.preprocessing.normalization import Frame

Init = str | Data  # the name of a method, or the initial centres


class PrototypeEstimator(ClusterMixin, BaseEstimator):
    """Each subclass writes its own `fit`, which ends with `_store_result`."""

    n_clusters: int
    init: Init
    max_iter: int
    random_state: RandomState
    # The values for an estimator that lacks these parameters.
    noise = False
    missing = "error"

    # For `fit`

    def _build_options(
        self, tol: float, accelerate: bool | str, screening_tol: float | None = None
    ) -> Options:
        """Return the options of a run that stops when no membership changes by `tol`."""
        tol = require_number("tol", tol, at_least=0)
        is_accelerated = resolve_acceleration(accelerate, is_default_init(self.init) and tol > 0)
        screening = None
        if is_accelerated and screening_tol is not None:
            screening = MembershipCriterion(max(tol, screening_tol))
        return Options(
            type(self).__name__,
            MembershipCriterion(tol),
            self.max_iter,
            momentum=is_accelerated,
            subsample=is_accelerated,
            screening=screening,
        )

    def _read_samples(self, X: Data, reset: bool = False) -> Samples:
        allow_missing = require_choice("missing", self.missing, ("error", "partial")) == "partial"
        has_option = "missing" in vars(self)
        points = validate_points(self, X, reset, allow_missing if has_option else None)
        has_missing = allow_missing and bool(np.isnan(points).any())
        if has_missing and reset and len(empty := np.flatnonzero(np.isnan(points).all(axis=0))):
            name = getattr(X, "columns", range(points.shape[1]))[empty[0]]
            raise ValueError(f"Column {name!r} has no values. Leave it out.")
        return Samples(points, has_missing=has_missing)

    def _read_training_data(self, X: Data, sample_weight: ArrayLike | None) -> TrainingData:
        k = require_count("n_clusters", self.n_clusters)
        samples = self._read_samples(X, reset=True)
        weights = validate_weights(sample_weight, len(samples))
        require_distinct(samples.filled if weights is None else samples.filled[weights > 0], k)
        self._template = X[:1] if isinstance(X, FuzzyArray) else None
        seed = self.random_state
        if seed is None and not isinstance(self.init, str):
            seed = 0  # the same initial centres give the same fit
        samples = replace(samples, weights=weights)
        return TrainingData(samples, self._fit_frame(samples), k, make_generator(seed))

    def _fit_frame(self, samples: Samples) -> Frame:
        return Frame.fit(samples.X)

    def _initialize_centers(self, data: TrainingData, n_init: int = 1) -> list[Floats]:
        """Return `n_init` sets of centres in the unit frame, or the one set that `init` gives."""
        k = self.n_clusters
        attempts = range(require_count("n_init", n_init))
        if not isinstance(self.init, str):
            is_fuzzy = isinstance(self.init, FuzzyArray)
            centers = self._read_samples(self.init).X if is_fuzzy else numeric(self.init, "init")
            shape = k, self.n_features_in_
            if centers.shape != shape:
                raise ValueError(
                    f"init must hold one centre a row, shape {shape}, not {centers.shape}."
                )
            return [data.frame.to_unit(centers)]
        if require_choice("init", self.init, ("k-means++", "random")) == "random":
            return [draw_random_centers(data.coreset, k, data.rng) for _ in attempts]
        return [draw_spread_centers(data.coreset, k, data.rng, self.noise) for _ in attempts]

    def _store_result(self, result: Result | FuzzyResult) -> Self:
        if isinstance(result, FuzzyResult):
            self.q_ = result.q
            self.collapsed_ = result.collapsed
            result = result.result
        self._store_run(result.run)
        self._store_rows(result)
        reached_max_iter = len(result.run.steps) > self.max_iter > 0
        tol = getattr(self, "tol", None)
        if reached_max_iter and not self.converged_ and tol != 0:
            message = (
                f"{type(self).__name__} did not converge in max_iter={self.max_iter} iterations"
            )
            advice = (
                ". Increase max_iter."
                if tol is None
                else f" (tol={tol}). Increase max_iter or tol."
            )
            warnings.warn(message + advice, ConvergenceWarning, stacklevel=3)
        return self

    def _store_run(self, run: Run) -> None:
        """Set the attributes that describe the prototypes."""
        self._run = run
        scale = run.frame.scale
        self.center_history_ = run.frame.from_unit(np.array([s.centers for s in run.steps]))
        self.objective_history_ = np.array([s.objective * scale * scale for s in run.steps])
        self.cluster_centers_ = self.center_history_[-1]
        self.n_iter_ = run.steps[-1].iteration
        self.converged_ = run.steps[-1].converged

    def _store_rows(self, result: Result) -> None:
        """Set the attributes that describe the samples."""
        self.memberships_ = result.memberships
        self.labels_: Ints = self.memberships_.argmax(axis=1)
        self.noise_ = np.zeros(len(self.labels_))
        self.outliers_ = np.zeros(len(self.labels_), bool)
        if self.noise:  # far out, all memberships may be 0, and only the dissimilarities differ
            dissimilarities = result.run.map_dissimilarities(np.asarray, result.blocks)
            self.labels_ = find_nearest(dissimilarities)
            self.outliers_ = self._find_outliers(dissimilarities)
            self.noise_ = np.maximum(1 - self.memberships_.sum(axis=1), 0)

    # Results

    @property
    def objective_(self) -> float:
        return float(self.objective_history_[-1])

    @property
    def fuzzy_centers_(self) -> FuzzyArray | None:
        centers = self.cluster_centers_
        return None if self._template is None else self._template.from_coordinates(centers)

    @property
    def steps_(self) -> list[Step]:
        """The start and each iteration, with `centers` and `objective` in the data's units."""
        history = zip(self._run.steps, self.center_history_, self.objective_history_, strict=True)
        return [replace(step, prototypes=Spheres(c), objective=J) for step, c, J in history]

    def by_size(self) -> Self:
        """A copy in which cluster 0 is the largest, 1 the next, and so on."""
        check_is_fitted(self)
        return self._permute(order_clusters(self.labels_, self.n_clusters))

    def _permute(self, order: Ints) -> Self:
        new = copy(self)
        new._store_run(self._run.permute(order))
        new.memberships_ = self.memberships_.take(order, axis=1)
        new.labels_ = order.argsort()[self.labels_]
        return new

    def at(self, iteration: int, X: Data) -> Self:
        """A copy, as it stood after an earlier iteration of its fit to X."""
        new = copy(self)
        new._store_run(self._run.truncate(iteration))
        new._store_rows(Result(new._run, self._read_blocks(X)))
        return new

    # Prediction

    def _read_blocks(self, X: Data) -> list[Block]:
        check_is_fitted(self)
        samples = to_unit(self._read_samples(X), self._run.frame)
        return samples.split(self._run.steps[0].prototypes.width)

    def _map_rows(
        self, function: Callable[[Floats], NDArray[Any]], X: Data, iteration: int = -1
    ) -> NDArray[Any]:
        blocks = self._read_blocks(X)
        return self._run.map_dissimilarities(function, blocks, iteration)

    def dissimilarities(self, X: Data, iteration: int = -1) -> Floats:
        """What the memberships of one iteration are computed from: (n_samples, n_clusters)."""
        dissimilarities = self._map_rows(np.asarray, X, iteration)
        return dissimilarities * self._run.frame.scale * self._run.frame.scale

    def squared_distances(self, X: Data, iteration: int = -1) -> Floats:
        """d² to the prototypes of one iteration, in their own metric: (n_samples, n_clusters)."""
        return self.dissimilarities(X, iteration)

    def predict_proba(self, X: Data, iteration: int = -1) -> Floats:
        """Memberships of new samples, at the end of the run or after an earlier iteration."""
        check_is_fitted(self)
        return self._map_rows(self._run.rule.compute_memberships, X, iteration)

    def predict(self, X: Data) -> Ints:
        """The nearest cluster to each sample."""
        return self._map_rows(find_nearest, X)

    def predict_outliers(self, X: Data) -> Bools:
        """Whether each sample belongs to the noise cluster more than to any other."""
        return self._map_rows(self._find_outliers, X)

    def _find_outliers(self, dissimilarities: Floats) -> Bools:
        return dissimilarities.min(axis=1) > getattr(self._run.rule, "noise_distance", np.inf)

    def score(self, X: Data, y: None = None) -> float:
        """How clearly the samples lie in one cluster: the mean of 1 − d₁ / d₂, from 0 to 1.

        d₁ and d₂ are the distances to the nearest cluster and the next. q plays no part, so unlike
        the sharpness of the memberships, this can be compared across q, k and tables.
        """
        d2 = np.sort(self.squared_distances(X), axis=1)
        first = d2[:, 0]
        second = d2[:, min(1, d2.shape[1] - 1)]
        ratios = np.divide(first, second, np.ones(len(d2)), where=second > 0)
        return float(np.mean(1 - np.sqrt(ratios)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "partial"
        return tags


def find_nearest(dissimilarities: Floats) -> Ints:
    return dissimilarities.argmin(axis=1)


def resolve_acceleration(accelerate: bool | str, default: bool) -> bool:
    """Return the parameter `accelerate`, or `default` if it is "auto"."""
    if is_auto(accelerate):
        return default
    if not isinstance(accelerate, bool | np.bool_):
        raise ValueError(f'accelerate must be True, False or "auto", not {accelerate!r}.')
    return bool(accelerate)


def is_default_init(init: Init) -> bool:
    return isinstance(init, str) and init == "k-means++"
