"""The role of each column. It follows from the values, and a name only decides between roles
that fit the same values."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2

from fuzzynb.checks import Floats
from fuzzynb.preprocessing import cells
from fuzzynb.preprocessing.missing import (
    MAX_CANDIDATES,
    MissingValues,
    find_candidate_numbers,
    get_column_codes,
)
from fuzzynb.preprocessing.schema import (
    MAX_CATEGORIES,
    NotNumericError,
    TextColumnError,
    parse_column,
)

MIN_ID_COUNT = 10  # rows, below which whole numbers may all rise by chance
TEST_SAMPLE_SIZE = 2_000  # rows on which discrete columns are tested for dependence
SIGNIFICANCE_LEVEL = 0.002  # of the tests on one column, after Bonferroni's correction

# Names that decide between a measurement and another role.
IDENTIFIER_NAME = re.compile(r"(.+ )?id|id .+|(\w+ )?code")
LABEL_NAME = re.compile(
    r"(\w+ )?(labels?|class|target|species|cluster|group|category|diagnosis|outcome|type|kind"
    r"|variety|cultivar|truth)( id| no| number| code)?|y true"
)
UNNAMED = re.compile(r"(column |x)?\d+|y")
ERROR_NAME = re.compile(r"(.+?) (std err|standard error|err|error|se|sem|sd|uncertainty)")
NAME_WITH_UNIT = re.compile(r"(.*?)\s*(?:[(\[]([^()\[\]]*)[)\]])?", re.DOTALL)
RESULT_NAME = re.compile(r"(?:cluster|cluster_name|outlier|membership_\d+)(_\d+|)")
RESULT_REASON = "result of an earlier clustering"


class Role(Enum):
    MEASUREMENT = auto()
    CATEGORY = auto()
    LABEL = auto()  # known classes
    ERROR_BAR = auto()
    IDENTIFIER = auto()
    TEXT = auto()
    HIDDEN = auto()  # in the workbook
    UNUSED = auto()


@dataclass
class ColumnProfile:
    """A column's role, with the `reason` why it is not clustered if it is no measurement."""

    role: Role
    reason: str = ""
    values: Floats | None = None  # if it is numeric
    candidate_codes: list[Any] = field(default_factory=list)
    error_of: Hashable | None = None  # the measurement that an error bar belongs to

    def assign_role(self, role: Role, reason: str) -> None:
        self.role = role
        self.reason = reason


Profiles = dict[Hashable, ColumnProfile]


def infer_roles(table: pd.DataFrame, missing_values: MissingValues = ()) -> Profiles:
    """Profile each column alone, then revise the roles that depend on the other columns."""
    profiles = {
        name: profile_column(table, name, get_column_codes(missing_values, name)) for name in table
    }
    _mark_results(profiles)
    _mark_row_ids(profiles)
    _mark_error_bars(profiles)
    _mark_labels(profiles, table)
    _mark_discrete_columns(profiles)
    return profiles


def select_names(profiles: Profiles, *roles: Role) -> list[Hashable]:
    """Return the names of the columns that have one of the roles."""
    return [name for name, profile in profiles.items() if profile.role in roles]


def profile_column(table: pd.DataFrame, name: Hashable, codes: tuple[Any, ...]) -> ColumnProfile:
    """Return the role that a column's own values give it."""
    if name in table.attrs.get("hidden_columns", ()):
        return ColumnProfile(Role.HIDDEN, "hidden in the workbook")
    column = table[name]
    sample = cells.sample_cells(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _profile_text(sample)
    if code_type := cells.infer_code_type(name, sample):
        return ColumnProfile(
            Role.IDENTIFIER if code_type == "identifier" else Role.UNUSED, code_type
        )
    try:
        values = parse_column(column, table.attrs.get("decimal"), codes).values
    except TextColumnError:
        return _profile_text(sample)
    except NotNumericError as error:
        words = list(error.words) if len(error.words) <= MAX_CANDIDATES else []
        return ColumnProfile(Role.UNUSED, str(error), candidate_codes=words)

    observed = values[~np.isnan(values)]
    if not len(observed):
        return ColumnProfile(Role.UNUSED, "empty", values)
    if len(values) > 1 and observed.min() == observed.max():
        return ColumnProfile(Role.UNUSED, "constant", values)
    if _is_whole(observed) and IDENTIFIER_NAME.fullmatch(cells.normalize_name(name)):
        return ColumnProfile(Role.IDENTIFIER, "identifier", values)
    if 2 * len(observed) < len(values):
        reason = f"missing in {len(values) - len(observed):,} of {len(values):,} rows"
        return ColumnProfile(Role.UNUSED, reason, values)
    return ColumnProfile(Role.MEASUREMENT, "", values, find_candidate_numbers(observed))


def _profile_text(sample: list[str]) -> ColumnProfile:
    return ColumnProfile(Role.CATEGORY if _has_classes(sample) else Role.TEXT, "text")


def _has_classes(sample: list[str]) -> bool:
    """Return True if a few short values recur in a sample of cells."""
    is_short = 2 * sum(len(cell.split()) > 3 for cell in sample) < len(sample)
    return is_short and 2 <= len(set(sample)) <= min(MAX_CATEGORIES, len(sample) / 2)


def _is_whole(values: Floats) -> bool:
    # The first few values settle most columns.
    return all(np.array_equal(x, x.round(), equal_nan=True) for x in (values[:50], values))


def _get_measurements(profiles: Profiles) -> dict[Hashable, Floats]:
    return {
        name: profile.values
        for name, profile in profiles.items()
        if profile.role is Role.MEASUREMENT and profile.values is not None
    }


def _mark_results(profiles: Profiles) -> None:
    """Mark the columns that a download added, by their values or else by their names."""
    columns = list(profiles.values())
    for start in range(len(columns)):
        for profile in columns[start : _find_results_end(columns, start)]:
            profile.assign_role(Role.UNUSED, RESULT_REASON)
    for name, profile in profiles.items():
        match = RESULT_NAME.fullmatch(str(name))
        if match and _is_fraction(profiles.get(f"membership_0{match[1]}")):
            profile.assign_role(Role.UNUSED, RESULT_REASON)


def _find_results_end(columns: list[ColumnProfile], start: int) -> int:
    """If column `start` is the argmax of memberships that follow it, return the index after them.
    The outlier flag lies in between, and perhaps a name. Otherwise return `start`."""
    labels = columns[start].values
    if labels is None or not _is_whole(labels):
        return start
    rows = np.flatnonzero(np.isfinite(labels))[:TEST_SAMPLE_SIZE]
    k = int(labels[rows].max(initial=0)) + 1
    for first in (start + 2, start + 3) if len(rows) >= MIN_ID_COUNT and k > 1 else ():
        block = columns[first : first + k]
        if len(block) == k and all(map(_is_fraction, block)):
            memberships = np.array([np.asarray(column.values)[rows] for column in block])
            is_partition = np.allclose(memberships.sum(axis=0), 1, atol=0.01)
            if is_partition and np.mean(memberships.argmax(axis=0) == labels[rows]) > 0.99:
                return first + k
    return start


def _is_fraction(profile: ColumnProfile | None) -> bool:
    values = profile.values if profile else None
    return values is not None and not np.any((values < 0) | (values > 1))


def _mark_row_ids(profiles: Profiles) -> None:
    """Mark row counters in any order, and the first column of strictly rising whole numbers."""
    has_id = False
    for name, values in _get_measurements(profiles).items():
        if not _is_whole(values):
            continue
        if len(select_names(profiles, Role.MEASUREMENT, Role.CATEGORY)) == 1:
            return
        values = values[np.isfinite(values)]
        if len(values) >= 5 and np.ptp(values) + 1 == len(values) == len(pd.unique(values)):
            profiles[name].assign_role(Role.IDENTIFIER, "row counter")
            has_id = True
        elif not has_id and _is_rising_id(values):
            profiles[name].assign_role(Role.IDENTIFIER, "identifier: rising whole numbers")
            has_id = True


def _is_rising_id(values: Floats) -> bool:
    """Return True for strictly rising whole numbers, unless they look like a sorted measurement:
    too sparse for ties to be expected, and with a gap too wide for evenly spread numbers."""
    steps = np.diff(values)
    if len(values) < MIN_ID_COUNT or steps.min() <= 0:
        return False
    expected_ties = len(values) / (2 * np.median(steps))
    gap_p_value = len(steps) * np.exp(-steps.max() / steps.mean())
    return bool(expected_ties > 3 or gap_p_value > SIGNIFICANCE_LEVEL)


def _mark_error_bars(profiles: Profiles) -> None:
    """Mark each non-negative column that is named as the error of a measurement."""
    names = {name: _split_unit(name) for name in profiles}
    means = {
        re.sub(r"^mean | mean$", "", names[name][0]): name
        for name, profile in profiles.items()
        if profile.role is Role.MEASUREMENT or profile.candidate_codes
    }
    for name, profile in profiles.items():
        words, unit = names[name]
        match = ERROR_NAME.fullmatch(words)
        values = profile.values
        if not match or match[1] not in means or values is None or not np.fmin.reduce(values) >= 0:
            continue
        mean = means.pop(match[1])
        if unit in (None, names[mean][1]):
            profile.assign_role(Role.ERROR_BAR, f"error bars of {mean!r}")
            profile.error_of = mean
        else:
            profile.assign_role(Role.UNUSED, f"error bars of {mean!r}, but in another unit")


def _split_unit(name: Hashable) -> tuple[str, str | None]:
    """Return the words and the unit of a name such as "mass_err (kg)"."""
    match = NAME_WITH_UNIT.fullmatch(str(name))
    assert match is not None
    return cells.normalize_name(match[1]), match[2]


def _mark_labels(profiles: Profiles, table: pd.DataFrame) -> None:
    """Mark known classes: class codes or categories that are named so, or else unnamed class codes
    after columns of decimals, or else the last category of a mostly numeric table."""
    measurements = _get_measurements(profiles)
    categories = select_names(profiles, Role.CATEGORY)
    candidates = select_names(profiles, Role.MEASUREMENT, Role.CATEGORY, Role.IDENTIFIER)
    whole = [name for name, values in measurements.items() if _is_whole(values)]

    def holds_classes(name: Hashable) -> bool:
        if name in measurements and not (name in whole and _is_class_code(measurements[name])):
            return False
        return _has_classes(cells.sample_cells(table[name]))

    labels = [name for name in candidates if LABEL_NAME.fullmatch(cells.normalize_name(name))]
    labels = list(filter(holds_classes, labels))
    last = table.columns[-1]
    is_unnamed = last in whole and UNNAMED.fullmatch(cells.normalize_name(last))
    if not labels and is_unnamed and 2 * len(whole) < len(measurements) and holds_classes(last):
        labels = [last]
    if not labels and len(categories) <= len(measurements):
        labels = categories[-1:]
    if {*measurements, *categories} - set(labels):
        for name in labels:
            profiles[name].assign_role(Role.LABEL, "looks like a label")


def _is_class_code(values: Floats) -> bool:
    """Return True for whole numbers that number some classes, such as 0 to 9, or 2 and 4."""
    distinct = np.unique(values[~np.isnan(values)])
    return distinct[-1] - distinct[0] <= max(len(distinct), 2)


def _mark_discrete_columns(profiles: Profiles) -> None:
    """Exclude columns of a few values that would cut every cluster into as many slices.

    Beside continuous columns, such a column stays only if another column depends on it (by the
    Kruskal-Wallis statistic), and if it has over three values or discrete columns are the majority.
    """
    measurements = _get_measurements(profiles)
    sample = {name: x[:: len(x) // TEST_SAMPLE_SIZE + 1] for name, x in measurements.items()}
    level_counts = {name: len(np.unique(x[~np.isnan(x)])) for name, x in sample.items()}
    discrete = [
        name
        for name, count in level_counts.items()
        if 3 * count <= len(sample[name]) and (count <= 5 or _is_rating(measurements[name]))
    ]
    if len(discrete) in (0, len(measurements)):
        return
    ranks = pd.DataFrame(sample).rank(pct=True)
    scores = ((ranks - ranks.mean()) / ranks.std()).fillna(0).iloc[:, :50]
    for name in discrete:
        count = level_counts[name]
        groups = scores.drop(columns=name, errors="ignore").groupby(ranks[name])
        statistics = (groups.sum() ** 2).div(groups.size(), axis=0).sum()
        p_value = chi2.sf(statistics.max(), count - 1) * len(statistics)
        if not p_value < SIGNIFICANCE_LEVEL:
            reason = f"{count} values, unrelated to the other columns"
            profiles[name].assign_role(Role.UNUSED, reason)
        elif count <= 3 and 2 * len(discrete) < len(measurements):
            profiles[name].assign_role(Role.UNUSED, f"{count} values, like a category")


def _is_rating(values: Floats) -> bool:
    return _is_whole(values) and bool(np.nanmax(values) - np.nanmin(values) <= 10)


def find_id_column(table: pd.DataFrame) -> Hashable | None:
    """Return the first column whose values name the rows: unique identifiers or short text."""
    head = table.iloc[:1000, :10]
    for name in select_names(infer_roles(head), Role.IDENTIFIER, Role.TEXT):
        column = head[name]
        if column.is_unique and column.notna().all() and column.astype(str).str.len().max() <= 40:
            return name
    return None


def find_category_columns(table: pd.DataFrame) -> list[Hashable]:
    """Return the visible columns in which a few values recur."""
    sample = table.iloc[:: len(table) // TEST_SAMPLE_SIZE + 1, :200]
    counts = (
        sample.astype(str)
        .nunique()
        .drop(list(table.attrs.get("hidden_columns", ())), errors="ignore")
    )
    return list(counts.index[(counts > 1) & (counts <= min(MAX_CATEGORIES // 2, len(table) / 2))])
