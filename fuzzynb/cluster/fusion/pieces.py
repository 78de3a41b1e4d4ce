"""The initial partition: many small fuzzy clusters, to be fused into a few large ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from fuzzynb.cache import Cache
from fuzzynb.checks import Bools, Floats, Ints, numeric
from fuzzynb.cluster.cmeans import (
    find_farthest_samples,
    memberships,
    squared_distances,
    weighted_centers,
)
from fuzzynb.cluster.density.arrays import find_group_starts
from fuzzynb.cluster.fusion.ellipses import Ellipse, compute_moments
from fuzzynb.cluster.prototypes.blocks import BLOCK_CELLS, Samples
from fuzzynb.cluster.prototypes.fuzzy_cmeans import FuzzyCMeans
from fuzzynb.cluster.prototypes.gustafson_kessel import GustafsonKessel
from fuzzynb.ordering import order_columns
from fuzzynb.preprocessing.normalization import Frame
from fuzzynb.progress import track

INIT_ESTIMATORS = {"cmeans": FuzzyCMeans, "gustafson_kessel": GustafsonKessel}
MAX_RELOCATION_ROUNDS = 20  # for empty pieces; one round is nearly always enough
BATCH_SIZE = BLOCK_CELLS // 40  # rows whose distances to all pieces are held at once
ROW_SUM_TOLERANCE = 0.02  # accepts memberships that were rounded to two decimals

DistanceFunction = Callable[[Floats], Floats]  # points to their d², shape (n_points, n_pieces)
Input = TypeVar("Input", bound=np.generic)
Output = TypeVar("Output", bound=np.generic)


@dataclass(eq=False)
class Pieces:
    """A fuzzy partition of the points Z, in which every piece is the label of some point.

    Z, `centers`, `means` and distances are in the coordinates of `frame`. Ellipses are in the
    data's units.
    """

    frame: Frame
    Z: Floats
    sample_rows: Ints  # the rows that the pieces were fitted to
    centers: Floats
    compute_squared_distances: DistanceFunction
    labels: Ints
    q: float
    n_iter: int = 0
    given_memberships: Floats | None = None  # the matrix passed as `init`
    _group_ellipses: Cache = field(default_factory=Cache)

    @classmethod
    def fit(
        cls, frame: Frame, Z: Floats, sample_rows: Ints, model: FuzzyCMeans, n_pieces: int
    ) -> Self:
        """Partition Z into at most `n_pieces` with an unfitted c-means or Gustafson-Kessel."""
        sample = Z[sample_rows]
        if isinstance(model, GustafsonKessel):
            model.fit(sample)
            nearest = _find_nearest(model.squared_distances, Z)
            nonempty, labels = np.unique(nearest, return_inverse=True)
            centers = model.cluster_centers_[nonempty]
            distance_function = partial(_select_distances, model.squared_distances, nonempty)
        else:
            columns = order_columns(sample)[::-1]  # the seeds of k-means++ depend on their order
            centers = model.fit(sample[:, columns]).cluster_centers_[:, columns.argsort()]
            # If the sample had too few distinct rows, repeated centres make up the number.
            centers = np.resize(centers, (n_pieces, Z.shape[1]))
            centers, labels = _relocate_empty_centers(Z, centers)
            distance_function = partial(squared_distances, centers=centers)
        return cls(
            frame, Z, sample_rows, centers, distance_function, labels, model.q_, model.n_iter_
        )

    @classmethod
    def from_memberships(
        cls, frame: Frame, Z: Floats, sample_rows: Ints, init: ArrayLike, q: float
    ) -> Self:
        """Use the caller's partition. New points get their memberships by the c-means formula."""
        U = _validate_memberships(init, len(Z))
        nonempty, labels = np.unique(U.argmax(axis=1), return_inverse=True)
        U = U[:, nonempty]
        centers = weighted_centers(Z, U / U.max(axis=0), q)  # scaled so that u^q cannot underflow
        distance_function = partial(squared_distances, centers=centers)
        return cls(
            frame, Z, sample_rows, centers, distance_function, labels, q, given_memberships=U
        )

    def __len__(self) -> int:
        return len(self.centers)

    @cached_property
    def sizes(self) -> Ints:
        """The number of points in each piece."""
        return np.bincount(self.labels)

    @cached_property
    def first_rows(self) -> Ints:
        """The first row of each piece."""
        return np.unique(self.labels, return_index=True)[1]

    @cached_property
    def means(self) -> Floats:
        """The unweighted mean of each piece's points."""
        weights = 1 / self.sizes[self.labels]
        rows = np.arange(len(self.Z))
        return csr_array((weights, (self.labels, rows))) @ self.Z

    @cached_property
    def _covariances(self) -> Floats:
        sorted_points = self.Z[np.argsort(self.labels)]
        points_by_piece = np.split(sorted_points, self.sizes.cumsum()[:-1])
        return np.array([compute_moments(points)[1] for points in points_by_piece])

    def compute_memberships(self, piece_clusters: Ints, Z: Floats | None = None) -> Floats:
        """Return the memberships of Z, or of the fitted points, in clusters made of pieces.

        A cluster is the fuzzy union of its pieces: it takes the largest of their memberships,
        which is that of the nearest. Each row is then scaled to sum to 1.
        """
        order = np.argsort(piece_clusters, stable=True)
        starts = find_group_starts(piece_clusters[order])
        if Z is None and self.given_memberships is not None:
            unions = np.maximum.reduceat(self.given_memberships[:, order], starts, axis=1)
            return unions / unions.sum(axis=1, keepdims=True)

        def compute_batch(points: Floats) -> Floats:
            piece_distances = self.compute_squared_distances(points).T[order]
            cluster_distances = np.minimum.reduceat(piece_distances, starts).T
            return memberships(cluster_distances, self.q)

        return _map_batches(compute_batch, self.Z if Z is None else Z, "memberships")

    def find_nearest(self, Z: Floats) -> Ints:
        """Return the piece nearest to each point."""
        return _find_nearest(self.compute_squared_distances, Z)

    @cached_property
    def objective(self) -> float:
        """J = Σᵢ Σⱼ uᵢⱼ^q d²ᵢⱼ, in the data's units."""

        def compute_batch(rows: Ints) -> Floats:
            squared = self.compute_squared_distances(self.Z[rows])
            if self.given_memberships is None:
                U = memberships(squared, self.q)
            else:
                U = self.given_memberships[rows]
            return np.vecdot(U**self.q, squared)

        total = _map_batches(compute_batch, np.arange(len(self.Z)), "objective").sum()
        return float(total) * self.frame.scale * self.frame.scale

    @cached_property
    def ellipses(self) -> list[Ellipse]:
        """Step 2 of Algorithm 2: the fuzzy main ellipse of each piece."""
        rows = np.union1d(self.sample_rows, self.first_rows)  # at least one row of every piece
        Z = self.Z[rows]
        if self.given_memberships is None:
            U = self.compute_memberships(np.arange(len(self)), Z)
        else:
            U = self.given_memberships[rows]
        ellipses = []
        for column in U.T:
            center, covariance = compute_moments(Z, (column / column.max()) ** self.q)
            ellipses.append(Ellipse.of(center, covariance).from_unit(self.frame))
        return ellipses

    def compute_group_ellipse(self, in_group: Bools) -> Ellipse:
        """Return the main ellipse of the marked pieces. That of several is crisp (step 5)."""
        if in_group.sum() == 1:
            return self.ellipses[in_group.argmax()]
        return self._group_ellipses.get_or_compute(
            in_group.tobytes(), lambda: self.compute_pooled_ellipse(in_group)
        )

    def compute_pooled_ellipse(self, in_group: Bools) -> Ellipse:
        """Return the crisp ellipse of the marked pieces: covariance between + within them."""
        weights = self.sizes[in_group] / self.sizes[in_group].sum()
        center, between = compute_moments(self.means[in_group], weights)
        within = np.tensordot(weights, self._covariances[in_group], 1)
        return Ellipse.of(center, between + within).from_unit(self.frame)

    def compute_group_ellipses(self, groups: Ints) -> list[Ellipse]:
        """Return the ellipse of each group, in the order of `np.unique(groups)`."""
        return [self.compute_group_ellipse(groups == group) for group in np.unique(groups)]


def _map_batches(
    function: Callable[[NDArray[Input]], NDArray[Output]], rows: NDArray[Input], progress_label: str
) -> NDArray[Output]:
    """Apply `function` to batches of rows, so that no (n_samples, n_pieces) array is held."""
    first = function(rows[:BATCH_SIZE])
    result = np.empty((len(rows), *first.shape[1:]), first.dtype)
    result[:BATCH_SIZE] = first
    for start in track(range(BATCH_SIZE, len(rows), BATCH_SIZE), progress_label):
        result[start : start + BATCH_SIZE] = function(rows[start : start + BATCH_SIZE])
    return result


def _find_nearest(distance_function: DistanceFunction, Z: Floats) -> Ints:
    return _map_batches(lambda rows: distance_function(rows).argmin(axis=1), Z, "nearest pieces")


def _select_distances(distance_function: DistanceFunction, columns: Ints, Z: Floats) -> Floats:
    return distance_function(Z)[:, columns]


def _relocate_empty_centers(Z: Floats, centers: Floats) -> tuple[Floats, Ints]:
    """Move each centre that is nearest to no point onto a point far from all other centres.

    Return the centres and labels. A centre that is empty in the last round is dropped.
    """
    for _ in range(MAX_RELOCATION_ROUNDS):
        labels = _find_nearest(partial(squared_distances, centers=centers), Z)
        is_empty = np.bincount(labels, minlength=len(centers)) == 0
        if not is_empty.any():
            return centers, labels
        blocks = Samples(Z).split(len(centers))
        centers[is_empty] = find_farthest_samples(blocks, centers[~is_empty], is_empty.sum())
    _, labels = np.unique(labels, return_inverse=True)
    return centers[~is_empty], labels


def _validate_memberships(init: ArrayLike, n_samples: int) -> Floats:
    U = numeric(init, "init")
    if U.ndim != 2 or len(U) != n_samples or U.size == 0:
        raise ValueError(
            f"init must be a membership matrix with one row for each of the {n_samples} samples, "
            f"but it has shape {U.shape}."
        )
    if U.min() < 0:
        raise ValueError(f"init has a negative membership at row {U.min(axis=1).argmin()}.")
    row_sums = U.sum(axis=1)
    row = np.abs(row_sums - 1).argmax()
    if abs(row_sums[row] - 1) > ROW_SUM_TOLERANCE:
        raise ValueError(
            f"Memberships must sum to 1, but row {row} of init gives {row_sums[row]:g}."
        )
    return U
