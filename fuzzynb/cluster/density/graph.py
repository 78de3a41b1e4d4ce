"""The k-nearest-neighbour graph of the distinct samples: slow to build, and independent of t."""

import numpy as np

from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.cluster.density import constants, ties
from fuzzynb.cluster.density.space import MIN_DISTANCE, Space


class NeighborGraph:
    """The nearest neighbours of each node. The nodes are distinct rows that represent the data.

    The graph does not depend on the order of the rows.

    Attributes
    ----------
    space : Space
        The nodes.
    node_rows, multiplicities : arrays of shape (n_nodes,)
        Each node's row in the data, and the number of rows that equal it or are noisy copies.
    weights : array of shape (n_nodes,)
        The number of independent samples that each node counts as.
    neighbors : array of shape (n_nodes, at most GRAPH_N_NEIGHBORS)
        The nearest other nodes, nearest first.
    distances : array of shape (n_nodes, at least as many)
        The distances to those, and to further nodes for the density estimate.
    max_scale : int
        The largest number of samples in a neighbourhood of the density estimate.
    row_nodes, row_distances : arrays of shape (n_samples,)
        The node nearest to each row, and the distance to it.
    """

    def __init__(self, data: Space, max_n_neighbors: int | None = None) -> None:
        self._max_n_neighbors = max_n_neighbors or constants.MAX_N_NEIGHBORS
        first_rows = data.find_first_occurrences()
        row_counts = np.bincount(first_rows, minlength=len(data))
        order = data.get_canonical_order()
        distinct_rows = order[row_counts[order] > 0]
        shuffled = np.random.default_rng(0).permutation(len(distinct_rows))
        sampled = np.sort(shuffled[: constants.MAX_SAMPLE_SIZE])
        self._connect_nodes(data, distinct_rows[sampled])
        self.multiplicities = row_counts[self.node_rows]
        self._merge_near_ties(data)
        self.weights = ties.compute_weights(self.multiplicities, self.distances[:, 0])
        self.max_scale = self._compute_max_scale(self.weights.sum())
        self._assign_rows(data, first_rows)

    def __len__(self) -> int:
        return len(self.node_rows)

    def _compute_max_scale(self, n_samples: float) -> int:
        # Most neighbourhoods of over a third of the samples would span two clusters.
        return min(self._max_n_neighbors, int(n_samples) // 3)

    def _connect_nodes(self, data: Space, node_rows: Ints) -> None:
        """Make these rows the nodes, and find their neighbours."""
        n_nodes = len(node_rows)
        self.node_rows = node_rows
        self.space = data[node_rows]
        n_neighbors = max(constants.GRAPH_N_NEIGHBORS, self._compute_max_scale(len(data)))
        distances, neighbors = self.space.find_nearest(self.space, min(n_nodes, n_neighbors + 1))

        # Sort equidistant neighbours, as on a grid, by index, so that rounding breaks no tie.
        is_farther = np.diff(distances, prepend=0) > constants.TIE_TOLERANCE * distances
        sort_keys = np.sort(np.cumsum(is_farther, axis=1, dtype=np.intp) * n_nodes + neighbors)
        start = 1 if n_nodes > 1 else 0  # column 0 is the node itself
        self.neighbors = sort_keys[:, start : constants.GRAPH_N_NEIGHBORS + 1] % n_nodes
        self.distances = distances[:, start:].clip(MIN_DISTANCE)

    def _merge_near_ties(self, data: Space) -> None:
        """Replace each group of rows that were repeated with slight noise by its first node."""
        distances = self.distances[:, : constants.GRAPH_N_NEIGHBORS]  # a larger group is a cluster
        tie_distance = ties.find_tie_distance(distances)
        if not tie_distance:
            return
        groups = ties.group_tied_nodes(self.neighbors, distances < tie_distance)
        _, first_nodes = np.unique(groups, return_index=True)
        if len(first_nodes) <= constants.MIN_N_NEIGHBORS:  # so few tight groups are the clusters
            return
        self.multiplicities = np.bincount(groups, self.multiplicities).astype(np.intp)
        self._connect_nodes(data, self.node_rows[first_nodes])

    def _assign_rows(self, data: Space, first_rows: Ints) -> None:
        """Find each row's node: the one that it equals, or else the nearest."""
        nodes = np.full(len(data), -1, np.intp)
        nodes[self.node_rows] = np.arange(len(self))
        self.row_nodes = nodes[first_rows]
        self.row_distances = np.zeros(len(data))
        unassigned = np.flatnonzero(self.row_nodes < 0)
        distances, nearest = self.space.find_nearest(data[unassigned], 1)
        self.row_nodes[unassigned] = nearest[:, 0]
        self.row_distances[unassigned] = distances[:, 0]

    def compute_knn_distances(self, n_neighbors: int) -> Floats:
        """Return each node's distances to its `n_neighbors` nearest nodes.

        If fewer are stored, return the distances to proportionally fewer nodes of a subsample.
        """
        if n_neighbors <= self.distances.shape[1]:
            return self.distances[:, :n_neighbors]
        stride = -(-n_neighbors // (constants.MAX_N_NEIGHBORS // 4))
        subsample = self.space[np.random.default_rng(0).permutation(len(self))[::stride]]
        n_searched = min(n_neighbors // stride + 1, len(subsample))
        distances, _ = subsample.find_nearest(self.space, n_searched)
        distances.clip(MIN_DISTANCE, out=distances)
        return distances[:, 1:]

    def compute_local_weights(self, n_samples: int) -> Floats:
        """Return the samples per node among the `n_samples` nearest to each node, its own first."""
        if self.weights.max() == 1:
            return self.weights
        weights = np.column_stack([self.weights, self.weights[self.neighbors]])
        sample_counts = np.diff(weights.cumsum(axis=1).clip(max=n_samples), prepend=0)
        return sample_counts.sum(axis=1) / (sample_counts / weights).sum(axis=1)

    def find_adjacent_cells(self, sources: Ints, targets: Ints, lengths: Floats) -> Bools:
        """Mark the edges that join adjacent cells of rounded values, which need not be square.

        Such an edge is short, has tied samples at both ends, and no node is nearer to both ends.
        """
        is_adjacent = lengths < constants.MAX_CELL_ASPECT_RATIO * self.distances[sources, 0]
        is_adjacent &= (self.weights[sources] > 1) & (self.weights[targets] > 1)
        sources = sources[is_adjacent]
        targets = targets[is_adjacent]
        distances = self.distances[:, : self.neighbors.shape[1]]
        max_distances = lengths[is_adjacent, None] * (1 - constants.TIE_TOLERANCE)
        near_source = np.where(distances[sources] < max_distances, self.neighbors[sources], -1)
        near_target = np.where(distances[targets] < max_distances, self.neighbors[targets], -2)
        has_node_between = (near_source[:, :, None] == near_target[:, None]).any(axis=(1, 2))
        is_adjacent[np.flatnonzero(is_adjacent)] = ~has_node_between
        return is_adjacent

    def find_point_masses(self) -> Bools:
        """Mark the frequently repeated nodes whose neighbours say nothing of their density.

        Either there are too few nodes for an estimate, or the node lies far from all others. The
        nodes of a lattice are not point masses: their frequencies form a density.
        """
        spacings = self.distances[:, 0]
        has_few_nodes = len(self) <= constants.MIN_N_NEIGHBORS and not ties.is_lattice(spacings)
        radii = self.distances[:, : constants.MIN_N_NEIGHBORS].max(axis=1)
        is_isolated = spacings > constants.NEAR_TIE_RATIO * radii[self.neighbors[:, 0]]
        is_isolated &= self.weights >= constants.MIN_N_NEIGHBORS
        return is_isolated | (has_few_nodes & (self.multiplicities >= constants.MIN_N_NEIGHBORS))

    def find_outliers(self, queries: Space, row_labels: Ints) -> Bools:
        """Mark the queries whose k-NN radius is unusually large for their nearest node's cluster.

        `row_labels` are the clusters of the data's rows.
        """
        n_neighbors = min(constants.MIN_N_NEIGHBORS // 2, len(self))
        node_labels = row_labels[self.node_rows]
        node_radii = self.distances[:, :n_neighbors].max(axis=1)
        factor = constants.OUTLIER_RADIUS_FACTOR
        max_radii = np.zeros(node_labels.max() + 1)
        for label in np.unique(node_labels):
            lower, upper = np.quantile(
                node_radii[node_labels == label], [0.25, 0.75], method="lower"
            )
            # The limit is higher in a cluster whose radii vary more.
            max_radii[label] = factor * upper * min(upper / lower, factor) ** 2

        distances, nearest = self.space.find_nearest(queries, n_neighbors)
        multiplicities = self.multiplicities[nearest]
        nearer_row_counts = multiplicities.cumsum(axis=1) - multiplicities
        radii = np.where(nearer_row_counts < n_neighbors, distances, 0).max(axis=1)
        return radii > max_radii[node_labels[nearest[:, 0]]]

    def compute_neighbor_agreement(
        self, queries: Space, query_labels: Ints, row_labels: Ints
    ) -> float:
        """Return (observed − expected) / (1 − expected), or 0 for a single cluster.

        `observed` is the fraction of the queries' nearest nodes that have the query's label, and
        `expected` is that fraction for nodes drawn at random.
        """
        n_neighbors = min(constants.GRAPH_N_NEIGHBORS, max(len(self) // 4, 1))
        node_labels = row_labels[self.node_rows]
        _, nearest = self.space.find_nearest(queries, n_neighbors)
        observed = np.mean(node_labels[nearest] == query_labels[:, None])
        node_counts = np.bincount(node_labels, minlength=row_labels.max() + 1)
        expected = np.mean(node_counts[query_labels]) / len(self)
        if expected == 1:
            return 0.0
        return float((observed - expected) / (1 - expected))
