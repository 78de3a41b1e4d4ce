"""The data of the three texts' examples and simulations."""

from typing import Any

import numpy as np

from fuzzynb.checks import Floats, Ints, require_number
from fuzzynb.fuzzy import FuzzyArray

# Example 1's eleven points, by the cluster that they form.
BANANA_POINTS = (
    [(5, 5)],
    [(3, 3), (2.5, 4.2), (2.3, 6), (2.5, 7.3), (3, 9)],
    [(6, 1.5), (7, 2), (7.5, 3.5), (7.8, 5.2), (7.5, 6.5)],
)

CLUSTER_SIZE = 100  # in every simulation

# Simulations 1 and 2. For each cluster and feature: the mean and standard deviation of mu,
# then those of sigma.
SIMULATION_1 = [
    [(160, 2, 2, 0.16), (45, 2, 2, 0.3)],
    [(168, 3, 3, 0.2), (54, 3.5, 3.5, 0.5)],
]
SIMULATION_2 = [
    [(1.2, 0.14, 0.15, 0.15), (7, 0.15, 0.2, 0.12), (3.4, 0.2, 0.13, 0.21)],
    [(8, 0.25, 0.2, 0.24), (15, 0.24, 0.24, 0.14), (13, 0.2, 0.32, 0.12)],
    [(17, 0.23, 0.3, 0.2), (22, 0.2, 0.35, 0.12), (26, 0.18, 0.5, 0.31)],
]


def bananas(sd: float = 0.4, *, random_state: Any = None) -> tuple[Floats, Ints]:
    """Example 1 of the fusion paper: 70 to 80 Gaussian points round each of 11 places.

    Parameters
    ----------
    sd : float
        Their standard deviation. The paper gives no covariances, so they are round here.
    random_state : int, generator or None

    Returns
    -------
    X : array of shape (n_samples, 2)
    y : array of shape (n_samples,)
        0 for the blob, and 1 and 2 for the bananas beside it.

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering".

    Examples
    --------
    >>> X, y = fz.data.bananas(random_state=0)
    >>> np.bincount(y)
    array([ 79, 367, 366])
    """
    require_number("sd", sd, at_least=0)
    rng = np.random.default_rng(random_state)
    points = np.vstack(BANANA_POINTS)
    classes = np.repeat(np.arange(3), [len(group) for group in BANANA_POINTS])
    # np.repeat rejects int64 counts where indices have 32 bits, as in Pyodide.
    counts = rng.integers(70, 80, len(points), endpoint=True).astype(np.intp)
    source = np.repeat(np.arange(len(points)), counts)
    return rng.normal(points[source], sd), classes[source]


def simulation(number: int, *, random_state: Any = None) -> tuple[FuzzyArray, Ints]:
    """Normal fuzzy numbers and their classes, from simulation 1 to 4 of the density-peaks paper.

    Simulation 4 repeats simulation 3 on fresh samples, so they share their rules. A negative
    draw of sigma counts as its absolute value, which gives the same membership function.

    Parameters
    ----------
    number : {1, 2, 3, 4}
    random_state : int, generator or None

    Returns
    -------
    X : FuzzyArray of shape (300, 3), or (200, 2) for simulation 1
    y : array of shape (n_samples,)

    References
    ----------
    "A clustering algorithm for fuzzy numbers based on fast search and find of density peaks".

    Examples
    --------
    >>> X, y = fz.data.simulation(1, random_state=0)
    >>> X.shape, X.kinds
    ((200, 2), ('normal', 'normal'))
    """
    if number not in (1, 2, 3, 4):
        raise ValueError(f"The simulations are numbered 1 to 4, not {number!r}.")
    rng = np.random.default_rng(random_state)
    if number in (1, 2):
        rules = np.array(SIMULATION_1 if number == 1 else SIMULATION_2).repeat(CLUSTER_SIZE, axis=0)
        mu = rng.normal(rules[..., 0], rules[..., 1])
        sigma = rng.normal(rules[..., 2], rules[..., 3])
    else:
        mu, size = _table_9_centers(rng), (CLUSTER_SIZE, 3)
        sigma = np.vstack(
            [
                rng.normal(0.15, 0.15, size),
                rng.exponential(1 / 0.24, size),  # the paper's Exp takes a rate
                rng.uniform(0.9, 1.5, size),
            ]
        )
    names = list({1: "AB", 2: "EFG"}.get(number, "HVW"))
    return FuzzyArray.normal(mu, abs(sigma), names=names), np.arange(len(mu)) // CLUSTER_SIZE


def crisp_simulation(*, random_state: Any = None) -> tuple[Floats, Ints]:
    """The density-peaks paper's comparison on plain points: simulation 3 without the widths.

    Parameters
    ----------
    random_state : int, generator or None

    Returns
    -------
    X : array of shape (300, 3)
    y : array of shape (300,)

    Examples
    --------
    >>> X, y = fz.data.crisp_simulation(random_state=0)
    >>> np.bincount(y)
    array([100, 100, 100])
    """
    X = _table_9_centers(np.random.default_rng(random_state))
    return X, np.arange(len(X)) // CLUSTER_SIZE


def rough_example() -> Floats:
    """The six points of the worked example of rough k-means.

    The example starts with the first three in one cluster and the last three in the other.

    Returns
    -------
    array of shape (6, 2)

    Examples
    --------
    >>> fz.data.rough_example()[:3].mean(axis=0).round(2)
    array([1.33, 2.33])
    """
    return np.array([(0, 3), (1, 3), (3, 1), (3, 0.5), (5, 0), (6, 0)])


def _table_9_centers(rng: np.random.Generator) -> Floats:
    size = (CLUSTER_SIZE, 3)
    return np.vstack(
        [rng.normal(-2, 0.14, size), rng.exponential(1 / 10, size), rng.uniform(9, 15, size)]
    )
