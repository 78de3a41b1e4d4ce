"""Samples with a distance between them, computed in batches so that no n × n matrix is held."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from fuzzynb.checks import Floats, Ints, require_choice
from fuzzynb.cluster.density.arrays import BATCH_CELLS, find_roots, iter_batches
from fuzzynb.cluster.prototypes import blocks
from fuzzynb.fuzzy import FuzzyArray, fuzzy_distances
from fuzzynb.inputs import Data, to_points
from fuzzynb.ordering import order_rows
from fuzzynb.preprocessing.normalization import Frame
from fuzzynb.progress import track

METRICS = ("euclidean", "alpha_cut", "membership", "precomputed")
TILE_SIZE = 256  # side of a square block of distances that fits the CPU cache
MAX_TREE_FEATURES = 8  # above this, a k-d tree is no faster than brute force
CANCELLATION_RATIO = 1e-6  # a d² below this fraction of |a|² has lost six significant digits
MIN_DISTANCE = 1e-150  # replaces a distance of 0 in a logarithm or a divisor

RowIndex = Ints | slice


class Space(ABC):
    """Samples and their distance. Distances are multiples of `unit`, so squares cannot overflow."""

    unit = 1.0
    has_tree = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, rows: RowIndex) -> Self: ...

    @abstractmethod
    def compute_squared_distances(self, other: Self) -> Floats:
        """Return a new array of shape (len(self), len(other))."""

    @abstractmethod
    def prepare_queries(self, X: Data) -> Self:
        """Return new samples in a form that can be compared with these."""

    @abstractmethod
    def find_first_occurrences(self) -> Ints:
        """Return, for each sample, the first row at distance 0 from it."""

    def find_nearest(self, queries: Self, n_neighbors: int) -> tuple[Floats, Ints]:
        """Return the distances and rows of the samples nearest to each query, nearest first."""
        distances = np.empty((len(queries), n_neighbors))
        rows = np.empty((len(queries), n_neighbors), np.intp)
        cells_per_query = n_neighbors if self.has_tree else len(self)
        for batch in iter_batches(len(queries), cells_per_query, "Neighbours"):
            distances[batch], rows[batch] = self._search_batch(queries[batch], n_neighbors)
        return distances, rows

    def _search_batch(self, queries: Self, n_neighbors: int) -> tuple[Floats, Ints]:
        squared = queries.compute_squared_distances(self)
        if n_neighbors == 1:
            rows = squared.argmin(axis=1)[:, None]
        else:
            rows = np.argpartition(squared, n_neighbors - 1)[:, :n_neighbors]
        squared = np.take_along_axis(squared, rows, axis=1)
        return np.sqrt(np.sort(squared)), np.take_along_axis(rows, squared.argsort(), axis=1)

    def iter_tiles(
        self, max_squared_distance: float, progress_label: str
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Yield blocks (rows, columns, d²) that cover each pair within the given d² once.

        A block on the diagonal has `rows is columns`, and holds each of its pairs twice.
        """
        n_groups = -(-len(self) // TILE_SIZE)
        groups = np.array_split(self.get_locality_order(), n_groups)
        subspaces = [self[group] for group in groups]
        lower_bounds = self._compute_lower_bounds(groups)
        for i in track(range(n_groups), progress_label):
            for j in i + np.flatnonzero(lower_bounds[i, i:] <= max_squared_distance):
                yield groups[i], groups[j], subspaces[i].compute_squared_distances(subspaces[j])

    def get_canonical_order(self) -> Ints:
        """Return the rows in an order that depends only on their coordinates, if they have any."""
        return np.arange(len(self))

    def get_locality_order(self) -> Ints:
        """Return the rows with nearby samples adjacent, if that order is cheap to compute."""
        return np.arange(len(self))

    def _compute_lower_bounds(self, groups: list[Ints]) -> Floats:
        """Return a lower bound on d² for each pair of groups of rows."""
        return np.zeros((len(groups), len(groups)))


class EuclideanSpace(Space):
    """Euclidean distance between rows of numbers, or between the coordinates of fuzzy numbers.

    Z holds the samples in the coordinates of `frame`.
    """

    def __init__(self, Z: Floats, frame: Frame, metric: str) -> None:
        self.Z = Z
        self.frame = frame
        self.metric = metric
        self.unit = frame.scale
        self.has_tree = Z.shape[1] <= MAX_TREE_FEATURES

    @cached_property
    def _augmented(self) -> Floats:
        """Rows (b, 1, |b|²), whose dot product with (−2a, |a|², 1) is |a − b|²."""
        return blocks.Samples(self.Z).block.augmented

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.Z)

    @cached_property
    def _canonical_order(self) -> Ints:
        return order_rows(self.Z)

    def __len__(self) -> int:
        return len(self.Z)

    def __getitem__(self, rows: RowIndex) -> Self:
        return type(self)(self.Z[rows], self.frame, self.metric)

    def compute_squared_distances(self, other: Self) -> Floats:
        """|a − b|² = −2 a·b + |a|² + |b|², recomputed directly where the terms cancel."""
        norms = np.vecdot(self.Z, self.Z)[:, None]
        coefficients = np.concatenate([-2 * self.Z, norms, np.ones_like(norms)], axis=1)
        squared = coefficients @ other._augmented.T
        if squared.min() > CANCELLATION_RATIO * norms.max():
            return squared
        inexact = np.flatnonzero(squared <= CANCELLATION_RATIO * norms)
        if len(inexact) * self.Z.shape[1] > squared.size:
            return cdist(self.Z, other.Z, "sqeuclidean")
        rows, columns = np.divmod(inexact, len(other))
        squared[rows, columns] = ((self.Z[rows] - other.Z[columns]) ** 2).sum(axis=1)
        return squared

    def prepare_queries(self, X: Data) -> Self:
        Z = self.frame.to_unit(_get_coordinates(X, self.metric))
        limit = 1 / MIN_DISTANCE  # keeps the squares finite
        return type(self)(Z.clip(-limit, limit), self.frame, self.metric)

    def find_first_occurrences(self) -> Ints:
        return _find_first_equal_rows(self.Z, self._canonical_order)

    def get_canonical_order(self) -> Ints:
        return self._canonical_order

    def get_locality_order(self) -> Ints:
        return self._tree.indices if self.has_tree else super().get_locality_order()

    def _search_batch(self, queries: Self, n_neighbors: int) -> tuple[Floats, Ints]:
        if not self.has_tree:
            return super()._search_batch(queries, n_neighbors)
        distances, rows = self._tree.query(queries.Z, n_neighbors)
        return distances.reshape(-1, n_neighbors), rows.reshape(-1, n_neighbors)

    def _compute_lower_bounds(self, groups: list[Ints]) -> Floats:
        """Return the squared distances between the groups' bounding boxes."""
        minima = np.array([self.Z[group].min(axis=0) for group in groups])
        maxima = np.array([self.Z[group].max(axis=0) for group in groups])
        bounds = np.empty((len(groups), len(groups)))
        for i in range(len(groups)):
            separations = np.maximum(minima - maxima[i], minima[i] - maxima).clip(0)
            bounds[i] = np.vecdot(separations, separations)
        return bounds * (1 - 1e-6)  # a margin for rounding error


@dataclass
class PrecomputedSpace(Space):
    """Selected rows of a matrix whose columns are the distances to the training samples."""

    matrix: Floats
    rows: Ints
    unit: float

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: RowIndex) -> Self:
        return type(self)(self.matrix, self.rows[rows], self.unit)

    def compute_squared_distances(self, other: Self) -> Floats:
        return (self.matrix[np.ix_(self.rows, other.rows)] / self.unit) ** 2

    def prepare_queries(self, X: Data) -> Self:
        matrix = _validate_distances(X)
        return type(self)(matrix, np.arange(len(matrix)), self.unit)

    def find_first_occurrences(self) -> Ints:
        first_rows = np.arange(len(self))
        for batch in iter_batches(len(self), len(self), "Duplicates"):
            is_zero = self[batch].compute_squared_distances(self) == 0
            is_zero[np.arange(len(is_zero)), first_rows[batch]] = True  # despite rounding error
            first_rows[batch] = is_zero.argmax(axis=1)
        return find_roots(first_rows)


@dataclass
class MembershipSpace(Space):
    """Eq. 6: the distance between the membership functions of fuzzy samples."""

    numbers: FuzzyArray
    precomputed: PrecomputedSpace | None = None  # eq. 6 is slow, so a small matrix is stored

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: RowIndex) -> Self:
        precomputed = None if self.precomputed is None else self.precomputed[rows]
        return type(self)(self.numbers[rows], precomputed)

    def compute_squared_distances(self, other: Self) -> Floats:
        if self.precomputed is not None and other.precomputed is not None:
            return self.precomputed.compute_squared_distances(other.precomputed)
        return fuzzy_distances(self.numbers, other.numbers, "membership") ** 2

    def prepare_queries(self, X: Data) -> Self:
        return type(self)(_require_fuzzy(X))

    def find_first_occurrences(self) -> Ints:
        # Under eq. 6 all crisp values are at distance 0, so their parameters are set to 0.
        is_crisp = np.equal(*self.numbers.alpha_cut(0.5))
        columns = []
        for index, (_, values) in enumerate(self.numbers.by_column()):
            columns.append(np.where(is_crisp[:, [index]], 0, values.T))
        parameters = np.hstack(columns)
        return _find_first_equal_rows(parameters, order_rows(parameters))


def space_of(X: Data, metric: str = "euclidean") -> Space:
    """Pair the samples with a distance, for `cutoff`, `density` and `delta`.

    Parameters
    ----------
    X : array, DataFrame or FuzzyArray
        Samples in rows, or a square matrix of their distances.
    metric : {"euclidean", "alpha_cut", "membership", "precomputed"}

    Returns
    -------
    Space
        It computes distances on demand, and so holds no large matrix of its own.

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import space_of
    >>> len(space_of([[0], [1], [3]]))
    3
    """
    require_choice("metric", metric, METRICS)
    if metric == "precomputed":
        matrix = _validate_distances(X)
        _require_symmetric(matrix)
        _, exponent = np.frexp(matrix.max())
        unit = float(np.ldexp(1, exponent))  # dividing by a power of two is exact
        return PrecomputedSpace(matrix, np.arange(len(matrix)), unit)
    if metric == "membership":
        numbers = _require_fuzzy(X)
        if len(numbers) ** 2 > BATCH_CELLS:
            return MembershipSpace(numbers)
        matrix = fuzzy_distances(numbers, metric=metric)
        return MembershipSpace(numbers, PrecomputedSpace(matrix, np.arange(len(numbers)), 1.0))
    coordinates = _get_coordinates(X, metric)
    frame = Frame.fit(coordinates)
    return EuclideanSpace(frame.to_unit(coordinates), frame, metric)


def find_nearest_denser(
    space: Space, rank: Ints, neighbors: tuple[Floats, Ints] | None
) -> tuple[Floats, Ints]:
    """Return each sample's distance to the nearest sample of lower `rank`, and that sample's row.

    The sample of rank 0 gets row −1 and the largest of the other distances. `neighbors` is an
    optional result of `find_nearest`, which answers for most samples without a full search.
    """
    order = rank.argsort()
    if neighbors is None:
        distance = np.zeros(len(space))
        parent = np.full(len(space), -1, np.intp)
    else:
        neighbor_distances, neighbor_rows = neighbors
        is_denser = rank[neighbor_rows] < rank[:, None]
        first_denser = (np.arange(len(space)), is_denser.argmax(axis=1))
        distance = neighbor_distances[first_denser]
        parent = np.where(is_denser[first_denser], neighbor_rows[first_denser], -1)

    unresolved = order[parent[order] < 0][1:]  # by rank, without the densest sample
    candidates = space
    n_candidates = 0
    for batch in iter_batches(len(unresolved), len(space), "Delta"):
        rows = unresolved[batch]
        min_rank = rank[rows[0]]
        max_rank = rank[rows[-1]]
        if max_rank > n_candidates:  # slicing copies, so take enough for the next batches too
            n_candidates = max_rank + len(space) // 16
            candidates = space[order[:n_candidates]]
        squared = space[rows].compute_squared_distances(candidates)
        is_not_denser = np.arange(min_rank, len(candidates)) >= rank[rows, None]
        squared[:, min_rank:][is_not_denser] = np.inf
        nearest = squared.argmin(axis=1)
        distance[rows] = np.sqrt(squared[np.arange(len(rows)), nearest])
        parent[rows] = order[nearest]
    distance[order[0]] = distance[order[1:]].max(initial=0)
    return distance, parent


def _require_fuzzy(X: Data) -> FuzzyArray:
    if not isinstance(X, FuzzyArray):
        raise ValueError('metric="membership" compares fuzzy numbers, so X must be a FuzzyArray.')
    return X


def _get_coordinates(X: Data, metric: str) -> Floats:
    if isinstance(X, FuzzyArray) and metric == "euclidean":
        return X.centers
    return to_points(X)


def _find_first_equal_rows(values: Floats, order: Ints) -> Ints:
    """Return the first row equal to each row. `order` is stable and makes equal rows adjacent."""
    starts_run = np.zeros(len(order), bool)
    starts_run[0] = True
    for column in values.T:
        starts_run[1:] |= np.diff(column[order]) != 0
    first_rows = np.empty_like(order)
    first_rows[order] = order[starts_run][starts_run.cumsum() - 1]
    return first_rows


def _validate_distances(X: Data) -> Floats:
    if isinstance(X, FuzzyArray):
        raise ValueError('metric="precomputed" needs a matrix of distances, not a FuzzyArray.')
    matrix = to_points(X)
    if matrix.min() < 0:
        row, column = np.unravel_index(matrix.argmin(), matrix.shape)
        raise ValueError(f"Negative values in data: the distance at row {row}, column {column}.")
    return matrix


def _require_symmetric(matrix: Floats) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"Precomputed distances must be a square matrix, not {matrix.shape}.")
    tolerance = 1e-6 * matrix.max()
    for row, values in enumerate(matrix):
        if values[row] > tolerance:
            raise ValueError(f"The distance from row {row} to itself is {values[row]:g}, not 0.")
        errors = abs(values[:row] - matrix[:row, row])
        if errors.max(initial=0) > tolerance:
            raise ValueError(
                f"The distances are not symmetric at row {row}, column {errors.argmax()}."
            )
