"""A picture as plain data. The canvas and matplotlib both paint exactly this.

Positions are in the data's units and sizes in CSS pixels. A colour is "#rrggbb", or one of
"ink", "muted" and "paper", which follow the light or dark theme.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fuzzynb.checks import Floats, Ints
from fuzzynb.plot.axis import Axis

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Points:
    """Any number of points, with an RGBA colour and a shape for each point."""

    xy: Floats
    colors: Pixels
    shapes: Ints
    size: float


@dataclass(frozen=True)
class Markers:
    """A few outlined symbols, such as centres."""

    xy: Floats
    colors: Sequence[str]
    shapes: Sequence[int]
    size: float = 7.0
    hollow: bool = False


@dataclass(frozen=True)
class Paths:
    """Curves of equal length, shape (curves, vertices, 2). `fill` is the inside's opacity."""

    xy: Floats
    color: str = "ink"
    width: float = 1.5
    opacity: float = 1.0
    fill: float = 0.0
    dashed: bool = False


@dataclass(frozen=True)
class Labels:
    """Texts at positions, moved by `offset` pixels (right, up)."""

    xy: Floats
    texts: Sequence[str]
    offset: tuple[float, float] = (0, 0)
    align: str = "center"
    color: str = "ink"


@dataclass(frozen=True)
class Raster:
    """An RGBA image, top row first, that covers its panel."""

    pixels: Pixels


Mark = Points | Markers | Paths | Labels | Raster


@dataclass(frozen=True)
class LegendEntry:
    """One entry of a legend: a symbol, or a line if it has no shape."""

    text: str
    color: str
    shape: int | None = None
    dashed: bool = False


@dataclass(frozen=True)
class Panel:
    """One pair of axes. Without an `aspect` (width / height) it takes the height that is left."""

    name: str
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    aspect: float | None = None
    legend: Sequence[LegendEntry] = ()
    handles: dict[str, Floats] = field(default_factory=dict)
    clickable: bool = False
    drawable: bool = False

    def to_fractions(self, xy: Floats) -> Floats:
        """Positions as fractions of the panel's width and height."""
        return (xy - (self.x.low, self.y.low)) / (self.x.span, self.y.span)

    def from_fractions(self, fractions: Floats) -> Floats:
        return fractions * (self.x.span, self.y.span) + (self.x.low, self.y.low)

    def find_nearest(self, candidates: Floats, position: Floats) -> tuple[int, float]:
        """Return the candidate nearest on screen, and its distance as a fraction of the panel."""
        distances = np.linalg.norm(
            self.to_fractions(candidates) - self.to_fractions(position), axis=1
        )
        return int(distances.argmin()), float(distances.min())


@dataclass(frozen=True)
class Readout:
    """A labelled value under the panels. With `passed` it is the result of a test."""

    label: str
    value: str
    passed: bool | None = None

    @property
    def sign(self) -> str:
        return "" if self.passed is None else "✓ " if self.passed else "✗ "


@dataclass(frozen=True)
class Scene:
    """Columns of panels, with a description in words and a note on what was clicked."""

    columns: Sequence[Sequence[Panel]]
    widths: Sequence[float]
    description: str = ""
    readouts: Sequence[Readout] = ()
    note: str = ""

    @classmethod
    def row(cls, *panels: Panel) -> Self:
        return cls([[panel] for panel in panels], [1] * len(panels))

    def get_panel(self, name: str) -> Panel:
        return {panel.name: panel for column in self.columns for panel in column}[name]
