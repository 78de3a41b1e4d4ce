"""Distances other than the Euclidean, and between rows that mix numbers with categories."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from fuzzynb.checks import Floats, numeric
from fuzzynb.progress import track

Metric = Callable[[Floats, Floats], float]  # of two rows
SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock"}
METRICS = (*SCIPY_NAMES, "cosine", "correlation", "gower", "precomputed")


def compute_distances(A: Floats, B: Floats, metric: str | Metric) -> Floats:
    """Return the distances between the rows of two arrays.

    A row with no direction is at cosine or correlation distance ½ from the others.
    """
    if callable(metric):
        return _apply_metric(A, B, metric)
    if metric in SCIPY_NAMES:
        return cdist(A, B, SCIPY_NAMES[metric])
    center = metric == "correlation"
    return cdist(_normalize_rows(A, center), _normalize_rows(B, center), "sqeuclidean") / 2


def _apply_metric(A: Floats, B: Floats, metric: Metric) -> Floats:
    """Call a user's function on each pair of rows, and only once if A and B are the same."""
    is_symmetric = np.array_equal(A, B, equal_nan=True)
    D = np.zeros((len(A), len(B)))
    for i in track(range(len(A)), "Distances", len(A)):
        start = i + 1 if is_symmetric else 0
        D[i, start:] = [metric(A[i], b) for b in B[start:]]
    if len(invalid := D[~(np.isfinite(D) & (D > -1e-9))]):
        raise ValueError(f"metric must return finite, non-negative distances, not {invalid[0]}.")
    D = D.clip(0)  # rounding can leave a distance just below 0
    return D + D.T if is_symmetric else D


def _normalize_rows(X: Floats, center: bool) -> Floats:
    if center:
        X = X - X.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


class Gower:
    """J. C. Gower's distance (Biometrics 27, 1971), with the ranges and categories of one table.

    It is the mean, over the columns that both rows have, of |x − y| / range for a number or an
    ordered category, and of 0 or 1 for any other. Rows with no column in common are 1 apart.

    Examples
    --------
    >>> gower = Gower(table := pd.DataFrame({"age": [20, 30, 60], "pet": ["cat", "dog", "cat"]}))
    >>> gower(gower.encode(table), gower.encode(table))[0].tolist()
    [0.0, 0.625, 0.5]
    """

    def __init__(self, table: ArrayLike) -> None:
        columns = [column for _, column in pd.DataFrame(table).infer_objects().items()]
        self.levels = [_find_levels(column) for column in columns]
        is_categorical = np.array([levels is not None for levels in self.levels])
        is_ordered = np.array([getattr(column.dtype, "ordered", False) for column in columns])
        self.nominal = is_categorical & ~is_ordered
        values = self._to_codes(table)
        self.low = np.where(self.nominal, 0, np.nan_to_num(np.fmin.reduce(values)))
        span = np.fmax.reduce(values) - self.low
        self.span = np.where(self.nominal | ~(span > 0), 1, span)

    def _to_codes(self, table: ArrayLike) -> Floats:
        frame = pd.DataFrame(table).copy()
        for j, levels in enumerate(self.levels):
            column = frame.iloc[:, j]
            if levels is not None:
                frame.isetitem(j, np.where(column.isna(), np.nan, levels.get_indexer(column)))
        return numeric(frame, gaps=True)

    def encode(self, table: ArrayLike) -> Floats:
        """Return numbers scaled by their range, a code for each category, and NaN where missing."""
        return (self._to_codes(table) - self.low) / self.span

    def __call__(self, A: Floats, B: Floats) -> Floats:
        """Return the distances between encoded rows."""
        missing_a = np.isnan(A)
        missing_b = np.isnan(B)
        # A missing value first counts as the number 0, or as a category of its own.
        a = np.where(missing_a, -2.0 * self.nominal, A)
        b = np.where(missing_b, -2.0 * self.nominal, B)
        totals = cdist(a[:, ~self.nominal], b[:, ~self.nominal], "cityblock")
        if self.nominal.any():
            totals += self.nominal.sum() * cdist(a[:, self.nominal], b[:, self.nominal], "hamming")
        if not (missing_a.any() or missing_b.any()):
            return totals / A.shape[1]

        # Then the terms in which it met a value are subtracted.
        terms_a = np.where(self.nominal, ~missing_a, abs(a))
        terms_b = np.where(self.nominal, ~missing_b, abs(b))
        totals = np.maximum(totals - terms_a @ missing_b.T - missing_a @ terms_b.T, 0).round(12)
        shared_counts = (1.0 - missing_a) @ (1.0 - missing_b).T
        return np.divide(totals, shared_counts, np.ones_like(totals), where=shared_counts > 0)


def _find_levels(column: pd.Series) -> pd.Index | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    return None if column.dtype.kind in "biufcmM" else pd.Index(sorted({*column.dropna()}, key=str))
