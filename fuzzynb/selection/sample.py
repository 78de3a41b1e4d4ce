"""The rows on which candidates are compared, in a form that does not depend on the input order."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.density.constants import GRAPH_N_NEIGHBORS, MAX_SAMPLE_SIZE
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.space import space_of
from fuzzynb.cluster.fusion import FuzzyFusion
from fuzzynb.cluster.peaks import DensityPeaks
from fuzzynb.fuzzy import FuzzyArray
from fuzzynb.inputs import make_generator, require_distinct
from fuzzynb.ordering import order_columns, order_rows
from fuzzynb.preprocessing.normalization import PrincipalFrame
from fuzzynb.preprocessing.preparation import PreparedRows
from fuzzynb.selection import constants
from fuzzynb.selection.dequantization import dequantize


@dataclass(frozen=True, eq=False)
class Sample:
    """Up to `MAX_SAMPLE_SIZE` prepared rows in random order, those with an outlying value last."""

    data: Any  # an array or a FuzzyArray, with its columns in the order of `columns`
    columns: Ints
    sources: Ints  # columns with the same entry are the categories of one column of the table
    fit_count: int  # of the first rows, to which the prototype methods are fitted
    seed: int

    @classmethod
    def draw(cls, prepared: PreparedRows, sources: Ints, k: int, seed: int) -> Self:
        """Draw by the rows' values, so that the order of the rows and columns has no effect."""
        X = prepared.X
        positions = get_positions(X)
        require_distinct(positions, k)
        columns = order_columns(positions)
        rows = make_generator(seed).permutation(order_rows(positions, columns))[:MAX_SAMPLE_SIZE]
        is_deferred = prepared.outlying[rows]
        rows = rows[np.argsort(is_deferred, stable=True)]

        # The rows that are fitted must include k distinct ones.
        _, first_indices = np.unique(positions[rows], axis=0, return_index=True)
        min_count = int(np.sort(first_indices)[:k].max()) + 1
        inlier_count = int(np.count_nonzero(~is_deferred))
        fit_count = max(min(inlier_count, constants.MAX_FIT_SIZE), min_count)
        data = X[rows, columns] if isinstance(X, FuzzyArray) else positions[np.ix_(rows, columns)]
        return cls(data, columns, sources[columns], fit_count, seed)

    @property
    def has_categories(self) -> bool:
        return len(set(self.sources)) < len(self.sources)

    @property
    def is_low_dimension(self) -> bool:
        return len(self.columns) <= constants.MAX_LOW_DIMENSION

    @property
    def admits_density_methods(self) -> bool:
        return self.is_low_dimension and not self.has_categories

    @property
    def n_components(self) -> int | None:
        """How many principal components replace the columns, or None."""
        is_wide = len(self.columns) > constants.MAX_N_COMPONENTS and not self.has_categories
        return constants.MAX_N_COMPONENTS if is_wide else None

    @property
    def positions(self) -> Floats:
        return get_positions(self.data)

    @cached_property
    def frame(self) -> PrincipalFrame | None:
        if self.n_components is None:
            return None
        return PrincipalFrame.fit_components(self.positions, self.n_components)

    @cached_property
    def points(self) -> Floats:
        """The positions of the rows, or their principal components."""
        return self.frame.to_unit(self.positions) if self.frame else self.positions

    @property
    def fit_points(self) -> Floats:
        return self.points[: self.fit_count]

    @cached_property
    def graph(self) -> NeighborGraph:
        return NeighborGraph(space_of(self.points), GRAPH_N_NEIGHBORS)

    @cached_property
    def peaks(self) -> DensityPeaks:
        positions = dequantize(self.positions, make_generator(self.seed), only_lattices=True)
        return DensityPeaks().fit(self.frame.to_unit(positions) if self.frame else positions)

    @cached_property
    def fusion(self) -> FuzzyFusion:
        return FuzzyFusion(random_state=self.seed).fit(self.data)

    @cached_property
    def mode_count(self) -> int:
        """The number of clear modes of the density. Categories have no density, and count as 1."""
        if self.has_categories:
            return 1
        return max(int(np.sum(self.peaks.prominence_ > constants.CLEAR_PERSISTENCE)), 1)

    @cached_property
    def basins(self) -> Ints:
        """The clear mode that each row belongs to."""
        if self.mode_count == 1:
            return np.zeros(len(self.points), np.intp)
        return self.peaks.retune(n_clusters=self.mode_count).labels_

    @cached_property
    def distinct_count(self) -> int:
        return len(np.unique(self.fit_points, axis=0))

    @cached_property
    def _ward_tree(self) -> Floats:
        return ward(self.fit_points)

    def cut_ward_tree(self, k: int) -> Ints:
        """Return the labels of `fit_points` in Ward's k clusters."""
        if k == 1:
            return np.zeros(self.fit_count, np.intp)
        return fcluster(self._ward_tree, k, "maxclust")

    def restore_columns(self, points: Floats) -> Floats:
        """Return points, such as centres, in the prepared table's own columns."""
        positions = self.frame.from_unit(points) if self.frame else points
        return positions[:, self.columns.argsort()]


def get_positions(X: Any) -> Floats:
    return X.centers if isinstance(X, FuzzyArray) else np.asarray(X)
