"""The square of equation 4 of the density-peaks paper, in closed form: ∫ (A(x) − B(x))² dx.

A and B are the stacked parameters of two sets of fuzzy numbers, which broadcast against each other.
Expanding the square causes catastrophic cancellation when A is close to B, so the formulas for two
numbers of one family are sums of terms that vanish as A approaches B.
"""

from math import pi, sqrt

import numpy as np
from scipy import special

from fuzzynb.checks import Floats
from fuzzynb.fuzzy.shapes import GAUSSIAN, SHAPES, Shape

# Added to divisors so that zero widths need no special case. Inputs are of order 1 or less.
EPSILON = 1e-100
MAX_SIMPSON_LENGTH = 2e-3  # relative length of an interval, below which Simpson's rule is used


def compute_squared_membership_distance(
    shape_a: Shape, A: Floats, shape_b: Shape, B: Floats
) -> Floats:
    """Return ∫ (A(x) − B(x))² dx between numbers of any two shapes."""
    if shape_a is shape_b is SHAPES["interval"]:
        return _integrate_intervals(A, B)
    if shape_a.corners and shape_b.corners:
        return _integrate_trapezoids(shape_a.get_corners(A), shape_b.get_corners(B))
    if shape_a is shape_b is SHAPES["normal"]:
        return _integrate_normals(A, B)
    if shape_a is shape_b is SHAPES["cauchy"]:
        return _integrate_cauchy_numbers(A, B)
    # Numbers of different families are never nearly equal, so the square can be expanded.
    squared_norms = _compute_squared_norm(shape_a, A) + _compute_squared_norm(shape_b, B)
    return squared_norms - 2 * _compute_inner_product(shape_a, A, shape_b, B)


def _integrate_normals(A: Floats, B: Floats) -> Floats:
    """Return √(π/2) (σ₁ + σ₂) − 2 √π σ₁ σ₂ exp(−Δμ² / v) / √v, with v = σ₁² + σ₂²."""
    mu1, sigma1 = A
    mu2, sigma2 = B
    width_sum = sigma1 + sigma2
    root_2v = np.sqrt((2 * sigma1**2 + EPSILON**2) + 2 * sigma2**2)
    width_term = (sigma1 - sigma2) ** 2 * (1 + width_sum / (root_2v + width_sum))
    position_term = -4 * sigma1 * sigma2 * np.expm1(-2 * ((mu1 - mu2) / root_2v) ** 2)
    return sqrt(pi / 2) * (width_term + position_term) / root_2v


def _integrate_cauchy_numbers(A: Floats, B: Floats) -> Floats:
    """Return (π S / 2) (Δμ² + (s₁ − s₂)²) / (Δμ² + S²), with S = s₁ + s₂."""
    mu1, scale1 = A
    mu2, scale2 = B
    width_sum = scale1 + scale2
    squared_shift = (mu1 - mu2) ** 2
    numerator = squared_shift + (scale1 - scale2) ** 2
    denominator = squared_shift + width_sum**2 + EPSILON**2
    return pi / 2 * width_sum * (numerator / denominator)


def _integrate_intervals(A: Floats, B: Floats) -> Floats:
    """Return the length of the symmetric difference of two intervals."""
    low1, high1 = A
    low2, high2 = B
    if_overlapping = abs(low1 - low2) + abs(high1 - high2)
    if_disjoint = (high1 - low1) + (high2 - low2)
    return np.minimum(if_overlapping, if_disjoint)


def _integrate_trapezoids(A: Floats, B: Floats) -> Floats:
    """Return ∫ (R₁ − R₂)² + ∫ (F₁ − F₂)² − 2 ∫ (R₁ − R₂)(F₁ − F₂).

    A trapezoid is R − F, where the ramp R rises from a to b and the ramp F from c to d.
    """
    a1, b1, c1, d1 = A
    a2, b2, c2, d2 = B
    if_overlapping = _integrate_ramps(a1, b1, a2, b2)
    if_overlapping += _integrate_ramps(c1, d1, c2, d2)
    if_overlapping -= _integrate_cross_term(A, B)
    # For distant numbers that sum loses the widths to rounding, so add the squared norms instead.
    if_disjoint = (2 * (c1 - b1) + (d1 - a1)) + (2 * (c2 - b2) + (d2 - a2))
    is_disjoint = (d1 <= a2) | (d2 <= a1)
    return np.where(is_disjoint, if_disjoint, if_overlapping) / 3


def _integrate_ramps(start1: Floats, end1: Floats, start2: Floats, end2: Floats) -> Floats:
    """Return 3 ∫ (R₁ − R₂)² for ramps that rise from 0 at their start to 1 at their end.

    R₁ − R₂ is piecewise linear: from 0 to u between the starts, then to v, and back to 0 between
    the ends. A segment from u to v contributes its length times (u² + uv + v²) / 3. In the sum of
    the three segments, the minimum is u · end_shift when one ramp spans the other.
    """
    slope1 = 1 / (end1 - start1 + EPSILON)
    slope2 = 1 / (end2 - start2 + EPSILON)
    start_shift = start2 - start1
    end_shift = end2 - end1
    u = (start_shift * slope1).clip(0, 1) + (start_shift * slope2).clip(-1, 0)
    v = (end_shift * slope2).clip(0, 1) + (end_shift * slope1).clip(-1, 0)
    middle_length = abs(np.minimum(end1, end2) - np.maximum(start1, start2))
    return start_shift * u + end_shift * v + np.minimum(u * v * middle_length, u * end_shift)


def _integrate_cross_term(A: Floats, B: Floats) -> Floats:
    """Return 6 ∫ (R₁ − R₂)(F₁ − F₂).

    The integrand is nonzero only between the two cores. There it is the product of two ramps: the
    left number's right flank, and the right number's left flank.
    """
    a1, b1, c1, d1 = A
    a2, b2, c2, d2 = B
    core_distance = np.maximum(b1 - c2, b2 - c1).clip(0, np.inf)
    # Multiplying by 0 or 1 is faster than np.where, whose branches are unpredictable here.
    a_is_left = (c1 < c2).astype(float)
    b_is_left = 1 - a_is_left
    falling_width = a_is_left * (d1 - c1 + EPSILON) + b_is_left * (d2 - c2 + EPSILON)
    rising_width = a_is_left * (b2 - a2 + EPSILON) + b_is_left * (b1 - a1 + EPSILON)
    falling_length = np.minimum(falling_width, core_distance)
    rising_length = np.minimum(rising_width, core_distance)
    signed_overlap = falling_length + rising_length - core_distance
    overlap = signed_overlap.clip(0, np.inf)  # the length on which both flanks are sloped
    integral = 3 * falling_length * rising_length * (core_distance - signed_overlap)
    integral += overlap * overlap * overlap
    return integral / (falling_width * rising_width)


def _compute_squared_norm(shape: Shape, A: Floats) -> Floats:
    """Return ∫ A(x)² dx."""
    core_start, core_end, left_width, right_width = shape.compute_lr_form(A)
    if shape.corners:
        return core_end - core_start + (left_width + right_width) / 3
    if shape.flank is GAUSSIAN:
        return left_width * sqrt(pi / 2)
    return left_width * (pi / 2)


def _compute_inner_product(shape_a: Shape, A: Floats, shape_b: Shape, B: Floats) -> Floats:
    """Return ∫ A(x) B(x) dx for numbers of different families."""
    if shape_a.corners or shape_b.flank is GAUSSIAN:
        return _compute_inner_product(shape_b, B, shape_a, A)
    mu, width = A
    if not shape_b.corners:  # A is normal and B is Cauchy, which gives the Voigt profile
        cauchy_mu, cauchy_scale = B
        z = (mu - cauchy_mu + 1j * cauchy_scale) / (width + EPSILON)
        return pi * cauchy_scale * special.wofz(z).real
    # Integration by parts leaves the mean of A's antiderivative over each flank of B.
    a, b, c, d = (shape_b.get_corners(B) - mu) / (width + EPSILON)
    return width * (_average_antiderivative(shape_a, c, d) - _average_antiderivative(shape_a, a, b))


def _average_antiderivative(shape: Shape, start: Floats, end: Floats) -> Floats:
    """Return the mean of `_integrate_once` over z from start to end."""
    length = end - start
    exact = (_integrate_twice(shape, end) - _integrate_twice(shape, start)) / (length + EPSILON)
    # On a short interval that difference cancels, and Simpson's rule is more accurate.
    at_start = _integrate_once(shape, start)
    at_middle = _integrate_once(shape, (start + end) / 2)
    at_end = _integrate_once(shape, end)
    simpson = (at_start + 4 * at_middle + at_end) / 6
    is_short = length < MAX_SIMPSON_LENGTH * (1 + abs(start))
    return np.where(is_short, simpson, exact)


def _integrate_once(shape: Shape, z: Floats) -> Floats:
    """Return the integral from 0 to z of a bell-shaped membership function of unit width."""
    if shape.flank is GAUSSIAN:
        return sqrt(pi) / 2 * special.erf(z)
    return np.arctan(z)


def _integrate_twice(shape: Shape, z: Floats) -> Floats:
    """Return an antiderivative of `_integrate_once`."""
    if shape.flank is GAUSSIAN:
        return z * _integrate_once(shape, z) + np.exp(-(z**2)) / 2
    return z * _integrate_once(shape, z) - np.log1p(z**2) / 2
