"""The distance that a fitted clusterer used, so that the validity indices can use the same one."""

import math
from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.peaks.estimator import DensityPeaks
from fuzzynb.fuzzy import FuzzyArray, fuzzy_distances
from fuzzynb.inputs import Data, take_rows, to_points
from fuzzynb.metrics.silhouette import (
    average_silhouettes,
    compute_silhouettes,
    fuzzy_silhouette,
)

# The alpha-cut distance is Euclidean in a FuzzyArray's coordinates.
EUCLIDEAN_METRICS = ("euclidean", "l2", "alpha_cut")


def get_metric(model: BaseEstimator) -> str | Callable[..., object]:
    """Return the model's metric, or "custom" if it defines no distance between samples."""
    if getattr(model, "affinity", None) in ("precomputed", "precomputed_nearest_neighbors"):
        return "custom"  # X is a graph, as in SpectralClustering, and has no features
    if hasattr(model, "metric_"):
        return model.metric_  # what metric="auto" resolved to
    return getattr(model, "metric", "euclidean")


def get_euclidean_points(model: BaseEstimator, X: Data) -> Floats | None:
    """Return the points between which the model's distance is Euclidean, or None if it is not."""
    metric = get_metric(model)
    if metric not in EUCLIDEAN_METRICS:
        return None
    if isinstance(model, DensityPeaks) and isinstance(X, FuzzyArray) and metric == "euclidean":
        return X.centers  # with this metric, DensityPeaks ignores the widths
    return to_points(X)


def compute_model_silhouette(model: BaseEstimator, X: Data, U: Floats) -> float:
    """Return the fuzzy silhouette under the model's metric, or NaN if that is "custom"."""
    metric = get_metric(model)
    if metric == "custom":
        return math.nan
    if metric == "precomputed":
        return fuzzy_silhouette(X, U, metric="precomputed")

    def compute_sample_silhouettes(rows: Ints, labels: Ints) -> Floats:
        distances = compute_model_distances(model, take_rows(X, rows))
        return compute_silhouettes([distances], labels)

    return average_silhouettes(U, compute_sample_silhouettes)


def compute_model_distances(model: BaseEstimator, X: Data) -> Floats:
    """Return the matrix of distances among the rows of X, under the model's metric."""
    if hasattr(model, "distances"):
        return model.distances(X)
    metric = get_metric(model)
    if isinstance(X, FuzzyArray) and isinstance(metric, str):
        return fuzzy_distances(X, metric=metric)

    from sklearn.cluster import AgglomerativeClustering
    from sklearn.metrics import pairwise_distances

    if isinstance(model, AgglomerativeClustering) and callable(metric):
        return np.asarray(metric(X), dtype=float)  # its function takes all the rows, and not a pair
    metric_params = getattr(model, "metric_params", None) or {}
    return pairwise_distances(X, metric=metric, **metric_params)
