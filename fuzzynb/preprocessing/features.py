"""The selected columns of a table as one array of features, in the table's own units."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from fuzzynb.checks import Bools, Floats
from fuzzynb.preprocessing.frames import FuzzyGroup
from fuzzynb.preprocessing.groups import FuzzyFeature
from fuzzynb.preprocessing.missing import MissingValues, get_column_codes
from fuzzynb.preprocessing.schema import ColumnSchema


class TableSchema:
    """The features are the position of each fuzzy group, and then each plain column, or each
    category of one. `sources` has the same entry for the features of one column."""

    def __init__(
        self,
        table: pd.DataFrame,
        plain_columns: list[Hashable],
        groups: Sequence[FuzzyGroup],
        missing_values: MissingValues,
    ) -> None:
        self.plain_columns = plain_columns
        self.groups = list(map(FuzzyFeature.from_group, groups))
        grouped = [name for group in self.groups for name in group.columns]
        self.columns = {
            name: ColumnSchema.infer(table, name, get_column_codes(missing_values, name))
            for name in [*plain_columns, *grouped]
        }
        self.plain_names = self.get_feature_names(plain_columns)
        self.names = [*(group.columns[0] for group in self.groups), *self.plain_names]
        self._first_indices = {name: j for j, name in reversed(list(enumerate(self.names)))}
        widths = [1] * len(groups) + [len(self.columns[n].feature_names) for n in plain_columns]
        self.sources = np.arange(len(widths)).repeat(widths)

    def get_feature_names(self, columns: Sequence[Hashable]) -> list[Hashable]:
        return [feature for name in columns for feature in self.columns[name].feature_names]

    def find_feature(self, column: Hashable) -> int | None:
        """Return the index of a column's first feature, or None for a fuzzy number's width."""
        return self._first_indices.get(self.columns[column].feature_names[0])

    def parse_columns(self, table: pd.DataFrame, columns: Sequence[Hashable]) -> Floats:
        values = np.empty((len(table), len(self.get_feature_names(columns))), order="F")
        for j, x in enumerate(x for name in columns for x in self.columns[name].parse(table)):
            values[:, j] = x
        return values

    def parse_features(self, table: pd.DataFrame, can_impute: bool) -> tuple[Floats, Bools]:
        """Return the features, and the rows that can be clustered."""
        values = self.parse_columns(table, self.plain_columns)
        parameters = [self.parse_columns(table, group.columns) for group in self.groups]
        has_value = ~np.isnan(values).all(axis=1)
        kept = _find_usable_rows(values, can_impute)
        for group, part in zip(self.groups, parameters, strict=True):
            has_value |= ~np.isnan(part[:, 0])
            # An imputed corner could fall out of order.
            kept &= _find_usable_rows(part, can_impute and not group.has_corners)
        kept &= has_value
        if self.groups:
            masked = (np.where(kept[:, None], part, np.nan) for part in parameters)
            positions = map(FuzzyFeature.compute_positions, self.groups, masked)
            values = np.column_stack([*positions, values])
        return values, kept


def _find_usable_rows(values: Floats, can_impute: bool) -> Bools:
    return np.asarray((~np.isinf(values) if can_impute else np.isfinite(values)).all(axis=1))
