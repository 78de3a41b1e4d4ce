"""An explorer for the Gustafson-Kessel algorithm."""

from typing import Any

from fuzzynb.cluster.prototypes.gustafson_kessel import GustafsonKessel
from fuzzynb.widgets.dataset import Dataset
from fuzzynb.widgets.explorers.common import Q
from fuzzynb.widgets.explorers.prototypes import (
    TOLERANCE,
    PrototypeExplorer,
    configure_estimator,
    declare_run_settings,
)
from fuzzynb.widgets.settings import Settings, select_settings


class GustafsonKesselExplorer(PrototypeExplorer):
    """C-means in which each cluster learns its own ellipse.

    Parameters
    ----------
    q, tol
        As in `GustafsonKessel`.
    n_clusters, init, random_state, start, field, step
        As in `KMeansExplorer`.
    X, y, model, data, draw, drawn, picked, show, hide, presets
        As in `DataExplorer` and `Explorer`.

    Examples
    --------
    >>> fz.GustafsonKesselExplorer(data="Iris").model.covariances_.shape
    (3, 4, 4)
    """

    title = "Gustafson-Kessel"
    example = "Cigars"
    estimator_types = (GustafsonKessel,)
    declared_settings = (Q, TOLERANCE, *declare_run_settings("random"))
    presets = {
        "From the beginning": {"step": 0},
        "Round clusters": {"data": "Three blobs"},
        "Iris": {"data": "Iris"},
        "Bananas in pieces": {"data": "Bananas", "n_clusters": 5},
    }

    @staticmethod
    def fit_model(settings: Settings, data: Dataset) -> Any:
        parameters = select_settings(settings, "q", "tol")
        return data.fit(configure_estimator(GustafsonKessel(), settings, data, **parameters))
