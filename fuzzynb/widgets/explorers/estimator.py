"""An explorer for any scikit-learn clusterer or pipeline."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fuzzynb.cluster.prototypes.base import PrototypeEstimator
from fuzzynb.cluster.prototypes.custom import PrototypeClustering
from fuzzynb.cluster.prototypes.gath_geva import GathGeva
from fuzzynb.cluster.prototypes.medoids import FuzzyCMedoids
from fuzzynb.plot.formulas import format_count
from fuzzynb.plot.scene import Scene
from fuzzynb.widgets.code import format_value
from fuzzynb.widgets.data_explorer import DataExplorer
from fuzzynb.widgets.dataset import Dataset, DataSource, Input
from fuzzynb.widgets.explorers import clusterers, prototypes
from fuzzynb.widgets.explorers.common import N_CLUSTERS
from fuzzynb.widgets.settings import Settings

# A user's function may be unable to take the background's grid in place of X.
RUN_SETTINGS = (replace(prototypes.FIELD, default=False), prototypes.HALF_STEP, prototypes.START)


class EstimatorExplorer(DataExplorer):
    """Sliders on any scikit-learn clusterer, mixture model or pipeline.

    A `PrototypeClustering`, or another estimator of the c-means family with free centres, also
    gets the settings `start`, `field` and `step` of `KMeansExplorer`.

    Parameters
    ----------
    estimator : estimator or pipeline
        The explorer fits copies of it, with 0 for any `random_state` that is None. By default,
        a `PrototypeClustering`.
    sliders : dict, optional
        For each parameter, (low, high), (low, high, step), or a list of options. Each is a setting,
        which starts at the estimator's own value. In a pipeline, "eps" is short for "dbscan__eps".
        By default `n_clusters`, if the estimator has it.
    X, y, data, draw, drawn, picked, show, hide, presets
        As in `DataExplorer` and `Explorer`.

    Examples
    --------
    >>> from sklearn.cluster import DBSCAN
    >>> explorer = fz.EstimatorExplorer(DBSCAN(), sliders={"eps": (0.1, 2.0)}, data="Moons")
    >>> explorer.eps = 0.8
    >>> explorer.model
    DBSCAN(eps=0.8)
    """

    title = "Any estimator"
    estimator_types = (object,)
    handle_drag = staticmethod(prototypes.move_start)

    @staticmethod
    def fit_model(settings: Settings, data: Dataset) -> Any:
        estimator = clusterers.apply_settings(data.estimator, settings)
        if settings.get("start") is not None:
            estimator.set_params(**prototypes.get_run_parameters(settings))
        return data.fit(estimator)

    @staticmethod
    def build_scene(model: Any, settings: Settings, data: Dataset) -> Scene:
        if _has_free_centers(model):
            return prototypes.build_run_scene(model, settings, data)
        partition = clusterers.extract_partition(model, data)
        row = data.find_row(settings["picked"])
        panel = clusterers.build_partition_panel(partition, data, row, partition.describe())
        note = (
            "" if row is None else f"Row {data.get_row_name(row)}: {partition.describe_row(row)}."
        )
        points = format_count(len(partition.labels), "point")
        description = f"{points}, clustered by {format_value(model)}."
        return Scene([[panel]], [1], description, data.score_labels(partition.labels), note)

    @staticmethod
    def rewind_model(model: Any, settings: Settings, data: Dataset) -> tuple[Any, list[str]]:
        if _has_free_centers(model):
            return prototypes.rewind_model(model, settings, data)
        return model, []

    def __init__(
        self,
        estimator: Any = None,
        X: Any = None,
        y: Any = None,
        *,
        sliders: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        estimator = PrototypeClustering() if estimator is None else estimator
        clusterers.require_clusterer(estimator)
        if sliders is None:
            has_n_clusters = clusterers.find_parameter(estimator, "n_clusters")
            sliders = {"n_clusters": N_CLUSTERS.span} if has_n_clusters else {}
        clusterer = clusterers.get_final_step(estimator)
        self.title = type(clusterer).__name__
        self.declared_settings = clusterers.declare_sliders([estimator], sliders)
        if _has_free_centers(estimator):
            self.declared_settings += RUN_SETTINGS
        source = Input(
            X,
            y,
            estimator,
            picture_preprocessor=clusterers.get_preprocessor(estimator),
            projects_widths=not isinstance(clusterer, GathGeva),
        )
        super().__init__(DataSource(source), **options)


def _has_free_centers(estimator: Any) -> bool:
    return isinstance(estimator, PrototypeEstimator) and not isinstance(estimator, FuzzyCMedoids)
