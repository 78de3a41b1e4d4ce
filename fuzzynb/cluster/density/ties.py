"""Tied rows: which rows are one node, and how many independent samples a node counts as."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.cluster.density import constants

N_SAMPLED_NODES = 200  # enough for a median distance
LATTICE_TOLERANCE = 0.01  # relative; admits rounded values with slight noise


def find_tie_distance(distances: Floats) -> float:
    """Return the distance below which rows are copies with slight noise, or 0 if there are none.

    `distances` holds each node's distances to its neighbours, nearest first. For one of c copies,
    the distance jumps from neighbour c − 1 to neighbour c. A larger c needs a larger jump, because
    a large tight group is more likely to be a cluster. Most nodes must have such a jump.
    """
    sample = distances[:: -(-len(distances) // N_SAMPLED_NODES)]
    copy_counts = np.arange(2, sample.shape[1] + 1)
    is_jump = sample[:, 1:] > constants.NEAR_TIE_RATIO * copy_counts * sample[:, :-1]
    if is_jump.any(axis=1).mean() <= 0.5:
        return 0.0
    midpoints = np.sqrt(sample[:, 1:] * sample[:, :-1])
    return float(np.median(midpoints[is_jump]))


def group_tied_nodes(neighbors: Ints, is_tied: Bools) -> Ints:
    """Return each node's connected component, where `is_tied` selects edges from `neighbors`."""
    sources, columns = np.nonzero(is_tied)
    edges = (sources, neighbors[sources, columns])
    adjacency = coo_array((np.ones(len(sources)), edges), shape=(len(neighbors), len(neighbors)))
    return connected_components(adjacency, directed=False)[1]


def is_lattice(spacings: Floats) -> bool:
    """Return whether most nodes have the smallest spacing, as rounded values and counts do."""
    is_evenly_spaced = np.median(spacings) <= (1 + LATTICE_TOLERANCE) * spacings.min()
    return len(spacings) >= constants.MIN_LATTICE_SIZE and bool(is_evenly_spaced)


def compute_weights(multiplicities: Ints, spacings: Floats) -> Floats:
    """Return the number of independent samples that each node counts as, at least 1.

    On a lattice, rounding explains the ties, so each row is a sample. Elsewhere tied rows are
    copies, and only a multiplicity above the upper quartile is evidence of a higher density. In
    both cases, repeating every row changes nothing.
    """
    if is_lattice(spacings):
        return multiplicities / np.gcd.reduce(multiplicities)
    return np.maximum(multiplicities / np.quantile(multiplicities, 0.75), 1)
