"""Marks that many scenes share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from fuzzynb.checks import Floats, Ints
from fuzzynb.plot import style
from fuzzynb.plot.projection import Projection
from fuzzynb.plot.scene import Labels, Mark, Markers, Paths, Points

_ANGLES = np.linspace(0, 2 * np.pi, 49)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def build_points(
    xy: Floats, styles: Ints, colors: Floats | None = None, opacity: Any = 0.9
) -> Points:
    """Points in their clusters' shapes. The more there are, the smaller they get."""
    if colors is None:
        colors = style.fade_colors(styles, np.ones(len(xy)))
    size = float(np.clip(14 * max(len(xy), 1) ** -0.25, 1.4, 7))
    return Points(xy, style.to_rgba(colors, opacity), styles % len(style.SHAPES), size)


def build_grey_points(xy: Floats, opacity: float = 0.8) -> Points:
    styles = np.zeros(len(xy), dtype=np.intp)
    return build_points(xy, styles, style.fade_colors(styles, np.zeros(len(xy))), opacity)


def build_symbols(
    xy: Floats, styles: Sequence[int] | Ints, size: float = 7, **options: Any
) -> Markers:
    colors, shapes = map(style.get_color, styles), map(style.get_shape, styles)
    return Markers(xy, list(colors), list(shapes), size, **options)


def build_center_marks(projection: Projection, xy: Floats, styles: Ints) -> list[Mark]:
    """Cluster centres, numbered as in the model's labels while the numbers fit.

    Centres that all but coincide on the page share one label.
    """
    if len(xy) > 12:
        return [build_symbols(xy, styles, 5)]
    positions = projection.build_panel("", []).to_fractions(xy)
    first = (cdist(positions, positions) <= 0.02).argmax(axis=1)
    texts = [", ".join(map(str, np.flatnonzero(first == j))) for j in np.unique(first)]
    return [build_symbols(xy, styles), Labels(xy[np.unique(first)], texts, (9, 11), "left")]


def build_dots(
    xy: ArrayLike, color: str = "ink", size: float = 3.5, hollow: bool = False
) -> Markers:
    positions = np.asarray(xy, dtype=float).reshape(-1, 2)
    return Markers(
        positions, [color] * len(positions), [style.CIRCLE] * len(positions), size, hollow
    )


def build_ring(xy: ArrayLike) -> Markers:
    """The mark of a selected position."""
    return build_dots(xy, size=9, hollow=True)


def build_label(
    xy: ArrayLike, text: str, offset: tuple[float, float] = (0, 0), **options: Any
) -> Labels:
    return Labels(np.array([xy], dtype=float), [text], offset, **options)


def build_curve(x: ArrayLike, y: ArrayLike, color: str = "ink", **options: Any) -> Paths:
    return Paths(np.column_stack([x, y]).astype(float)[None], color, **options)


def compute_segments(starts: ArrayLike, ends: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(np.atleast_2d(starts), np.atleast_2d(ends)), axis=1)


def compute_arrows(starts: Floats, ends: Floats, head: float) -> Floats:
    """Segments that end in an arrowhead at most `head` long."""
    back = (starts - ends) @ np.array([1, 1j])
    back *= np.minimum(0.4, head / np.maximum(np.abs(back), np.finfo(float).tiny))
    left, right = (
        ends + np.column_stack([barb.real, barb.imag])
        for barb in (back * np.exp(0.45j), back * np.exp(-0.45j))
    )
    return np.stack([starts, ends, left, ends, right], axis=1)


def compute_outlines(centers: Floats, shapes: Floats) -> Floats:
    """The ellipses (x − c)ᵀ M⁻¹ (x − c) = 1, for 2 × 2 matrices M in `shapes`."""
    variances, axes = np.linalg.eigh(shapes)
    radii = np.sqrt(np.maximum(variances, 0))
    return centers[:, None] + _CIRCLE @ (axes * radii[:, None]).mT


def build_colored_paths(xy: Floats, styles: Ints, **options: Any) -> list[Mark]:
    """Curves in their clusters' colours."""
    hues = styles % len(style.COLORS)
    return [Paths(xy[hues == hue], style.get_color(hue), **options) for hue in np.unique(hues)]


def compute_bars(x: ArrayLike, heights: ArrayLike, width: float = 0.7) -> Floats:
    xs = np.add.outer(np.asarray(x), np.array([-0.5, -0.5, 0.5, 0.5]) * width)
    return np.stack([xs, np.outer(np.asarray(heights), [0, 1, 1, 0])], axis=-1)
