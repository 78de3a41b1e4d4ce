"""An explorer that shows several estimators on the same data."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sklearn.cluster import HDBSCAN

from fuzzynb.cluster.fusion import FuzzyFusion
from fuzzynb.cluster.peaks import DensityPeaks
from fuzzynb.cluster.prototypes.fuzzy_cmeans import FuzzyCMeans
from fuzzynb.plot.formulas import format_count
from fuzzynb.plot.scene import Scene
from fuzzynb.widgets.code import list_imports
from fuzzynb.widgets.data_explorer import DataExplorer
from fuzzynb.widgets.dataset import Dataset, DataSource, Input
from fuzzynb.widgets.explorers import clusterers
from fuzzynb.widgets.settings import Settings

MAX_COLUMNS = 3


class ComparisonExplorer(DataExplorer):
    """Several estimators side by side. Draw a shape, and see where they disagree.

    Its `model` is a dict of the fitted estimators, by name.

    Parameters
    ----------
    estimators : dict
        A name and a clusterer or pipeline for each panel, as in `EstimatorExplorer`. By default
        c-means with two clusters, fusion, density peaks and HDBSCAN.
    sliders : dict, optional
        As in `EstimatorExplorer`. Each sets its parameter in every estimator that has it, and
        starts at the value in the first of them.
    X, y, data, draw, drawn, picked, show, hide, presets
        As in `DataExplorer` and `Explorer`.

    Examples
    --------
    >>> estimators = {"c-means": fz.FuzzyCMeans(2), "fusion": fz.FuzzyFusion()}
    >>> fz.ComparisonExplorer(estimators).model["fusion"].n_clusters_
    2
    """

    title = "Side by side"
    example = "Moons"
    estimator_types = (dict,)

    @staticmethod
    def fit_model(settings: Settings, data: Dataset) -> dict[str, Any]:
        models = {}
        for name, estimator in data.estimator.items():
            try:
                models[name] = data.fit(clusterers.apply_settings(estimator, settings), name)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from error
        return models

    @staticmethod
    def build_scene(model: dict[str, Any], settings: Settings, data: Dataset) -> Scene:
        row = data.find_row(settings["picked"])
        panels = []
        readouts = []
        notes = []
        for index, (name, fitted) in enumerate(model.items()):
            partition = clusterers.extract_partition(fitted, data, name)
            title = f"{name}: {partition.describe()}"
            panel_name = f"data {index}" if index else "data"
            panels.append(clusterers.build_partition_panel(partition, data, row, title, panel_name))
            for accuracy in data.score_labels(partition.labels)[:1]:
                readouts.append(replace(accuracy, label=f"accuracy of {name}"))
            if row is not None:
                notes.append(
                    f"Row {data.get_row_name(row)} by {name}: {partition.describe_row(row)}."
                )

        column_count = math.ceil(len(panels) / math.ceil(len(panels) / MAX_COLUMNS))
        columns = [panels[index::column_count] for index in range(column_count)]
        points = format_count(len(data.X), "point")
        description = (
            f"{points}, clustered in {format_count(len(panels), 'way')}. Click a point to compare."
        )
        return Scene(columns, [1] * column_count, description, readouts, "\n".join(notes))

    @staticmethod
    def generate_code(model: dict[str, Any], settings: Settings, data: Dataset) -> list[str]:
        entries = [f"    {name!r}: {data.generate_fit_code(each)}," for name, each in model.items()]
        return [*list_imports(model), "model = {", *entries, "}"]

    def __init__(
        self,
        estimators: Mapping[str, Any] | None = None,
        X: Any = None,
        y: Any = None,
        *,
        sliders: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        estimators = _create_default_estimators() if estimators is None else estimators
        if not isinstance(estimators, Mapping) or not estimators:
            raise TypeError('estimators must be a dict such as {"c-means": fz.FuzzyCMeans()}.')
        for estimator in estimators.values():
            clusterers.require_clusterer(estimator)
        self.declared_settings = clusterers.declare_sliders(estimators.values(), sliders or {})
        preprocessor = clusterers.get_preprocessor(next(iter(estimators.values())))
        source = Input(X, y, dict(estimators), picture_preprocessor=preprocessor)
        super().__init__(DataSource(source), **options)


def _create_default_estimators() -> dict[str, Any]:
    return {
        "c-means": FuzzyCMeans(2),
        "fusion": FuzzyFusion(),
        "density peaks": DensityPeaks(),
        "HDBSCAN": HDBSCAN(min_cluster_size=10, min_samples=5, copy=True),
    }
