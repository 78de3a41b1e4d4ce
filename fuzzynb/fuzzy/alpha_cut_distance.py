"""The squared alpha-cut distance in closed form: ½ ∫₀¹ (ΔL(α)² + ΔR(α)²) dα.

L(α) and R(α) are the endpoints of the alpha-cut. A and B are the stacked parameters of two sets of
fuzzy numbers, which broadcast against each other.
"""

from math import pi, sqrt

from fuzzynb.checks import Floats
from fuzzynb.fuzzy.shapes import Shape

MEAN_GAUSSIAN_OFFSET = sqrt(pi) / 2  # ∫ √(−ln α) dα
MEAN_OFFSET_PRODUCT = MEAN_GAUSSIAN_OFFSET * (1 - 1 / sqrt(8))  # ∫ (1 − α) √(−ln α) dα


def compute_squared_alpha_cut_distance(
    shape_a: Shape, A: Floats, shape_b: Shape, B: Floats
) -> Floats:
    """Return the squared distance between numbers of any two shapes, where it is finite.

    For Cauchy numbers it is finite only if the widths are equal or zero. The width terms then
    vanish, so the formulas for normal numbers apply.
    """
    if shape_a.corners and shape_b.corners:
        return _integrate_trapezoids(shape_a.get_corners(A), shape_b.get_corners(B))
    if shape_b.corners:
        return _integrate_normal_and_trapezoid(A, shape_b.get_corners(B))
    if shape_a.corners:
        return _integrate_normal_and_trapezoid(B, shape_a.get_corners(A))
    return _integrate_normals(A, B)


def _integrate_normals(A: Floats, B: Floats) -> Floats:
    """Return Δμ² + Δσ². The endpoints are μ ∓ σ √(−ln α), and ∫ −ln α dα = 1."""
    mu1, sigma1 = A
    mu2, sigma2 = B
    return (mu1 - mu2) ** 2 + (sigma1 - sigma2) ** 2


def _integrate_trapezoids(A: Floats, B: Floats) -> Floats:
    """Return (Δa² + Δa Δb + Δb² + Δc² + Δc Δd + Δd²) / 6. The endpoints are linear in α."""
    da, db, dc, dd = (corner1 - corner2 for corner1, corner2 in zip(A, B, strict=True))
    return (da * (da + db) + db * db + dc * (dc + dd) + dd * dd) / 6


def _integrate_normal_and_trapezoid(normal: Floats, trapezoid: Floats) -> Floats:
    """Return the mean of the integrals for the left and the right endpoints."""
    mu, sigma = normal
    a, b, c, d = trapezoid
    left = _integrate_endpoint(b - mu, sigma, b - a)
    right = _integrate_endpoint(mu - c, sigma, d - c)
    return (left + right) / 2


def _integrate_endpoint(shift: Floats, sigma: Floats, flank_width: Floats) -> Floats:
    """Return ∫ (shift + σ √(−ln α) − flank_width (1 − α))² dα, by expanding the square."""
    squares = shift**2 + sigma**2 + flank_width**2 / 3
    shift_products = shift * (2 * MEAN_GAUSSIAN_OFFSET * sigma - flank_width)
    width_product = 2 * MEAN_OFFSET_PRODUCT * sigma * flank_width
    return squares + shift_products - width_product
