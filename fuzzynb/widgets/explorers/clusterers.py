"""What the explorers of arbitrary estimators share: sliders on parameters, and the partition."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from fuzzynb.checks import Floats, Ints
from fuzzynb.plot import marks, style
from fuzzynb.plot.formulas import format_count, format_largest_memberships
from fuzzynb.plot.quick import build_cluster_marks, build_label_marks
from fuzzynb.plot.scene import LegendEntry, Panel
from fuzzynb.widgets.dataset import Dataset, adapt_samples
from fuzzynb.widgets.settings import (
    Auto,
    Choice,
    Setting,
    Settings,
    Slider,
    Switch,
    round_noise,
)

RESERVED_NAMES = ("data", "draw", "drawn", "picked", "start", "field", "step")
MAX_SLIDER_STEPS = 100  # if the user gives no step
NOISE_LEGEND = (LegendEntry("noise", style.GREY, style.CROSS),)


@dataclass(frozen=True, eq=False)
class Partition:
    """A fitted estimator's labels, in which −1 is noise, and its memberships if it has any."""

    labels: Ints
    memberships: Floats | None

    @property
    def noise_count(self) -> int:
        return int((self.labels < 0).sum())

    def describe(self) -> str:
        clusters = format_count(len(np.unique(self.labels[self.labels >= 0])), "cluster")
        return f"{clusters}, {self.noise_count:,} as noise" if self.noise_count else clusters

    def describe_row(self, row: int) -> str:
        text = "noise" if self.labels[row] < 0 else f"cluster {self.labels[row]}"
        if self.memberships is None:
            return text
        return f"{text}, with {format_largest_memberships(self.memberships[row])}"


def extract_partition(model: Any, data: Dataset, name: str = "fit") -> Partition:
    """Return the partition of a clusterer, a mixture model, or a pipeline that ends with one."""

    def extract() -> Partition:
        clusterer = get_final_step(model)
        if hasattr(clusterer, "labels_"):
            labels = np.asarray(clusterer.labels_)
            return Partition(labels, getattr(clusterer, "memberships_", None))
        X = adapt_samples(data.X, model)
        memberships = model.predict_proba(X) if hasattr(model, "predict_proba") else None
        return Partition(np.asarray(model.predict(X)), memberships)

    return data.memoize(("partition", name), extract, model)


def build_partition_panel(
    partition: Partition, data: Dataset, row: int | None, title: str, name: str = "data"
) -> Panel:
    """Return the data coloured by cluster, with a ring around `row`."""
    projection = data.projection
    if partition.memberships is None or partition.noise_count:
        layers = build_label_marks(projection, partition.labels)
    else:
        layers = build_cluster_marks(projection, partition.memberships, partition.labels)
    if row is not None:
        layers.append(marks.build_ring(projection.all_xy[row]))
    legend = NOISE_LEGEND if partition.noise_count else ()
    return projection.build_panel(title, layers, name, clickable=True, legend=legend)


def get_final_step(estimator: Any) -> Any:
    return get_final_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def get_preprocessor(estimator: Any) -> Any:
    """Return a pipeline's steps before the last, or None."""
    return estimator[:-1] if isinstance(estimator, Pipeline) and len(estimator) > 1 else None


def require_clusterer(estimator: Any) -> None:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise TypeError(f"Expected an estimator such as {name}(), not the class {name}.")
    if not all(hasattr(estimator, method) for method in ("get_params", "fit_predict")):
        raise TypeError(
            "Expected a scikit-learn clusterer or pipeline, with get_params and fit_predict, "
            f"not {type(estimator).__name__}."
        )


def find_parameter(estimator: Any, name: str) -> str | None:
    """Return the full name of a parameter. In a pipeline, it may omit its step's prefix."""
    names = list(estimator.get_params())
    if name in names:
        return name
    suffix = f"__{name}"
    return next((full_name for full_name in reversed(names) if full_name.endswith(suffix)), None)


def apply_settings(estimator: Any, settings: Settings) -> Any:
    """Return a copy of the estimator, with each setting that names one of its parameters."""
    parameters = {
        full_name: value
        for name, value in settings.items()
        if name not in RESERVED_NAMES and (full_name := find_parameter(estimator, name))
    }
    return clone(estimator).set_params(**parameters)


def declare_sliders(estimators: Iterable[Any], sliders: Mapping[str, Any]) -> list[Setting]:
    """Return a setting for each slider, which starts at the first estimator's own value."""
    declared = []
    for name, values in sliders.items():
        if name in RESERVED_NAMES:
            raise ValueError(f"The slider {name!r} has the name of the explorer's own setting.")
        defaults = [
            estimator.get_params()[full_name]
            for estimator in estimators
            if (full_name := find_parameter(estimator, name))
        ]
        if not defaults:
            known = sorted({each for estimator in estimators for each in estimator.get_params()})
            raise ValueError(f"sliders names {name!r}, which is not a parameter. Use {known}.")
        declared.append(_declare_slider(name, defaults[0], values))
    return declared


def _declare_slider(name: str, default: Any, values: Any) -> Setting:
    label = name.split("__")[-1]
    if isinstance(values, range):
        values = (values[0], values[-1], values.step)
    if isinstance(values, list):
        if isinstance(default, bool) and values in ([False, True], [True, False]):
            return Switch(name, default, label, tooltip=name)
        options = values if default in values else [default, *values]
        return Choice(name, default, label, options, tooltip=name, menu=True)
    span = _parse_span(name, values, is_float=isinstance(default, float))
    is_number = isinstance(default, Real) and math.isfinite(default)
    auto = None if is_number else Auto(default, str(default))
    return Slider(name, default, label, span, tooltip=name, format=".3g", auto=auto)


def _parse_span(name: str, values: Any, is_float: bool) -> tuple[float, float, float]:
    """Return (low, high, step). They are integers if all are, unless the parameter is a float."""
    is_tuple = isinstance(values, tuple) and len(values) in (2, 3)
    is_numeric = is_tuple and all(isinstance(v, Real) and math.isfinite(v) for v in values)
    if not is_numeric or values[0] >= values[1] or (values[2:] and values[2] <= 0):
        raise ValueError(
            f"sliders[{name!r}] must be (low, high) or (low, high, step), with low < high and "
            f"step > 0, or a list of options, not {values!r}."
        )
    if all(isinstance(value, Integral) for value in values) and not is_float:
        return int(values[0]), int(values[1]), int(values[2]) if values[2:] else 1
    low, high, *steps = map(float, values)
    return low, high, steps[0] if steps else _choose_step(low, high)


def _choose_step(low: float, high: float) -> float:
    """Return the least of 1, 2 or 5 times a power of ten that gives few enough steps."""
    min_step = round_noise((high - low) / MAX_SLIDER_STEPS)
    power = 10.0 ** math.floor(math.log10(min_step))
    steps = (round_noise(factor * power) for factor in (1, 2, 5, 10))
    return next(step for step in steps if step >= min_step)
