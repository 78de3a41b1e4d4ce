"""What Gustafson-Kessel and Gath-Geva share: distances under a covariance, and weighted moments.

`Ellipsoids.measure` returns one of three equivalent measurements of a block: `Direct` states the
equations, `Polynomial` is the fast form for few features, and `Marginal` allows for errors and
missing values.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.cmeans import restart_empty_clusters
from fuzzynb.cluster.prototypes.blocks import TINY, Block, add_in_order

MAX_CANCELLATION = 1e6  # of a polynomial's terms to its value, which leaves ten digits


class Moments(NamedTuple):
    """Weighted sums over one block, for each cluster."""

    products: Floats  # Σ w (x − c, 1)(x − c, 1)ᵀ, of shape (n_clusters, d + 1, d + 1)
    sizes: Floats  # the sum of the update weights


class Estimates(NamedTuple):
    centers: Floats
    scatters: Floats  # Σ w (x − c)(x − c)ᵀ about the new centres
    sizes: Floats


@dataclass(frozen=True, eq=False)
class Ellipsoids:
    """Each cluster's centre c, invertible covariance S, and factor F with d² = |F (x − c)|²."""

    centers: Floats  # (n_clusters, n_features)
    covariances: Floats  # (n_clusters, n_features, n_features)
    factors: Floats  # (n_clusters, rank, n_features)

    @cached_property
    def affine_maps(self) -> Floats:
        """(F, −F c), which takes (x, 1) to F (x − c)."""
        return np.concatenate([self.factors, -self.factors @ self.centers[:, :, None]], axis=2)

    @cached_property
    def coefficients(self) -> Floats | None:
        """Those of d² as a polynomial in x, or None if that form would be slow or inaccurate."""
        k, d = self.centers.shape
        if not prefers_polynomial(k, d):
            return None
        term_sizes = np.square(self.factors * self.centers[:, None]).sum(axis=(1, 2))
        typical_d2 = (self.factors @ self.covariances * self.factors).sum(axis=(1, 2))
        if np.any(term_sizes > MAX_CANCELLATION * typical_d2):
            return None
        rows, columns = _index_monomials(d)
        forms = self.affine_maps.mT @ self.affine_maps
        return forms[:, rows, columns] * np.where(rows == columns, 1, 2)

    def measure(self, block: Block) -> "Direct":
        if not block.is_exact:
            return Marginal(self, block)
        return Direct(self, block) if self.coefficients is None else Polynomial(self, block)

    def estimate(self, moments: list[Moments], blocks: list[Block]) -> Estimates:
        """Return each cluster's weighted mean and scatter, from the moments of all blocks."""
        d = self.centers.shape[1]
        products = add_in_order([each.products for each in moments])
        sizes = add_in_order([each.sizes for each in moments])
        totals = products[:, d:, d:]
        first_moments = products[:, :d, d:]
        shifts = first_moments / np.maximum(totals, TINY)
        centers = np.where(totals[:, 0] > TINY, self.centers + shifts[..., 0], np.nan)
        scatters = products[:, :d, :d] - first_moments * shifts.mT
        return Estimates(restart_empty_clusters(centers, self.centers, blocks), scatters, sizes)


def prefers_polynomial(k: int, d: int) -> bool:
    """Return True if the d² / 2 monomials cost less than two passes over k · d offsets."""
    return d < 4 * k


def compute_width(k: int, d: int) -> int:
    """Return about how many numbers an iteration needs for each sample."""
    return k + d * d // 8 if prefers_polynomial(k, d) else k * d


@cache
def _index_monomials(d: int) -> tuple[Ints, Ints]:
    """Return the two factors of each monomial, as indices into (x, 1)."""
    return np.triu_indices(d + 1)


class Direct:
    """One block under some ellipsoids. `squared_distances` has shape (n_samples, n_clusters)."""

    def __init__(self, ellipsoids: Ellipsoids, block: Block) -> None:
        self.ellipsoids = ellipsoids
        self.block = block
        self.squared_distances = self._compute_squared_distances()

    def _compute_squared_distances(self) -> Floats:
        """|F (x − c)|²"""
        k, rank, d = self.ellipsoids.factors.shape
        maps = self.ellipsoids.affine_maps.reshape(k * rank, d + 1)
        images = (maps @ self.block.augmented[:, : d + 1].T).reshape(k, rank, -1)
        return np.einsum("kdn,kdn->kn", images, images).T

    @property
    def log_determinants(self) -> Floats:
        """log det S, if the factors are triangular with FᵀF = S⁻¹."""
        return -2 * np.log(self.ellipsoids.factors.diagonal(0, 1, 2)).sum(axis=1)

    def compute_moments(self, weights: Floats, robustness: Floats | None = None) -> Moments:
        """Return the moments under `weights`, each multiplied by its `robustness` if given."""
        weights = self.block.apply_weights(weights)
        products = self._sum_products(weights if robustness is None else weights * robustness)
        return Moments(products, weights.sum(axis=0))

    def _sum_products(self, weights: Floats) -> Floats:
        k, d = self.ellipsoids.centers.shape
        terms = np.empty((k, d + 1, len(self.block)))  # √w (x − c, 1)
        self._write_offsets(terms[:, :d])
        np.sqrt(weights.T, out=terms[:, d])
        terms[:, :d] *= terms[:, d:]
        return terms @ terms.mT

    def _write_offsets(self, out: Floats) -> None:
        np.subtract(self.block.X.T, self.ellipsoids.centers[:, :, None], out=out)


class Polynomial(Direct):
    """Distances and moments are linear in the monomials xₐ xᵦ, so each is one matrix product."""

    def _compute_squared_distances(self) -> Floats:
        d = self.block.X.shape[1]
        terms = self.block.augmented.T[: d + 1]
        self.monomials = np.empty(((d + 1) * (d + 2) // 2, len(self.block)))
        start = 0
        for a in range(d + 1):
            stop = start + d + 1 - a
            np.multiply(terms[a], terms[a:], out=self.monomials[start:stop])
            start = stop
        d2 = self.ellipsoids.coefficients @ self.monomials
        return np.abs(d2, out=d2).T  # rounding can leave a value just below 0

    def _sum_products(self, weights: Floats) -> Floats:
        k, d = self.ellipsoids.centers.shape
        rows, columns = _index_monomials(d)
        sums = weights.T @ self.monomials.T
        products = np.empty((k, d + 1, d + 1))
        products[:, rows, columns] = sums
        products[:, columns, rows] = sums
        # Move the origin to each centre, in the rows and then in the columns.
        centers = self.ellipsoids.centers
        products[:, :d] -= centers[:, :, None] * products[:, d:]
        products[:, :, :d] -= products[:, :, d:] * centers[:, None]
        return products


class Marginal(Direct):
    """A row is measured under T = S + its error variances, over its observed values.

    In the moments it counts as its conditional mean, plus its conditional covariance. This is the
    EM step of Bovy, Hogg and Roweis, "Extreme deconvolution" (2011).
    """

    def _compute_squared_distances(self) -> Floats:
        """(x − c)ᵀ T⁻¹ (x − c)"""
        block = self.block
        S = self.ellipsoids.covariances
        observed = np.ones_like(block.X) if block.observed is None else block.observed
        both = observed[:, :, None] * observed[:, None, :]
        # With this variance, a missing value adds to log det T what a typical value would cost.
        typical = np.e * S.diagonal(0, 1, 2).mean(axis=0)
        variances = np.where(observed, 0 if block.errors is None else block.errors, typical)
        self._matrices = S[:, None] * both + variances[:, :, None] * np.eye(len(typical))
        self._inverses = np.linalg.inv(self._matrices) * both
        offsets = block.X - self.ellipsoids.centers[:, None]
        self._solved = (self._inverses @ offsets[..., None])[..., 0]
        return np.maximum(np.vecdot(self._solved, offsets), 0).T

    @property
    def log_determinants(self) -> Floats:
        """log det T, of shape (n_samples, n_clusters)."""
        return np.linalg.slogdet(self._matrices).logabsdet.T

    def compute_moments(self, weights: Floats, robustness: Floats | None = None) -> Moments:
        products, sizes = super().compute_moments(weights, robustness)
        S = self.ellipsoids.covariances
        precisions = np.einsum("nk,knab->kab", self.block.apply_weights(weights), self._inverses)
        products[:, :-1, :-1] += sizes[:, None, None] * S - S @ precisions @ S
        return Moments(products, sizes)

    def _write_offsets(self, out: Floats) -> None:
        out[:] = self.ellipsoids.covariances @ self._solved.mT
