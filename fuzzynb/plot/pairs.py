"""Two clusters on a fixed plane, for the merging criteria."""

from collections.abc import Sequence

import numpy as np

from fuzzynb.checks import Floats
from fuzzynb.plot import marks, style
from fuzzynb.plot.axis import Axis
from fuzzynb.plot.projection import ASPECT, compute_axes
from fuzzynb.plot.scene import LegendEntry, Mark, Panel, Paths

PAIR_STYLES = np.array([0, 1])


def build_plane_panel(
    title: str, layers: Sequence[Mark], handles: dict[str, Floats], legend: Sequence[LegendEntry]
) -> Panel:
    x, y = compute_axes(np.array([[-6.3, -4.5], [6.3, 4.5]]))
    return Panel("data", title, x, y, layers, ASPECT, legend, handles)


def build_pair_marks(clouds: Sequence[Floats], outlines: Floats, centers: Floats) -> list[Mark]:
    styles = np.repeat(PAIR_STYLES, [len(cloud) for cloud in clouds])
    return [
        marks.build_points(np.vstack(clouds), styles, opacity=0.4),
        *marks.build_colored_paths(outlines, PAIR_STYLES, width=2.2, fill=0.1),
        Paths(centers[None], width=1.2),
        marks.build_symbols(centers, PAIR_STYLES),
    ]


def build_wedge_marks(apex: Floats, headings: Sequence[float], max_angle: float) -> list[Mark]:
    """The directions within `max_angle` of the first heading, and both headings, in degrees."""

    def compute_rays(degrees: Floats, length: float) -> Floats:
        return length * np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])

    fan = np.vstack(
        [[0, 0], compute_rays(headings[0] + np.linspace(-1, 1, 30) * max_angle, 1), [0, 0]]
    )
    axes = compute_rays(np.array(headings), 1.2)
    return [
        Paths(apex + np.array([fan, -fan]), style.COLORS[2], width=0.8, fill=0.2),
        *marks.build_colored_paths(
            marks.compute_segments(apex - axes, apex + axes), PAIR_STYLES, width=2.5
        ),
    ]


def build_tau_panel(distance: float, radius_sum: float) -> Panel:
    """τ = (σ₁ + σ₂) / distance, against the distance between the centres."""
    top, distances = 4.0, np.geomspace(radius_sum / 5, 12, 60)
    layers: list[Mark] = [
        marks.build_curve(
            [0, 0, radius_sum, radius_sum], [0, top, top, 0], style.COLORS[2], width=0, fill=0.15
        ),
        marks.build_curve([0, 12], [1, 1], "muted", width=1, dashed=True),
        marks.build_curve(distances, radius_sum / distances, width=2),
        marks.build_dots(
            [distance, radius_sum / max(distance, radius_sum / top)], style.COLORS[4], 5
        ),
    ]
    x, y = Axis.between(0, 12, "distance between the centres"), Axis.between(0, top, "τ", 4)
    legend = [LegendEntry("the circles meet", style.COLORS[2], 2)]
    return Panel("tau", "τ as the circles move apart", x, y, layers, legend=legend)
