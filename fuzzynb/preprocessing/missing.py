"""Missing-value codes: applying those that the user names, and finding candidates to offer."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fuzzynb.checks import Floats
from fuzzynb.preprocessing import cells
from fuzzynb.preprocessing.frames import join_names

# Codes for every column, or for each column by name, as in `na_values` of pandas.
MissingValues = Sequence[Any] | Mapping[Hashable, Sequence[Any]]

CONVENTIONAL_CODE = re.compile(r"-?(9+[6-9]|7{2,}|8{2,}|[89]|inf)(\.(9+|25))?|-[17]")
MAX_CANDIDATES = 5  # at each end of a column, or among its words
MAX_SCALE_LEVELS = 15  # of a rating scale, the only place where 9 or 88 is a likely code
MIN_SEPARATION = 0.25  # between a candidate and the other values, as a fraction of their range


def get_column_codes(missing_values: MissingValues, name: Hashable) -> tuple[Any, ...]:
    """Return the codes that apply to one column."""
    codes = missing_values.get(name, ()) if isinstance(missing_values, Mapping) else missing_values
    return tuple(codes) if pd.api.types.is_list_like(codes) else (codes,)


def validate_missing_values(missing_values: MissingValues, table: pd.DataFrame) -> None:
    """Reject codes for a column that the table does not have."""
    for name in missing_values if isinstance(missing_values, Mapping) else ():
        if name not in table:
            raise ValueError(f"missing_values names the column {name!r}, which the table lacks.")


def get_codes_by_column(
    missing_values: MissingValues, names: Iterable[Hashable]
) -> dict[Hashable, list[Any]]:
    """Return the codes of each column that has any."""
    codes = {name: list(get_column_codes(missing_values, name)) for name in names}
    return {name: each for name, each in codes.items() if each}


def mask_codes(values: Floats, codes: Sequence[Any]) -> Floats:
    """Return the values with NaN for each numeric code. The code "99" counts as 99."""
    numbers = pd.to_numeric(pd.Series(codes, dtype=object), errors="coerce") if codes else ()
    return np.where(np.isin(values, numbers), np.nan, values) if codes else values


def find_candidate_numbers(values: Floats) -> list[float]:
    """Return the conventional codes, such as 99 and −999, that lie apart from the other values."""
    extremes = np.fmin.reduce(values), np.fmax.reduce(values)
    if not any(map(_is_conventional, extremes)):
        return []
    distinct = np.unique(values[~np.isnan(values)])
    start = _count_leading_codes(distinct)
    stop = len(distinct) - _count_leading_codes(distinct[::-1])
    if stop - start < 2:
        return [float(value) for value in distinct if np.isinf(value)]
    lowest = distinct[start]
    threshold = max(MIN_SEPARATION * (distinct[stop - 1] - lowest), 1)
    is_sign_code = start and distinct[start - 1] < 0 <= lowest  # as −1 is among counts
    while start and not is_sign_code and distinct[start] - distinct[start - 1] <= threshold:
        start -= 1
    while stop < len(distinct) and distinct[stop] - distinct[stop - 1] <= threshold:
        stop += 1
    candidates = [*distinct[:start].tolist(), *distinct[stop:].tolist()]
    if len(distinct) > min(MAX_SCALE_LEVELS, len(values) / 2):
        candidates = [value for value in candidates if not 0 < value < 90]
    return [int(value) if value.is_integer() else value for value in candidates]


def _count_leading_codes(values: Floats) -> int:
    flags = [*map(_is_conventional, values[:MAX_CANDIDATES]), False]
    return flags.index(False)


def _is_conventional(value: float) -> bool:
    return bool(CONVENTIONAL_CODE.fullmatch(cells.format_cell(value)))


def format_codes(codes: Sequence[Any]) -> str:
    """Return codes as a phrase, such as "98 and 99"."""
    *others, last = (repr(code[:40]) if isinstance(code, str) else str(code) for code in codes)
    return f"{', '.join(others)} and {last}" if others else last


def list_codes(codes_by_column: Mapping[Hashable, Sequence[Any]]) -> str:
    """Return a phrase such as "98 and 99 in q1, q2; 'ND' in lead"."""
    columns_by_codes: dict[str, list[str]] = {}
    for name, codes in codes_by_column.items():
        columns_by_codes.setdefault(format_codes(codes), []).append(str(name))
    return "; ".join(f"{codes} in {join_names(names)}" for codes, names in columns_by_codes.items())


def describe_candidates(candidates: Mapping[Hashable, Sequence[Any]]) -> str:
    return f"These values may be codes for missing data: {list_codes(candidates)}."
