"""How two groups of pieces meet: the angles of Criterion 3′, measured near their boundary."""

import math
from typing import NamedTuple

import numpy as np

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.density import constants
from fuzzynb.cluster.fusion.ellipses import Ellipse
from fuzzynb.cluster.fusion.pieces import Pieces


class LinkAngles(NamedTuple):
    """Two angles in degrees, from 0 to 90. Both are NaN if neither group is elongated.

    A link runs from the centre of one group's nearby pieces to that of the other's.
    """

    off_axis: float  # the largest angle between the link and an elongated group's main direction
    bend: float  # the larger of that and the angle between the two main directions


def compute_link_angles(pieces: Pieces, link: Ints, groups: Ints) -> LinkAngles:
    """Return the angles at a link, which holds two piece indices, between their two groups."""
    first, second = (_fit_local_ellipse(pieces, piece, groups) for piece in link)
    directions = [ellipse.direction for ellipse in (first, second) if _is_elongated(ellipse)]
    if not directions:
        return LinkAngles(math.nan, math.nan)
    offset = second.center - first.center
    off_axis = max(_compute_angle(offset, direction) for direction in directions)
    return LinkAngles(off_axis, max(off_axis, _compute_angle(directions[0], directions[-1])))


def _fit_local_ellipse(pieces: Pieces, piece: int, groups: Ints) -> Ellipse:
    """Return the ellipse of the nearest pieces in a piece's group, doubling them until it is long.

    The whole group would not do, because a curved group's direction changes along its length. A
    round group gives its smallest ellipse.
    """
    in_group = groups == groups[piece]
    distances = np.linalg.norm(pieces.means - pieces.means[piece], axis=1)
    sorted_distances = np.sort(distances[in_group])
    n_doublings = ((len(sorted_distances) - 1) // constants.GRAPH_N_NEIGHBORS).bit_length()
    ellipses = []
    for index in range(n_doublings + 1):
        max_distance = sorted_distances[: constants.GRAPH_N_NEIGHBORS * 2**index][-1]
        ellipses.append(pieces.compute_pooled_ellipse(in_group & (distances <= max_distance)))
        if _is_elongated(ellipses[-1]):
            return ellipses[-1]
    return ellipses[0]


def _is_elongated(ellipse: Ellipse) -> bool:
    """Return whether there is a main direction. With one feature, no direction stands out."""
    length, *widths = ellipse.spreads
    return bool(widths and length > constants.MIN_ASPECT_RATIO * widths[0])


def _compute_angle(vector: Floats, direction: Floats) -> float:
    """Return the angle in degrees between a vector and the line along a unit vector."""
    along = vector @ direction
    across = math.hypot(*(vector - along * direction))
    return math.degrees(math.atan2(across, abs(along)))
