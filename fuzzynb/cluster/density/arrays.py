"""Array operations that the density methods share."""

from collections.abc import Iterator

import numpy as np

from fuzzynb.checks import Floats, Ints
from fuzzynb.progress import track

BATCH_CELLS = 500_000  # numbers held for one batch of rows
MIN_BATCH_SIZE = 16


def iter_batches(n_rows: int, cells_per_row: int, progress_label: str) -> Iterator[slice]:
    """Yield consecutive slices of the rows, each of which needs about `BATCH_CELLS` numbers."""
    batch_size = max(BATCH_CELLS // cells_per_row, MIN_BATCH_SIZE)
    for start in track(range(0, n_rows, batch_size), progress_label):
        yield slice(start, start + batch_size)


def find_roots(parent: Ints) -> Ints:
    """Return the root of each node of a forest, by pointer jumping. A root is its own parent."""
    while True:
        grandparent = parent[parent]
        if np.array_equal(parent, grandparent):
            return parent
        parent = grandparent


def rank_descending(values: Floats, tolerance: float = 1e-13) -> Ints:
    """Return each value's rank, 0 for the largest. Ties within `tolerance` rank by index."""
    order = np.argsort(-values)
    descending = values[order]
    is_smaller = -np.diff(descending) > tolerance * abs(descending[1:])
    tie_groups = np.r_[0, np.cumsum(is_smaller)]
    return order[np.lexsort((order, tie_groups))].argsort()


def find_group_starts(sorted_labels: Ints) -> Ints:
    """Return the index at which each run of equal non-negative labels starts, for `reduceat`."""
    return np.flatnonzero(np.diff(sorted_labels, prepend=-1))
