"""An explorer for fuzzy c-means."""

from dataclasses import replace
from typing import Any

from fuzzynb.cluster.prototypes.custom import PrototypeClustering
from fuzzynb.cluster.prototypes.fuzzy_cmeans import FuzzyCMeans
from fuzzynb.cluster.prototypes.gath_geva import GathGeva
from fuzzynb.cluster.prototypes.gustafson_kessel import GustafsonKessel
from fuzzynb.cluster.prototypes.possibilistic import PossibilisticCMeans
from fuzzynb.plot.scene import Scene
from fuzzynb.widgets.dataset import Dataset
from fuzzynb.widgets.explorers.common import Q
from fuzzynb.widgets.explorers.prototypes import (
    TOLERANCE,
    PrototypeExplorer,
    build_run_scene,
    configure_estimator,
    declare_run_settings,
)
from fuzzynb.widgets.settings import Settings, select_settings


class CMeansExplorer(PrototypeExplorer):
    """Fuzzy c-means: move `q`, `n_clusters` and `tol`, and step through the run.

    Parameters
    ----------
    q : float above 1, or "auto"
        The fuzzifier.
    tol : float
        Stop when no membership changes by this much.
    n_clusters, init, random_state, start, field, step
        As in `KMeansExplorer`.
    X, y, model, data, draw, drawn, picked, show, hide, presets
        As in `DataExplorer` and `Explorer`.

    Examples
    --------
    >>> fz.CMeansExplorer(q=1.5, n_clusters=4).model.memberships_.shape
    (300, 4)
    """

    title = "Fuzzy c-means"
    estimator_types = (
        FuzzyCMeans,
        GustafsonKessel,
        GathGeva,
        PossibilisticCMeans,
        PrototypeClustering,
    )
    declared_settings = (Q, TOLERANCE, *declare_run_settings("random"))
    presets = {
        "From the beginning": {"step": 0},
        "Almost k-means": {"q": 1.1},
        "Very fuzzy": {"q": 4.0},
        "Outliers": {"data": "Blobs with outliers"},
        "Long clusters": {"data": "Cigars"},
    }

    @staticmethod
    def fit_model(settings: Settings, data: Dataset) -> Any:
        parameters = select_settings(settings, "q", "tol")
        return data.fit(configure_estimator(FuzzyCMeans(), settings, data, **parameters))

    @staticmethod
    def build_scene(model: Any, settings: Settings, data: Dataset) -> Scene:
        scene = build_run_scene(model, settings, data)
        if type(model) is FuzzyCMeans:
            return scene
        return replace(scene, description=f"{type(model).__name__}: {scene.description}")
