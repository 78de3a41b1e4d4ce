"""Outliers under any fitted estimator, among its own rows or new ones."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fuzzynb.checks import Bools
from fuzzynb.cluster.density.constants import GRAPH_N_NEIGHBORS, MAX_SAMPLE_SIZE
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.space import space_of


def build_outlier_detector(model: Any, X: Any) -> Callable[[Any], Bools]:
    """Return a function that marks the outliers among any rows, for a model that was fitted to X.

    Density methods, and models with a noise cluster, have their own rule. For the others, an
    outlier is far from every centre and has no near neighbours in X.
    """
    if getattr(model, "noise", True):
        return model.predict_outliers
    sample = slice(None, None, len(X) // MAX_SAMPLE_SIZE + 1)
    space = space_of(X)[sample]
    graph = NeighborGraph(space, GRAPH_N_NEIGHBORS)
    distances = model.dissimilarities(X[sample]).min(axis=1)
    threshold = np.quantile(distances, 0.8 if len(X) < MAX_SAMPLE_SIZE else 0.98)

    def predict_outliers(rows: Any) -> Bools:
        outliers = model.dissimilarities(rows).min(axis=1) >= threshold
        if outliers.any():
            queries = space.prepare_queries(rows[outliers])
            outliers[outliers] = graph.find_outliers(queries, model.labels_[sample])
        return outliers

    return predict_outliers
