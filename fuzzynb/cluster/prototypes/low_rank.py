"""The same mixture as in `mixture.py`, for fewer samples than features.

With X the n training samples, each covariance is S = diag(v) + Xᵀ A X for an n × n matrix A.
The Woodbury identity then needs no d × d matrix, and the cost is linear in the d features.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.cmeans import restart_empty_clusters
from fuzzynb.cluster.prototypes.blocks import TINY, Block
from fuzzynb.cluster.prototypes.loop import Assignment, Rule
from fuzzynb.cluster.prototypes.mixture import DenseMixture, Measurement, Mixture


@dataclass(frozen=True, eq=False)
class LowRankCovariance:
    """S = diag(variances) + Xᵀ coefficients X."""

    X: Floats  # (n, d)
    variances: Floats  # (d,)
    coefficients: Floats  # (n, n), positive semi-definite

    @cached_property
    def _capacitance(self) -> Floats:
        """I + X diag(v)⁻¹ Xᵀ A"""
        whitened = self.X / np.sqrt(self.variances)
        return np.eye(len(self.X)) + whitened @ whitened.T @ self.coefficients

    @cached_property
    def log_determinant(self) -> float:
        return float(np.log(self.variances).sum() + np.linalg.slogdet(self._capacitance).logabsdet)

    def compute_mahalanobis(self, offsets: Floats) -> Floats:
        """Return yᵀ S⁻¹ y for each row y, as two non-negative terms, which cannot cancel."""
        solved = np.linalg.solve(self._capacitance, self.X @ (offsets / self.variances).T).T
        loadings = solved @ self.coefficients
        residuals = offsets - loadings @ self.X
        return np.vecdot(residuals, residuals / self.variances) + np.vecdot(solved, loadings)

    def compute_traces(self, coefficients: Floats) -> Floats:
        """Return tr(S⁻¹ Xᵀ B X) for each matrix B in `coefficients`."""
        gram = (self.X / self.variances) @ self.X.T
        return np.vecdot(coefficients, np.linalg.solve(self._capacitance, gram)).sum(axis=1)

    def to_dense(self) -> Floats:
        return np.diag(self.variances) + self.X.T @ self.coefficients @ self.X


class LowRankMeasurement(NamedTuple):
    block: Block
    squared_distances: Floats
    log_determinants: Floats


@dataclass(frozen=True, eq=False)
class LowRankMixture(Mixture):
    """It is updated from all of its training samples, in their order."""

    components: tuple[LowRankCovariance, ...]

    @property
    def width(self) -> int:
        return len(self.centers)

    @property
    def covariances(self) -> Floats:
        return np.array([component.to_dense() for component in self.components])

    def measure(self, block: Block) -> Measurement:
        if not block.is_exact:  # new rows with errors or missing values need the full matrices
            shared = self.centers, self.mixing_weights, self.density, self.shrinkage
            return DenseMixture(*shared, self.covariances).measure(block)
        pairs = zip(self.components, self.centers, strict=True)
        mahalanobis = np.array([each.compute_mahalanobis(block.X - c) for each, c in pairs]).T
        log_determinants = np.array([each.log_determinant for each in self.components])
        return LowRankMeasurement(block, mahalanobis, log_determinants)

    def run_e_step(self, block: Block, rule: Rule) -> tuple[Assignment, tuple[Floats, Floats]]:
        """The statistics are the update weights, and the same multiplied by their robustness."""
        assignment, robustness = self._assign(self.measure(block), rule)
        weights = block.apply_weights(assignment.weights)
        return assignment, (weights, weights if robustness is None else weights * robustness)

    def update(self, statistics: list[tuple[Floats, Floats]], blocks: list[Block]) -> Self:
        X = self.components[0].X
        sizes = np.concatenate([weights for weights, _ in statistics]).sum(axis=0) + TINY
        W = np.concatenate([robust for _, robust in statistics]).T
        totals = W.sum(axis=1, keepdims=True)
        fractions = W / np.maximum(totals, TINY)
        centers = np.where(totals > TINY, fractions @ X, np.nan)
        # A cluster's scatter about its mean is Xᵀ B X, with B = diag(w) − w wᵀ / Σ w.
        scatters = W[:, :, None] * (np.eye(len(X)) - fractions[:, None, :])
        return replace(
            self,
            centers=restart_empty_clusters(centers, self.centers, blocks),
            components=self._estimate_components(X, scatters, sizes),
            mixing_weights=sizes / sizes.sum() + TINY,
        )

    def _estimate_components(
        self, X: Floats, scatters: Floats, sizes: Floats
    ) -> tuple[LowRankCovariance, ...]:
        """`Shrinkage.estimate_covariances`, on the coefficients of the scatters."""
        shrinkage = self.shrinkage
        mean_scatter = scatters.sum(axis=0) / sizes.sum()
        lean = shrinkage.compute_diagonal_weight(sizes.sum())
        diagonal = np.einsum("ij,ij->j", mean_scatter @ X, X).clip(0)
        pooled = LowRankCovariance(X, lean * diagonal + shrinkage.floor, (1 - lean) * mean_scatter)
        scales = shrinkage.compute_scales(pooled.compute_traces(scatters), sizes)
        components = []
        for scatter, size, scale in zip(scatters, sizes, scales, strict=True):
            prior = shrinkage.prior_size * scale
            total = size + shrinkage.prior_size
            variances = prior * pooled.variances / total + shrinkage.floor
            coefficients = (scatter + prior * pooled.coefficients) / total
            components.append(LowRankCovariance(X, variances, coefficients))
        return tuple(components)

    def permute(self, order: Ints) -> Self:
        return replace(
            self,
            centers=self.centers[order],
            components=tuple(self.components[j] for j in order),
            mixing_weights=self.mixing_weights[order],
        )
