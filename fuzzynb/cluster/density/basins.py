"""The statistics of each basin and each boundary, which are updated as basins merge.

They are Python lists with one entry per scale, because NumPy is slower on so few numbers.
"""

from dataclasses import dataclass, field
from operator import add
from typing import NamedTuple

import numpy as np

from fuzzynb.checks import Ints
from fuzzynb.cluster.density.arrays import find_group_starts
from fuzzynb.cluster.density.estimate import DensityEstimate


class Boundary(NamedTuple):
    """The edges between two adjacent basins."""

    saddle_log_radii: list[float]  # of the densest edge at each scale
    n_local_edges: int
    shortest_edge: tuple[float, int, int]  # its length, source node and target node

    def combine(self, other: "Boundary") -> "Boundary":
        """Return the boundary that has the edges of both."""
        return Boundary(
            list(map(min, self.saddle_log_radii, other.saddle_log_radii)),
            self.n_local_edges + other.n_local_edges,
            min(self.shortest_edge, other.shortest_edge),
        )


@dataclass(slots=True)
class Basin:
    """A set of nodes: a basin of attraction, one of fusion's pieces, or a union of either."""

    mode_rank: int  # the density rank of its densest node
    n_nodes: int
    weight: float  # the number of independent samples
    mode_log_radii: list[float]  # the minimum over its nodes
    inverse_dimension_sums: list[float]  # the sum over its nodes
    has_point_mass: bool
    boundaries: dict[int, Boundary] = field(default_factory=dict)  # by the adjacent basin's index


def build_basins(estimate: DensityEstimate, basin_labels: Ints) -> list[Basin]:
    """Return the basins with their boundaries. Node i lies in basin `basin_labels[i]`."""
    graph = estimate.graph
    order = basin_labels.argsort()
    starts = find_group_starts(basin_labels[order])

    mode_ranks = np.minimum.reduceat(estimate.rank[order], starts)
    node_counts = np.bincount(basin_labels)
    weights = np.add.reduceat(graph.weights[order], starts)
    mode_log_radii = np.minimum.reduceat(estimate.log_radii[order], starts)
    inverse_dimension_sums = np.add.reduceat(estimate.inverse_dimensions[order], starts)
    has_point_mass = np.maximum.reduceat(graph.find_point_masses()[order], starts)
    basins = [
        Basin(
            mode_rank=int(mode_ranks[index]),
            n_nodes=int(node_counts[index]),
            weight=float(weights[index]),
            mode_log_radii=mode_log_radii[index].tolist(),
            inverse_dimension_sums=inverse_dimension_sums[index].tolist(),
            has_point_mass=bool(has_point_mass[index]),
        )
        for index in range(len(starts))
    ]
    _add_boundaries(basins, estimate, basin_labels)
    return basins


def _add_boundaries(basins: list[Basin], estimate: DensityEstimate, basin_labels: Ints) -> None:
    edges = estimate.find_boundary_edges(basin_labels)
    source_basins = basin_labels[edges.sources]
    target_basins = basin_labels[edges.targets]
    lower_basins = np.minimum(source_basins, target_basins)
    upper_basins = np.maximum(source_basins, target_basins)
    pair_codes = lower_basins * len(basins) + upper_basins

    # Sort by pair, then by length. In single precision, rounding error breaks no tie.
    order = np.lexsort((edges.lengths.astype(np.float32), pair_codes))
    edges = edges.select(order)
    pair_codes = pair_codes[order]
    starts = find_group_starts(pair_codes)

    saddles = np.minimum.reduceat(estimate.compute_edge_log_radii(edges), starts).tolist()
    local_edge_counts = np.add.reduceat(edges.is_local, starts).tolist()
    shortest_edges = zip(
        edges.lengths[starts].tolist(),
        edges.sources[starts].tolist(),
        edges.targets[starts].tolist(),
        strict=True,
    )
    boundaries = map(Boundary, saddles, local_edge_counts, shortest_edges)
    for pair_code, boundary in zip(pair_codes[starts].tolist(), boundaries, strict=True):
        first, second = divmod(pair_code, len(basins))
        basins[first].boundaries[second] = boundary
        basins[second].boundaries[first] = boundary


def merge_basins(basins: list[Basin], kept_index: int, absorbed_index: int) -> list[int]:
    """Merge one basin into another, and return the basins whose boundary with it has changed."""
    kept = basins[kept_index]
    absorbed = basins[absorbed_index]
    kept.n_nodes += absorbed.n_nodes
    kept.weight += absorbed.weight
    kept.mode_log_radii = list(map(min, kept.mode_log_radii, absorbed.mode_log_radii))
    kept.inverse_dimension_sums = list(
        map(add, kept.inverse_dimension_sums, absorbed.inverse_dimension_sums)
    )
    kept.has_point_mass |= absorbed.has_point_mass

    del kept.boundaries[absorbed_index]
    del absorbed.boundaries[kept_index]
    for index, boundary in absorbed.boundaries.items():
        if index in kept.boundaries:
            boundary = boundary.combine(kept.boundaries[index])
        kept.boundaries[index] = boundary
        basins[index].boundaries[kept_index] = boundary
        del basins[index].boundaries[absorbed_index]
    changed = list(absorbed.boundaries)
    absorbed.boundaries.clear()
    return changed
