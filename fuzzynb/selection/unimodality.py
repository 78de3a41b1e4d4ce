"""The test for one cluster, whose null hypothesis is a single unimodal distribution.

The score rewards balanced clusters, so it would divide even one Gaussian. The test is applied to
the basin of the largest mode, which holds all rows if the density has only one.
"""

from math import log

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone

from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.cluster.prototypes.gath_geva import GathGeva
from fuzzynb.metrics.unimodality import gaussianize
from fuzzynb.selection import constants
from fuzzynb.selection.candidates import Candidate, compute_means
from fuzzynb.selection.dequantization import dequantize
from fuzzynb.selection.sample import Sample

AIC_PENALTY = 2  # of the deviance, for each parameter; that of BIC is log n


def needs_test(sample: Sample, best: Candidate) -> bool:
    """Return True if `best` cuts from the largest basin more rows than all other basins hold."""
    is_inside = find_largest_basin(sample)
    part_sizes = np.sort(np.bincount(best.labels[is_inside], minlength=2))
    return bool(part_sizes[-2] > np.count_nonzero(~is_inside))


def find_largest_basin(sample: Sample) -> Bools:
    return sample.basins == np.bincount(sample.basins).argmax()


def rejects_unimodality(sample: Sample, best: Candidate) -> bool:
    """Return True if the largest basin has a valley, or is fitted better by a mixture."""
    if sample.has_categories:
        return compute_association(sample) > AIC_PENALTY
    rows = select_independent_rows(sample, find_largest_basin(sample))
    points = dequantize(sample.positions[rows], np.random.default_rng(sample.seed))
    points = points[:, (points != points[:1]).any(axis=0)]
    if not points.size:
        return False
    if is_curve(points):  # it has chance valleys, which fusion bridges, and always fits a mixture
        return sample.mode_count == 1 and sample.fusion.n_clusters_ > 1
    if sample.mode_count == 1 and sample.peaks.n_clusters_ > 1:  # a valley, though not a clear one
        return True

    # A mixture also fits skewness and sharp edges better, which Gaussian columns do not have.
    labels = best.labels[rows]
    return prefers_mixture(gaussianize(points), labels) and prefers_mixture(points, labels)


def prefers_mixture(points: Floats, labels: Ints) -> bool:
    """Return True if BIC prefers two components on the first axis, or AIC those of `labels`."""
    components = compute_principal_components(points)
    first = components[:, :1]
    if compute_gain_per_parameter(first, np.where(first[:, 0] > 0, 1, 0)) > log(len(first)):
        return True
    return compute_gain_per_parameter(components, labels) > AIC_PENALTY


def compute_association(sample: Sample) -> float:
    """Return the mean of n r² over features of different columns. It is 1 under independence."""
    varies = np.ptp(sample.points, axis=0) > 0
    sources = sample.sources[varies]
    is_pair = sources[:, None] != sources
    if not is_pair.any():
        return 0.0
    correlations = np.asarray(np.corrcoef(sample.points[:, varies], rowvar=False))
    return float(len(sample.points) * np.mean(correlations[is_pair] ** 2))


def select_independent_rows(sample: Sample, is_tested: Bools) -> Ints:
    """Return the marked `fit_points`, but only one in m if every row occurs m times or more."""
    rows = np.flatnonzero(is_tested[: sample.fit_count])
    rows = rows[np.argsort(sample.graph.row_nodes[rows], stable=True)]
    return np.sort(rows[:: sample.graph.multiplicities.min()])


def is_curve(points: Floats) -> bool:
    """Return True if points in two or three columns have a median local dimension of about 1.

    In D dimensions, twice as many neighbours lie within 2^(1/D) times the distance.
    """
    if not 1 < points.shape[1] <= constants.MAX_LOW_DIMENSION:
        return False
    components = compute_principal_components(points)
    distances = squareform(pdist(components / components.std(axis=0)))
    fraction = constants.CURVE_NEIGHBOR_FRACTION
    near, far = np.quantile(distances, [fraction, 2 * fraction], axis=1)
    return bool(np.rint(1 / np.median(np.log2(far / near))) == 1)


def compute_principal_components(points: Floats) -> Floats:
    offsets = points - points.mean(axis=0)
    U, lengths, _ = np.linalg.svd(offsets, full_matrices=False)
    rank = np.linalg.matrix_rank(np.diag(lengths))
    return (U * lengths)[:, : min(rank, constants.MAX_N_COMPONENTS)]


def compute_gain_per_parameter(points: Floats, initial_labels: Ints) -> float:
    """Return the fall in deviance from one component to a mixture, for each added parameter."""
    centers = compute_means(points, initial_labels)
    k, d = centers.shape
    if k == 1:
        return 0.0
    model = GathGeva(shrinkage=constants.SHRINKAGE, max_iter=constants.MAX_ITER)
    mixture = clone(model).set_params(n_clusters=k, init=centers, tail=np.inf)
    student = clone(model).set_params(n_clusters=1, init=[points.mean(axis=0)])
    gaussian = clone(student).set_params(tail=np.inf)
    null_deviance = min(student.fit(points).objective_, gaussian.fit(points).objective_)
    gain = null_deviance - mixture.fit(points).objective_

    # A component has a mean, a weight and a scale. Shrinkage leaves only part of its shape free.
    cluster_size = len(points) / k
    free_fraction = cluster_size / (cluster_size + constants.SHRINKAGE * (d + 2))
    shape_count = d * (d + 1) / 2 - 1
    return gain / ((k - 1) * (d + 2 + free_fraction * shape_count))
