"""Rough k-means, and k-means as the case with no boundary.

A point that is clearly nearest to one centre is in that cluster's lower approximation. Any other
point is in the boundary of every cluster that is nearly as close. Upper = lower + boundary.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fuzzynb.checks import Bools, Floats
from fuzzynb.cluster.cmeans import Spheres, restart_empty_clusters
from fuzzynb.cluster.prototypes.blocks import Block, Samples, add_in_order
from fuzzynb.cluster.prototypes.convergence import CenterCriterion
from fuzzynb.cluster.prototypes.loop import Assignment, Rule, Step, alternate

# Equations


def approximations(d2: Floats, threshold: float) -> tuple[Bools, Bools]:
    """The clusters that each point surely belongs to, and those that it possibly does.

    x is in upper j if ``d(x, cⱼ) / d(x, nearest centre) ≤ threshold``, and in lower j if it is in
    no other upper.

    Parameters
    ----------
    d2 : array of shape (n_samples, n_clusters)
        Squared distances.
    threshold : float, at least 1
        At 1 there is no boundary: a tie goes to the first centre, as in k-means.

    Returns
    -------
    lower, upper : bool array of shape (n_samples, n_clusters)

    References
    ----------
    G. Peters, "Some refinements of rough k-means clustering", Pattern Recognition 39 (2006).

    Examples
    --------
    >>> from fuzzynb.cluster.rough import approximations
    >>> approximations(np.array([[4, 5, 36]]), threshold=1.5)
    (array([[False, False, False]]), array([[ True,  True, False]]))
    """
    upper = d2 <= threshold**2 * d2.min(axis=1, keepdims=True)
    if threshold > 1:
        return upper & (upper.sum(axis=1, dtype=np.int32, keepdims=True) == 1), upper
    if np.count_nonzero(upper) > len(upper):
        upper &= upper.cumsum(axis=1) == 1
    return upper, upper


def rough_centers(X: Floats, lower: Bools, upper: Bools, lower_weight: float = 0.7) -> Floats:
    """``cⱼ = w · mean(lower) + (1 − w) · mean(boundary)``, or the one mean that exists.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    lower, upper : bool array of shape (n_samples, n_clusters)
    lower_weight : float from 0 to 1
        w

    Returns
    -------
    array of shape (n_clusters, n_features)

    References
    ----------
    P. Lingras and C. West, "Interval set clustering of web users with rough k-means", Journal of
    Intelligent Information Systems 23 (2004).

    Examples
    --------
    >>> from fuzzynb.cluster.rough import rough_centers
    >>> lower, upper = np.array([[True], [False]]), np.array([[True], [True]])
    >>> rough_centers(np.array([[0.0], [10.0]]), lower, upper)
    array([[3.]])
    """
    block = Samples(np.asarray(X)).block
    return _blend_means(block, _sum_approximations(block, lower, upper), lower_weight)


def _sum_approximations(block: Block, lower: Bools, upper: Bools) -> Floats:
    """Return the sums over each lower approximation, and over each boundary."""
    lower_sums = block.compute_sums(lower.astype(float))
    if lower is upper:  # as in k-means
        return np.array([lower_sums, 0 * lower_sums])
    return np.array([lower_sums, block.compute_sums((upper & ~lower).astype(float))])


def _blend_means(block: Block, sums: Floats, lower_weight: float) -> Floats:
    lower_means = block.compute_means(sums[0])
    boundary_means = block.compute_means(sums[1])
    blend = lower_weight * lower_means + (1 - lower_weight) * boundary_means
    return np.where(np.isnan(blend), np.fmax(lower_means, boundary_means), blend)


# The geometry and the rule


@dataclass(frozen=True, eq=False)
class RoughSpheres(Spheres):
    lower_weight: float

    def run_e_step(self, block: Block, rule: Rule) -> tuple[Assignment, Floats]:
        assignment = rule.assign(self.compute_dissimilarities(block))
        return assignment, _sum_approximations(block, assignment.weights, assignment.memberships)

    def update(self, statistics: list[Floats], blocks: list[Block]) -> Self:
        """`rough_centers`, from the sums of all blocks."""
        centers = _blend_means(blocks[0], add_in_order(statistics), self.lower_weight)
        return replace(self, centers=restart_empty_clusters(centers, self.centers, blocks))


@dataclass(frozen=True)
class RoughRule(Rule):
    """A sample has equal memberships in its upper approximations."""

    threshold: float

    def compute_memberships(self, d2: Floats) -> Floats:
        _, upper = approximations(d2, self.threshold)
        return upper / upper.sum(axis=1, keepdims=True)

    def assign(self, d2: Floats) -> Assignment:
        """The update takes the upper and the lower approximations in place of u and u^q."""
        lower, upper = approximations(d2, self.threshold)
        return Assignment(upper, lower, d2.min(axis=1))


# Steps


def rough_steps(
    X: Floats, centers: Floats, threshold: float, lower_weight: float = 0.7, *, max_iter: int = 300
) -> Iterator[Step]:
    """Run rough k-means from the given centres, one iteration at a time.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    centers : array of shape (n_clusters, n_features)
    threshold : float, at least 1
    lower_weight, max_iter
        As in `RoughKMeans`.

    Yields
    ------
    Step
        As from `cmeans_steps`.

    References
    ----------
    P. Lingras and C. West, "Interval set clustering of web users with rough k-means", Journal of
    Intelligent Information Systems 23 (2004).

    Examples
    --------
    >>> from fuzzynb.cluster.rough import rough_steps
    >>> *_, last = rough_steps(np.array([[0.0], [5], [10]]), [[0], [10]], 2)
    >>> last.centers.round(1).tolist()
    [[1.5], [8.5]]
    """
    initial = RoughSpheres(np.array(centers, dtype=float), lower_weight)
    blocks = Samples(np.asarray(X)).split(initial.width)
    return alternate(blocks, initial, RoughRule(threshold), CenterCriterion(), max_iter)


def kmeans_steps(X: Floats, centers: Floats, *, max_iter: int = 300) -> Iterator[Step]:
    """Run k-means (Lloyd's algorithm) from the given centres, one iteration at a time.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    centers : array of shape (n_clusters, n_features)
    max_iter : int

    Yields
    ------
    Step
        As from `cmeans_steps`.

    References
    ----------
    S. P. Lloyd, "Least squares quantization in PCM", IEEE Trans. Information Theory 28 (1982).

    Examples
    --------
    >>> from fuzzynb.cluster.rough import kmeans_steps
    >>> *_, last = kmeans_steps(np.array([[0.0], [2], [8], [10]]), [[0], [2]])
    >>> last.centers.tolist()
    [[1.0], [9.0]]
    """
    return rough_steps(X, centers, threshold=1.0, max_iter=max_iter)
