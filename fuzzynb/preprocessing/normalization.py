"""The shift and scale under which the algorithms compute, whatever the data's units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fuzzynb.checks import Floats


@dataclass(frozen=True)
class Frame:
    """A shift and one scale that bring the data near the origin and near size 1.

    Squares then neither overflow nor lose their digits. The origin is made of values in the
    data and the scale is a power of two, so whole numbers stay exact and ties stay ties.
    """

    origin: Floats
    scale: float

    @classmethod
    def fit(cls, X: Floats) -> Self:
        sample = np.sort(X[:: len(X) // 256 + 1], axis=0)  # NaN sorts last
        middle = np.count_nonzero(~np.isnan(sample), axis=0) // 2
        origin = np.nan_to_num(sample[middle, np.arange(X.shape[1])])
        offsets = X - origin
        extent = max(np.fmax.reduce(offsets, None), -np.fmin.reduce(offsets, None))
        return cls(origin, float(np.ldexp(1.0, np.frexp(extent)[1])))

    def to_unit(self, X: Floats) -> Floats:
        Z = X - self.origin
        Z /= self.scale
        return Z

    def from_unit(self, Z: Floats) -> Floats:
        return Z * self.scale + self.origin

    def errors_to_unit(self, errors: Floats) -> Floats:
        """Return the variances of the unit coordinates, from the standard errors of X."""
        return (errors / self.scale) ** 2

    def covariances_from_unit(self, matrices: Floats) -> Floats:
        return matrices * self.scale * self.scale


@dataclass(frozen=True)
class PrincipalFrame(Frame):
    """A frame about the mean, whose coordinates are the leading principal components."""

    axes: Floats  # orthonormal rows, of shape (n_components, n_features)

    @classmethod
    def fit_components(cls, X: Floats, n_components: int, weights: Floats | None = None) -> Self:
        frame = Frame.fit(X)
        Z = frame.to_unit(X)
        mean = np.average(Z, 0, weights)
        Z -= mean
        if weights is not None:
            Z *= np.sqrt(weights)[:, None]
        if len(Z) > Z.shape[1]:
            Z = Z.T @ Z  # a smaller matrix with the same right singular vectors
        axes = np.linalg.svd(Z, full_matrices=False).Vh[:n_components]
        return cls(frame.from_unit(mean), frame.scale, axes)

    def to_unit(self, X: Floats) -> Floats:
        return super().to_unit(X) @ self.axes.T

    def from_unit(self, Z: Floats) -> Floats:
        return super().from_unit(Z @ self.axes)

    def errors_to_unit(self, errors: Floats) -> Floats:
        return super().errors_to_unit(errors) @ self.axes.T**2

    def covariances_from_unit(self, matrices: Floats) -> Floats:
        return super().covariances_from_unit(self.axes.T @ matrices @ self.axes)


IDENTITY = Frame(np.zeros(1), 1.0)
