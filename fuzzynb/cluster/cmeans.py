"""Fuzzy c-means: update memberships and centres in turn, to lower J = Σᵢ Σⱼ uᵢⱼ^q |xᵢ − cⱼ|²."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Floats, Ints, require_number
from fuzzynb.cluster.prototypes.blocks import TINY, Block, Samples, add_in_order
from fuzzynb.cluster.prototypes.convergence import MembershipCriterion
from fuzzynb.cluster.prototypes.loop import Assignment, Geometry, Rule, Step, alternate

MAX_Q = 100.0  # beyond this, u^q underflows
CANCELLATION = 1e-9  # a d² below this fraction of |c|² has lost more than half of its digits


# Equations


def squared_distances(X: Floats | Block, centers: Floats) -> Floats:
    """``d²ᵢⱼ = |xᵢ − cⱼ|² = −2 cⱼ·xᵢ + |cⱼ|² + |xᵢ|²``, from each point to each centre.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    centers : array of shape (n_clusters, n_features)

    Returns
    -------
    array of shape (n_samples, n_clusters)

    Examples
    --------
    >>> from fuzzynb.cluster.cmeans import squared_distances
    >>> squared_distances([[0.0, 0.0]], [[3, 4], [1, 0]])
    array([[25.,  1.]])
    """
    block = X if isinstance(X, Block) else Samples(np.asarray(X)).block
    centers = np.asarray(centers, dtype=float)
    k, d = centers.shape
    norms = np.vecdot(centers, centers)
    terms = np.ones((k, block.augmented.shape[1]))  # (−2c, |c|², 1)
    np.multiply(centers, -2, out=terms[:, :d])
    terms[:, d:-1] = norms[:, None] if block.observed is None else centers**2
    d2 = terms @ block.augmented.T
    if d2.min() <= CANCELLATION * max(norms.tolist()):  # compute those again, directly
        j, i = np.divmod(np.flatnonzero(d2 <= CANCELLATION * norms[:, None]), len(block))
        d2[j, i] = ((block.X[i] - centers[j]) ** 2 * block.augmented[i, d:-1]).sum(axis=1)
    return d2.T


@np.errstate(divide="ignore", over="ignore", invalid="ignore")
def memberships(d2: Floats, q: float) -> Floats:
    """``uᵢⱼ = 1 / Σₗ (d²ᵢⱼ / d²ᵢₗ)^(1/(q−1))``. A point on a centre belongs to it alone.

    Parameters
    ----------
    d2 : array of shape (n_samples, n_clusters)
        Squared distances.
    q : float above 1

    Returns
    -------
    array of shape (n_samples, n_clusters)
        Each row sums to 1.

    References
    ----------
    J. C. Bezdek, Pattern Recognition with Fuzzy Objective Function Algorithms (1981).

    Examples
    --------
    >>> from fuzzynb.cluster.cmeans import memberships
    >>> memberships(np.array([[1.0, 4.0]]), q=2)
    array([[0.8, 0.2]])
    """
    if q == 2:
        U = np.divide(1.0, d2)
    else:  # d2 ** (−1 / (q − 1)), in two thirds of the time
        U = np.log(d2, dtype=float)
        U *= 1 / (1 - q)
        np.exp(U, out=U)
    total = np.add.reduce(U, axis=1, keepdims=True)
    if total.min() < 1e-150 or total.max() > 1e150:  # measure in units of the nearest distance
        nearest = np.min(d2, axis=1, keepdims=True)
        return memberships(np.where(d2 == nearest, 1, d2 / nearest), q)
    U *= 1 / total
    return U


def weighted_centers(X: Floats, memberships: ArrayLike, q: float) -> Floats:
    """``cⱼ = Σᵢ uᵢⱼ^q xᵢ / Σᵢ uᵢⱼ^q``. It is NaN for a cluster with no members.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    memberships : array of shape (n_samples, n_clusters)
    q : float

    Returns
    -------
    array of shape (n_clusters, n_features)

    References
    ----------
    J. C. Bezdek, Pattern Recognition with Fuzzy Objective Function Algorithms (1981).

    Examples
    --------
    >>> from fuzzynb.cluster.cmeans import weighted_centers
    >>> U = np.array([[1, 0], [0.5, 0.5]])
    >>> weighted_centers(np.array([[0.0], [10.0]]), U, q=2).tolist()
    [[2.0], [10.0]]
    """
    block = Samples(np.asarray(X)).block
    return block.compute_means(block.compute_sums(np.asarray(memberships, dtype=float) ** q))


# The geometry and the rule


@dataclass(frozen=True, eq=False)
class Spheres(Geometry):
    """Clusters that are described by their centres alone."""

    centers: Floats

    @property
    def width(self) -> int:
        return len(self.centers)

    def compute_dissimilarities(self, block: Block) -> Floats:
        return squared_distances(block, self.centers)

    def run_e_step(self, block: Block, rule: Rule) -> tuple[Assignment, Floats]:
        assignment = rule.assign(self.compute_dissimilarities(block))
        return assignment, block.compute_sums(assignment.weights)

    def update(self, statistics: list[Floats], blocks: list[Block]) -> Self:
        """`weighted_centers`, from the sums of all blocks."""
        centers = blocks[0].compute_means(add_in_order(statistics))
        return replace(self, centers=restart_empty_clusters(centers, self.centers, blocks))

    def permute(self, order: Ints) -> Self:
        return replace(self, centers=self.centers[order])


def restart_empty_clusters(centers: Floats, previous: Floats, blocks: list[Block]) -> Floats:
    """Replace each centre that is NaN with a sample that is far from all the `previous` ones."""
    undefined = np.isnan(centers)
    if undefined.any():
        centers = np.where(undefined, previous, centers)
        is_empty = undefined.all(axis=1)
        centers[is_empty] = find_farthest_samples(blocks, previous, is_empty.sum())
    return centers


def find_farthest_samples(blocks: list[Block], centers: Floats, count: int) -> Floats:
    """Return the samples that are farthest from every centre, and from each other."""
    X = np.concatenate([block.X for block in blocks])
    nearest = np.concatenate([squared_distances(block, centers).min(axis=1) for block in blocks])
    nearest *= np.concatenate([block.apply_weights(np.ones(len(block))) for block in blocks]) > 0
    farthest = np.empty((count, X.shape[1]))
    for index in range(count):
        farthest[index] = X[nearest.argmax()]
        nearest = np.minimum(nearest, ((X - farthest[index]) ** 2).sum(axis=1))
    return farthest


@dataclass(frozen=True)
class FuzzyRule(Rule):
    """The memberships of c-means, with the update weights u^q."""

    q: float

    def compute_memberships(self, d2: Floats) -> Floats:
        return memberships(d2, self.q)

    def assign(self, d2: Floats) -> Assignment:
        """A sample's term of J is u^(q−1) d² for any cluster, so u^q needs no second power."""
        U = memberships(d2, self.q)
        if self.q == 2 or U.shape[1] == 1:
            return Assignment(U, U * U, U[:, 0] * d2[:, 0])
        if U.min() <= TINY or not d2[:, 0].all():  # a sample on a centre, or q very near 1
            weights = U**self.q
            return Assignment(U, weights, np.vecdot(weights, d2))
        costs = U[:, 0] ** (self.q - 1) * d2[:, 0]
        weights = costs[:, None] / d2
        weights *= U
        return Assignment(U, weights, costs)


# Steps


def cmeans_steps(
    X: Floats, centers: Floats, q: float = 2.0, *, tol: float = 1e-5, max_iter: int = 300
) -> Iterator[Step]:
    """Run c-means from the given centres, one iteration at a time.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    centers : array of shape (n_clusters, n_features)
    q, tol, max_iter
        As in `FuzzyCMeans`.

    Yields
    ------
    Step
        The start, then each iteration. It has `iteration`, `centers`, `objective`, `converged`, and
        a `reason` in words.

    References
    ----------
    J. C. Bezdek, Pattern Recognition with Fuzzy Objective Function Algorithms (1981).

    Examples
    --------
    >>> from fuzzynb.cluster.cmeans import cmeans_steps
    >>> *_, last = cmeans_steps(np.array([[0.0], [2], [8], [10]]), [[0], [2]])
    >>> last.centers.round(1).tolist(), last.converged
    ([[1.0], [9.0]], True)
    """
    initial = Spheres(np.array(centers, dtype=float))
    blocks = Samples(np.asarray(X)).split(initial.width)
    return alternate(blocks, initial, FuzzyRule(require_q(q)), MembershipCriterion(tol), max_iter)


def require_q(q: object) -> float:
    return require_number("q", q, above=1, at_most=MAX_Q)
