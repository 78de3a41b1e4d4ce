"""The default method: link adjacent pieces, unless a valley or a sharp bend separates them.

A link's gap is what `epsilon` is compared with. It is the link's prominence in the pieces' merge
tree, or the square root of that if one group continues the main direction of the other.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import breadth_first_order
from scipy.spatial.distance import cdist

from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.cluster.density import constants
from fuzzynb.cluster.density.estimate import DensityEstimate
from fuzzynb.cluster.density.graph import NeighborGraph
from fuzzynb.cluster.density.merge_tree import choose_threshold, iter_merges, stack_crossings
from fuzzynb.cluster.fusion.bends import compute_link_angles
from fuzzynb.cluster.fusion.criteria import kappa
from fuzzynb.cluster.fusion.ellipses import Ellipse
from fuzzynb.cluster.fusion.pieces import Pieces
from fuzzynb.cluster.fusion.steps import (
    MergeLimits,
    Step,
    Verdict,
    describe_count_reached,
    merge_groups,
)
from fuzzynb.formatting import format_distinctly


class ChainFusion:
    """A spanning tree of the pieces. Any `MergeLimits` then only select which links to keep.

    Attributes
    ----------
    links : array of shape (n_pieces − 1, 2)
        Pairs of pieces, by ascending gap.
    gaps, bend_angles : arrays of shape (n_pieces − 1,)
        A bend angle is NaN where the angle test does not apply.
    """

    def __init__(self, pieces: Pieces, graph: NeighborGraph) -> None:
        self.pieces = pieces
        links, prominences = _build_links(pieces, graph)
        off_axis_angles, bend_angles = _compute_angles(pieces, links, prominences)
        is_continuation = off_axis_angles <= constants.MAX_CONTINUATION_ANGLE  # False for NaN
        gaps = np.where(is_continuation, prominences**constants.CONTINUATION_EXPONENT, prominences)
        # A shape with no significant valley stays whole at any angle.
        bend_angles[prominences <= constants.MULTIMODALITY_THRESHOLD] = np.nan

        order = gaps.argsort(stable=True)
        self.links = links[order]
        self.gaps = gaps[order]
        self.bend_angles = bend_angles[order]
        self.auto_epsilon = choose_threshold(self.gaps, constants.FUSION_THRESHOLD_EXPONENT)

    def _find_sharp_bends(self, max_angle: float) -> Bools:
        return self.bend_angles > max_angle  # False for NaN

    def count_clusters(self, epsilons: Floats, max_angle: float) -> Ints:
        gaps = self.gaps[~self._find_sharp_bends(max_angle)]
        return len(self.pieces) - gaps.searchsorted(epsilons, side="right")

    def iter_steps(self, limits: MergeLimits) -> Iterator[Step]:
        groups = np.arange(len(self.pieces))
        for link in self._select_links(limits):
            first, second = groups[link].tolist()
            yield Step(self, limits, groups, (first, second))
            groups = merge_groups(groups, first, second)
        yield Step(self, limits, groups, stop=self._describe_stop(limits))

    def _select_links(self, limits: MergeLimits) -> Ints:
        """Return the links to merge along, in order."""
        if limits.n_clusters is not None:
            return self.links[: len(self.pieces) - limits.n_clusters]
        is_sharp = self._find_sharp_bends(limits.max_angle)
        return self.links[(self.gaps <= limits.epsilon) & ~is_sharp]

    def _describe_stop(self, limits: MergeLimits) -> str:
        """Name the smallest gap and the smallest bend angle that prevent a merge."""
        if limits.n_clusters is not None:
            return describe_count_reached(limits.n_clusters)
        is_wide = self.gaps > limits.epsilon
        is_sharp = self._find_sharp_bends(limits.max_angle) & ~is_wide
        reasons = []
        if is_wide.any():
            reasons.append(_describe_gap(self.gaps[is_wide].min(), limits))
        if is_sharp.any():
            reasons.append(_describe_bend(self.bend_angles[is_sharp].min(), limits))
        if not reasons:
            return "Every piece is in one cluster."
        return " ".join(["No more can merge.", *reasons])

    def get_display_ellipses(self, groups: Ints) -> tuple[list[Ellipse], Ints]:
        return self.pieces.ellipses, groups

    def evaluate_pair(self, step: Step, first: int, second: int) -> Verdict:
        limits = step.limits
        link_index = self._find_link(step.groups, first, second)
        if link_index is None:
            first_piece, second_piece = self._find_nearest_pieces(step.groups, first, second)
            path = self._find_path(step.groups, first, second)
            gap = float(np.fmax.reduce(self.gaps[path], initial=math.nan))
            angle = float(np.fmax.reduce(self.bend_angles[path], initial=math.nan))
            allowed = False
            sentences = ["Their densest path leads through another group."]
        else:
            first_piece, second_piece = self.links[link_index]
            if step.groups[first_piece] != first:
                second_piece, first_piece = self.links[link_index]
            gap = float(self.gaps[link_index])
            angle = float(self.bend_angles[link_index])
            is_sharp = angle > limits.max_angle
            allowed = gap <= limits.epsilon and not is_sharp
            sentences = []
        sentences.append(_describe_gap(gap, limits))
        sentences.append(_describe_bend(angle, limits))
        sentences.append(_describe_outcome(step, first, second, allowed))
        ellipses = (self.pieces.ellipses[first_piece], self.pieces.ellipses[second_piece])
        return Verdict(
            groups=(first, second),
            ellipses=ellipses,
            kappa=kappa(*ellipses),
            gap=gap,
            angle=angle,
            allowed=allowed,
            reason=" ".join(sentence for sentence in sentences if sentence),
        )

    def _find_link(self, groups: Ints, first: int, second: int) -> int | None:
        """Return the index of the link between two groups, or None if they have none."""
        linked_groups = np.sort(groups[self.links], axis=1)
        indices = np.flatnonzero((linked_groups == sorted((first, second))).all(axis=1))
        return int(indices[0]) if len(indices) else None

    def _find_nearest_pieces(self, groups: Ints, first: int, second: int) -> tuple[int, int]:
        """Return the piece of each group whose centre is nearest to the other group."""
        distances = cdist(self.pieces.centers, self.pieces.centers)
        distances[~np.outer(groups == first, groups == second)] = np.inf
        return divmod(int(distances.argmin()), len(self.pieces))

    def _find_path(self, groups: Ints, first: int, second: int) -> list[int]:
        """Return the links between two groups. Each must pass the tests for them to merge."""
        starts, ends = groups[self.links].T
        link_indices = np.full((len(groups), len(groups)), -1)
        link_indices[starts, ends] = link_indices[ends, starts] = np.arange(len(self.links))
        _, predecessors = breadth_first_order(link_indices >= 0, first)
        path = []
        group = second
        while predecessors[group] >= 0:
            path.append(int(link_indices[group, predecessors[group]]))
            group = predecessors[group]
        return path


def _build_links(pieces: Pieces, graph: NeighborGraph) -> tuple[Ints, Floats]:
    """Return the links and their prominences, from the merge tree with the pieces as its basins."""
    smoothing = max(1, pieces.q / 2) ** 2  # a fuzzier partition gets a smoother density estimate
    n_neighbors = min(constants.MIN_N_NEIGHBORS, graph.weights.sum() // 4) * smoothing
    estimate = DensityEstimate(graph, n_neighbors)
    node_pieces = pieces.labels[graph.node_rows]
    sampled_pieces, basin_labels = np.unique(node_pieces, return_inverse=True)
    merges = list(iter_merges(estimate, basin_labels))
    tree_links = pieces.labels[stack_crossings(merges)]
    prominences = [merge.prominence for merge in merges]

    # A piece that holds no node is linked, with a gap of 0, to the piece of its nearest node.
    unsampled_pieces = np.setdiff1d(np.arange(len(pieces)), sampled_pieces)
    nearest_pieces = node_pieces[graph.row_nodes[pieces.first_rows[unsampled_pieces]]]
    extra_links = np.column_stack([nearest_pieces, unsampled_pieces])
    return np.vstack([extra_links, tree_links]), np.r_[np.zeros(len(extra_links)), prominences]


def _compute_angles(pieces: Pieces, links: Ints, prominences: Floats) -> tuple[Floats, Floats]:
    """Return the `LinkAngles` of each link above the noise level, and NaN for the others."""
    angles = np.full((2, len(links)), np.nan)
    groups = np.arange(len(pieces))
    for index, link in enumerate(links):
        if prominences[index] > 1:
            angles[:, index] = compute_link_angles(pieces, link, groups)
        groups = merge_groups(groups, *groups[link])
    return angles[0], angles[1]


def _describe_gap(gap: float, limits: MergeLimits) -> str:
    if gap <= min(constants.MIN_PERSISTENCE, limits.epsilon):
        return "Any drop in density is within the noise level."
    gap_text, epsilon_text = format_distinctly(gap, limits.epsilon, 2)
    comparison = "within" if gap <= limits.epsilon else "more than"
    return f"The density valley has a gap of {gap_text}, {comparison} ε = {epsilon_text}."


def _describe_bend(angle: float, limits: MergeLimits) -> str:
    if math.isnan(angle):
        return ""
    angle_text, limit_text = format_distinctly(angle, limits.max_angle, 0)
    comparison = "sharper than" if angle > limits.max_angle else "within"
    return f"The bend angle is {angle_text}°, {comparison} {limit_text}°."


def _describe_outcome(step: Step, first: int, second: int, allowed: bool) -> str:
    has_fixed_count = step.limits.n_clusters is not None
    if step.pair is None:
        return step.stop if has_fixed_count else "They stay apart."
    if {first, second} == set(step.pair):
        return "They merge to reach n_clusters." if has_fixed_count else "They merge."
    if allowed or has_fixed_count:
        return "Another pair goes first."
    return ""
