"""Algorithm 2 of the paper, exactly as published."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzynb.cache import Cache
from fuzzynb.checks import Bools, Floats, Ints
from fuzzynb.cluster.fusion.criteria import compute_angles, compute_kappas, find_elongated_pairs
from fuzzynb.cluster.fusion.ellipses import Ellipse, mahalanobis_davies_bouldin
from fuzzynb.cluster.fusion.pieces import Pieces
from fuzzynb.cluster.fusion.steps import (
    MergeLimits,
    Step,
    Verdict,
    describe_count_reached,
    merge_groups,
)
from fuzzynb.formatting import format_distinctly


@dataclass(frozen=True)
class Partition:
    """Steps 2 and 3: the groups' ellipses, their validity index, and κ and the angle per pair."""

    group_ids: Ints  # ascending; the other fields are in this order
    ellipses: list[Ellipse]
    davies_bouldin: float
    kappas: Floats
    angles: Floats  # NaN where Criterion 3′ waives the angle test

    def find_best_pair(self, is_candidate: Bools) -> tuple[int, int] | None:
        """Step 4: return the candidate pair with the largest κ, or None if there is none."""
        rows, columns = np.nonzero(np.triu(is_candidate, 1))
        if len(rows) == 0:
            return None
        best = self.kappas[rows, columns].argmax()
        return int(self.group_ids[rows[best]]), int(self.group_ids[columns[best]])

    def find_aligned_pairs(self, max_angle: float) -> Bools:
        """Criterion 3′ for every pair."""
        return np.isnan(self.angles) | (self.angles < max_angle)


class PublishedFusion:
    """Merge the pair that overlaps most, for as long as the Davies-Bouldin index falls."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        self._partitions = Cache()  # other limits mostly revisit the same partitions

    @cached_property
    def auto_epsilon(self) -> float:
        """The median radius σ of the pieces. The paper gives no value for ε."""
        return float(np.median([ellipse.sigma for ellipse in self.pieces.ellipses]))

    def _get_partition(self, groups: Ints) -> Partition:
        return self._partitions.get_or_compute(
            groups.tobytes(), lambda: self._compute_partition(groups)
        )

    def _compute_partition(self, groups: Ints) -> Partition:
        ellipses = self.pieces.compute_group_ellipses(groups)
        return Partition(
            group_ids=np.unique(groups),
            ellipses=ellipses,
            davies_bouldin=mahalanobis_davies_bouldin(ellipses),
            kappas=compute_kappas(ellipses),
            angles=np.where(find_elongated_pairs(ellipses), compute_angles(ellipses), np.nan),
        )

    def iter_steps(self, limits: MergeLimits) -> Iterator[Step]:
        """Steps 4 to 6, repeated until a step has no pair to merge."""
        groups = np.arange(len(self.pieces))
        while True:
            if limits.n_clusters is None:
                step = self._choose_step(groups, limits)
            else:
                step = self._choose_forced_step(groups, limits)
            yield step
            if step.pair is None:
                return
            groups = merge_groups(groups, *step.pair)

    def _choose_step(self, groups: Ints, limits: MergeLimits) -> Step:
        """Step 4 finds the best pair, and step 6 accepts it if the index falls."""
        partition = self._get_partition(groups)
        is_near = partition.kappas + limits.epsilon > 0
        pair = partition.find_best_pair(is_near & partition.find_aligned_pairs(limits.max_angle))
        if pair is None:
            return Step(self, limits, groups, stop="There are no candidates for merging.")

        before = partition.davies_bouldin
        after = self._get_partition(merge_groups(groups, *pair)).davies_bouldin
        if after < before:
            return Step(self, limits, groups, pair)
        if math.isnan(after):
            cause = "one cluster has no Davies-Bouldin index, so the last two are never merged"
        else:
            change = " to ".join(format_distinctly(before, after, 3, "g"))
            cause = f"the Davies-Bouldin index would not fall ({change})"
        return Step(self, limits, groups, stop=f"The best pair passes both tests, but {cause}.")

    def _choose_forced_step(self, groups: Ints, limits: MergeLimits) -> Step:
        """Merge until `n_clusters`, which the paper does not have. Aligned pairs go first."""
        partition = self._get_partition(groups)
        n_groups = len(partition.group_ids)
        if n_groups == limits.n_clusters:
            return Step(self, limits, groups, stop=describe_count_reached(n_groups))
        is_aligned = partition.find_aligned_pairs(limits.max_angle)
        pair = partition.find_best_pair(is_aligned) or partition.find_best_pair(~is_aligned)
        return Step(self, limits, groups, pair)

    def count_clusters(self, epsilons: Floats, max_angle: float) -> Ints:
        # ε changes only where the run stops, not which pair is best, so one run answers for all.
        steps = self.iter_steps(MergeLimits(math.inf, max_angle))
        gaps = np.array([step.merge.gap for step in steps if step.merge])
        return len(self.pieces) - np.maximum.accumulate(gaps).searchsorted(epsilons)

    def get_display_ellipses(self, groups: Ints) -> tuple[list[Ellipse], Ints]:
        partition = self._get_partition(groups)
        return partition.ellipses, partition.group_ids

    def evaluate_pair(self, step: Step, first: int, second: int) -> Verdict:
        partition = self._get_partition(step.groups)
        limits = step.limits
        r, s = partition.group_ids.searchsorted([first, second])
        kappa = float(partition.kappas[r, s])
        angle = float(partition.angles[r, s])
        is_near = kappa + limits.epsilon > 0
        is_aligned = math.isnan(angle) or angle < limits.max_angle
        allowed = is_near and is_aligned
        sentences = [
            _describe_overlap(kappa, limits.epsilon),
            _describe_angle(angle, limits.max_angle),
            _describe_outcome(step, first, second, allowed),
        ]
        return Verdict(
            groups=(first, second),
            ellipses=(partition.ellipses[r], partition.ellipses[s]),
            kappa=kappa,
            gap=-kappa,
            angle=angle,
            allowed=allowed,
            reason=" ".join(sentences),
        )


def _describe_overlap(kappa: float, epsilon: float) -> str:
    if kappa > 0:
        return f"κ = {kappa:.3g}, which counts as an overlap."
    comparison = "less than" if kappa + epsilon > 0 else "not less than"
    gap_text, epsilon_text = format_distinctly(abs(kappa), epsilon, 3, "g")
    return f"Their ellipses miss by {gap_text}, {comparison} ε = {epsilon_text}."


def _describe_angle(angle: float, max_angle: float) -> str:
    if math.isnan(angle):
        return "One is almost round, so their angle does not count."
    comparison = "below" if angle < max_angle else "not below"
    angle_text, _ = format_distinctly(angle, max_angle, 0)
    return f"Their angle is {angle_text}°, {comparison} {max_angle:g}°."


def _describe_outcome(step: Step, first: int, second: int, allowed: bool) -> str:
    if step.pair is not None and {first, second} == set(step.pair):
        if step.limits.n_clusters is None:
            return "They merge: no candidates have a larger κ."
        return "They merge to reach n_clusters."
    if not allowed:
        return "They stay apart."
    if step.pair is not None:
        return "They are candidates, but another pair goes first."
    return f"They are candidates, but the run has ended. {step.stop}"
