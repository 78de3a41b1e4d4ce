"""Fusion of ellipsoidal clusters, after Vidović, Bajer and Scitovski."""

from fuzzynb.cluster.fusion.circles import Circle, enclosing_circle, lemma_1, main_circle, tau
from fuzzynb.cluster.fusion.criteria import (
    all_criteria,
    angle,
    criterion_1,
    criterion_2,
    criterion_3,
    criterion_3_prime,
    criterion_4,
    kappa,
)
from fuzzynb.cluster.fusion.ellipses import (
    Ellipse,
    Growth,
    enclosing_ellipse,
    enclosing_steps,
    fuzzy_ellipses,
    mahalanobis,
    mahalanobis_davies_bouldin,
    main_ellipse,
)
from fuzzynb.cluster.fusion.estimator import FuzzyFusion
from fuzzynb.cluster.fusion.steps import Step, Verdict

__all__ = [
    "Circle",
    "Ellipse",
    "FuzzyFusion",
    "Growth",
    "Step",
    "Verdict",
    "all_criteria",
    "angle",
    "criterion_1",
    "criterion_2",
    "criterion_3",
    "criterion_3_prime",
    "criterion_4",
    "enclosing_circle",
    "enclosing_ellipse",
    "enclosing_steps",
    "fuzzy_ellipses",
    "kappa",
    "lemma_1",
    "mahalanobis",
    "mahalanobis_davies_bouldin",
    "main_circle",
    "main_ellipse",
    "tau",
]
