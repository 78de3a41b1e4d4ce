"""The default method: the most prominent modes are the centres, and each takes nearby basins."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from fuzzynb.checks import Ints
from fuzzynb.cluster.density import constants
from fuzzynb.cluster.density.estimate import DensityEstimate
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.merge_tree import choose_threshold, iter_merges, stack_crossings
from fuzzynb.cluster.peaks.published import sort_by_gamma

ROOT_PROMINENCE_FACTOR = 1.1  # the densest mode never merges, and is ranked above all others


class ProminencePeaks:
    """The merge tree for one value of t. Labelling is then fast for any centres.

    `density`, `delta` and `prominence` have one entry per row of the data. `mode_rows` lists the
    modes by descending prominence.
    """

    def __init__(self, graph: NeighborGraph, t: float | None) -> None:
        n_samples = int(graph.weights.sum())
        if t is None:
            estimate = DensityEstimate(graph, min(constants.MIN_N_NEIGHBORS, n_samples // 4))
            t = estimate.n_neighbors / n_samples
        else:
            estimate = DensityEstimate(graph, t * n_samples)
        self.t = t
        self.graph = graph
        self.estimate = estimate
        self.basin_labels = estimate.basin_labels
        self.merges = list(iter_merges(estimate, self.basin_labels))

        self.cutoff = float(estimate.median_radius * graph.space.unit)
        self.density = estimate.density[graph.row_nodes]
        self.delta = graph.row_distances.copy()
        self.delta[graph.node_rows] = estimate.delta
        self.delta *= graph.space.unit

        descending = self.merges[::-1]
        densest_row = graph.node_rows[estimate.rank.argmin()]
        self.mode_rows = np.array([densest_row, *(merge.peak for merge in descending)], np.intp)
        prominences = np.array([merge.prominence for merge in descending])
        self.threshold = choose_threshold(prominences, constants.PEAKS_THRESHOLD_EXPONENT)
        max_prominence = prominences.max(initial=constants.MULTIMODALITY_THRESHOLD)
        self.prominence = np.zeros(len(graph.row_nodes))
        self.prominence[self.mode_rows] = [ROOT_PROMINENCE_FACTOR * max_prominence, *prominences]

    def choose_centers(self, n_clusters: int | None) -> Ints:
        """Return the most prominent modes and, if there are too few, the rows of largest γ."""
        if n_clusters is None:
            n_clusters = int(np.count_nonzero(self.prominence > self.threshold))
        if n_clusters <= len(self.mode_rows):
            return self.mode_rows[:n_clusters]
        rows = sort_by_gamma(self.density, self.delta)
        other_rows = rows[self.prominence[rows] == 0]
        return np.concatenate([self.mode_rows, other_rows])[:n_clusters]

    def assign_rows(self, centers: Ints) -> tuple[Ints, Ints]:
        """Return each row's label, and its parent or −1."""
        center_nodes = self.graph.row_nodes[centers]
        node_labels = self._label_nodes(center_nodes)
        labels = node_labels[self.graph.row_nodes]
        labels[centers] = np.arange(len(centers))  # two centres may have the same nearest node
        return labels, self._find_parents(center_nodes, node_labels)

    def _label_nodes(self, center_nodes: Ints) -> Ints:
        """Replay the merges, skipping each one that would join two centres."""
        n_clusters = len(center_nodes)
        regions = self._split_basins(center_nodes)
        components = DisjointSet(range(n_clusters + self.basin_labels.max() + 1))
        label_by_root = {label: label for label in range(n_clusters)}
        edge_nodes = self.graph.row_nodes[stack_crossings(self.merges)]
        for first, second in regions[edge_nodes].tolist():
            roots = (components[first], components[second])
            labels = [label_by_root[root] for root in roots if root in label_by_root]
            if len(labels) == 2:
                continue
            components.merge(first, second)
            if labels:
                label_by_root[components[first]] = labels[0]
        region_labels = [label_by_root.get(components[region], -1) for region in components]
        return np.array(region_labels, np.intp)[regions]

    def _split_basins(self, center_nodes: Ints) -> Ints:
        """Return each node's region: its basin, split by nearest centre if it has several.

        The region of centre g is numbered g. Regions without a centre have higher numbers.
        """
        space = self.graph.space
        center_basins = self.basin_labels[center_nodes]
        basin_regions = len(center_nodes) + np.arange(self.basin_labels.max() + 1)
        basin_regions[center_basins] = np.arange(len(center_nodes))
        regions = basin_regions[self.basin_labels]
        for basin in np.flatnonzero(np.bincount(center_basins) > 1):
            nodes = np.flatnonzero(self.basin_labels == basin)
            labels = np.flatnonzero(center_basins == basin)
            squared = space[nodes].compute_squared_distances(space[center_nodes[labels]])
            regions[nodes] = labels[squared.argmin(axis=1)]
        return regions

    def _find_parents(self, center_nodes: Ints, node_labels: Ints) -> Ints:
        """Return each row's nearest denser neighbour in its cluster, else its centre if denser."""
        graph = self.graph
        rank = self.estimate.rank
        neighbors = graph.neighbors[:, : self.estimate.n_local_neighbors]
        candidates = np.column_stack([neighbors, center_nodes[node_labels]])
        is_valid = node_labels[candidates] == node_labels[:, None]
        is_valid &= rank[candidates] < rank[:, None]
        is_valid[center_nodes] = False
        first_valid = (np.arange(len(graph)), is_valid.argmax(axis=1))
        parent_rows = graph.node_rows[candidates[first_valid]]

        parent = graph.node_rows[graph.row_nodes]  # a row that is no node points to its node
        parent[graph.node_rows] = np.where(is_valid[first_valid], parent_rows, -1)
        return parent
