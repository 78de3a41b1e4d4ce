"""An explorer for fuzzy c-medoids."""

from typing import Any

from fuzzynb.cluster.prototypes.dissimilarity import METRICS
from fuzzynb.cluster.prototypes.medoids import FuzzyCMedoids
from fuzzynb.plot import marks, runs
from fuzzynb.plot.formulas import format_largest_memberships, join_terms
from fuzzynb.plot.quick import build_cluster_marks
from fuzzynb.plot.scene import Scene
from fuzzynb.widgets.data_explorer import DataExplorer
from fuzzynb.widgets.dataset import Dataset
from fuzzynb.widgets.explorers.common import N_CLUSTERS, Q
from fuzzynb.widgets.settings import Choice, Settings, select_settings

POINT_METRICS = [name for name in METRICS if name != "precomputed"]


class MedoidsExplorer(DataExplorer):
    """Each cluster is one of the points. Change the distance, and see the clusters change.

    Parameters
    ----------
    metric : {"euclidean", "manhattan", "cosine", "correlation", "gower"}
    n_clusters, q
        As in `FuzzyCMedoids`.
    X, y, model, data, draw, drawn, picked, show, hide, presets
        As in `DataExplorer` and `Explorer`.

    Examples
    --------
    >>> len(fz.MedoidsExplorer(metric="manhattan").model.medoid_indices_)
    3
    """

    title = "Fuzzy c-medoids"
    estimator_types = (FuzzyCMedoids,)
    declared_settings = (
        Choice("metric", "euclidean", "distance", POINT_METRICS, menu=True),
        Q,
        N_CLUSTERS,
    )
    presets = {
        "Outliers move no medoid": {"data": "Blobs with outliers"},
        "By direction from the origin": {"metric": "cosine"},
        "Iris by the shape of its profile": {"data": "Iris", "metric": "correlation"},
    }

    @staticmethod
    def fit_model(settings: Settings, data: Dataset) -> Any:
        parameters = select_settings(settings, "n_clusters", "metric", "q")
        return data.fit(data.configure(FuzzyCMedoids(), **parameters))

    @staticmethod
    def build_scene(model: Any, settings: Settings, data: Dataset) -> Scene:
        projection = data.projection
        layers = build_cluster_marks(projection, model)
        memberships = None
        note = ""
        if (row := data.find_row(settings["picked"])) is not None:
            memberships = model.memberships_[row]
            note = f"Row {data.get_row_name(row)}: {format_largest_memberships(memberships)}."
            layers.append(marks.build_ring(projection.all_xy[row]))
        styles = projection.assign_styles(model.labels_, model.n_clusters)
        columns = [
            [projection.build_panel(f"By {model.metric} distance", layers, clickable=True)],
            [runs.build_membership_panel(memberships, styles, "Memberships")],
        ]
        medoids = join_terms([data.get_row_name(index) for index in model.medoid_indices_])
        readouts = data.score_labels(model.labels_)
        return Scene(columns, [3, 2], f"The medoids are rows {medoids}.", readouts, note)
