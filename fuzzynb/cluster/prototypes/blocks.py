"""Samples, split into blocks that fit the processor's cache.

Arrays here have the usual shape (n_samples, n_clusters) but are stored column by column. NumPy then
runs along the long axis, which is several times faster than running along short rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.parallel import map_in_threads

BLOCK_CELLS = 40_000  # of an (n_samples, n_clusters) array: two or three stay in the level-2 cache
TINY = float(np.finfo(float).tiny)


@dataclass(frozen=True, eq=False)
class Samples:
    """Points, with a weight for each row and an error variance for each cell, where known."""

    X: Floats
    weights: Floats | None = None
    errors: Floats | None = None
    has_missing: bool = False  # whether X may hold NaN

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Samples":
        weights = None if self.weights is None else self.weights[rows]
        errors = None if self.errors is None else self.errors[rows]
        return Samples(self.X[rows], weights, errors, self.has_missing)

    @property
    def sample_weight(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def filled(self) -> Floats:
        """X with 0 for each missing value. In the unit frame, that is the column's median."""
        return np.nan_to_num(self.X) if self.has_missing else self.X

    @cached_property
    def block(self) -> "Block":
        """All the samples as one block."""
        return Block(self)

    def split(self, width: int) -> list["Block"]:
        """Return blocks for work that needs `width` numbers for each row, or one block for 0."""
        if not width:
            return [self.block]
        max_size = max(2 * BLOCK_CELLS // (self.X.shape[1] + 2), 2_000)  # X is read twice in a row
        size = min(max(BLOCK_CELLS // width, 256), max_size)
        if len(self) <= size:
            return [self.block]
        return [Block(self[start : start + size]) for start in range(0, len(self), size)]


class Block:
    """Rows augmented to (x, 1, |x|²), so that one matrix product gives distances and one sums.

    With missing values, the 1 becomes an indicator for each feature, and a row that has m of its d
    values is scaled by d / m. That is the partial distance of Hathaway and Bezdek.
    """

    def __init__(self, samples: Samples) -> None:
        n, d = samples.X.shape
        self.weights = samples.weights
        self.errors = samples.errors
        self.observed = ~np.isnan(samples.X) if samples.has_missing else None
        self.is_exact = self.observed is None and self.errors is None
        self.augmented = np.ones((n, 2 * d + 1 if samples.has_missing else d + 2), order="F")
        self.X = self.augmented[:, :d]
        self.X[:] = samples.filled
        self.augmented[:, -1] = np.einsum("ij,ij->i", self.X, self.X)
        if self.observed is not None:
            self.X = self.X.copy("F")
            self.augmented[:, d:-1] = self.observed
            self.augmented *= d / np.maximum(self.observed.sum(axis=1, keepdims=True), 1)
            self.augmented[~self.observed.any(axis=1), -1] = 1e-6  # an empty row is near all alike

    def __len__(self) -> int:
        return len(self.X)

    def apply_weights(self, values: Floats) -> Floats:
        """Multiply each row of `values` by its sample weight."""
        return values if self.weights is None else (values.T * self.weights).T

    def compute_sums(self, weights: Floats) -> Floats:
        """Return Σ w x and then Σ w, in one row for each column of `weights`."""
        weights = self.apply_weights(weights)
        terms = self.augmented[:, :-1]
        if terms.shape[1] <= 4:  # a few matrix-vector products beat one thin matrix product
            return (weights.T @ terms.T[:, :, None])[..., 0].T
        return weights.T @ terms

    def compute_means(self, sums: Floats) -> Floats:
        """Return Σ w x / Σ w from `compute_sums`, with NaN where Σ w is 0."""
        d = self.X.shape[1]
        totals = sums[:, d:]
        return sums[:, :d] / np.where(totals > TINY, totals, np.nan)


def add_in_order(parts: Sequence[Floats]) -> Floats:
    """Return the sum of the blocks' results, which is the same for any number of threads."""
    return sum(parts[1:], start=parts[0])


def map_rows(function: Callable[[Block], NDArray[Any]], blocks: list[Block]) -> NDArray[Any]:
    """Return the concatenated results of all blocks, without holding them twice."""
    first = function(blocks[0])
    offsets = list(accumulate(map(len, blocks)))
    result = np.empty((offsets[-1], *first.shape[1:]), first.dtype)
    result[: len(first)] = first

    def fill_rows(index: int) -> None:
        result[offsets[index - 1] : offsets[index]] = function(blocks[index])

    map_in_threads(fill_rows, range(1, len(blocks)))
    return result


def sum_weights(blocks: list[Block]) -> float:
    """Return the number of rows, with each counted by its sample weight."""
    return float(sum(len(b) if b.weights is None else b.weights.sum() for b in blocks))
