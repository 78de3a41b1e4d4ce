"""Rows that summarize other rows, such as a total or a mean."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from fuzzynb.preprocessing import cells

STATISTICS = {  # the labels for each method of a DataFrame
    "sum": r"(sub|grand )?totals?|sum(me|a)?|gesamt|somme",
    "mean": r"mean|average|avg|mittelwert|moyenne|media",
    "std": r"sd|s\.d\.|std?\.? ?dev\.?|std|standard deviation",
    "sem": r"se|sem|standard error",
    "count": r"n|count",
    **{name: rf"{name}(imum|iance)?" for name in ("median", "min", "max", "var")},
}
_ALTERNATIVES = "|".join(f"(?P<{name}>{labels})" for name, labels in STATISTICS.items())
SUMMARY_LABEL = re.compile(rf"(?:^| )(?:{_ALTERNATIVES})(?: \D.{{0,12}}|:)?$", re.IGNORECASE)
MAX_SUMMARY_ROWS = 1000


def find_summary_rows(frame: pd.DataFrame, decimal: str) -> dict[int, str]:
    """Return the label of each row that holds, in all its numeric cells, the statistic that it
    names, of all the rows above or of those since the last summary.

    Data has such labels too, as in "16 min", and a few hold by chance. So a statistic counts only
    if it labels under half the rows, and holds in at least half of those.
    """
    texts = frame.select_dtypes(object)
    labelled = (j for j in texts if any(map(SUMMARY_LABEL.search, texts[j].iloc[-20:].dropna())))
    if (label_column := next(labelled, None)) is None:
        return {}
    labels = texts[label_column].dropna()
    matches = ((row, SUMMARY_LABEL.search(label)) for row, label in labels.items())
    statistics = {row: str(match.lastgroup) for row, match in matches if match}
    counts = Counter(statistics.values())
    rows = [row for row, name in statistics.items() if 2 * counts[name] < len(frame)]
    rows = rows[-MAX_SUMMARY_ROWS:]

    values = _parse_numeric_columns(frame.drop(columns=label_column), decimal)
    group_start = 0
    verified = []
    for row in rows:
        written = values.loc[row].dropna()
        ranges = (values.loc[start : row - 1, written.index] for start in {0, group_start})
        if any(_is_statistic(written, above, statistics[row]) for above in ranges):
            verified.append(row)
            values.loc[row] = np.nan
            group_start = row + 1
    tested = Counter(statistics[row] for row in rows)
    passed = Counter(statistics[row] for row in verified)
    return {r: labels[r] for r in verified if tested[statistics[r]] <= 2 * passed[statistics[r]]}


def _parse_numeric_columns(frame: pd.DataFrame, decimal: str) -> pd.DataFrame:
    columns = {}
    for j, column in frame.select_dtypes(exclude="datetime").items():
        numbers = cells.parse_numbers(column, decimal) if column.dtype == object else column
        if numbers is not None:
            columns[j] = numbers
    return pd.DataFrame(columns, frame.index, dtype=float)


def _is_statistic(written: pd.Series, above: pd.DataFrame, statistic: str) -> bool:
    """Return True if every written value is the statistic of its column, up to rounding."""
    if len(above) < 2 or written.empty:
        return False
    expected = [above.agg(statistic)]
    if statistic in ("std", "var"):
        expected.append(above.agg(statistic, ddof=0))
    # The summary is rounded, and may have been computed before the data was.
    error_count = np.sqrt(above.count()) if statistic == "sum" else 1
    resolutions = above.iloc[-20:].map(_get_resolution).min()
    tolerance = (written.map(_get_resolution) + error_count * resolutions) / 2
    if statistic in ("min", "max", "count"):
        tolerance = written.map(_get_resolution).clip(upper=resolutions) / 2
    tolerance += 1e-9 * abs(written)
    return any((abs(written - values) <= tolerance).all() for values in expected)


def _get_resolution(value: float) -> float:
    """Return the value of the last digit that is written: 0.01 for 2.25, and 1 for 30."""
    return 10.0 ** -len(np.format_float_positional(value, trim="-").partition(".")[2])
