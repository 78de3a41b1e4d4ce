"""Undo rounding, whose empty intervals would otherwise count as valleys in the density."""

import numpy as np

from fuzzynb.checks import Floats


def dequantize(points: Floats, rng: np.random.Generator, only_lattices: bool = False) -> Floats:
    """Return the points with uniform noise, as wide as the median step between a column's values.

    With `only_lattices`, a column is left as it is unless it has three or more values,
    of which most are evenly spaced.
    """
    widths = np.zeros(points.shape[1])
    for j, column in enumerate(points.T):
        steps = np.diff(np.unique(column))
        is_lattice = len(steps) > 1 and np.isclose(np.median(steps) / steps.min(), 1)
        if is_lattice or (len(steps) and not only_lattices):
            widths[j] = np.quantile(steps, 0.5, method="lower")
    return points + widths * (rng.random(points.shape) - 0.5)
