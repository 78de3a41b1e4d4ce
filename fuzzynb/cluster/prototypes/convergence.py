"""The criteria that stop the loop."""

import math
from dataclasses import dataclass

from fuzzynb.cluster.prototypes.blocks import Block, sum_weights
from fuzzynb.cluster.prototypes.loop import Decision, Iteration

MEMBERSHIPS_CHANGING = Decision(
    False, False, "Some membership is still changing by more than the tolerance."
)
MEMBERSHIPS_CONVERGED = Decision(
    True, True, "No membership changed by as much as the tolerance, so the run stops."
)
OBJECTIVE_CONVERGED = Decision(True, True, "The objective has stopped falling, so the run stops.")
CENTERS_MOVING = Decision(False, False, "The sets have changed, so the centres move again.")
CENTERS_CONVERGED = Decision(True, True, "No centre would move, so the run stops.")
CENTERS_CYCLING = Decision(
    True, False, "The centres would return to an earlier position and cycle, so the run stops."
)


@dataclass(frozen=True)
class MembershipCriterion:
    """Stop when max |Δu| < tol, or when the objective changes by under `objective_tol` a sample."""

    tol: float
    objective_tol: float = 0

    def __call__(self, current: Iteration, previous: Iteration | None) -> Decision:
        if previous is None:
            return MEMBERSHIPS_CHANGING
        change = abs(current.objective - previous.objective)
        if self.objective_tol and change / sum_weights(current.blocks) < self.objective_tol:
            return OBJECTIVE_CONVERGED
        # The last blocks' memberships are stored, and usually settle the question.
        changes = (_measure_change(block, current, previous) for block in reversed(current.blocks))
        if self.tol and all(change < self.tol for change in changes):
            return MEMBERSHIPS_CONVERGED
        return MEMBERSHIPS_CHANGING


def _measure_change(block: Block, current: Iteration, previous: Iteration) -> float:
    changes = abs(current.get_memberships(block) - previous.get_memberships(block))
    if block.weights is not None and not block.weights.all():
        changes = changes[block.weights > 0]
    return float(changes.max(initial=0))


class CenterCriterion:
    """Stop when no centre would move by over `tol` of the RMS distance, or the centres cycle."""

    def __init__(self, tol: float = 0) -> None:
        self.tol = tol
        self._visited: set[bytes] = set()

    def __call__(self, current: Iteration, previous: Iteration | None) -> Decision:
        if previous is None:
            self._visited.clear()
        centers = current.prototypes.centers
        updated = current.updated.centers
        typical_distance = math.sqrt(current.objective / sum_weights(current.blocks))
        if abs(updated - centers).max() <= self.tol * typical_distance:
            return CENTERS_CONVERGED
        self._visited.add(centers.tobytes())
        return CENTERS_CYCLING if updated.tobytes() in self._visited else CENTERS_MOVING
