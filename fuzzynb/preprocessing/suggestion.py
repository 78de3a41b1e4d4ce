"""The default selection of columns, from their roles."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fuzzynb.checks import Floats
from fuzzynb.preprocessing.frames import FuzzyGroup, validate_table
from fuzzynb.preprocessing.missing import MissingValues, validate_missing_values
from fuzzynb.preprocessing.roles import Role, infer_roles, select_names
from fuzzynb.preprocessing.scaling import compute_scale


@dataclass(frozen=True)
class Suggestion:
    """The columns that `Preparation`, `AutoCluster` and the workbench use by default, and why.

    Parameters
    ----------
    columns : tuple of names
        The measurements, and the categories too if there are more of those.
    left_out : dict
        Every other column, and why.
    label : name or None
        The column that probably holds known classes.
    standardize : bool
        Whether scaling can change the clusters, which it can with two or more measurements.
    why : str
        How much their spreads differ.
    error_bars : tuple of tuples
        ("normal", mean, error) for each pair of columns such as "mass" and "mass_err".
    candidate_codes : dict
        For each column, the values that may be codes for missing data, such as 99 or "ND".

    Examples
    --------
    >>> fz.data.suggest(pd.DataFrame({"mass": [55, 80], "height": [1.6, 1.9]})).why
    "'mass' spreads 83 times as widely as 'height'."
    """

    columns: tuple[Hashable, ...]
    left_out: dict[Hashable, str]
    label: Hashable | None
    standardize: bool
    why: str
    error_bars: tuple[FuzzyGroup, ...] = ()
    candidate_codes: dict[Hashable, list[Any]] = field(default_factory=dict)


class NoColumnsError(ValueError):
    """No column was selected. The `suggestion` says why, and may hold codes that would free one."""

    def __init__(self, suggestion: Suggestion) -> None:
        super().__init__(suggestion)
        self.suggestion = suggestion

    def __str__(self) -> str:
        reasons = [f"{name}: {why}." for name, why in self.suggestion.left_out.items()]
        return " ".join(["Choose at least one column of numbers.", *reasons[:12]])


def suggest(frame: Any, missing_values: MissingValues = ()) -> Suggestion:
    """Which columns to cluster on, which to compare with, and which values may be missing.

    Parameters
    ----------
    frame : DataFrame
    missing_values : list or dict
        As in `Preparation`.

    Returns
    -------
    Suggestion

    Examples
    --------
    >>> X, y = fz.data.EXAMPLES["Iris"]()
    >>> fz.data.suggest(X.assign(id=range(150), species=y)).left_out
    {'id': 'identifier', 'species': 'looks like a label'}
    """
    table = validate_table(frame)
    validate_missing_values(missing_values, table)
    profiles = infer_roles(table, missing_values)
    measurements = select_names(profiles, Role.MEASUREMENT)
    columns = measurements
    if len(select_names(profiles, Role.CATEGORY)) > len(measurements):
        columns = select_names(profiles, Role.MEASUREMENT, Role.CATEGORY)
    selected = set(columns)
    errors = select_names(profiles, Role.ERROR_BAR)
    return Suggestion(
        columns=tuple(columns),
        left_out={name: each.reason for name, each in profiles.items() if name not in selected},
        label=next(iter(select_names(profiles, Role.LABEL)), None),
        standardize=len(measurements) > 1,
        why=_describe_spreads({name: profiles[name].values for name in measurements}),
        error_bars=tuple(
            ("normal", profiles[name].error_of, name)
            for name in errors
            if profiles[name].error_of in selected
        ),
        candidate_codes={
            name: each.candidate_codes for name, each in profiles.items() if each.candidate_codes
        },
    )


def _describe_spreads(columns: dict[Hashable, Floats | None]) -> str:
    spreads = {
        name: compute_scale(values[np.isfinite(values)], "standard")[1]
        for name, values in columns.items()
        if values is not None
    }
    if len(spreads) < 2:
        return "There are no two measurements to weigh against each other."
    narrowest, *_, widest = sorted(spreads, key=spreads.__getitem__)
    ratio = spreads[widest] / spreads[narrowest]
    digits = 0 if ratio >= 10 else 1
    return f"{widest!r} spreads {ratio:,.{digits}f} times as widely as {narrowest!r}."
