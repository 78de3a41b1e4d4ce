"""Imputation of missing values by ridge regression, corrected by the nearest rows."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics.pairwise import nan_euclidean_distances

from fuzzynb.checks import Floats, Ints
from fuzzynb.preprocessing.scaling import compute_standard_scales

MAX_DONORS = 1_000  # rows of the fit from which values are imputed
N_NEIGHBORS = 5
RIDGE_PENALTY = 0.3  # for each column
BATCH_SIZE = 2_000  # rows


class Imputer:
    """Predicts a missing value from the row's other values, and adds the median residual of its
    nearest rows, so that the result falls in one cluster and not between two.

    The result is rounded to a value that occurs in the column, since intermediate values in a
    binary column would form a cluster of their own.
    """

    def __init__(self, X: Floats) -> None:
        self.center, self.spread = compute_standard_scales(X)
        squared_norms = np.zeros(len(X))
        for column, center, spread in zip(X.T, self.center, self.spread, strict=True):
            squared_norms += np.nan_to_num(((column - center) / spread) ** 2, nan=4)
        # Sampling by norm selects the same donors in any order of the rows.
        donors = X[np.argsort(squared_norms)[:: len(X) // MAX_DONORS + 1]]
        self.donors = np.where(np.isnan(donors).all(axis=0), self.center, donors)

    def impute(self, X: Floats) -> Floats:
        """Replace each NaN in place, except in rows with an infinite value, and return X."""
        incomplete = np.flatnonzero(np.isnan(X).any(axis=1) & ~np.isinf(X).any(axis=1))
        if not len(incomplete):
            return X
        donors = (self.donors - self.center) / self.spread
        complete_donors, _ = impute_neighbor_medians(donors, donors)
        compute_residuals = fit_ridge_regressions(complete_donors)
        donor_residuals = compute_residuals(complete_donors)
        for rows in np.array_split(incomplete, len(incomplete) // BATCH_SIZE + 1):
            Z, neighbors = impute_neighbor_medians((X[rows] - self.center) / self.spread, donors)
            predictions = Z - compute_residuals(Z)
            for j, (missing, nearest) in neighbors.items():
                scaled = predictions[missing, j] + np.median(donor_residuals[nearest, j], axis=1)
                values = scaled * self.spread[j] + self.center[j]
                X[rows[missing], j] = round_to_observed(values, self.donors[:, j])
        return X


def impute_neighbor_medians(
    Z: Floats, donors: Floats
) -> tuple[Floats, dict[int, tuple[Ints, Ints]]]:
    """Return Z with the median of the nearest donors for each NaN, and, for each column, the rows
    that were imputed and their donors."""
    distances = nan_euclidean_distances(Z, donors, squared=True)
    np.nan_to_num(distances, copy=False, nan=1e6)
    distances += 1e-9 * np.arange(len(donors))  # a tie goes to the donor of smaller norm
    Z = Z.copy()
    neighbors = {}
    for j in np.flatnonzero(np.isnan(Z).any(axis=0)).tolist():
        missing = np.flatnonzero(np.isnan(Z[:, j]))
        eligible = np.flatnonzero(~np.isnan(donors[:, j]))
        order = distances[missing][:, eligible].argpartition(min(N_NEIGHBORS, len(eligible)) - 1)
        nearest = eligible[order[:, :N_NEIGHBORS]]
        Z[missing, j] = np.median(donors[nearest, j], axis=1)
        neighbors[j] = missing, nearest
    return Z, neighbors


def fit_ridge_regressions(Z: Floats) -> Callable[[Floats], Floats]:
    """Return a function for the residual of each value after regression on the other columns.

    The residual is x P / diag P, where P is the inverse of ZᵀZ + λI. The SVD allows a very wide Z.
    """
    _, singular_values, axes = np.linalg.svd(Z, full_matrices=False)
    shrunk = axes.T * singular_values**2 / (singular_values**2 + RIDGE_PENALTY * Z.shape[1])
    return lambda rows: (rows - rows @ shrunk @ axes) / (1 - np.vecdot(shrunk, axes.T))


def round_to_observed(values: Floats, column: Floats) -> Floats:
    """Return the nearest value in the column to each of `values`."""
    observed = np.unique(column[~np.isnan(column)])
    return observed[np.searchsorted(observed[:-1] + np.diff(observed) / 2, values)]
