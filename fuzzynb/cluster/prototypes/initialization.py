"""Initial centres for the c-means family, and the coreset on which they are chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.cmeans import squared_distances
from fuzzynb.cluster.prototypes.blocks import Samples
from fuzzynb.cluster.prototypes.noise import compute_fence

CANDIDATE_COUNT = 8  # for each seed; a single draw often puts two seeds in one cluster
ROBUST_ATTEMPTS = 8  # among outliers, a seed is wasted now and then
LLOYD_ITERATIONS = 3  # a centre left on a sample never leaves it when q is large


def draw_coreset(samples: Samples, size: int, rng: np.random.Generator) -> Samples:
    """Return at most `size` weighted samples that represent the data, in any order of its rows.

    Half of the probability is in proportion to the squared distance from the mean, so a small far
    cluster is not missed. This is the lightweight coreset of Bachem, Lucic and Krause (2018).
    """
    Z = samples.filled
    weights = samples.sample_weight
    projections = Z @ np.cos(np.arange(Z.shape[1]))
    if len(Z) <= size:
        return samples[projections.argsort()]
    d2 = cdist([weights @ Z / weights.sum()], Z, "sqeuclidean")[0]
    order = np.argsort(d2 + 1e-12 * projections)  # the order of the columns only breaks ties
    spread = weights * d2
    probabilities = weights / weights.sum() + spread / (spread.sum() or 1)
    drawn = order[_invert_cdf(probabilities[order], (np.arange(size) + rng.random()) / size)]
    corrected = weights[drawn] * probabilities.sum() / (size * probabilities[drawn])
    return replace(samples[drawn], weights=corrected)


def draw_random_centers(samples: Samples, k: int, rng: np.random.Generator) -> Floats:
    """Return k distinct samples."""
    weights = samples.sample_weight
    rows = [_invert_cdf(weights, rng.random(1))[0]]
    is_free = np.ones(len(samples), bool)
    for fraction in rng.random((k - 1, 1)):
        is_free &= squared_distances(samples.block, samples.filled[rows[-1:]])[:, 0] > 0
        rows.append(_invert_cdf(weights * is_free, fraction)[0])
    return samples.filled[rows]


def draw_spread_centers(
    samples: Samples, k: int, rng: np.random.Generator, robust: bool = False
) -> Floats:
    """Return the centres after k-means++ and a few k-means iterations. `robust` is for outliers."""
    weights = samples.sample_weight

    def compute_distances(rows: Sequence[int] | Ints) -> Floats:
        return squared_distances(samples.block, samples.filled[rows])

    attempts = []
    for _ in range(ROBUST_ATTEMPTS if robust else 1):
        rows = select_seeds(compute_distances, weights, k, rng, robust)
        attempts.append(refine_centers(samples, samples.filled[rows], robust))
    if len(attempts) == 1:
        return attempts[0]
    nearest = np.array([squared_distances(samples.block, each).min(axis=1) for each in attempts])
    cap = min(compute_fence(each, weights) for each in nearest)
    return attempts[(np.minimum(nearest, cap) @ weights).argmin()]


def select_seeds(
    compute_distances: Callable[[Sequence[int] | Ints], Floats],
    weights: Floats,
    k: int,
    rng: np.random.Generator,
    robust: bool = False,
) -> list[int]:
    """Return k rows by greedy k-means++: candidates are drawn in proportion to their distance from
    the seeds so far, and the one that lowers the total most is kept.

    `robust` caps the distances, so that an outlier is no likelier than any other far sample.
    """
    rows = [_invert_cdf(weights, rng.random(1))[0]]
    nearest = compute_distances(rows)[:, 0]
    for fractions in rng.random((k - 1, CANDIDATE_COUNT)):
        capped = np.minimum(nearest, compute_fence(nearest, weights)) if robust else nearest
        candidates = _invert_cdf(weights * capped, fractions)
        distances = compute_distances(candidates).T
        best = (np.minimum(distances, capped) @ weights).argmin()
        rows.append(candidates[best])
        nearest = np.minimum(distances[best], nearest)
    return rows


def refine_centers(samples: Samples, centers: Floats, robust: bool = False) -> Floats:
    """Move each centre to the mean of the samples nearest to it, a few times."""
    block = samples.block
    for _ in range(LLOYD_ITERATIONS):
        d2 = squared_distances(block, centers)
        limit = d2.min(axis=1, keepdims=True)
        if robust:
            limit = np.minimum(limit, compute_fence(limit[:, 0], samples.sample_weight))
        means = block.compute_means(block.compute_sums((d2 <= limit).astype(float)))
        centers = np.where(np.isnan(means), centers, means)
    return centers


def draw_merged_centers(
    samples: Samples, k: int, rng: np.random.Generator, robust: bool = False
) -> Floats:
    """Return centres for clusters of unequal size, which k-means would divide evenly: draw 2k, then
    merge the two that overlap most until k are left."""
    centers = draw_spread_centers(samples, 2 * k, rng, robust)
    d2 = squared_distances(samples.block, centers)
    labels = d2.argmin(axis=1)
    nearest = d2.min(axis=1)
    weights = samples.sample_weight
    if robust:
        weights = weights * (nearest <= compute_fence(nearest, weights))
    sizes = np.bincount(labels, weights, 2 * k) + 1e-100
    scatters = np.bincount(labels, weights * nearest, 2 * k) + 1e-100
    while len(centers) > k:
        separations = cdist(centers, centers, "sqeuclidean")
        variances = scatters / sizes
        ratios = separations / np.add.outer(variances, variances)
        np.fill_diagonal(ratios, np.inf)
        a, b = sorted(divmod(int(ratios.argmin()), len(centers)))
        scatters[a] += scatters[b] + separations[a, b] / (1 / sizes[a] + 1 / sizes[b])
        centers[a] = (sizes[a] * centers[a] + sizes[b] * centers[b]) / (sizes[a] + sizes[b])
        sizes[a] += sizes[b]
        remaining = np.arange(len(centers)) != b
        centers = centers[remaining]
        sizes = sizes[remaining]
        scatters = scatters[remaining]
    return centers


def _invert_cdf(probabilities: Floats, fractions: Floats) -> Ints:
    """Return the rows at the given fractions of the total probability."""
    cumulative = probabilities.cumsum()
    return cumulative[:-1].searchsorted(fractions * cumulative[-1], side="right")
