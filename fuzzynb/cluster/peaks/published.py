"""Density peaks as published: eqs. 15 to 18 of FN-CFSFDP, after Rodriguez and Laio."""

import numpy as np

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.density.arrays import find_roots, iter_batches, rank_descending
from fuzzynb.cluster.density.space import Space, find_nearest_denser
from fuzzynb.cluster.peaks.cutoff import cutoff

PAPER_T = 0.02
TRUNCATION_EXPONENT = 40.0  # (d / d_c)² above which a term of eq. 15 is below 1e-17
LOW_DENSITY_THRESHOLD = 1e-3  # below this, the truncated terms may matter
UNDERFLOW_EXPONENT = 700.0  # exp(−700) is near the smallest normal float; subnormals are slow
DELTA_N_NEIGHBORS = 12  # nearly every sample has a denser one among this many neighbours


def density(space: Space, d_c: float) -> Floats:
    """Eq. 15: ``ρ_r = Σ exp(−(d_rt / d_c)²)``, summed over the other samples t.

    Parameters
    ----------
    space : Space
        From `space_of`.
    d_c : float
        The cutoff.

    Returns
    -------
    array of shape (n_samples,)

    References
    ----------
    "A clustering algorithm for fuzzy numbers based on fast search and find of density peaks".

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import density, space_of
    >>> density(space_of([[0], [1], [3]]), d_c=1).round(2)
    array([0.37, 0.39, 0.02])
    """
    squared_cutoff = (d_c / space.unit) ** 2
    rho = np.zeros(len(space))
    for rows, columns, squared in space.iter_tiles(TRUNCATION_EXPONENT * squared_cutoff, "Density"):
        terms = _apply_kernel(squared, squared_cutoff)
        # A product with ones is a faster sum.
        if rows is columns:
            np.fill_diagonal(terms, 0)
        else:
            rho[columns] += np.ones(len(rows)) @ terms
        rho[rows] += terms @ np.ones(len(columns))

    # Isolated samples are summed again without truncation, so that their ranks are exact.
    isolated = np.flatnonzero(rho < LOW_DENSITY_THRESHOLD)
    for batch in iter_batches(len(isolated), len(space), "Outliers"):
        rows = isolated[batch]
        terms = _apply_kernel(space[rows].compute_squared_distances(space), squared_cutoff)
        terms[np.arange(len(rows)), rows] = 0
        rho[rows] = terms.sum(axis=1)
    return rho


def _apply_kernel(squared_distances: Floats, squared_cutoff: float) -> Floats:
    """Return exp(−d² / d_c²), overwriting `squared_distances`."""
    exponents = np.multiply(squared_distances, -1 / squared_cutoff, out=squared_distances)
    if exponents.min() < -UNDERFLOW_EXPONENT:
        exponents.clip(-UNDERFLOW_EXPONENT, None, out=exponents)
    return np.exp(exponents, out=exponents)


def delta(space: Space, rho: Floats) -> tuple[Floats, Ints]:
    """Eq. 16: δ_r, the distance to the nearest denser sample, and n_r, that sample's row.

    The densest sample has n_r = −1 and the largest δ of the others. Of two equally dense
    samples the earlier counts as denser.

    Parameters
    ----------
    space : Space
        From `space_of`.
    rho : array of shape (n_samples,)

    Returns
    -------
    delta, parent : array of shape (n_samples,)

    References
    ----------
    "A clustering algorithm for fuzzy numbers based on fast search and find of density peaks".

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import delta, space_of
    >>> delta(space_of([[0], [1], [3]]), np.array([0.37, 0.39, 0.02]))
    (array([1., 2., 2.]), array([ 1, -1,  1]))
    """
    neighbors = None
    if space.has_tree:
        neighbors = space.find_nearest(space, min(DELTA_N_NEIGHBORS, len(space)))
    distance, parent = find_nearest_denser(space, rank_descending(rho), neighbors)
    return distance * space.unit, parent


def gamma(rho: Floats, delta: Floats) -> Floats:
    """Eq. 17: γ_r = ρ_r · δ_r, large for a sample that is dense and far from any denser one.

    Parameters
    ----------
    rho, delta : array of shape (n_samples,)

    Returns
    -------
    array of shape (n_samples,)

    References
    ----------
    A. Rodriguez and A. Laio, "Clustering by fast search and find of density peaks", Science 344
    (2014).

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import gamma
    >>> gamma(np.array([9, 8, 1]), np.array([5, 0.5, 5]))
    array([45.,  4.,  5.])
    """
    return rho * delta


def count_centers(gamma: Floats) -> int:
    """Count the sorted values of γ before the largest drop. The paper reads this from a plot.

    Parameters
    ----------
    gamma : array of shape (n_samples,)

    Returns
    -------
    int

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import count_centers
    >>> count_centers(np.array([45, 4, 38, 5]))
    2
    """
    descending = np.sort(gamma)[::-1]
    drops = -np.diff(descending, append=descending[-1])
    return int(drops.argmax()) + 1


def assign(parent: Ints, centers: Ints) -> Ints:
    """Eq. 18 and step 3: centre g has label g, and any other sample has its parent's label.

    Parameters
    ----------
    parent : int array of shape (n_samples,)
        From `delta`.
    centers : int array of shape (n_clusters,)
        Row numbers.

    Returns
    -------
    array of shape (n_samples,)
        −1 where a chain of parents ends without meeting a centre.

    References
    ----------
    "A clustering algorithm for fuzzy numbers based on fast search and find of density peaks".

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import assign
    >>> assign(np.array([-1, 0, 1, 2]), centers=np.array([0, 2]))
    array([0, 0, 1, 1])
    """
    forest = np.where(parent < 0, np.arange(len(parent)), parent)
    forest[centers] = centers
    root_labels = np.full(len(parent), -1, np.intp)
    root_labels[centers] = np.arange(len(centers))
    return root_labels[find_roots(forest)]


def sort_by_gamma(rho: Floats, delta: Floats) -> Ints:
    """Return the rows by descending γ, then ρ. Duplicates of earlier rows come last."""
    is_duplicate = delta == 0
    return np.lexsort((rank_descending(rho), rank_descending(gamma(rho, delta)), is_duplicate))


class PublishedPeaks:
    """The paper's step 1 for one value of t. Steps 2 and 3 are then fast for any centres."""

    def __init__(self, space: Space, t: float | None) -> None:
        self.space = space
        self.t = PAPER_T if t is None else t
        self.cutoff = cutoff(space, self.t)
        self.first_rows = space.find_first_occurrences()
        # Equal rows get exactly equal densities, and the first of them is the others' parent.
        self.density = density(space, self.cutoff)[self.first_rows]
        self.delta, self.nearest_denser = delta(space, self.density)
        is_duplicate = self.first_rows != np.arange(len(space))
        self.delta[is_duplicate] = 0
        self.nearest_denser[is_duplicate] = self.first_rows[is_duplicate]

    def choose_centers(self, n_clusters: int | None) -> Ints:
        """Step 2: return the rows with the largest γ."""
        if n_clusters is None:
            n_clusters = count_centers(gamma(self.density, self.delta))
        return sort_by_gamma(self.density, self.delta)[:n_clusters]

    def assign_rows(self, centers: Ints) -> tuple[Ints, Ints]:
        """Step 3: return each row's label, and its parent or −1."""
        centers = self.first_rows[centers]
        labels = assign(self.nearest_denser, centers)
        if labels.min() < 0:  # the densest sample is no centre, so it joins the nearest centre
            densest = self.space[np.flatnonzero(self.nearest_denser < 0)]
            labels[labels < 0] = densest.compute_squared_distances(self.space[centers]).argmin()
        parent = self.nearest_denser.copy()
        parent[centers] = -1
        return labels, parent
