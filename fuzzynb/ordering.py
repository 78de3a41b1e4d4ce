"""Orders that depend on values alone, so that results do not depend on the order of the input."""

import numpy as np

from fuzzynb.checks import Floats, Ints


def order_columns(X: Floats) -> Ints:
    """Return the columns by their nonparametric skew, which has no unit. Constant ones go last."""
    skews = (X.mean(axis=0) - np.median(X, axis=0)) / (X.std(axis=0) + 1e-300)
    return np.lexsort([skews.round(9), np.ptp(X, axis=0) == 0])


def order_rows(X: Floats, columns: Ints | None = None) -> Ints:
    """Return the rows by their projection on one oblique direction, so equal rows are adjacent.

    `columns` is ``order_columns(X)``, if that is at hand.
    """
    if columns is None:
        columns = order_columns(X)
    direction = np.cos(columns.argsort())
    return np.argsort(np.einsum("ij,j->i", X, direction), stable=True)


def order_clusters(labels: Ints, n_clusters: int) -> Ints:
    """Return the clusters from the largest to the smallest."""
    return np.argsort(-np.bincount(labels, minlength=n_clusters), stable=True)
