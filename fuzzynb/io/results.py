"""The columns that a clustering adds to a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from sklearn.pipeline import Pipeline

from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.preprocessing.frames import to_frame


def with_clusters(table: Any, kept: Bools | None, model: Any) -> pd.DataFrame:
    """A copy of the table, then `cluster` and `membership_0`, `membership_1`, and so on.

    If those names are taken, the new ones end in ``_2``, or ``_3``.

    Parameters
    ----------
    table : DataFrame
    kept : bool array of shape (n_rows,), or None
        The rows that were clustered. The others stay, unlabelled. None means those that the
        pipeline's `Preparation` keeps, or else all.
    model : fitted estimator, or a pipeline that was fitted to the table

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> table = pd.DataFrame({"age": [20, 22, 60]})
    >>> list(fz.data.with_clusters(table, None, fz.FuzzyCMeans(2).fit(table)))
    ['age', 'cluster', 'membership_0', 'membership_1']
    """
    table = to_frame(table)
    first, last = (model[0], model[-1]) if isinstance(model, Pipeline) else (model, model)
    if kept is None:
        kept = first.kept(table) if hasattr(first, "kept") else np.ones(len(table), bool)
    fitted = kept if len(last.labels_) == len(table) else slice(None)
    added = build_result_columns(table, kept, last.labels_[fitted], last.memberships_[fitted])
    return join_columns(table, added)


def build_result_columns(
    table: pd.DataFrame,
    kept: Bools,
    labels: Ints,
    memberships: Floats,
    others: Mapping[str, ExtensionArray] | None = None,
) -> pd.DataFrame:
    """Return `cluster`, the `others` and the memberships, from their values for the kept rows."""
    columns = {"cluster": pd.array(labels, "Int64")}
    columns |= others or {}
    columns |= {f"membership_{j}": column for j, column in enumerate(memberships.T)}
    suffixes = (f"_{n}" if n > 1 else "" for n in range(1, table.shape[1] + 2))
    suffix = next(each for each in suffixes if not any(name + each in table for name in columns))
    added = pd.DataFrame(columns, np.flatnonzero(kept), copy=False).reindex(range(len(table)))
    return added.set_axis(table.index).add_suffix(suffix)


def join_columns(table: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Return both side by side, with the table's record of its hidden columns."""
    joined = pd.concat([table, added], axis=1)
    if hidden := table.attrs.get("hidden_columns"):
        joined.attrs["hidden_columns"] = hidden
    return joined
