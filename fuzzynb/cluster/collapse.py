"""When c-means centres fall onto one another, and the q that keeps them apart."""

import math

import numpy as np

from fuzzynb.checks import Floats, Ints

MARGIN = 0.7  # how far from q = 1 towards the collapse a safe q goes
USUAL_Q = 2.0
MIN_DISTANCE_RATIO = 0.995  # a ratio of squared distances that no longer tells two centres apart
SAMPLE_SIZE = 5_000  # rows that are enough to estimate the main direction


class CollapseWarning(UserWarning):
    """Under the given q, some centres coincide.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 20))
    >>> fz.FuzzyCMeans(3, q=2, random_state=0).fit(X).collapsed_  # and it warns
    True
    """


def collapse_bound(X: Floats, weights: Floats | None = None) -> float:
    """The q above which all centres can converge to the mean: 1 / (1 − 2λ).

    λ is the top eigenvalue of the mean of z zᵀ, where z is a centred sample scaled to length 1.
    From λ = 0.5 up, as always in one or two dimensions, there is no such q.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    weights : array of shape (n_samples,), optional

    Returns
    -------
    float
        Infinite if there is no such q.

    References
    ----------
    J. Yu, Q. Cheng and H. Huang, "Analysis of the weighting exponent in the FCM", IEEE Trans. SMC B
    34 (2004).

    Examples
    --------
    >>> from fuzzynb.cluster.collapse import collapse_bound
    >>> X = np.vstack([np.eye(4), -np.eye(4)])  # λ = 1/4
    >>> round(collapse_bound(X), 2)
    2.0
    """
    if X.shape[1] <= 2:
        return math.inf
    rows = np.random.default_rng(0).permutation(len(X))[:SAMPLE_SIZE]
    offsets = X[rows] - np.average(X, axis=0, weights=weights)
    lengths = np.linalg.norm(offsets, axis=1)
    fractions = (lengths > 0) * (1.0 if weights is None else weights[rows])
    if not fractions.any():
        return math.inf
    z = (
        offsets
        * (np.sqrt(fractions / fractions.sum()) / np.where(lengths > 0, lengths, 1))[:, None]
    )
    top = np.linalg.eigvalsh(z.T @ z if len(z) > z.shape[1] else z @ z.T)[-1]
    return math.inf if top >= 0.5 else float(1 / (1 - 2 * top))


def reduce_q(q: float) -> float:
    """Return a q some way short of one that collapses."""
    return 1 + MARGIN * (q - 1)


def safe_q(X: Floats, weights: Floats | None = None) -> float:
    """The usual q = 2, or less where the data would collapse.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)
    weights : array of shape (n_samples,), optional

    Returns
    -------
    float
        70% of the way from 1 to `collapse_bound`, and at most 2.

    Examples
    --------
    >>> from fuzzynb.cluster.collapse import safe_q
    >>> round(safe_q(np.vstack([np.eye(4), -np.eye(4)])), 2)
    1.7
    """
    return min(USUAL_Q, reduce_q(collapse_bound(X, weights)))


def find_coinciding(memberships: Floats, q: float) -> Ints:
    """Return the clusters whose most typical sample is just as close to another centre."""
    typical = memberships[[column.argmax() for column in memberships.T]]  # axis=0 would copy all
    own = typical.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):  # a ratio of memberships gives that of d²
        tied = (q - 1) * np.abs(np.log(typical / own[:, None])) <= -math.log(MIN_DISTANCE_RATIO)
    np.fill_diagonal(tied, False)
    return np.flatnonzero(tied.any(axis=1))
