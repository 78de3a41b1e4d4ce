"""The k-nearest-neighbour density estimate at several scales, and its basins of attraction."""

from typing import NamedTuple

import numpy as np

from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.cluster.density import constants
from fuzzynb.cluster.density.arrays import find_roots, rank_descending
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.space import find_nearest_denser


class BoundaryEdges(NamedTuple):
    """The edges whose two nodes lie in different basins. Each array has one entry per edge."""

    sources: Ints
    targets: Ints
    lengths: Floats
    is_local: Bools  # the target is among the source's `n_local_neighbors` nearest nodes

    def select(self, indices: Ints) -> "BoundaryEdges":
        return BoundaryEdges._make(values[indices] for values in self)


def estimate_inverse_dimension(distances: Floats) -> Floats:
    """Return 1 / D at each node: the mean of log(r_m / r_j) over j < m (Levina and Bickel).

    `distances` holds r_1 to r_m in each row.
    """
    m = distances.shape[1]
    log_ratio_sums = m * np.log(distances[:, -1]) - np.log(distances).sum(axis=1)
    inverse_dimensions = log_ratio_sums / max(m - 1, 1)
    return inverse_dimensions.clip(1 / constants.MAX_N_NEIGHBORS)  # equal r_j give an infinite D


def estimate_log_radii(distances: Floats, node_counts: Floats, inverse_dimension: float) -> Floats:
    """Return the log of each node's mean distance to its `node_counts` nearest nodes.

    A count may be fractional, or exceed the columns of `distances`. The mean is then taken over the
    nearest available count, and extrapolated by r ∝ count^(1/D).
    """
    used_counts = np.ceil(node_counts - constants.TIE_TOLERANCE).clip(2, distances.shape[1])
    mean_distances = distances.mean(axis=1)
    rows = np.flatnonzero(used_counts < distances.shape[1])
    is_used = np.arange(distances.shape[1]) < used_counts[rows, None]
    mean_distances[rows] = distances[rows].mean(axis=1, where=is_used)
    return np.log(mean_distances) + inverse_dimension * np.log(node_counts / used_counts)


class DensityEstimate:
    """Each node's density from its m, 2m, 4m, ... nearest neighbours, where m is `n_neighbors`.

    In D dimensions, log density = −D · log radius + a constant, so a larger radius is sparser.

    Attributes
    ----------
    n_samples : int
        The total weight of the nodes.
    scales : list of int
        The number of neighbours at each scale.
    log_radii : array of shape (n_nodes, n_scales)
        The log of the mean distance to those neighbours, where a node counts as its weight.
    inverse_dimensions : array of shape (n_nodes, n_scales)
        1 / D, for the local intrinsic dimension D.
    median_radius : float
        The median distance to the m-th neighbour.
    density, rank : arrays of shape (n_nodes,)
        The geometric mean of 1 / radius over the scales, relative to its median, and its rank,
        which is 0 for the densest node.
    nearest_denser, delta : arrays of shape (n_nodes,)
        The nearest denser node, or −1, and the distance to it.
    n_local_neighbors : int
        The number of each node's graph neighbours that gradient ascent may move to.
    basin_labels : array of shape (n_nodes,)
        Each node's basin of attraction.
    """

    def __init__(self, graph: NeighborGraph, n_neighbors: float) -> None:
        self.graph = graph
        self.n_nodes = len(graph)
        self.n_samples = int(graph.weights.sum())
        self.n_neighbors = max(min(max(round(n_neighbors), 2), self.n_samples - 1), 1)
        self.n_local_neighbors = min(max(self.n_nodes // 4, 2), graph.neighbors.shape[1])
        self._estimate_radii()
        self._rank_nodes()
        self.basin_labels = self._find_basins()

    def _estimate_radii(self) -> None:
        graph = self.graph
        n_scales = max(graph.max_scale // self.n_neighbors, 1).bit_length()
        self.scales = []
        log_radii = []
        inverse_dimensions = []
        for index in range(n_scales):
            n_samples = self.n_neighbors * 2**index
            n_nodes = max(min(n_samples, self.n_nodes - 1), 1)
            distances = graph.compute_knn_distances(n_nodes)
            scale = n_samples * distances.shape[1] // n_nodes  # less if the nodes were subsampled
            self.scales.append(scale)
            inverse_dimensions.append(estimate_inverse_dimension(distances))
            exponent = min(inverse_dimensions[-1].mean(), 1)
            local_weights = graph.compute_local_weights(n_samples)
            log_radii.append(estimate_log_radii(distances, scale / local_weights, exponent))
            if index == 0:
                self.median_radius = np.median(distances[:, -1])
        self.log_radii = np.column_stack(log_radii)
        self.inverse_dimensions = np.column_stack(inverse_dimensions)

    def _rank_nodes(self) -> None:
        mean_log_radii = self.log_radii.mean(axis=1)
        density = np.exp(np.median(mean_log_radii) - mean_log_radii)
        self.rank = rank_descending(density, constants.TIE_TOLERANCE / 10)
        self.density = np.sort(density)[::-1][self.rank]  # makes near ties agree with `rank`
        neighbors = (self.graph.distances, self.graph.neighbors)
        self.delta, self.nearest_denser = find_nearest_denser(
            self.graph.space, self.rank, neighbors
        )

    def _find_basins(self) -> Ints:
        """Return each node's basin of attraction, numbered from 0, by ascent on the graph.

        A node's parent is its nearest denser mutual neighbour. A node with none is a mode.
        """
        graph = self.graph
        nodes = np.arange(self.n_nodes)
        neighbors = graph.neighbors[:, : self.n_local_neighbors]
        distances = graph.distances[:, : self.n_local_neighbors]
        # A neighbourhood of nodes with large weights ends sooner.
        nearer_weights = np.column_stack([graph.weights, graph.weights[neighbors[:, :-1]]])
        is_local = nearer_weights.cumsum(axis=1) <= constants.GRAPH_N_NEIGHBORS
        is_local[:, 0] = True
        radii = distances.max(axis=1, where=is_local, initial=0) * (1 + constants.TIE_TOLERANCE)
        is_mutual = distances <= np.minimum(radii[:, None], radii[neighbors])
        is_candidate = is_mutual & (self.rank[neighbors] < self.rank[:, None])
        nearest_candidates = neighbors[nodes, is_candidate.argmax(axis=1)]
        parent = np.where(is_candidate.any(axis=1), nearest_candidates, nodes)

        # A mode with no children and few rows is noise: attach it to the nearest denser node.
        is_singleton = (parent == nodes) & (np.bincount(parent, minlength=self.n_nodes) == 1)
        is_spurious = is_singleton & (graph.weights < self.n_neighbors) & (self.rank > 0)
        parent = np.where(is_spurious, self.nearest_denser, parent)

        parent = np.where(graph.find_point_masses(), nodes, parent)
        _, basin_labels = np.unique(find_roots(parent), return_inverse=True)
        return basin_labels

    def find_boundary_edges(self, basin_labels: Ints) -> BoundaryEdges:
        """Return the edges between different basins.

        Each node also has an edge to its nearest denser node, which makes the graph connected.
        """
        graph = self.graph
        denser = np.where(self.rank > 0, self.nearest_denser, self.rank.argmin())
        targets = np.column_stack([graph.neighbors, denser])
        lengths = np.column_stack([graph.distances[:, : graph.neighbors.shape[1]], self.delta])
        sources, columns = np.nonzero(basin_labels[targets] != basin_labels[:, None])
        return BoundaryEdges(
            sources=sources,
            targets=targets[sources, columns],
            lengths=lengths[sources, columns],
            is_local=columns < self.n_local_neighbors,
        )

    def compute_edge_log_radii(self, edges: BoundaryEdges) -> Floats:
        """Return each edge's log radius per scale: its sparser node's, or its log length if more.

        The length counts because a long edge crosses a region that holds no samples. There is no
        such region between adjacent cells of rounded values.
        """
        is_adjacent = self.graph.find_adjacent_cells(edges.sources, edges.targets, edges.lengths)
        log_lengths = np.where(is_adjacent, -np.inf, np.log(edges.lengths))
        node_log_radii = np.maximum(self.log_radii[edges.sources], self.log_radii[edges.targets])
        return np.maximum(node_log_radii, log_lengths[:, None])
