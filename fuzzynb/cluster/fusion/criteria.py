"""The paper's five criteria for merging two ellipsoidal clusters."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Bools, Floats
from fuzzynb.cluster.fusion.ellipses import (
    Ellipse,
    compute_center_distances,
    enclosing_ellipse,
    main_ellipse,
)

MAX_ANGLE = 65.0  # degrees
MIN_ELONGATION = 0.5  # a cluster whose elongation δ is below this has no main direction


def compute_kappas(ellipses: Sequence[Ellipse]) -> Floats:
    """κ_rs = σ_r + σ_s − min(√d_M(c_r, c_s; S_r), √d_M(c_r, c_s; S_s)), for every pair."""
    sigmas = np.array([ellipse.sigma for ellipse in ellipses])
    distances = compute_center_distances(ellipses)
    return np.add.outer(sigmas, sigmas) - np.minimum(distances, distances.T)


def compute_angles(ellipses: Sequence[Ellipse]) -> Floats:
    """arccos |⟨v_r, v_s⟩| in degrees, from 0 to 90, for every pair of main directions."""
    directions = np.array([ellipse.direction for ellipse in ellipses])
    return np.degrees(np.arccos(np.minimum(np.abs(directions @ directions.T), 1)))


def find_elongated_pairs(ellipses: Sequence[Ellipse]) -> Bools:
    """δ_r ≥ 0.5 and δ_s ≥ 0.5, for every pair: both are long enough for their angle to count."""
    elongated = np.array([ellipse.elongation >= MIN_ELONGATION for ellipse in ellipses])
    return np.logical_and.outer(elongated, elongated)


def kappa(first: Ellipse, second: Ellipse) -> float:
    """How far two main ellipses overlap, in the data's unit. κ < 0 if they are apart.

    ``κ = σ₁ + σ₂ − Δ``, where Δ is the smaller of the two √d_M between the centres.

    Parameters
    ----------
    first, second : Ellipse

    Returns
    -------
    float

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 4.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import kappa, main_ellipse
    >>> round(kappa(*map(main_ellipse, fz.data.ellipse_pairs()["a"])), 2)  # far apart
    -1.95
    """
    return float(compute_kappas([first, second])[0, 1])


def angle(first: Ellipse, second: Ellipse) -> float:
    """The angle between two main directions, in degrees.

    Parameters
    ----------
    first, second : Ellipse

    Returns
    -------
    float from 0 to 90

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import angle, main_ellipse
    >>> round(angle(*map(main_ellipse, fz.data.ellipse_pairs()["d"])))  # a T
    90
    """
    return float(compute_angles([first, second])[0, 1])


def criterion_1(first: ArrayLike, second: ArrayLike, step: float = 0.01) -> bool:
    """σ < σ₁ + σ₂, with σ from Algorithm 1. Unlike the others, it needs the points themselves.

    Parameters
    ----------
    first, second : array of shape (n_samples, n_features)
    step : float
        As in `enclosing_steps`.

    Returns
    -------
    bool

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import criterion_1
    >>> criterion_1(*fz.data.ellipse_pairs()["c"])  # overlapping
    True
    """
    radius_sum = math.fsum(main_ellipse(X).sigma for X in (first, second))
    return enclosing_ellipse(first, second, step).sigma < radius_sum


def criterion_2(first: Ellipse, second: Ellipse, epsilon: float = 0.0) -> bool:
    """κ + ε > 0: the main ellipses overlap, or miss by less than the slack ε.

    Parameters
    ----------
    first, second : Ellipse
    epsilon : float
        In the data's unit.

    Returns
    -------
    bool

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import criterion_2, main_ellipse
    >>> far_apart = [*map(main_ellipse, fz.data.ellipse_pairs()["a"])]
    >>> criterion_2(*far_apart), criterion_2(*far_apart, epsilon=3)
    (False, True)
    """
    return kappa(first, second) + epsilon > 0


def criterion_3(first: Ellipse, second: Ellipse, max_angle: float = MAX_ANGLE) -> bool:
    """``|⟨v₁, v₂⟩| > cos(max_angle)``: the main directions roughly agree.

    Parameters
    ----------
    first, second : Ellipse
    max_angle : float
        In degrees.

    Returns
    -------
    bool

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import criterion_3, main_ellipse
    >>> criterion_3(*map(main_ellipse, fz.data.ellipse_pairs()["f"]))  # almost round, at 85°
    False
    """
    return angle(first, second) < max_angle


def criterion_3_prime(first: Ellipse, second: Ellipse, max_angle: float = MAX_ANGLE) -> bool:
    """Criterion 3, waived when either cluster is almost round (δ < 0.5).

    Parameters
    ----------
    first, second : Ellipse
    max_angle : float
        In degrees.

    Returns
    -------
    bool

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import criterion_3_prime, main_ellipse
    >>> criterion_3_prime(*map(main_ellipse, fz.data.ellipse_pairs()["f"]))  # almost round, at 85°
    True
    """
    if not find_elongated_pairs([first, second])[0, 1]:
        return True
    return criterion_3(first, second, max_angle)


def criterion_4(
    first: Ellipse, second: Ellipse, epsilon: float = 0.0, max_angle: float = MAX_ANGLE
) -> bool:
    """Criteria 2 and 3′ together: the one that Algorithm 2 uses.

    Parameters
    ----------
    first, second : Ellipse
    epsilon, max_angle : float
        As in `criterion_2` and `criterion_3`.

    Returns
    -------
    bool

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", section 3.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import criterion_4, main_ellipse
    >>> criterion_4(*map(main_ellipse, fz.data.ellipse_pairs()["e"]))  # a cross
    False
    """
    return criterion_2(first, second, epsilon) and criterion_3_prime(first, second, max_angle)


def all_criteria(
    first: ArrayLike, second: ArrayLike, *, max_angle: float = MAX_ANGLE
) -> dict[str, bool]:
    """One column of Table 1: the result of each criterion for two clusters of points.

    Parameters
    ----------
    first, second : array of shape (n_samples, n_features)
    max_angle : float
        In degrees.

    Returns
    -------
    dict of bool

    References
    ----------
    Vidović, Bajer and Scitovski, "A new fusion algorithm for fuzzy clustering", Table 1.

    Examples
    --------
    >>> from fuzzynb.cluster.fusion import all_criteria
    >>> all_criteria(*fz.data.ellipse_pairs()["e"])  # a cross
    {'1': False, '2': True, '3': False, "3'": False, '4': False}
    """
    pair = main_ellipse(first), main_ellipse(second)
    return {
        "1": criterion_1(first, second),
        "2": criterion_2(*pair),
        "3": criterion_3(*pair, max_angle),
        "3'": criterion_3_prime(*pair, max_angle),
        "4": criterion_4(*pair, max_angle=max_angle),
    }
