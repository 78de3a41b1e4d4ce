"""The five shapes of fuzzy number.

Every shape has a core, where membership is 1, and two flanks, over which it falls to 0. Triangular
and interval numbers are special cases of trapezoidal ones. Normal and Cauchy numbers are
bell-shaped, with a position and one width.

Parameters are stacked on the first axis, so that `a, b, c = parameters` unpacks a triangle.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from fuzzynb.checks import Floats

# A Cauchy number's alpha-cuts widen so fast as alpha falls that the alpha-cut distance between
# unequal widths is infinite. Its coordinates therefore average over alpha from this value to 1.
CAUCHY_LOWEST_ALPHA = 0.01


@dataclass(frozen=True)
class Flank:
    """Membership as a function of z, the offset from the core in flank widths, and its inverse."""

    compute_membership: Callable[[Floats], Floats]
    compute_offset: Callable[[Floats], Floats]


LINEAR = Flank(
    compute_membership=lambda z: np.maximum(1 - z, 0),
    compute_offset=lambda alpha: 1 - alpha,
)
GAUSSIAN = Flank(
    compute_membership=lambda z: np.exp(-(z**2)),
    compute_offset=lambda alpha: np.sqrt(-np.log(alpha)),
)
LORENTZIAN = Flank(
    compute_membership=lambda z: 1 / (1 + z**2),
    compute_offset=lambda alpha: np.sqrt(1 / alpha - 1),
)


@dataclass(frozen=True)
class Shape:
    """A family of fuzzy numbers, such as the triangular ones."""

    symbol: str
    parameters: tuple[str, ...]
    flank: Flank
    # The linear map from (first parameter, *widths) to coordinates, one row for each coordinate.
    coordinate_matrix: tuple[tuple[float, ...], ...]
    # The index of the parameter at each of the trapezoid's four corners. Empty if bell-shaped.
    corners: tuple[int, ...] = ()

    def get_corners(self, parameters: Floats) -> Floats:
        """Return the corners a ≤ b ≤ c ≤ d of the equivalent trapezoid."""
        return parameters[list(self.corners)]

    def compute_widths(self, parameters: Floats) -> Floats:
        """Return the differences between consecutive corners, or a bell-shaped number's width."""
        if self.corners:
            return np.diff(parameters, axis=0)
        return parameters[1:]

    def compute_lr_form(self, parameters: Floats) -> Floats:
        """Return the LR representation: (core start, core end, left width, right width)."""
        if not self.corners:
            position, width = parameters
            return np.stack([position, position, width, width])
        a, b, c, d = self.get_corners(parameters)
        return np.stack([b, c, b - a, d - c])

    def compute_standard_error(self, parameters: Floats) -> Floats:
        """Return a bell-shaped number's width, or the standard deviation of a trapezoid.

        As a density, a trapezoid is a mixture of a triangle, a rectangle and a triangle. Its
        variance follows from theirs by the law of total variance.
        """
        if not self.corners:
            return parameters[1]
        core_start, core_end, left, right = self.compute_lr_form(parameters)
        core = core_end - core_start
        areas = np.array([left / 2, core, right / 2])
        is_crisp = left + core + right == 0
        weights = np.where(is_crisp, 1, areas)  # np.average rejects weights that sum to 0
        means = np.array([-left / 3, core / 2, core + right / 3])
        variances = np.array([left**2 / 18, core**2 / 12, right**2 / 18])
        mean = np.average(means, axis=0, weights=weights)
        return np.sqrt(np.average(variances + (means - mean) ** 2, axis=0, weights=weights))

    def compute_coordinates(self, parameters: Floats) -> Floats:
        """Return coordinates in which the Euclidean distance is the alpha-cut distance."""
        position_and_widths = np.vstack([parameters[0], self.compute_widths(parameters)])
        return np.array(self.coordinate_matrix) @ position_and_widths

    def compute_parameters(self, coordinates: Floats) -> Floats:
        """Invert `compute_coordinates`, and clip negative widths to 0."""
        position_and_widths = np.linalg.inv(self.coordinate_matrix) @ coordinates
        position_and_widths[1:] = np.maximum(position_and_widths[1:], 0)
        if self.corners:
            return np.cumsum(position_and_widths, axis=0)
        return position_and_widths


# The mean of z² = 1 / alpha − 1 over alpha from CAUCHY_LOWEST_ALPHA to 1.
_CAUCHY_MEAN_SQUARED_OFFSET = -log(CAUCHY_LOWEST_ALPHA) / (1 - CAUCHY_LOWEST_ALPHA) - 1

SHAPES = {
    "normal": Shape(
        symbol="N",
        parameters=("mu", "sigma"),
        flank=GAUSSIAN,
        coordinate_matrix=((1, 0), (0, 1)),
    ),
    "triangular": Shape(
        symbol="T",
        parameters=("a", "b", "c"),
        flank=LINEAR,
        coordinate_matrix=(
            (1, 3 / 4, 1 / 4),  # (a + 2b + c) / 4
            (0, 1 / sqrt(12), 1 / sqrt(12)),  # (c − a) / √12
            (0, -1 / sqrt(48), 1 / sqrt(48)),  # (a − 2b + c) / √48
        ),
        corners=(0, 1, 1, 2),
    ),
    "trapezoidal": Shape(
        symbol="Z",
        parameters=("a", "b", "c", "d"),
        flank=LINEAR,
        coordinate_matrix=(
            (1, 3 / 4, 1 / 2, 1 / 4),  # (a + b + c + d) / 4
            (0, 1 / 4, 1 / 2, 1 / 4),  # (c + d − a − b) / 4
            (0, 1 / sqrt(24), 0, 0),  # (b − a) / √24
            (0, 0, 0, 1 / sqrt(24)),  # (d − c) / √24
        ),
        corners=(0, 1, 2, 3),
    ),
    "interval": Shape(
        symbol="I",
        parameters=("low", "high"),
        flank=LINEAR,
        coordinate_matrix=(
            (1, 1 / 2),  # (low + high) / 2
            (0, 1 / 2),  # (high − low) / 2
        ),
        corners=(0, 0, 1, 1),
    ),
    "cauchy": Shape(
        symbol="C",
        parameters=("mu", "scale"),
        flank=LORENTZIAN,
        coordinate_matrix=((1, 0), (0, sqrt(_CAUCHY_MEAN_SQUARED_OFFSET))),
    ),
}
