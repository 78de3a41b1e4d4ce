"""The noise cluster: one more cluster, at the same distance δ from every sample.

R. N. Davé, "Characterization and detection of noise in clustering", Pattern Recognition Letters
12 (1991). A sample farther than δ from every centre belongs to it, and so moves no centre.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzynb.checks import Floats
from fuzzynb.cluster.cmeans import squared_distances
from fuzzynb.cluster.prototypes.blocks import Samples
from fuzzynb.cluster.prototypes.convergence import MembershipCriterion
from fuzzynb.cluster.prototypes.loop import Assignment, Geometry, Rule, alternate

FENCE_FACTOR = 6  # interquartile ranges of d² above the upper quartile: 4 sd, for a 2-D Gaussian
MAX_FENCE_RATIO = 4  # beyond this multiple of the common fence, a sample sets no cluster's own
MIN_FENCE_SIZE = 20  # samples, from which a cluster has a fence of its own
PILOT_ITERATIONS = 10  # on the coreset, to see how wide the clusters are


def compute_fence(d2: Floats, weights: Floats) -> float:
    """Return Tukey's upper fence of the squared distances. Zeros do not count."""
    order = np.argsort(d2)
    cumulative = np.cumsum(weights[order] * (d2[order] != 0))
    low, high = d2[order[cumulative.searchsorted(cumulative[-1] * np.array([0.25, 0.75]))]]
    return float(high + FENCE_FACTOR * (high - low)) if high > low else np.inf


def compute_noise_distance(d2: Floats, weights: Floats) -> float:
    """Return δ²: the fence of the distances to the nearest cluster, or that of the widest one."""
    nearest = d2.min(axis=1)
    labels = d2.argmin(axis=1)
    common = compute_fence(nearest, weights)
    floor = nearest.min()
    weights = weights * (nearest - floor <= MAX_FENCE_RATIO * (common - floor))
    clusters = np.flatnonzero(np.bincount(labels) >= MIN_FENCE_SIZE)
    fences = [compute_fence(nearest, weights * (labels == j)) for j in clusters]
    return max([common, *filter(np.isfinite, fences)])


def drop_outliers(samples: Samples, centers: Floats) -> Samples:
    """Return the samples within δ of a centre, so that outliers set no scale or direction."""
    d2 = squared_distances(samples.block, centers)
    return samples[d2.min(axis=1) <= compute_noise_distance(d2, samples.sample_weight)]


@dataclass(frozen=True)
class NoiseRule(Rule):
    """Any rule, with the noise cluster beside the others. It has the remaining membership."""

    rule: Rule
    noise_distance: float  # δ²

    def _append_noise(self, d2: Floats) -> Floats:
        extended = np.empty((len(d2), d2.shape[1] + 1), order="F")
        extended[:, :-1] = d2
        extended[:, -1] = min(self.noise_distance, 1e100)
        return extended

    def compute_memberships(self, d2: Floats) -> Floats:
        return self.rule.compute_memberships(self._append_noise(d2))[:, :-1]

    def assign(self, d2: Floats) -> Assignment:
        memberships, weights, costs = self.rule.assign(self._append_noise(d2))
        return Assignment(memberships[:, :-1], weights[:, :-1], costs)


def add_noise_cluster(
    rule: Rule,
    coreset: Samples,
    initial: list[Geometry],
    estimate_distance: Callable[[Geometry, Samples], float] | None = None,
) -> NoiseRule:
    """Return the rule with the least δ² that two pilot runs from any initialization give."""

    def build_rule(prototypes: Geometry) -> NoiseRule:
        if estimate_distance:
            return NoiseRule(rule, estimate_distance(prototypes, coreset))
        d2 = prototypes.compute_dissimilarities(coreset.block)
        return NoiseRule(rule, compute_noise_distance(d2, coreset.sample_weight))

    rules = []
    for prototypes in initial:
        for _ in range(2):
            prototypes = run_pilot(coreset, prototypes, build_rule(prototypes))
        rules.append(build_rule(prototypes))
    return min(rules, key=lambda each: each.noise_distance)


def run_pilot(coreset: Samples, prototypes: Geometry, rule: Rule) -> Geometry:
    """Return the prototypes after a short run."""
    blocks = coreset.split(prototypes.width)
    *_, last = alternate(blocks, prototypes, rule, MembershipCriterion(0), PILOT_ITERATIONS)
    return last.prototypes
