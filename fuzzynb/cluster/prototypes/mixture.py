"""The geometry and the rule of Gath-Geva: a mixture of t densities.

The paper's distance is d² = √det S / α · exp(M / 2), where M is the squared Mahalanobis distance
and α the cluster's mixing weight. That overflows, so the dissimilarity is D = 2 log d².
"""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from scipy.special import gammaln

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.prototypes.blocks import TINY, Block
from fuzzynb.cluster.prototypes.ellipsoids import Direct, Ellipsoids, Moments, compute_width
from fuzzynb.cluster.prototypes.loop import Assignment, Geometry, Rule

MIN_EXPONENT = -600  # smaller powers are subnormal, and slow


@dataclass(frozen=True)
class TDensity:
    """Student's t with ν = `tail` degrees of freedom, and the Gaussian if that is infinite."""

    tail: float

    def compute_deviance(self, mahalanobis: Floats, d: Floats | int) -> Floats:
        """(ν + d) log(1 + M / ν) for d observed values, which is M for the Gaussian."""
        if self.tail == math.inf:
            return mahalanobis
        return (self.tail + d) * np.log(1 + mahalanobis * (1 / self.tail))

    def compute_robustness(self, mahalanobis: Floats, d: Floats | int) -> Floats | None:
        """(ν + d) / (ν + M): the farther a sample, the less it counts. None for the Gaussian."""
        return None if self.tail == math.inf else (self.tail + d) / (self.tail + mahalanobis)

    def compute_normalizer(self, d: int) -> float:
        """Return the constant term of −2 log density."""
        constant = d * math.log(2 * math.pi)
        if self.tail == math.inf:
            return constant
        half = self.tail / 2
        return constant + d * math.log(half) + 2 * float(gammaln(half) - gammaln(half + d / 2))

    @property
    def variance_ratio(self) -> float:
        """Of the covariance to the scale matrix S."""
        return 1 if self.tail == math.inf else self.tail / (self.tail - 2)


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """Sⱼ = (Wⱼ + ν sⱼ P) / (mⱼ + ν) + diag(floor), for the scatter Wⱼ of a cluster of size mⱼ.

    It is as if each cluster had ν more rows of the pooled covariance P, at its own scale sⱼ.
    P in turn leans towards its diagonal when rows are few for the columns.
    """

    strength: float
    floor: Floats  # the least variance of each feature

    @property
    def prior_size(self) -> float:
        """ν"""
        return self.strength * (len(self.floor) + 2) + TINY

    def compute_diagonal_weight(self, total_size: float) -> float:
        """Return how far P leans towards its diagonal, from 0 to 1."""
        prior = self.strength * len(self.floor)
        return prior / (total_size + prior)

    def compute_scales(self, traces: Floats, sizes: Floats) -> Floats:
        """Return sⱼ from tr(P⁻¹ Wⱼ), as if the cluster had one more row at scale 1."""
        return (traces / len(self.floor) + 1) / (sizes + 1)

    def estimate_covariances(self, scatters: Floats, sizes: Floats) -> Floats:
        pooled = scatters.sum(axis=0) / sizes.sum()
        lean = self.compute_diagonal_weight(sizes.sum())
        pooled = (1 - lean) * pooled + np.diag(lean * pooled.diagonal() + self.floor)
        traces = np.vecdot(scatters, np.linalg.inv(pooled)).sum(axis=1)
        priors = self.prior_size * self.compute_scales(traces, sizes)[:, None, None] * pooled
        return (scatters + priors) / (sizes + self.prior_size)[:, None, None] + np.diag(self.floor)


class Measurement(Protocol):
    """One block under each component's matrix S."""

    @property
    def block(self) -> Block: ...

    @property
    def squared_distances(self) -> Floats: ...

    @property
    def log_determinants(self) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Mixture(Geometry):
    """What the dense and the low-rank form of the mixture have in common."""

    centers: Floats
    mixing_weights: Floats
    density: TDensity
    shrinkage: Shrinkage

    @abstractmethod
    def measure(self, block: Block) -> Measurement: ...

    def compute_dissimilarities(self, block: Block) -> Floats:
        measurement = self.measure(block)
        return self.to_dissimilarities(measurement.squared_distances, measurement)

    def to_dissimilarities(self, mahalanobis: Floats, measurement: Measurement) -> Floats:
        """D = log det S − 2 log α + the deviance of M."""
        deviance = self.density.compute_deviance(mahalanobis, count_observed(measurement.block))
        return measurement.log_determinants - 2 * np.log(self.mixing_weights) + deviance

    def _assign(self, measurement: Measurement, rule: Rule) -> tuple[Assignment, Floats | None]:
        """Return the assignment, and the robustness by which its weights are to be multiplied."""
        mahalanobis = measurement.squared_distances
        assignment = rule.assign(self.to_dissimilarities(mahalanobis, measurement))
        counts = count_observed(measurement.block)
        return assignment, self.density.compute_robustness(mahalanobis, counts)


@dataclass(frozen=True, eq=False)
class DenseMixture(Mixture):
    covariances: Floats

    @property
    def width(self) -> int:
        return compute_width(*self.centers.shape)

    @cached_property
    def _ellipsoids(self) -> Ellipsoids:
        factors = np.linalg.inv(np.linalg.cholesky(self.covariances))
        return Ellipsoids(self.centers, self.covariances, factors)

    def measure(self, block: Block) -> Direct:
        return self._ellipsoids.measure(block)

    def run_e_step(self, block: Block, rule: Rule) -> tuple[Assignment, Moments]:
        measurement = self.measure(block)
        assignment, robustness = self._assign(measurement, rule)
        return assignment, measurement.compute_moments(assignment.weights, robustness)

    def update(self, statistics: list[Moments], blocks: list[Block]) -> Self:
        centers, scatters, sizes = self._ellipsoids.estimate(statistics, blocks)
        return replace(
            self,
            centers=centers,
            covariances=self.shrinkage.estimate_covariances(scatters, sizes + TINY),
            mixing_weights=sizes / sizes.sum() + TINY,
        )

    def permute(self, order: Ints) -> Self:
        return replace(
            self,
            centers=self.centers[order],
            covariances=self.covariances[order],
            mixing_weights=self.mixing_weights[order],
        )


def count_observed(block: Block) -> Floats | int:
    """Return the number of values in each row."""
    return block.X.shape[1] if block.observed is None else block.observed.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class PosteriorRule(Rule):
    """The c-means memberships of the paper's d², which are u ∝ exp(−D / 2(q − 1)).

    The update weight is u itself. At q = 2 the cost is −2 log likelihood, and the loop is EM.
    """

    q: float

    def compute_memberships(self, D: Floats) -> Floats:
        return self.assign(D).memberships

    def assign(self, D: Floats) -> Assignment:
        temperature = 2 * (self.q - 1)
        least = D.min(axis=1, keepdims=True)
        U = least - D
        U *= 1 / temperature
        np.exp(np.maximum(U, MIN_EXPONENT, out=U), out=U)
        totals = U.sum(axis=1, keepdims=True)
        U *= 1 / totals
        return Assignment(U, U, (least - temperature * np.log(totals))[:, 0])
