"""The one loop: update the memberships (E-step), update the prototypes (M-step), and repeat."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self

from numpy.typing import NDArray

from fuzzynb.checks import Floats, Ints
from fuzzynb.cluster.prototypes.blocks import Block
from fuzzynb.parallel import map_in_threads

MAX_STORED_BLOCKS = 8  # whose memberships an iteration keeps, for the test of convergence


class Assignment(NamedTuple):
    """What a rule makes of one block's dissimilarities."""

    memberships: NDArray[Any]  # (n_samples, n_clusters)
    weights: NDArray[Any]  # of each sample in the update of each prototype, such as u^q
    costs: Floats  # each sample's term of the objective


class Rule(Protocol):
    """How dissimilarities become memberships."""

    def compute_memberships(self, dissimilarities: Floats, /) -> Floats: ...

    def assign(self, dissimilarities: Floats, /) -> Assignment: ...

    def permute(self, order: Ints, /) -> Self:
        """Return the rule for the clusters in another order."""
        return self


class Geometry(Protocol):
    """What a prototype is, and how dissimilar a sample is to it. It is a frozen dataclass."""

    centers: Floats  # (n_clusters, n_features)

    @property
    def width(self) -> int:
        """How many numbers an iteration needs for each sample, which sets the size of a block."""

    def compute_dissimilarities(self, block: Block, /) -> Floats: ...

    def run_e_step(self, block: Block, rule: Rule, /) -> tuple[Assignment, Any]:
        """Return the block's assignment, and the statistics that `update` needs, such as sums."""

    def update(self, statistics: list[Any], blocks: list[Block], /) -> Self:
        """Return the prototypes after the M-step."""

    def extrapolate(self, previous: Self, factor: float, /) -> Self:
        """Return the prototypes moved on by `factor` times their change since `previous`."""
        return with_centers(self, self.centers + factor * (self.centers - previous.centers))

    def permute(self, order: Ints, /) -> Self:
        """Return the same prototypes in another order."""


class Iteration:
    """One pass over the data. Both steps run on each block while it is in the cache."""

    def __init__(self, blocks: list[Block], prototypes: Geometry, rule: Rule) -> None:
        self.blocks = blocks
        self.prototypes = prototypes
        self.rule = rule
        self._memberships: dict[Block, Any] = dict.fromkeys(blocks[-MAX_STORED_BLOCKS:])
        objectives, statistics = zip(*map_in_threads(self._process, blocks), strict=True)
        self.objective: float = sum(objectives)
        self.updated = prototypes.update(list(statistics), blocks)

    def _process(self, block: Block) -> tuple[float, Any]:
        assignment, statistics = self.prototypes.run_e_step(block, self.rule)
        if block in self._memberships:
            self._memberships[block] = assignment.memberships
        return float(block.apply_weights(assignment.costs).sum()), statistics

    def get_memberships(self, block: Block) -> Floats:
        """Only the last blocks' are stored. The others are computed again, to save memory."""
        if block in self._memberships:
            return self._memberships[block]
        return self.rule.compute_memberships(self.prototypes.compute_dissimilarities(block))


class Decision(NamedTuple):
    """Whether to stop after an iteration, and why."""

    stop: bool
    converged: bool
    reason: str


Criterion = Callable[[Iteration, Iteration | None], Decision]  # of an iteration and the previous


@dataclass(frozen=True)
class Step:
    """The prototypes after `iteration` updates, and the objective under their memberships."""

    iteration: int
    prototypes: Any
    objective: float
    converged: bool
    reason: str

    @property
    def centers(self) -> Floats:
        return self.prototypes.centers


def alternate(
    blocks: list[Block],
    prototypes: Geometry,
    rule: Rule,
    criterion: Criterion,
    max_iter: int,
    momentum: bool = False,
) -> Iterator[Step]:
    """Yield the initial state and each iteration, until the `criterion` stops the run.

    With `momentum`, the prototypes keep part of their last update (Nesterov's method), which needs
    far fewer iterations. A momentum step that increases the objective is rejected.
    """
    previous = None
    plain = prototypes  # the last update, without momentum
    step_count = 0  # since the momentum was reset
    for index in range(max_iter + 1):
        current = Iteration(blocks, prototypes, rule)
        if previous and prototypes is not plain and current.objective > previous.objective:
            current = Iteration(blocks, plain, rule)
            step_count = 0
        decision = criterion(current, previous)
        yield Step(
            index, current.prototypes, current.objective, decision.converged, decision.reason
        )
        if decision.stop:
            return

        step_count += 1
        prototypes = current.updated
        if momentum and step_count > 2:
            prototypes = prototypes.extrapolate(plain, (step_count - 2) / (step_count + 1))
        plain = current.updated
        previous = current


def with_centers(prototypes: Any, centers: Floats) -> Any:
    """Return a geometry with other centres."""
    return replace(prototypes, centers=centers)
