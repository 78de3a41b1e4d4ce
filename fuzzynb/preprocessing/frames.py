"""Conversion of in-memory data to a DataFrame, and lists of its column names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from fuzzynb.fuzzy import FuzzyArray

FuzzyGroup = tuple[Any, ...]  # a shape's name, then the columns that hold its parameters
MAX_LISTED_NAMES = 12


def join_names(names: Sequence[Any]) -> str:
    """Return the first few names, and how many more there are."""
    listed = ", ".join(map(str, names[:MAX_LISTED_NAMES]))
    surplus = len(names) - MAX_LISTED_NAMES
    return f"{listed}, and {surplus:,} more" if surplus > 0 else listed


def is_frame(data: object) -> bool:
    """Return True for a DataFrame or Series of pandas, polars or a similar library."""
    return isinstance(data, pd.DataFrame | pd.Series) or hasattr(data, "to_pandas")


def to_frame(data: Any) -> pd.DataFrame:
    """Return a table, a Series or a 2-D array as a DataFrame, without copying where possible."""
    if issparse(data):
        raise TypeError("Sparse input is not supported. Pass X.toarray().")
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "iter_columns"):  # polars, whose own to_pandas needs pyarrow
        return pd.DataFrame({column.name: column.to_numpy() for column in data.iter_columns()})
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if hasattr(data, "__array__") and not isinstance(data, pd.DataFrame):
        data = np.asanyarray(data)
    return data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)


def validate_table(data: Any) -> pd.DataFrame:
    """Return the data as a 2-D DataFrame that has rows, and unique column names."""
    table = to_frame(data)
    if not len(table):
        raise ValueError("The table has no rows.")
    if not is_frame(data) and not isinstance(data, dict) and table.shape[1] < 2:
        check_array(data, dtype=None, ensure_all_finite=False)  # rejects a 1-D array
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise ValueError(f"Two columns are named {name!r}. Rename one.")
    if any(dtype.kind == "c" for dtype in table.dtypes):
        raise ValueError("Complex data not supported: the table must hold real numbers.")
    return table


def as_table(data: Any) -> tuple[pd.DataFrame, list[FuzzyGroup]]:
    """Any data as a table, with a column for each parameter of a fuzzy number.

    Parameters
    ----------
    data : array, DataFrame or FuzzyArray

    Returns
    -------
    table : DataFrame
    groups : list of tuples
        The columns that form fuzzy numbers, as `Preparation` takes them.

    Examples
    --------
    >>> table, groups = fz.data.as_table(fz.FuzzyArray.normal(170, 2, names="height"))
    >>> groups
    [('normal', 'height mu', 'height sigma')]
    """
    if is_frame(data):
        return to_frame(data).copy(), []
    if not isinstance(data, FuzzyArray):
        return to_frame(data).rename(columns=_name_position).copy(), []
    parts = [
        pd.DataFrame(data.parameters(index)).add_prefix(f"{name} ")
        for index, name in enumerate(data.names)
    ]
    groups = [(kind, *part.columns) for kind, part in zip(data.kinds, parts, strict=True)]
    return pd.concat(parts, axis=1), groups


def _name_position(column: Any) -> Any:
    return f"x{column}" if isinstance(column, int) else column
