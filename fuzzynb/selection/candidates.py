"""The candidates: Gath-Geva mixtures, the two density methods, and medoids for categories."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import entr
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.peaks import DensityPeaks
from fuzzynb.cluster.prototypes.fuzzy_cmeans import FuzzyCMeans
from fuzzynb.cluster.prototypes.gath_geva import GathGeva
from fuzzynb.cluster.prototypes.medoids import FuzzyCMedoids
from fuzzynb.selection import constants
from fuzzynb.selection.sample import Sample

FINAL_TOL = 0.01  # of a mixture's fit to all rows, which comes after the choice


@dataclass(frozen=True, eq=False)
class Candidate:
    """An estimator that is ready to be fitted to all rows, and its result on the sample."""

    method: str
    estimator: Any
    labels: Ints
    entropy: float = 0.0  # of a mixture's posterior probabilities, in nats a row
    initialization: str = ""

    @cached_property
    def n_clusters(self) -> int:
        return len(np.unique(self.labels))


def compute_means(points: Floats, labels: Ints) -> Floats:
    return np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])


def fit_mixture(sample: Sample, initial_labels: Ints, initialization: str) -> Candidate:
    """Fit Gath-Geva to the sample's first rows, as many as there are `initial_labels`."""
    row_count = len(initial_labels)
    centers = compute_means(sample.points[:row_count], initial_labels)
    estimator = GathGeva(len(centers), init=centers, shrinkage=constants.SHRINKAGE)
    data = sample.data if sample.is_low_dimension else sample.points  # widths cost d³ a row
    model = clone(estimator).set_params(max_iter=constants.MAX_ITER).fit(data[:row_count])
    labels = model.labels_ if row_count == len(data) else model.predict(data)
    entropy = float(entr(model.memberships_).sum(axis=1).mean())
    estimator.set_params(
        init=sample.restore_columns(centers), n_components=sample.n_components, tol=FINAL_TOL
    )
    return Candidate("Gath-Geva", estimator, labels, entropy, initialization)


def fit_medoids(sample: Sample, n_clusters: int) -> Candidate:
    estimator = FuzzyCMedoids(n_clusters, metric="gower", random_state=sample.seed)
    model = clone(estimator).fit(sample.fit_points)
    return Candidate("fuzzy c-medoids", estimator, model.predict(sample.points))


def fit_peaks(sample: Sample, n_clusters: int | None) -> Candidate:
    estimator = DensityPeaks(n_clusters)
    return Candidate("density peaks", estimator, clone(estimator).fit_predict(sample.data))


def fit_fusion(sample: Sample, n_clusters: int | None) -> Candidate:
    model = sample.fusion.retune(n_clusters=n_clusters)
    return Candidate("fusion", clone(model), model.labels_)


def fit_with_k(sample: Sample, k: int) -> Candidate:
    """Return the candidate that the search over k tries."""
    if sample.has_categories:
        return fit_medoids(sample, k)
    return fit_mixture(sample, sample.cut_ward_tree(k), "Ward")


def fit_starting_points(sample: Sample) -> list[Candidate]:
    """Return the candidates from which the search over k starts: 2, and the k of density peaks."""
    candidates = [fit_with_k(sample, 2)]
    if not sample.has_categories and sample.peaks.n_clusters_ > 1:
        candidates.append(fit_mixture(sample, sample.peaks.labels_, "density peaks"))
    return candidates


def fit_density_methods(sample: Sample, k: int | None) -> list[Candidate]:
    if not sample.admits_density_methods:
        return []
    return [fit_peaks(sample, k), fit_fusion(sample, k)]


def fit_all_with_k(sample: Sample, k: int) -> list[Candidate]:
    """Return the candidates for a given k, which leaves time for more initializations."""
    first = fit_with_k(sample, k)
    if sample.has_categories or k == 1:
        return [first]
    cmeans = FuzzyCMeans(k, random_state=sample.seed)
    mixture = GathGeva(k, shrinkage=constants.SHRINKAGE, random_state=sample.seed)
    return [
        first,
        fit_mixture(sample, sample.peaks.retune(n_clusters=k).labels_, "density peaks"),
        fit_mixture(sample, cmeans.fit_predict(sample.fit_points), "c-means"),
        fit_mixture(sample, mixture.fit_predict(sample.fit_points), "k-means++"),
        *fit_density_methods(sample, k),
    ]


def fit_basins(sample: Sample) -> Candidate:
    """Return the candidate that has one cluster for each clear mode of the density."""
    if sample.mode_count == 1:
        return fit_with_k(sample, 1)
    options = [fit_mixture(sample, sample.basins, "density peaks")]
    if sample.admits_density_methods:
        options.append(fit_peaks(sample, sample.mode_count))
    return max(options, key=lambda each: adjusted_rand_score(each.labels, sample.basins))
