"""Columns that form a fuzzy number: a position, which is scaled as any column, and its widths."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np

from fuzzynb.checks import Floats, require_choice
from fuzzynb.fuzzy import SHAPES, FuzzyArray
from fuzzynb.preprocessing.frames import FuzzyGroup


@dataclass(frozen=True)
class FuzzyFeature:
    """In its methods, `parameters` has shape (n_rows, n_parameters), with NaN where missing."""

    kind: str
    columns: tuple[Hashable, ...]

    @classmethod
    def from_group(cls, group: FuzzyGroup) -> Self:
        kind, *columns = group
        return cls(require_choice("kind", kind, SHAPES), tuple(columns))

    @property
    def name(self) -> str:
        return f"{self.kind}({', '.join(map(str, self.columns))})"

    @property
    def has_corners(self) -> bool:
        """Whether the parameters are ordered corners, and not a centre and a width."""
        return bool(SHAPES[self.kind].corners)

    def compute_positions(self, parameters: Floats) -> Floats:
        """Return the middle of each number's core. Invalid parameters raise a ValueError."""
        is_valid = np.isfinite(parameters).all(axis=1, keepdims=True)
        centers = self._build(np.where(is_valid, parameters, 0)).centers[:, 0]
        return centers if self.has_corners else parameters[:, 0]

    def build_scaled(self, parameters: Floats, positions: Floats, spread: float) -> FuzzyArray:
        """Return the numbers at new `positions`, with their widths divided by `spread`."""
        if self.has_corners:
            offsets = parameters - self.compute_positions(parameters)[:, None]
            return self._build(positions[:, None] + offsets / spread)
        return self._build(np.column_stack([positions, parameters[:, 1] / spread]))

    def _build(self, parameters: Floats) -> FuzzyArray:
        return FuzzyArray.of(self.kind, *parameters.T, names=self.name)
