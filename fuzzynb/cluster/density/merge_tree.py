"""Which basins are separate clusters: their persistence, the order of merging, and the threshold.

A valley is the drop in log density from the lower of two modes to the saddle between them.
Persistence is that drop divided by the noise level, so sampling noise alone gives up to about 1.
"""

import heapq
from collections.abc import Iterator, Sequence
from math import log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.density import constants
from fuzzynb.cluster.density.basins import Basin, Boundary, build_basins, merge_basins
from fuzzynb.cluster.density.estimate import DensityEstimate

POINT_MASS_PERSISTENCE = 5.0  # any value well above MULTIMODALITY_THRESHOLD


class Merge(NamedTuple):
    """The merge of a basin into one with a denser mode. Samples are given as rows of the data."""

    peak: int  # the mode of the absorbed basin
    into: int  # the mode of the basin that absorbs it
    prominence: float  # the largest persistence of this merge and all earlier ones
    reason: str  # "valley", or "neck" for a bottleneck with no significant drop in density
    size: int  # the number of distinct samples in the absorbed basin
    crossing: tuple[int, int]  # the ends of the shortest boundary edge


def compute_noise_level(n: int, m: int) -> float:
    """(1 + √(2 log(n / m))) / √m: the largest drop in log density expected from sampling noise.

    An estimate from m neighbours has a relative error of 1 / √m. A spurious mode is the maximum of
    n / m such estimates, about √(2 log(n / m)) errors up, and its saddle is about one error down.
    """
    return (1 + sqrt(2 * log(n / m))) / sqrt(m)


def compute_noise_factor(dimension: float) -> float:
    """Return the multiplier of the noise level, which is higher in very few or many dimensions."""
    return max(
        1 + constants.LOW_DIMENSION_NOISE_FACTOR / dimension**2,
        sqrt(dimension / constants.HIGH_DIMENSION_THRESHOLD),
    )


def score_bottleneck(weight: float, n_edges: int, n_samples: int) -> float:
    """Rank a boundary with no valley, from 0 to `MIN_PERSISTENCE`.

    The score is highest for a basin of large `weight` with few edges across the boundary.
    """
    fraction = log1p(weight**2 / (1 + n_edges)) / log1p(n_samples**2)
    return constants.MIN_PERSISTENCE * min(fraction, 1)


def compute_persistence(
    estimate: DensityEstimate, first: Basin, second: Basin, boundary: Boundary
) -> float:
    """Return how separate two adjacent basins are: the largest drop / noise of any scale."""
    weight = min(first.weight, second.weight)
    mass_count = first.has_point_mass + second.has_point_mass
    if mass_count == 2 or (mass_count == 1 and weight >= estimate.n_neighbors):
        return POINT_MASS_PERSISTENCE

    n_nodes = first.n_nodes + second.n_nodes
    sums = zip(first.inverse_dimension_sums, second.inverse_dimension_sums, strict=True)
    dimensions = [max(n_nodes / (first_sum + second_sum), 1) for first_sum, second_sum in sums]
    noise_factor = compute_noise_factor(min(dimensions))

    persistence = 0.0
    for index, scale in enumerate(estimate.scales):
        if scale > weight:  # the smaller basin cannot fill a neighbourhood of this size
            break
        lower_mode = max(first.mode_log_radii[index], second.mode_log_radii[index])
        drop = dimensions[index] * (boundary.saddle_log_radii[index] - lower_mode)
        noise_level = compute_noise_level(estimate.n_samples, scale) * noise_factor
        persistence = max(persistence, drop / noise_level)

    if persistence > constants.MIN_PERSISTENCE:
        return persistence
    return score_bottleneck(weight, boundary.n_local_edges, estimate.n_samples)


def iter_merges(estimate: DensityEstimate, basin_labels: Ints) -> Iterator[Merge]:
    """Merge the two adjacent basins of least persistence, until one basin is left."""
    basins = build_basins(estimate, basin_labels)
    node_rows = estimate.graph.node_rows.tolist()
    rows_by_rank = estimate.graph.node_rows[estimate.rank.argsort()].tolist()
    attractors_by_rank = estimate.basin_labels[estimate.rank.argsort()].tolist()

    def score_pair(i: int, j: int) -> float:
        # Pieces on one slope merge first. Otherwise a group could grow across a valley and hide it.
        if attractors_by_rank[basins[i].mode_rank] == attractors_by_rank[basins[j].mode_rank]:
            return 0.0
        boundary = basins[i].boundaries[j]
        return compute_persistence(estimate, basins[i], basins[j], boundary)

    queue = []
    for i, basin in enumerate(basins):
        queue += [(score_pair(i, j), i, j) for j in basin.boundaries if i < j]
    heapq.heapify(queue)

    prominence = 0.0
    while queue:
        queued_persistence, i, j = heapq.heappop(queue)
        if j not in basins[i].boundaries:  # one of the two has been absorbed
            continue
        persistence = score_pair(i, j)
        if persistence > queued_persistence:  # one of the two has grown since it was queued
            heapq.heappush(queue, (persistence, i, j))
            continue

        kept, absorbed = sorted((i, j), key=lambda index: basins[index].mode_rank)
        prominence = max(prominence, persistence)
        _, source, target = basins[kept].boundaries[absorbed].shortest_edge
        yield Merge(
            peak=rows_by_rank[basins[absorbed].mode_rank],
            into=rows_by_rank[basins[kept].mode_rank],
            prominence=prominence,
            reason="valley" if persistence > constants.MIN_PERSISTENCE else "neck",
            size=basins[absorbed].n_nodes,
            crossing=(node_rows[source], node_rows[target]),
        )
        for adjacent in merge_basins(basins, kept, absorbed):
            heapq.heappush(queue, (score_pair(kept, adjacent), kept, adjacent))


def stack_crossings(merges: Sequence[Merge]) -> Ints:
    """Return the rows at the ends of each merge's boundary edge, with shape (n_merges, 2)."""
    return np.array([merge.crossing for merge in merges], np.intp).reshape(-1, 2)


def choose_threshold(prominences: Floats, exponent: float) -> float:
    """Return the geometric midpoint of the widest interval that holds no prominence.

    The intervals start at `MIN_PERSISTENCE`. That from a to b, which leaves k clusters, has width
    (a^−exponent − b^−exponent) √k. The powers favour intervals near the noise level, and √k allows
    for the closer spacing of many prominences. If no prominence exceeds `MULTIMODALITY_THRESHOLD`,
    return that value, which leaves one cluster.
    """
    if np.max(prominences, initial=0) <= constants.MULTIMODALITY_THRESHOLD:
        return constants.MULTIMODALITY_THRESHOLD
    endpoints = np.sort(np.r_[0.0, prominences]).clip(constants.MIN_PERSISTENCE)
    cluster_counts = np.arange(len(endpoints), 1, -1)
    widest = np.argmax(-np.diff(endpoints**-exponent) * np.sqrt(cluster_counts))
    return float(np.sqrt(endpoints[widest] * endpoints[widest + 1]))
