"""Two round clusters: their main circles, and when those meet (the paper's section 2)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Floats
from fuzzynb.inputs import to_points
from fuzzynb.preprocessing.normalization import Frame

TANGENCY_TOLERANCE = 1e-12  # relative distance up to which two circles count as touching


@dataclass(frozen=True, eq=False)
class Circle:
    """K(c, σ), or a ball in more than two dimensions.

    Parameters
    ----------
    center : array of shape (n_features,)
    sigma : float
        The radius.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import Circle
    >>> Circle(np.zeros(2), 1.5)
    Circle(center=array([0., 0.]), sigma=1.5)
    """

    center: Floats
    sigma: float


def main_circle(X: ArrayLike) -> Circle:
    """``c = mean of a, σ² = mean of |c − a|²``. It holds 1 − 1/e ≈ 63% of a 2-D Gaussian.

    Parameters
    ----------
    X : array of shape (n_samples, n_features)

    Returns
    -------
    Circle

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 2.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import main_circle
    >>> main_circle([[0, 0], [6, 8]])
    Circle(center=array([3., 4.]), sigma=5.0)
    """
    samples = to_points(X)
    frame = Frame.fit(samples)
    Z = frame.to_unit(samples)
    center = frame.from_unit(Z.mean(axis=0))
    sigma = math.sqrt(Z.var(axis=0).sum()) * frame.scale
    return Circle(center, sigma)


def tau(first: Circle, second: Circle) -> float:
    """``τ = (σ₁ + σ₂) / |c₁ − c₂|``. The circles meet when τ ≥ 1.

    Parameters
    ----------
    first, second : Circle

    Returns
    -------
    float

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", Lemma 1.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import Circle, tau
    >>> tau(Circle([0, 0], 2), Circle([4, 0], 1))
    0.75
    """
    distance = math.dist(first.center, second.center)
    return (first.sigma + second.sigma) / distance if distance else math.inf


def enclosing_circle(first: Circle, second: Circle) -> Circle:
    """The smallest circle around both: ``σ = max(½ (|c₁ − c₂| + σ₁ + σ₂), σ₁, σ₂)``.

    Lemma 1 gives only the first term, which is too small when one circle lies inside the other.

    Parameters
    ----------
    first, second : Circle

    Returns
    -------
    Circle

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", Lemma 1.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import Circle, enclosing_circle
    >>> enclosing_circle(Circle([0, 0], 2), Circle([4, 0], 1))
    Circle(center=array([1.5, 0. ]), sigma=3.5)
    """
    small, large = sorted((first, second), key=lambda circle: circle.sigma)
    distance = math.dist(small.center, large.center)
    if distance + small.sigma <= large.sigma:
        return large
    sigma = (distance + small.sigma + large.sigma) / 2
    towards_small = np.subtract(small.center, large.center) / distance
    return Circle(large.center + (sigma - large.sigma) * towards_small, sigma)


def lemma_1(first: Circle, second: Circle) -> dict[str, bool]:
    """Four equivalent ways to say that two discs meet, with K(c, σ) their enclosing circle.

    ``(i) |c₁ − c₂| ≤ σ₁ + σ₂;  (ii) τ ≥ 1;  (iii) ∂K ≤ ∂K₁ + ∂K₂;  (iv) σ ≤ σ₁ + σ₂``

    Parameters
    ----------
    first, second : Circle

    Returns
    -------
    dict of bool

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", Lemma 1.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import Circle, lemma_1
    >>> lemma_1(Circle([0, 0], 2), Circle([3, 0], 1))
    {'i': True, 'ii': True, 'iii': True, 'iv': True}
    """
    radius_sum = (first.sigma + second.sigma) * (1 + TANGENCY_TOLERANCE)
    sigma = enclosing_circle(first, second).sigma
    return {
        "i": bool(math.dist(first.center, second.center) <= radius_sum),
        "ii": bool(tau(first, second) * (1 + TANGENCY_TOLERANCE) >= 1),
        "iii": bool(2 * math.pi * sigma <= 2 * math.pi * radius_sum),
        "iv": bool(sigma <= radius_sum),
    }
