"""The score of a candidate: gini + a (silhouette − entropy) − b cut.

Gini − b cut is the modularity of the neighbour graph, at a low resolution. The other two terms
favour clusters that are compact and overlap little.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.metrics.silhouette import compute_silhouettes
from fuzzynb.selection import constants
from fuzzynb.selection.candidates import Candidate
from fuzzynb.selection.sample import Sample


class Terms(NamedTuple):
    score: float
    gini: float
    silhouette: float
    entropy: float
    cut: float


def compute_gini(labels: Ints) -> float:
    """1 − Σ pⱼ², the Gini-Simpson index: the probability that two rows differ in cluster."""
    proportions = np.bincount(labels) / len(labels)
    return float(1 - proportions @ proportions)


def compute_edge_weights(graph: NeighborGraph) -> Floats:
    """Return a weight for each of `graph.neighbors`, in proportion to its source's multiplicity.

    Only edges of the sphere-of-influence graph count. So a far group is not tied to the others
    just because it has too few nodes to supply their neighbours.
    """
    lengths = graph.distances[:, : graph.neighbors.shape[1]]
    radii = lengths[:, : constants.INFLUENCE_N_NEIGHBORS].max(axis=1)
    spheres_meet = lengths <= radii[:, None] + radii[graph.neighbors]
    weights = spheres_meet * graph.multiplicities[:, None]
    weights = weights / weights.sum()
    weights[graph.find_point_masses()] = 0  # their rows have only each other as neighbours
    return weights


class Scorer:
    """Scores candidates on one sample, whose distances and graph it computes once."""

    def __init__(self, sample: Sample) -> None:
        points = sample.points[: constants.MAX_FIT_SIZE]
        self._sample = sample
        self._distances = squareform(pdist(points))
        self._edge_weights = compute_edge_weights(sample.graph)

    def compute_silhouette(self, candidate: Candidate) -> float:
        labels = candidate.labels[: len(self._distances)]
        if labels.min() == labels.max():
            return 0.0
        return float(compute_silhouettes([self._distances], labels).mean())

    def compute_cut(self, candidate: Candidate) -> float:
        """Return the fraction of the graph's edges that join two clusters."""
        graph = self._sample.graph
        node_labels = candidate.labels[graph.node_rows]
        is_cut = node_labels[graph.neighbors] != node_labels[:, None]
        return float(self._edge_weights[is_cut].sum())

    def score(self, candidate: Candidate) -> Terms:
        gini = compute_gini(candidate.labels)
        silhouette = self.compute_silhouette(candidate)
        cut = self.compute_cut(candidate)
        # In few dimensions every boundary cuts few edges, so only a cut near 0 shows a valley.
        exponent = constants.LOW_DIMENSION_CUT_EXPONENT if self._sample.is_low_dimension else 1
        compactness = constants.COMPACTNESS_WEIGHT * (silhouette - candidate.entropy)
        score = gini + compactness - constants.CUT_WEIGHT * cut**exponent
        return Terms(score, gini, silhouette, candidate.entropy, cut)
